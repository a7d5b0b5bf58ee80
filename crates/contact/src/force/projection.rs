//! Projects a direction onto the linearised gaps that it would close.
//!
//! The matrix has only a guess of each force, so its direction `d` may still close some gaps, and the first
//! of those would end the whole move. A few solves with the factor in hand find the further forces `λ` that
//! hold them open to first order, by conjugate directions on `J H⁻¹ Jᵀ λ = overshoot`.

use tautcloth_core::{DofVector, Pose, Solve, Vec3};

use super::stencil::{Stencil, Vectors};

/// A gap that is to stay open.
pub(super) struct GapConstraint {
    pub stencil: Stencil,
    /// The gradient of the distance.
    pub opening: Vectors,
    /// How far it may close, and how much further would still not end the move, in m.
    pub room: f64,
    pub spare: f64,
    /// A guess of the force that opens it by 1 m, in N/m.
    pub stiffness: f64,
}

impl GapConstraint {
    fn opens_by(&self, moves: &Pose) -> f64 {
        let parts = self.stencil.points().iter().zip(&self.opening);
        parts.map(|(&point, part)| part.dot(&moves.displacement(point))).sum()
    }
}

/// Changes `direction` so that it meets the `constraints`, in at most so many `solves`.
pub(super) fn project(
    constraints: &[GapConstraint],
    pose: &Pose,
    direction: &mut DofVector,
    (solve, solves): (Solve, usize),
) {
    let openings = |moves: &DofVector| -> Vec<f64> {
        constraints
            .iter()
            .map(|constraint| constraint.opens_by(&pose.with_displacement(moves)))
            .collect()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut overshoots = openings(direction);
    overshoots
        .iter_mut()
        .zip(constraints)
        .for_each(|(it, constraint)| *it = -*it - constraint.room);
    let (mut forces, mut moves) = (vec![0.0; constraints.len()], direction.clone());
    // Each earlier set of forces, with the openings that it makes.
    let mut earlier: Vec<[Vec<f64>; 2]> = Vec::new();
    for _ in 0..solves {
        if overshoots
            .iter()
            .zip(constraints)
            .all(|(overshoot, constraint)| *overshoot <= constraint.spare)
        {
            break;
        }
        let is_active = |at: usize| forces[at] != 0.0 || overshoots[at] > 0.0;
        let wanted = |(at, constraint): (usize, &GapConstraint)| {
            if is_active(at) { constraint.stiffness * overshoots[at] } else { 0.0 }
        };
        let mut pushes: Vec<f64> = constraints.iter().enumerate().map(wanted).collect();
        for [before, opened] in &earlier {
            let share = dot(&pushes, opened) / dot(before, opened);
            pushes.iter_mut().zip(before).for_each(|(push, before)| *push -= share * before);
        }
        moves.fill(Vec3::zeros());
        for (constraint, &push) in constraints.iter().zip(&pushes).filter(|&(_, &push)| push != 0.0)
        {
            for (&point, part) in constraint.stencil.points().iter().zip(&constraint.opening) {
                moves[DofVector::index_of(pose.nodes(), point)] -= push * part;
            }
        }
        solve(&mut moves);
        let mut opened = openings(&moves);
        // Many gaps share a few nodes, which leaves their forces undetermined. A slight compliance keeps those bounded.
        for ((opened, push), constraint) in opened.iter_mut().zip(&pushes).zip(constraints) {
            *opened += crate::NEGLIGIBLE * push / constraint.stiffness;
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
}
