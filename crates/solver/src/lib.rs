//! Assembly, Newton's method, time stepping and statics, over any terms.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. The rest is hidden, and may
//! change. It names no energy.

mod assembly;
mod error;
mod inertia;
mod inspect;
mod integrator;
mod linear;
mod newton;
mod objective;
mod pieces;
mod pool;
mod report;
mod settings;
mod stage;
mod statics;
mod stepper;
mod sums;
mod work;

pub use error::Error;
pub use integrator::Integrator;
pub use report::{Iteration, StepReport, Stop, TermEnergy, Timings};
pub use settings::{Method, Settings};

#[doc(hidden)]
pub use {
    report::Observer,
    stepper::{Scene, Stepper, validate_step},
};
