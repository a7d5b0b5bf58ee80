//! Levenberg-Marquardt damping, with the inertia as its metric.
//!
//! In a long time step inertia is slight, and the direction overshoots so far that no line search can use it. More inertia gives
//! the direction of a shorter step, which the quadratic model does cover.

use tautcloth_core::{Safeguard, SafeguardLog};

use super::THRESHOLDS;
use crate::objective::{Distance, StepSize};

#[derive(Default)]
pub(super) struct Damping(f64);

impl Damping {
    /// How many more times its inertia each point has in the matrix.
    pub fn factor(&self) -> f64 {
        self.0
    }

    pub fn is_active(&self) -> bool {
        self.0 > 0.0
    }

    /// Adapts to a `step` along a direction of this `distance`.
    pub fn update(&mut self, step: StepSize, distance: &Distance, safeguards: &SafeguardLog) {
        // Whatever limited the step is in the next matrix, so only the share of the feasible step tells of this one.
        let share = step.taken / step.feasible;
        if distance.is_within_tolerance() || share == 0.0 {
            // Only an undamped direction can show that the minimisation has converged, or is stuck.
            self.0 = 0.0;
        } else if share < THRESHOLDS.short_step && safeguards.fire(Safeguard::LevenbergMarquardt) {
            self.0 += (1.0 + self.0) / share;
        } else if share >= 1.0 {
            self.0 = if self.0 >= THRESHOLDS.margin { self.0 / THRESHOLDS.margin } else { 0.0 };
        }
    }
}
