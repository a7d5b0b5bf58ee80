//! The traits that nalgebra asks of a real number, for [`Smooth`]. Nearly all pass the work to the number inside.

use std::fmt;
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use approx::{AbsDiffEq, RelativeEq, UlpsEq};
use nalgebra::{ComplexField, Field, RealField, SimdValue};
use num_traits::{FromPrimitive, Num, One, Signed, Zero};
use simba::scalar::SubsetOf;

use super::smooth::{Dual, Smooth};

/// Methods of a trait that take only such numbers, and give one.
macro_rules! pass_on {
    ($owner:ident: $($method:ident $arguments:tt)*) => { $(pass_on!(@ $owner $method $arguments);)* };
    (@ $owner:ident $method:ident (self $(, $other:ident)*)) => {
        #[inline]
        fn $method(self $(, $other: Self)*) -> Self {
            Self($owner::$method(self.0 $(, $other.0)*))
        }
    };
    (@ $owner:ident $method:ident ()) => {
        #[inline]
        fn $method() -> Self {
            Self(<D as $owner>::$method())
        }
    };
}

macro_rules! operators {
    ($($name:ident $method:ident $assign:ident $assign_method:ident),*) => {$(
        impl<D: Dual> $name for Smooth<D> {
            type Output = Self;
            pass_on!($name: $method(self, other));
        }

        impl<D: Dual> $name<f64> for Smooth<D> {
            type Output = Self;

            #[inline]
            fn $method(self, other: f64) -> Self {
                Self($name::$method(self.0, other))
            }
        }

        impl<D: Dual> $assign for Smooth<D> {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                self.0.$assign_method(other.0);
            }
        }
    )*};
}

operators!(Add add AddAssign add_assign, Sub sub SubAssign sub_assign, Mul mul MulAssign mul_assign, Div div DivAssign div_assign);

macro_rules! constants {
    ($($float:ty),*) => {$(
        impl<D: Dual> SubsetOf<Smooth<D>> for $float {
            fn to_superset(&self) -> Smooth<D> {
                Smooth::constant((*self).into())
            }

            fn from_superset_unchecked(number: &Smooth<D>) -> Self {
                number.0.value() as Self
            }

            fn is_in_subset(number: &Smooth<D>) -> bool {
                number.0.is_constant()
            }
        }
    )*};
}

constants!(f32, f64);

impl<D: Dual> ComplexField for Smooth<D> {
    type RealField = Self;

    pass_on!(ComplexField:
        real(self) imaginary(self) modulus(self) modulus_squared(self) argument(self) norm1(self) conjugate(self)
        scale(self, by) unscale(self, by) mul_add(self, times, plus) abs(self) hypot(self, other) recip(self)
        sin(self) cos(self) tan(self) asin(self) acos(self) atan(self)
        sinh(self) cosh(self) tanh(self) asinh(self) acosh(self) atanh(self)
        log(self, base) log2(self) log10(self) ln(self) ln_1p(self) exp(self) exp2(self) exp_m1(self)
        sqrt(self) cbrt(self)
    );

    fn from_real(real: Self) -> Self {
        real
    }

    fn floor(self) -> Self {
        self.stepped(f64::floor)
    }

    fn ceil(self) -> Self {
        self.stepped(f64::ceil)
    }

    fn round(self) -> Self {
        self.stepped(f64::round)
    }

    fn trunc(self) -> Self {
        self.stepped(f64::trunc)
    }

    fn signum(self) -> Self {
        self.stepped(f64::signum)
    }

    fn fract(self) -> Self {
        self - self.trunc()
    }

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    #[inline]
    fn powi(self, exponent: i32) -> Self {
        Self(self.0.powi(exponent))
    }

    fn powf(self, exponent: Self) -> Self {
        self.power(exponent)
    }

    fn powc(self, exponent: Self) -> Self {
        self.power(exponent)
    }

    fn is_finite(&self) -> bool {
        self.0.is_finite()
    }

    fn try_sqrt(self) -> Option<Self> {
        (self.0.value() >= 0.0).then(|| self.sqrt())
    }
}

impl<D: Dual> RealField for Smooth<D> {
    pass_on!(RealField:
        copysign(self, sign) max(self, other) min(self, other) clamp(self, low, high)
        pi() two_pi() frac_pi_2() frac_pi_3() frac_pi_4() frac_pi_6() frac_pi_8() frac_1_pi() frac_2_pi()
        frac_2_sqrt_pi() e() log2_e() log10_e() ln_2() ln_10()
    );

    fn atan2(self, x: Self) -> Self {
        self.angle_over(x)
    }

    fn is_sign_positive(&self) -> bool {
        self.0.value().is_sign_positive()
    }

