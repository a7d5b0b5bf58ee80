//! The first guess: each piece coasts on, and one that nothing holds goes where its centre of mass
//! must.
//!
//! Coasting saves about a quarter of the iterations. The drift is a matter of the answer: only
//! inertia resists that motion, and in a long step it is lost in the rounding of the stiff entries
//! of the matrix, so the factorisation alone would let free cloth fall too slowly.

use std::mem::swap;

use tautcloth_core::{Vec3, extent};

use super::{Newton, Workspace};
use crate::Error;
use crate::inertia::Inertia;
use crate::report::timed;

/// A piece does not coast if that would move its nodes apart by more than this share of its size.
const CALM: f64 = 0.25;

/// A piece counts as unheld if moving it leaves no more than this share of its net force.
const LEFT_OVER: f64 = 1e-3;

impl Newton<'_> {
    pub fn guess(&mut self) -> Result<(), Error> {
        if self.objective.roves() {
            self.coast_while_clear();
            self.evaluate(None)?;
        } else if !self.coast() {
            self.evaluate(None)?;
        }
        self.drift();
        Ok(())
    }

    /// Moves the calm pieces that have mass to their aims, and says whether that left the gradient up to date.
    fn coast(&mut self) -> bool {
        self.aim_at_coasting();
        let sound = self.try_trial() == Some(true);
        if sound {
            swap(&mut self.space.displacement, &mut self.space.trial);
        }
        sound
    }

    /// The same with the supports, as far as nothing is in the way.
    fn coast_while_clear(&mut self) {
        self.aim_at_coasting();
        self.bring_supports();
        let Workspace { displacement, trial, direction, .. } = &mut *self.space;
        trial.follow_nodes(self.objective.nodes);
        direction.copy_from_slice(trial);
        direction.axpby(1.0, -1.0, displacement);
        let size = self.allowed(1.0);
        self.aim(size);
        if self.evaluate(None).is_ok() && self.assess(f64::NEG_INFINITY).is_finite() {
            swap(&mut self.space.displacement, &mut self.space.candidate);
        }
        self.relist(1.0);
    }

    fn aim_at_coasting(&mut self) {
        let Workspace { pieces, displacement, trial, .. } = &mut *self.space;
        let (Inertia { aim, stiffness, .. }, pose) =
            (self.objective.inertia, self.objective.pose(displacement));
        trial.copy_from_slice(displacement);
        for piece in pieces.iter().filter(|piece| piece.sum(stiffness) > 0.0) {
            let held = piece.is_anchored(pose.nodes()).then(Vec3::zeros);
            let moves = piece.nodes.iter().map(|&node| aim[node] - displacement[node]).chain(held);
            if extent(moves) <= CALM * piece.size(&pose) {
                piece.nodes.iter().for_each(|&node| trial[node] = aim[node]);
            }
        }
    }

    fn drift(&mut self) {
        let nodes = self.objective.nodes;
        let Workspace { pieces, displacement, gradient, trial, .. } = &mut *self.space;
        trial.copy_from_slice(displacement);
        let mut loaded = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            let net = piece.free_sum(nodes, gradient);
            let stiffness = piece.sum(&self.objective.inertia.stiffness);
            if stiffness > 0.0 && net != Vec3::zeros() {
                piece.nodes.iter().for_each(|&node| trial[node] -= net / stiffness);
                loaded.push((index, net));
            }
        }
        let Some(defined) = self.try_trial() else { return };

        let Workspace { assembly, pieces, displacement, gradient, trial, .. } = &mut *self.space;
        if !defined {
            // That is no error: a piece that would leave the domain of a term counts as held.
            let undefined = assembly.undefined_points().flat_map(|point| nodes.weights(point));
            undefined.for_each(|(node, _)| gradient[node] = Vec3::repeat(f64::NAN));
        }
        for (piece, net) in loaded.into_iter().map(|(index, net)| (&pieces[index], net)) {
            let left_over = piece.free_sum(nodes, gradient).norm() / net.norm();
            if left_over.is_nan() || left_over > LEFT_OVER {
                piece.nodes.iter().for_each(|&node| trial[node] = displacement[node]);
            }
        }
        trial.follow_nodes(nodes);
        if self.objective.step_limit(displacement, trial) == 1.0 {
            swap(displacement, trial);
            self.relist(1.0);
        }
    }

    /// Evaluates at the trial point, if it is a move that the terms allow, and says whether every
    /// energy is defined there.
    fn try_trial(&mut self) -> Option<bool> {
        let Workspace { assembly, displacement, gradient, trial, .. } = &mut *self.space;
        trial.follow_nodes(self.objective.nodes);
        let allowed =
            trial != displacement && self.objective.step_limit(displacement, trial) == 1.0;
        let phase = &mut self.log.timings.assembly;
        allowed.then(|| {
            timed(phase, || assembly.evaluate(&self.objective, trial, None, gradient).is_ok())
        })
    }
}
