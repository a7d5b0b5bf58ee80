//! Preconditioned conjugate gradients on `A d = -g`, truncated at negative curvature as in the Newton-CG method (Nocedal and
//! Wright 2006).

use tautcloth_core::{DofVector, Solve};

use crate::ROUNDING;

pub(super) struct ConjugateGradients {
    /// The last search direction.
    pub heading: DofVector,
    residual: DofVector,
    product: DofVector,
}

impl ConjugateGradients {
    pub fn new(room: impl Fn() -> DofVector) -> Self {
        Self { heading: room(), residual: room(), product: room() }
    }

    /// Improves a `direction`, which must be the preconditioner's answer to the `gradient`. If it meets a heading `p` of negative
    /// curvature, it stops and returns `pᵀA p`.
    pub fn solve(
        &mut self,
        gradient: &DofVector,
        direction: &mut DofVector,
        rounds: usize,
        mut multiply: impl FnMut(&DofVector, &mut DofVector),
        precondition: Solve,
    ) -> Option<f64> {
        let Self { heading, residual, product } = self;
        residual.copy_from_slice(gradient);
        heading.copy_from_slice(direction);
        let first_descent = -residual.dot(heading);
        let mut descent = first_descent;
        for round in 1..=rounds {
            multiply(heading, product);
            let curvature = heading.dot(product);
            let length = descent / curvature.abs();
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            // Where the objective curves downward, the distance to the crest is still the scale of the move. After the first
            // round, going that far would spoil what has been gained.
            if round == 1 || curvature > 0.0 {
                direction.axpby(if round == 1 { 0.0 } else { 1.0 }, length, heading);
            }
            if curvature < 0.0 {
                return Some(curvature);
            } else if round == rounds {
                break;
            }
            residual.axpby(1.0, length, product);
            product.copy_from_slice(residual);
            precondition(product);
            let next_descent = -residual.dot(product);
            // A slight force can go far along a direction that the preconditioner takes for stiff, so only rounding is enough.
            if next_descent < ROUNDING * first_descent {
                break;
            }
            heading.axpby(next_descent / descent, 1.0, product);
            descent = next_descent;
        }
        None
    }
}
