//! Why a step was not taken. After any of these, the simulation is as it was before the step.

use crate::StepReport;

/// A step that was refused, cancelled or could not be solved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A node, a term, a setting or the step length is wrong.
    #[error(transparent)]
    Model(#[from] tautcloth_core::Error),
    /// The linear system is too large.
    #[error(transparent)]
    Sparse(#[from] tautcloth_sparse::Error),
    /// Even the shortest part of the step failed.
    #[error(
        "the step failed at {time} s: with dt = {dt} s the solver still {}, and node {node} was \
         furthest from converging; {}. The simulation is unchanged",
        report.stop,
        report.stop.remedy()
    )]
    #[non_exhaustive]
    NotConverged {
        /// When the part that failed began, in s.
        time: f64,
        /// Its length, in s.
        dt: f64,
        /// The node that was furthest from meeting the tolerances.
        node: usize,
        /// The work that was done, and why it stopped.
        report: Box<StepReport>,
    },
    /// The observer cancelled the step.
    #[error("the step was cancelled by its observer; the simulation is unchanged")]
    Cancelled,
    /// The solver's gradient or matrix is not the sum of the elements' parts.
    #[error(
        "the assembled {quantity} at node {node} is {assembled:e}, but its elements sum to \
         {expected:e}; make each term's output independent of how its elements are split into runs"
    )]
    #[non_exhaustive]
    WrongAssembly {
        /// `"gradient"` or `"Hessian"`.
        quantity: &'static str,
        /// The node of the row that differs.
        node: usize,
        /// The solver's entry.
        assembled: f64,
        /// The sum over the elements.
        expected: f64,
    },
}
