//! Files in, scenes made of them, and frames, checkpoints and pictures out.

mod checkpoints;
mod cloth;
#[path = "../common/mod.rs"]
mod common;
mod descriptions;
#[path = "../contact/exact.rs"]
mod exact;
mod islands;
mod looks;
mod matrices;
mod memory;
mod meshes;
mod mutations;
mod obj;
mod origami;
mod overrides;
mod ownership;
mod pictures;
mod plots;
mod real_meshes;
mod recording;
mod repair;
mod scene_faults;
mod scenes;
mod seams;
