//! An energy as a material law applied to a geometric strain, and the chain rule between them.
//!
//! With strain `c(x)`, Jacobian `J`, stress `s = dE/dc` and stiffness `K = ds/dc`, the gradient
//! is `Jᵀs` and the Hessian is `JᵀKJ + Σ s ∇²c`. Keeping the two halves apart lets the solver
//! carry the stress and curve its search, which is what makes stiff elements cheap.

use std::array::from_fn;
use std::ops::Range;

use nalgebra::{SMatrix, SVector};

use crate::{
    BadValue, Convexity, Corners, Element, Elements, Mat3, Nodes, Output, Point, Pose, Stressed,
    Vec3,
};

/// The second derivatives of an element of `N` points: by points `i` and `j` at `[i][j]`.
pub type Blocks<const N: usize> = [[Mat3; N]; N];

/// Geometry: `M` numbers measured from `N` points, such as a length or an angle.
pub trait Strain<const N: usize, const M: usize> {
    /// The strain `c`.
    fn measure(&self, at: &Corners<N>) -> SVector<f64, M>;

    /// The derivative of the strain by each point.
    fn jacobian(&self, at: &Corners<N>) -> [SMatrix<f64, M, 3>; N];

    /// `Σ stress ∇²c`: the exact geometric part of the Hessian.
    fn curvature(&self, at: &Corners<N>, stress: &SVector<f64, M>) -> Blocks<N>;

    /// A positive semidefinite part of [`curvature`](Self::curvature), for the solver's matrix.
    /// The default, none, is always sound but converges slowly under high stress.
    fn convex_curvature(&self, _at: &Corners<N>, _stress: &SVector<f64, M>) -> Blocks<N> {
        [[Mat3::zeros(); N]; N]
    }
}

/// Material: the energy as a function of `M` strain components.
pub trait Law<const M: usize> {
    /// The energy, in J.
    fn energy(&self, strain: &SVector<f64, M>) -> f64;

    /// The derivative of the energy by the strain.
    fn stress(&self, strain: &SVector<f64, M>) -> SVector<f64, M>;

    /// The derivative of the stress by the strain.
    fn stiffness(&self, strain: &SVector<f64, M>) -> SMatrix<f64, M, M>;

    /// A positive semidefinite part of [`stiffness`](Self::stiffness), for the solver's matrix.
    /// The default keeps a convex law as it is, and raises the diagonal of any other until the
    /// diagonal dominates, which for one component clamps the stiffness at zero.
    fn convex_stiffness(&self, strain: &SVector<f64, M>) -> SMatrix<f64, M, M> {
        let mut stiffness = self.stiffness(strain);
        if stiffness.cholesky().is_none() {
            for row in 0..M {
                let own = stiffness[(row, row)];
                stiffness[(row, row)] = own.max(stiffness.row(row).abs().sum() - own.abs());
            }
        }
        stiffness
    }
}

/// An element whose energy is a [`Law`] applied to a [`Strain`].
///
/// Put such elements in an [`Elements`] to make a term. Of the ways to write an energy, only
/// this one converges as fast when it is very stiff as when it is soft.
pub trait Elastic<const N: usize, const M: usize>: Send + Sync + 'static {
    /// The term's name in reports and errors.
    const NAME: &'static str;

    /// The points that the strain is measured from.
    fn points(&self) -> [Point; N];

    /// The element's geometry.
    fn strain(&self) -> impl Strain<N, M>;

    /// The element's material.
    fn law(&self) -> impl Law<M>;

    /// Checks the parameters.
    fn validate(&self, _nodes: &Nodes) -> Result<(), BadValue> {
        Ok(())
    }

    /// A step has been solved with the points `at`. The element may update its
    /// [`memory`](Self::memory), and nothing else.
    fn accept(&mut self, _at: &Corners<N>) {}

    /// What the element remembers from step to step. Its length must not change.
    fn memory(&self) -> &[f64] {
        &[]
    }

    /// The same numbers, so that a failed step can put them back.
    fn memory_mut(&mut self) -> &mut [f64] {
        &mut []
    }
}

/// The kind of an [`Elements`] term of [`Elastic`] elements.
#[derive(Debug)]
pub enum ByLaw<const N: usize, const M: usize> {}

impl<E: Elastic<N, M>, const N: usize, const M: usize> Element<ByLaw<N, M>> for E {
    const TERM_NAME: &'static str = E::NAME;
    const ARITY: usize = N;
    const TERM_CONVEXITY: Convexity = Convexity::Unknown;

    fn write_stencil(&self, points: &mut [Point]) {
        points.copy_from_slice(&self.points());
    }

    fn check_parameters(&self, nodes: &Nodes) -> Result<(), BadValue> {
        self.validate(nodes)
    }

    #[inline]
    fn write_energy(&self, pose: &Pose, e: usize, output: &mut Output) {
        let local = local(self, pose);
        output.write(e, || local.energy(), || local.gradient(), || local.hessian());
    }

    fn accept_pose(&mut self, pose: &Pose) {
        self.accept(&pose.corners(self.points()));
    }

    fn state(&self) -> &[f64] {
        self.memory()
    }

    fn state_mut(&mut self) -> &mut [f64] {
        self.memory_mut()
    }

    fn as_stressed(term: &Elements<Self, ByLaw<N, M>>) -> Option<&dyn Stressed> {
        Some(term)
    }
}

