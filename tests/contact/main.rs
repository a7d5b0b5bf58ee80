//! Contact and friction.

mod bad_input;
mod bounces;
#[path = "../common/mod.rs"]
mod common;
mod crossings;
mod exact;
mod explicit;
mod friction;
mod guarantee;
mod insides;
mod obstacles;
mod others_files;
mod pinches;
mod planar;
mod safeguards;
#[path = "../../examples/collisions/scenes.rs"]
mod scenes;
mod solids;
mod starts;
