//! The derivative checker.
//!
//! Each element is differenced alone, on its own scale. That keeps the cost linear in the mesh,
//! and keeps a stiff element from drowning a mistake in a soft one.

mod difference;
mod element;
mod report;

use rayon::prelude::*;

use crate::{Error, Nodes, Pose, Term, validate};
use element::Inspector;
pub use report::{CheckReport, Fault, Mismatch};

/// Each task copies the pose, so their number must not grow with the mesh.
const MOST_TASKS: usize = 16;
const FEWEST_ELEMENTS_A_TASK: usize = 64;

/// Checks the derivatives of `term` against finite differences.
///
/// It compares the gradient with the value and the Hessian with the gradient, and looks for
/// asymmetry, for entries left out of the Hessian and for points left out of a stencil. Each
/// element is tested where it is, and twice more with its points moved by a tenth of its size,
/// since many mistakes vanish at rest. Step sizes are automatic.
///
/// A mistake gives [`Error::WrongDerivative`], for the first element that has one.
pub fn check_derivatives(term: &dyn Term, nodes: &Nodes) -> Result<CheckReport, Error> {
    validate(term, nodes)?;
    nodes.at_present(|pose| check_terms(&[term], pose))
}

/// [`check_derivatives`] for valid terms at any pose.
pub fn check_terms(terms: &[&dyn Term], pose: &Pose) -> Result<CheckReport, Error> {
    let elements: Vec<(&dyn Term, usize)> = (terms.iter())
        .flat_map(|&term| (0..term.element_count(pose.nodes())).map(move |element| (term, element)))
        .collect();
    let share = elements.len().div_ceil(MOST_TASKS).max(FEWEST_ELEMENTS_A_TASK);
    let reports: Vec<Result<CheckReport, Error>> = elements
        .par_chunks(share)
        .map(|task| {
            let mut inspector = Inspector::new(task[0].0, pose);
            task.iter().map(|&(term, element)| inspector.check(term, element)).sum()
        })
        .collect();
    reports.into_iter().sum()
}
