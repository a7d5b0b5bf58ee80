//! `tautcloth run`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use signal_hook::{consts, flag};
use tautcloth::{Error, Existing, Format, Overlaps, Recorder, Scene, StepError};

use crate::failure::{Failure, Result};
use crate::progress::Progress;
use crate::report::{Report, say};

/// Simulate a scene, and write its frames
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tautcloth run origami                                   a built-in scene; `new --help` lists them
  tautcloth run shirt.toml --out shot --format obj,pc2    for Blender
  tautcloth run shirt.toml --out shot --resume            after Ctrl-C, a crash or a full disk
  tautcloth run shirt.toml --out shot --resume --frames 500")]
pub struct Run {
    /// A scene file, or the name of a built-in scene
    #[arg(default_value = "drape")]
    scene: PathBuf,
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
    /// Replace the run that is in the folder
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
        let mut scene = crate::scene::load(&self.scene, report)?;
        self.frames.map_or(Ok(()), |frames| scene.set_frames(frames))?;
        let folder = self
            .out
            .clone()
            .unwrap_or_else(|| Path::new("out").join(self.scene.file_stem().unwrap_or_default()));
        let stop = stop_on_signals();
        let mut recorder = self.open(&folder, &mut scene)?;
        report.warn(recorder.warnings().to_vec());
        if scene.frame() > 0 {
            say(&format!("resuming after frame {}", scene.frame()));
        }

        let mut work = Work::default();
        let outcome = simulate(&mut scene, &mut recorder, &stop, &mut work, report);
        let (formats, frames): (Vec<&str>, _) =
            (recorder.formats().iter().map(|format| format.name()).collect(), recorder.frames());
        let finished = recorder.finish(&scene);
        report.add("frames", frames);
        report.add(
            "converged",
            scene.converged() && !matches!(outcome, Err(ref error) if is_failed_step(error)),
        );
        report.add("factorisations", scene.factorisations() + work.failed_factorisations);
        report.add("seconds", work.stepping.as_secs_f64());
        report.add("folder", folder.display().to_string());
        report.add("formats", formats);
        match (outcome, finished) {
            (Ok(()), Ok(())) => Ok(()),
            (Err(Error::Overlapping(overlaps)), _) => {
                Err(explain_overlaps(&overlaps, frames, &folder))
            }
            (Err(error), Ok(())) => Err(explain(error, &scene, frames)),
            (Ok(()), Err(error)) => Err(explain(error, &scene, frames)),
            (Err(error), Err(later)) => {
                Err(explain(error, &scene, frames).and(&format!("in closing the files: {later}")))
            }
        }
    }

    fn open(&self, folder: &Path, scene: &mut Scene) -> Result<Recorder> {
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

/// A flag that Ctrl-C or a request to terminate raises. A second one ends the program at once.
fn stop_on_signals() -> Arc<AtomicBool> {
    let stop = Arc::new(AtomicBool::new(false));
    // Without a handler a signal ends the run as a crash does, and the checkpoint still holds.
    for signal in [consts::SIGINT, consts::SIGTERM] {
        drop(flag::register_conditional_shutdown(signal, 130, Arc::clone(&stop)));
        drop(flag::register(signal, Arc::clone(&stop)));
    }
    // Caught, a limit on the size of files is an error like a full disk.
    #[cfg(unix)]
    drop(flag::register(consts::SIGXFSZ, Arc::default()));
    stop
}

fn is_failed_step(error: &Error) -> bool {
    !matches!(
        error,
        Error::Step(StepError::Cancelled) | Error::File { .. } | Error::Recording { .. }
    )
}

fn explain(error: Error, scene: &Scene, frames: usize) -> Failure {
    let advice = if is_failed_step(&error) { "" } else { "; go on with --resume" };
    let mut lines = match error {
        Error::Step(
            StepError::NotConverged { node, .. } | StepError::NoEquilibrium { node, .. },
        ) => Vec::from_iter(whose(node, scene)),
        _ => Vec::new(),
    };
    lines.push(format!("the frames up to {frames} are written{advice}"));
    Failure::from(error).and(&lines.join("\n"))
}

/// The solver numbers the nodes of all objects together.
fn whose(node: usize, scene: &Scene) -> Option<String> {
    scene.objects().iter().find_map(|object| {
        match object.nodes().iter().position(|&own| own == node) {
            Some(vertex) => Some(format!(
                "node {node} is vertex {vertex} of {:?}, counted from 0",
                object.name()
            )),
            None => object
                .body()
                .filter(|body| body.nodes().contains(&node))
                .map(|_| format!("node {node} is in {:?}", object.name())),
        }
    })
}

fn explain_overlaps(overlaps: &Overlaps, frame: usize, folder: &Path) -> Failure {
    let path = folder.join("overlaps.obj");
    let failure = match frame {
        0 => Failure::Input(format!(
            "things pass through each other at the start; {overlaps}\nmove them apart, or under [contact] set push_apart to a \
             depth in m, or ignore_overlaps = true"
        )),
        _ => Failure::Computation(format!(
            "after frame {frame}, fixed nodes were let go inside something; {overlaps}\nchange their motion or their release"
        )),
    };
    match overlaps.mesh().and_then(|mesh| Ok(mesh.save_obj(&path)?)) {
        Ok(()) => failure.and(&format!("{} shows where", path.display())),
        Err(error) => failure.and(&error.to_string()),
    }
}
