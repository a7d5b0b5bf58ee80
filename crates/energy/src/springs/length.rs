//! The distance `l = |d|` between two points as a strain, with `d = x₁ - x₀` and `n = d / l`.
//!
//! `∇l = n` and `∇²l = (I - n nᵀ) / l` at the second point, with the signs of a difference at the
//! first. At `l = 0` the length has no derivative: `n` is then a fixed direction, so coincident
//! ends part the same way every time, and the curvature is left out.

use tautcloth_core::{Fields, GeometricStiffness, Kernel, Number, Triple, Vec3};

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

    /// Tension stiffens a spring sideways; compression, which would soften it, is left out.
    #[inline(always)]
    fn geometric_stiffness<T: Number>(
        of: impl Fields<Self, T>,
        &[_, span]: &[Triple<T>; 2],
        [stress]: [T; 1],
    ) -> GeometricStiffness<T, 2, 1> {
        let ([_, beyond], length, zero) = (Self::rest(of), span.square().sqrt(), stress.like(0.0));
        let tension = stress.if_positive(stress, zero);
        let sideways = length.if_positive(tension / length, zero);
        let weight = beyond.if_positive(sideways, tension);
        GeometricStiffness {
            weights: [[weight, -weight], [-weight, weight]],
            along: [beyond * sideways],
        }
    }
}
