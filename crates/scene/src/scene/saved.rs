//! What a checkpoint keeps of a scene, and how it knows its own.

use tautcloth_core::{Record, record};
use tautcloth_simulation::internal::{Internals, malformed, refusal};
use tautcloth_simulation::{Checkpoint, Integrator, Mesh, Result};

use super::{Progress, Scene};
use crate::build::Sewn;

record!(Progress { frame, unconverged, factorisations });

/// The tag of a run that is under `auto` since its scene names no integrator. Version 0.1 gave those backward Euler.
const AUTO_BY_DEFAULT: &str = "auto by default";

/// The tag of a run that has contact though its scene asks for none, nor has an obstacle. Version 0.1 gave those none.
const CONTACT_BY_DEFAULT: &str = "contact by default";

type Tags = Vec<(String, u32)>;

/// The tags and the progress of a scene in a `checkpoint`, and the shape of its sewn garments, which version 0.1 has not.
pub(crate) fn read(checkpoint: &Checkpoint) -> Result<(Tags, Progress, Option<Sewn>)> {
    let bare =
        || refusal("it is a bare simulation's; restore it with `Simulation::restore`".into());
    let mut saved = &checkpoint.scene.as_ref().ok_or_else(bare)?[..];
    let (tags, progress) = Record::read(&mut saved).ok_or_else(malformed)?;
    let sewn = (!saved.is_empty()).then(|| Sewn::from_record(saved).ok_or_else(malformed));
    Ok((tags, progress, sewn.transpose()?))
}

/// # Checkpoints
impl Scene {
    /// That of its [simulation](tautcloth_simulation::Simulation::checkpoint), with the frame and a mark of its files.
    pub fn checkpoint(&self) -> Checkpoint {
        let mut checkpoint = self.sim.checkpoint();
        checkpoint.scene =
            Some((self.tags.clone(), (self.progress, self.sewn.clone())).to_record());
        checkpoint
    }

    /// Goes to a `checkpoint`, from which it continues bit for bit.
    ///
    /// It is refused, and nothing changes, if its scene's files differed in more than layout, comments, the view
    /// and the number of frames. A run that version 0.1 began keeps the defaults of that: backward Euler, and no contact unless the
    /// scene asks for it.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let (tags, progress, sewn) = read(checkpoint)?;
        let mut differences = self
            .tags
            .iter()
            .filter(|it| !tags.contains(it))
            .chain(tags.iter().filter(|it| !self.tags.contains(it)));
        if let Some((part, _)) = differences
            .find(|(part, _)| ![AUTO_BY_DEFAULT, CONTACT_BY_DEFAULT].contains(&part.as_str()))
        {
            return Err(refusal(format!(
                "it is another scene's: they differ in {part:?}; use the scene as it was"
            )));
        }
        let counts = [progress.frame, progress.unconverged, progress.factorisations];
        counts.iter().all(|&count| count < usize::MAX / 2).then_some(()).ok_or_else(malformed)?;
        let is_sewn_otherwise = !self.sewn.is_empty() && sewn.as_ref() != Some(&self.sewn);
        if let Some(origin) = self.origin.as_ref().filter(|_| is_sewn_otherwise) {
            let mut scene = origin.scene_for(checkpoint)?;
            (scene.origin, scene.frames, scene.view) = (None, self.frames, self.view);
            *scene.sim.settings_mut() = self.sim.settings().clone();
            scene.restore(checkpoint)?;
            *self = Self { origin: self.origin.take(), ..scene };
            return Ok(());
        }
        let have = |tag: &str| [&self.tags, &tags].map(|tags| tags.iter().any(|it| it.0 == tag));
        let ([was_auto, is_auto], [collided, collides]) =
            (have(AUTO_BY_DEFAULT), have(CONTACT_BY_DEFAULT));
        let mut sim = (collided != collides).then(|| self.sim.clone());
        sim.iter_mut().for_each(|sim| sim.set_collides(collides));
        sim.as_mut().unwrap_or(&mut self.sim).restore(checkpoint)?;
        if let Some(sim) = sim {
            (self.sim, self.collides) = (sim, collides);
        }
        let default = |is_auto| if is_auto { Integrator::Auto } else { Integrator::BackwardEuler };
        if self.sim.settings().integrator == default(was_auto) {
            self.sim.settings_mut().integrator = default(is_auto);
        }
        (self.progress, self.tags) = (progress, tags);
        self.is_contact_suspended &= !collides;
        Ok(())
    }

    /// Gives it the integrator of a scene that names none.
    pub(crate) fn begin_under_auto(&mut self) {
        self.sim.settings_mut().integrator = Integrator::Auto;
        self.tags.push((AUTO_BY_DEFAULT.into(), 0));
    }

    /// Gives it the contact of a scene that says nothing of that. There is none under an `integrator` that cannot have any.
    pub(crate) fn collide_by_default(&mut self, integrator: Option<Integrator>) {
        match integrator.filter(|it| it.require_vetted_moves().is_err()) {
            Some(it) => {
                self.collides = false;
                self.warnings.push(format!(
                    "nothing collides under the integrator {:?}; say so with contact = false",
                    it.name()
                ));
            }
            None => self.tags.push((CONTACT_BY_DEFAULT.into(), 0)),
        }
    }

    /// Suspends the contact that the scene has only by default, while its integrator is one that cannot have any.
    pub(crate) fn fit_contact_to_integrator(&mut self) {
        let can_collide = self.sim.settings().integrator.require_vetted_moves().is_ok();
        match self.tags.iter().position(|it| it.0 == CONTACT_BY_DEFAULT) {
            Some(at) if !can_collide => drop(self.tags.remove(at)),
            None if can_collide && self.is_contact_suspended => self.collide_by_default(None),
            _ => return,
        }
        (self.collides, self.is_contact_suspended) = (can_collide, !can_collide);
        self.sim.set_collides(can_collide);
    }
}

/// A checksum of a `mesh`, and of any further `numbers` that its file has.
pub(crate) fn tag_of_mesh(mesh: &Mesh, numbers: impl Iterator<Item = f64>) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    let indices =
        mesh.faces().flatten().chain(mesh.threads().as_flattened()).map(|&vertex| vertex as f64);
    let coordinates =
        mesh.positions().iter().flatten().copied().chain(mesh.corner_uvs().flatten().flatten());
    coordinates.chain(indices).chain(numbers).for_each(|number| sum.update(&number.to_le_bytes()));
    sum.finalize()
}
