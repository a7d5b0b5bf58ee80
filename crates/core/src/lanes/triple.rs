//! A vector of three [`Number`]s.

use std::ops::{Add, Mul, Neg, Sub};

use super::Number;
use crate::Vec3;

/// Its x, y and z.
#[derive(Clone, Copy, Debug, Default)]
pub struct Triple<T>(pub [T; 3]);

impl<T: Number> Triple<T> {
    /// `vector`, in numbers of the same kind.
    #[inline(always)]
    pub fn like(self, vector: Vec3) -> Self {
        let [x, ..] = self.0;
        Self([x.like(vector.x), x.like(vector.y), x.like(vector.z)])
    }

    /// No vector, in numbers of the same kind.
    #[inline(always)]
    pub fn zero(self) -> Self {
        Self([self.0[0].like(0.0); 3])
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        let (Self([x, y, z]), Self([a, b, c])) = (self, other);
        x * a + y * b + z * c
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let (Self([x, y, z]), Self([a, b, c])) = (self, other);
        Self([y * c - z * b, z * a - x * c, x * b - y * a])
    }

    /// The square of its length.
    #[inline(always)]
    pub fn square(self) -> T {
        self.dot(self)
    }

    /// This where `test` is positive, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn where_positive(self, test: T, otherwise: Self) -> Self {
        let (Self([x, y, z]), Self([a, b, c])) = (self, otherwise);
        Self([test.if_positive(x, a), test.if_positive(y, b), test.if_positive(z, c)])
    }
}

impl<T: Number> Add for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([a, b, c]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([x + a, y + b, z + c])
    }
}

impl<T: Number> Sub for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([a, b, c]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([x - a, y - b, z - c])
    }
}

impl<T: Number> Neg for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        let [x, y, z] = self.0;
        Self([-x, -y, -z])
    }
}

impl<T: Number> Mul<T> for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let [x, y, z] = self.0;
        Self([x * factor, y * factor, z * factor])
    }
}

impl From<Vec3> for Triple<f64> {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self(vector.into())
    }
}

impl From<Triple<f64>> for Vec3 {
    #[inline(always)]
    fn from(triple: Triple<f64>) -> Self {
        triple.0.into()
    }
}
