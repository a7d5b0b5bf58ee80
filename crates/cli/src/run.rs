//! `tautcloth run`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tautcloth::{Error, Existing, Format, Recorder, Scene, StepError};

use crate::failure::{Failure, Result};
use crate::progress::Progress;
use crate::report::{Report, say};

/// Simulate a scene, and write its frames
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tautcloth run origami                                   a built-in scene; `new --help` lists them
  tautcloth run shirt.toml --out shot --format obj,pc2    for Blender
  tautcloth run shirt.toml --set contact.friction=0.8     with one key changed
  tautcloth run shirt.toml --out shot --resume            after Ctrl-C, a crash or a full disk
  tautcloth run shirt.toml --out shot --resume --frames 500")]
pub struct Run {
    /// A scene file, or the name of a built-in scene
    #[arg(default_value = "drape")]
    scene: PathBuf,
    #[command(flatten)]
    overrides: crate::scene::Overrides,
    /// The folder for the results [default: out/SCENE]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What to write, parted by commas [default: obj,gif]
    #[arg(long, short, value_delimiter = ',', ignore_case = true, value_parser = formats())]
    format: Vec<Format>,
    /// How many frames, in place of the scene's number
    #[arg(long, value_name = "N")]
    frames: Option<usize>,
    /// Go on from the checkpoint in the folder, bit for bit
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// Replace the files of the run that is in the folder, and no others
    #[arg(long)]
    overwrite: bool,
}

/// The work of this call that the scene does not count.
#[derive(Default)]
struct Work {
    stepping: Duration,
    failed_factorisations: usize,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name()))
        .try_map(|name| Format::named(&name).ok_or("unknown"))
}

impl Run {
    pub fn execute(&self, report: &mut Report) -> Result<()> {
        let folder = self
            .out
            .clone()
            .unwrap_or_else(|| Path::new("out").join(self.scene.file_stem().unwrap_or_default()));
        let checkpoint =
            Some(folder.join("shot.checkpoint")).filter(|it| self.resume && it.exists());
        let mut scene =
            crate::scene::load(&self.scene, &self.overrides, checkpoint.as_deref(), report)?;
        self.frames.map_or(Ok(()), |frames| scene.set_frames(frames))?;
        let stop = crate::signals::stop_flag();
        let mut recorder = self.open(&folder, &mut scene, report)?;
        report.warn(scene.warnings().into_iter().chain(recorder.warnings().to_vec()));
        if scene.frame() > 0 {
            say(&format!("resuming after frame {}", scene.frame()));
        }

        let mut work = Work::default();
        let outcome = simulate(&mut scene, &mut recorder, &stop, &mut work, report);
        let (formats, frames): (Vec<&str>, _) =
            (recorder.formats().iter().map(|format| format.name()).collect(), recorder.frames());
        let picture = recorder.picture();
        if stop.load(Ordering::Relaxed) {
            say("stopping: completing the files");
        }
        let finished = recorder.finish(&scene);
        report.add("frames", frames);
        report.add("converged", scene.converged() && !outcome.as_ref().is_err_and(is_failed_step));
        report.add("factorisations", scene.factorisations() + work.failed_factorisations);
        report.add("seconds", work.stepping.as_secs_f64());
        report.add("estimated_bytes", scene.estimated_bytes());
        report.add("fps", 1.0 / scene.dt());
        report.add("folder", folder.display().to_string());
        report.add("formats", formats);
        if let (Some(picture), Ok(())) = (picture, &finished) {
            report.add("picture", picture.display().to_string());
        }
        let explain = |error: Error| {
            let advice = if is_failed_step(&error) { "" } else { "; go on with --resume" };
            explain(error, &scene, &folder)
                .and(&format!("the frames up to {frames} are written{advice}"))
        };
        match (outcome, finished) {
            (Ok(()), Ok(())) => Ok(()),
            (Err(error), Ok(())) | (Ok(()), Err(error)) => Err(explain(error)),
            (Err(error), Err(later)) => {
                Err(explain(error).and(&format!("in closing the files: {later}")))
            }
        }
    }

    fn open(&self, folder: &Path, scene: &mut Scene, report: &mut Report) -> Result<Recorder> {
        let existing = match (self.resume, self.overwrite) {
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        };
        Recorder::open(folder, &self.format, existing, scene).map_err(|error| match error {
            Error::Recording { .. } if existing == Existing::Refuse => {
                Failure::from(error).and("see --resume, --overwrite and --out")
            }
            Error::Checkpoint { .. } => Failure::from(error).and("to start again, use --overwrite"),
            _ if is_failed_step(&error) => {
                report.add("frames", 0);
                report.add("converged", false);
                explain(error, scene, folder)
            }
            _ => error.into(),
        })
    }
}

fn simulate(
    scene: &mut Scene,
    recorder: &mut Recorder,
    stop: &AtomicBool,
    work: &mut Work,
    report: &mut Report,
) -> tautcloth::Result<()> {
    let mut progress = Progress::new(scene);
    while !scene.is_finished() {
        if stop.load(Ordering::Relaxed) {
            return Err(StepError::Cancelled.into());
        }
        let (start, had_converged, doubts) =
            (Instant::now(), scene.converged(), scene.simulation().contact_warnings().len());
        let outcome = scene.step_observed(|iteration| {
            progress.iteration(iteration);
            if stop.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        work.stepping += start.elapsed();
        if let Err(Error::Step(StepError::NotConverged { report, .. })) = &outcome {
            work.failed_factorisations = report.factorisations;
        }
        let step = outcome?;
        recorder.record(scene, &step)?;
        progress.frame(scene.frame(), &step);
        if scene.simulation().contact_warnings().len() > doubts {
            progress.aside(|| report.warn(scene.warnings()));
        }
        if had_converged && !scene.converged() {
            progress.aside(|| {
                report.warn([format!(
                    "frame {} {}; steps.csv marks any others",
                    scene.frame(),
                    step.stop
                )])
            });
        }
    }
    Ok(())
}

fn is_failed_step(error: &Error) -> bool {
    !matches!(
        error,
        Error::Step(StepError::Cancelled) | Error::File { .. } | Error::Recording { .. }
    )
}

/// Saves a mesh of any overlaps in the `folder`, too.
fn explain(error: Error, scene: &Scene, folder: &Path) -> Failure {
    let Error::Overlapping(overlaps) = &error else { return Failure::of_run(error, scene) };
    let shown = match scene.save_overlaps(overlaps, folder) {
        Ok(path) => format!("{} shows where", path.display()),
        Err(error) => error.to_string(),
    };
    Failure::of_run(error, scene).and(&shown)
}
