//! Internal to `tautcloth`: scenes and their files.
//!
//! A [`description`] is plain data. `document` reads one from TOML, `build` makes a [`Scene`] of it, and a [`Recorder`] writes
//! the frames of that.

mod build;
pub mod description;
mod document;
mod file;
mod recorder;
mod scene;

pub use file::{NamedFile, SceneFile};
pub use recorder::{Existing, Format, Recorder};
pub use scene::{Example, Scene, SceneObject};
