//! What a term is asked for, and the storage that it answers into.

use std::ops::{BitOr, Range};

use crate::{Error, Mat3, Pose, Term, Vec3};

/// Which of value, gradient and Hessian to compute. Combine them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Want(u8);

impl Want {
    /// The energy.
    pub const VALUE: Self = Self(1);
    /// Its first derivatives.
    pub const GRADIENT: Self = Self(2);
    /// Its second derivatives.
    pub const HESSIAN: Self = Self(4);
    /// All three.
    pub const ALL: Self = Self(7);

    /// Whether all of `other` is wanted.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Want {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Where a term writes a chunk of elements with `N` points each.
///
/// Element `e` counts from the start of the chunk. What is not wanted is `None`, and the rest
/// arrives filled with zeros.
#[derive(Debug)]
#[non_exhaustive]
pub struct Output<'a> {
    /// The energy of element `e` at `e`, in J.
    pub values: Option<&'a mut [f64]>,
    /// Its derivative by point `i` at `e N + i`, in N: the opposite of the force.
    pub gradients: Option<&'a mut [Vec3]>,
    /// The derivative of gradient `i` by point `j` at `(e N + i) N + j`, in N/m.
    pub hessians: Option<&'a mut [Mat3]>,
}

impl Output<'_> {
    /// Computes and stores whichever parts of element `e` are wanted.
    #[inline]
    pub fn write<const N: usize>(
        &mut self,
        e: usize,
        value: impl FnOnce() -> f64,
        gradient: impl FnOnce() -> [Vec3; N],
        hessian: impl FnOnce() -> [[Mat3; N]; N],
    ) {
        if let Some(values) = &mut self.values {
            values[e] = value();
        }
        if let Some(gradients) = &mut self.gradients {
            gradients[e * N..][..N].copy_from_slice(&gradient());
        }
        if let Some(hessians) = &mut self.hessians {
            hessians[e * N * N..][..N * N].copy_from_slice(hessian().as_flattened());
        }
    }
}

/// Reusable storage behind an [`Output`]. A part that is not wanted keeps its old contents.
#[derive(Clone, Debug, Default)]
pub struct Buffers {
    /// See [`Output::values`].
    pub values: Vec<f64>,
    /// See [`Output::gradients`].
    pub gradients: Vec<Vec3>,
    /// See [`Output::hessians`].
    pub hessians: Vec<Mat3>,
}

impl Buffers {
    /// Zeroed room for `count` elements of `arity` points.
    pub fn output(&mut self, count: usize, arity: usize, want: Want) -> Output<'_> {
        fn zeroed<T: Copy>(buffer: &mut Vec<T>, length: usize, zero: T) -> &mut [T] {
            buffer.clear();
            buffer.resize(length, zero);
            buffer
        }
        Output {
            values: want.contains(Want::VALUE).then(|| zeroed(&mut self.values, count, 0.0)),
            gradients: want
                .contains(Want::GRADIENT)
                .then(|| zeroed(&mut self.gradients, count * arity, Vec3::zeros())),
            hessians: want
                .contains(Want::HESSIAN)
                .then(|| zeroed(&mut self.hessians, count * arity * arity, Mat3::zeros())),
        }
    }

    /// Evaluates a chunk of the elements of `term` into these buffers.
    pub fn evaluate(&mut self, term: &dyn Term, pose: &Pose, elements: Range<usize>, want: Want) {
        let output = self.output(elements.len(), term.arity(), want);
        term.evaluate(pose, elements, output);
    }

    /// Names an element that holds NaN or infinity, given that the chunk began at element `first`.
    pub fn require_finite(&self, term: &dyn Term, first: usize) -> Result<(), Error> {
        let arity = term.arity();
        let bad = |value: &f64| !value.is_finite();
        let in_values = || self.values.iter().position(bad);
        let in_gradients = || self.gradients.iter().position(|vector| vector.iter().any(bad));
        let in_hessians = || self.hessians.iter().position(|block| block.iter().any(bad));
        let found = (in_values().map(|e| (e, "energy")))
            .or_else(|| in_gradients().map(|at| (at / arity, "gradient")))
            .or_else(|| in_hessians().map(|at| (at / (arity * arity), "Hessian")));
        found.map_or(Ok(()), |(e, quantity)| {
            Err(Error::NotFinite { subject: term.describe(first + e), quantity })
        })
    }
}
