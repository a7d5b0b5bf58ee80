//! The built-in energy terms: strains, the laws applied to them, and loads.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. It promises no
//! stable API of its own, and knows nothing of time stepping.

mod dihedral;
mod fabric;
mod force;
mod gravity;
mod green;
mod hinge;
mod hooke;
mod length;
mod membrane;
mod nonlinear;
mod pin;
mod spring;
mod stretch;

pub use fabric::Fabric;
pub use force::{Force, Forces};
pub use gravity::Gravity;
pub use hinge::{Hinge, Hinges};
pub use hooke::Hooke;
pub use length::Length;
pub use membrane::{Membrane, Membranes};
pub use nonlinear::{NonlinearSpring, NonlinearSprings, Response};
pub use pin::{Pin, Pins};
pub use spring::{Spring, Springs};
pub use stretch::Stretch;
