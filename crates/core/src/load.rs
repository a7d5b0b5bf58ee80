//! Forces that have no potential, such as wind.
//!
//! A search sees the force `f` of the lagged configuration, and how it changes for a lead `δ` over that
//! pose: `E = -f·δ + δᵀ (K + rate · R) δ / 2`. Once the lagged configuration has caught up, `δ` is zero and the
//! force is `f`. So `K` and `R` speed the solver, and do not change its answer.

use std::array::from_fn;

use crate::{
    BadValue, Blocks, Convexity, Corners, Element, Mat3, Nodes, Output, Point, Pose, Vec3,
};

/// Forces on `N` points that may depend on their positions and velocities in any way.
///
/// Put such elements in an [`Elements`](crate::Elements) to make a term. It has no energy.
pub trait Load<const N: usize>: Send + Sync + 'static {
    /// The term's name in reports and errors.
    const NAME: &'static str;

    /// What is known about the [`stiffness`](Self::stiffness).
    const CONVEXITY: Convexity = Convexity::Convex;

    /// The points that it pushes.
    fn points(&self) -> [Point; N];

    /// The force on each point in N, given their velocities in m/s.
    fn forces(&self, at: &Corners<N>, velocities: &[Vec3; N]) -> [Vec3; N];

    /// Roughly how fast the forces fall as the velocities rise, in N s/m: symmetric and positive
    /// semidefinite. It speeds the solver where that is steep, and does not change the answer.
    fn resistance(&self, _at: &Corners<N>, _velocities: &[Vec3; N]) -> Blocks<N> {
        [[Mat3::zeros(); N]; N]
    }

    /// The same for the positions, in N/m. Only its symmetric part is used. Statics also judges
    /// stability by it.
    fn stiffness(&self, _at: &Corners<N>) -> Blocks<N> {
        [[Mat3::zeros(); N]; N]
    }

    /// Checks the parameters.
    fn validate(&self, _nodes: &Nodes) -> Result<(), BadValue> {
        Ok(())
    }

    /// A copy, such as `Some(self.clone())`. A clone of a simulation shares its terms, and copies one when that has to change:
    /// in `term_mut`. Without a copy, that is an error while the term is shared.
    fn duplicate(&self) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

/// The kind of an [`Elements`](crate::Elements) term of [`Load`] elements.
#[derive(Debug)]
pub enum ByLoad<const N: usize> {}

impl<E: Load<N>, const N: usize> Element<ByLoad<N>> for E {
    const TERM_NAME: &'static str = E::NAME;
    const ARITY: usize = N;
    const TERM_CONVEXITY: Convexity = E::CONVEXITY;

    fn write_stencil(&self, points: &mut [Point]) {
        points.copy_from_slice(&self.points());
    }

    fn check_parameters(&self, nodes: &Nodes) -> Result<(), BadValue> {
        self.validate(nodes)
    }

    fn duplicate_element(&self) -> Option<Self> {
        self.duplicate()
    }

    fn write_energy(&self, pose: &Pose, e: usize, output: &mut Output) {
        let (points, lagged) = (self.points(), pose.lagged());
        let (at, velocities) = (lagged.corners(points), points.map(|point| lagged.velocity(point)));
        let (stiffness, mut hessian) = (self.stiffness(&at), self.resistance(&at, &velocities));
        for (i, row) in hessian.iter_mut().enumerate() {
            for (j, block) in row.iter_mut().enumerate() {
                *block =
                    0.5 * (stiffness[i][j] + stiffness[j][i].transpose()) + pose.rate() * *block;
            }
        }
        let forces = self.forces(&at, &velocities);
        let lead = points.map(|point| pose.displacement(point) - lagged.displacement(point));
        let loss: [Vec3; N] = from_fn(|i| (0..N).map(|j| hessian[i][j] * lead[j]).sum());
        let value = || (0..N).map(|i| (0.5 * loss[i] - forces[i]).dot(&lead[i])).sum();
        output.write(e, value, || from_fn(|i| loss[i] - forces[i]), || hessian);
    }

    fn reads_lagged(&self, _: &Pose) -> bool {
        true
    }
}
