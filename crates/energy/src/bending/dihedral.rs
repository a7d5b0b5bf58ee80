//! The angle between two triangles as a strain, in rad: zero when they are flat.
//!
//! Points 0 and 1 are the ends of the shared edge `e`, and 2 and 3 the tips of the wings. With
//! normals `nₗ = e × (x₂ - x₀)` and `nᵣ = (x₃ - x₀) × e`, the angle is
//! `atan2((nᵣ × nₗ)·ê, nₗ·nᵣ)`: positive in a valley, where the normals turn toward each other.
//! A wing that lies on the edge's line has no direction, and gives no derivatives.

use std::f64::consts::{FRAC_PI_2, TAU};

use tautcloth_core::{Corners, Fields, Kernel, Number, Triple};

/// The angle less `rest`. Of the angles a whole turn apart, it is the one nearest `near`.
pub(crate) struct Dihedral {
    pub near: f64,
    pub rest: f64,
}

impl Dihedral {
    /// For a hinge that was at the `last` angle.
    ///
    /// The energy jumps half a turn from `near`, and on the side of rest it jumps up, which stops a search
    /// dead. So a step may turn it by up to three quarters of a turn that way, and at least one the other.
    #[inline(always)]
    pub fn after(last: f64, rest: f64) -> Self {
        Self { near: last - (last - rest).clamp(-FRAC_PI_2, FRAC_PI_2), rest }
    }

    #[inline(always)]
    pub fn angle(&self, at: &Corners<4>) -> f64 {
        angle(&at.arms(), self.near)
    }
}

impl Kernel<4, 1> for Dihedral {
    #[inline(always)]
    fn value<T: Number>(of: impl Fields<Self, T>, arms: &[Triple<T>; 4]) -> [T; 1] {
        [angle(arms, of.get(|hinge| hinge.near)) - of.get(|hinge| hinge.rest)]
    }

    #[inline(always)]
    fn slopes<T: Number>(_: impl Fields<Self, T>, arms: &[Triple<T>; 4]) -> [[Triple<T>; 1]; 4] {
        let [start, end, left, right] = angle_slopes(arms);
        [[start], [end], [left], [right]]
    }
}

#[inline(always)]
pub(crate) fn angle<T: Number>(&[_, edge, left, right]: &[Triple<T>; 4], near: T) -> T {
    let (left, right) = (edge.cross(left), right.cross(edge));
    let angle = right.cross(left).dot(edge).angle_over(left.dot(right) * edge.square().sqrt());
    angle + (near - angle).times(TAU.recip()).nearest_whole().times(TAU)
}

#[inline(always)]
pub(crate) fn angle_slopes<T: Number>(&[_, edge, left, right]: &[Triple<T>; 4]) -> [Triple<T>; 4] {
    let (left, right) = (turn_slopes(edge, left), turn_slopes(edge, right));
    [left[0] - right[0], left[1] - right[1], left[2], -right[2]]
}

/// How a triangle turns about its `edge` by the right-hand rule, as the edge's ends and the tip move.
/// The `arm` runs from the start of the edge to the tip.
///
/// At the tip that is the unit normal over the height. The ends share the reaction as a lever does.
#[inline(always)]
pub(crate) fn turn_slopes<T: Number>(edge: Triple<T>, arm: Triple<T>) -> [Triple<T>; 3] {
    let (normal, square) = (edge.cross(arm), edge.square());
    let upright = normal.square() - (square * square).times(1e-28);
    let slope = (normal * (square.sqrt() / normal.square())).where_positive(upright, edge.zero());
    let at_end = slope * -upright.if_positive(arm.dot(edge) / square, square.like(0.0));
    [-slope - at_end, at_end, slope]
}
