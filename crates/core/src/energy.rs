//! Elements whose derivatives are written by hand.

use crate::{BadValue, Blocks, Convexity, Element, Nodes, Output, Point, Pose, Vec3};

/// The energy of one element of `N` points, with derivatives written by hand.
///
/// Put such elements in an [`Elements`](crate::Elements) to make a term, and test it with
/// [`check_derivatives`](crate::check_derivatives).
pub trait Energy<const N: usize>: Send + Sync + 'static {
    /// The term's name in reports and errors.
    const NAME: &'static str;

    /// What is known about the Hessian.
    const CONVEXITY: Convexity = Convexity::Unknown;

    /// The points whose positions the other methods receive.
    fn points(&self) -> [Point; N];

    /// The energy in J, from positions in m.
    fn value(&self, x: &[Vec3; N]) -> f64;

    /// The derivative of the energy by each point, in N: the opposite of the force.
    fn gradient(&self, x: &[Vec3; N]) -> [Vec3; N];

    /// The derivative of gradient `i` by point `j` at `[i][j]`, in N/m.
    fn hessian(&self, x: &[Vec3; N]) -> Blocks<N>;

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

/// The kind of an [`Elements`](crate::Elements) term of [`Energy`] elements.
#[derive(Debug)]
pub enum ByHand<const N: usize> {}

impl<E: Energy<N>, const N: usize> Element<ByHand<N>> for E {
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

    #[inline]
    fn write_energy(&self, pose: &Pose, e: usize, output: &mut Output) {
        let x = pose.corners(self.points()).positions();
        output.write(e, || self.value(&x), || self.gradient(&x), || self.hessian(&x));
    }
}
