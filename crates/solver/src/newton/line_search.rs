//! Line searches: rules for choosing a step size from the values along a line.
//!
//! A new one implements [`LineSearch`]. `Method::options` in `settings.rs` chooses which one a step uses.
//!
//! Newton's method reads the size that a search returns. Under [`short_step`](super::thresholds::Thresholds::short_step) it damps the
//! matrix. Over 1 it does not count the move as converged. So a search that never
//! extrapolates can stop early beside a barrier; [`extrapolate`] adds that to any search.

use tautcloth_core::Safeguard;

use super::THRESHOLDS;

/// The objective along a direction of descent, as a function of the step size.
pub(crate) trait Line {
    /// The derivative at size zero, which is negative.
    fn slope(&self) -> f64;

    /// The largest safe size up to `size`. Call it before each [`evaluate`](Self::evaluate) but the first: it runs the collision
    /// detection that the evaluation depends on.
    fn feasible(&mut self, size: f64) -> f64;

    /// The change of the objective from size zero to `size`. It is infinite outside the objective's domain.
    fn evaluate(&mut self, size: f64) -> f64;

    /// Makes the point of the last evaluation the result. Call it at most once for each evaluation.
    fn keep(&mut self);

    /// Records that a `safeguard` is needed, and returns whether to apply it.
    fn fire(&self, safeguard: Safeguard) -> bool;
}

pub(crate) trait LineSearch: Sync {
    /// Searches from the size `first`, which is safe and at most 1. Returns the size of the point that it has
    /// [kept](Line::keep), or zero if it found no lower point.
    fn search(&self, line: &mut dyn Line, first: f64) -> f64;
}

/// Halves the step until it passes Armijo's test.
pub(crate) struct Backtracking;

/// Backtracking, which also tries another size if the full step fell much more or less than a quadratic would. A projected Hessian
/// is too stiff wherever it leaves out compression. Where it is too soft by half, full steps would swing to and fro.
pub(crate) struct Extrapolating;

/// The size that passes Armijo's test and its change of the objective, if there is one.
fn backtrack(line: &mut dyn Line, first: f64) -> Option<(f64, f64)> {
    let mut size = first;
    while size > f64::EPSILON * first {
        let change = line.evaluate(size);
        if change <= THRESHOLDS.sufficient_decrease * size * line.slope() {
            line.keep();
            return Some((size, change));
        }
        size = line.feasible(0.5 * size);
    }
    None
}

impl LineSearch for Backtracking {
    fn search(&self, line: &mut dyn Line, first: f64) -> f64 {
        backtrack(line, first).map_or(0.0, |(size, _)| size)
    }
}

impl LineSearch for Extrapolating {
    fn search(&self, line: &mut dyn Line, first: f64) -> f64 {
        backtrack(line, first).map_or(0.0, |(size, change)| extrapolate(line, size, change))
    }
}

/// Given the `size` that was kept and its `change` of the objective, keeps a longer or a shorter step if that is lower, and returns
/// the size.
fn extrapolate(line: &mut dyn Line, size: f64, change: f64) -> f64 {
    // The minimum of the parabola through the slope and the full step, as far as one line can be trusted.
    let minimum = -line.slope() / (2.0 * (change - line.slope()).max(0.0));
    let repays = |other: f64| other.max(other.recip()) >= THRESHOLDS.least_extrapolation;
    if size < 1.0 || !repays(minimum) {
        return size;
    }
    let other = line.feasible(minimum.min(THRESHOLDS.short_step.recip()));
    if repays(other)
        && line.evaluate(other) < change
        && (other < 1.0 || line.fire(Safeguard::Extrapolation))
    {
        line.keep();
        return other;
    }
    size
}
