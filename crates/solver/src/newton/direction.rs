//! The directions of Newton's method: from a fresh factor or a reused one, refined on the exact Hessian, with momentum,
//! or of negative curvature.

use tautcloth_core::{DofVector, Safeguard};

use super::{Newton, THRESHOLDS};
use crate::Error;
use crate::linear::LinearSolver;
use crate::objective::{Distance, Hessian, Objective};

impl<O: Objective, L: LinearSolver<O::Matrix>> Newton<'_, O, L> {
    /// Linearises at `x` and solves for the direction. Returns false if no matrix gives a finite one.
    pub(super) fn find_direction(&mut self) -> Result<bool, Error> {
        let exact = self.options.tries_exact_hessian.then_some(Hessian::Exact);
        for hessian in exact.into_iter().chain([Hessian::Projected]) {
            self.objective.linearise(&self.x, hessian, &mut self.gradient)?;
            if self.may_reuse_factor() && self.solve() && self.is_factor_faithful() {
                return Ok(true);
            } else if self.linear.factorise(
                self.objective.matrix(),
                hessian,
                self.damping.factor(),
            )? {
                self.factorised = hessian;
                return Ok(self.solve());
            }
        }
        Ok(false)
    }

    /// Linearises at `x` and factorises the projected Hessian with no damping. Returns false if that is singular.
    pub fn factorise(&mut self) -> Result<bool, Error> {
        self.objective.linearise(&self.x, Hessian::Projected, &mut self.gradient)?;
        self.linear.factorise(self.objective.matrix(), Hessian::Projected, 0.0)
    }

    /// The direction, measured against the tolerances.
    pub fn distance(&self) -> Distance {
        self.objective.distance(&self.x, &self.gradient, &self.direction)
    }

    /// Solves with the factor in hand, and returns whether the direction is finite.
    fn solve(&mut self) -> bool {
        let Self { objective, linear, x, gradient, direction, .. } = self;
        objective.direction(x, gradient, direction, &mut |vector| linear.solve(vector));
        objective.predict(direction);
        direction.iter().flatten().all(|part| part.is_finite())
    }

    fn may_reuse_factor(&self) -> bool {
        let is_plain = self.options.is_safeguarded
            && !self.options.tries_exact_hessian
            && !self.damping.is_active();
        is_plain && self.linear.is_costly() && self.monitor.is_closing_in()
    }

    /// Compares the true curvature along the direction, `dᵀA d`, with the factor's, `-gᵀd`. In a very stiff scene even a slight
    /// turn of the elements spoils an old factor. A fresh one leaves out compression, so the ratio may be near zero.
    fn is_factor_faithful(&mut self) -> bool {
        let product = &mut self.trials[0];
        self.objective.multiply(&self.x, &self.direction, product);
        (0.0..THRESHOLDS.reuse_curvature)
            .contains(&(-self.direction.dot(product) / self.direction.dot(&self.gradient)))
    }

    /// Replaces the direction by that of the exact Hessian, and raises its `distance` if that is much longer.
    ///
    /// The factorised matrix can be far stiffer than the objective: it leaves out compression that cancels tension, its dual
    /// variables may be stale, and rounding swamps soft directions beside stiff ones. Its short move would pass for convergence.
    /// Such errors lie in few directions, which is where conjugate gradients are quick.
    pub(super) fn refine_direction(&mut self, distance: &mut Distance) {
        if !(self.options.is_safeguarded
            && self.options.safeguards.fire(Safeguard::KrylovRefinement))
        {
            return;
        }
        let Self { objective, linear, x, gradient, direction, krylov, .. } = self;
        let multiply = |vector: &_, product: &mut _| objective.multiply(x, vector, product);
        krylov.solve(gradient, direction, THRESHOLDS.inner_solves, multiply, &mut |vector| {
            linear.solve(vector)
        });
        objective.predict(direction);
        let refined = self.distance();
        if refined.error > THRESHOLDS.margin * distance.error {
            (distance.error, distance.worst) = (refined.error / THRESHOLDS.margin, refined.worst);
        }
        distance.is_rounding &= refined.is_rounding;
    }

    /// Adds a share of the last move to the direction, as in Nesterov's method (1983).
    ///
    /// Along a buckle the factor is far too stiff, so each direction goes a little of the way. `I - H⁻¹A` keeps only such parts of a
    /// move, where `A` is the exact Hessian. The share is the one at which the exact quadratic model is least, up to the whole.
    pub(super) fn add_momentum(&mut self) {
        let Self { objective, linear, x, gradient, direction, last_move, options, .. } = self;
        if !(options.is_safeguarded && options.safeguards.fire(Safeguard::Momentum)) {
            return;
        }
        let product = &mut self.trials[0];
        objective.multiply(x, last_move, product);
        linear.solve(product);
        last_move.axpby(1.0, 1.0, product);
        objective.multiply(x, last_move, product);
        let slope = gradient.dot(last_move);
        let (descent, curvature) = (-slope - direction.dot(product), last_move.dot(product));
        if slope < 0.0 && descent > 0.0 {
            direction.axpby(1.0, descent / curvature.max(descent), last_move);
            objective.predict(direction);
        }
    }

    /// Looks for a direction `p` with `pᵀ(A - S) p < 0`, where `A` is the exact Hessian and `S` has `softening` on its diagonal.
    /// It sets the direction to `p` and returns that curvature, which it can do with the factor of any projected Hessian.
    ///
    /// Conjugate gradients cannot solve an indefinite system for a general `push` without meeting such a direction.
    pub fn negative_curvature(
        &mut self,
        push: &DofVector,
        softening: &[f64],
        rounds: usize,
    ) -> Option<f64> {
        let Self { objective, linear, x, direction, krylov, .. } = self;
        let multiply = |vector: &DofVector, product: &mut DofVector| {
            objective.multiply(x, vector, product);
            softening
                .iter()
                .enumerate()
                .for_each(|(point, softening)| product[point] -= *softening * vector[point]);
        };
        direction.copy_from_slice(push);
        linear.solve(direction);
        let curvature =
            krylov.solve(push, direction, rounds, multiply, &mut |vector| linear.solve(vector))?;
        direction.copy_from_slice(&krylov.heading);
        Some(curvature)
    }
}
