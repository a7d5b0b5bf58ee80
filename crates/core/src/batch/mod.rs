//! A chunk of one term's elements as the solver works on it: evaluated once at a base pose, and then
//! asked many things about the model that it has there.

mod caps;
mod gauges;
mod group;
mod lawful;
mod plain;
mod stencils;
mod tangent;

use std::ops::Range;

use crate::{Mat3, Misfit, Pose, Term, Vec3};
pub use gauges::Gauges;
pub(crate) use group::set_jacobian;
pub use group::{GroupPose, Jacobian, Vectors};
pub(crate) use lawful::Lawful;
pub use plain::Plain;
pub use stencils::Stencils;

/// Which second derivatives go into the matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curvature {
    /// The true Hessian.
    Exact,
    /// The true Hessian, with the carried stress in place of the actual one.
    Unclamped,
    /// A positive semidefinite part of the true Hessian.
    Convex,
    /// A positive semidefinite part of the Hessian under the carried stress.
    Carried,
}

impl Curvature {
    /// Whether the matrix is positive semidefinite.
    pub fn is_clamped(self) -> bool {
        matches!(self, Self::Convex | Self::Carried)
    }

    /// Whether the matrix uses the carried stress.
    pub fn is_carried(self) -> bool {
        matches!(self, Self::Unclamped | Self::Carried)
    }
}

/// Some elements of a term, at a pose.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The term, which must be of the type that made the batch.
    pub term: &'a dyn Term,
    /// The first of the elements.
    pub first: usize,
    /// The points of the elements.
    pub stencils: &'a Stencils,
    /// Where the points are.
    pub pose: Pose<'a>,
}

impl View<'_> {
    /// The numbers of the elements.
    pub fn elements(&self) -> Range<usize> {
        self.first..self.first + self.stencils.elements()
    }
}

/// What a chunk adds up to: a number for each element, a vector for each of its different points, and a
/// block for each of its pairs.
#[derive(Debug, Default)]
pub struct Sums {
    /// The energy of each element, in J.
    pub values: Vec<f64>,
    /// The gradient at each point, in N.
    pub gradient: Vec<Vec3>,
    /// For each point, the sum of the magnitudes that went into its gradient.
    pub magnitudes: Vec<f64>,
    /// The block of the Hessian for each pair of points, in N/m.
    pub blocks: Vec<Mat3>,
}

/// The model of a chunk. Every method adds to the forces or sums that it is given, but for the values.
///
/// A law on a strain `c` has the Jacobian `J`, stress `s` and stiffness `K`, and carries a stress `t`.
/// The defaults are for other terms, which have none of these.
pub trait Batch: Send + Sync {
    /// The [pairs](Stencils::pairs) of a narrower matrix that can stand in for its Hessian in the factor, if it has one. It
    /// sums those blocks when its stencils are not [coupled](Stencils::is_coupled).
    fn narrow_pairs(&self) -> Option<&[[u16; 2]]> {
        None
    }

    /// Makes the pose the base. With a `curvature` it sums the blocks too.
    fn linearise(&mut self, view: View, curvature: Option<Curvature>, sums: &mut Sums);

    /// Sets the energy of each element at a trial pose.
    fn measure(&mut self, trial: View, values: &mut [f64]);

    /// Sets the energy of each element and adds the gradient, as the term itself has them. It needs no base, and may discard the one in hand.
    fn evaluate(&mut self, view: View, values: &mut [f64], gradient: &mut [Vec3]);

    /// Adds the gradient of the model at any pose, and keeps the base.
    fn gradient(&mut self, view: View, forces: &mut [Vec3]);

    /// Adds the Hessian at the base, with nothing clamped and under the predicted stress, times the
    /// displacement of `vector`.
    fn multiply(&mut self, base: View, vector: &Pose, forces: &mut [Vec3]);

    /// Adds the gradient at the base under the carried stress, which a stiff element gets right long
    /// before its actual one.
    fn carried_gradient(&mut self, base: View, forces: &mut [Vec3]);

    /// Predicts the stress `s + K J d`, where `d` is the displacement of the pose.
    fn predict_stress(&mut self, _direction: View) {}

    /// How far the predicted stresses of capped laws are from those laws, unless it has none.
    fn cap_misfit(&self) -> Option<Misfit> {
        None
    }

    /// Adds `Jᵀ K (c(trial) - c - size J d)` for the last trial and prediction: the force from the
    /// strain that the linear model did not predict.
    fn linearisation_error(&mut self, _base: View, _size: f64, _forces: &mut [Vec3]) {}

    /// Moves the carried stress by `fraction` of the way to the predicted one.
    fn carry_stress(&mut self, _fraction: f64) {}

    /// Appends the carried stress of each element.
    fn save_stress(&self, _stress: &mut Vec<f64>) {}

    /// Takes the carried stress of each element from the start of `stress`, or zero past its end.
    fn load_stress(&mut self, _stress: &[f64]) {}
}
