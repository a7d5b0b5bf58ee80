//! The derivative checker.
//!
//! Each element is differenced alone, on its own scale. That keeps the cost linear in the mesh,
//! and keeps a stiff element from drowning a mistake in a soft one.

mod difference;
mod element;
mod report;

use rayon::prelude::*;

use crate::{Error, Nodes, Pose, Slots, Term, validate};
use element::Inspector;
pub use report::{CheckReport, Fault, Mismatch};

/// Each task copies the pose, so their number must not grow with the mesh.
const MOST_TASKS: usize = 16;
const FEWEST_ELEMENTS_A_TASK: usize = 64;

/// Checks the derivatives of `term` against finite differences.
///
/// It compares the gradient with the value and the Hessian with the gradient, and looks for
/// asymmetry, for entries left out of the Hessian and for points left out of a stencil. Each
/// element is tested where it is, and again with its points moved by a twentieth of its size,
/// since many mistakes vanish at rest. Step sizes are automatic.
///
/// A mistake gives [`Error::WrongDerivative`], for the first element that has one.
pub fn check_derivatives(term: &dyn Term, nodes: &Nodes) -> Result<CheckReport, Error> {
    validate(term, nodes)?;
    let (start, shift) = (Slots::positions(nodes), Slots::zeros(nodes));
    check_term(term, &Pose::new(nodes, &start, &shift))
}

/// [`check_derivatives`] for a valid term at any pose.
pub fn check_term(term: &dyn Term, pose: &Pose) -> Result<CheckReport, Error> {
    let count = term.element_count(pose.nodes());
    let share = count.div_ceil(MOST_TASKS).max(FEWEST_ELEMENTS_A_TASK);
    let reports: Vec<Result<CheckReport, Error>> = (0..count.div_ceil(share))
        .into_par_iter()
        .map(|task| {
            let mut inspector = Inspector::new(term, pose);
            let elements = task * share..count.min((task + 1) * share);
            elements.map(|element| inspector.check(element)).sum()
        })
        .collect();
    reports.into_iter().sum()
}
