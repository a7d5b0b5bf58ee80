//! The convergence monitor: when to stop, and what may be claimed.

use super::THRESHOLDS;
use crate::Stop;
use crate::objective::Distance;

/// What one iteration did.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    /// The length of the direction.
    pub distance: Distance,
    /// How far the dual variables are from converged, in multiples of their tolerance.
    pub dual_error: f64,
    pub step_size: f64,
    pub was_damped: bool,
    /// The largest entry of the gradient at the start of the iteration.
    pub residual: f64,
}

impl Summary {
    fn error(&self) -> f64 {
        self.distance.error.max(self.dual_error)
    }
}

#[derive(Default)]
pub(crate) struct Monitor {
    pub iterations: usize,
    /// The iterations since the last that made progress.
    pub stalls: usize,
    pub last: Summary,
    least_error: Option<f64>,
}

impl Monitor {
    /// Forgets the errors so far, after the objective or the point has been changed from outside.
    pub fn restart(&mut self) {
        *self = Self { iterations: self.iterations, ..Self::default() };
    }

    /// Whether whole steps are being taken, and the end is slow to come all the same.
    pub fn is_creeping(&self) -> bool {
        self.iterations >= THRESHOLDS.before_momentum
            && self.last.step_size >= 1.0
            && !self.last.was_damped
    }

    /// Whether the last iteration made a short, undamped move.
    pub fn is_closing_in(&self) -> bool {
        let moved = self.last.step_size * self.last.error();
        !self.last.was_damped && moved > 0.0 && moved < THRESHOLDS.reuse_distance
    }

    /// The reason to stop after an `iteration`, if there is one. [`Stop::Circling`] reports each stall, which only the caller can
    /// judge: a fixed objective falls all the same, and one that changes between iterations may not.
    pub fn judge(&mut self, iteration: Summary) -> Option<Stop> {
        let Summary { distance, step_size, was_damped, .. } = iteration;
        self.last = iteration;
        self.iterations += 1;
        self.stalls += 1;
        if self.least_error.is_none_or(|least| iteration.error() < THRESHOLDS.progress * least) {
            (self.least_error, self.stalls) = (Some(iteration.error()), 0);
        }
        let (is_stuck, patience) = (step_size == 0.0, THRESHOLDS.patience);
        let stop = if was_damped {
            None
        } else if iteration.error() < 1.0 {
            // A step that gains by going further has left a wall, such as a barrier, whose steepness made the direction short.
            (step_size <= 1.0 || distance.is_rounding).then_some(Stop::Converged)
        } else if distance.is_rounding
            && ((is_stuck && !distance.is_within_tolerance()) || self.stalls >= patience)
        {
            Some(Stop::RoundingLimit)
        } else {
            (is_stuck && !distance.is_within_tolerance()).then_some(Stop::SearchFailed)
        };
        stop.or((self.stalls > 0 && self.stalls.is_multiple_of(patience)).then_some(Stop::Circling))
    }
}
