//! What a checkpoint keeps of a scene, and how it knows its own.

use tautcloth_core::{Record, record};
use tautcloth_simulation::internal::{malformed, refusal};
use tautcloth_simulation::{Checkpoint, Mesh, Result};

use super::{Progress, Scene};

record!(Progress { frame, unconverged, factorisations });

/// # Checkpoints
impl Scene {
    /// That of its [simulation](tautcloth_simulation::Simulation::checkpoint), with the frame and a mark of its files.
    pub fn checkpoint(&self) -> Checkpoint {
        let mut checkpoint = self.sim.checkpoint();
        checkpoint.scene = Some((self.tags.clone(), self.progress).to_record());
        checkpoint
    }

    /// Goes to a `checkpoint`, from which it continues bit for bit.
    ///
    /// It is refused, and nothing changes, if its scene's files differed in more than layout, comments, the view
    /// and the number of frames.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let bare =
            || refusal("it is a bare simulation's; restore it with `Simulation::restore`".into());
        let saved = checkpoint.scene.as_ref().ok_or_else(bare)?;
        let (tags, progress) =
            <(Vec<(String, u32)>, Progress)>::from_record(saved).ok_or_else(malformed)?;
        let mut differences = self
            .tags
            .iter()
            .filter(|it| !tags.contains(it))
            .chain(tags.iter().filter(|it| !self.tags.contains(it)));
        if let Some((part, _)) = differences.next() {
            return Err(refusal(format!(
                "it is another scene's: they differ in {part:?}; use the scene as it was"
            )));
        }
        let counts = [progress.frame, progress.unconverged, progress.factorisations];
        counts.iter().all(|&count| count < usize::MAX / 2).then_some(()).ok_or_else(malformed)?;
        self.sim.restore(checkpoint)?;
        self.progress = progress;
        Ok(())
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