impl<E: Elastic<N, M>, const N: usize, const M: usize> Stressed for Elements<E, ByLaw<N, M>> {
    fn components(&self) -> usize {
        M
    }

    fn linearise(&self, pose: &Pose, run: Range<usize>, carried: Option<&[f64]>, mut out: Output) {
        for (e, element) in self.run(run) {
            let local = local(element, pose);
            let carried = carried.map(|stress| SVector::from_column_slice(&stress[e * M..][..M]));
            out.write(e, || local.energy(), || local.gradient(), || local.convex_hessian(carried));
        }
    }

    fn predict_stress(&self, pose: &Pose, direction: &Pose, run: Range<usize>, stress: &mut [f64]) {
        for (e, element) in self.run(run) {
            let local = local(element, pose);
            let rate = rate(&local.jacobian(), direction, element.points());
            let predicted = local.stress() + local.convex_stiffness() * rate;
            stress[e * M..][..M].copy_from_slice(predicted.as_slice());
        }
    }

    fn overshoot(
        &self,
        pose: &Pose,
        trial: &Pose,
        direction: &Pose,
        size: f64,
        run: Range<usize>,
        forces: &mut [Vec3],
    ) {
        for (e, element) in self.run(run) {
            let (local, points) = (local(element, pose), element.points());
            let jacobian = local.jacobian();
            let reached = local.strain.measure(&trial.corners(points));
            let unforeseen = reached - local.measured - size * rate(&jacobian, direction, points);
            let stress = local.convex_stiffness() * unforeseen;
            forces[e * N..][..N].copy_from_slice(&spread(&jacobian, &stress));
        }
    }

    fn multiply(
        &self,
        pose: &Pose,
        vector: &Pose,
        run: Range<usize>,
        stress: &[f64],
        product: &mut [Vec3],
    ) {
        for (e, element) in self.run(run) {
            let (local, points) = (local(element, pose), element.points());
            let jacobian = local.jacobian();
            let stiffness = local.law.stiffness(&local.measured);
            let material = spread(&jacobian, &(stiffness * rate(&jacobian, vector, points)));
            let stress = SVector::from_column_slice(&stress[e * M..][..M]);
            let geometric = local.strain.curvature(&local.at, &stress);
            for (i, product) in product[e * N..][..N].iter_mut().enumerate() {
                let parts = (0..N).map(|j| geometric[i][j] * vector.shift(points[j]));
                *product = material[i] + parts.sum::<Vec3>();
            }
        }
    }
}

/// One element at one pose.
struct Local<S, L, const N: usize, const M: usize> {
    strain: S,
    law: L,
    at: Corners<N>,
    measured: SVector<f64, M>,
}

#[inline(always)]
fn local<E: Elastic<N, M>, const N: usize, const M: usize>(
    element: &E,
    pose: &Pose,
) -> Local<impl Strain<N, M>, impl Law<M>, N, M> {
    let (strain, at) = (element.strain(), pose.corners(element.points()));
    Local { measured: strain.measure(&at), strain, law: element.law(), at }
}

impl<S: Strain<N, M>, L: Law<M>, const N: usize, const M: usize> Local<S, L, N, M> {
    fn energy(&self) -> f64 {
        self.law.energy(&self.measured)
    }

    fn stress(&self) -> SVector<f64, M> {
        self.law.stress(&self.measured)
    }

    fn convex_stiffness(&self) -> SMatrix<f64, M, M> {
        self.law.convex_stiffness(&self.measured)
    }

    #[inline]
    fn jacobian(&self) -> [SMatrix<f64, M, 3>; N] {
        self.strain.jacobian(&self.at)
    }

    #[inline]
    fn gradient(&self) -> [Vec3; N] {
        spread(&self.jacobian(), &self.stress())
    }

    fn hessian(&self) -> Blocks<N> {
        let geometric = self.strain.curvature(&self.at, &self.stress());
        self.add_material(self.law.stiffness(&self.measured), geometric)
    }

    #[inline]
    fn convex_hessian(&self, carried: Option<SVector<f64, M>>) -> Blocks<N> {
        let stiffness = self.convex_stiffness();
        // With no stiffness to magnify a false strain, the actual stress is the better guess.
        let carried = carried.filter(|_| stiffness != SMatrix::<f64, M, M>::zeros());
        let stress = carried.unwrap_or_else(|| self.stress());
        self.add_material(stiffness, self.strain.convex_curvature(&self.at, &stress))
    }

    #[inline]
    fn add_material(&self, stiffness: SMatrix<f64, M, M>, mut blocks: Blocks<N>) -> Blocks<N> {
        let jacobian = self.jacobian();
        for (row, left) in blocks.iter_mut().zip(&jacobian) {
            let weighted = left.transpose() * stiffness;
            for (block, right) in row.iter_mut().zip(&jacobian) {
                *block += weighted * right;
            }
        }
        blocks
    }
}

/// `J d`, where `d` is the shift of `direction`.
#[inline]
fn rate<const N: usize, const M: usize>(
    jacobian: &[SMatrix<f64, M, 3>; N],
    direction: &Pose,
    points: [Point; N],
) -> SVector<f64, M> {
    (0..N).map(|i| jacobian[i] * direction.shift(points[i])).sum()
}

/// `Jᵀ stress`.
#[inline]
fn spread<const N: usize, const M: usize>(
    jacobian: &[SMatrix<f64, M, 3>; N],
    stress: &SVector<f64, M>,
) -> [Vec3; N] {
    from_fn(|i| jacobian[i].transpose() * stress)
}
