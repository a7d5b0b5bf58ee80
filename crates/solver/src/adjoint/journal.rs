//! What is kept of a run so that it can be played again with no solve.

use tautcloth_core::{DofVector, Penalty, record};

use crate::Integrator;

/// The place of a stage in its step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    BackwardEuler,
    /// It goes on by this share of the last step's displacement and kick.
    Bdf2 {
        carry: f64,
    },
    Midpoint,
    /// The acceleration from which TR-BDF2 starts, out of the forces. That is the unknown, and the residual is `m a - f`.
    Start,
    /// The same out of a backward Euler stage.
    Probe,
    /// The two stages of TR-BDF2. The second goes on by this multiple of the first.
    Trapezoid,
    Closing {
        reach: f64,
    },
    Increment,
}

/// The steps of some time, and the solution of each of their stages.
#[derive(Default)]
pub struct Journal {
    pub(super) steps: Vec<Taken>,
    pub(super) solutions: Vec<Solution>,
}

/// A step, or an increment of statics.
#[derive(Clone, Copy)]
pub(crate) struct Taken {
    /// The shares of its drive at which it starts and ends. An increment has its weight in both.
    pub span: [f64; 2],
    pub integrator: Integrator,
}

/// The unknowns of a stage, and what the solver chose on its way to them.
#[derive(Clone, Default)]
pub(super) struct Solution {
    pub unknowns: DofVector,
    pub is_start: bool,
    /// The stiffness of each tether of statics, in N/m.
    pub tethers: Vec<f64>,
    /// Those of the last minimisation, with the multipliers of each rigid term.
    pub penalties: Vec<Penalty>,
    pub multipliers: Vec<Vec<f64>>,
    pub contact: Vec<f64>,
}

record!(Journal { steps, solutions });
record!(Solution { unknowns, is_start, tethers, penalties, multipliers, contact });

impl tautcloth_core::Record for Taken {
    fn write(&self, out: &mut Vec<u8>) {
        ((self.span[0], self.span[1]), self.integrator.name().to_owned()).write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let (span, name) = <((f64, f64), String)>::read(input)?;
        Some(Self { span: span.into(), integrator: Integrator::named(&name)? })
    }
}

impl Role {
    /// The integrator of a step that ends with such a stage.
    pub(super) fn integrator(self) -> Integrator {
        match self {
            Self::Bdf2 { .. } => Integrator::Bdf2,
            Self::Midpoint => Integrator::ImplicitMidpoint,
            Self::Closing { .. } => Integrator::TrBdf2,
            _ => Integrator::BackwardEuler,
        }
    }
}

impl Journal {
    /// The number of its stages.
    pub fn stages(&self) -> usize {
        self.solutions.len()
    }

    /// Whether anything touched in any of them.
    pub fn has_contact(&self) -> bool {
        self.solutions.iter().any(|solution| !solution.contact.is_empty())
    }
}
