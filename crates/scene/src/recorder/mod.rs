//! Writes the frames of a scene into a folder as they come, so that a run can stop at any moment and go on.
//!
//! The writers keep nothing between frames: each replaces whole files, or adds to one through the `Folder`,
//! which knows how to take every file back to an earlier frame. A checkpoint holds that knowledge.

mod caches;
mod dressed;
mod folder;
mod format;
mod gltf;
mod ledger;
mod look;
mod migration;
mod names;
mod opening;
mod overlaps;
mod pictures;
mod reports;
mod scratch;
mod spool;
mod usd;
mod vtk;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tautcloth_core::{Record, Rounded, record};
use tautcloth_simulation::{Result, Simulation, StepReport, Vec3};

use crate::{Scene, SceneObject};
use folder::{Folder, Marks};
pub use format::Format;
use look::Look;
use names::CHECKPOINT;
pub use opening::Existing;
use scratch::write_lasting;

/// After a checkpoint, the run goes on this many times as long as that took before the next is due.
const WORK_PER_CHECKPOINT: u32 = 30;

/// Writes the frames of a [`Scene`] and its checkpoints into a folder. Its memory does not grow with the frames.
///
/// ```no_run
/// # use tautcloth_scene as tautcloth;
/// use tautcloth::{Existing, Format, Recorder, Scene};
///
/// let mut scene = Scene::load("shirt.toml")?;
/// let mut recorder = Recorder::open("out", &[Format::Usd], Existing::Resume, &mut scene)?;
/// while !scene.is_finished() {
///     let report = scene.step()?;
///     recorder.record(&scene, &report)?;
/// }
/// recorder.finish(&scene)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Recorder {
    folder: Folder,
    formats: Vec<Format>,
    stems: Vec<String>,
    looks: Vec<Look>,
    dt: f64,
    /// The frames that are written, the start included.
    count: usize,
    checkpoint_due: Instant,
    warnings: Vec<String>,
}

/// What a checkpoint keeps of a recorder.
struct Saved {
    formats: Vec<Format>,
    stems: Vec<String>,
    count: usize,
    marks: Marks,
}

record!(Saved { formats, stems, count, marks });

/// It follows that in a checkpoint whose folder has a ledger. Version 0.1 wrote neither.
const WITH_LEDGER: &[u8] = b"ledger";

/// A scene, with the start of the file names and the look of each object that is written.
struct Shot<'a> {
    scene: &'a Scene,
    stems: &'a [String],
    looks: &'a [Look],
}

impl Recorder {
    /// Writes the frame that the `scene` has just computed, and a checkpoint as often as takes about 3% of the time.
    ///
    /// If that fails, as on a full disk, the files hold the earlier frames, and it can be tried again.
    pub fn record(&mut self, scene: &Scene, report: &StepReport) -> Result<()> {
        self.write(scene, Some(report))?;
        if Instant::now() >= self.checkpoint_due { self.save(scene) } else { Ok(()) }
    }

    /// Writes a last checkpoint, and the files that need every frame. Call it after an error or an early stop too.
    pub fn finish(mut self, scene: &Scene) -> Result<()> {
        let saved = if self.count == scene.frame() + 1 { self.save(scene) } else { Ok(()) };
        let shot = Shot { scene, stems: &self.stems, looks: &self.looks };
        let closed = self
            .formats
            .iter()
            .map(|&format| format::close(format, &mut self.folder, &shot, self.count));
        closed.fold(saved, Result::and).and(self.folder.close())
    }

    /// How many frames it has written after the start.
    pub fn frames(&self) -> usize {
        self.count.saturating_sub(1)
    }

    /// What it writes.
    pub fn formats(&self) -> &[Format] {
        &self.formats
    }

    /// The picture that shows the run best, if it writes any: the GIF, or else the last PNG.
    pub fn picture(&self) -> Option<PathBuf> {
        let gif = self.formats.contains(&Format::Gif).then(|| names::GIF.into());
        let png = self.formats.contains(&Format::Png).then(|| names::png(self.frames()));
        gif.or(png).map(|name| self.folder.path(&name))
    }

    /// What is in doubt about what it writes, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn write(&mut self, scene: &Scene, report: Option<&StepReport>) -> Result<()> {
        if scene.dt() != self.dt {
            return Err(self.folder.refusal(format!(
                "its frames are {} s long; set dt back to that",
                Rounded(self.dt)
            )));
        } else if scene.frame() != self.count || names::stems(scene) != self.stems {
            let problem = format!(
                "frame {} is next, and not frame {}; record each frame of one scene once",
                self.count,
                scene.frame()
            );
            return Err(self.folder.refusal(problem));
        }
        let (before, shot) =
            (self.folder.marks(), Shot { scene, stems: &self.stems, looks: &self.looks });
        let outcome = format::write_frame(&self.formats, &mut self.folder, &shot)
            .and_then(|()| reports::write(&mut self.folder, scene, report));
        match outcome {
            Ok(()) => self.count += 1,
            // The first error is the one to report.
            Err(_) => drop(self.folder.rewind(before)),
        }
        outcome
    }

    fn save(&mut self, scene: &Scene) -> Result<()> {
        let (start, formats) = (Instant::now(), self.formats.clone());
        let saved = Saved {
            formats,
            stems: self.stems.clone(),
            count: self.count,
            marks: self.folder.marks(),
        };
        let mut checkpoint = scene.checkpoint();
        checkpoint.recorder = Some([&saved.to_record(), WITH_LEDGER].concat());
        self.folder.sync()?;
        self.folder.write(CHECKPOINT, |out| write_lasting(out, &checkpoint.to_bytes()))?;
        self.folder.sync()?;
        self.checkpoint_due =
            Instant::now() + (WORK_PER_CHECKPOINT * start.elapsed()).min(Duration::from_secs(600));
        Ok(())
    }
}

impl Shot<'_> {
    fn sim(&self) -> &Simulation {
        self.scene.simulation()
    }

    fn objects(&self) -> impl Iterator<Item = (&str, &SceneObject)> {
        self.stems.iter().map(String::as_str).zip(names::written(self.scene))
    }

    fn objects_and_looks(&self) -> impl Iterator<Item = (&str, &SceneObject, &Look)> {
        self.objects().zip(self.looks).map(|((stem, object), look)| (stem, object, look))
    }

    /// The time of a `frame`, in s.
    fn time(&self, frame: usize) -> f64 {
        frame as f64 * self.scene.dt()
    }
}

/// The coordinates of `vectors` in single precision, as `bytes` of one order or the other.
fn singles(vectors: &[Vec3], bytes: fn(f32) -> [u8; 4]) -> Vec<u8> {
    vectors.iter().flatten().flat_map(|&coordinate| bytes(coordinate as f32)).collect()
}
