//! The interface between energies and the solver: a whole batch of elements behind one call.

use std::any::Any;
use std::ops::Range;

use crate::fused::Fusion;
use crate::{Batch, ConstraintResidual, Error, Nodes, Output, Plain, Point, Pose, Pullback, Vec3};

/// The most points that one element may have.
pub const MAX_ARITY: usize = 256;

/// A potential energy that is a sum over elements, each of which depends on a few points.
///
/// This is the most general way to add an energy. [`Formula`](crate::Formula),
/// [`Energy`](crate::Energy), [`Elastic`](crate::Elastic) and [`Load`](crate::Load) need less code.
///
/// Evaluation is pure, and runs on several threads at once. A term with state of its own changes
/// it only in [`begin`](Self::begin), [`refresh`](Self::refresh) and [`accept`](Self::accept),
/// and implements [`save`](Self::save) and [`restore`](Self::restore) so that a failed step can
/// be undone.
pub trait Term: Any + Send + Sync {
    /// The name shown in reports and errors.
    fn name(&self) -> &str;

    /// The number of points of each element, from 1 to [`MAX_ARITY`].
    fn arity(&self) -> usize;

    /// The number of elements.
    fn element_count(&self, nodes: &Nodes) -> usize;

    /// Writes the points of `element`, all different, into `points`.
    ///
    /// Stencils may change between steps, and in `begin` and `refresh`. The solver notices.
    fn stencil(&self, element: usize, points: &mut [Point]);

    /// Writes the wanted parts of the energy of each of `elements`. The Hessian is the exact
    /// one, definite or not. Where the energy is not defined, its value is NaN or infinite.
    fn evaluate(&self, pose: &Pose, elements: Range<usize>, output: Output);

    /// Checks the parameters. It is called when the term is added, and before a step if the term or the nodes may have changed.
    fn validate(&self, _nodes: &Nodes) -> Result<(), Error> {
        Ok(())
    }

    /// The number by which errors name the element that is now at `element`.
    fn element_number(&self, element: usize) -> usize {
        element
    }

    /// What is known about the Hessian, so that the solver can skip work.
    fn convexity(&self) -> Convexity {
        Convexity::Unknown
    }

    /// The components of stress that each element carries, if it is a law on a strain. A capped part carries its own.
    #[doc(hidden)]
    fn strain_components(&self) -> usize {
        0
    }

    /// The solver's model of a chunk of the term's `elements`.
    #[doc(hidden)]
    fn batch(&self, _nodes: &Nodes, _elements: Range<usize>) -> Box<dyn Batch> {
        Box::new(Plain::default())
    }

    /// The term's fused kernels, if all its elements have one.
    #[doc(hidden)]
    fn fusion(&self) -> Option<Box<dyn Fusion + '_>> {
        None
    }

    /// The part of the energy that ties all the elements together, if there is one.
    #[doc(hidden)]
    fn rank_one(&self) -> Option<&dyn RankOne> {
        None
    }

    /// Whether an element may have fewer points than the arity. It then repeats its last, with no derivatives.
    #[doc(hidden)]
    fn is_padded(&self) -> bool {
        false
    }

    /// Whether the term is a constraint, which no finite stiffness can stand for.
    #[doc(hidden)]
    fn is_rigid(&self) -> bool {
        false
    }

    /// A constraint forgets its multipliers, so that redundant ones keep no stress among themselves.
    #[doc(hidden)]
    fn reset_multipliers(&mut self) {}

    /// A constraint takes the `stress` that a minimisation found as its multipliers.
    #[doc(hidden)]
    fn update_multipliers(&mut self, _pose: &Pose, _stress: &[f64]) -> ConstraintResidual {
        ConstraintResidual::default()
    }

    /// What the hooks of a step can change in the term.
    #[doc(hidden)]
    fn mutability(&self) -> Mutability {
        Mutability::Anything
    }

    /// Whether the term's forces at `pose` can depend on the velocities.
    #[doc(hidden)]
    fn reads_velocity(&self, _pose: &Pose) -> bool {
        true
    }

    /// For a law on a strain, adds the derivatives of `λ · g` by the inputs of a stage that its Hessian does not give. `g` is the
    /// gradient of some `elements` at the first pose, and `λ` the displacement of the second.
    #[doc(hidden)]
    fn pull_back(&self, _poses: [&Pose; 2], _elements: Range<usize>, _add: Pullback) {}

    /// Whether the term's forces depend on the earlier motion through its state, which no adjoint follows.
    #[doc(hidden)]
    fn remembers_motion(&self) -> bool {
        !self.save().is_empty()
    }

    /// Whether its energy becomes infinite at a limit. Explicit integrators refuse such a term.
    fn has_barrier(&self) -> bool {
        false
    }

    /// Whether it reads [`Pose::lagged`] in the stage of `pose`.
    fn lags(&self, _pose: &Pose) -> bool {
        false
    }

    /// The longest step that can follow the present motion, in s. A longer one is halved.
    fn longest_step(&self, _nodes: &Nodes) -> f64 {
        f64::INFINITY
    }

    /// The fraction of the straight move between two poses that is safe to take, from 0 to 1.
    /// Every move of the solver is limited by it.
    fn step_limit(&self, _from: &Pose, _to: &Pose) -> f64 {
        1.0
    }

    /// A stage of a step is about to be solved, starting at `pose`.
    fn begin(&mut self, _stage: &Stage, _pose: &Pose) {}

    /// A minimisation has converged at `pose`. The term updates whatever it kept fixed during that,
    /// such as a multiplier or a force with no potential, and says whether to minimise again.
    fn refresh(&mut self, _stage: &Stage, _pose: &Pose) -> Refresh {
        Refresh::Settled
    }

    /// The step is solved, and the nodes are about to move to `pose`.
    fn accept(&mut self, _stage: &Stage, _pose: &Pose) {}

    /// All the state that `begin`, `refresh` and `accept` can change.
    fn save(&self) -> Vec<f64> {
        Vec::new()
    }

    /// Returns to a state from [`save`](Self::save).
    fn restore(&mut self, _state: &[f64]) {}

    /// A copy, such as `Some(self.clone())`. A clone of a simulation shares its terms, and copies one when that has to change:
    /// in a step, since the hooks take `&mut self`, and in `term_mut`. Without a copy, those are errors while the term is shared.
    fn duplicate(&self) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

