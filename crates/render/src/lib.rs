//! Shaded, antialiased pictures and animations, and plots, drawn with no GPU or display.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. The rest is hidden, and may
//! change.

mod camera;
mod canvas;
mod colour;
mod drawing;
mod error;
mod files;
mod lattice;
mod legend;
mod orbit;
mod painter;
mod palette;
mod plot;
mod shadow;
mod surface;
mod view;

pub use error::Error;
pub use painter::Picture;
pub use plot::Plot;
pub use view::{Colouring, View};

#[doc(hidden)]
pub use {
    drawing::{Drawing, Frames, Level, Line, Surface},
    files::{Reel, write_file},
    orbit::Orbit,
};

type Vec2 = nalgebra::Vector2<f64>;
type Vec3 = nalgebra::Vector3<f64>;
