//! Follows the rigid laws through the rounds of a stage, and finds out those that cannot hold.

use tautcloth_core::{Penalty, Pose, Term};

use crate::Error;
use crate::assembly::Stresses;

/// A round that leaves more than this share of the penalty's give calls for a stiffer penalty.
const SLOW: f64 = 0.1;
const STIFFENING: f64 = 100.0;
const MOST_STIFFENINGS: usize = 3;

/// With the stiffest penalty, a round that leaves this share shows that no multiplier will do.
const STUCK: f64 = 0.5;

#[derive(Default)]
pub(super) struct Tightening {
    /// How far the penalties gave way in the last round, and in the one before if it is comparable.
    give: f64,
    give_before: f64,
    stiffenings: usize,
    /// The element that gave way most, and its error in m.
    worst: Option<(String, f64)>,
}

impl Tightening {
    /// Updates the multipliers, and says whether every rigid law holds.
    pub fn update(&mut self, terms: &mut [&mut dyn Term], pose: &Pose, stress: &Stresses) -> bool {
        (self.give_before, self.give, self.worst) = (self.give, 0.0, None);
        // Friction leaves forces undetermined, so beside it multipliers need never settle.
        let forces_wander = terms.iter().any(|term| term.roves());
        for (index, term) in terms.iter_mut().enumerate().filter(|(_, term)| term.is_rigid()) {
            let slack = term.update_multipliers(pose, stress.of_term(index));
            let unsettled = if forces_wander { slack.violated } else { slack.unsettled };
            if unsettled && slack.give >= self.give {
                (self.give, self.worst) =
                    (slack.give, Some((term.describe(slack.element), slack.error)));
            }
        }
        self.worst.is_none()
    }

    pub fn stiffen_if_slow(&mut self, penalties: &mut [Penalty]) -> Result<(), Error> {
        let left = if self.give_before > 0.0 { self.give / self.give_before } else { 0.0 };
        if left > SLOW && self.stiffenings < MOST_STIFFENINGS {
            penalties.iter_mut().for_each(|grip| grip.stiffness *= STIFFENING);
            (self.stiffenings, self.give) = (self.stiffenings + 1, 0.0);
        } else if left > STUCK {
            return self.violation().map_or(Ok(()), Err);
        }
        Ok(())
    }

    /// The error to report for a stage that has failed, if rigid laws were already in trouble.
    pub fn violation(&self) -> Option<Error> {
        let (subject, error) = self.worst.clone().filter(|_| self.stiffenings > 0)?;
        Some(Error::Violated { subject, error })
    }
}
