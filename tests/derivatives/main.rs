//! The derivative-check suite: every term passes it, and planted faults do not.

mod built_in;
#[path = "../common/mod.rs"]
mod common;
mod contact;
mod fits;
mod formulas;
mod physics;
mod planted;
mod runs;
mod shells;
mod user_terms;
