//! What a checkpoint keeps of a scene, and how it knows its own.

use tautcloth_core::{Record, record};

use super::value::Value;
use super::{Progress, Scene};
use crate::checkpoint::{malformed, refusal};
use crate::{Checkpoint, Mesh, Result};

record!(Progress { frame, unconverged, factorisations });

/// # Checkpoints
impl Scene {
    /// That of its [simulation](crate::Simulation::checkpoint), with the frame and a mark of its files.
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

/// A checksum of each entry of the `root` of a scene file that has a bearing on the results.
pub(super) fn tags_of_text(root: Value) -> Vec<(String, u32)> {
    let tag = |entry: Value| {
        let mut bytes = Vec::new();
        write_meaning(entry, &mut bytes);
        (entry.key.to_string(), crc32fast::hash(&bytes))
    };
    let parts = root
        .entries()
        .flat_map(|entry| if entry.key == "time" { entry.children() } else { vec![entry] });
    parts.filter(|entry| !["version", "view", "frames"].contains(&entry.key)).map(tag).collect()
}

fn write_meaning(value: Value, bytes: &mut Vec<u8>) {
    let children = value.children();
    let (text, truth) = (value.item.as_str().map(String::from), value.item.as_bool());
    ((value.key.to_string(), children.len()), (value.number(), (text, truth))).write(bytes);
    children.into_iter().for_each(|child| write_meaning(child, bytes));
}

/// A checksum of a `mesh`, and of any further `numbers` that its file has.
pub(super) fn tag_of_mesh(mesh: &Mesh, numbers: impl Iterator<Item = f64>) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    let indices =
        mesh.faces().flatten().chain(mesh.threads().as_flattened()).map(|&vertex| vertex as f64);
    let coordinates =
        mesh.positions().iter().flatten().copied().chain(mesh.corner_uvs().flatten().flatten());
    coordinates.chain(indices).chain(numbers).for_each(|number| sum.update(&number.to_le_bytes()));
    sum.finalize()
}
