//! One element at one pose: its own law, plus what the stage makes of its viscosity or rigidity.
//!
//! Both become a linear law on the same strain, `s₀ + K (c - c₀)`, so they get the carried stress
//! and the curved search like any stiffness.
//!
//! - A viscosity `C` has `K = rate · C`. The stage's [`StrainRate`] gives `c₀` and `s₀`.
//! - A rigid law has the penalty of an augmented Lagrangian for `K`.

use std::array::from_fn;

use nalgebra::{SMatrix, SVector};

use super::rigid::penalty;
use crate::{
    Blocks, Corners, DofVector, Elastic, Law, Mat3, Pose, Rigidity, Strain, StrainRate, Vec3,
};

/// An element's law, at its strain.
pub(crate) struct Material<L, const M: usize> {
    law: L,
    pub measured: SVector<f64, M>,
    added: Option<Linear<M>>,
}

/// An element's geometry and its material.
pub(crate) struct Local<S, L, const N: usize, const M: usize> {
    pub material: Material<L, M>,
    strain: S,
    /// Where the derivatives of the strain are taken.
    at: Corners<N>,
    /// Whether the strain has been replaced by its tangent.
    straightened: bool,
}

/// How far the stresses that were predicted for capped laws are from those laws.
#[derive(Clone, Copy, Debug, Default)]
pub struct Misfit {
    /// The longest move that would follow from that, in m.
    pub length: f64,
    /// The energy of the stretch in what was taken for wrinkled, in J.
    pub energy: f64,
}

impl Misfit {
    /// That of both.
    pub fn and(self, other: Self) -> Self {
        Self { length: self.length.max(other.length), energy: self.energy + other.energy }
    }
}

/// The law `stress + stiffness (c - origin)`.
#[derive(Clone, Copy)]
pub struct Linear<const M: usize> {
    /// A strain.
    pub origin: SVector<f64, M>,
    /// The stress there.
    pub stress: SVector<f64, M>,
    /// Its slope.
    pub stiffness: SMatrix<f64, M, M>,
}

impl<const M: usize> Linear<M> {
    /// The stress at a `strain`.
    #[inline(always)]
    pub fn stress_at(&self, strain: &SVector<f64, M>) -> SVector<f64, M> {
        self.stress + self.stiffness * (strain - self.origin)
    }

    /// The work from the origin to a `strain`.
    #[inline(always)]
    pub fn energy_at(&self, strain: &SVector<f64, M>) -> f64 {
        let change = strain - self.origin;
        (self.stress + 0.5 * (self.stiffness * change)).dot(&change)
    }
}

#[inline(always)]
pub(crate) fn material<E: Elastic<N, M>, const N: usize, const M: usize>(
    element: &E,
    pose: &Pose,
    measured: SVector<f64, M>,
) -> Material<impl Law<M>, M> {
    Material::new(element.law(), measured, added_law(element, pose))
}

/// The linear law that the stage of a `pose` makes of an `element`'s rigidity or viscosity.
#[inline(always)]
pub(crate) fn added_law<E: Elastic<N, M>, const N: usize, const M: usize>(
    element: &E,
    pose: &Pose,
) -> Option<Linear<M>> {
    if E::RIGID {
        let stiffness = SMatrix::from_diagonal_element(penalty(pose, element.points()).stiffness);
        Some(Linear { origin: SVector::zeros(), stress: SVector::zeros(), stiffness })
    } else {
        element.viscosity().map(|viscosity| viscous(element, pose, viscosity))
    }
}

/// The linear law that the stage of `pose` makes of a `viscosity` on the strain of `element`.
pub fn viscous<E: Elastic<N, M>, const N: usize, const M: usize>(
    element: &E,
    pose: &Pose,
    viscosity: SMatrix<f64, M, M>,
) -> Linear<M> {
    let (strain, points) = (element.strain(), element.points());
    let start = E::HAS_CAP.then(|| strain.measure(&pose.corners(points).at_start()));
    let viscosity = start.and_then(|start| element.viscosity_at(&start)).unwrap_or(viscosity);
    let stiffness = pose.rate_of_strain() * viscosity;
    if let StrainRate::Differenced { earlier, .. } = &pose.context.strain_rate {
        // The wrinkles count as those of the start throughout. Else the speed at which they were pulled out would be carried into
        // the taut fabric, and its viscosity would drive it on.
        let measure = |displacement| {
            element.without_wrinkles(
                &strain.measure(&pose.with_displacement(displacement).corners(points)),
            )
        };
        let mut origin: SVector<f64, M> =
            earlier.iter().map(|(weight, displacement)| *weight * measure(displacement)).sum();
        origin += start.map_or(SVector::zeros(), |start| start - element.without_wrinkles(&start));
        return Linear { origin, stress: SVector::zeros(), stiffness };
    }
    let (at, velocities) = if matches!(pose.context.strain_rate, StrainRate::SinceStart) {
        let at_start = |point| pose.context.velocity[DofVector::index_of(pose.nodes(), point)];
        (pose.corners(points).at_start(), points.map(at_start))
    } else {
        (pose.lagged().corners(points), points.map(|point| pose.lagged().velocity(point)))
    };
    let mut stress = SVector::zeros();
    if velocities != [Vec3::zeros(); N] {
        stress = viscosity * rate(&strain.jacobian(&at), velocities);
    }
    Linear { origin: strain.measure(&at), stress, stiffness }
}

