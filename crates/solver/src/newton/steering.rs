//! The first move of a search, which roving terms bend round what is in its way, and learn from.

use tautcloth_core::{DofVector, Vec3};

use super::{Newton, Workspace};
use crate::Error;
use crate::report::timed;

const MOST_STEERINGS: usize = 2;

/// A direction with room for this share of it is left as it is.
const ROOMY: f64 = 0.9;

impl Newton<'_> {
    /// The largest step size, up to 1, that the terms allow along the direction, which it may change.
    pub(super) fn propose(&mut self) -> Result<f64, Error> {
        let mut size = self.allowed(1.0);
        if !self.objective.roves() {
            return Ok(size);
        }
        for _ in 0..MOST_STEERINGS {
            if size >= ROOMY {
                break;
            }
            self.space.halfway.copy_from_slice(&self.space.direction);
            self.steer()?;
            let is_downhill =
                self.is_late() || self.space.gradient.dot(&self.space.direction) < 0.0;
            let steered = if is_downhill { self.allowed(1.0) } else { 0.0 };
            if steered <= size {
                self.space.direction.copy_from_slice(&self.space.halfway);
                size = self.allowed(1.0);
                break;
            }
            size = steered;
            self.objective.ask_roving(&self.space.displacement, |term, _| term.keep_steering());
            self.predict_stress();
        }
        let Workspace { displacement, candidate, gradient, .. } = &*self.space;
        timed(&mut self.log.timings.collision, || {
            self.objective.ask_roving(displacement, |term, from| {
                term.foresee(from, &from.with_displacement(candidate), gradient)
            })
        });
        Ok(size)
    }

    fn steer(&mut self) -> Result<(), Error> {
        let Workspace { assembly, system, displacement, direction, .. } = &mut *self.space;
        let (nodes, mut outcome) = (self.objective.nodes, Ok(()));
        let mut respond = |vectors: &mut DofVector| {
            for (slot, vector) in vectors.iter_mut().enumerate() {
                *vector =
                    if slot < nodes.len() { nodes.free_part(slot, *vector) } else { Vec3::zeros() };
            }
            if outcome.is_ok() {
                outcome = system.cancel(&assembly.unknowns, vectors, self.log);
            }
            vectors.follow_nodes(nodes);
        };
        self.objective
            .ask_roving(displacement, |term, from| term.steer(from, direction, &mut respond));
        Ok(outcome?)
    }
}
