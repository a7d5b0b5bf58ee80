//! Polygon meshes, their animations, and crease and sewing patterns: their topology, generators, repair and files.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. The rest is hidden, and may
//! change.

mod animation;
mod edges;
mod envelope;
mod error;
mod files;
mod groups;
mod mesh;
mod pattern;
mod repair;
mod rest;
mod sewing;
mod shading;
mod shapes;
mod triangulate;
mod weld;

pub use animation::{Animation, parts_of};
pub use error::Error;
pub use mesh::{MAX_FACE_CORNERS, MAX_VERTICES, Mesh};
pub use pattern::{Assignment, CreasePattern, PatternEdge};
pub use repair::{Repaired, Repairs};
pub use sewing::SewingPattern;
pub use weld::Welded;

#[doc(hidden)]
pub use {
    edges::{Edge, Side},
    envelope::envelope,
    files::{Material, MaterialLibrary, Skipped, Texture},
    groups::Section,
    shading::Shading,
};

type Vec3 = nalgebra::Vector3<f64>;
