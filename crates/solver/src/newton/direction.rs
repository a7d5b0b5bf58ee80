//! The linear model of an iteration, and the direction that it gives.

use tautcloth_core::{Curvature, Vec3};

use super::reuse::Reuse;
use super::{Newton, Workspace};
use crate::report::timed;
use crate::{Error, Method};

impl Newton<'_> {
    /// Linearises and finds the direction. It returns which matrix that took, unless none would do.
    pub(super) fn direct(
        &mut self,
        damping: f64,
        reuse: &mut Reuse,
    ) -> Result<Option<Curvature>, Error> {
        let exact = self.goal.stable.then_some(Curvature::Unclamped);
        for matrix in exact.into_iter().chain([self.settings.method.curvature()]) {
            self.linearise(matrix)?;
            if self.reuse_factor(reuse)? {
                return Ok(Some(matrix));
            } else if self.factorise(matrix, damping)? {
                return Ok(self.find_direction()?.then_some(matrix));
            }
        }
        Ok(None)
    }

    /// Evaluates the energies, the gradient and the residual at the present displacement.
    pub(super) fn evaluate(&mut self, curvature: Option<Curvature>) -> Result<(), Error> {
        let Workspace { assembly, displacement, gradient, .. } = &mut *self.space;
        timed(&mut self.log.timings.assembly, || {
            assembly.evaluate(&self.objective, displacement, curvature, gradient)
        })?;
        self.log.residual = gradient.iter().map(Vec3::amax).fold(0.0, f64::max);
        Ok(())
    }

    /// Forms the true gradient `g` and the matrix `H = a M + JᵀKJ + G(t)`.
    pub(super) fn linearise(&mut self, curvature: Curvature) -> Result<(), Error> {
        if self.objective.lags() {
            self.objective.context.lagged.copy_from_slice(&self.space.displacement);
        }
        self.evaluate(Some(curvature))?;
        let Workspace { assembly, system, .. } = &mut *self.space;
        timed(&mut self.log.timings.assembly, || assembly.stiffnesses(&mut system.stiffness));
        self.space.measure_pieces(&self.objective, self.goal.stable);
        Ok(())
    }

    /// Factorises `H + damping a M`; false if that is not positive definite.
    pub(super) fn factorise(&mut self, curvature: Curvature, damping: f64) -> Result<bool, Error> {
        let Workspace { assembly, system, gradient, sizes, .. } = &mut *self.space;
        system.accommodate(assembly, self.log)?;
        system.choose_precision(assembly, &self.objective.inertia.stiffness);
        let support = |node: usize, stiffness| match self.objective.inertia.stiffness[node] {
            0.0 => massless_support(stiffness, gradient[node].amax(), sizes[node]),
            inertia => damping * inertia,
        };
        Ok(if curvature == Curvature::Unclamped {
            system.factorise_if_definite(assembly, support, self.log)
        } else {
            system.factorise(assembly, support, self.log)
        })
    }

    /// Solves for the direction and predicts the stresses `s + K J d`; false if it is not finite.
    pub(super) fn find_direction(&mut self) -> Result<bool, Error> {
        self.cancel_gradient()?;
        if self.objective.lags() {
            self.lead_held_pose()?;
        }
        self.predict_stress();
        Ok(self.space.direction.iter().flatten().all(|part| part.is_finite()))
    }

    /// Sets the direction to `-H⁻¹ g`.
    pub(super) fn cancel_gradient(&mut self) -> Result<(), Error> {
        let Workspace { assembly, system, gradient, direction, .. } = &mut *self.space;
        direction.copy_from_slice(gradient);
        system.cancel(&assembly.unknowns, direction, self.log)?;
        direction.follow_nodes(self.objective.nodes);
        Ok(())
    }

    pub(super) fn predict_stress(&mut self) {
        let Workspace { assembly, direction, .. } = &mut *self.space;
        let phase = &mut self.log.timings.assembly;
        timed(phase, || assembly.predict_stress(&self.objective, direction));
    }
}

impl Method {
    pub(crate) fn curvature(self) -> Curvature {
        match self {
            Method::CarriedStress => Curvature::Carried,
            Method::Textbook => Curvature::Convex,
        }
    }
}

/// What stands in for inertia on the diagonal of a node without mass, in N/m.
///
/// It holds the move to the `size` of the node's object, and fades to rounding level with the
/// unbalanced `force`. It is in the matrix alone, so it does not change the solution.
fn massless_support(stiffness: f64, force: f64, size: f64) -> f64 {
    let support = 64.0 * f64::EPSILON * stiffness + if size > 0.0 { force / size } else { 0.0 };
    // With no stiffness and no size, any positive value leaves an unloaded node where it is.
    if support > 0.0 { support } else { 1.0 }
}
