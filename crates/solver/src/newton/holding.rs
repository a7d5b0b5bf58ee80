//! The remedy for a search that friction leads in circles.
//!
//! Friction follows the normals and the forces that each move changes, so the objective is a new one in each
//! iteration, and may never settle. Held still, it is one function that the search must bring to a minimum.
//! The first time, that only gives a better start. Later it is the answer, if friction has stayed faithful.

use super::Newton;
use super::convergence::Watch;
use crate::Stop;

/// Iterations without a new best, after which roving terms are lagged: the first time, and later.
const FIRST_PATIENCE: usize = 15;
const LATER_PATIENCE: usize = 6;

const MOST_HOLDS: usize = 5;

#[derive(Default)]
pub(super) struct Holding {
    is_held: bool,
    holds: usize,
}

impl Newton<'_> {
    /// Holds the roving terms if the search has stalled.
    pub(super) fn hold_if_stalled(&mut self, holding: &mut Holding, watch: &Watch) {
        let patience = if holding.holds == 0 { FIRST_PATIENCE } else { LATER_PATIENCE };
        if !holding.is_held && watch.stalls() >= patience {
            let held = self.objective.ask_roving(&self.space.displacement, |term, _| term.hold());
            holding.is_held = held.contains(&true);
            holding.holds += usize::from(holding.is_held);
        }
    }

    /// Lets them go. It returns what the `stop` is worth, which is nothing if the search is to go on.
    pub(super) fn let_go(&mut self, holding: &mut Holding, stop: Stop) -> Option<Stop> {
        if !(std::mem::take(&mut holding.is_held) && stop.is_solved()) {
            return Some(stop);
        }
        let faithful = self.objective.ask_roving(&self.space.displacement, |term, _| term.let_go());
        if holding.holds >= 2 && !faithful.contains(&false) {
            self.log.lagged += 1;
            return Some(stop);
        }
        self.relist(1.0);
        (holding.holds >= MOST_HOLDS).then_some(Stop::Circling)
    }
}