    fn is_sign_negative(&self) -> bool {
        self.0.value().is_sign_negative()
    }

    fn min_value() -> Option<Self> {
        Some(Self::constant(f64::MIN))
    }

    fn max_value() -> Option<Self> {
        Some(Self::constant(f64::MAX))
    }
}

impl<D: Dual> Signed for Smooth<D> {
    fn abs(&self) -> Self {
        ComplexField::abs(*self)
    }

    fn abs_sub(&self, other: &Self) -> Self {
        (*self - *other).max(Self::zero())
    }

    fn signum(&self) -> Self {
        ComplexField::signum(*self)
    }

    fn is_positive(&self) -> bool {
        self.is_sign_positive()
    }

    fn is_negative(&self) -> bool {
        self.is_sign_negative()
    }
}

impl<D: Dual> Neg for Smooth<D> {
    type Output = Self;
    pass_on!(Neg: neg(self));
}

impl<D: Dual> Rem for Smooth<D> {
    type Output = Self;

    fn rem(self, other: Self) -> Self {
        let left = self.0.value() % other.0.value();
        let times = ((self.0.value() - left) / other.0.value()).round();
        Self((self.0 - other.0 * times).with_value(left))
    }
}

impl<D: Dual> RemAssign for Smooth<D> {
    fn rem_assign(&mut self, other: Self) {
        *self = *self % other;
    }
}

impl<D: Dual> Zero for Smooth<D> {
    pass_on!(Zero: zero());

    fn is_zero(&self) -> bool {
        self.0.is_zero()
    }
}

impl<D: Dual> One for Smooth<D> {
    pass_on!(One: one());
}

impl<D: Dual> Num for Smooth<D> {
    type FromStrRadixErr = <f64 as Num>::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(Self::constant)
    }
}

impl<D: Dual> From<f64> for Smooth<D> {
    #[inline]
    fn from(value: f64) -> Self {
        Self::constant(value)
    }
}

impl<D: Dual> FromPrimitive for Smooth<D> {
    fn from_i64(value: i64) -> Option<Self> {
        Self::from_f64(value as f64)
    }

    fn from_u64(value: u64) -> Option<Self> {
        Self::from_f64(value as f64)
    }

    fn from_f64(value: f64) -> Option<Self> {
        Some(Self::constant(value))
    }
}

impl<D: Dual> SubsetOf<Self> for Smooth<D> {
    fn to_superset(&self) -> Self {
        *self
    }

    fn from_superset_unchecked(number: &Self) -> Self {
        *number
    }

    fn is_in_subset(_: &Self) -> bool {
        true
    }
}

impl<D: Dual> Field for Smooth<D> {}

#[allow(
    unsafe_code,
    reason = "the trait declares two methods unsafe; with one lane they are the safe ones"
)]
impl<D: Dual> SimdValue for Smooth<D> {
    const LANES: usize = 1;
    type Element = Self;
    type SimdBool = bool;

    fn splat(number: Self) -> Self {
        number
    }

    fn extract(&self, _: usize) -> Self {
        *self
    }

    unsafe fn extract_unchecked(&self, lane: usize) -> Self {
        self.extract(lane)
    }

    fn replace(&mut self, _: usize, number: Self) {
        *self = number;
    }

    unsafe fn replace_unchecked(&mut self, lane: usize, number: Self) {
        self.replace(lane, number);
    }

    fn select(self, condition: bool, other: Self) -> Self {
        if condition { self } else { other }
    }
}

impl<D: Dual> AbsDiffEq for Smooth<D> {
    type Epsilon = Self;

    fn default_epsilon() -> Self {
        Self::constant(f64::EPSILON)
    }

    fn abs_diff_eq(&self, other: &Self, epsilon: Self) -> bool {
        self.0.value().abs_diff_eq(&other.0.value(), epsilon.0.value())
    }
}

impl<D: Dual> RelativeEq for Smooth<D> {
    fn default_max_relative() -> Self {
        Self::default_epsilon()
    }

    fn relative_eq(&self, other: &Self, epsilon: Self, most: Self) -> bool {
        self.0.value().relative_eq(&other.0.value(), epsilon.0.value(), most.0.value())
    }
}

impl<D: Dual> UlpsEq for Smooth<D> {
    fn default_max_ulps() -> u32 {
        f64::default_max_ulps()
    }

    fn ulps_eq(&self, other: &Self, epsilon: Self, most: u32) -> bool {
        self.0.value().ulps_eq(&other.0.value(), epsilon.0.value(), most)
    }
}

impl<D: Dual> fmt::Display for Smooth<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0.value(), f)
    }
}
