//! `tautcloth fit`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Instant;

use serde_json::{Map, Value};
use tautcloth::{Fitted, FittedParameter, Observations, Trial};

use crate::failure::{Failure, Result};
use crate::report::{Report, say};
use crate::scene::{Overrides, has_extension};

/// Find the parameters with which a scene moves as it was seen to
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tautcloth fit drop.toml --to tracks.csv --vary cloth.sheet.material.bending=1e-7:1e-3 --vary contact.friction=0.05:2
  tautcloth fit flag.toml --to 'scan/*.obj' --object flag --vary wind.velocity.x=0:10

Tracks have a header such as time,marker,x,y,z or frame,vertex,x,y,z, and a row for each sighting, in s and m.")]
pub struct Fit {
    /// A scene file, or the name of a built-in scene. The fit starts from its values
    scene: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
    /// What was seen: tracks in a CSV file, a PC2 or MDD cache, or meshes such as 'frames/*.obj'
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// A parameter to vary, with its bounds; repeat it for more
    #[arg(long, value_name = "PATH=LOW:HIGH", required = true, value_parser = path_and_bounds)]
    vary: Vec<(String, [f64; 2])>,
    /// The object that was seen [default: the only one that is no obstacle]
    #[arg(long, value_name = "NAME")]
    object: Option<String>,
    /// The most runs
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// The file for the fitted scene. The plots go beside it [default: SCENE-fitted.toml]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace those files if they exist
    #[arg(long)]
    overwrite: bool,
}

fn path_and_bounds(text: &str) -> std::result::Result<(String, [f64; 2]), &'static str> {
    let parse = || {
        let (path, bounds) = text.rsplit_once('=')?;
        let (low, high) = bounds.split_once(':')?;
        Some((path.trim().into(), [low.trim().parse().ok()?, high.trim().parse().ok()?]))
    };
    parse().ok_or("write it as PATH=LOW:HIGH, such as contact.friction=0.05:2")
}

impl Fit {
    pub fn execute(&self, report: &mut Report) -> Result<()> {
        let [scene_path, loss_path, residual_path] = self.outputs()?;
        let scene = crate::scene::load(&self.scene, &self.overrides, None, report)?;
        let seen = Observations::load(&self.to, &scene, self.object.as_deref())?;
        report.add("coordinates", seen.coordinates());
        let fit = tautcloth::Fit::new(crate::scene::file(&self.scene, &self.overrides)?, seen)
            .most_runs(self.runs.into());
        let fit =
            self.vary.iter().fold(fit, |fit, (path, [low, high])| fit.vary(path, *low, *high));

        let (began, stop, mut shown) = (Instant::now(), crate::signals::stop_flag(), 0);
        let outcome = fit.run_observed(|trials| {
            (shown..trials.len()).for_each(|run| say(&progress(run + 1, &trials[run])));
            shown = trials.len();
            if stop.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let fitted = outcome.map_err(|error| Failure::of_run(error, &scene))?;
        describe(&fitted, report);
        report.add("seconds", began.elapsed().as_secs_f64());

        fitted.file.save(&scene_path)?;
        fitted.loss_plot().save_svg(&loss_path).map_err(tautcloth::Error::from)?;
        fitted.residual_plot().save_svg(&residual_path).map_err(tautcloth::Error::from)?;
        for (key, path) in
            [("scene", scene_path), ("loss_plot", loss_path), ("residual_plot", residual_path)]
        {
            report.add(key, path.display().to_string());
        }
        if stop.load(Ordering::Relaxed) {
            return Err(Failure::Interrupted(
                "interrupted; the scene has the best values so far".into(),
            ));
        }
        report.warn(doubts(&fitted));
        Ok(())
    }

    /// The files of the scene and of its two plots. Their names are refused before any work is done.
    fn outputs(&self) -> Result<[PathBuf; 3]> {
        let beside = |path: &Path, ending: &str| {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(ending);
            path.with_file_name(name)
        };
        let scene = self.out.clone().unwrap_or_else(|| beside(&self.scene, "-fitted.toml"));
        let paths = [scene.clone(), beside(&scene, "-loss.svg"), beside(&scene, "-residual.svg")];
        let (path, problem) = match paths.iter().find(|path| path.exists() && !self.overwrite) {
            _ if !has_extension(&scene, "toml") => {
                (&scene, "is not the name of a scene file; end it in .toml")
            }
            _ if !Path::new(".").join(&scene).parent().is_some_and(Path::is_dir) => {
                (&scene, "is in no folder that exists; make that first")
            }
            Some(path) => (path, "exists; choose another name with --out, or add --overwrite"),
            None => return Ok(paths),
        };
        Err(Failure::Input(format!("{} {problem}", path.display())))
    }
}

fn progress(run: usize, Trial { values, residual, .. }: &Trial) -> String {
    let values = Vec::from_iter(values.iter().map(|value| format!("{value:.4e}"))).join(", ");
    match residual.is_finite() {
        true => format!("run {run}: residual {:.4} mm at {values}", 1e3 * residual),
        false => format!("run {run}: no solution at {values}"),
    }
}

fn describe(Fitted { parameters, residual, trials, converged, .. }: &Fitted, report: &mut Report) {
    let each = |number: fn(&FittedParameter) -> f64| {
        Map::from_iter(parameters.iter().map(|it| (it.path.clone(), Value::from(number(it)))))
    };
    report.add("values", each(|it| it.value));
    report.add("uncertainties", each(|it| it.uncertainty));
    report.add(
        "undetermined",
        Vec::from_iter(parameters.iter().filter(|it| !it.is_determined).map(|it| &*it.path)),
    );
    report.add("residual", *residual);
    report.add("runs", trials.len());
    report.add("converged", *converged);
}

fn doubts(Fitted { parameters, converged, .. }: &Fitted) -> impl Iterator<Item = String> {
    let doubt = |FittedParameter { path, is_determined, is_at_bound, .. }: &FittedParameter| match (
    ) {
        () if !is_determined => Some(format!(
            "the data leave {path} undetermined; record a motion that depends on it, or do not vary it"
        )),
        () if *is_at_bound => Some(format!("{path} has ended on a bound; widen that")),
        () => None,
    };
    let unsettled = (!converged)
        .then(|| "the values have not settled; raise --runs, or if the motion is chaotic, start nearer or fit fewer frames".into());
    parameters.iter().filter_map(doubt).chain(unsettled)
}
