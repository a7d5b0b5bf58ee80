//! An energy as a material law applied to a geometric strain, and the chain rule between them.
//!
//! With strain `c(x)`, Jacobian `J`, stress `s = dE/dc` and stiffness `K = ds/dc`, the gradient
//! is `Jᵀs` and the Hessian is `JᵀKJ + Σ s ∇²c`. Keeping the two halves apart lets the solver
//! carry the stress and curve its search, which is what makes stiff elements cheap.

mod automatic;
mod kernel;
pub(crate) mod local;
mod pullback;
mod rigid;

use nalgebra::{SMatrix, SVector};

use crate::batch::{Jacobian, Lawful, Vectors, set_jacobian};
use crate::fused::Fusion;
use crate::lanes::{LANES, Lanes, column, set_column};
use crate::{
    BadValue, Batch, Convexity, Corners, Element, GroupPose, Mat3, Nodes, Output, Point, Pose,
    Rigidity, Stage, StrainRate, Vec3,
};
pub use automatic::{Automatic, Measure};
pub use kernel::{Fields, GeometricStiffness, Kernel};
use local::local;
pub use local::{Linear, Misfit, viscous};
pub use pullback::{Input, Pullback, pull_back_viscous};
pub use rigid::ConstraintResidual;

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

    /// The geometric stiffness of a group of elements, if it has that form.
    #[doc(hidden)]
    fn geometric_stiffness_group(
        _group: &[Self; LANES],
        _at: GroupPose<N>,
        _stress: &[Lanes; M],
    ) -> Option<GeometricStiffness<Lanes, N, M>>
    where
        Self: Sized,
    {
        None
    }

    /// Writes the strains of a group of elements, and their Jacobians if they are wanted.
    #[doc(hidden)]
    fn measure_group(
        group: &[Self; LANES],
        at: GroupPose<N>,
        strain: &mut [Lanes; M],
        mut jacobian: Option<&mut Jacobian<N, M>>,
    ) where
        Self: Sized,
    {
        for (lane, at) in at.each().enumerate() {
            set_column(strain, lane, &group[lane].measure(&at));
            jacobian
                .iter_mut()
                .for_each(|rows| set_jacobian(rows, lane, &group[lane].jacobian(&at)));
        }
    }

    /// Writes the curvatures of a group at the first pose, times the displacement of the second.
    #[doc(hidden)]
    fn bend_group(
        group: &[Self; LANES],
        [at, along]: [GroupPose<N>; 2],
        stress: &[Lanes; M],
        product: &mut Vectors<N>,
    ) where
        Self: Sized,
    {
        for (lane, (at, along)) in at.each().zip(along.each()).enumerate() {
            let blocks = group[lane].curvature(&at, &column(stress, lane));
            for (product, row) in product.iter_mut().zip(blocks) {
                let parts = row
                    .iter()
                    .zip(along.displacements())
                    .map(|(block, displacement)| block * displacement);
                product.set(lane, parts.sum::<Vec3>());
            }
        }
    }
}

/// Material: the energy as a function of `M` strain components.
pub trait Law<const M: usize> {
    /// The energy, in J.
    fn energy(&self, strain: &SVector<f64, M>) -> f64;

    /// The derivative of the energy by the strain.
    fn stress(&self, strain: &SVector<f64, M>) -> SVector<f64, M>;

    /// The energy and the stress, for a law that finds both at once for less.
    #[doc(hidden)]
    #[inline(always)]
    fn energy_and_stress(&self, strain: &SVector<f64, M>) -> (f64, SVector<f64, M>) {
        (self.energy(strain), self.stress(strain))
    }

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

    /// If a part of the law has a cap on its stress, the tangent to that part at the point nearest to the `strain` with the
    /// stress that it has `carried`. `slack` is how far the kink at the cap is smoothed, as a strain. `inertia` is the stiffness that
    /// holds the element's corners besides, in N/m.
    #[doc(hidden)]
    fn linearise_cap(
        &self,
        _strain: &SVector<f64, M>,
        _carried: &SVector<f64, M>,
        _slack: f64,
        _inertia: f64,
    ) -> Option<Linear<M>> {
        None
    }

    /// How far the capped part is from having this `stress` at this `strain`, beside that `inertia`.
    #[doc(hidden)]
    fn cap_misfit(
        &self,
        _strain: &SVector<f64, M>,
        _stress: &SVector<f64, M>,
        _inertia: f64,
    ) -> Misfit {
        Misfit::default()
    }

    /// The law without its capped part.
    #[doc(hidden)]
    fn without_cap(self) -> Self
    where
        Self: Sized,
    {
        self
    }
}

