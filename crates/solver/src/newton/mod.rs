//! Newton's method with a line search, on any [`Objective`].
//!
//! ```text
//! repeat
//!     g = ∇E(x),   H ≈ ∇²E(x)
//!     d = -H⁻¹ g
//!     x ← x + α d + (second-order correction)
//!     update the dual variables
//! until d is within the tolerances
//! ```
//!
//! A straight move along a rotation stretches every element a little, and a huge stiffness turns that into a huge false stress.
//! So the method is primal-dual: `H` has the stress that the last linear model predicted, and not the actual one. The line search
//! follows a curve that keeps the strains where that model put them, which is the cure for the Maratos effect (Nocedal and
//! Wright 2006). The gradient is always the true one, so only the path to the solution changes.

mod convergence;
mod curve;
mod damping;
mod direction;
mod krylov;
mod line_search;
#[cfg(test)]
mod tests;
mod thresholds;

use std::sync::Arc;

use tautcloth_core::{DofVector, SafeguardLog};

use crate::linear::LinearSolver;
use crate::objective::{Hessian, Objective, StepSize};
use crate::{Error, Stop, pool};
use convergence::Monitor;
pub(crate) use convergence::Summary;
use curve::Curve;
use damping::Damping;
use krylov::ConjugateGradients;
pub(crate) use line_search::*;
pub(crate) use thresholds::THRESHOLDS;

#[derive(Clone)]
pub(crate) struct Options {
    pub line_search: &'static dyn LineSearch,
    /// Without this the method is the textbook's: no second-order correction, damping, momentum, refinement or reuse of a factor.
    pub is_safeguarded: bool,
    /// Whether to try the exact Hessian first, whose factorisation proves that a stationary point is a minimum.
    pub tries_exact_hessian: bool,
    /// Whether the objective is large enough to keep other threads awake for.
    pub is_parallel: bool,
    pub safeguards: Arc<SafeguardLog>,
}

/// Sees each iteration, and ends the minimisation by returning an error.
pub(crate) type Callback<'a> = &'a mut dyn FnMut(&Summary) -> Result<(), Error>;

pub(crate) struct Newton<'a, O, L> {
    pub objective: O,
    pub linear: &'a mut L,
    pub x: DofVector,
    pub gradient: DofVector,
    pub direction: DofVector,
    pub monitor: Monitor,
    /// The matrix of the factor in hand.
    pub factorised: Hessian,
    pub options: Options,
    damping: Damping,
    krylov: ConjugateGradients,
    last_move: DofVector,
    trials: [DofVector; 3],
}

impl<'a, O: Objective, L: LinearSolver<O::Matrix>> Newton<'a, O, L> {
    /// A minimisation that starts from `x`.
    pub fn new(objective: O, linear: &'a mut L, x: DofVector, options: Options) -> Self {
        let room = || x.iter().map(|_| Default::default()).collect();
        Self {
            objective,
            linear,
            gradient: room(),
            direction: room(),
            monitor: Monitor::default(),
            factorised: Hessian::Projected,
            options,
            damping: Damping::default(),
            krylov: ConjugateGradients::new(room),
            last_move: room(),
            trials: [room(), room(), room()],
            x,
        }
    }

    /// Iterates until the monitor stops it, or has counted `max_iterations`. It can be called again after any stop.
    pub fn minimise(&mut self, max_iterations: usize, callback: Callback) -> Result<Stop, Error> {
        while self.monitor.iterations < max_iterations {
            let Some(summary) = pool::run(self.options.is_parallel, || self.iterate())? else {
                return Ok(Stop::Singular);
            };
            callback(&summary)?;
            if let Some(stop) = self.monitor.judge(summary) {
                return Ok(stop);
            }
        }
        Ok(Stop::IterationLimit)
    }

    /// One iteration, unless the matrix is singular.
    fn iterate(&mut self) -> Result<Option<Summary>, Error> {
        if !self.find_direction()? {
            return Ok(None);
        }
        let mut distance = self.distance();
        if distance.is_within_tolerance() && !distance.is_inexact {
            self.refine_direction(&mut distance);
        } else if self.monitor.is_creeping() {
            self.add_momentum();
        }

        let feasible = self.feasible_step();
        let slope = self.gradient.dot(&self.direction);
        self.last_move.copy_from_slice(&self.x);
        let taken = self.search(self.options.line_search, slope, feasible);
        self.last_move.axpby(-1.0, 1.0, &self.x);
        let step = StepSize { taken, feasible: if feasible > 0.0 { feasible } else { 1.0 } };
        let dual_error = self.objective.accept(&self.x, step, &distance);

        let was_damped = self.damping.is_active();
        if self.options.is_safeguarded {
            self.damping.update(step, &distance, &self.options.safeguards);
        }
        let residual = self.gradient.iter().map(|force| force.amax()).fold(0.0, f64::max);
        Ok(Some(Summary { distance, dual_error, step_size: taken, was_damped, residual }))
    }

    /// The largest safe multiple of the direction, which the objective may bend.
    pub fn feasible_step(&mut self) -> f64 {
        let Self { objective, linear, x, gradient, direction, .. } = self;
        objective.feasible_step(x, gradient, direction, &mut |vector| linear.solve(vector))
    }

    /// Moves `x` to a lower point by a `line_search` that starts at the step size `first`. Returns the size taken.
    pub fn search(&mut self, line_search: &dyn LineSearch, slope: f64, first: f64) -> f64 {
        let Self { objective, linear, x, direction, trials, options, .. } = self;
        let solve = &mut |vector: &mut DofVector| linear.solve(vector);
        let mut curve = Curve { objective, solve, origin: x, direction, slope, options, trials };
        let size =
            if slope < 0.0 && first > 0.0 { line_search.search(&mut curve, first) } else { 0.0 };
        if size > 0.0 {
            std::mem::swap(x, &mut trials[0]);
        }
        size
    }
}
