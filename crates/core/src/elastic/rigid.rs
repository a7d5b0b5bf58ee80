//! The update of an augmented Lagrangian: rigid elements take the stress of the last minimisation as their
//! multiplier, which leaves the penalty less to do in each round.

use nalgebra::SVector;

use crate::{Elastic, Penalty, Point, Pose, Rigidity, Strain, Vec3};

/// The share of its length within which a constraint must be met.
const RIGID_TOLERANCE: f64 = 1e-9;

/// A multiplier that changes by less than this share of itself has settled. One that keeps growing
/// has no finite value, as in a taut chain under a sideways load, however small the error is.
const STEADY: f64 = 1e-2;

/// The share of the tolerance under which the penalty's stretch is too small to tell anything.
const NEGLIGIBLE: f64 = 1e-3;

/// How far the elements of a rigid term are from being met.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConstraintResidual {
    /// Whether some element is past the tolerance, or its multiplier has not settled.
    pub unsettled: bool,
    /// The most that the penalty of such an element gave way, as a share of its length; zero if
    /// that is negligible.
    pub give: f64,
    /// The element that gave way most.
    pub element: usize,
    /// Its error, in m.
    pub error: f64,
}

/// The stiffest penalty on any node of an element.
pub(super) fn penalty<const N: usize>(pose: &Pose, points: [Point; N]) -> Penalty {
    let nodes = points.into_iter().flat_map(|point| pose.nodes().weights(point));
    let penalties = nodes.filter_map(|(node, _)| pose.context.penalties.get(node).copied());
    penalties.max_by(|a, b| a.stiffness.total_cmp(&b.stiffness)).unwrap_or_default()
}

pub(super) fn update_multipliers<E: Elastic<N, M>, const N: usize, const M: usize>(
    elements: &mut [E],
    pose: &Pose,
    stress: &[f64],
) -> ConstraintResidual {
    let mut residual = ConstraintResidual::default();
    for (index, (element, stress)) in elements.iter_mut().zip(stress.chunks_exact(M)).enumerate() {
        let (points, stress) = (element.points(), SVector::<f64, M>::from_column_slice(stress));
        let Penalty { stiffness, size, is_in_contact } = penalty(pose, points);
        let end = if pose.context.rigidity == Rigidity::AtDouble {
            pose.doubled(points)
        } else {
            pose.corners(points)
        };
        let error = element.strain().measure(&end).amax();
        let change = (stress - SVector::<f64, M>::from_column_slice(&element.memory()[..M])).amax();
        let length = if element.rigid_length() > 0.0 { element.rigid_length() } else { size };
        // No solve can mend the rounding of fixed positions.
        let rounding =
            4.0 * f64::EPSILON * end.positions().iter().map(Vec3::amax).fold(0.0, f64::max);
        // Between two anchors there is no node to penalise, and so nothing to mend an error with.
        let give = if stiffness > 0.0 { change / stiffness } else { error };
        let give = if give > rounding.max(NEGLIGIBLE * RIGID_TOLERANCE * length) {
            give / length
        } else {
            0.0
        };
        // Half, so that rounding the new positions cannot take it past the whole.
        let is_met = error <= rounding.max(0.5 * RIGID_TOLERANCE * length);
        let steady = is_in_contact || give == 0.0 || change <= STEADY * stress.amax();
        if !(is_met && steady) && (!residual.unsettled || give > residual.give) {
            residual = ConstraintResidual { unsettled: true, give, element: index, error };
        }

        element.memory_mut()[..M].copy_from_slice(stress.as_slice());
    }
    residual
}
