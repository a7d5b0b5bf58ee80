//! When to stop, and what may be claimed.

use super::Newton;
use crate::{Settings, Stop};

/// How many roundings of a coordinate count as rounding level.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Iterations at rounding level without a new best, after which more cannot help.
const PATIENCE: usize = 4;

/// How many times the tolerances the refined move may be. The tolerances bound the factor's move,
/// which falls short of the refined one by a small factor wherever cloth is in compression; the
/// failures that the refined move is there to catch fall short by orders of magnitude.
const REFINED_ALLOWANCE: f64 = 4.0;

/// How near one iteration found itself to the solution.
pub(super) struct Progress {
    /// The largest node move as a multiple of what the tolerances allow.
    error: f64,
    pub worst_node: usize,
    /// The largest node move over `dt`, in m/s.
    pub correction: f64,
    /// Whether every force and every move is as small as rounding can explain.
    at_rounding_level: bool,
}

impl Progress {
    pub fn is_within_tolerance(&self) -> bool {
        self.error < 1.0
    }

    /// Takes the worse of this and what the refined direction shows.
    pub fn weigh_in(&mut self, refined: &Self) {
        if refined.error / REFINED_ALLOWANCE > self.error {
            (self.error, self.worst_node) = (refined.error / REFINED_ALLOWANCE, refined.worst_node);
        }
        self.at_rounding_level &= refined.at_rounding_level;
    }
}

/// Follows the iterations of one minimisation.
#[derive(Default)]
pub(super) struct Watch {
    best_error: Option<f64>,
    stalls: usize,
}

impl Watch {
    /// Why to stop after this iteration, if at all.
    pub fn judge(&mut self, progress: &Progress, step_size: f64) -> Option<Stop> {
        if self.best_error.is_none_or(|best| progress.error < 0.9 * best) {
            (self.best_error, self.stalls) = (Some(progress.error), 0);
        } else {
            self.stalls += 1;
        }
        let stuck = step_size == 0.0;
        if progress.is_within_tolerance() {
            Some(Stop::Converged)
        } else if progress.at_rounding_level && (stuck || self.stalls >= PATIENCE) {
            Some(Stop::RoundingLimit)
        } else {
            stuck.then_some(Stop::SearchFailed)
        }
    }
}

impl Newton<'_> {
    /// Compares the move along the direction with the tolerances, node by node.
    pub(super) fn measure_progress(&self) -> Progress {
        let Settings { tolerance, size_tolerance, .. } = *self.settings;
        let space = &*self.space;
        let pose = self.objective.pose(&space.shift);
        let mut progress =
            Progress { error: 0.0, worst_node: 0, correction: 0.0, at_rounding_level: true };
        for (node, &size) in space.sizes.iter().enumerate() {
            let (distance, travelled) = (space.direction[node].norm(), space.shift[node].norm());
            progress.correction = progress.correction.max(distance / self.dt);

            // A lone point has no size, so how far it moves stands in.
            let size =
                if size > 0.0 { size } else { travelled + size_tolerance * tolerance * self.dt };
            let rounding = ROUNDING * (pose.position(node.into()).amax() + travelled + size);
            let allowed = (tolerance * self.dt).min((size_tolerance * size).max(rounding));
            if distance / allowed > progress.error {
                (progress.error, progress.worst_node) = (distance / allowed, node);
            }
            let force_floor = space.system.stiffness(&space.assembly.unknowns, node) * rounding;
            progress.at_rounding_level &= space.gradient[node].amax() <= force_floor
                && distance <= rounding + f64::EPSILON.sqrt() * size;
        }
        progress
    }
}
