//! The curve that a line search follows: the straight direction, plus second-order corrections.

use std::mem::swap;

use tautcloth_core::{DofVector, Safeguard, Solve};

use super::line_search::Line;
use super::{Options, THRESHOLDS};
use crate::NEGLIGIBLE;
use crate::objective::Objective;

pub(super) struct Curve<'a, O> {
    pub objective: &'a mut O,
    pub solve: Solve<'a>,
    pub origin: &'a DofVector,
    /// The objective must have made its prediction for this direction.
    pub direction: &'a DofVector,
    pub slope: f64,
    pub options: &'a Options,
    /// The point that was kept, the point of the last evaluation, and a candidate to replace that.
    pub trials: &'a mut [DofVector; 3],
}

impl<O: Objective> Line for Curve<'_, O> {
    fn slope(&self) -> f64 {
        self.slope
    }

    fn feasible(&mut self, size: f64) -> f64 {
        let [.., candidate] = self.trials;
        candidate.set_along(self.origin, size, self.direction);
        size * self.objective.step_limit(self.origin, candidate)
    }

    /// Each correction moves the trial point `y` by `-H⁻¹ Jᵀ K (c(y) - c - size J d)`, which takes the strains `c` back to what
    /// the linear model predicted.
    fn evaluate(&mut self, size: f64) -> f64 {
        let Self { objective, solve, origin, options, trials: [_, trial, candidate], .. } = self;
        let promised = size * self.slope;
        let (resolution, ample) = (-NEGLIGIBLE * promised, THRESHOLDS.ample_decrease * promised);
        trial.set_along(origin, size, self.direction);
        let mut change = objective.change(origin, trial, resolution);
        let corrections = if options.is_safeguarded { THRESHOLDS.inner_solves } else { 0 };
        for left in (0..corrections).rev() {
            if !objective.linearisation_error(origin, size, candidate) {
                break;
            }
            solve(candidate);
            candidate.axpby(1.0, 1.0, trial);
            let is_safe = objective.step_limit(origin, candidate) >= 1.0;
            let corrected = if is_safe {
                objective.change(origin, candidate, resolution)
            } else {
                f64::INFINITY
            };
            if !(corrected < change && options.safeguards.fire(Safeguard::SecondOrderCorrection)) {
                break;
            }
            let gain = std::mem::replace(&mut change, corrected) - corrected;
            swap(trial, candidate);
            // Stop if the corrections that are left would not reach the goal, with gains that fall steadily from this one to none.
            let goal = if change > 0.0 { 0.0 } else { ample };
            if change <= ample || change - 0.5 * left as f64 * gain > goal {
                break;
            }
        }
        change
    }

    fn keep(&mut self) {
        self.trials.swap(0, 1);
    }

    fn fire(&self, safeguard: Safeguard) -> bool {
        self.options.safeguards.fire(safeguard)
    }
}
