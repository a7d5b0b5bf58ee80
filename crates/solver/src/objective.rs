//! All that a minimiser knows of the function that it minimises.

use tautcloth_core::{DofVector, Solve};

use crate::Error;

/// Which matrix of second derivatives a linearisation assembles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hessian {
    /// The Hessian as it is, which may be indefinite.
    Exact,
    /// A positive semidefinite approximation, as in projected Newton.
    Projected,
}

/// A move, measured against the tolerances.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Distance {
    /// The largest move of a point, in multiples of that point's tolerance.
    pub error: f64,
    /// The point that has the largest `error`.
    pub worst: usize,
    /// The largest move of a point in m, and as a share of the size of its object.
    pub length: f64,
    pub reach: f64,
    /// Whether every force and every move is as small as rounding can explain.
    pub is_rounding: bool,
    /// Whether the tolerances are so loose that a direction within them is not worth refining.
    pub is_inexact: bool,
}

impl Distance {
    pub fn is_within_tolerance(&self) -> bool {
        self.error < 1.0
    }
}

/// The outcome of a line search, in multiples of the direction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepSize {
    /// The multiple that was taken. It is zero if no point was lower.
    pub taken: f64,
    /// The multiple that the objective allowed: more than 0, and at most 1.
    pub feasible: f64,
}

/// A function of a vector `x`. The last [`linearise`](Self::linearise) sets the base of the methods that follow it.
///
/// The provided methods suit a smooth function with no dual variables and no limit on its moves.
pub(crate) trait Objective: Send {
    /// What a [`LinearSolver`](crate::linear::LinearSolver) factorises.
    type Matrix;

    /// Writes the `gradient` at `x`, and assembles the `hessian` there.
    fn linearise(
        &mut self,
        x: &DofVector,
        hessian: Hessian,
        gradient: &mut DofVector,
    ) -> Result<(), Error>;

    /// The matrix that was assembled.
    fn matrix(&mut self) -> &mut Self::Matrix;

    /// Writes the `product` of the exact Hessian and a `vector`.
    fn multiply(&mut self, x: &DofVector, vector: &DofVector, product: &mut DofVector);

    /// The value at `trial` less the value at `x`, good to about `resolution`. It is infinite outside the domain.
    fn change(&mut self, x: &DofVector, trial: &DofVector, resolution: f64) -> f64;

    /// Measures a move along `direction` against the tolerances.
    fn distance(&self, x: &DofVector, gradient: &DofVector, direction: &DofVector) -> Distance;

    /// The fraction of the straight move from `x` to `trial` that is safe.
    fn step_limit(&mut self, _x: &DofVector, _trial: &DofVector) -> f64 {
        1.0
    }

    /// Writes Newton's `direction`. An objective whose forces have an unsymmetric Jacobian also updates the `gradient`.
    fn direction(
        &mut self,
        _x: &DofVector,
        gradient: &mut DofVector,
        direction: &mut DofVector,
        solve: Solve,
    ) {
        direction.copy_from_slice(gradient);
        solve(direction);
    }

    /// The largest safe multiple of `direction`, up to 1. The objective may bend the direction so that more of it is safe.
    fn feasible_step(
        &mut self,
        _x: &DofVector,
        _gradient: &DofVector,
        _direction: &mut DofVector,
        _: Solve,
    ) -> f64 {
        1.0
    }

    /// Predicts the dual variables after a whole move along `direction`.
    fn predict(&mut self, _direction: &DofVector) {}

    /// Writes the part of the gradient at the last trial that comes from the curvature of stiff strains, which a move of `size`
    /// along the predicted direction left out. Returns false if there are no such strains.
    fn linearisation_error(&mut self, _x: &DofVector, _size: f64, _error: &mut DofVector) -> bool {
        false
    }

    /// Updates the dual variables after a `step` to `x`, along a direction of this `distance`. Returns how far they are from
    /// converged, in multiples of their tolerance.
    fn accept(&mut self, _x: &DofVector, _step: StepSize, _distance: &Distance) -> f64 {
        0.0
    }
}
