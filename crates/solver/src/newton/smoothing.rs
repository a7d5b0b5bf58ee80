//! Laws with a cap on their stress, by a smoothing Newton method.
//!
//! A search on such a law crawls from kink to kink. So each iteration searches on its tangent at the carried stress,
//! with the kink smoothed by a slack that fades with the moves. The end needs the predicted stresses to lie on the law.
//! That does not lower the true energy in every iteration, so a minimisation that keeps stumbling, or has used half of its
//! iterations, goes on with the law itself, which does.

use tautcloth_core::extent;

use super::Newton;
use super::convergence::Progress;
use super::course::Course;
use crate::Method;
use crate::pieces::Piece;

/// The most slack, as a strain.
const MOST_SLACK: f64 = 1e-3;

/// A search stumbles if it goes less than this share of the way. Tangents are given up after this many.
pub(super) const STUMBLE: f64 = 0.1;
const MOST_STUMBLES: usize = 3;

/// The slack after a move by this `reach`, as a share of an object's size: the strain if its two ends had moved apart by that much.
fn slack(reach: f64) -> f64 {
    (2.0 * reach).min(MOST_SLACK)
}

impl Newton<'_> {
    /// The first slack follows from how far the velocities would deform or turn an object.
    pub fn start_smoothing(&mut self) {
        let (pose, aim) =
            (self.objective.pose(&self.space.displacement), &self.objective.inertia.aim);
        let reach =
            |piece: &Piece| extent(piece.nodes.iter().map(|&node| aim[node])) / piece.size(&pose);
        let reach = self.space.pieces.iter().map(reach).fold(0.0, f64::max);
        self.objective.context.slack =
            (self.settings.method == Method::CarriedStress).then(|| slack(reach));
    }

    /// Counts the misfit of the last prediction in the `progress`, and sets the slack for the next iteration.
    pub(super) fn follow_caps(&mut self, progress: &mut Progress) {
        let Some(misfit) = self.space.assembly.cap_misfit() else { return };
        progress.error = progress.error.max(misfit / progress.allowed);
        self.objective.context.slack = Some(slack(progress.reach));
    }

    /// Goes on with the laws themselves, if their tangents have not led to the solution.
    pub(super) fn give_up_smoothing_if_due(&mut self, iteration: usize, course: &mut Course) {
        let is_due =
            course.stumbles >= MOST_STUMBLES || 2 * iteration >= self.settings.max_iterations;
        if is_due
            && self.objective.context.slack.take().is_some()
            && self.space.assembly.cap_misfit().is_some()
        {
            course.watch.restart();
        }
    }
}
