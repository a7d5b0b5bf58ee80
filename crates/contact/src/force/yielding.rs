//! A deforming obstacle yields in explicit steps, vertex by vertex, where the cloth cannot get out of its way.
//!
//! Impulses keep a pair one thickness apart unless they contradict each other, so a gap that closes further shows a pinch. The
//! vertices there then advance no faster than the cloth recedes, and press on it only lightly. That needs no idea of what lies behind
//! the cloth, so it serves a hand that goes deep into a hip as well as one that meets a waistband which is attached.

use std::collections::BTreeMap;
use std::sync::Arc;

use tautcloth_core::{Point, Pose, Vec3};

use super::Contacts;
use super::impulses::Group;
use crate::Pinch;
use crate::scene::{Mount, Placement, World};

/// As shares of the thickness: the gap under which a vertex is slowed, that at which it stops, and that at which it is pushed back.
const SLOWED: f64 = 0.9;
const STOPPED: f64 = crate::pinch::PRESSED;
const PUSHED: f64 = 0.5;

/// The acceleration at which a vertex regains the velocity of its script, in m/s².
const RECOVERY: f64 = 300.0;

/// An obstacle that deforms in this step.
#[derive(Clone, Debug)]
pub(crate) struct Deforming {
    pub object: u32,
    /// The path that it was given.
    pub script: [Placement; 2],
    /// Each vertex that has left that, with the object that it met.
    strays: BTreeMap<u32, u32>,
}

/// A vertex of such an obstacle among the points of a [`Group`].
pub(super) struct Follower {
    pub object: u32,
    pub vertex: u32,
    /// The velocity of its script, in m/s.
    pub scripted: Vec3,
    /// The object for which it has changed its velocity in this run.
    pub met: Option<u32>,
}

/// The corners of a pair, with the side that is a deforming obstacle.
pub(super) struct Approach {
    pub corners: [u32; 4],
    /// Positive for the obstacle's corners, and negative for the cloth's.
    pub weights: [f64; 4],
    /// The unit vector from the obstacle to the cloth.
    pub direction: Vec3,
    /// The gap as a share of the thickness, and the speed in m/s that closes a thickness in one step.
    pub gap: f64,
    pub speed: f64,
    pub cloth: u32,
}

impl Approach {
    /// Slows the obstacle if the gap is pinched, and returns whether its script would close that.
    #[inline]
    pub fn slow(&self, motions: &mut [[Vec3; 2]], followers: &mut [Follower]) -> bool {
        self.gap < SLOWED && {
            let limit = self.retreat(motions) + 0.5 * (self.gap - STOPPED) * self.speed;
            self.limit(limit.max(0.0), motions, followers);
            let first = motions.len() - followers.len();
            self.own()
                .any(|at| followers[at - first].scripted.dot(&self.direction) > limit.max(0.0))
        }
    }

    /// Keeps the obstacle off the cloth, whatever the impulses have achieved.
    #[inline]
    pub fn keep_off(&self, motions: &mut [[Vec3; 2]], followers: &mut [Follower]) {
        let limit = self.retreat(motions) + (self.gap - PUSHED).max(0.0) * self.speed;
        let advance = |(&at, weight): (&u32, f64)| {
            weight.max(0.0) * motions[at as usize][1].dot(&self.direction)
        };
        if self.corners.iter().zip(self.weights).map(advance).sum::<f64>() > limit {
            self.limit(limit, motions, followers);
        }
    }

    fn own(&self) -> impl Iterator<Item = usize> {
        let corners = self.corners.into_iter().zip(self.weights);
        corners.filter(|&(_, weight)| weight > 0.0).map(|(at, _)| at as usize)
    }

    /// The speed at which the cloth's nearest point goes away from the obstacle, in m/s.
    fn retreat(&self, motions: &[[Vec3; 2]]) -> f64 {
        let part = |(&at, weight): (&u32, f64)| {
            -weight.min(0.0) * motions[at as usize][1].dot(&self.direction)
        };
        self.corners.iter().zip(self.weights).map(part).sum()
    }

