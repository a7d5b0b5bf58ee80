//! Lets what cannot stand fall.
//!
//! A flat sheet on its edge, or a pendulum upside down, is a true solution of every step, since nothing breaks its
//! symmetry. So where an object is at rest, or a sheet is flat, this looks for a motion along which the potential energy
//! curves downward, and moves along it by what the tolerances allow. The steps that follow make that grow at its true rate.

use std::mem::swap;

use tautcloth_core::{Pose, Stage, Vec3};

use super::{Newton, Workspace};
use crate::Error;
use crate::pieces::Piece;

/// The time between two looks, in s. Each costs as much as a few iterations.
const INTERVAL: f64 = 0.1;

/// A motion that grows more slowly than this, in 1/s, is left alone.
const SLOWEST_GROWTH: f64 = 1.0;

/// An object is at rest if it stays put within this acceleration, in m/s².
const STILL: f64 = 1e-2;

/// A sheet is flat if it keeps within this share of its size from a plane.
const FLAT: f64 = 1e-6;

const MOST_ROUNDS: usize = 40;

/// Whether a `stage` of a time step is the first after a multiple of the interval.
pub(crate) fn is_due_to_topple(stage: &Stage) -> bool {
    stage.dt > 0.0 && (stage.time / INTERVAL).floor() > ((stage.time - stage.dt) / INTERVAL).floor()
}

impl Newton<'_> {
    /// Needs the factor and the prediction of the last iteration.
    pub fn topple(&mut self) -> Result<(), Error> {
        let (h, pose) =
            (self.objective.context.rate.recip(), self.objective.pose(&self.space.displacement));
        let (displacement, aim) = (&self.space.displacement, &self.objective.inertia.aim);
        let has_sheets =
            pose.nodes().dimension() == 3 && self.space.assembly.cap_misfit().is_some();
        let is_still =
            |&node: &usize| displacement[node].norm().max(aim[node].norm()) < STILL * h * h;
        let is_poised = |piece: &&Piece| {
            piece.nodes.iter().all(is_still) || (has_sheets && is_flat(piece, &pose))
        };
        let poised = Vec::from_iter(self.space.pieces.iter().filter(is_poised).cloned());
        if poised.is_empty() || SLOWEST_GROWTH * h >= 1.0 {
            return Ok(());
        }
        let inertia = (SLOWEST_GROWTH * h).powi(2);
        let pushed = poised.iter().flat_map(|piece| &piece.nodes).copied();
        if self.find_downward_heading(pushed, inertia, MOST_ROUNDS)?.is_none() {
            return Ok(());
        }
        let Workspace { direction, conjugate, .. } = &mut *self.space;
        direction.fill(Vec3::zeros());
        let (nodes, weights) = (self.objective.nodes, &self.objective.inertia.stiffness);
        for piece in &poised {
            // The nudge gives no momentum to an object that nothing holds.
            piece
                .nodes
                .iter()
                .for_each(|&node| direction[node] = weights[node] * conjugate.heading[node]);
            let is_free = !piece.is_anchored(nodes) && piece.sum(weights) > 0.0;
            let drift = if is_free {
                piece.free_sum(nodes, direction) / piece.sum(weights)
            } else {
                Vec3::zeros()
            };
            piece.nodes.iter().for_each(|&node| direction[node] = conjugate.heading[node] - drift);
        }
        direction.follow_nodes(nodes);
        let error = self.measure_progress().error;
        if error > 0.0 {
            let size = self.allowed(error.recip());
            self.aim(size);
            if self.assess(f64::NEG_INFINITY).is_finite() {
                swap(&mut self.space.displacement, &mut self.space.candidate);
                self.relist(1.0);
            }
        }
        Ok(())
    }
}

/// Any three nodes lie in a plane, so this asks for more.
fn is_flat(piece: &Piece, pose: &Pose) -> bool {
    let arms = || {
        piece
            .nodes
            .iter()
            .map(|&node| pose.position(node.into()) - pose.position(piece.nodes[0].into()))
    };
    let longest = |a: &Vec3, b: &Vec3| a.norm_squared().total_cmp(&b.norm_squared());
    let along = arms().max_by(longest).unwrap_or_default();
    let normal =
        arms().map(|arm| along.cross(&arm)).max_by(longest).and_then(|it| it.try_normalize(0.0));
    piece.nodes.len() > 3
        && normal
            .is_some_and(|normal| arms().all(|arm| arm.dot(&normal).abs() <= FLAT * along.norm()))
}
