//! Contact and friction.

mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod crossings;
mod exact;
mod friction;
mod guarantee;
mod obstacles;
mod others_files;
mod planar;
mod safeguards;
#[path = "../../examples/collisions/scenes.rs"]
mod scenes;
mod solids;
mod starts;
