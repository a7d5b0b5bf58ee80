//! Writes the frames of a scene into a folder as they come, so that a run can stop at any moment and go on.
//!
//! The writers keep nothing between frames: each replaces whole files, or adds to one through the `Folder`,
//! which knows how to take every file back to an earlier frame. A checkpoint holds that knowledge.

mod caches;
mod folder;
mod format;
mod gltf;
mod names;
mod pictures;
mod reports;
mod usd;
mod vtk;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use tautcloth_core::{Record, record};

use crate::checkpoint::malformed;
use crate::{Checkpoint, Result, Scene, SceneObject, Simulation, StepReport, Vec3};
use folder::{Folder, Marks};
pub use format::Format;
use names::{CHECKPOINT, Owner};

/// After a checkpoint, the run goes on this many times as long as that took before the next is due.
const WORK_PER_CHECKPOINT: u32 = 30;

/// What a [`Recorder`] does with the output of an earlier run in its folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Existing {
    /// It fails, and leaves that as it is.
    #[default]
    Refuse,
    /// It removes that. Other files stay.
    Overwrite,
    /// It takes the scene to that run's checkpoint, and goes on from there. With no earlier run, it starts one.
    Resume,
}

/// Writes the frames of a [`Scene`] and its checkpoints into a folder. Its memory does not grow with the frames.
///
/// ```no_run
/// use tautcloth::{Existing, Format, Recorder, Scene};
///
/// let mut scene = Scene::load("shirt.toml")?;
/// let mut recorder = Recorder::open("out", &[Format::Usd], Existing::Resume, &mut scene)?;
/// while !scene.is_finished() {
///     let report = scene.step()?;
///     recorder.record(&scene, &report)?;
/// }
/// recorder.finish(&scene)?;
/// # Ok::<(), tautcloth::Error>(())
/// ```
#[derive(Debug)]
pub struct Recorder {
    folder: Folder,
    formats: Vec<Format>,
    stems: Vec<String>,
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

/// A scene, with the start of the file names of each object that is written.
struct Shot<'a> {
    scene: &'a Scene,
    stems: &'a [String],
}

