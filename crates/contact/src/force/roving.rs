//! What the solver's search asks of contact.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use tautcloth_core::{DofVector, Nodes, Pose, Roving, Squeeze};

use super::barrier::Barrier;
use super::foresight::Foresight;
use super::local::Fade;
use super::steering::steer;
use super::touch::{Memory, Touch, parallel_limit};
use super::{Contacts, GRAIN, REACH};
use crate::broad::stays_beyond;
use crate::geometry::{Nearest, clear_fraction};
use crate::scene::Pair;

/// A move may close a gap to this share of what it was, or of the barrier's width.
const CLOSEST: f64 = 0.2;

/// Held friction is faithful if its limits between each two objects are within this share of the true ones,
/// give or take this share of all of them.
const FAITHFUL: f64 = 0.25;
const SLIGHT: f64 = 0.02;

/// A step follows a barrier if it crosses less than this share of it.
const RESOLVED: f64 = 0.25;

/// A gap below this leaves no room.
const SQUEEZED: f64 = 1e-3;

/// So does a force that would give the whole scene this acceleration, in m/s².
const CRUSHING: f64 = 1e6;

/// A pair that may come within reach during a move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Near {
    pub pair: Pair,
    /// Its place among the touches, if it is one.
    pub listed: Option<u32>,
    /// How much of the move is clear for it.
    pub clear: f64,
}

impl Roving for Contacts {
    fn sweep(&mut self, from: &Pose, to: &Pose) -> f64 {
        self.along.set(&self.world, [from, to]);
        if !self.along.is_finite() {
            self.near.clear();
            return 0.0;
        }
        let share = self.broad.cover(&self.world, &self.excused, &mut self.along);
        let (world, along) = (&*self.world, &self.along);
        let near = self.broad.candidates.par_iter().with_min_len(GRAIN).filter_map(|&pair| {
            let full = world.spacing_of(pair.objects);
            if stays_beyond(world, along, &pair, full.radii + REACH * full.thickness) {
                return None;
            }
            let listed = self.place_of(&pair);
            let [from, to] = along.corners(world, &pair);
            let (barrier, distance) = match listed.map(|at| &self.touches[at]) {
                Some(touch) => (touch.barrier, touch.distance),
                None => (Barrier::new(world.spacing(&pair), 0.0), f64::INFINITY),
            };
            let left = CLOSEST * (distance - barrier.core).min(barrier.width);
            let clear = clear_fraction(pair.kind, [&from, &to], barrier.core + left, 0.5 * left);
            Some(Near { pair, listed: listed.map(|at| at as u32), clear })
        });
        self.near = near.collect();
        share * self.near.iter().map(|near| near.clear).fold(1.0, f64::min)
    }

    fn steer(
        &mut self,
        from: &Pose,
        direction: &mut DofVector,
        respond: &mut dyn FnMut(&mut DofVector),
    ) {
        let (pairs, stops) = self.stops(from);
        let forces = steer(&stops, from, direction, respond);
        self.on_trial = pairs.into_iter().zip(forces).filter(|&(_, force)| force != 0.0).collect();
    }

    fn keep_steering(&mut self) {
        self.steered.append(&mut self.on_trial);
        self.steered.sort_by_key(|&(pair, _)| pair);
    }

    fn foresee(&mut self, from: &Pose, to: &Pose, gradient: &DofVector) {
        self.outside = self.largest_outside_force(from, gradient);
        self.foresight = self.look_ahead([from, to]);
        self.steered.clear();
    }

    fn unlisted_energy(&self, pose: &Pose) -> f64 {
        let world = &*self.world;
        let unlisted =
            self.near.par_iter().with_min_len(GRAIN).filter(|near| near.listed.is_none());
        let energies = unlisted.filter_map(|Near { pair, .. }| {
            let (x, full) = (world.corners(pair, pose), world.spacing_of(pair.objects));
            let nearest = Nearest::of(pair.kind, &x);
            (nearest.distance < full.radii + REACH * full.thickness).then(|| {
                let barrier = self.newcomer(*pair, &nearest, pose).barrier(world);
                let energy = barrier.energy(barrier.gap(nearest.distance));
                Fade::of(&x, parallel_limit(world, pair)).apply(energy)
            })
        });
        energies.collect::<Vec<f64>>().into_iter().sum()
    }

    fn relist(&mut self, pose: &Pose, trusted: f64) -> bool {
        let Foresight { memories, is_doubtful } = std::mem::take(&mut self.foresight);
        let mut foreseen = memories.into_iter();
        for (memory, goal) in self.memories.iter_mut().zip(&mut foreseen) {
            memory.approach(&goal, trusted, self.outside);
        }
        self.admit(foreseen.map(|goal| Memory { force: trusted * goal.force, ..goal }).collect());
        self.list_anew(pose, 1.0);
        !is_doubtful
    }

    fn hold(&mut self) -> bool {
        self.is_held = self.touches.iter().any(|touch| touch.friction.limit > 0.0);
        self.is_held
    }

    fn let_go(&mut self) -> bool {
        let mut sums = BTreeMap::<[u32; 2], [f64; 2]>::new();
        for Touch { memory, fade, friction, .. } in &self.touches {
            let [errors, limits] = sums.entry(memory.pair.objects).or_default();
            let limit =
                self.world.friction(memory.pair.objects) * fade * memory.gripping(self.outside);
            *errors += friction.limit - limit;
            *limits += limit;
        }
        self.is_held = false;
        for memory in &mut self.memories {
            (memory.grip, memory.pace) = (memory.gripping(self.outside), 1.0);
        }
        let all: f64 = sums.values().map(|it| it[1]).sum();
        sums.values().all(|[errors, limits]| errors.abs() <= FAITHFUL * limits + SLIGHT * all)
    }

    fn rebound(&self, pose: &Pose, time: f64) -> f64 {
        let work = |touch: &Touch| {
            let way =
                time * touch.stencil.rub(|point| pose.velocity(point)).dot(&touch.friction.normal);
            if way > RESOLVED * touch.barrier.width { touch.forces().0 * way } else { 0.0 }
        };
        self.pressed(pose).iter().map(work).sum()
    }

    fn squeeze(&self, nodes: &Nodes, has_yielded: bool) -> Option<Squeeze> {
        let force = |touch: &Touch| touch.forces().0;
        let tightest = self.touches.iter().min_by(|a, b| a.gap().total_cmp(&b.gap()))?;
        let hardest = self.touches.iter().max_by(|a, b| force(a).total_cmp(&force(b)))?;
        let (worst, involved): (_, Vec<&Touch>) = if tightest.gap() < SQUEEZED {
            let tight = self.touches.iter().filter(|touch| touch.gap() < 0.5);
            (
                tightest,
                tight.filter(|touch| touch.memory.pair.adjoins(&tightest.memory.pair)).collect(),
            )
        } else if has_yielded && force(hardest) > CRUSHING * nodes.masses().iter().sum::<f64>() {
            (
                hardest,
                self.touches.iter().filter(|touch| force(touch) > 0.1 * force(hardest)).collect(),
            )
        } else {
            return None;
        };
        let objects: BTreeSet<u32> =
            involved.iter().flat_map(|touch| touch.memory.pair.objects).collect();
        let objects = objects.iter().map(|&at| self.world.object(at).name.to_string()).collect();
        Some(Squeeze { objects, position: worst.place })
    }
}
