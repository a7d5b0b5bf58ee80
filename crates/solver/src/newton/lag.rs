//! Brings the held pose up to the solution, for forces that have no potential.
//!
//! With the pose held at `y`, the solution is about `Φ(y) = x - H⁻¹ g(x; y)`, which costs one solve
//! with the factor in hand. The fixed point of `Φ` is Newton's step for the true, unsymmetric
//! system. Plain iteration would miss it once wind crosses more than a triangle in a step.

use tautcloth_core::Slots;

use super::Newton;
use super::anderson::Anderson;
use crate::Error;

const MOST_GUESSES: usize = 30;

/// A guess is good enough when it leaves this share of the first error, or of the tolerance.
const ENOUGH: f64 = 1e-2;

/// `Φ` is trusted for moves of up to this share of an object's size.
const TRUSTED: f64 = 0.1;

impl Newton<'_> {
    /// After a minimisation, the pose to hold next, and whether the solution already stands.
    pub fn catch_up(&mut self) -> Result<(Slots, bool), Error> {
        let solved = self.space.shift.clone();
        let pose = self.objective.pose(&solved);
        if !self.objective.terms.iter().any(|term| term.lags(&pose)) {
            return Ok((solved, true));
        }
        let first = self.holding(&solved, |newton| {
            newton.respond()?;
            let progress = newton.measure_progress();
            if progress.is_within_tolerance() || progress.at_rounding_level {
                // The move is within tolerance, but leaving it out would cost an order.
                newton.search()?;
                newton.space.assembly.carry_stress(1.0);
                return Ok(None);
            }
            Ok::<_, Error>(Some(progress))
        })?;
        match first {
            None => Ok((self.space.shift.clone(), true)),
            Some(first) if first.reach > TRUSTED => Ok((solved, false)),
            Some(first) => Ok((self.find_fixed_point(&solved, first.error), false)),
        }
    }

    /// Needs the direction to be `Φ(solved) - solved`.
    fn find_fixed_point(&mut self, solved: &Slots, first_error: f64) -> Slots {
        let (mut anderson, mut guess) = (Anderson::default(), solved.clone());
        let mut best = (f64::INFINITY, solved.clone());
        for _ in 0..MOST_GUESSES {
            let mut image = solved.clone();
            image.mix(1.0, 1.0, &self.space.direction);
            if self.measure_progress().reach > TRUSTED {
                break;
            }
            self.space.direction.copy_from_slice(&image);
            self.space.direction.mix(1.0, -1.0, &guess);
            let error = self.measure_progress().error;
            if error < best.0 {
                best = (error, guess);
            }
            guess = anderson.next(self.space.direction.clone(), image);
            if error < ENOUGH * first_error.max(1.0) {
                return guess;
            }
            // A guess may lie where a term is not defined. The best so far still stands.
            if !matches!(self.holding(&guess, |newton| newton.respond()), Ok(true)) {
                break;
            }
        }
        best.1
    }

    /// Sets the direction to `-H⁻¹ g` with the factor in hand; false if it is not finite.
    fn respond(&mut self) -> Result<bool, Error> {
        self.evaluate(None)?;
        self.find_direction()
    }

    fn holding<T>(&mut self, held: &Slots, work: impl FnOnce(&mut Newton) -> T) -> T {
        let (objective, settings, goal) = (&self.objective.holding(held), self.settings, self.goal);
        work(&mut Newton { objective, settings, goal, space: self.space, log: self.log })
    }
}
