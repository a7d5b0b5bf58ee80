//! Contact as the solver sees it: the step limit, and the updates of the active set.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use tautcloth_core::{
    ContactSet, DofVector, Impulses, Nodes, Point, Pose, Safeguard, SafeguardLog, Settled, Solve,
    Squeeze, Stage, extent,
};

use super::barrier::Barrier;
use super::friction::Following;
use super::impulses::Group;
use super::local::Mollifier;
use super::pair::{ContactPair, Duals, parallel_limit};
use super::prediction::Prediction;
use super::projection::project;
use super::{Contacts, GRAIN, REACH};
use crate::broad::stays_beyond;
use crate::geometry::{Corners, Kind, Nearest, time_of_impact};
use crate::scene::{Mount, Object, Pair};
use crate::{NEGLIGIBLE, RESOLUTION};

/// A move may close a gap to this share of what it was, or of the barrier's width. A step that crosses more than this share of a
/// barrier does not resolve it.
pub(super) const CLOSEST: f64 = 0.2;

/// A force that would give the whole scene this acceleration, in m/s², shows a squeeze even while the gaps are open.
const CRUSHING: f64 = 1e6;

/// A pair that may come within reach during a move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Near {
    pub pair: Pair,
    /// The pair's index in the active set, if it is there.
    pub listed: Option<u32>,
    /// How much of the move is clear for it.
    pub clear: f64,
}

impl ContactSet for Contacts {
    fn time_of_impact(&mut self, from: &Pose, to: &Pose) -> f64 {
        self.along.set(&self.world, [from, to]);
        if !self.along.is_finite() {
            self.near.clear();
            return 0.0;
        }
        let share = self.broad.focus(&self.world, &self.excused, &mut self.along);
        let (world, along) = (&self.world, &self.along);
        let near = self.broad.within_reach(world, along).filter_map(|(pair, separation)| {
            let full = world.spacing_of(pair.objects);
            let Barrier { core, width, .. } = Barrier::new(full, 0.0);
            let is_clear = separation > core + 1.5 * CLOSEST * width;
            if !is_clear && stays_beyond(world, along, &pair, core + width) {
                return None;
            }
            let listed = self.place_of(&pair);
            if is_clear {
                return Some(Near { pair, listed: listed.map(|at| at as u32), clear: 1.0 });
            }
            let [from, to] = along.corners(world, &pair);
            let (barrier, distance) = match listed.map(|at| &self.active[at]) {
                Some(contact) => (contact.barrier, contact.distance),
                None => (Barrier::new(world.spacing(&pair), 0.0), f64::INFINITY),
            };
            let left = CLOSEST * (distance - barrier.core).min(barrier.width);
            let clear = time_of_impact(pair.kind, [&from, &to], barrier.core + left, 0.5 * left);
            Some(Near { pair, listed: listed.map(|at| at as u32), clear })
        });
        self.near = near.collect();
        share * self.near.iter().map(|near| near.clear).fold(1.0, f64::min)
    }

    fn project(&self, from: &Pose, direction: &mut DofVector, solve: Solve, solves: usize) {
        project(&self.gap_constraints(from), from, direction, (solve, solves));
    }

    fn predict(&mut self, from: &Pose, to: &Pose, gradient: &DofVector) {
        self.outside = self.largest_outside_force(from, gradient);
        self.prediction = self.look_ahead([from, to]);
    }

    fn inactive_energy(&self, pose: &Pose) -> f64 {
        let world = &self.world;
        let unlisted =
            self.near.par_iter().with_min_len(GRAIN).filter(|near| near.listed.is_none());
        let energies = unlisted.filter_map(|Near { pair, .. }| {
            let (x, full) = (world.corners(pair, pose), world.spacing_of(pair.objects));
            let nearest = Nearest::of(pair.kind, &x);
            (nearest.distance < full.radii + REACH * full.thickness).then(|| {
                let barrier = self.newcomer(*pair, &nearest, pose).barrier(world);
                let energy = barrier.energy(barrier.gap(nearest.distance));
                Mollifier::of(&x, parallel_limit(world, pair)).apply(energy)
            })
        });
        energies.collect::<Vec<f64>>().into_iter().sum()
    }