    fn limit(&self, speed: f64, motions: &mut [[Vec3; 2]], followers: &mut [Follower]) {
        let first = motions.len() - followers.len();
        for at in self.own() {
            let excess = motions[at][1].dot(&self.direction) - speed;
            if excess > 0.0 {
                motions[at][1] -= excess * self.direction;
                followers[at - first].met = Some(self.cloth);
            }
        }
    }
}

impl Deforming {
    /// Those of a `world`, if its obstacles yield.
    pub fn all(world: &World) -> Vec<Self> {
        let objects = (0..).zip(&world.objects).filter(|(_, it)| {
            world.yields()
                && it.mount == Mount::Scripted
                && matches!(it.path[1], Placement::Vertices(_))
        });
        objects
            .map(|(object, it)| Self { object, script: it.path.clone(), strays: BTreeMap::new() })
            .collect()
    }

    /// The move of a `vertex` over the whole step by its script, in m.
    pub(super) fn way(&self, world: &World, vertex: u32) -> Vec3 {
        let at = |end: usize| {
            self.script[end].position(&world.object(self.object).shape, vertex as usize)
        };
        at(1) - at(0)
    }

    /// Where it is furthest from its script at the end of the step, which is at a `time`, if that is over a thickness.
    pub fn pinch(&self, world: &World, time: f64) -> Option<Pinch> {
        let object = world.object(self.object);
        let lag = |(&vertex, &cloth): (&u32, &u32)| {
            let [at, goal] = [&object.path[1], &self.script[1]]
                .map(|it| it.position(&object.shape, vertex as usize));
            ((goal - at).norm(), at, cloth)
        };
        let (depth, position, cloth) =
            self.strays.iter().map(lag).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let objects = [self.object, cloth].map(|at| world.object(at).name.to_string());
        (depth > world.spacing_of([self.object, cloth]).thickness)
            .then(|| Pinch::new(objects.into(), time, position, depth))
    }
}

impl Contacts {
    pub(super) fn deforming(&self, object: u32) -> Option<&Deforming> {
        self.deforming.iter().find(|it| it.object == object)
    }

    /// Bends the paths of the obstacles to what their vertices did in a run of `dt` seconds with some `groups`, which led to an
    /// `end`.
    pub(super) fn follow_strays(&mut self, groups: &[&Group], end: &Pose, dt: f64) {
        let (clock, rate) = (end.position(Point::Clock).x, end.velocity(Point::Clock).x);
        let duration = if rate > 0.0 { rate.recip() } else { 0.0 };
        for index in 0..self.deforming.len() {
            let (own, mut changes) = (&self.deforming[index], BTreeMap::new());
            let object = self.world.object(own.object);
            for (&vertex, &met) in &own.strays {
                changes.insert(vertex, (met, [object.position(vertex, end), object.way(vertex)]));
            }
            for (follower, met, [position, velocity]) in groups.iter().flat_map(|it| it.strays()) {
                if follower.object == own.object {
                    changes.insert(follower.vertex, (met, [position, duration * velocity]));
                }
            }
            for (&vertex, (_, [_, way])) in &mut changes {
                *way +=
                    (own.way(&self.world, vertex) - *way).cap_magnitude(RECOVERY * dt * duration);
            }
            let object = &mut self.world.objects[own.object as usize];
            for (placement, time) in
                object.path.iter_mut().zip([-1.0, 0.0]).filter(|_| !changes.is_empty())
            {
                if let Placement::Rigid(..) = placement {
                    *placement = Placement::Vertices(placement.positions(&object.shape).into());
                }
                let Placement::Vertices(positions) = placement else { continue };
                let positions = Arc::make_mut(positions);
                for (&vertex, (_, [position, way])) in &changes {
                    positions[vertex as usize] = position + (time - clock) * way;
                }
            }
            self.deforming[index].strays =
                changes.into_iter().map(|(vertex, (met, _))| (vertex, met)).collect();
        }
    }
}
