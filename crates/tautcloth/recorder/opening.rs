//! How a recorder takes over its folder: it starts a run there, or resumes the one that it finds.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use tautcloth_core::Record;

use super::names::{self, CHECKPOINT, Owner};
use super::{Folder, Format, Recorder, Saved, Shot, gltf};
use crate::checkpoint::malformed;
use crate::{Checkpoint, Result, Scene};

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

    fn load(&self) -> Result<(Checkpoint, Saved)> {
        let checkpoint = Checkpoint::load(self.folder.path(CHECKPOINT))?;
        let saved =
            checkpoint.recorder.as_deref().and_then(Saved::from_record).ok_or_else(malformed)?;
        Ok((checkpoint, saved))
    }
}
