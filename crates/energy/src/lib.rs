//! The built-in energy terms: strains, the laws applied to them, and loads.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. It promises no
//! stable API of its own, and knows nothing of time stepping.

mod force;
mod gravity;
mod hooke;
mod length;
mod pin;
mod spring;

pub use force::{Force, Forces};
pub use gravity::Gravity;
pub use hooke::Hooke;
pub use length::Length;
pub use pin::{Pin, Pins};
pub use spring::{Spring, Springs};
