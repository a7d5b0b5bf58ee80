//! The direction that the unclamped Hessian `A` gives, by conjugate gradients on `A d = -g` with
//! the factor in hand as preconditioner.
//!
//! The factorised matrix can be far stiffer than the scene: it leaves out compression that cancels
//! tension, its carried stress may be stale, and rounding swamps soft directions beside very stiff
//! ones. Its move is then short, and would pass for convergence. Such errors lie in few directions,
//! which is where conjugate gradients are quick.

use tautcloth_core::{DofVector, Nodes};

use super::convergence::Progress;
use super::{Newton, Workspace};
use crate::Error;
use crate::report::timed;

const MOST_ROUNDS: usize = 8;

/// The share of the first `gᵀH⁻¹g` that is as good as none. It is tiny because a slight force can
/// go far along a direction that the factor takes for stiff.
const SETTLED: f64 = 1e-14;

/// A node without mass may be free to sit anywhere on a circle or a sphere. This share of its
/// stiffness in every direction keeps rounding from sending it round.
const MASSLESS_FLOOR: f64 = 1e-10;

/// The vectors of the iteration. Forces are zero at places, so dot products run over the nodes.
pub(super) struct Conjugate {
    /// `g + A d`.
    pub residual: DofVector,
    pub heading: DofVector,
    product: DofVector,
    preconditioned: DofVector,
}

impl Conjugate {
    pub fn new(nodes: &Nodes) -> Self {
        let zeros = || DofVector::zeros(nodes);
        Self { residual: zeros(), heading: zeros(), product: zeros(), preconditioned: zeros() }
    }
}

impl Newton<'_> {
    /// Replaces the factor's direction by the refined one, predicts the stresses for it, and measures it.
    pub(super) fn refine_direction(&mut self) -> Result<Progress, Error> {
        self.space.conjugate.residual.copy_from_slice(&self.space.gradient);
        self.conjugate_gradients(MOST_ROUNDS, SETTLED, 1.0)?;
        self.predict_stress();
        Ok(self.measure_progress())
    }

    /// Improves the direction, which must be the factor's answer to the residual. If it meets a
    /// heading `p` along which the objective curves downward, it stops and returns `pᵀA p`. `A` has only
    /// this `share` of the inertia.
    pub(super) fn conjugate_gradients(
        &mut self,
        most_rounds: usize,
        settled: f64,
        share: f64,
    ) -> Result<Option<f64>, Error> {
        let Workspace { assembly, system, displacement, direction, conjugate, .. } =
            &mut *self.space;
        let Conjugate { residual, heading, product, preconditioned } = conjugate;
        let inertia = &self.objective.inertia.stiffness;
        heading.copy_from_slice(direction);
        let first_descent = -residual.dot(heading);
        let mut descent = first_descent;
        for round in 1..=most_rounds {
            let phase = &mut self.log.timings.assembly;
            timed(phase, || assembly.multiply(&self.objective, [displacement, heading], product));
            for (node, &inertia) in inertia.iter().enumerate() {
                let floor =
                    if inertia == 0.0 { MASSLESS_FLOOR * system.stiffness[node] } else { 0.0 };
                product[node] += (floor - (1.0 - share) * inertia) * heading[node];
            }
            // Where the objective curves downward, the distance to the crest is still the scale
            // of the move. After the first round, going that far would only spoil what is gained.
            let curvature = heading.dot(product);
            let length = descent / curvature.abs();
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            if round == 1 || curvature > 0.0 {
                direction.axpby(if round == 1 { 0.0 } else { 1.0 }, length, heading);
            }
            if curvature < 0.0 {
                return Ok(Some(curvature));
            } else if round == most_rounds {
                break;
            }

            residual.axpby(1.0, length, product);
            preconditioned.copy_from_slice(residual);
            system.cancel(&assembly.unknowns, preconditioned, self.log)?;
            let next_descent = -residual.dot(preconditioned);
            if next_descent < settled * first_descent {
                break;
            }
            heading.axpby(next_descent / descent, 1.0, preconditioned);
            heading.follow_nodes(self.objective.nodes);
            descent = next_descent;
        }
        Ok(None)
    }
}
