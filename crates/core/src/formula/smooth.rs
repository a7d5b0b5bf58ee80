//! The numbers that carry a formula's derivatives.
//!
//! They are num-dual's, with the functions below replaced. Its own panic, or give NaN where a derivative exists:
//! `atan2` at a right angle, and `powf` at zero.

use std::ops::{Add, Div, Mul, Sub};

use nalgebra::RealField;
use num_dual::{DualSVec64, HyperDualSVec64};

pub(crate) type FirstOrder = Smooth<DualSVec64<3>>;
pub(crate) type SecondOrder = Smooth<HyperDualSVec64<3, 3>>;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Smooth<D>(pub(super) D);

/// A value with its derivatives.
pub trait Dual:
    RealField
    + Copy
    + From<f64>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    const HAS_CURVATURE: bool;

    fn value(self) -> f64;

    fn with_value(self, value: f64) -> Self;

    fn is_constant(self) -> bool;
}

impl Dual for DualSVec64<3> {
    const HAS_CURVATURE: bool = false;

    fn value(self) -> f64 {
        self.re
    }

    fn with_value(mut self, value: f64) -> Self {
        self.re = value;
        self
    }

    fn is_constant(self) -> bool {
        self.eps.0.is_none()
    }
}

impl Dual for HyperDualSVec64<3, 3> {
    const HAS_CURVATURE: bool = true;

    fn value(self) -> f64 {
        self.re
    }

    fn with_value(mut self, value: f64) -> Self {
        self.re = value;
        self
    }

    fn is_constant(self) -> bool {
        self.eps1.0.is_none() && self.eps2.0.is_none() && self.eps1eps2.0.is_none()
    }
}

impl<D: Dual> Smooth<D> {
    pub(super) fn constant(value: f64) -> Self {
        Self(<D as From<f64>>::from(value))
    }

    /// A function that is flat between its jumps.
    pub(super) fn stepped(self, function: fn(f64) -> f64) -> Self {
        Self::constant(function(self.0.value()))
    }

    /// The angle of `(x, self)`. Its derivatives are those of the arctangent of the smaller part over the larger.
    pub(super) fn angle_over(self, Self(x): Self) -> Self {
        let Self(y) = self;
        let turn =
            if y.value().abs() <= x.value().abs() { (y / x).atan() } else { -(x / y).atan() };
        Self(turn.with_value(y.value().atan2(x.value())))
    }

    /// To a constant `exponent`, it is its own series to second order. That holds at zero, and for a negative base.
    pub(super) fn power(self, exponent: Self) -> Self {
        if !exponent.0.is_constant() {
            return Self(self.0.powf(exponent.0));
        }
        let (x, n, change) = (self.0.value(), exponent.0.value(), self.0.with_value(0.0));
        let term =
            |factor: f64, order: f64| if factor == 0.0 { 0.0 } else { factor * x.powf(n - order) };
        let mut series = change * term(n, 1.0);
        if D::HAS_CURVATURE {
            series += change * change * term(0.5 * n * (n - 1.0), 2.0);
        }
        Self(series.with_value(x.powf(n)))
    }
}
