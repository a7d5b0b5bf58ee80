//! Meshes in, cloth made of them, and frames and pictures out.

mod cloth;
#[path = "../common/mod.rs"]
mod common;
mod matrices;
mod obj;
mod pictures;
mod plots;
mod real_meshes;
mod seams;