/// An energy `W(S)` of a sum `S` over all the elements of a term, such as the volume of a gas. Its elements have `W` to first order
/// about the lagged configuration. The rest, whose Hessian is `W'' ∇S ∇Sᵀ`, would fill a sparse matrix.
pub trait RankOne {
    /// Writes `∇S` on the nodes into a `gradient` of zeros, and returns `W''`.
    fn linearise(&self, pose: &Pose, gradient: &mut [Vec3]) -> f64;

    /// What `W` at a `pose` has beyond its first order, in J.
    fn remainder(&self, pose: &Pose) -> f64;
}

/// What [`Term::begin`], [`Term::refresh`] and [`Term::accept`] can change. The solver skips the checks that follow from it.
///
/// Unless it is `Anything`, the term reads no more of a pose than the positions and velocities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutability {
    /// The hooks do nothing.
    Nothing,
    /// They only count whole turns, which leaves the forces at the accepted pose as they were, bit for bit.
    Turns,
    /// They change only what [`Term::save`] returns.
    Memory,
    /// They may change stencils and parameters too.
    Anything,
}

impl dyn Term {
    /// The points of `element`.
    #[doc(hidden)]
    pub fn points_of(&self, element: usize) -> Vec<Point> {
        let mut points = vec![Point::Node(0); self.arity()];
        self.stencil(element, &mut points);
        if self.is_padded() {
            points.dedup();
        }
        points
    }

    /// Writes the points of all elements, one after another, into `points`.
    #[doc(hidden)]
    pub fn stencils(&self, nodes: &Nodes, points: &mut Vec<Point>) {
        points.resize(self.element_count(nodes) * self.arity(), Point::Node(0));
        for (element, stencil) in points.chunks_exact_mut(self.arity()).enumerate() {
            self.stencil(element, stencil);
        }
    }

    /// Names an element in an error: `term "spring", element 7 (node 3, node 4)`.
    pub fn describe(&self, element: usize) -> String {
        let points: Vec<_> = self.points_of(element).iter().map(Point::to_string).collect();
        let number = self.element_number(element);
        format!("term \"{}\", element {number} ({})", self.name(), points.join(", "))
    }
}

/// What is known about the Hessian of each element of a term, at every pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convexity {
    /// It is zero.
    Linear,
    /// It is positive semidefinite.
    Convex,
    /// It may be indefinite, so the solver clamps its negative eigenvalues at zero.
    Unknown,
}

/// The answer of [`Term::refresh`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refresh {
    /// What the term kept fixed is right, within its own tolerance.
    Settled,
    /// It was not, and has been updated.
    Changed,
}

/// One solve, or one evaluation of the forces, within a step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// The time at which the solved positions hold, in s.
    pub time: f64,
    /// The length of the step, or of its part if it was halved, in s. It is zero in statics.
    pub dt: f64,
    /// How much of the whole step lies behind the stage, up to 1. A change that was made between
    /// steps can be eased in by it.
    pub progress: f64,
    /// Whether it is an increment of statics, whose tethers are no real forces. It must leave no
    /// lasting mark, such as plastic strain. The equilibrium is accepted once more without it.
    pub provisional: bool,
}

impl Stage {
    #[doc(hidden)]
    pub fn new(time: f64, dt: f64, progress: f64) -> Self {
        Self { time, dt, progress, provisional: false }
    }
}

/// Checks that every element of `term` has distinct points that exist, and sound parameters.
pub fn validate(term: &dyn Term, nodes: &Nodes) -> Result<(), Error> {
    let arity = term.arity();
    let allowed = "from 1 to 256";
    crate::BadValue::require((1..=MAX_ARITY).contains(&arity), "arity", arity as f64, allowed)
        .map_err(|problem| problem.of(format_args!("term \"{}\"", term.name())))?;
    let count = term.element_count(nodes);
    let limit = (1 << 31) / (arity * arity);
    if count > limit {
        let what = format!("elements of term \"{}\"", term.name());
        return Err(Error::TooMany { what, count, limit });
    }
    let mut points = vec![Point::Node(0); arity];
    for element in 0..count {
        term.stencil(element, &mut points);
        let padding = points.windows(2).rev().take_while(|pair| pair[0] == pair[1]).count();
        let count = if term.is_padded() { arity - padding } else { arity };
        for (corner, &point) in points[..count].iter().enumerate() {
            nodes.require(point, || term.describe(element))?;
            if points[..corner].contains(&point) {
                return Err(Error::RepeatedPoint { subject: term.describe(element), point });
            }
        }
    }
    term.validate(nodes)
}
