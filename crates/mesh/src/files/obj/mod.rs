//! Wavefront OBJ files.

mod read;
mod write;

pub(super) use read::read;
