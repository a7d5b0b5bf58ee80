//! One element at one pose: its own law, plus what the stage makes of its viscosity or rigidity.
//!
//! Both become a linear law on the same strain, `s₀ + K (c - c₀)`, so they get the carried stress
//! and the curved search like any stiffness.
//!
//! - A viscosity `C` has `K = rate · C`, with `c₀` the strain and `s₀ = C J v` the stress at the
//!   held pose. Once that pose has caught up, the stress is `C J v` exactly.
//! - A rigid law has the penalty of an augmented Lagrangian for `K`.

use std::array::from_fn;

use nalgebra::{SMatrix, SVector};

use super::rigid::grip;
use crate::{Blocks, Corners, Elastic, Law, Mat3, Point, Pose, Rigidity, Slots, Strain, Vec3};

pub(super) struct Local<S, L, const N: usize, const M: usize> {
    strain: S,
    law: L,
    /// Where the derivatives of the strain are taken.
    at: Corners<N>,
    pub measured: SVector<f64, M>,
    /// Whether the strain has been replaced by its tangent.
    straightened: bool,
    added: Option<Linear<M>>,
}

/// The law `stress + stiffness (c - origin)`.
struct Linear<const M: usize> {
    origin: SVector<f64, M>,
    stress: SVector<f64, M>,
    stiffness: SMatrix<f64, M, M>,
}

#[inline(always)]
pub(super) fn local<E: Elastic<N, M>, const N: usize, const M: usize>(
    element: &E,
    pose: &Pose,
) -> Local<impl Strain<N, M>, impl Law<M>, N, M> {
    let (strain, points) = (element.strain(), element.points());
    let at = pose.corners(points);
    let (measured, law) = (strain.measure(&at), element.law());
    let mut local = Local { strain, law, at, measured, straightened: false, added: None };
    if E::RIGID {
        local.make_rigid(pose, points);
    } else if let Some(viscosity) = element.viscosity() {
        local.make_viscous(pose, points, viscosity);
    }
    local
}

impl<S: Strain<N, M>, L: Law<M>, const N: usize, const M: usize> Local<S, L, N, M> {
    #[inline(always)]
    fn make_viscous(&mut self, pose: &Pose, points: [Point; N], viscosity: SMatrix<f64, M, M>) {
        let (at, velocities) = if pose.basis.differenced {
            let at_start = |point| pose.basis.velocity[Slots::index_of(pose.nodes(), point)];
            (self.at.at_start(), points.map(at_start))
        } else {
            (pose.held().corners(points), points.map(|point| pose.held().velocity(point)))
        };
        let mut stress = SVector::zeros();
        if velocities != [Vec3::zeros(); N] {
            let jacobian = self.strain.jacobian(&at);
            stress =
                viscosity * (0..N).map(|i| jacobian[i] * velocities[i]).sum::<SVector<f64, M>>();
        }
        let (origin, stiffness) = (self.strain.measure(&at), pose.rate() * viscosity);
        self.added = Some(Linear { origin, stress, stiffness });
    }

    /// Offsets the strain so that, once the held pose has caught up, it is zero just when the
    /// true one is zero at the end of the step.
    fn make_rigid(&mut self, pose: &Pose, points: [Point; N]) {
        let held = pose.held().corners(points);
        match pose.basis.rigidity {
            Rigidity::AtStage => {}
            Rigidity::AtDouble => {
                self.measured += 0.5 * self.strain.measure(&pose.held().doubled(points))
                    - self.strain.measure(&held);
            }
            Rigidity::FromStart => {
                (self.at, self.straightened) = (self.at.at_start(), true);
                let jacobian = self.jacobian();
                let lead = rate(&jacobian, pose, points) - rate(&jacobian, &pose.held(), points);
                self.measured = self.strain.measure(&held) + lead;
            }
        }
        let stiffness = SMatrix::from_diagonal_element(grip(pose, points).stiffness);
        self.added = Some(Linear { origin: SVector::zeros(), stress: SVector::zeros(), stiffness });
    }

    #[inline(always)]
    pub fn energy(&self) -> f64 {
        let own = self.law.energy(&self.measured);
        self.added.as_ref().map_or(own, |Linear { origin, stress, stiffness }| {
            let change = self.measured - origin;
            own + (stress + 0.5 * (stiffness * change)).dot(&change)
        })
    }

    #[inline(always)]
    pub fn stress(&self) -> SVector<f64, M> {
        let own = self.law.stress(&self.measured);
        self.added.as_ref().map_or(own, |added| {
            own + added.stress + added.stiffness * (self.measured - added.origin)
        })
    }

    #[inline(always)]
    pub fn stiffness(&self, clamped: bool) -> SMatrix<f64, M, M> {
        let own = if clamped {
            self.law.convex_stiffness(&self.measured)
        } else {
            self.law.stiffness(&self.measured)
        };
        self.added.as_ref().map_or(own, |added| own + added.stiffness)
    }

    #[inline(always)]
    pub fn jacobian(&self) -> [SMatrix<f64, M, 3>; N] {
        self.strain.jacobian(&self.at)
    }

    #[inline(always)]
    pub fn curvature(&self, stress: &SVector<f64, M>, clamped: bool) -> Blocks<N> {
        match (self.straightened, clamped) {
            (true, _) => [[Mat3::zeros(); N]; N],
            (false, true) => self.strain.convex_curvature(&self.at, stress),
            (false, false) => self.strain.curvature(&self.at, stress),
        }
    }

    #[inline(always)]
    pub fn gradient(&self) -> [Vec3; N] {
        spread(&self.jacobian(), &self.stress())
    }

    #[inline(always)]
    pub fn hessian(&self, carried: Option<SVector<f64, M>>, clamped: bool) -> Blocks<N> {
        let stiffness = self.stiffness(clamped);
        // With no stiffness to magnify a false strain, the actual stress is the better guess.
        let carried = carried.filter(|_| stiffness != SMatrix::<f64, M, M>::zeros());
        let mut blocks = self.curvature(&carried.unwrap_or_else(|| self.stress()), clamped);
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
#[inline(always)]
pub(super) fn rate<const N: usize, const M: usize>(
    jacobian: &[SMatrix<f64, M, 3>; N],
    direction: &Pose,
    points: [Point; N],
) -> SVector<f64, M> {
    (0..N).map(|i| jacobian[i] * direction.shift(points[i])).sum()
}

/// `Jᵀ stress`.
#[inline(always)]
pub(super) fn spread<const N: usize, const M: usize>(
    jacobian: &[SMatrix<f64, M, 3>; N],
    stress: &SVector<f64, M>,
) -> [Vec3; N] {
    from_fn(|i| jacobian[i].transpose() * stress)
}
