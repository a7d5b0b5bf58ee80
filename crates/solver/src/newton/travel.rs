//! Supports that have been moved, and must reach their places without passing through anything.
//!
//! They start the stage with a displacement that puts them where they were, and have arrived when it is zero. Each
//! leg takes the free nodes along as the matrix has them respond, `d = -H⁻¹ H_s r` for the rest of the way
//! `r`, as far as the terms allow.

use std::mem::swap;

use tautcloth_core::{DofVector, Nodes, Vec3};

use super::{Newton, Workspace};
use crate::Error;
use crate::report::timed;

/// Supports are blocked after this many legs in a row that each cover less than this share of the way left.
const MOST_CRAWLS: usize = 8;
const CRAWL: f64 = 5e-3;

const MOST_BACKTRACKS: usize = 30;

#[derive(Default)]
pub(super) struct Travel {
    crawls: usize,
}

impl Travel {
    pub fn is_blocked(&self) -> bool {
        self.crawls >= MOST_CRAWLS
    }
}

/// The part of `displacement` that belongs to supports, at each node and anchor.
fn lateness(nodes: &Nodes, displacement: &DofVector) -> impl Iterator<Item = Vec3> {
    nodes.points().zip(displacement.iter()).enumerate().map(|(slot, (point, &displacement))| {
        if slot < nodes.len() {
            displacement - nodes.free_part(slot, displacement)
        } else if nodes.is_anchor(point) {
            displacement
        } else {
            Vec3::zeros()
        }
    })
}

impl Newton<'_> {
    pub(super) fn is_late(&self) -> bool {
        self.objective.roves()
            && lateness(self.objective.nodes, &self.space.displacement)
                .any(|late| late != Vec3::zeros())
    }

    /// Puts the supports of the trial point in their places.
    pub(super) fn bring_supports(&mut self) {
        let Workspace { trial, halfway, .. } = &mut *self.space;
        halfway.copy_from_slice(trial);
        let late = lateness(self.objective.nodes, halfway);
        trial.iter_mut().zip(late).for_each(|(displacement, late)| *displacement -= late);
    }

    /// Takes one leg, unless the matrix is singular.
    pub(super) fn travel(&mut self, travel: &mut Travel) -> Result<bool, Error> {
        let (nodes, matrix) = (self.objective.nodes, self.settings.method.curvature());
        self.linearise(matrix)?;
        if !self.factorise(matrix, 0.0)? {
            return Ok(false);
        }
        self.space.direction.fill(Vec3::zeros());
        self.predict_stress();

        let Workspace { assembly, system, displacement, direction, best: rest, .. } =
            &mut *self.space;
        rest.iter_mut().zip(lateness(nodes, displacement)).for_each(|(rest, late)| *rest = -late);
        rest.follow_nodes(nodes);
        let phase = &mut self.log.timings.assembly;
        timed(phase, || assembly.multiply(&self.objective, [displacement, rest], direction));
        system.cancel(&assembly.unknowns, direction, self.log)?;
        direction.axpby(1.0, 1.0, rest);
        direction.follow_nodes(nodes);

        let mut size = self.propose()?;
        for _ in 0..MOST_BACKTRACKS {
            self.aim(size);
            if self.assess(f64::NEG_INFINITY).is_finite() {
                swap(&mut self.space.displacement, &mut self.space.candidate);
                break;
            }
            size /= 2.0;
        }
        travel.crawls = if size < CRAWL { travel.crawls + 1 } else { 0 };
        self.relist(1.0);
        Ok(true)
    }
}