    fn update_active_set(&mut self, pose: &Pose, trusted: f64) -> f64 {
        let Prediction { duals, error } = std::mem::take(&mut self.prediction);
        let mut predicted = duals.into_iter();
        for (dual, goal) in self.duals.iter_mut().zip(&mut predicted) {
            dual.approach(&goal, trusted);
            dual.friction_load =
                self.following.load(dual.friction_load, dual.capped_force(self.outside, pose));
        }
        self.admit(predicted.map(|goal| Duals { force: trusted * goal.force, ..goal }).collect());
        self.list_anew(pose, 1.0);
        error
    }

    fn calm_friction(&mut self, safeguards: &SafeguardLog) -> bool {
        if self.active.iter().any(|contact| contact.friction.limit > 0.0) {
            if self.following == Following::AtOnce && safeguards.fire(Safeguard::RelaxedFriction) {
                self.following = Following::Relaxed;
            } else if safeguards.fire(Safeguard::FrozenFriction) {
                self.following = Following::Frozen;
            }
        }
        self.following == Following::Frozen
    }

    fn thaw_friction(&mut self, pose: &Pose, share: f64) -> bool {
        let mut sums = BTreeMap::<[u32; 2], [f64; 2]>::new();
        for ContactPair { dual, mollifier, friction, .. } in &self.active {
            let [errors, limits] = sums.entry(dual.pair.objects).or_default();
            let limit = self.world.friction(dual.pair.objects)
                * mollifier
                * dual.capped_force(self.outside, pose);
            *errors += friction.limit - limit;
            *limits += limit;
        }
        self.following = Following::Relaxed;
        for dual in &mut self.duals {
            dual.friction_load = dual.capped_force(self.outside, pose);
        }
        let all: f64 = sums.values().map(|it| it[1]).sum();
        sums.values()
            .all(|[errors, limits]| errors.abs() <= share * limits + 2.0 * NEGLIGIBLE * all)
    }

    fn rebounds(&self, pose: &Pose, h: f64) -> Vec<(Vec<Point>, f64)> {
        let work = |contact: &ContactPair| {
            let way =
                h * contact.stencil.rub(|point| pose.velocity(point)).dot(&contact.friction.normal);
            (way > CLOSEST * contact.barrier.width)
                .then(|| (contact.stencil.points().to_vec(), contact.forces().0 * way))
        };
        self.pressed(pose).iter().filter_map(work).collect()
    }

    fn most_power(&self, pose: &Pose) -> f64 {
        let driven = |point: Point| match point {
            Point::Node(node) => {
                pose.velocity(point) - pose.nodes().free_part(node, pose.velocity(point))
            }
            _ => pose.velocity(point),
        };
        let power = |contact: &ContactPair| {
            let (pressing, friction) = contact.forces();
            pressing.hypot(friction.norm()) * contact.stencil.rub(driven).norm()
        };
        self.active.iter().map(power).sum()
    }

    fn passes_through(&mut self, from: &Pose, to: &Pose, share: f64) -> bool {
        self.along.set(&self.world, [from, to]);
        let (world, along) = (&self.world, &mut self.along);
        let depth = |(index, object): (usize, &Object)| match object.shape.is_plane {
            true => f64::INFINITY,
            false => {
                share
                    * (extent(along.of(world, index)[0].iter().copied())
                        + 2.0 * object.shape.radius)
                        .max(world.rules.thickness / share)
            }
        };
        let depths = Vec::from_iter(world.objects.iter().enumerate().map(depth));
        if 2.0 * along.longest() < depths.iter().copied().fold(f64::INFINITY, f64::min) {
            return false;
        }
        self.broad.cover(world, &self.excused, along);
        let is_apart =
            |pair: &&Pair| pair.objects[0] != pair.objects[1] && pair.kind != Kind::PointPlane;
        self.broad.candidates.par_iter().with_min_len(GRAIN).filter(is_apart).any(|pair| {
            let ([from, to], spacing) = (along.corners(world, pair), world.spacing(pair));
            let clear =
                time_of_impact(pair.kind, [&from, &to], spacing.radii, CLOSEST * spacing.thickness);
            let moves: Corners = from_fn(|corner| to[corner] - from[corner]);
            let at_impact =
                || Nearest::of(pair.kind, &from_fn(|corner| from[corner] + clear * moves[corner]));
            let [first, second] = pair.objects.map(|object| depths[object as usize]);
            clear < 1.0 && (clear - 1.0) * at_impact().opening(&moves) > first.min(second)
        })
    }

