//! What a formula may do with its numbers. It has no branches, since each lane takes its own.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Chebyshev's fit of `(atan(t) / t - 1) / t²` in `t²` up to `t = tan(π/8)`, from the highest power
/// down. It is off by less than 4e-17.
const ARCTANGENT: [f64; 11] = [
    -0.01917688711906226,
    0.03923165829558719,
    -0.0508544973794026,
    0.0585814891280221,
    -0.06664511447381948,
    0.07692183190826087,
    -0.09090904578123903,
    0.11111111015256361,
    -0.14285714284666542,
    0.1999999999999552,
    -0.3333333333333333,
];

/// A real number, or several side by side.
pub trait Number:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// `value` as a number of the same kind.
    fn like(self, value: f64) -> Self;

    /// The square root.
    fn sqrt(self) -> Self;

    /// `then` where this is less than `other`, and `otherwise` elsewhere, as at a NaN.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;

    /// The product with a constant.
    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        self * self.like(factor)
    }

    /// `then` where this is positive, and `otherwise` elsewhere.
    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        self.like(0.0).if_less(self, then, otherwise)
    }

    /// The nearest whole number, up to 2⁵¹.
    #[inline(always)]
    fn nearest_whole(self) -> Self {
        // From this size on, every double is whole.
        let shift = self.like(1.5 * (1_u64 << 52) as f64);
        (self + shift) - shift
    }

    /// The angle of the vector `(x, self)` from -π to π, to two roundings; zero for no vector.
    #[inline(always)]
    fn angle_over(self, x: Self) -> Self {
        let (y, zero) = (self, self.like(0.0));
        let (across, up) = (x.if_less(zero, -x, x), y.if_less(zero, -y, y));
        let (short, long) = (up.if_less(across, up, across), up.if_less(across, across, up));
        // Past π/8, the angle is measured back from π/4.
        let octant = long.times(SQRT_2 - 1.0);
        let run = octant.if_less(short, short + long, long);
        let run = run.if_less(y.like(f64::MIN_POSITIVE), y.like(1.0), run);
        let tangent = octant.if_less(short, short - long, short) / run;
        let (square, mut series) = (tangent * tangent, zero);
        for coefficient in ARCTANGENT {
            series = series * square + y.like(coefficient);
        }
        let angle =
            octant.if_less(short, y.like(FRAC_PI_4), zero) + (tangent + tangent * square * series);
        let angle = across.if_less(up, y.like(FRAC_PI_2) - angle, angle);
        let angle = x.if_less(zero, y.like(PI) - angle, angle);
        y.if_less(zero, -angle, angle)
    }
}

impl Number for f64 {
    #[inline(always)]
    fn like(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self < other { then } else { otherwise }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_agree_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = || (random.f64() - 0.5) * 10_f64.powi(random.i32(-4..4).pow(3));
        let axes = [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (1.0, 1.0)];
        for (y, x) in (0..100_000).map(|_| (number(), number())).chain(axes) {
            let expected = f64::atan2(y, x);
            assert!((y.angle_over(x) - expected).abs() <= 2.0 * f64::EPSILON * expected.abs());
        }
        assert!(f64::NAN.angle_over(1.0).is_nan() && 1.0.angle_over(f64::NAN).is_nan());
    }
}
