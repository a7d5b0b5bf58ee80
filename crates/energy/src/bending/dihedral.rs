//! The angle between two triangles as a strain, in rad: zero when they are flat.
//!
//! Points 0 and 1 are the ends of the shared edge `e`, and 2 and 3 the tips of the wings. With
//! normals `nₗ = e × (x₂ - x₀)` and `nᵣ = (x₃ - x₀) × e`, the angle is
//! `atan2((nᵣ × nₗ)·ê, nₗ·nᵣ)`: positive in a valley, where the normals turn toward each other.
//! A wing that lies on the edge's line has no direction, and gives no derivatives.

use std::array::from_fn;
use std::f64::consts::TAU;

use nalgebra::{RowVector3, Vector1};
use tautcloth_core::{Blocks, Corners, Mat3, Strain, Vec3};

/// The angle less `rest`. Of the angles a whole turn apart, it is the one nearest `near`.
pub(crate) struct Dihedral {
    pub near: f64,
    pub rest: f64,
}

impl Dihedral {
    #[inline(always)]
    pub fn angle(&self, at: &Corners<4>) -> f64 {
        let edge = at.span(0, 1);
        let (left, right) = (edge.cross(&at.span(0, 2)), at.span(0, 3).cross(&edge));
        let angle = right.cross(&left).dot(&edge).atan2(left.dot(&right) * edge.norm());
        angle + TAU * ((self.near - angle) / TAU).round()
    }
}

impl Strain<4, 1> for Dihedral {
    #[inline(always)]
    fn measure(&self, at: &Corners<4>) -> Vector1<f64> {
        Vector1::new(self.angle(at) - self.rest)
    }

    #[inline(always)]
    fn jacobian(&self, at: &Corners<4>) -> [RowVector3<f64>; 4] {
        let mut slopes = [Vec3::zeros(); 4];
        for (corners, wing) in wings(at) {
            corners.into_iter().zip(wing.slopes()).for_each(|(i, slope)| slopes[i] += slope);
        }
        slopes.map(|slope| slope.transpose())
    }

    fn curvature(&self, at: &Corners<4>, stress: &Vector1<f64>) -> Blocks<4> {
        let mut blocks = [[Mat3::zeros(); 4]; 4];
        for (corners, wing) in wings(at) {
            add_blocks(&mut blocks, corners, &wing.blocks(stress.x));
        }
        blocks
    }
}

/// Adds the second derivatives of a part of an element to those of the whole.
pub(crate) fn add_blocks<const N: usize, const K: usize>(
    whole: &mut Blocks<N>,
    corners: [usize; K],
    part: &Blocks<K>,
) {
    for (&i, row) in corners.iter().zip(part) {
        corners.iter().zip(row).for_each(|(&j, block)| whole[i][j] += block);
    }
}

#[inline(always)]
fn wings(at: &Corners<4>) -> impl Iterator<Item = ([usize; 3], Wing)> {
    let wing = |(tip, sign)| Some(([0, 1, tip], Wing::new(at.span(0, 1), at.span(0, tip), sign)?));
    [(2, 1.0), (3, -1.0)].into_iter().filter_map(wing)
}

/// How a triangle turns about its edge: its part of the derivatives of an angle.
pub(crate) struct Wing {
    edge: Vec3,
    /// From the start of the edge to the tip.
    arm: Vec3,
    /// 1 to count a turn by the right-hand rule about the edge, and -1 against it.
    sign: f64,
    normal: Vec3,
    /// The derivative of the angle by the tip: the unit normal over the height.
    slope: Vec3,
    /// Where the height meets the edge, from 0 at its start to 1 at its end.
    foot: f64,
}

impl Wing {
    /// None if the tip lies on the line of the edge.
    #[inline(always)]
    pub fn new(edge: Vec3, arm: Vec3, sign: f64) -> Option<Self> {
        let normal = sign * edge.cross(&arm);
        let upright = normal.norm_squared() > 1e-28 * edge.norm_squared().powi(2);
        let slope = edge.norm() / normal.norm_squared() * normal;
        let foot = arm.dot(&edge) / edge.norm_squared();
        upright.then_some(Self { edge, arm, sign, normal, slope, foot })
    }

    /// By the ends of the edge, which share the reaction as a lever does, and by the tip.
    #[inline(always)]
    pub fn slopes(&self) -> [Vec3; 3] {
        [self.foot - 1.0, -self.foot, 1.0].map(|share| share * self.slope)
    }

    /// `factor` times the derivatives of the slopes. Only with the other wing's are they symmetric.
    pub fn blocks(&self, factor: f64) -> Blocks<3> {
        let Self { edge, arm, sign, normal, slope, foot } = *self;
        let mirror = Mat3::identity() - 2.0 / normal.norm_squared() * normal * normal.transpose();
        let by_normal = factor * sign * edge.norm() / normal.norm_squared() * mirror;
        let outer = |right: Vec3| factor / edge.norm_squared() * slope * right.transpose();
        let by_edge = outer(edge) - by_normal * arm.cross_matrix();
        let by_arm = by_normal * edge.cross_matrix();
        // Both vectors start at point 0, so it takes the opposite of the others' sum.
        let [end, tip] = [
            [-foot * by_edge - outer(arm - 2.0 * foot * edge), -foot * by_arm - outer(edge)],
            [by_edge, by_arm],
        ]
        .map(|[a, b]| [-a - b, a, b]);
        [from_fn(|j| -end[j] - tip[j]), end, tip]
    }
}
