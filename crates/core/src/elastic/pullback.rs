//! How the force of a viscosity depends on the earlier motion, which the Hessian does not show. The adjoint of a stage needs that.

use nalgebra::{SMatrix, SVector};

use super::local::rate;
use crate::{Corners, DofVector, Elastic, Point, Pose, Strain, StrainRate, Vec3};

/// The step of strain by which wrinkles are differenced. Those of the stiffest fabrics set in over a hundred times as much.
const STRAIN_STEP: f64 = 1e-9;

/// A vector that the forces of a stage depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The unknown displacement, with the lagged configuration following it.
    Displacement,
    /// [`StageContext::start`](crate::StageContext::start).
    Start,
    /// [`StageContext::velocity`](crate::StageContext::velocity).
    Velocity,
    /// The displacement of the second configuration of [`StrainRate::Differenced`]. That of the first is zero.
    Earlier,
}

/// Takes a part of the derivative by an input at a point.
pub type Pullback<'a> = &'a mut dyn FnMut(Input, Point, Vec3);

/// [`Term::pull_back`](crate::Term::pull_back) for one element, which has these `multipliers`.
pub(super) fn pull_back<E: Elastic<N, M>, const N: usize, const M: usize>(
    element: &E,
    [pose, multipliers]: [&Pose; 2],
    add: Pullback,
) {
    let Some(viscosity) = element.viscosity() else { return };
    let points = element.points();
    let jacobian = element.strain().jacobian(&pose.corners(points));
    let weights = rate(&jacobian, points.map(|point| multipliers.displacement(point)));
    pull_back_viscous(element, pose, viscosity, weights, add);
}

/// Adds the derivatives of `weights · s`, where `s` is the stress that [`viscous`](super::viscous) makes of a `viscosity`. It
/// leaves out what the Hessian has, which is by the displacement and by the start alike.
pub fn pull_back_viscous<E: Elastic<N, M>, const N: usize, const M: usize>(
    element: &E,
    pose: &Pose,
    viscosity: SMatrix<f64, M, M>,
    weights: SVector<f64, M>,
    add: Pullback,
) {
    let (strain, points, stiffening) = (element.strain(), element.points(), pose.rate_of_strain());
    let (now, start) = (pose.corners(points), pose.corners(points).at_start());
    let first = strain.measure(&start);
    let by_rate =
        |first: &SVector<f64, M>| element.viscosity_at(first).unwrap_or(viscosity) * weights;
    let stress = by_rate(&first);
    let mut spread = |inputs: &[Input], parts: [Vec3; N]| {
        for &input in inputs {
            points.into_iter().zip(parts).for_each(|(point, part)| add(input, point, part));
        }
    };
    let forces = |at: &Corners<N>, stress: SVector<f64, M>| {
        strain.jacobian(at).map(|rows| rows.tr_mul(&stress))
    };
    let turning = |at: &Corners<N>, velocities: [Vec3; N]| {
        strain.curvature(at, &stress).map(|row| (0..N).map(|j| row[j] * velocities[j]).sum())
    };
    let of_taut = |at: &SVector<f64, M>| match E::HAS_CAP {
        true => slopes(at, |near| stress.dot(&element.without_wrinkles(near))),
        false => stress,
    };

    let (strain_rate, mut by_first) = match &pose.context.strain_rate {
        StrainRate::Differenced { earlier, .. } => {
            let mut change = strain.measure(&now) - first + element.without_wrinkles(&first);
            for (index, (weight, displacement)) in earlier.iter().enumerate() {
                let then = pose.with_displacement(displacement).corners(points);
                let measured = strain.measure(&then);
                change -= *weight * element.without_wrinkles(&measured);
                let inputs = &[Input::Start, Input::Earlier][..=index];
                spread(inputs, forces(&then, -stiffening * weight * of_taut(&measured)));
            }
            (stiffening * change, stiffening * (of_taut(&first) - stress))
        }
        StrainRate::SinceStart => {
            let given =
                points.map(|point| pose.context.velocity[DofVector::index_of(pose.nodes(), point)]);
            if given != [Vec3::zeros(); N] {
                spread(&[Input::Start], turning(&start, given));
            }
            let change = strain.measure(&now) - first;
            (stiffening * change + rate(&strain.jacobian(&start), given), -stiffening * stress)
        }
        StrainRate::Lagged => {
            let velocities = points.map(|point| pose.velocity(point));
            spread(&[Input::Displacement, Input::Start], turning(&now, velocities));
            spread(&[Input::Start], forces(&now, -stiffening * stress));
            spread(&[Input::Velocity], forces(&now, stress));
            (rate(&strain.jacobian(&now), velocities), SVector::zeros())
        }
    };
    if E::HAS_CAP {
        by_first += slopes(&first, |near| by_rate(near).dot(&strain_rate));
    }
    spread(&[Input::Start], forces(&start, by_first));
}

/// The gradient of a `function` of a strain, by central differences.
fn slopes<const M: usize>(
    at: &SVector<f64, M>,
    function: impl Fn(&SVector<f64, M>) -> f64,
) -> SVector<f64, M> {
    SVector::from_fn(|component, _| {
        let step = SVector::from_fn(|row, _| if row == component { STRAIN_STEP } else { 0.0 });
        (function(&(at + step)) - function(&(at - step))) / (2.0 * STRAIN_STEP)
    })
}
