//! When to stop, and what may be claimed.

use super::Newton;
use super::search::Stride;
use crate::{Settings, Stop};

/// How many roundings of a coordinate count as rounding level.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Iterations at rounding level without a new best, after which more cannot help.
const PATIENCE: usize = 4;

/// Iterations without a new best, after which forces with no potential are taken to be leading the
/// search in circles. Without them the objective always falls, and so it cannot.
const CIRCLING: usize = 25;

/// Iterations in a row within the tolerances, or without a move, after which a term's doubts are overruled.
const IDLE: usize = 40;

/// How many times the tolerances the refined move may be. The tolerances bound the factor's move,
/// which falls short of the refined one by a small factor wherever cloth is in compression; the
/// failures that the refined move is there to catch fall short by orders of magnitude.
const REFINED_ALLOWANCE: f64 = 4.0;

/// A full step on a quadratic delivers half of what its slope promises. One that delivers much
/// more has left a wall, such as a barrier, whose steepness made the move short.
const MOST_DELIVERED: f64 = 0.6;

/// What a minimisation is to reach.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// The length of the step in s, to report.
    pub dt: f64,
    /// Whether a saddle will not do.
    pub stable: bool,
    /// The change of velocity for a move of 1 m, in 1/s.
    rate: f64,
    /// The longest move that may remain: in m, and as a share of the size of the node's object.
    distance: f64,
    share: f64,
    /// The size in m of a lone point that has not moved.
    least_size: f64,
}

impl Goal {
    /// For a stage of a step of `dt`, in which a move changes the velocity by itself over `h`.
    pub fn of_step(settings: &Settings, dt: f64, h: f64) -> Self {
        let (distance, share) = (settings.tolerance * h, settings.size_tolerance);
        Self { dt, stable: false, rate: 1.0 / h, distance, share, least_size: share * distance }
    }

    /// For an increment of load. Only one that may be the `last` needs the full accuracy.
    pub fn of_statics(settings: &Settings, last: bool) -> Self {
        let share = if last { settings.static_tolerance } else { settings.size_tolerance };
        Self { dt: 0.0, stable: true, rate: 0.0, distance: f64::INFINITY, share, least_size: 0.0 }
    }
}

/// How near one iteration found itself to the solution.
pub(super) struct Progress {
    /// The largest node move as a multiple of what the tolerances allow.
    pub error: f64,
    pub worst_node: usize,
    /// The largest change of velocity, in m/s.
    pub correction: f64,
    /// The largest node move as a share of the size of its object.
    pub reach: f64,
    /// The least move in m that the tolerances allow to any node.
    pub allowed: f64,
    /// Whether every force and every move is as small as rounding can explain.
    at_rounding_level: bool,
}

impl Progress {
    pub fn is_within_tolerance(&self) -> bool {
        self.error < 1.0
    }

    /// Takes the worse of this and what the refined direction shows. Near a fold that direction
    /// can be far too long, and the `step_size` that the search took says how much of it is real.
    pub fn weigh_in(&mut self, refined: &Self, step_size: f64) {
        let real = if step_size > 0.0 { step_size.min(1.0) } else { 1.0 };
        let error = real * refined.error / REFINED_ALLOWANCE;
        if error > self.error {
            (self.error, self.worst_node) = (error, refined.worst_node);
        }
        self.at_rounding_level &= refined.at_rounding_level;
    }
}

/// Follows the iterations of one minimisation.
pub(super) struct Watch {
    /// Whether to distrust a short move that the objective does not bear out.
    wary: bool,
    /// Whether some term's Hessian holds its actual stress. If that term is stiff, a move leaves a
    /// false stress that shortens the next, so one short move proves nothing.
    needs_two: bool,
    last_error: f64,
    best_error: f64,
    stalls: usize,
    idle: usize,
}

impl Watch {
    pub fn new(wary: bool, has_clamped_terms: bool) -> Self {
        let needs_two = wary && has_clamped_terms;
        let (last_error, best_error) = (f64::INFINITY, f64::INFINITY);
        Self { wary, needs_two, last_error, best_error, stalls: 0, idle: 0 }
    }

    /// Forgets the iterations so far, after a move that was none of them.
    pub fn restart(&mut self) {
        *self = Self::new(self.wary, self.needs_two);
    }

    /// Iterations since the last new best.
    pub fn stalls(&self) -> usize {
        self.stalls
    }

    pub fn is_circling(&self) -> bool {
        self.stalls >= CIRCLING
    }

    /// Whether moves have been short, or at rounding level, for so long that waiting for a term's forces
    /// to settle is no use.
    pub fn is_out_of_patience(&self) -> bool {
        self.idle >= IDLE
    }

    /// Why to stop after this iteration, if at all.
    pub fn judge(&mut self, progress: &Progress, stride: Stride) -> Option<Stop> {
        if progress.error < 0.9 * self.best_error {
            (self.best_error, self.stalls) = (progress.error, 0);
        } else {
            self.stalls += 1;
        }
        let last_error = std::mem::replace(&mut self.last_error, progress.error);
        let stuck = stride.size == 0.0;
        self.idle = if stuck || progress.is_within_tolerance() { self.idle + 1 } else { 0 };
        let shrinking = !self.needs_two || (progress.error..1.0).contains(&last_error);
        let quadratic = !self.wary || stride.delivered <= MOST_DELIVERED;
        let borne_out = (shrinking && quadratic)
            || stuck
            || progress.at_rounding_level
            || self.is_out_of_patience();
        if progress.is_within_tolerance() {
            borne_out.then_some(Stop::Converged)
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
        let (goal, space) = (self.goal, &*self.space);
        let pose = self.objective.pose(&space.displacement);
        let mut progress = Progress {
            error: 0.0,
            worst_node: 0,
            correction: 0.0,
            reach: 0.0,
            allowed: f64::INFINITY,
            at_rounding_level: true,
        };
        for (node, &size) in space.sizes.iter().enumerate() {
            // The square of a move under 1e-154 m is zero, and a huge stiffness makes such moves.
            let distance = space.direction[node].norm().max(space.direction[node].amax());
            let travelled = space.displacement[node].norm();
            progress.correction = progress.correction.max(distance * goal.rate);
            progress.reach = progress.reach.max(if size > 0.0 { distance / size } else { 0.0 });

            // Where rounding in the matrix outweighs the node's softest stiffness, it has shortened
            // the move by as much.
            let stiffness = space.system.stiffness[node];
            let blur = (f64::EPSILON + space.system.displacement()) * stiffness;
            let distance = distance * (blur / space.softness[node]).max(1.0);

            // A lone point has no size, so how far it moves stands in.
            let size = if size > 0.0 { size } else { travelled + goal.least_size };
            let rounding = ROUNDING * (pose.position(node.into()).amax() + travelled + size);
            let allowed = goal.distance.min((goal.share * size).max(rounding));
            progress.allowed =
                progress.allowed.min(if space.sizes[node] > 0.0 { allowed } else { f64::INFINITY });
            if distance / allowed > progress.error {
                (progress.error, progress.worst_node) = (distance / allowed, node);
            }
            let force_floor = stiffness * rounding;
            progress.at_rounding_level &= space.gradient[node].amax() <= force_floor
                && distance <= rounding + f64::EPSILON.sqrt() * size;
        }
        progress
    }
}