    fn thickness(&self) -> f64 {
        self.world.rules.thickness
    }

    fn is_elastic(&self) -> bool {
        self.world.rules.is_elastic()
    }

    fn time_of_bounce(&mut self, from: &Pose, to: &Pose, dt: f64) -> f64 {
        self.first_bounce([from, to], dt)
    }

    fn bounce(&mut self, pose: &Pose) -> Option<DofVector> {
        self.bounced(pose)
    }

    /// Impulses have no stiffness by which to give the force of a grip.
    fn begin_impulses(&mut self) -> bool {
        self.broad.reset();
        !(self.is_gripping
            || self.is_elastic()
            || self.world.objects.iter().any(|it| matches!(it.mount, Mount::Frame(_))))
    }

    fn is_touching(&self) -> bool {
        !self.duals.is_empty()
    }

    fn impulses(
        &mut self,
        poses: [&Pose; 2],
        dt: f64,
        homes: &[usize],
        groups: usize,
    ) -> Option<Vec<Box<dyn Impulses>>> {
        Some(
            self.groups(poses, dt, homes, groups)?
                .into_iter()
                .map(|group| Box::new(group) as _)
                .collect(),
        )
    }

    fn is_clear(&mut self, poses: [&Pose; 2], impulses: &[Box<dyn Impulses>]) -> bool {
        self.is_run_clear(poses, &Group::among(impulses))
    }

    fn accept_impulses(&mut self, impulses: &[Box<dyn Impulses>], end: &Pose, dt: f64) {
        let groups = Group::among(impulses);
        self.carry_forces(&groups);
        self.follow_strays(&groups, end, dt);
    }

    fn end_impulses(&mut self, nodes: &Nodes, left: f64) {
        self.make_room_for(true, nodes, left);
    }

    fn solution(&self, pose: &Pose) -> Vec<f64> {
        self.pressing_duals(pose)
    }

    fn settled(&self, solution: &[f64], stage: &Stage, pose: &Pose) -> Box<dyn Settled> {
        self.settle(solution, stage, pose)
    }

    fn squeeze(&self, nodes: &Nodes, has_yielded: bool) -> Option<Squeeze> {
        let force = |contact: &ContactPair| contact.forces().0;
        let tightest = self.active.iter().min_by(|a, b| a.gap().total_cmp(&b.gap()))?;
        let hardest = self.active.iter().max_by(|a, b| force(a).total_cmp(&force(b)))?;
        let (worst, involved): (_, Vec<&ContactPair>) = if tightest.gap() < RESOLUTION {
            let tight = self.active.iter().filter(|contact| contact.gap() < 0.5);
            (
                tightest,
                tight.filter(|contact| contact.dual.pair.adjoins(&tightest.dual.pair)).collect(),
            )
        } else if has_yielded && force(hardest) > CRUSHING * nodes.masses().iter().sum::<f64>() {
            (
                hardest,
                self.active
                    .iter()
                    .filter(|contact| force(contact) > 0.1 * force(hardest))
                    .collect(),
            )
        } else {
            return None;
        };
        let objects: BTreeSet<u32> =
            involved.iter().flat_map(|contact| contact.dual.pair.objects).collect();
        let objects = objects.iter().map(|&at| self.world.object(at).name.to_string()).collect();
        Some(Squeeze { objects, position: worst.place })
    }
}
