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
    #[inline]
    pub fn angle(&self, at: &Corners<4>) -> f64 {
        let edge = at.span(0, 1);
        let (left, right) = (edge.cross(&at.span(0, 2)), at.span(0, 3).cross(&edge));
        let angle = right.cross(&left).dot(&edge).atan2(left.dot(&right) * edge.norm());
        angle + TAU * ((self.near - angle) / TAU).round()
    }
}

impl Strain<4, 1> for Dihedral {
    #[inline]
    fn measure(&self, at: &Corners<4>) -> Vector1<f64> {
        Vector1::new(self.angle(at) - self.rest)
    }

    #[inline]
    fn jacobian(&self, at: &Corners<4>) -> [RowVector3<f64>; 4] {
        let mut slopes = [Vec3::zeros(); 4];
        for wing in Wing::both(at) {
            // The ends of the edge share the reaction as a lever does.
            slopes[0] -= (1.0 - wing.foot) * wing.slope;
            slopes[1] -= wing.foot * wing.slope;
            slopes[wing.tip] = wing.slope;
        }
        slopes.map(|slope| slope.transpose())
    }

    fn curvature(&self, at: &Corners<4>, stress: &Vector1<f64>) -> Blocks<4> {
        let mut blocks = [[Mat3::zeros(); 4]; 4];
        for wing in Wing::both(at) {
            for (i, row) in [1, wing.tip].into_iter().zip(wing.hessian()) {
                for (j, block) in [1, wing.tip].into_iter().zip(row) {
                    // Both vectors start at point 0.
                    blocks[i][j] += block;
                    blocks[0][j] -= block;
                    blocks[i][0] -= block;
                    blocks[0][0] += block;
                }
            }
        }
        from_fn(|i| from_fn(|j| stress.x * blocks[i][j]))
    }
}

/// One triangle's part of the derivatives.
struct Wing {
    tip: usize,
    edge: Vec3,
    /// From point 0 to the tip.
    arm: Vec3,
    /// 1 for the left wing and -1 for the right.
    sign: f64,
    normal: Vec3,
    /// The derivative of the angle by the tip: the unit normal over the height.
    slope: Vec3,
    /// Where the height meets the edge, from 0 at its start to 1 at its end.
    foot: f64,
}

impl Wing {
    #[inline]
    fn both(at: &Corners<4>) -> impl Iterator<Item = Self> {
        [(2, 1.0), (3, -1.0)].into_iter().filter_map(|(tip, sign)| {
            let (edge, arm) = (at.span(0, 1), at.span(0, tip));
            let normal = sign * edge.cross(&arm);
            let upright = normal.norm_squared() > 1e-28 * edge.norm_squared().powi(2);
            let slope = edge.norm() / normal.norm_squared() * normal;
            let foot = arm.dot(&edge) / edge.norm_squared();
            upright.then_some(Self { tip, edge, arm, sign, normal, slope, foot })
        })
    }

    /// The derivatives of the slopes by the edge and the arm, by the edge and the arm.
    fn hessian(&self) -> [[Mat3; 2]; 2] {
        let Self { edge, arm, sign, normal, slope, foot, .. } = *self;
        let mirror = Mat3::identity() - 2.0 / normal.norm_squared() * normal * normal.transpose();
        let by_normal = sign * edge.norm() / normal.norm_squared() * mirror;
        let outer = |right: Vec3| slope * right.transpose() / edge.norm_squared();
        let by_edge = outer(edge) - by_normal * arm.cross_matrix();
        let by_arm = by_normal * edge.cross_matrix();
        [
            [-foot * by_edge - outer(arm - 2.0 * foot * edge), -foot * by_arm - outer(edge)],
            [by_edge, by_arm],
        ]
    }
}
