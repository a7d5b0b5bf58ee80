//! The report of each frame as CSV. Timings have a file of their own, so that all others are the same in every run. Every
//! field is a number, so that any reader of tables takes the files as they are.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use tautcloth_simulation::internal::file_error;
use tautcloth_simulation::{Result, StepReport, Timings};

use super::Folder;
use super::names::{STEPS, TIMINGS};
use crate::Scene;

const STEP_COLUMNS: &str = "frame,time,converged,iterations,factorisations,solves,rounds,halvings,fallbacks,lagged,\
    residual,correction,kinetic_energy,potential_energy,steps,explicit_steps,rejections,estimated_error\n";
const TIMING_COLUMNS: &str =
    "frame,total,analysis,assembly,factorisation,solve,search,collision,check\n";

/// A row for a `report`, after the names of the columns if the file is new. The start has no report.
pub(super) fn write(folder: &mut Folder, scene: &Scene, report: Option<&StepReport>) -> Result<()> {
    let rows =
        report.map(|report| [step_row(scene, report), timing_row(scene.frame(), &report.timings)]);
    for ((name, columns), row) in
        [(STEPS, STEP_COLUMNS), (TIMINGS, TIMING_COLUMNS)].into_iter().zip(rows.unwrap_or_default())
    {
        let text = if folder.is_growing(name) {
            under_heading(&folder.path(name), &row)?
        } else {
            format!("{columns}{row}")
        };
        folder.append(name, &[], text.as_bytes(), "")?;
    }
    Ok(())
}

/// As much of a `row` as the file at `path` has columns for. A run that version 0.1 began has fewer.
fn under_heading(path: &Path, row: &str) -> Result<String> {
    let mut heading = String::new();
    File::open(path)
        .and_then(|file| {
            BufReader::new(file.take(STEP_COLUMNS.len() as u64)).read_line(&mut heading)
        })
        .map_err(file_error("read", path))?;
    Ok(Vec::from_iter(row.trim_end().split(',').take(heading.split(',').count())).join(",") + "\n")
}

fn step_row(scene: &Scene, report: &StepReport) -> String {
    let StepReport {
        iterations,
        factorisations,
        solves,
        rounds,
        fallbacks,
        lagged,
        residual,
        correction,
        kinetic_energy,
        ..
    } = report;
    let (frame, converged, halvings) =
        (scene.frame(), u8::from(report.converged()), report.halvings.len());
    let (time, potential) =
        (frame as f64 * scene.dt(), report.energies.iter().map(|term| term.energy).sum::<f64>());
    format!(
        "{frame},{time:?},{converged},{iterations},{factorisations},{solves},{rounds},{halvings},{fallbacks},{lagged},\
         {residual:?},{correction:?},{kinetic_energy:?},{potential:?},{},{},{},{:?}\n",
        report.steps, report.explicit_steps, report.rejections, report.estimated_error
    )
}

/// Its length is fixed, since a checkpoint holds that of the file.
fn timing_row(frame: usize, timings: &Timings) -> String {
    let Timings {
        total, analysis, assembly, factorisation, solve, search, collision, check, ..
    } = timings;
    let phases = [total, analysis, assembly, factorisation, solve, search, collision, check];
    format!("{frame},{}\n", phases.map(|phase| format!("{:012.6}", phase.as_secs_f64())).join(","))
}
