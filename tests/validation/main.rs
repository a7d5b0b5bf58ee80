//! Cases with known answers. Each prints its rows of the table in `docs/validation.md`, and some
//! write its plots to `target/tmp`.

mod bodies;
mod case;
#[path = "../common/mod.rs"]
mod common;
mod folds;
mod friction;
mod order;
mod pendulums;
mod shells;
mod springs;
mod strips;
