//! Newton's direction under forces that have no potential, and so no symmetric Jacobian.
//!
//! With the lagged configuration at `y`, the next iterate is `Φ(y) = x - H⁻¹ g(x; y)`, which costs one solve with the factor in
//! hand. The fixed point of `Φ` is Newton's step for the true system, and with `y` there it is a direction of descent. Leaving `y`
//! at `x` would diverge once wind crosses more than a triangle in a step. Anderson acceleration (Walker and Ni 2011) finds the
//! fixed point: on a linear map it is GMRES, so it converges where the plain iteration spirals outward.

use tautcloth_core::{DofVector, Solve};

use super::StageObjective;
use crate::newton::THRESHOLDS;
use crate::report::timed;

/// The share of the first residual that may be left, as in an inexact Newton method. The next iteration removes the rest.
const FORCING: f64 = 0.1;

/// A residual `Φ(y) - y`, and the image `Φ(y)`.
type Iterate = [DofVector; 2];

/// The vectors are kept from one direction to the next, so that only the first allocates them.
#[derive(Default)]
pub(crate) struct Anderson {
    now: Iterate,
    last: Iterate,
    /// Orthonormal changes of the residual, each with the change of the image that goes with it. The first `rank` are in use.
    changes: Vec<Iterate>,
    rank: usize,
    best: DofVector,
}

impl Anderson {
    fn restart(&mut self, x: &DofVector) {
        if self.changes.is_empty() {
            let room = || [x.clone(), x.clone()];
            *self = Self {
                now: room(),
                last: room(),
                changes: vec![room(); THRESHOLDS.inner_solves],
                rank: 0,
                best: x.clone(),
            };
        }
        self.rank = 0;
    }

    /// Writes the `next` point to try: the combination of the images so far whose residual is least.
    fn extrapolate(&mut self, is_first: bool, next: &mut DofVector) {
        let (known, spare) = self.changes.split_at_mut(self.rank);
        if let [change, ..] = spare
            && !is_first
        {
            (0..2).for_each(|part| change[part].set_along(&self.now[part], -1.0, &self.last[part]));
            remove(known, change);
            let length = change[0].dot(&change[0]).sqrt();
            change.iter_mut().flat_map(|part| part.iter_mut()).for_each(|vector| *vector /= length);
            self.rank += usize::from(length > 0.0);
        }
        (0..2).for_each(|part| self.last[part].copy_from_slice(&self.now[part]));
        remove(&self.changes[..self.rank], &mut self.now);
        next.copy_from_slice(&self.now[1]);
    }
}

/// Removes from an `iterate` the parts along the `known` changes.
fn remove(known: &[Iterate], iterate: &mut Iterate) {
    for change in known {
        let share = change[0].dot(&iterate[0]);
        iterate.iter_mut().zip(change).for_each(|(own, change)| own.axpby(1.0, -share, change));
    }
}

impl StageObjective<'_> {
    /// Moves the lagged configuration from `x` to near the fixed point, and the `gradient` and the `direction` with it.
    pub(super) fn lead_lagged_configuration(
        &mut self,
        x: &DofVector,
        gradient: &mut DofVector,
        direction: &mut DofVector,
        solve: Solve,
    ) {
        let Self { anderson, energy, assembly, lagging, work, .. } = self;
        let mut respond = |energy: &super::objective::Energy, direction: &mut DofVector| {
            let lags = |term: usize| lagging.get(term) == Some(&true);
            let is_defined = timed(&mut work.timings.assembly, || {
                assembly.linearise(energy.at(x), lags, None, gradient)
            })
            .is_ok();
            direction.copy_from_slice(gradient);
            solve(direction);
            is_defined
        };
        anderson.restart(x);
        anderson.best.copy_from_slice(x);
        let (mut least, mut enough) = (f64::INFINITY, None);
        for round in 0..=THRESHOLDS.inner_solves {
            let [residual, image] = &mut anderson.now;
            image.set_along(x, 1.0, direction);
            residual.set_along(image, -1.0, &energy.context.lagged);
            let error = residual.dot(residual).sqrt();
            if error <= *enough.get_or_insert(FORCING * error) {
                return;
            } else if error < least {
                least = error;
                anderson.best.copy_from_slice(&energy.context.lagged);
            }
            anderson.extrapolate(round == 0, &mut energy.context.lagged);
            // A guess may lie where a term is not defined. The best so far still stands.
            if round == THRESHOLDS.inner_solves || !respond(energy, direction) {
                break;
            }
        }
        energy.context.lagged.copy_from_slice(&anderson.best);
        respond(energy, direction);
    }
}
