//! A number with its derivative along one direction. A formula for first derivatives then gives the
//! second ones too.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Number, Triple};
use crate::{Blocks, Corners, Mat3, Vec3};

/// A value, and how fast it changes.
#[derive(Clone, Copy, Debug)]
pub struct Dual<T> {
    value: T,
    rate: T,
}

impl<T: Number> Dual<T> {
    #[inline(always)]
    pub(crate) fn constant(value: T) -> Self {
        Self { value, rate: value.like(0.0) }
    }
}

impl<T: Number> Triple<Dual<T>> {
    #[inline(always)]
    pub(crate) fn moving(Triple([x, y, z]): Triple<T>, Triple([a, b, c]): Triple<T>) -> Self {
        Self([Dual { value: x, rate: a }, Dual { value: y, rate: b }, Dual { value: z, rate: c }])
    }

    #[inline(always)]
    pub(crate) fn rate(self) -> Triple<T> {
        let [x, y, z] = self.0;
        Triple([x.rate, y.rate, z.rate])
    }
}

/// The derivative of vector `i` of `formula` by corner `j`, at `[i][j]`. The formula is given the
/// [arms](Corners::arms).
#[inline(always)]
pub fn differentiate<const N: usize>(
    at: &Corners<N>,
    formula: impl Fn(&[Triple<Dual<f64>>; N]) -> [Triple<Dual<f64>>; N],
) -> Blocks<N> {
    let (arms, mut blocks) = (at.arms(), [[Mat3::zeros(); N]; N]);
    for (corner, axis) in (1..N).flat_map(|corner| (0..3).map(move |axis| (corner, axis))) {
        let push = |at: usize| Triple(from_fn(|along| f64::from(at == corner && along == axis)));
        let vectors = formula(&from_fn(|at| Triple::moving(arms[at], push(at))));
        for (row, vector) in blocks.iter_mut().zip(vectors) {
            row[corner].set_column(axis, &Vec3::from(vector.rate()));
        }
    }
    // Every arm starts at the first corner, so that takes the opposite of the others' sum.
    blocks.iter_mut().for_each(|row| row[0] = -row[1..].iter().sum::<Mat3>());
    blocks
}

impl<T: Number> Add for Dual<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, rate: self.rate + other.rate }
    }
}

impl<T: Number> Sub for Dual<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, rate: self.rate - other.rate }
    }
}

impl<T: Number> Mul for Dual<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, Self { value, rate }: Self) -> Self {
        Self { value: self.value * value, rate: self.rate * value + self.value * rate }
    }
}

impl<T: Number> Div for Dual<T> {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let value = self.value / other.value;
        Self { value, rate: (self.rate - value * other.rate) / other.value }
    }
}

impl<T: Number> Neg for Dual<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { value: -self.value, rate: -self.rate }
    }
}

impl<T: Number> Number for Dual<T> {
    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Self::constant(self.value.like(value))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        let value = self.value.sqrt();
        Self { value, rate: self.rate / (value + value) }
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        let value = self.value.if_less(other.value, then.value, otherwise.value);
        Self { value, rate: self.value.if_less(other.value, then.rate, otherwise.rate) }
    }
}
