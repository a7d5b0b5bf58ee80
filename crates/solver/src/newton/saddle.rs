//! Leaves a stationary point that is not a minimum, such as a flat sheet past its buckling load.
//!
//! Conjugate gradients cannot solve an indefinite system for a general right-hand side without
//! meeting a direction of negative curvature, so they serve to find one.

use std::mem::swap;

use tautcloth_core::Vec3;

use super::{Newton, Workspace};
use crate::Error;

const MOST_ROUNDS: usize = 200;
const SETTLED: f64 = 1e-20;

/// The first move to try, as a share of the object's size, and how often to halve it.
const FIRST_REACH: f64 = 0.1;
const MOST_BACKTRACKS: usize = 20;

/// The share of the fall that the curvature promises that a move must deliver.
const SUFFICIENT: f64 = 0.25;

impl Newton<'_> {
    /// Moves to a lower point along a direction of negative curvature, and says whether it did.
    /// Needs the factor of a clamped matrix.
    pub(super) fn leave_saddle(&mut self) -> Result<bool, Error> {
        let nodes = 0..self.objective.nodes.len();
        let Some(curvature) = self.find_downward_heading(nodes, 1.0, MOST_ROUNDS)? else {
            return Ok(false);
        };

        self.space.direction.copy_from_slice(&self.space.conjugate.heading);
        let reach = self.measure_progress().reach;
        let Workspace { gradient, direction, conjugate, .. } = &mut *self.space;
        let scale = if reach > 0.0 { FIRST_REACH / reach } else { 1.0 };
        direction.axpby(0.0, scale.copysign(-gradient.dot(direction)), &conjugate.heading);
        self.predict_stress();
        let mut size = self.allowed(1.0);
        for _ in 0..MOST_BACKTRACKS {
            let slope = 0.5 * size * scale * scale * curvature;
            if self.attempt(size, slope)? < SUFFICIENT * size * slope {
                swap(&mut self.space.displacement, &mut self.space.trial);
                self.relist(1.0);
                return Ok(true);
            }
            size = self.allowed(size / 2.0);
        }
        Ok(false)
    }

    /// Looks for a heading of negative curvature from a seeded push on the `pushed` nodes, with this share of the `inertia`.
    /// It returns that curvature.
    pub(super) fn find_downward_heading(
        &mut self,
        pushed: impl Iterator<Item = usize>,
        inertia: f64,
        most_rounds: usize,
    ) -> Result<Option<f64>, Error> {
        self.evaluate(Some(self.settings.method.curvature()))?;
        let nodes = self.objective.nodes;
        let Workspace { assembly, system, direction, conjugate, .. } = &mut *self.space;
        let mut random = fastrand::Rng::with_seed(0);
        conjugate.residual.fill(Vec3::zeros());
        for node in pushed {
            conjugate.residual[node] =
                nodes.free_part(node, Vec3::from_fn(|_, _| random.f64() - 0.5));
        }
        direction.copy_from_slice(&conjugate.residual);
        system.cancel(&assembly.unknowns, direction, self.log)?;
        direction.follow_nodes(nodes);
        self.conjugate_gradients(most_rounds, SETTLED, inertia)
    }
}
