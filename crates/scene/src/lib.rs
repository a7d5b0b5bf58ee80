//! Internal to `tautcloth`: scenes and their files.
//!
//! A [`description`] is plain data. `document` reads one from TOML, `build` makes a [`Scene`] of it, and a [`Recorder`] writes
//! the frames of that. A [`Tape`] keeps a run for its gradients, by which a [`Fit`] finds the parameters that match what was seen.

mod build;
pub mod description;
mod document;
mod file;
mod fit;
mod recorder;
mod scene;
mod tape;

pub use file::{NamedFile, SceneFile};
pub use fit::{Fit, Fitted, FittedParameter, Observations, Trial};
pub use recorder::{Existing, Format, Recorder};
pub use scene::{Example, Scene, SceneObject};
pub use tape::{Derivative, Gradient, GradientCheck, Slopes, Tape, Variable};