/// An element whose energy is a [`Law`] applied to a [`Strain`].
///
/// Put such elements in an [`Elements`](crate::Elements) to make a term. Of the ways to write an energy, only
/// this one converges as fast when it is very stiff as when it is soft.
pub trait Elastic<const N: usize, const M: usize>: Send + Sync + 'static {
    /// The term's name in reports and errors.
    const NAME: &'static str;

    /// Whether the strain, in m, is constrained to zero. The [`memory`](Self::memory) then starts with the
    /// multiplier, and the law must have that stress and no stiffness.
    #[doc(hidden)]
    const RIGID: bool = false;

    /// Whether the law may have a part with a cap. Such a law is convex.
    #[doc(hidden)]
    const HAS_CAP: bool = false;

    /// The points that the strain is measured from.
    fn points(&self) -> [Point; N];

    /// The element's geometry.
    fn strain(&self) -> impl Strain<N, M>;

    /// The element's material.
    fn law(&self) -> impl Law<M>;

    /// The stress per rate of strain, symmetric and positive semidefinite, if it is damped.
    fn viscosity(&self) -> Option<SMatrix<f64, M, M>> {
        None
    }

    /// The viscosity of a damped element with a cap, through a step that starts at this `strain`.
    #[doc(hidden)]
    fn viscosity_at(&self, _strain: &SVector<f64, M>) -> Option<SMatrix<f64, M, M>> {
        None
    }

    /// A `strain` less the part that an element with a cap takes up in wrinkles.
    #[doc(hidden)]
    fn without_wrinkles(&self, strain: &SVector<f64, M>) -> SVector<f64, M> {
        *strain
    }

    /// The fused kernels of some `elements`, if all have one.
    #[doc(hidden)]
    fn fusion(_elements: &[Self]) -> Option<Box<dyn Fusion + '_>>
    where
        Self: Sized,
    {
        None
    }

    /// Whether the energy of its law becomes infinite at a limit.
    fn has_barrier(&self) -> bool {
        false
    }

    /// The length that a rigid element's error is compared with, in m; zero for that of its object.
    #[doc(hidden)]
    fn rigid_length(&self) -> f64 {
        0.0
    }

    /// See [`Term::step_limit`](crate::Term::step_limit).
    fn step_limit(&self, _from: &Pose, _to: &Pose) -> f64 {
        1.0
    }

    /// See [`Term::longest_step`](crate::Term::longest_step).
    fn longest_step(&self, _nodes: &Nodes) -> f64 {
        f64::INFINITY
    }

    /// Checks the parameters.
    fn validate(&self, _nodes: &Nodes) -> Result<(), BadValue> {
        Ok(())
    }

    /// A stage is about to be solved. The element may update its [`memory`](Self::memory), and
    /// nothing else.
    fn begin(&mut self, _stage: &Stage) {}

    /// A step has been solved with the points `at`. The element may update its
    /// [`memory`](Self::memory), and nothing else.
    fn accept(&mut self, _stage: &Stage, _at: &Corners<N>) {}

    /// What the element remembers from step to step. Its length must not change.
    fn memory(&self) -> &[f64] {
        &[]
    }

    /// Whether its forces depend on the earlier motion through its memory.
    #[doc(hidden)]
    fn remembers_motion(&self) -> bool {
        !(Self::RIGID || self.memory().is_empty())
    }

    /// The memory, so that a failed step can put it back.
    fn memory_mut(&mut self) -> &mut [f64] {
        &mut []
    }

    /// A copy, such as `Some(self.clone())`. A clone of a simulation shares its terms, and copies one when that has to change:
    /// in `term_mut`, or in a step if the element has a memory. Without a copy, that is an error while the term is shared.
    fn duplicate(&self) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

/// The kind of an [`Elements`](crate::Elements) term of [`Elastic`] elements.
#[derive(Debug)]
pub enum ByLaw<const N: usize, const M: usize> {}

impl<E: Elastic<N, M>, const N: usize, const M: usize> Element<ByLaw<N, M>> for E {
    const TERM_NAME: &'static str = E::NAME;
    const ARITY: usize = N;
    const TERM_CONVEXITY: Convexity = Convexity::Unknown;
    const TERM_IS_RIGID: bool = E::RIGID;
    const STRAIN_COMPONENTS: usize = if E::HAS_CAP { 2 * M } else { M };

    fn write_stencil(&self, points: &mut [Point]) {
        points.copy_from_slice(&self.points());
    }

    fn check_parameters(&self, nodes: &Nodes) -> Result<(), BadValue> {
        self.validate(nodes)
    }

    fn duplicate_element(&self) -> Option<Self> {
        self.duplicate()
    }

    #[inline]
    fn write_energy(&self, pose: &Pose, e: usize, output: &mut Output) {
        let local = local(self, pose);
        output.write(e, || local.material.energy(), || local.gradient(), || local.hessian());
    }

    #[inline]
    fn reads_lagged(&self, pose: &Pose) -> bool {
        if E::RIGID {
            pose.context.rigidity != Rigidity::AtStage
        } else {
            matches!(pose.context.strain_rate, StrainRate::Lagged) && self.viscosity().is_some()
        }
    }

    fn is_limited(&self) -> bool {
        self.has_barrier()
    }

    #[inline]
    fn safe_fraction(&self, from: &Pose, to: &Pose) -> f64 {
        self.step_limit(from, to)
    }

    fn step_bound(&self, nodes: &Nodes) -> f64 {
        self.longest_step(nodes)
    }

    fn begin_stage(&mut self, stage: &Stage) {
        self.begin(stage);
    }

    fn reset_multiplier(&mut self) {
        self.memory_mut()[..M].fill(0.0);
    }

    fn update_all_multipliers(
        elements: &mut [Self],
        pose: &Pose,
        stress: &[f64],
    ) -> ConstraintResidual {
        rigid::update_multipliers(elements, pose, stress)
    }

    fn accept_pose(&mut self, stage: &Stage, pose: &Pose) {
        self.accept(stage, &pose.corners(self.points()));
    }

    fn pull_back_element(&self, poses: [&Pose; 2], add: Pullback) {
        pullback::pull_back(self, poses, add);
    }

    fn is_hysteretic(&self) -> bool {
        self.remembers_motion()
    }

    fn state(&self) -> &[f64] {
        self.memory()
    }

    fn state_mut(&mut self) -> &mut [f64] {
        self.memory_mut()
    }

    fn fusion_of(elements: &[Self]) -> Option<Box<dyn Fusion + '_>> {
        E::fusion(elements)
    }

    fn new_batch(count: usize) -> Box<dyn Batch> {
        Box::new(Lawful::<E, N, M>::new(count))
    }
}
