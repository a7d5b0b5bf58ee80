//! What the solver needs of contact: a potential over an active set of pairs, and a limit on each move.

use std::any::Any;

use crate::{DofVector, Nodes, Point, Pose, SafeguardLog, Stage, Term, Vec3};

/// Replaces a gradient `g` by the move `-H⁻¹ g`, with the factor of Newton's matrix `H`.
pub type Solve<'a> = &'a mut dyn FnMut(&mut DofVector);

/// A potential whose elements are the active set: the contact pairs that act, or are predicted to.
///
/// The set changes after every move. A pair with fewer points than the arity repeats its last, with no derivatives there.
pub trait ContactSet: Term {
    /// The fraction of a straight move that is free of collisions, by continuous collision detection. The active set must be
    /// that of `from`.
    fn time_of_impact(&mut self, from: &Pose, to: &Pose) -> f64;

    /// Projects a `direction` onto the linearised gaps of the active pairs, and of the pairs that the last
    /// [`time_of_impact`](Self::time_of_impact) found in its way. It takes at most so many `solves`.
    fn project(&self, from: &Pose, direction: &mut DofVector, solve: Solve, solves: usize);

    /// Predicts the dual variables after the move of the last [`time_of_impact`](Self::time_of_impact). `gradient` is that of
    /// the whole objective at `from`.
    fn predict(&mut self, from: &Pose, to: &Pose, gradient: &DofVector);

    /// The energy in J of the pairs outside the active set, at a `pose` on the clear part of that move.
    fn inactive_energy(&self, pose: &Pose) -> f64;

    /// Moves the dual variables by `share` of the way to their prediction, and finds the active set at `pose`. Returns how far
    /// the prediction changed the contact forces, in multiples of their tolerance.
    fn update_active_set(&mut self, pose: &Pose, share: f64) -> f64;

    /// Makes the limits of friction follow the normal forces more slowly. If they do so already, it freezes them, with the normals
    /// and the points of contact, and returns true.
    fn calm_friction(&mut self, safeguards: &SafeguardLog) -> bool;

    /// Lets friction follow the normal forces again, and returns whether its frozen limits were within a `share` of the true ones.
    fn thaw_friction(&mut self, pose: &Pose, share: f64) -> bool;

    /// The points of each pair that opens at the velocities of `pose` faster than a stage of length `h` (s) resolves, with the
    /// work in J that its force does in that time. With a negative `h`, they are the pairs that close so fast.
    fn rebounds(&self, pose: &Pose, h: f64) -> Vec<(Vec<Point>, f64)>;

    /// A bound in W on the power that supports and obstacles give through the last forces, at the velocities of `pose`.
    fn most_power(&self, pose: &Pose) -> f64;

    /// Whether the straight move between two poses takes one object into another by more than a `share` of the smaller's size.
    /// Newton's iterations could then go round what they should hit.
    fn passes_through(&mut self, from: &Pose, to: &Pose, share: f64) -> bool;

    /// How far apart two sheets rest, in m.
    fn thickness(&self) -> f64;

    /// Whether any pair of materials has restitution.
    fn is_elastic(&self) -> bool;

    /// The fraction of a straight move of `dt` seconds after which a pair with restitution is about to hit.
    fn time_of_bounce(&mut self, from: &Pose, to: &Pose, dt: f64) -> f64;

    /// The velocities after the pairs with restitution that are about to hit at `pose` have bounced, if there are any.
    fn bounce(&mut self, pose: &Pose) -> Option<DofVector>;

    /// Makes ready for explicit steps, and returns whether [`impulses`](Self::impulses) can stand in for the potential.
    fn begin_impulses(&mut self) -> bool;

    /// Whether any pair bore a force in the last step.
    fn is_touching(&self) -> bool;

    /// The impulses for a run of explicit steps that lasts `dt` seconds, and is expected to stay near the straight move between
    /// two poses. `homes` has one of so many `groups` for each node. The result has the pairs within each group, and then those
    /// between groups. There is none if the move is too long.
    fn impulses(
        &mut self,
        poses: [&Pose; 2],
        dt: f64,
        homes: &[usize],
        groups: usize,
    ) -> Option<Vec<Box<dyn Impulses>>>;

    /// Whether the straight move that such a run has made with these `impulses` is free of collisions.
    fn is_clear(&mut self, poses: [&Pose; 2], impulses: &[Box<dyn Impulses>]) -> bool;

    /// Takes over the outcome of the `impulses` of a run of `dt` seconds that is accepted at its `end`.
    fn accept_impulses(&mut self, impulses: &[Box<dyn Impulses>], end: &Pose, dt: f64);

    /// Makes ready for implicit steps of the `nodes`, which take the share of the obstacles' paths that is `left`.
    fn end_impulses(&mut self, nodes: &Nodes, left: f64);

    /// All that [`settled`](Self::settled) needs of the pairs that press at the solution `pose` of a stage.
    fn solution(&self, pose: &Pose) -> Vec<f64>;

    /// The pairs of such a `solution`, near its `pose`.
    fn settled(&self, solution: &[f64], stage: &Stage, pose: &Pose) -> Box<dyn Settled>;

    /// The place that has no room left, if any. Where a rigid body `has_yielded`, gaps stay open and only the force shows it.
    fn squeeze(&self, nodes: &Nodes, has_yielded: bool) -> Option<Squeeze>;
}

/// The forces of some pairs as a function of the pose alone, with nothing lagged. The gradient is the opposite of those forces, and
/// the Hessian only a positive semidefinite part of their Jacobian.
///
/// Each pair also has a hold: the share of its limit that friction bears with no slip, which each stage leaves to the next.
pub trait Settled: Term {
    /// The distance in m over which the barriers change, and the slip over which friction sets in: in m/s, or in statics in m.
    fn scales(&self) -> [f64; 2];

    /// What tells the pair of an `element` from others, in any stage.
    fn key(&self, element: usize) -> [u32; 7];

    /// The hold that an `element` leaves at a `pose`.
    fn next_hold(&self, element: usize, pose: &Pose) -> Vec3;

    /// The derivative by an `element`'s own hold of `λ · g + weights · next hold`. `g` is its gradient at the first pose, and `λ`
    /// the displacement of the second.
    fn by_hold(&self, element: usize, poses: [&Pose; 2], weights: Vec3) -> Vec3;
}

/// A place where objects are pressed together with no way out.
#[derive(Clone, Debug)]
pub struct Squeeze {
    /// The names of the objects that press on each other there.
    pub objects: Vec<String>,
    /// The position, in m.
    pub position: Vec3,
}

/// Some pairs that may touch in a run of explicit steps. They act by changing velocities.
pub trait Impulses: Any + Send {
    /// The nodes of the pairs.
    fn nodes(&self) -> &[usize];

    /// The position in m and the velocity in m/s of each of those nodes, to be written before each step and read after it.
    fn motions(&mut self) -> &mut [[Vec3; 2]];

    /// The longest step in s in which no pair slides so far that its normal would mislead.
    fn longest_step(&self) -> f64;

    /// Changes the velocities so that no gap closes in the next `dt` seconds. It is the middle of this `step` of the run, from 0.
    fn resolve(&mut self, step: usize, dt: f64);
}
