//! Predicted contacts: what a direction says of the forces at its end, as in a primal-dual interior-point method.
//!
//! A barrier is a fraction of a millimetre wide and a move may be centimetres long, so most pairs that stop a
//! move did not act at its start. Finding them one at a time would take an iteration each. So every pair that a
//! direction runs into is listed with a guess of its force, which gives it a stiffness in the next matrix
//! while it is still far off. Each direction then corrects the forces. The gradient is always the true one.

use std::array::from_fn;
use std::collections::BTreeMap;

use rayon::prelude::*;
use tautcloth_core::{Curvature, Pose, Safeguard};

use super::friction::Following;
use super::pair::{ContactPair, Duals};
use super::projection::GapConstraint;
use super::set::{CLOSEST, Near};
use super::stiffness::mass;
use super::{Contacts, GRAIN};
use crate::geometry::{Corners, Nearest};
use crate::scene::Pair;
use crate::{NEGLIGIBLE, RESOLUTION};

/// What the last direction predicts.
#[derive(Clone, Debug, Default)]
pub(super) struct Prediction {
    /// For each contact pair, and then for the other pairs that it runs into.
    pub duals: Vec<Duals>,
    /// The most that it changes the forces between any two objects, in multiples of a negligible share of them.
    pub error: f64,
}

impl Contacts {
    /// The gaps that a projection is to keep open: those of the active set, and those that are in the way. Each is to keep a share
    /// midway between all of itself and the closest that a move may come.
    pub(super) fn gap_constraints(&self, pose: &Pose) -> Vec<GapConstraint> {
        let aim = 0.5 * (1.0 + CLOSEST);
        let world = &self.world;
        let constraint = |contact: &ContactPair| {
            let (local, ContactPair { dual, barrier, .. }) = (self.local(contact, pose), contact);
            let left = (local.gap * barrier.width).min(barrier.width);
            let inertia = mass(world, &dual.pair, pose) * pose.rate().powi(2);
            GapConstraint {
                stencil: contact.stencil.clone(),
                opening: local.opening(),
                room: local.gap * barrier.width - aim * left,
                spare: 0.25 * left,
                stiffness: (local.stiffness(Curvature::Carried) + inertia)
                    .max(RESOLUTION * dual.barrier_stiffness / barrier.width),
            }
        };
        let unlisted =
            self.near.par_iter().with_min_len(GRAIN).filter(|near| near.listed.is_none());
        let unlisted = unlisted.filter(|near| near.clear < 1.0);
        let unlisted = unlisted.map(|&Near { pair, .. }| {
            let nearest = Nearest::of(pair.kind, &world.corners(&pair, pose));
            constraint(&ContactPair::new(
                world,
                self.newcomer(pair, &nearest, pose),
                self.slip,
                pose,
            ))
        });
        self.active.par_iter().with_min_len(GRAIN).map(constraint).chain(unlisted).collect()
    }

    /// The forces after a move between two `poses`, which must be that of the last collision test.
    pub(super) fn look_ahead(&self, poses: [&Pose; 2]) -> Prediction {
        let predictions = self
            .active
            .par_iter()
            .with_min_len(GRAIN)
            .map(|contact| self.predict_duals(contact, poses));
        let (mut duals, doubts): (Vec<Duals>, Vec<f64>) = predictions.unzip();

        let in_the_way =
            |near: &&Near| near.clear < 1.0 && poses[0].fire(Safeguard::PredictedContacts);
        let blockers = self.near.par_iter().with_min_len(GRAIN).filter(in_the_way);
        let blockers = blockers.map(|near| (near.listed, self.guess(near, &duals, poses)));
        for (listed, dual) in blockers.collect::<Vec<_>>() {
            match listed {
                Some(at) => duals[at as usize] = dual,
                None => duals.push(dual),
            }
        }

        let mut sums = BTreeMap::<[u32; 2], [f64; 2]>::new();
        for ((dual, doubt), contact) in duals.iter().zip(doubts).zip(&self.active) {
            let [doubts, forces] = sums.entry(dual.pair.objects).or_default();
            *doubts += doubt;
            *forces += contact.mollifier * dual.force + NEGLIGIBLE * dual.barrier_stiffness;
        }
        let error = sums
            .values()
            .map(|[doubts, forces]| doubts / (NEGLIGIBLE * forces))
            .fold(0.0, f64::max);
        Prediction { duals, error }
    }

    /// The linear model's forces for a contact pair, and how far its present ones are from true by that, in N.
    fn predict_duals(&self, contact: &ContactPair, poses @ [from, to]: [&Pose; 2]) -> (Duals, f64) {
        let (local, ContactPair { dual, barrier, friction, .. }) =
            (self.local(contact, from), contact);
        let opening = local.nearest.opening(&self.moves(&dual.pair, poses));
        let force = barrier.force(local.gap) - barrier.secant(local.gap, dual.force) * opening;
        let force = force.max(0.0);
        let change = local.rate
            * contact.stencil.rub(|point| to.displacement(point) - from.displacement(point));
        let drag = friction.predict(local.slip, dual.drag, friction.slip(change));

        // Friction is in doubt where it sticks beyond its limit, and while that has yet to catch up.
        let excess =
            if local.slip.norm() < friction.creep { (drag.norm() - 1.0).max(0.0) } else { 0.0 };
        let lag = match self.following {
            Following::Relaxed => {
                (dual.capped_force(self.outside, from) - dual.friction_load).abs()
            }
            Following::AtOnce | Following::Frozen => 0.0,
        };
        let doubt =
            contact.mollifier * (force - dual.force).abs().max(lag) + friction.limit * excess;
        (Duals { force, drag: drag / drag.norm().max(1.0), ..*dual }, doubt)
    }

    /// The force of a pair that is in the way: the `predicted` one, or else what would stop its mass.
    fn guess(
        &self,
        &Near { pair, listed, .. }: &Near,
        predicted: &[Duals],
        poses: [&Pose; 2],
    ) -> Duals {
        let (world, from) = (&self.world, poses[0]);
        let nearest = Nearest::of(pair.kind, &world.corners(&pair, from));
        let dual = match listed {
            Some(at) => predicted[at as usize],
            None => self.newcomer(pair, &nearest, from),
        };
        if dual.force > 0.0 {
            return dual;
        }
        let (barrier, opening) = (dual.barrier(world), nearest.opening(&self.moves(&pair, poses)));
        let depth = barrier.core + barrier.width - nearest.distance - opening;
        let push = mass(world, &pair, from) * from.rate().powi(2) * depth;
        Duals { force: push.max(dual.barrier_stiffness), ..dual }
    }

    fn moves(&self, pair: &Pair, poses: [&Pose; 2]) -> Corners {
        let [from, to] = poses.map(|pose| self.world.corners(pair, pose));
        from_fn(|corner| to[corner] - from[corner])
    }
}
