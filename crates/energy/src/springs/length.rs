//! The distance `l = |d|` between two points as a strain, with `d = x₁ - x₀` and `n = d / l`.
//!
//! `∇l = n` and `∇²l = (I - n nᵀ) / l` at the second point, with the signs of a difference at the
//! first. At `l = 0` the length has no derivative: `n` is then a fixed direction, so coincident
//! ends part the same way every time, and the curvature is left out.

use nalgebra::Vector1;
use tautcloth_core::{Blocks, Corners, Fields, Kernel, Mat3, Number, Triple, Vec3};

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

impl Length {
    /// The rest length, and 1 if it has one.
    #[inline(always)]
    fn rest<T: Number>(of: impl Fields<Self, T>) -> [T; 2] {
        let rest = of.get(|length| if let Length::Beyond(rest) = length { *rest } else { 0.0 });
        [rest, of.get(|length| matches!(length, Length::Beyond(_)).into())]
    }
}

impl Kernel<2, 1> for Length {
    const STIFFENS: bool = true;

    #[inline(always)]
    fn value<T: Number>(of: impl Fields<Self, T>, &[_, span]: &[Triple<T>; 2]) -> [T; 1] {
        let ([rest, beyond], square) = (Self::rest(of), span.square());
        [beyond.if_positive(square.sqrt() - rest, square.times(0.5))]
    }

    #[inline(always)]
    fn slopes<T: Number>(
        of: impl Fields<Self, T>,
        &[_, span]: &[Triple<T>; 2],
    ) -> [[Triple<T>; 1]; 2] {
        let ([_, beyond], length) = (Self::rest(of), span.square().sqrt());
        let Triple([x, y, z]) = span;
        let axis =
            Triple([x / length, y / length, z / length]).where_positive(length, span.like(PARTING));
        let slope = axis.where_positive(beyond, span);
        [[-slope], [slope]]
    }

    #[inline(always)]
    fn exact_curvature(&self, at: &Corners<2>, stress: &Vector1<f64>) -> Blocks<2> {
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
    fn convex_part(&self, at: &Corners<2>, stress: &Vector1<f64>) -> Blocks<2> {
        self.exact_curvature(at, &Vector1::new(stress.x.max(0.0)))
    }
}

/// The unit vector along `span` and the reciprocal of its length, unless it has none.
#[inline(always)]
fn direction(span: Vec3) -> Option<(Vec3, f64)> {
    let length = span.norm();
    (length > 0.0).then(|| (span / length, length.recip()))
}
