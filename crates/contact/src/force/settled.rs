//! The pairs of a solved stage, with forces that are a function of the pose alone, so that an adjoint can differentiate them.
//!
//! Newton's method lags the limit, the normal and the points of friction. Here they follow the pose. The stiffness of each barrier
//! for its mass stays as it was.

use std::ops::Range;

use tautcloth_core::{
    Convexity, Curvature, Nodes, Output, Point, Pose, Settled, Stage, Term, Vec3,
};

use super::Contacts;
use super::active_set::FULLEST_HOLD;
use super::local::Local;
use super::pair::{ContactPair, Duals, Slip};
use super::stiffness::mass;
use crate::scene::{Pair, World};

struct Pairs {
    world: World,
    arity: usize,
    slip: Slip,
    /// The `friction_load` of each is its share of the normal force.
    pairs: Vec<ContactPair>,
}

impl Contacts {
    pub(super) fn pressing_duals(&self, pose: &Pose) -> Vec<f64> {
        let save = |ContactPair { dual, .. }: &ContactPair| {
            let contact = ContactPair::new(&self.world, *dual, self.slip, pose);
            let (Local { slip, gap, .. }, drag) = (self.local(&contact, pose), contact.dual.drag);
            // Newton's method may leave a velocity well above the creep. The drag that it has predicted tells whether a pair holds.
            let holds = drag.norm() < FULLEST_HOLD;
            let hold =
                if holds { dual.hold + drag - slip / contact.friction.creep } else { dual.hold };
            let friction_load =
                if dual.force > 0.0 { dual.friction_load / dual.force } else { 1.0 };
            let barrier_stiffness = dual.barrier_stiffness / mass(&self.world, &dual.pair, pose);
            (gap < 1.0)
                .then(|| Duals { drag: hold, friction_load, barrier_stiffness, ..*dual }.save())
        };
        self.active.iter().filter_map(save).flatten().collect()
    }

    pub(super) fn settle(&self, duals: &[f64], stage: &Stage, pose: &Pose) -> Box<dyn Settled> {
        let (world, slip) = (&self.world, Slip::of(stage));
        let duals = duals.as_chunks().0.iter().filter_map(Duals::restore);
        let pairs = duals.filter(|dual| world.has(&dual.pair)).map(|mut dual| {
            dual.barrier_stiffness *= mass(world, &dual.pair, pose);
            ContactPair::new(world, dual, slip, pose)
        });
        Box::new(Pairs { world: world.clone(), arity: self.arity, slip, pairs: pairs.collect() })
    }
}

impl Pairs {
    fn at(&self, element: usize, pose: &Pose) -> ContactPair {
        let mut contact = ContactPair::new(&self.world, self.pairs[element].dual, self.slip, pose);
        contact.friction.limit *= contact.barrier.force(contact.gap());
        contact
    }
}

impl Settled for Pairs {
    fn scales(&self) -> [f64; 2] {
        [self.world.rules.thickness, self.slip.creep(&self.world)]
    }

    fn key(&self, element: usize) -> [u32; 7] {
        let Pair { objects: [a, b], vertices: [p, q, r, s], kind } = self.pairs[element].dual.pair;
        [a, b, p, q, r, s, kind as u32]
    }

    fn next_hold(&self, element: usize, pose: &Pose) -> Vec3 {
        let contact = self.at(element, pose);
        let Local { slip, .. } = Local::new(&self.world, &contact, self.slip, pose);
        contact.friction.drag(slip).cap_magnitude(FULLEST_HOLD)
    }

    /// The slip is `creep` times the hold, the drag is the slip capped at `creep`, and the next hold is the drag capped again.
    fn by_hold(&self, element: usize, [pose, multipliers]: [&Pose; 2], weights: Vec3) -> Vec3 {
        let contact @ ContactPair { friction, stencil, .. } = &self.at(element, pose);
        let slip = Local::new(&self.world, contact, self.slip, pose).slip / friction.creep;
        let through_cap = |slope: Vec3, cap: f64| match slip.norm() {
            length if length > cap => {
                cap / length * (slope - slip * slip.dot(&slope) / (length * length))
            }
            _ => slope,
        };
        let by_drag = friction.limit * stencil.rub(|point| multipliers.displacement(point));
        friction.slip(through_cap(by_drag, 1.0) + through_cap(weights, FULLEST_HOLD))
    }
}

impl Term for Pairs {
    fn name(&self) -> &str {
        "contact"
    }

    fn arity(&self) -> usize {
        self.arity
    }

    fn element_count(&self, _: &Nodes) -> usize {
        self.pairs.len()
    }

    fn stencil(&self, element: usize, points: &mut [Point]) {
        self.pairs[element].stencil.pad(points);
    }

    fn evaluate(&self, pose: &Pose, elements: Range<usize>, mut output: Output) {
        for (e, contact) in elements.map(|element| self.at(element, pose)).enumerate() {
            let local = Local::new(&self.world, &contact, self.slip, pose);
            local.write((e, self.arity), Curvature::Convex, &mut output);
        }
    }

    fn convexity(&self) -> Convexity {
        Convexity::Convex
    }

    fn is_padded(&self) -> bool {
        true
    }
}
