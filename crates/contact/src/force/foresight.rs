//! What a direction says of the forces at its end.
//!
//! A barrier is a fraction of a millimetre wide and a move may be centimetres long, so most pairs that stop a
//! move did not act at its start. Finding them one at a time would take an iteration each. So every pair that a
//! direction runs into is listed with a guess of its force, which gives it a stiffness in the next matrix
//! while it is still far off. Each direction then corrects the forces. The gradient is always the true one.

use std::array::from_fn;
use std::collections::BTreeMap;

use rayon::prelude::*;
use tautcloth_core::{Curvature, Pose};

use super::firmness::mass;
use super::roving::Near;
use super::steering::Stop;
use super::touch::{Memory, Touch};
use super::{Contacts, GRAIN};
use crate::geometry::{Corners, Nearest};
use crate::scene::Pair;

/// The forces between two objects have come true if they changed by less than this share in all.
const SETTLED: f64 = 1e-2;

/// Steering aims to leave this share of a gap, or of the barrier's width, and is content with this much less.
const AIM: f64 = 0.6;
const SPARE: f64 = 0.25;

/// What the last direction predicts.
#[derive(Clone, Debug, Default)]
pub(super) struct Foresight {
    /// For each touch, and then for the other pairs that it runs into.
    pub memories: Vec<Memory>,
    /// Whether it changes the forces between some two objects too much to be the last.
    pub is_doubtful: bool,
}

impl Contacts {
    /// The gaps that steering is to keep open: those of the touches, and those that are in the way.
    pub(super) fn stops(&self, pose: &Pose) -> (Vec<Pair>, Vec<Stop>) {
        let world = &*self.world;
        let stop = |touch: &Touch| {
            let (local, Touch { memory, barrier, .. }) = (self.local(touch, pose), touch);
            let left = (local.gap * barrier.width).min(barrier.width);
            let inertia = mass(world, &memory.pair, pose) * pose.rate().powi(2);
            let stop = Stop {
                stencil: touch.stencil.clone(),
                opening: local.opening(),
                room: local.gap * barrier.width - AIM * left,
                spare: SPARE * left,
                stiffness: (local.stiffness(Curvature::Carried) + inertia)
                    .max(1e-3 * memory.firmness / barrier.width),
            };
            (memory.pair, stop)
        };
        let unlisted =
            self.near.par_iter().with_min_len(GRAIN).filter(|near| near.listed.is_none());
        let unlisted =
            unlisted.filter(|near| near.clear < 1.0 || self.steering_force(&near.pair) != 0.0);
        let unlisted = unlisted.map(|&Near { pair, .. }| {
            let nearest = Nearest::of(pair.kind, &world.corners(&pair, pose));
            stop(&Touch::new(world, self.newcomer(pair, &nearest, pose), self.slip, pose))
        });
        self.touches.par_iter().with_min_len(GRAIN).map(stop).chain(unlisted).unzip()
    }

    /// The forces after a move between two `poses`, which must be that of the last sweep.
    pub(super) fn look_ahead(&self, poses: [&Pose; 2]) -> Foresight {
        let predictions =
            self.touches.par_iter().with_min_len(GRAIN).map(|touch| self.predict(touch, poses));
        let (mut memories, doubts): (Vec<Memory>, Vec<f64>) = predictions.unzip();

        let in_the_way = |near: &&Near| {
            near.clear < 1.0 || (near.listed.is_none() && self.steering_force(&near.pair) > 0.0)
        };
        let blockers = self.near.par_iter().with_min_len(GRAIN).filter(in_the_way);
        let blockers = blockers.map(|near| (near.listed, self.guess(near, &memories, poses)));
        for (listed, memory) in blockers.collect::<Vec<_>>() {
            match listed {
                Some(at) => memories[at as usize] = memory,
                None => memories.push(memory),
            }
        }

        let mut sums = BTreeMap::<[u32; 2], [f64; 2]>::new();
        for ((memory, doubt), touch) in memories.iter().zip(doubts).zip(&self.touches) {
            let [doubts, forces] = sums.entry(memory.pair.objects).or_default();
            *doubts += doubt;
            *forces += touch.fade * memory.force + SETTLED * memory.firmness;
        }
        let has_settled = sums.values().all(|[doubts, forces]| *doubts <= SETTLED * forces);
        Foresight { memories, is_doubtful: !has_settled }
    }

    /// The linear model's forces for a touch, and how far its present ones are from true by that, in N.
    fn predict(&self, touch: &Touch, poses @ [from, to]: [&Pose; 2]) -> (Memory, f64) {
        let (local, Touch { memory, barrier, friction, .. }) = (self.local(touch, from), touch);
        let opening = local.nearest.opening(&self.moves(&memory.pair, poses));
        let force = barrier.force(local.gap) - barrier.secant(local.gap, memory.force) * opening;
        let force = (force + self.steering_force(&memory.pair)).max(0.0);
        let change = local.rate
            * touch.stencil.rub(|point| to.displacement(point) - from.displacement(point));
        let drag = friction.predict(local.slip, memory.drag, friction.slip(change));

        // Friction is in doubt where it sticks beyond its limit, and where that limit trails the force.
        let excess =
            if local.slip.norm() < friction.creep { (drag.norm() - 1.0).max(0.0) } else { 0.0 };
        let trails = !self.is_held && friction.limit > 0.0;
        let trailing = if trails {
            touch.fade * (memory.gripping(self.outside) / memory.grip - 1.0).abs()
        } else {
            0.0
        };
        let doubt =
            touch.fade * (force - memory.force).abs() + friction.limit * (excess + trailing);
        (Memory { force, drag: drag / drag.norm().max(1.0), ..*memory }, doubt)
    }

    /// The force of a pair that is in the way: the `predicted` one, or else what would stop its mass.
    fn guess(
        &self,
        &Near { pair, listed, .. }: &Near,
        predicted: &[Memory],
        poses: [&Pose; 2],
    ) -> Memory {
        let (world, from) = (&*self.world, poses[0]);
        let nearest = Nearest::of(pair.kind, &world.corners(&pair, from));
        let memory = match listed {
            Some(at) => predicted[at as usize],
            None => Memory {
                force: self.steering_force(&pair).max(0.0),
                ..self.newcomer(pair, &nearest, from)
            },
        };
        if memory.force > 0.0 {
            return memory;
        }
        let (barrier, opening) =
            (memory.barrier(world), nearest.opening(&self.moves(&pair, poses)));
        let depth = barrier.core + barrier.width - nearest.distance - opening;
        let push = mass(world, &pair, from) * from.rate().powi(2) * depth;
        Memory { force: push.max(memory.firmness), ..memory }
    }

    fn moves(&self, pair: &Pair, poses: [&Pose; 2]) -> Corners {
        let [from, to] = poses.map(|pose| self.world.corners(pair, pose));
        from_fn(|corner| to[corner] - from[corner])
    }

    fn steering_force(&self, pair: &Pair) -> f64 {
        let first = self.steered.partition_point(|it| it.0 < *pair);
        self.steered[first..].iter().take_while(|it| it.0 == *pair).map(|it| it.1).sum()
    }
}
