//! The names of the files of a run.

use std::collections::HashSet;

use super::Format;
use crate::scene::Names;
use crate::{Scene, SceneObject};

pub(super) const CHECKPOINT: &str = "shot.checkpoint";
pub(super) const LEDGER: &str = "shot.files";
pub(super) const OVERLAPS: &str = "overlaps.obj";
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

/// At four bytes each, this many characters leave room in a file name of 255.
const LONGEST_STEM: usize = 50;

pub(super) fn png(frame: usize) -> String {
    format!("shot_{frame:04}.png")
}

pub(super) fn written(scene: &Scene) -> impl Iterator<Item = &SceneObject> {
    scene
        .objects()
        .iter()
        .filter(|object| object.is_written && !object.start.positions().is_empty())
}

/// The stem of each object that is written.
pub(super) fn stems(scene: &Scene) -> Vec<String> {
    let mut names = Names::default();
    written(scene).map(|object| names.unique(&stem(object.name()))).collect()
}

/// A `name` with only what means nothing in a path, in XML and in USD.
pub(super) fn stem(name: &str) -> String {
    let is_plain =
        |at: usize, letter: char| letter.is_alphanumeric() || (at > 0 && " -.+".contains(letter));
    let letters = name.chars().take(LONGEST_STEM).enumerate();
    letters.map(|(at, letter)| if is_plain(at, letter) { letter } else { '_' }).collect()
}

/// The names of the files that a run writes.
pub(super) struct Outputs<'a> {
    formats: &'a [Format],
    stems: HashSet<&'a str>,
}

impl<'a> Outputs<'a> {
    pub fn new(formats: &'a [Format], stems: &'a [String]) -> Self {
        Self { formats, stems: stems.iter().map(String::as_str).collect() }
    }

    /// If it writes a file of this `name`, the first frame that is in it.
    pub fn frame_of(&self, name: &str) -> Option<usize> {
        use Format::{Csv, Gif, Glb, Mdd, Obj, Pc2, Png, Usd, Vtu};
        let is_of_object =
            |ending: &str| name.strip_suffix(ending).is_some_and(|stem| self.stems.contains(stem));
        let (frame, formats): (usize, &[Format]) = match name {
            CHECKPOINT | STEPS | TIMINGS => (0, &[Csv]),
            PVD => (0, &[Vtu]),
            GLB | POSITIONS => (0, &[Glb]),
            GIF => (0, &[Gif]),
            DRAWINGS => (0, &[Gif, Png]),
            USD => (0, &[Usd]),
            _ if [".points.usda", ".extents.usda", ".normals.usda"]
                .into_iter()
                .any(is_of_object) =>
            {
                (0, &[Usd])
            }
            _ if is_of_object(".pc2") => (0, &[Pc2]),
            _ if is_of_object(".mdd") => (0, &[Mdd]),
            _ if is_of_object("_0000.obj") => (0, &[Obj, Pc2, Mdd]),
            _ => match numbered(name)? {
                ("shot", frame, "png") => (frame, &[Png]),
                (stem, frame, "obj") if self.stems.contains(stem) => (frame, &[Obj]),
                (stem, frame, "vtu") if self.stems.contains(stem) => (frame, &[Vtu]),
                _ => return None,
            },
        };
        formats.iter().any(|format| self.formats.contains(format)).then_some(frame)
    }
}

/// The parts of `STEM_0012.EXTENSION`.
pub(super) fn numbered(name: &str) -> Option<(&str, usize, &str)> {
    let (stem, rest) = name.rsplit_once('_')?;
    let (number, extension) = rest.split_once('.')?;
    let frame = number.parse().ok().filter(|frame| format!("{frame:04}") == number)?;
    Some((stem, frame, extension))
}
