//! The active set: which pairs join it, with what barrier, and which leave.

use rayon::prelude::*;
use tautcloth_core::{Pose, Safeguard, Vec3};

use super::barrier::Barrier;
use super::friction::Following;
use super::pair::{ContactPair, Duals};
use super::stiffness::{Loads, MOST_RISE, TOLERATED, least, mass, rounded};
use super::{Contacts, GRAIN, REACH};
use crate::geometry::Nearest;
use crate::scene::Pair;

/// A pair that starts too close is given less thickness, such that it is at this share of it.
const SNUG: f64 = 0.9;

/// The most of its limit that friction holds with no slip. At the whole, a stage would start on the kink of its potential.
pub(super) const FULLEST_HOLD: f64 = 0.999;

impl Contacts {
    /// Lists the contact pairs for a stage that starts at `pose`.
    pub(super) fn start(&mut self, pose: &Pose) {
        self.broad.reset();
        // The last stage may have ended with a pinch far out of balance. Unbounded, that would pass for a load, and each
        // stage would make the barriers stiffer than the last.
        (self.following, self.outside) = (Following::AtOnce, MOST_RISE * self.outside);
        self.loads =
            Loads::of(&self.world, &self.list(pose), pose.nodes()).within(self.most_load(pose));
        let world = &self.world;
        let known =
            self.duals.par_iter().with_min_len(GRAIN).filter(|it| !self.excused.has(&it.pair));
        let known = known.filter_map(|&dual| {
            let (pair, barrier) = (&dual.pair, dual.barrier(world));
            let nearest = Nearest::of(pair.kind, &world.corners(pair, pose));
            let least = least(world, pair, &nearest, barrier.width, pose);
            let gap = barrier.gap(nearest.distance);
            // A force that has leapt between two stages shows that the pair was moved from outside.
            let is_disturbed =
                barrier.force(gap) >= MOST_RISE * dual.force.max(dual.barrier_stiffness);
            let is_kept = gap > 0.0 && !(is_disturbed && pose.fire(Safeguard::BarrierRestart));
            let borne = self.loads.explained(dual.force, pose);
            let barrier_stiffness = if dual.share < 1.0 {
                borne
            } else {
                dual.barrier_stiffness.min(TOLERATED * borne)
            };
            let dual = Duals {
                barrier_stiffness: rounded(world, pair, barrier_stiffness.max(least), pose),
                friction_load: dual.force,
                hold: dual.drag.cap_magnitude(FULLEST_HOLD),
                ..dual
            };
            (is_kept && (gap < 2.0 || dual.share < 1.0))
                .then(|| self.fitted(dual, dual.share, nearest.distance))
        });
        self.duals = known.collect();
        self.active = self.list(pose);
        self.loads =
            Loads::of(&self.world, &self.active, pose.nodes()).within(self.most_load(pose));
        self.list_anew(pose, 0.0);
    }

    /// Gives a contact pair as much of its thickness as there is room for at this `distance`, or the `least` share.
    fn fitted(&self, dual: Duals, least: f64, distance: f64) -> Duals {
        let spacing = self.world.spacing(&dual.pair);
        let room = (distance - spacing.radii) / spacing.thickness;
        Duals { share: (room / SNUG).clamp(least, 1.0), ..dual }
    }

    /// A pair that no force has been predicted for.
    pub(super) fn newcomer(&self, pair: Pair, nearest: &Nearest, pose: &Pose) -> Duals {
        let width = Barrier::new(self.world.spacing(&pair), 0.0).width;
        let wanted = least(&self.world, &pair, nearest, width, pose).max(self.loads.near(&pair));
        let barrier_stiffness = rounded(&self.world, &pair, wanted, pose);
        Duals {
            pair,
            share: 1.0,
            barrier_stiffness,
            force: 0.0,
            drag: Vec3::zeros(),
            friction_load: 0.0,
            hold: Vec3::zeros(),
        }
    }

    fn list(&self, pose: &Pose) -> Vec<ContactPair> {
        let duals = self.duals.par_iter().with_min_len(GRAIN);
        duals.map(|&dual| ContactPair::new(&self.world, dual, self.slip, pose)).collect()
    }

    /// Lists what acts or is about to at `pose`. A newcomer has at `least` this share of its thickness.
    pub(super) fn list_anew(&mut self, pose: &Pose, least: f64) {
        self.along.set(&self.world, [pose, pose]);
        self.broad.focus(&self.world, &self.excused, &mut self.along);
        let world = &self.world;
        let newcomers = self.broad.within_reach(world, &self.along).filter_map(|(pair, _)| {
            let ([x, _], full) = (self.along.corners(world, &pair), world.spacing_of(pair.objects));
            let nearest = Nearest::of(pair.kind, &x);
            if nearest.distance >= full.radii + REACH * full.thickness || self.remembers(&pair) {
                return None;
            }
            let dual = self.fitted(self.newcomer(pair, &nearest, pose), least, nearest.distance);
            let barrier = dual.barrier(world);
            let force = barrier.force(barrier.gap(nearest.distance));
            (force > 0.0).then_some(Duals { force: force.min(dual.barrier_stiffness), ..dual })
        });
        self.admit(newcomers.collect());

        let world = &self.world;
        let kept = self.duals.par_iter().with_min_len(GRAIN).filter_map(|&dual| {
            let mut contact = ContactPair::new(world, dual, self.slip, pose);
            if self.following == Following::Frozen {
                contact = contact.with_friction_of(
                    self.place_of(&dual.pair).map(|at| &self.active[at]),
                    dual.drag,
                );
                if contact.friction.limit > 0.0 {
                    return Some(contact);
                }
            }
            // A far pair is dropped once its stiffness is negligible beside that of its inertia.
            let inertia = mass(world, &dual.pair, pose) * pose.rate().powi(2);
            let matters = dual.force
                > crate::NEGLIGIBLE * inertia * (contact.distance - contact.barrier.core);
            (contact.gap() < 1.0 || dual.share < 1.0 || matters).then_some(contact)
        });
        self.active = kept.collect();
        self.loads = Loads::of(world, &self.active, pose.nodes()).within(self.most_load(pose));
        self.active.iter_mut().for_each(|contact| self.loads.stiffen(world, contact, pose));
        self.duals = self.active.iter().map(|contact| contact.dual).collect();
    }

    /// The index of a pair in the active set, if it is there.
    pub(super) fn place_of(&self, pair: &Pair) -> Option<usize> {
        self.active.binary_search_by_key(&pair, |contact| &contact.dual.pair).ok()
    }

    fn remembers(&self, pair: &Pair) -> bool {
        self.duals.binary_search_by_key(&pair, |dual| &dual.pair).is_ok()
    }

    pub(super) fn admit(&mut self, newcomers: Vec<Duals>) {
        self.duals.extend(newcomers);
        self.duals.sort_by_key(|dual| dual.pair);
    }
}