impl Recorder {
    /// Makes the `folder` if need be, locks it against other runs, and writes the start of the `scene` or resumes.
    ///
    /// With no `formats`, they are those of the run that is resumed, or else OBJ and GIF.
    pub fn open(
        folder: impl AsRef<Path>,
        formats: &[Format],
        existing: Existing,
        scene: &mut Scene,
    ) -> Result<Self> {
        let formats =
            Format::ALL.iter().copied().filter(|format| formats.contains(format)).collect();
        let (folder, stems) = (Folder::open(folder.as_ref())?, names::stems(scene));
        let mut recorder = Self {
            folder,
            formats,
            stems,
            dt: scene.dt(),
            count: 0,
            checkpoint_due: Instant::now(),
            warnings: Vec::new(),
        };
        let resumed = (existing == Existing::Resume && recorder.folder.path(CHECKPOINT).exists())
            .then(|| recorder.load());
        let resumed = resumed.transpose()?;
        recorder.choose_formats(resumed.as_ref().map(|(_, saved)| saved), scene)?;
        match resumed {
            Some((checkpoint, saved)) => recorder.resume(scene, &checkpoint, saved)?,
            None => recorder.start(scene, existing)?,
        }
        if recorder.count == 0 {
            recorder.write(scene, None)?;
        }
        Ok(recorder)
    }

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
        let shot = Shot { scene, stems: &self.stems };
        let closed = self
            .formats
            .iter()
            .map(|&format| format::close(format, &mut self.folder, &shot, self.count));
        closed.fold(saved, Result::and)
    }

    /// How many frames it has written after the start.
    pub fn frames(&self) -> usize {
        self.count.saturating_sub(1)
    }

    /// What it writes.
    pub fn formats(&self) -> &[Format] {
        &self.formats
    }

    /// What is in doubt about that, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn choose_formats(&mut self, resumed: Option<&Saved>, scene: &Scene) -> Result<()> {
        let usual = resumed
            .map_or(vec![Format::Obj, Format::Gif, Format::Csv], |saved| saved.formats.clone());
        if self.formats.is_empty() {
            self.formats.clone_from(&usual);
        } else if !self.formats.contains(&Format::Csv) {
            self.formats.push(Format::Csv);
        }
        if resumed.is_some() && self.formats != usual {
            return Err(self.folder.refusal(format!(
                "its run was begun with the formats {}; resume with those",
                Vec::from_iter(usual.iter().map(|it| it.name())).join(",")
            )));
        }
        if self.formats.contains(&Format::Glb) {
            self.warnings.extend(
                gltf::vet(&Shot { scene, stems: &self.stems })
                    .map_err(|problem| self.folder.refusal(problem))?,
            );
        }
        Ok(())
    }

    fn start(&mut self, scene: &Scene, existing: Existing) -> Result<()> {
        if scene.frame() > 0 {
            return Err(self.folder.refusal(format!(
                "the scene is at frame {}; open the recorder before the first step",
                scene.frame()
            )));
        }
        let present = self.folder.files()?;
        let mut files = Owner::new(&self.formats, &self.stems).claim(&present, scene.frames() + 1);
        if let Ok((_, earlier)) = self.load() {
            files.extend(
                Owner::new(&earlier.formats, &earlier.stems).claim(&present, earlier.count),
            );
        }
        let mut files =
            Vec::from_iter(files.into_iter().map(|(_, name)| name).collect::<BTreeSet<_>>());
        // With its checkpoint gone first, a run that is half removed cannot be resumed.
        files.sort_by_key(|name| name != CHECKPOINT);
        let is_input = |name: &&String| {
            self.folder.path(name).canonicalize().is_ok_and(|path| scene.inputs.contains(&path))
        };
        let problem = match (
            files.iter().find(is_input),
            files.iter().find(|name| !names::is_partial(name)),
            existing,
        ) {
            (Some(input), ..) => format!(
                "the scene reads {input:?}, which a run would replace; choose another folder"
            ),
            (_, Some(name), Existing::Refuse) => format!(
                "it has {name:?}, of another run or of your own; resume that run, overwrite it, or choose another folder"
            ),
            (_, Some(name), Existing::Resume) => format!(
                "it has {name:?} but no {CHECKPOINT} to resume from; overwrite it, or choose another folder"
            ),
            _ => {
                files.iter().try_for_each(|name| self.folder.remove(name))?;
                return self.save(scene);
            }
        };
        Err(self.folder.refusal(problem))
    }

    fn resume(&mut self, scene: &mut Scene, checkpoint: &Checkpoint, saved: Saved) -> Result<()> {
        let before = scene.checkpoint();
        scene.restore(checkpoint)?;
        self.count = saved.count;
        self.rewind(scene, saved).or_else(|error| scene.restore(&before).and(Err(error)))
    }

    /// Takes the files back to where they were at a checkpoint.
    fn rewind(&mut self, scene: &Scene, saved: Saved) -> Result<()> {
        let owner = Owner::new(&self.formats, &self.stems);
        let is_own = saved.marks.iter().all(|(name, _)| owner.frame_of(name).is_some());
        if !is_own || saved.stems != self.stems || saved.count.max(1) != scene.frame() + 1 {
            return Err(malformed());
        }
        self.folder.rewind(saved.marks)?;
        let is_stale = |(frame, name): &(usize, String)| {
            name != CHECKPOINT && (*frame >= self.count || names::is_partial(name))
        };
        let (stale, kept): (Vec<_>, Vec<_>) =
            owner.claim(&self.folder.files()?, self.count).into_iter().partition(is_stale);
        let sequences = [Format::Obj, Format::Vtu]
            .iter()
            .filter(|format| self.formats.contains(format))
            .count();
        let found =
            kept.iter().filter(|(frame, name)| *frame > 0 && !name.ends_with(".png")).count();
        if let missing @ 1.. =
            (sequences * self.stems.len()).saturating_mul(scene.frame()).saturating_sub(found)
        {
            self.warnings.push(format!(
                "files of earlier frames that are gone, and will not be written again: {missing}"
            ));
        }
        stale.iter().try_for_each(|(_, name)| self.folder.remove(name))
    }

    fn write(&mut self, scene: &Scene, report: Option<&StepReport>) -> Result<()> {
        if scene.dt() != self.dt {
            return Err(self
                .folder
                .refusal(format!("its frames are {} s long; set dt back to that", self.dt)));
        } else if scene.frame() != self.count || names::stems(scene) != self.stems {
            let problem = format!(
                "frame {} is next, and not frame {}; record each frame of one scene once",
                self.count,
                scene.frame()
            );
            return Err(self.folder.refusal(problem));
        }
        let (before, shot) = (self.folder.marks(), Shot { scene, stems: &self.stems });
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
        checkpoint.recorder = Some(saved.to_record());
        self.folder.sync()?;
        checkpoint.save(self.folder.path(CHECKPOINT))?;
        self.checkpoint_due =
            Instant::now() + (WORK_PER_CHECKPOINT * start.elapsed()).min(Duration::from_secs(600));
        Ok(())
    }

    fn load(&self) -> Result<(Checkpoint, Saved)> {
        let checkpoint = Checkpoint::load(self.folder.path(CHECKPOINT))?;
        let saved =
            checkpoint.recorder.as_deref().and_then(Saved::from_record).ok_or_else(malformed)?;
        Ok((checkpoint, saved))
    }
}

impl Shot<'_> {
    fn sim(&self) -> &Simulation {
        self.scene.simulation()
    }

    fn objects(&self) -> impl Iterator<Item = (&str, &SceneObject)> {
        self.stems.iter().map(String::as_str).zip(names::written(self.scene))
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
