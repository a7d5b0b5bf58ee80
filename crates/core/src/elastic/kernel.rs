//! A strain whose formulas run on eight elements at once.
//!
//! One formula for its value and one for its slopes serve single elements, groups, and by dual numbers
//! the second derivatives. So the checker tests what the solver runs.

use std::array::from_fn;

use nalgebra::{SMatrix, SVector};
use pulp::{Arch, Simd, WithSimd};

use crate::batch::{Jacobian, Vectors};
use crate::lanes::{Dual, LANES, Lanes, Number, Triple, Wide, differentiate};
use crate::{Blocks, Corners, GroupPose, Mat3, Strain};

/// A [`Strain`] that does not change when all its points move alike. It is measured from their
/// [arms](Corners::arms).
pub trait Kernel<const N: usize, const M: usize>: Sized {
    /// The strain.
    fn value<T: Number>(of: impl Fields<Self, T>, arms: &[Triple<T>; N]) -> [T; M];

    /// For each point, the gradient of each component.
    fn slopes<T: Number>(of: impl Fields<Self, T>, arms: &[Triple<T>; N]) -> [[Triple<T>; M]; N];

    /// See [`Strain::curvature`].
    fn exact_curvature(&self, at: &Corners<N>, stress: &SVector<f64, M>) -> Blocks<N> {
        differentiate(at, |arms| stressed_slopes(self, arms, (*stress).into()))
    }

    /// The positive semidefinite part of the curvature, if it has one for the solver's matrix.
    #[inline(always)]
    fn geometric_stiffness<T: Number>(
        _of: impl Fields<Self, T>,
        arms: &[Triple<T>; N],
        _stress: [T; M],
    ) -> GeometricStiffness<T, N, M> {
        let zero = arms[0].0[0].like(0.0);
        GeometricStiffness { weights: [[zero; N]; N], along: [zero; M] }
    }
}

/// The stiffness that tension gives: `weights[i][j] I` between points `i` and `j`, less `Jᵀ diag(along) J`.
#[derive(Clone, Copy, Debug)]
pub struct GeometricStiffness<T, const N: usize, const M: usize> {
    /// Alike in every direction, in N/m.
    pub weights: [[T; N]; N],
    /// What it lacks of that along the gradient of each component.
    pub along: [T; M],
}

/// The parameters of one kernel or of eight, as numbers of type `T`.
pub trait Fields<K, T>: Copy {
    /// What `field` reads from each.
    fn get(self, field: impl Fn(&K) -> f64) -> T;
}

impl<K> Fields<K, f64> for &K {
    #[inline(always)]
    fn get(self, field: impl Fn(&K) -> f64) -> f64 {
        field(self)
    }
}

impl<K, S: Simd> Fields<K, Wide<S>> for (S, &[K; LANES]) {
    #[inline(always)]
    fn get(self, field: impl Fn(&K) -> f64) -> Wide<S> {
        let mut lanes = Lanes::default();
        for lane in 0..LANES {
            lanes.0[lane] = field(&self.1[lane]);
        }
        Wide::new(self.0, lanes)
    }
}

#[derive(Clone, Copy)]
struct Constant<F>(F);

impl<K, T: Number, F: Fields<K, T>> Fields<K, Dual<T>> for Constant<F> {
    #[inline(always)]
    fn get(self, field: impl Fn(&K) -> f64) -> Dual<T> {
        Dual::constant(self.0.get(field))
    }
}

/// `Jᵀ stress`, whose rate is the curvature times the rate of the arms.
#[inline(always)]
fn stressed_slopes<K: Kernel<N, M>, T: Number, const N: usize, const M: usize>(
    of: impl Fields<K, T>,
    arms: &[Triple<Dual<T>>; N],
    stress: [T; M],
) -> [Triple<Dual<T>>; N] {
    let (slopes, mut sums) = (K::slopes(Constant(of), arms), [arms[0].zero(); N]);
    for i in 0..N {
        for m in 0..M {
            sums[i] = sums[i] + slopes[i][m] * Dual::constant(stress[m]);
        }
    }
    sums
}

#[diagnostic::do_not_recommend]
impl<K: Kernel<N, M>, const N: usize, const M: usize> Strain<N, M> for K {
    #[inline(always)]
    fn measure(&self, at: &Corners<N>) -> SVector<f64, M> {
        K::value(self, &at.arms()).into()
    }

