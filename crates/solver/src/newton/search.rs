//! The search along the Newton direction `d`: backtracking, on a curve, and past the full step.

use std::mem::swap;

use super::{Newton, Workspace};
use crate::report::timed;
use crate::{Error, Method, Timings};

/// Armijo's test: the share of the decrease promised by the slope that a move must deliver.
const SUFFICIENT: f64 = 1e-4;

/// A move that delivers this share is not pulled back further. A quadratic would give one half.
const AMPLE: f64 = 0.4;

/// Nor is one whose last pull-back gained less than this share, or that is uphill by this many such gains.
const SLIGHT: f64 = 0.05;
const HOPELESS: f64 = 3.0;

/// Near a fold a refined direction can be far too long. After a rise of this many times the promised
/// decrease, half of it would not do either.
const FAR_UP: f64 = 3.0;

/// The share of the promised decrease that changes of the objective must resolve.
const RESOLUTION: f64 = 1e-2;

const MOST_BACKTRACKS: usize = 60;
const MOST_PULL_BACKS: usize = 6;

/// The step sizes beyond 1 that are worth another attempt.
const LONGER: std::ops::RangeInclusive<f64> = 1.4..=8.0;

/// What a search did.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// The multiple of the direction that was taken; zero if no point was lower.
    pub size: f64,
    /// The share of the decrease promised by the slope that the full step delivered, if it passed.
    pub delivered: f64,
    /// The multiple that roving terms left room for, up to 1.
    pub room: f64,
}

impl Newton<'_> {
    /// Moves the displacement to a lower point, if it finds one.
    pub(super) fn search(&mut self, refined: bool) -> Result<Stride, Error> {
        let mut size = self.propose()?;
        let slope = self.space.gradient.dot(&self.space.direction);
        let room = if self.objective.roves() && size > 0.0 { size } else { 1.0 };
        for _ in 0..MOST_BACKTRACKS {
            if slope >= 0.0 || size == 0.0 {
                break;
            }
            let change = self.attempt(size, slope)?;
            if change <= SUFFICIENT * size * slope {
                swap(&mut self.space.best, &mut self.space.trial);
                let delivered = if size == 1.0 { change / slope } else { 0.0 };
                if size == 1.0 && self.settings.method == Method::CarriedStress {
                    size = self.lengthen(slope, change)?;
                }
                swap(&mut self.space.displacement, &mut self.space.best);
                return Ok(Stride { size, delivered, room });
            }
            size /= if refined && change > -FAR_UP * size * slope { 4.0 } else { 2.0 };
            size = self.allowed(size);
        }
        Ok(Stride { size: 0.0, delivered: 0.0, room })
    }

    /// The matrix is too stiff wherever compression was left out of it, so when the full step
    /// fell further than predicted, this tries the bottom of the parabola through it.
    fn lengthen(&mut self, slope: f64, change: f64) -> Result<f64, Error> {
        let curvature = change - slope;
        let bottom = if curvature > 0.0 { -slope / (2.0 * curvature) } else { f64::INFINITY };
        let size = self.allowed(bottom.min(*LONGER.end()));
        if LONGER.contains(&size) && self.attempt(size, slope)? < change {
            swap(&mut self.space.best, &mut self.space.trial);
            return Ok(size);
        }
        Ok(1.0)
    }

    /// Puts the trial point at `size` along the curve, and returns the change of the objective. The
    /// stresses must have been predicted for the direction.
    pub(super) fn attempt(&mut self, size: f64, slope: f64) -> Result<f64, Error> {
        let promised = size * slope;
        self.aim(size);
        let mut change = self.assess(promised);
        swap(&mut self.space.trial, &mut self.space.candidate);
        for _ in 0..if self.is_curved() { MOST_PULL_BACKS } else { 0 } {
            self.pull_back(size)?;
            let pulled = self.assess_if_clear(promised);
            if pulled >= change {
                break;
            }
            let gain = change - pulled;
            change = pulled;
            swap(&mut self.space.trial, &mut self.space.candidate);
            let stalled = gain < -SLIGHT * promised || change > HOPELESS * gain;
            if change <= AMPLE * promised || stalled {
                break;
            }
        }
        Ok(change)
    }

    /// Sets the candidate to `y - H⁻¹ Jᵀ K (c(y) - c - size J d)` for the trial point `y`, which
    /// takes its strains back to what the linear model predicted.
    fn pull_back(&mut self, size: f64) -> Result<(), Error> {
        let Workspace { assembly, system, displacement, trial, candidate, .. } = &mut *self.space;
        timed(&mut self.log.timings.search, || {
            assembly.linearisation_error(&self.objective, displacement, size, candidate);
        });
        system.cancel(&assembly.unknowns, candidate, self.log)?;
        candidate.axpby(1.0, 1.0, trial);
        candidate.follow_nodes(self.objective.nodes);
        Ok(())
    }

    /// Sets the candidate to `size` along the straight direction.
    pub(super) fn aim(&mut self, size: f64) {
        let Workspace { displacement, direction, candidate, .. } = &mut *self.space;
        candidate.copy_from_slice(displacement);
        candidate.axpby(1.0, size, direction);
    }

    /// The largest step size, up to `size`, that the terms allow along the straight direction.
    pub(super) fn allowed(&mut self, size: f64) -> f64 {
        self.aim(size);
        size * self.step_limit()
    }

    /// The fraction of the way to the candidate that the terms allow.
    pub(super) fn step_limit(&mut self) -> f64 {
        let Workspace { displacement, candidate, .. } = &*self.space;
        let Timings { collision, search, .. } = &mut self.log.timings;
        let phase = if self.objective.roves() { collision } else { search };
        timed(phase, || self.objective.step_limit(displacement, candidate))
    }

    /// The change of the objective from the present displacement to the candidate.
    pub(super) fn assess(&mut self, promised: f64) -> f64 {
        let Workspace { assembly, displacement, candidate, halfway, .. } = &mut *self.space;
        let unlisted = timed(&mut self.log.timings.collision, || {
            self.objective.ask_roving(candidate, |term, pose| term.unlisted_energy(pose))
        });
        let listed = timed(&mut self.log.timings.search, || {
            halfway.copy_from_slice(displacement);
            halfway.axpby(0.5, 0.5, candidate);
            assembly.change(
                &self.objective,
                [displacement, halfway, candidate],
                -RESOLUTION * promised,
            )
        });
        unlisted.into_iter().fold(listed, |sum, energy| sum + energy)
    }

    fn assess_if_clear(&mut self, promised: f64) -> f64 {
        if self.step_limit() < 1.0 { f64::INFINITY } else { self.assess(promised) }
    }

    fn is_curved(&self) -> bool {
        self.settings.method == Method::CarriedStress && self.space.assembly.has_strains()
    }
}