/// A rigid element's strain is offset so that, once the lagged configuration has caught up, it is zero just when
/// the true one is zero at the end of the step.
#[inline(always)]
pub(crate) fn local<E: Elastic<N, M>, const N: usize, const M: usize>(
    element: &E,
    pose: &Pose,
) -> Local<impl Strain<N, M>, impl Law<M>, N, M> {
    let (strain, points, lagged) = (element.strain(), element.points(), pose.lagged());
    let straightened = is_straightened(E::RIGID, pose);
    let at = if straightened { pose.corners(points).at_start() } else { pose.corners(points) };
    let measured = if straightened {
        let lead = points.map(|point| pose.displacement(point) - lagged.displacement(point));
        strain.measure(&lagged.corners(points)) + rate(&strain.jacobian(&at), lead)
    } else if E::RIGID && pose.context.rigidity == Rigidity::AtDouble {
        let offset =
            0.5 * strain.measure(&lagged.doubled(points)) - strain.measure(&lagged.corners(points));
        strain.measure(&at) + offset
    } else {
        strain.measure(&at)
    };
    Local { material: material(element, pose, measured), strain, at, straightened }
}

/// Whether a strain is replaced by its tangent at the start, and so has no curvature.
pub(crate) fn is_straightened(rigid: bool, pose: &Pose) -> bool {
    rigid && pose.context.rigidity == Rigidity::FromStart
}

impl<L: Law<M>, const M: usize> Material<L, M> {
    #[inline(always)]
    pub fn new(law: L, measured: SVector<f64, M>, added: Option<Linear<M>>) -> Self {
        Self { law, measured, added }
    }

    /// The material with a `line` in place of the capped part of its law.
    #[inline(always)]
    pub fn along(self, line: &Linear<M>) -> Self {
        let added = self.added.map_or(*line, |added| Linear {
            origin: line.origin,
            stress: line.stress + added.stress_at(&line.origin),
            stiffness: line.stiffness + added.stiffness,
        });
        Self { law: self.law.without_cap(), added: Some(added), ..self }
    }

    #[inline(always)]
    pub fn energy(&self) -> f64 {
        let own = self.law.energy(&self.measured);
        self.added.as_ref().map_or(own, |added| own + added.energy_at(&self.measured))
    }

    #[inline(always)]
    pub fn stress(&self) -> SVector<f64, M> {
        let own = self.law.stress(&self.measured);
        self.added.as_ref().map_or(own, |added| {
            own + added.stress + added.stiffness * (self.measured - added.origin)
        })
    }

    #[inline(always)]
    pub fn energy_and_stress(&self) -> (f64, SVector<f64, M>) {
        let (energy, stress) = self.law.energy_and_stress(&self.measured);
        self.added.as_ref().map_or((energy, stress), |added| {
            (energy + added.energy_at(&self.measured), stress + added.stress_at(&self.measured))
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
}

impl<S: Strain<N, M>, L: Law<M>, const N: usize, const M: usize> Local<S, L, N, M> {
    #[inline(always)]
    pub fn jacobian(&self) -> [SMatrix<f64, M, 3>; N] {
        self.strain.jacobian(&self.at)
    }

    #[inline(always)]
    pub fn gradient(&self) -> [Vec3; N] {
        let (jacobian, stress) = (self.jacobian(), self.material.stress());
        from_fn(|i| jacobian[i].transpose() * stress)
    }

    pub fn hessian(&self) -> Blocks<N> {
        let (jacobian, stiffness) = (self.jacobian(), self.material.stiffness(false));
        let mut blocks = [[Mat3::zeros(); N]; N];
        if !self.straightened {
            blocks = self.strain.curvature(&self.at, &self.material.stress());
        }
        for (row, left) in blocks.iter_mut().zip(&jacobian) {
            let weighted = left.transpose() * stiffness;
            for (block, right) in row.iter_mut().zip(&jacobian) {
                *block += weighted * right;
            }
        }
        blocks
    }
}

/// `J moves`.
#[inline(always)]
pub(super) fn rate<const N: usize, const M: usize>(
    jacobian: &[SMatrix<f64, M, 3>; N],
    moves: [Vec3; N],
) -> SVector<f64, M> {
    (0..N).map(|i| jacobian[i] * moves[i]).sum()
}
