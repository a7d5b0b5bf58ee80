//! Newton's direction under forces that have no potential, and so no symmetric Jacobian.
//!
//! With the pose held at `y`, the next iterate is `Φ(y) = x - H⁻¹ g(x; y)`, which costs one solve
//! with the factor in hand. The fixed point of `Φ` is Newton's step for the true system, and with
//! the pose held there it is a direction of descent. Holding it at `x` instead would diverge once
//! wind crosses more than a triangle in a step.

use super::anderson::Anderson;
use super::{Newton, Workspace};
use crate::Error;
use crate::report::timed;

const MOST_GUESSES: usize = 12;

/// A guess is good enough when it is off by this share of the first direction.
const ENOUGH: f64 = 0.05;

/// `Φ` is trusted for moves of up to this share of an object's size.
const TRUSTED: f64 = 0.1;

impl Newton<'_> {
    /// Moves the lagged configuration from the displacement to near the fixed point, and the direction with it.
    pub(super) fn lead_held_pose(&mut self) -> Result<(), Error> {
        let (mut anderson, mut enough) = (Anderson::default(), None);
        let mut best = (f64::INFINITY, self.space.displacement.clone());
        for _ in 0..MOST_GUESSES {
            let Workspace { displacement, direction, .. } = &*self.space;
            let mut image = displacement.clone();
            image.axpby(1.0, 1.0, direction);
            let mut residual = image.clone();
            residual.axpby(1.0, -1.0, &self.objective.context.lagged);
            let error = residual.dot(&residual).sqrt();
            if !(error.is_finite() && self.measure_progress().reach <= TRUSTED) {
                break;
            } else if error <= *enough.get_or_insert(ENOUGH * error) {
                return Ok(());
            } else if error < best.0 {
                best = (error, self.objective.context.lagged.clone());
            }
            self.objective.context.lagged = anderson.next(residual, image);
            // A guess may lie where a term is not defined. The best so far still stands.
            if self.respond_to_held_pose().is_err() {
                break;
            }
        }
        if self.objective.context.lagged == best.1 {
            return Ok(());
        }
        self.objective.context.lagged = best.1;
        self.respond_to_held_pose()
    }

    fn respond_to_held_pose(&mut self) -> Result<(), Error> {
        let Workspace { assembly, displacement, gradient, .. } = &mut *self.space;
        let phase = &mut self.log.timings.assembly;
        timed(phase, || assembly.evaluate_lagging(&self.objective, displacement, gradient))?;
        self.cancel_gradient()
    }
}
