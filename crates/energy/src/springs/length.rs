//! The distance `l = |d|` between two points as a strain, with `d = x₁ - x₀` and `n = d / l`.
//!
//! `∇l = n` and `∇²l = (I - n nᵀ) / l` at the second point, with the signs of a difference at the
//! first. At `l = 0` the length has no derivative: `n` is then a fixed direction, so coincident
//! ends part the same way every time, and the curvature is left out.

use nalgebra::{RowVector3, Vector1};
use tautcloth_core::{Blocks, Corners, Mat3, Strain, Vec3};

/// A unit vector with a part along every axis, so that ends part whichever axes are fixed.
const PARTING: Vec3 = Vec3::new(2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0);

/// How far apart two points are.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Length {
    /// The distance less this rest length, in m. Its stress is the tension, in N.
    Beyond(f64),
    /// Half the square of the distance, in m², which is smooth where the points meet. Its stress
    /// is the tension per length, in N/m.
    HalfSquare,
}

impl Strain<2, 1> for Length {
    #[inline(always)]
    fn measure(&self, at: &Corners<2>) -> Vector1<f64> {
        let span = at.span(0, 1);
        Vector1::new(match self {
            Length::Beyond(rest_length) => span.norm() - rest_length,
            Length::HalfSquare => 0.5 * span.norm_squared(),
        })
    }

    #[inline(always)]
    fn jacobian(&self, at: &Corners<2>) -> [RowVector3<f64>; 2] {
        let span = at.span(0, 1);
        let slope = match self {
            Length::Beyond(_) => direction(span).map_or(PARTING, |(axis, _)| axis),
            Length::HalfSquare => span,
        };
        [-slope.transpose(), slope.transpose()]
    }

    #[inline(always)]
    fn curvature(&self, at: &Corners<2>, stress: &Vector1<f64>) -> Blocks<2> {
        let block = match self {
            Length::Beyond(_) => {
                direction(at.span(0, 1)).map_or(Mat3::zeros(), |(axis, per_length)| {
                    stress.x * per_length * (Mat3::identity() - axis * axis.transpose())
                })
            }
            Length::HalfSquare => Mat3::from_diagonal_element(stress.x),
        };
        [[block, -block], [-block, block]]
    }

    /// Tension stiffens a spring sideways; compression, which would soften it, is left out.
    #[inline(always)]
    fn convex_curvature(&self, at: &Corners<2>, stress: &Vector1<f64>) -> Blocks<2> {
        self.curvature(at, &Vector1::new(stress.x.max(0.0)))
    }
}

/// The unit vector along `span` and the reciprocal of its length, unless it has none.
#[inline(always)]
fn direction(span: Vec3) -> Option<(Vec3, f64)> {
    let length = span.norm();
    (length > 0.0).then(|| (span / length, length.recip()))
}
