//! The names of the files of a run.

use std::collections::HashSet;

use crate::files::PARTIAL;
use crate::scene::Names;
use crate::{Scene, SceneObject};

pub(super) const CHECKPOINT: &str = "shot.checkpoint";
pub(super) const LOCK: &str = "shot.lock";
pub(super) const STEPS: &str = "steps.csv";
pub(super) const TIMINGS: &str = "timings.csv";
pub(super) const USD: &str = "shot.usda";
pub(super) const PVD: &str = "shot.pvd";
pub(super) const GLB: &str = "shot.glb";
pub(super) const GIF: &str = "shot.gif";
/// What glTF and the pictures are made from at the end.
pub(super) const POSITIONS: &str = "shot.positions";
pub(super) const DRAWINGS: &str = "shot.drawings";

const OF_THE_SHOT: [&str; 9] =
    [CHECKPOINT, STEPS, TIMINGS, USD, PVD, GLB, GIF, POSITIONS, DRAWINGS];
const OF_AN_OBJECT: [&str; 4] = [".pc2", ".mdd", ".points.usda", ".extents.usda"];

/// At four bytes each, this many characters leave room in a file name of 255.
const LONGEST_STEM: usize = 50;

pub(super) fn written(scene: &Scene) -> impl Iterator<Item = &SceneObject> {
    scene
        .objects()
        .iter()
        .filter(|object| object.is_written && !object.start.positions().is_empty())
}

/// For each object that is written, its name with only what means nothing in a path, in XML and in USD.
pub(super) fn stems(scene: &Scene) -> Vec<String> {
    let is_plain =
        |at: usize, letter: char| letter.is_alphanumeric() || (at > 0 && " -.+".contains(letter));
    let stem = |name: &str| -> String {
        name.chars()
            .take(LONGEST_STEM)
            .enumerate()
            .map(|(at, letter)| if is_plain(at, letter) { letter } else { '_' })
            .collect()
    };
    let mut names = Names::default();
    written(scene).map(|object| names.unique(&stem(object.name()))).collect()
}

pub(super) fn is_partial(name: &str) -> bool {
    name.ends_with(PARTIAL)
}

/// If a run with these `stems` writes a file of this `name`, the first frame that is in it.
pub(super) fn frame_of(name: &str, stems: &HashSet<&str>) -> Option<usize> {
    let name = name.strip_suffix(PARTIAL).unwrap_or(name);
    let is_of_object =
        |ending: &&str| name.strip_suffix(ending).is_some_and(|stem| stems.contains(stem));
    if OF_THE_SHOT.contains(&name) || OF_AN_OBJECT.iter().any(is_of_object) {
        return Some(0);
    }
    let (stem, rest) = name.rsplit_once('_')?;
    let (number, extension) = rest.split_once('.')?;
    let is_own = if extension == "png" {
        stem == "shot"
    } else {
        ["obj", "vtu"].contains(&extension) && stems.contains(stem)
    };
    number.parse().ok().filter(|frame| is_own && format!("{frame:04}") == number)
}
