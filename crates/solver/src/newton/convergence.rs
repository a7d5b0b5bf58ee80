//! When to stop, and what may be claimed.
//!
//! The Newton move estimates the distance to the solution only if the matrix is about as stiff as
//! the scene. Where a stale stress or rounding has stiffened it, the move is scaled back up before
//! it is compared with the tolerances.

use super::{Newton, Workspace};
use crate::report::timed;
use crate::{Method, Settings, Stop};

/// How many times too stiff the matrix may be at a node before its move is distrusted.
const TRUSTED_EXCESS: f64 = 2.0;

/// How many roundings of a coordinate count as rounding level.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Iterations at rounding level without a new best, after which more cannot help.
const PATIENCE: usize = 4;

/// How near one iteration found itself to the solution.
pub(super) struct Progress {
    /// The largest node move as a multiple of what the tolerances allow.
    error: f64,
    /// Whether every force and every move is as small as rounding can explain.
    at_rounding_level: bool,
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
        if progress.error < 1.0 {
            Some(Stop::Converged)
        } else if progress.at_rounding_level && (stuck || self.stalls >= PATIENCE) {
            Some(Stop::RoundingLimit)
        } else {
            stuck.then_some(Stop::SearchFailed)
        }
    }
}

impl Newton<'_> {
    pub(super) fn measure_progress(&mut self) -> Progress {
        let largest = self.space.direction[..self.objective.nodes.len()].iter().map(|d| d.norm());
        self.log.correction = largest.fold(0.0, f64::max) / self.dt;

        // Stale stress can only make matters worse, so it is measured only if the move passes.
        self.space.tautness.fill([0.0; 2]);
        let progress = self.compare_moves();
        if progress.error >= 1.0 || self.settings.method == Method::Textbook {
            return progress;
        }
        let Workspace { assembly, shift, tautness, .. } = &mut *self.space;
        timed(&mut self.log.timings.assembly, || {
            assembly.tautness(self.objective, shift, tautness)
        });
        self.compare_moves()
    }

    fn compare_moves(&mut self) -> Progress {
        let Settings { tolerance, size_tolerance, .. } = *self.settings;
        let (nodes, space) = (self.objective.nodes, &mut *self.space);
        let pose = self.objective.pose(&space.shift);
        let mut progress = Progress { error: 0.0, at_rounding_level: true };
        for piece in &space.pieces {
            let inertia = self.objective.inertia.stiffness(piece.mass(nodes));
            let inertia = inertia / piece.nodes.len() as f64;
            // A piece without mass has no soft motion for rounding to hide.
            let blur = if inertia > 0.0 { f64::EPSILON + space.system.shift() } else { 0.0 };
            for &node in &piece.nodes {
                let stiffness = space.system.stiffness(&space.assembly.unknowns, node);
                let [carried, predicted] = space.tautness[node];
                let excess = (inertia + carried + blur * stiffness) / (inertia + predicted);
                let distance = space.direction[node].norm() * (excess / TRUSTED_EXCESS).max(1.0);

                let travelled = space.shift[node].norm();
                let size = match space.sizes[node] {
                    // A lone point has no size, so how far it moves stands in.
                    0.0 => travelled + size_tolerance * tolerance * self.dt,
                    size => size,
                };
                let rounding = ROUNDING * (pose.position(node.into()).amax() + travelled + size);
                let allowed = (tolerance * self.dt).min((size_tolerance * size).max(rounding));
                if distance / allowed > progress.error {
                    (progress.error, space.worst_node) = (distance / allowed, node);
                }
                progress.at_rounding_level &= space.gradient[node].amax() <= stiffness * rounding
                    && distance <= rounding + f64::EPSILON.sqrt() * size;
            }
        }
        progress
    }
}
