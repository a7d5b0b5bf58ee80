//! The derivative-check suite: every term passes it, and planted faults do not.

mod built_in;
#[path = "../common/mod.rs"]
mod common;
mod contact;
mod formulas;
mod physics;
mod planted;
mod shells;
mod user_terms;
