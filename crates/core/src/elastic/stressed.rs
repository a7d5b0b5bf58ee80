//! What the solver asks of a law on a strain, beyond its derivatives.

use std::ops::Range;

use nalgebra::SVector;

use super::local::{local, rate, spread};
use crate::{ByLaw, Elastic, Elements, Output, Pose, Vec3};

/// What the carried-stress Newton method needs from a term with strain `c`, Jacobian `J`, stress
/// `s` and stiffness `K`. The solver owns the carried stress `t`.
///
/// Stress slices hold [`components`](Self::components) numbers for each element of the run, and
/// the other slices one entry for each point of each element.
pub trait Stressed {
    /// The number of strain components of an element.
    fn components(&self) -> usize;

    /// Like [`Term::evaluate`](crate::Term::evaluate), with `JᵀKJ + G(t)` for the Hessian. If it
    /// is `clamped`, that is positive semidefinite. Without a carried stress, `t` is the actual one.
    fn linearise(
        &self,
        pose: &Pose,
        run: Range<usize>,
        carried: Option<&[f64]>,
        clamped: bool,
        output: Output,
    );

    /// Writes `Jᵀ stress`.
    fn spread(&self, pose: &Pose, run: Range<usize>, stress: &[f64], forces: &mut [Vec3]);

    /// Writes `s + K J d`, where `d` is the shift of `direction`.
    fn predict_stress(&self, pose: &Pose, direction: &Pose, run: Range<usize>, stress: &mut [f64]);

    /// Writes `Jᵀ K (c(trial) - c - size J d)`: the force from the strain that the linear model
    /// did not foresee.
    fn overshoot(
        &self,
        pose: &Pose,
        trial: &Pose,
        direction: &Pose,
        size: f64,
        run: Range<usize>,
        forces: &mut [Vec3],
    );

    /// Writes `(JᵀKJ + Σ stress ∇²c) p` with nothing clamped, where `p` is the shift of `vector`.
    /// Taking `J p` first keeps the rounding of a huge `K` out of the soft directions.
    fn multiply(
        &self,
        pose: &Pose,
        vector: &Pose,
        run: Range<usize>,
        stress: &[f64],
        product: &mut [Vec3],
    );
}

impl<E: Elastic<N, M>, const N: usize, const M: usize> Stressed for Elements<E, ByLaw<N, M>> {
    fn components(&self) -> usize {
        M
    }

    fn linearise(
        &self,
        pose: &Pose,
        run: Range<usize>,
        carried: Option<&[f64]>,
        clamped: bool,
        mut output: Output,
    ) {
        for (e, element) in self.run(run) {
            let local = local(element, pose);
            let carried = carried.map(|stress| SVector::from_column_slice(&stress[e * M..][..M]));
            output.write(
                e,
                || local.energy(),
                || local.gradient(),
                || local.hessian(carried, clamped),
            );
        }
    }

    fn spread(&self, pose: &Pose, run: Range<usize>, stress: &[f64], forces: &mut [Vec3]) {
        for (e, element) in self.run(run) {
            let stress = SVector::from_column_slice(&stress[e * M..][..M]);
            forces[e * N..][..N]
                .copy_from_slice(&spread(&local(element, pose).jacobian(), &stress));
        }
    }

    fn predict_stress(&self, pose: &Pose, direction: &Pose, run: Range<usize>, stress: &mut [f64]) {
        for (e, element) in self.run(run) {
            let local = local(element, pose);
            let rate = rate(&local.jacobian(), direction, element.points());
            let predicted = local.stress() + local.stiffness(true) * rate;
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
            let reached = local(element, trial).measured;
            let (local, points) = (local(element, pose), element.points());
            let jacobian = local.jacobian();
            let unforeseen = reached - local.measured - size * rate(&jacobian, direction, points);
            let stress = local.stiffness(true) * unforeseen;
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
            let stiffness = local.stiffness(false);
            let material = spread(&jacobian, &(stiffness * rate(&jacobian, vector, points)));
            let stress = SVector::from_column_slice(&stress[e * M..][..M]);
            let geometric = local.curvature(&stress, false);
            for (i, product) in product[e * N..][..N].iter_mut().enumerate() {
                let parts = (0..N).map(|j| geometric[i][j] * vector.shift(points[j]));
                *product = material[i] + parts.sum::<Vec3>();
            }
        }
    }
}
