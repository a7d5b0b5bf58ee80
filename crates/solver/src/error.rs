//! Why a step was not taken. After any of these, the simulation is as it was before the step.

use std::fmt;

use tautcloth_core::{Rounded, Vec3};

use crate::{Integrator, StepReport};

/// A step that was refused, cancelled or could not be solved.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A node, a term, a setting or the step length is wrong. Users get this and the next unwrapped.
    #[doc(hidden)]
    #[error(transparent)]
    Model(#[from] tautcloth_core::Error),
    /// The linear system is too large.
    #[doc(hidden)]
    #[error(transparent)]
    Sparse(#[from] tautcloth_sparse::Error),
    /// Even the shortest part of the step failed, or the smallest increment of load.
    #[error(
        "{} the solver still {}, and node {node}, of {stiffness:.1e} N/m, was furthest from converging; \
         {}. The simulation is unchanged",
        if *dt > 0.0 {
            format!("the step failed at {} s: with dt = {dt:.2e} s", Rounded(*time))
        } else {
            "no equilibrium was found: with small increments of load".into()
        },
        report.stop,
        report.stop.remedy()
    )]
    #[non_exhaustive]
    NotConverged {
        /// When the part that failed began, in s.
        time: f64,
        /// Its length in s, or zero in statics.
        dt: f64,
        /// The node that was furthest from meeting the tolerances.
        node: usize,
        /// The largest diagonal entry of Newton's matrix at that node, in N/m.
        stiffness: f64,
        /// The work that was done, and why it stopped.
        report: Box<StepReport>,
    },
    /// Rods, joints or bodies cannot all hold, or not with finite forces.
    #[error(
        "{subject} cannot be held: it is off by {error:.1e} m, and its force grows without bound; \
         correct the lengths and fixed nodes that contradict it, or give a taut chain some slack"
    )]
    #[non_exhaustive]
    Violated {
        /// The element that was furthest from holding.
        subject: String,
        /// How far, in m.
        error: f64,
    },
    /// Things that are moved or held leave no room for what is between them.
    #[error(
        "at {} s there is no room between \"{}\" near ({:.4}, {:.4}, {:.4}) m; stop what moves \
         them sooner, make them thinner, or let them pass with `Contact::passing`. The simulation is \
         unchanged",
        Rounded(*time), objects.join("\" and \""), position.x, position.y, position.z
    )]
    #[non_exhaustive]
    Squeezed {
        /// The time that could not be reached, in s.
        time: f64,
        /// The names of the objects that press on each other there.
        objects: Vec<String>,
        /// Where, in m.
        position: Vec3,
    },
    /// The integrator cannot keep contact's guarantee.
    #[error(
        "{integrator} makes moves that no search vets, so things could pass through each other; with \
         contact use backward Euler, BDF2 or TR-BDF2"
    )]
    #[non_exhaustive]
    CannotCollide {
        /// The integrator of the settings.
        integrator: Integrator,
    },
    /// Statics found a load that nothing balances.
    #[error(
        "there is no equilibrium: about {force:.2e} N on the object of node {node} stays unbalanced \
         however far it moves; hold the object, or balance its loads"
    )]
    #[non_exhaustive]
    NoEquilibrium {
        /// The node that ran furthest.
        node: usize,
        /// The unbalanced force, in N.
        force: f64,
    },
    /// The integrator cannot take a part of the scene.
    #[error("{integrator} cannot treat {subject}, explicitly; leave it to an implicit integrator")]
    #[non_exhaustive]
    Unsupported {
        /// The integrator of the settings.
        integrator: Integrator,
        /// The term or node, and what about it.
        subject: String,
    },
    /// Explicit forces have made the motion grow without a cause.
    #[error(
        "{integrator} blew up by {} s with dt = {} s; start again with dt = {stable_dt:.2e} s, \
         which is stable for that long, or use an implicit integrator",
        Rounded(*time), Rounded(*dt)
    )]
    #[non_exhaustive]
    BlewUp {
        /// The integrator of the settings.
        integrator: Integrator,
        /// When the step that showed it began, in s.
        time: f64,
        /// The length of that step, in s.
        dt: f64,
        /// A step that is stable for the present stiffness and damping, in s. Explicit Euler and
        /// explicit midpoint have none without damping: at this one they at most double the energy
        /// of a vibration in a run of the same length.
        stable_dt: f64,
    },
    /// A run has no gradient, or none by some parameter.
    #[error("cannot differentiate {cause}")]
    #[non_exhaustive]
    NotDifferentiable {
        /// What is in the way, and the remedy.
        cause: String,
    },
    /// The observer cancelled the step.
    #[error("the step was cancelled by its observer; the simulation is unchanged")]
    Cancelled,
    /// The solver's gradient or matrix is not the sum of the elements' parts.
    #[error(
        "the assembled {quantity} at node {node} is {assembled:e}, but its elements sum to \
         {expected:e}; make each term's output independent of how its elements are split into chunks"
    )]
    #[non_exhaustive]
    WrongAssembly {
        /// `"gradient"`, `"Hessian"` or `"Hessian times a vector"`.
        quantity: &'static str,
        /// The node of the row that differs.
        node: usize,
        /// The solver's entry.
        assembled: f64,
        /// The sum over the elements.
        expected: f64,
    },
}

impl Error {
    #[doc(hidden)]
    pub fn not_differentiable(cause: impl Into<String>) -> Self {
        Self::NotDifferentiable { cause: cause.into() }
    }
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
