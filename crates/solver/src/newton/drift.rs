//! The first guess: each piece that nothing holds is put where its centre of mass must go.
//!
//! Only inertia resists that motion. In a long step it is lost in the rounding of the stiff
//! entries of the matrix, so the factorisation alone would let free cloth fall too slowly.

use tautcloth_core::Vec3;

use super::{Newton, Workspace};
use crate::Error;

/// A piece counts as unheld if moving it leaves no more than this share of its net force.
const LEFT_OVER: f64 = 1e-3;

impl Newton<'_> {
    /// Adds the drift of the unheld pieces to the shift.
    pub fn drift(&mut self) -> Result<(), Error> {
        self.evaluate(None)?;
        let objective = &self.objective;
        let nodes = objective.nodes;
        let Workspace { assembly, pieces, shift, gradient, trial, .. } = &mut *self.space;

        trial.copy_from_slice(shift);
        let mut loaded = Vec::new();
        for piece in pieces.iter() {
            let net = piece.free_sum(nodes, gradient);
            let stiffness = piece.sum(&objective.inertia.stiffness);
            if stiffness > 0.0 && net != Vec3::zeros() {
                piece.nodes.iter().for_each(|&node| trial[node] -= net / stiffness);
                loaded.push((piece, net));
            }
        }
        trial.follow_nodes(nodes);
        if loaded.is_empty() || objective.step_limit(shift, trial) < 1.0 {
            return Ok(());
        }
        // A guess that leaves the domain of a term is no error: that piece counts as held.
        if assembly.evaluate(objective, trial, None, gradient).is_err() {
            let undefined = assembly.undefined_points().flat_map(|point| nodes.weights(point));
            undefined.for_each(|(node, _)| gradient[node] = Vec3::repeat(f64::NAN));
        }

        for (piece, net) in loaded {
            let left_over = piece.free_sum(nodes, gradient).norm() / net.norm();
            if left_over.is_nan() || left_over > LEFT_OVER {
                piece.nodes.iter().for_each(|&node| trial[node] = shift[node]);
            }
        }
        trial.follow_nodes(nodes);
        if objective.step_limit(shift, trial) == 1.0 {
            std::mem::swap(shift, trial);
        }
        Ok(())
    }
}
