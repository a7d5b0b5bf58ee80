//! Assembly, Newton's method, time stepping, statics and their adjoints, over any terms. `docs/architecture.md` shows how the parts fit.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. The rest is hidden, and may
//! change. It names no energy.

mod adjoint;
mod assembly;
mod component;
mod error;
mod forces;
mod inspect;
mod integrator;
mod linear;
mod model;
mod multirate;
mod newton;
mod objective;
mod plan;
mod pool;
mod report;
mod settings;
mod stage;
mod state;
mod statics;
mod stepper;
mod transaction;

use tautcloth_core::{NEGLIGIBLE, ROUNDING};

pub use error::Error;
pub use integrator::Integrator;
pub use report::{Iteration, StepReport, Stop, TermEnergy, Timings};
pub use settings::{Method, Settings};

#[doc(hidden)]
pub use {
    adjoint::{Adjoint, Journal, Pass, Snapshot, Task},
    inspect::{check_step, step_matrix},
    model::{Model, Schedule},
    report::Observer,
    state::State,
    stepper::{Stepper, System, validate_step},
};
