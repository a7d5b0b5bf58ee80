//! The scenes that are built in.

use tautcloth_simulation::Result;

use super::Scene;
use crate::SceneFile;

/// A commented scene file that is built into the library.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    name: &'static str,
    text: &'static str,
    files: &'static [(&'static str, &'static str)],
}

macro_rules! example {
    ($name:literal $(, $file:literal)*) => {
        Example {
            name: $name,
            text: include_str!(concat!("../../../../examples/scenes/", $name, ".toml")),
            files: &[$(($file, include_str!(concat!("../../../../examples/scenes/", $file)))),*],
        }
    };
}

impl Example {
    /// Every one, the simplest first.
    pub const ALL: &[Self] = &[
        example!("drape"),
        example!("net"),
        example!("curtain"),
        example!("garment", "skirt.obj"),
        example!("cushion"),
        example!("origami", "miura.fold"),
        example!("letter"),
        example!("pendulum"),
        example!("bodies"),
        example!("cantilever"),
        example!("planar"),
    ];

    /// The one of this `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|example| example.name == name)
    }

    /// Its name: one word.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it shows, in one line.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// The text of its scene file.
    pub fn text(&self) -> &'static str {
        self.text
    }

    /// The name and the text of each file that belongs beside that.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.files.iter().copied()
    }

    /// Its scene, at the start.
    pub fn scene(&self) -> Result<Scene> {
        SceneFile::of_example(self)?.scene()
    }
}
