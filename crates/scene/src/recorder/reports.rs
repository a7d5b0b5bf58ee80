//! The report of each frame as CSV. Timings have a file of their own, so that all others are the same in every run.

use tautcloth_simulation::{Result, StepReport, Timings};

use super::Folder;
use super::names::{STEPS, TIMINGS};
use crate::Scene;

const STEP_COLUMNS: &str = "frame,time,converged,iterations,factorisations,solves,rounds,halvings,fallbacks,lagged,\
    residual,correction,kinetic_energy,potential_energy\n";
const TIMING_COLUMNS: &str =
    "frame,total,analysis,assembly,factorisation,solve,search,collision,check\n";

/// A row for a `report`, after the names of the columns if the file is new. The start has no report.
pub(super) fn write(folder: &mut Folder, scene: &Scene, report: Option<&StepReport>) -> Result<()> {
    let rows =
        report.map(|report| [step_row(scene, report), timing_row(scene.frame(), &report.timings)]);
    for ((name, columns), row) in
        [(STEPS, STEP_COLUMNS), (TIMINGS, TIMING_COLUMNS)].into_iter().zip(rows.unwrap_or_default())
    {
        let heading = if folder.is_growing(name) { "" } else { columns };
        folder.append(name, &[], (heading.to_string() + &row).as_bytes(), "")?;
    }
    Ok(())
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
         {residual:?},{correction:?},{kinetic_energy:?},{potential:?}\n"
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
