//! How a recorder takes over its folder: it starts a run there, or resumes the one that it finds. Every refusal comes
//! before the first change.

use std::path::Path;
use std::time::Instant;

use tautcloth_core::Record;
use tautcloth_simulation::internal::malformed;
use tautcloth_simulation::{Checkpoint, Result};

use super::folder::in_the_way;
use super::names::{self, CHECKPOINT, OVERLAPS, Outputs, STEPS, TIMINGS};
use super::scratch::is_scratch;
use super::{
    Folder, Format, Look, Recorder, Saved, Shot, WITH_LEDGER, caches, gltf, migration, overlaps,
};
use crate::Scene;

/// What a [`Recorder`] does with the output of an earlier run in its folder.
///
/// That is the files which are still as the run wrote them. No other file is ever changed: one that is in the way is
/// an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Existing {
    /// It fails, and leaves that as it is.
    #[default]
    Refuse,
    /// It removes that, once the scene has passed the checks of its start.
    Overwrite,
    /// It takes the scene to that run's checkpoint, and goes on from there. With no earlier run, it starts one.
    Resume,
}

impl Recorder {
    /// Makes the `folder` if need be, locks it against other runs, and writes the start of the `scene` or resumes.
    ///
    /// A scene that cannot start gives the error of its first step here, and the folder keeps what it has.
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
        let mut warnings = Vec::new();
        let (folder, stems) = (Folder::open(folder.as_ref(), &mut warnings)?, names::stems(scene));
        let mut recorder = Self {
            folder,
            formats,
            stems,
            looks: Vec::new(),
            dt: scene.dt(),
            count: 0,
            checkpoint_due: Instant::now(),
            warnings,
        };
        let earlier = recorder.folder.path(CHECKPOINT).is_file().then(|| recorder.load());
        match &earlier {
            _ if recorder.folder.has_ledger() => {}
            Some(Ok((_, saved, false))) => migration::adopt(&mut recorder.folder, saved)?,
            Some(Ok((_, saved, true))) if existing == Existing::Resume => {
                recorder.adopt_unfinished(saved)?
            }
            _ => {}
        }
        let resumed = earlier.filter(|_| existing == Existing::Resume).transpose()?;
        let resumed = resumed.map(|(checkpoint, saved, _)| (checkpoint, saved));
        recorder.choose_formats(resumed.as_ref().map(|(_, saved)| saved), scene)?;
        recorder.prepare_looks(scene)?;
        match resumed {
            Some((checkpoint, saved)) => recorder.resume(scene, &checkpoint, saved)?,
            None => recorder.start(scene, existing)?,
        }
        if recorder.count == 0 {
            recorder.write(scene, None)?;
        }
        Ok(recorder)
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
        let has_pictures = [Format::Png, Format::Gif].iter().any(|it| self.formats.contains(it));
        scene.require_memory(if has_pictures { scene.view().bytes_to_paint() } else { 0 })
    }

    fn prepare_looks(&mut self, scene: &Scene) -> Result<()> {
        let shows_materials = [Format::Usd, Format::Glb].iter().any(|it| self.formats.contains(it));
        for object in names::written(scene) {
            let (look, doubts) = Look::of(object, scene.simulation(), &self.folder.path(""))?;
            self.warnings.extend(doubts.into_iter().filter(|_| shows_materials));
            self.looks.push(look);
        }
        if self.formats.contains(&Format::Glb) {
            let doubt = gltf::vet(&Shot { scene, stems: &self.stems, looks: &self.looks });
            self.warnings.extend(doubt.map_err(|problem| self.folder.refusal(problem))?);
        }
        Ok(())
    }

    fn start(&mut self, scene: &mut Scene, existing: Existing) -> Result<()> {
        if scene.frame() > 0 {
            return Err(self.folder.refusal(format!(
                "the scene is at frame {}; open the recorder before the first step",
                scene.frame()
            )));
        }
        let mut earlier = self.survey(scene, 0)?;
        // With its checkpoint gone first, a run that is half removed cannot be resumed.
        earlier.sort_by_key(|name| name != CHECKPOINT);
        let problem = match (earlier.iter().find(|name| !is_scratch(name)), existing) {
            (Some(name), Existing::Refuse) => {
                format!(
                    "it has {name:?} of another run; resume that run, overwrite it, or choose another folder"
                )
            }
            (Some(name), Existing::Resume) => format!(
                "it has {name:?} but no {CHECKPOINT} to resume from; overwrite it, or choose another folder"
            ),
            _ => {
                scene.check_start()?;
                self.folder.save_ledger()?;
                earlier.iter().try_for_each(|name| self.folder.remove(name))?;
                overlaps::discard(&self.folder.path(OVERLAPS), scene)?;
                return self.save(scene);
            }
        };
        Err(self.folder.refusal(problem))
    }

    /// The files of earlier runs, less the frames before the `next` one, which stay. It refuses any other file
    /// that this run would replace, and any of either kind that the scene reads.
    fn survey(&mut self, scene: &Scene, next: usize) -> Result<Vec<String>> {
        let (outputs, last) =
            (Outputs::new(&self.formats, &self.stems), scene.frames().max(scene.frame()));
        let (mut earlier, mut foreign) = (Vec::new(), Vec::new());
        for name in self.folder.files()? {
            let frame = outputs.frame_of(&name);
            // The pictures are all drawn again, under a camera that frames the longer motion.
            let is_final = names::numbered(&name)
                .is_some_and(|(.., extension)| ["obj", "vtu"].contains(&extension));
            if is_final && frame.is_some_and(|frame| frame < next) {
                continue;
            }
            let (is_own, is_wanted) =
                (self.folder.is_own(&name)?, frame.is_some_and(|frame| frame <= last));
            if (is_own || is_wanted) && scene.reads(&self.folder.path(&name)) {
                return Err(self.folder.refusal(format!(
                    "the scene reads {name:?}, which a run would replace; choose another folder"
                )));
            } else if is_own {
                earlier.push(name);
            } else if is_wanted {
                foreign.push(name);
            }
        }
        if foreign.is_empty() {
            Ok(earlier)
        } else {
            Err(self.folder.refusal(in_the_way(&foreign)))
        }
    }

    fn resume(&mut self, scene: &mut Scene, checkpoint: &Checkpoint, saved: Saved) -> Result<()> {
        let before = scene.checkpoint();
        scene.restore(checkpoint)?;
        self.count = saved.count;
        self.rewind(scene, saved).or_else(|error| scene.restore(&before).and(Err(error)))
    }

    /// Takes the files back to where they were at a checkpoint.
    fn rewind(&mut self, scene: &Scene, mut saved: Saved) -> Result<()> {
        let outputs = Outputs::new(&saved.formats, &saved.stems);
        let is_own = saved.marks.iter().all(|(name, _)| outputs.frame_of(name).is_some());
        if !is_own || saved.stems != self.stems || saved.count.max(1) != scene.frame() + 1 {
            return Err(malformed());
        }
        for report in [STEPS, TIMINGS].into_iter().filter(|name| !self.folder.path(name).exists()) {
            saved.marks.retain(|mark| mark.0 != report);
            self.warnings
                .push(format!("{report} is gone, and will have only the frames from here on"));
        }
        self.folder.require_whole(&saved.marks)?;
        if self.formats.contains(&Format::Mdd) && self.count > 0 {
            let shot = Shot { scene, stems: &self.stems, looks: &self.looks };
            caches::require_whole_mdd(&self.folder, &shot, self.count)?;
        }
        let mut stale = self.survey(scene, self.count)?;
        stale.retain(|name| {
            name != CHECKPOINT && outputs.frame_of(name).is_none_or(|frame| frame >= self.count)
        });
        self.count_missing(scene, &outputs)?;
        self.folder.save_ledger()?;
        self.folder.rewind(saved.marks.clone())?;
        stale.iter().try_for_each(|name| self.folder.remove(name))
    }

    fn count_missing(&mut self, scene: &Scene, outputs: &Outputs) -> Result<()> {
        let sequences =
            [Format::Obj, Format::Vtu].iter().filter(|it| self.formats.contains(it)).count();
        let is_frame = |name: &&String| {
            !name.ends_with(".png")
                && outputs.frame_of(name).is_some_and(|frame| (1..self.count).contains(&frame))
        };
        let found = self.folder.files()?.iter().filter(is_frame).count();
        if let missing @ 1.. =
            (sequences * self.stems.len()).saturating_mul(scene.frame()).saturating_sub(found)
        {
            self.warnings.push(format!(
                "files of earlier frames that are gone, and will not be written again: {missing}"
            ));
        }
        Ok(())
    }

    /// Where the ledger has been lost, the checkpoint still records the files that a resume must go on with.
    fn adopt_unfinished(&mut self, saved: &Saved) -> Result<()> {
        let outputs = Outputs::new(&saved.formats, &saved.stems);
        let mut names = self.folder.files()?;
        names.retain(|name| outputs.frame_of(name).is_some() && names::numbered(name).is_none());
        names.iter().try_for_each(|name| migration::adopt_if_alike(&mut self.folder, name))
    }

    /// The checkpoint, the recorder's part of it, and whether its run kept a ledger.
    fn load(&self) -> Result<(Checkpoint, Saved, bool)> {
        let checkpoint = Checkpoint::load(self.folder.path(CHECKPOINT))?;
        let mut bytes = checkpoint.recorder.as_deref().ok_or_else(malformed)?;
        let saved = Saved::read(&mut bytes).filter(|_| bytes.is_empty() || bytes == WITH_LEDGER);
        let kept_ledger = !bytes.is_empty();
        Ok((checkpoint, saved.ok_or_else(malformed)?, kept_ledger))
    }
}
