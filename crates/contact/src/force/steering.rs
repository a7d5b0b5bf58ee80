//! Bends a direction round what it runs into.
//!
//! The matrix has only a guess of each force, so its direction `d` may still close some gaps, and the first
//! of those would end the whole move. A few solves with the factor in hand find the further forces `λ` that
//! hold them open to first order, by conjugate directions on `J H⁻¹ Jᵀ λ = overshoot`.

use tautcloth_core::{DofVector, Pose, Vec3};

use super::stencil::{Stencil, Vectors};

const MOST_SOLVES: usize = 8;

/// Many stops hold the same few nodes, which leaves their forces undetermined. Each gives way by this share
/// of what its guessed stiffness would, so they stay bounded.
const GIVE: f64 = 0.01;

/// A gap that is to stay open.
pub(super) struct Stop {
    pub stencil: Stencil,
    /// The gradient of the distance.
    pub opening: Vectors,
    /// How far it may close, and how much further would still not end the move, in m.
    pub room: f64,
    pub spare: f64,
    /// A guess of the force that opens it by 1 m, in N/m.
    pub stiffness: f64,
}

impl Stop {
    fn opens_by(&self, moves: &Pose) -> f64 {
        let parts = self.stencil.points().iter().zip(&self.opening);
        parts.map(|(&point, part)| part.dot(&moves.displacement(point))).sum()
    }
}

/// Changes `direction`, and returns the force at each of the `stops` that does so. `respond` replaces
/// gradients by the moves that cancel them.
pub(super) fn steer(
    stops: &[Stop],
    pose: &Pose,
    direction: &mut DofVector,
    respond: &mut dyn FnMut(&mut DofVector),
) -> Vec<f64> {
    let openings = |moves: &DofVector| -> Vec<f64> {
        stops.iter().map(|stop| stop.opens_by(&pose.with_displacement(moves))).collect()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut overshoots = openings(direction);
    overshoots.iter_mut().zip(stops).for_each(|(it, stop)| *it = -*it - stop.room);
    let (mut forces, mut moves) = (vec![0.0; stops.len()], direction.clone());
    // Each earlier set of forces, with the openings that it makes.
    let mut earlier: Vec<[Vec<f64>; 2]> = Vec::new();
    for _ in 0..MOST_SOLVES {
        if overshoots.iter().zip(stops).all(|(overshoot, stop)| *overshoot <= stop.spare) {
            break;
        }
        let is_active = |at: usize| forces[at] != 0.0 || overshoots[at] > 0.0;
        let wanted = |(at, stop): (usize, &Stop)| {
            if is_active(at) { stop.stiffness * overshoots[at] } else { 0.0 }
        };
        let mut pushes: Vec<f64> = stops.iter().enumerate().map(wanted).collect();
        for [before, opened] in &earlier {
            let share = dot(&pushes, opened) / dot(before, opened);
            pushes.iter_mut().zip(before).for_each(|(push, before)| *push -= share * before);
        }
        moves.fill(Vec3::zeros());
        for (stop, &push) in stops.iter().zip(&pushes).filter(|&(_, &push)| push != 0.0) {
            for (&point, part) in stop.stencil.points().iter().zip(&stop.opening) {
                moves[DofVector::index_of(pose.nodes(), point)] -= push * part;
            }
        }
        respond(&mut moves);
        let mut opened = openings(&moves);
        for ((opened, push), stop) in opened.iter_mut().zip(&pushes).zip(stops) {
            *opened += GIVE * push / stop.stiffness;
        }
        let size = dot(&pushes, &overshoots) / dot(&pushes, &opened);
        if !(size.is_finite() && size > 0.0) {
            break;
        }
        direction.axpby(1.0, size, &moves);
        forces.iter_mut().zip(&pushes).for_each(|(force, push)| *force += size * push);
        overshoots.iter_mut().zip(&opened).for_each(|(it, opened)| *it -= size * opened);
        earlier.push([pushes, opened]);
    }
    forces
}
