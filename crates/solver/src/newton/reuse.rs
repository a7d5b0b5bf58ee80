//! When an iteration can do with the factor of an earlier one.
//!
//! After a short move the matrix has hardly changed, unless the scene is so stiff that the slight turn
//! of its elements matters. That shows in the old factor's direction `d`: the objective then curves
//! along it far more or less than the factor has it, `dᵀA d` against `-gᵀd`.

use std::ops::Range;

use super::{Newton, Workspace};
use crate::Error;
use crate::report::timed;

/// The longest move, in multiples of the tolerance, after which the old factor is tried.
const SHORT: f64 = 40.0;

/// The most iterations in a row with one factor. It still has the stresses of the first.
const OLDEST: usize = 3;

/// The true curvature over the factor's. A fresh one leaves out compression, so it too can be near
/// zero.
const FAITHFUL: Range<f64> = 0.0..1.6;

pub(super) struct Reuse {
    /// The last move, and the longest that is worth a try, in multiples of the tolerance.
    moved: f64,
    short: f64,
    age: usize,
}

impl Default for Reuse {
    fn default() -> Self {
        Self { moved: f64::INFINITY, short: SHORT, age: 0 }
    }
}

impl Reuse {
    /// Takes in the last move, or `None` if its factor must not be used again.
    pub fn learn(&mut self, moved: Option<f64>) {
        self.moved = moved.filter(|&moved| moved > 0.0).unwrap_or(f64::INFINITY);
    }
}

impl Newton<'_> {
    /// Finds the direction with the factor in hand, and says whether it will do. Needs the present
    /// linearisation.
    pub(super) fn reuse_factor(&mut self, reuse: &mut Reuse) -> Result<bool, Error> {
        let age = std::mem::take(&mut reuse.age);
        if reuse.moved >= reuse.short || age >= OLDEST || !self.space.system.is_large() {
            return Ok(false);
        }
        let sound = self.find_direction()?;
        let Workspace { assembly, displacement, direction, gradient, trial, .. } = &mut *self.space;
        let phase = &mut self.log.timings.assembly;
        timed(phase, || assembly.multiply(&self.objective, [displacement, direction], trial));
        if sound && FAITHFUL.contains(&(-direction.dot(trial) / direction.dot(gradient))) {
            reuse.age = age + 1;
        } else {
            reuse.short = 0.5 * reuse.moved;
        }
        Ok(reuse.age > 0)
    }
}
