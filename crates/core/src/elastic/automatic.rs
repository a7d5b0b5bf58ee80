//! A strain given as a formula, for geometry whose derivatives are long and seldom hot.

use std::array::from_fn;

use nalgebra::{SMatrix, SVector, Vector3};

use crate::formula::{first_derivatives, second_derivatives};
use crate::{Blocks, Corners, Real, Strain, Vec3};

/// A strain of `M` components as a formula in `N` points. [`Automatic`] gives it its derivatives.
pub trait Measure<const N: usize, const M: usize> {
    /// The strain of points at `origin + x`. The origin is at the first point, so the `x` are small wherever the
    /// scene is. A strain that moving all points alike does not change can ignore it.
    fn measure<T: Real>(&self, origin: Vec3, x: &[Vector3<T>; N]) -> [T; M];

    /// A positive semidefinite part of the `exact` curvature; see [`Strain::convex_curvature`].
    fn convex_part(&self, _exact: impl FnOnce() -> Blocks<N>) -> Blocks<N> {
        [[crate::Mat3::zeros(); N]; N]
    }
}

/// The [`Strain`] of a [`Measure`], differentiated automatically.
#[derive(Clone, Copy, Debug)]
pub struct Automatic<F>(pub F);

fn split<const N: usize>(at: &Corners<N>) -> (Vec3, [Vec3; N]) {
    let origin = at.positions()[0];
    (origin, from_fn(|corner| at.offset(corner, origin)))
}

impl<F: Measure<N, M>, const N: usize, const M: usize> Strain<N, M> for Automatic<F> {
    fn measure(&self, at: &Corners<N>) -> SVector<f64, M> {
        let (origin, x) = split(at);
        self.0.measure(origin, &x).into()
    }

    fn jacobian(&self, at: &Corners<N>) -> [SMatrix<f64, M, 3>; N] {
        let (origin, x) = split(at);
        first_derivatives(&x, |x| self.0.measure(origin, x))
    }

    fn curvature(&self, at: &Corners<N>, stress: &SVector<f64, M>) -> Blocks<N> {
        let (origin, x) = split(at);
        second_derivatives(&x, |x| {
            let work =
                self.0.measure(origin, x).into_iter().zip(stress.iter()).map(|(c, &s)| c * s);
            work.fold(0.0.into(), |sum, term| sum + term)
        })
    }

    fn convex_curvature(&self, at: &Corners<N>, stress: &SVector<f64, M>) -> Blocks<N> {
        self.0.convex_part(|| self.curvature(at, stress))
    }
}
