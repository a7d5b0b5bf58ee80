//! Terms whose elements come and go as the points move.

use crate::{DofVector, Nodes, Pose, Term};

/// A term that has too many possible elements to list, such as every pair of surfaces that could touch.
///
/// It lists those that act or are about to, and the solver has it list them anew after every move. An
/// element with fewer points than the arity repeats its last, with no derivatives there. Its elements do
/// not make one object of what they join.
pub trait Roving: Term {
    /// The fraction of a straight move that is safe, as [`Term::step_limit`] has it. The elements must
    /// have been listed at `from`.
    fn sweep(&mut self, from: &Pose, to: &Pose) -> f64;

    /// Bends the `direction` from `from`, which the last sweep found blocked, round what is in its way.
    /// `respond` replaces gradients by the moves that cancel them.
    fn steer(
        &mut self,
        from: &Pose,
        direction: &mut DofVector,
        respond: &mut dyn FnMut(&mut DofVector),
    );

    /// The last steering has helped, so the forces that it took are part of what the direction predicts.
    fn keep_steering(&mut self);

    /// The move of the last sweep is what Newton's method asks for, given the objective's `gradient`. The
    /// term predicts its forces at the end, and notes what is in the way.
    fn foresee(&mut self, from: &Pose, to: &Pose, gradient: &DofVector);

    /// The energy of the elements that are not listed, in J, at a pose on the safe part of the last sweep.
    fn unlisted_energy(&self, pose: &Pose) -> f64;

    /// Lists the elements at `pose`, which the solver has moved to, and takes on the `trusted` share of
    /// the forces that it foresaw. It says whether those have settled, without which a short move proves
    /// nothing.
    fn relist(&mut self, pose: &Pose, trusted: f64) -> bool;

    /// Holds still what follows the moves, such as the limit of friction, and says whether there is any.
    fn hold(&mut self) -> bool;

    /// Lets that follow again from the next listing, and says whether it has stayed near the truth.
    fn let_go(&mut self) -> bool;

    /// The work in J that its forces do, over a `time` at the velocities of `pose`, in throwing things apart
    /// faster than so long a step can follow.
    fn rebound(&self, pose: &Pose, time: f64) -> f64;

    /// What had no room left at the last listing, and where, if anything. A rigid body that `has_yielded`
    /// leaves the gaps open, and only the force tells.
    fn squeeze(&self, nodes: &Nodes, has_yielded: bool) -> Option<Squeeze>;
}

/// A place where things are pressed together with no way out.
#[derive(Clone, Debug)]
pub struct Squeeze {
    /// The names of the objects that press on each other there.
    pub objects: Vec<String>,
    /// In m.
    pub position: crate::Vec3,
}