    #[inline(always)]
    fn jacobian(&self, at: &Corners<N>) -> [SMatrix<f64, M, 3>; N] {
        K::slopes(self, &at.arms()).map(|rows| SMatrix::from_fn(|m, axis| rows[m].0[axis]))
    }

    fn curvature(&self, at: &Corners<N>, stress: &SVector<f64, M>) -> Blocks<N> {
        self.exact_curvature(at, stress)
    }

    fn convex_curvature(&self, at: &Corners<N>, stress: &SVector<f64, M>) -> Blocks<N> {
        let GeometricStiffness { weights, along } =
            K::geometric_stiffness(self, &at.arms(), (*stress).into());
        let (jacobian, along) = (self.jacobian(at), SMatrix::from_diagonal(&along.into()));
        let block = |i: usize, j: usize| {
            Mat3::from_diagonal_element(weights[i][j])
                - jacobian[i].transpose() * along * jacobian[j]
        };
        from_fn(|i| from_fn(|j| block(i, j)))
    }

    fn geometric_stiffness_group(
        group: &[Self; LANES],
        at: GroupPose<N>,
        stress: &[Lanes; M],
    ) -> Option<GeometricStiffness<Lanes, N, M>> {
        Some(Arch::new().dispatch(Stressing { group, at, stress }))
    }

    fn measure_group(
        group: &[Self; LANES],
        at: GroupPose<N>,
        strain: &mut [Lanes; M],
        jacobian: Option<&mut Jacobian<N, M>>,
    ) {
        Arch::new().dispatch(Measuring { group, at, strain, jacobian });
    }

    fn bend_group(
        group: &[Self; LANES],
        [at, along]: [GroupPose<N>; 2],
        stress: &[Lanes; M],
        product: &mut Vectors<N>,
    ) {
        Arch::new().dispatch(Bending { group, at, along, stress, product });
    }
}

struct Measuring<'a, K, const N: usize, const M: usize> {
    group: &'a [K; LANES],
    at: GroupPose<'a, N>,
    strain: &'a mut [Lanes; M],
    jacobian: Option<&'a mut Jacobian<N, M>>,
}

impl<K: Kernel<N, M>, const N: usize, const M: usize> WithSimd for Measuring<'_, K, N, M> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let arms = self.at.arms(simd);
        *self.strain = Wide::lanes_of(&K::value((simd, self.group), &arms));
        let Some(jacobian) = self.jacobian else { return };
        let slopes = K::slopes((simd, self.group), &arms);
        for i in 0..N {
            for m in 0..M {
                jacobian[i][m] = slopes[i][m].lanes();
            }
        }
    }
}

struct Bending<'a, K, const N: usize, const M: usize> {
    group: &'a [K; LANES],
    at: GroupPose<'a, N>,
    along: GroupPose<'a, N>,
    stress: &'a [Lanes; M],
    product: &'a mut Vectors<N>,
}

impl<K: Kernel<N, M>, const N: usize, const M: usize> WithSimd for Bending<'_, K, N, M> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (arms, displacements) = (self.at.arms(simd), self.along.displacements(simd));
        let mut moving = [Triple::moving(arms[0], arms[0]); N];
        for i in 1..N {
            moving[i] = Triple::moving(arms[i], displacements[i] - displacements[0]);
        }
        let sums = stressed_slopes((simd, self.group), &moving, Wide::all(simd, self.stress));
        for (product, sum) in self.product.iter_mut().zip(sums) {
            *product = sum.rate().lanes();
        }
    }
}

struct Stressing<'a, K, const N: usize, const M: usize> {
    group: &'a [K; LANES],
    at: GroupPose<'a, N>,
    stress: &'a [Lanes; M],
}

impl<K: Kernel<N, M>, const N: usize, const M: usize> WithSimd for Stressing<'_, K, N, M> {
    type Output = GeometricStiffness<Lanes, N, M>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let wide = K::geometric_stiffness(
            (simd, self.group),
            &self.at.arms(simd),
            Wide::all(simd, self.stress),
        );
        let mut weights = [[Lanes::default(); N]; N];
        for (row, wide) in weights.iter_mut().zip(&wide.weights) {
            *row = Wide::lanes_of(wide);
        }
        GeometricStiffness { weights, along: Wide::lanes_of(&wide.along) }
    }
}
