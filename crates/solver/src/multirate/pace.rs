//! The longest steps that are stable at the two rates, and the work that they take.

use std::f64::consts::PI;

use tautcloth_core::{Nodes, StageContext, Term};

use super::{DAMPING, INNER_STEPS, STABLE};
use crate::Error;
use crate::assembly::{Assembly, Sum};

#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The inner step at the rest size, and the outer step, in s.
    pub inner: f64,
    pub outer: f64,
    /// The work of an inner step and of an outer one, where that of a triangle is 1.
    costs: [f64; 2],
}

impl Pace {
    /// For inner steps under a highest angular `frequency` in 1/s, in a drive of so many `seconds`.
    pub fn new(frequency: f64, costs: [f64; 2], seconds: f64) -> Self {
        let inner = STABLE / frequency;
        Self { inner, outer: seconds.min(INNER_STEPS[1] as f64 * inner), costs }
    }

    /// The work of a second.
    pub fn work(&self) -> f64 {
        let [inner_cost, outer_cost] = self.costs;
        inner_cost / self.inner.min(self.outer / INNER_STEPS[0] as f64) + outer_cost / self.outer
    }

    /// The shortest outer step in s at which a second takes less than this `work`. It is negative if there is none.
    pub fn shortest(&self, work: f64) -> f64 {
        let [inner_cost, outer_cost] = self.costs;
        (outer_cost + INNER_STEPS[0] as f64 * inner_cost) / (work - inner_cost / self.inner)
    }

    /// Shortens the outer step until kicks by the `slow` terms are stable, and returns their highest angular frequency `ω` in 1/s.
    ///
    /// A kick every `H` pumps the vibration of period `2 H` at the rate `ω² H / 2π`. The damping of the inner steps must take that
    /// out again. Nor may a kick overshoot under a slow stiffness or damper.
    pub fn limit_kicks(
        &mut self,
        assembly: &mut Assembly,
        nodes: &Nodes,
        slow: &[Option<&dyn Term>],
    ) -> Result<f64, Error> {
        let mut frequency_at = |rate: f64| {
            let context = StageContext { rate, ..StageContext::present(nodes) };
            assembly.highest_frequency(Sum {
                terms: slow,
                contact: None,
                pose: context.pose(nodes),
            })
        };
        let frequency = frequency_at(0.0)?;
        let square = frequency.powi(2);
        self.outer =
            self.outer.min(PI * (DAMPING * self.inner / square).cbrt()).min(frequency.recip());
        if nodes.at_present(|pose| slow.iter().flatten().any(|term| term.reads_velocity(pose))) {
            let decay = (frequency_at(self.outer.recip())?.powi(2) - square).max(0.0) * self.outer;
            self.outer = self.outer.min(0.5 / decay);
        }
        Ok(frequency)
    }
}
