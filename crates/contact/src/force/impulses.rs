//! Contact in explicit steps: one sweep of sequential impulses a step (Catto 2005), with Coulomb's cone.
//!
//! Each impulse projects the velocities, so it adds no stiffness and does not shorten the stable step. A pair carries its force from
//! step to step, so under a steady load it neither sinks nor creeps. The guarantee does not rest on the impulses, but on the
//! collision test of each run.

use std::any::Any;

use tautcloth_core::{Impulses, Vec3};

use super::pair::Duals;
use super::yielding::{Approach, Follower};
use crate::geometry::Nearest;
use crate::scene::Pair;

/// The share of the way to each step's force that the carried force goes, and of its depth that a pair regains in a step.
const RELAXATION: f64 = 0.2;

/// A pair that is too close opens by its thickness in no less than this time in s, so that it is not launched. It stops opening at
/// a force that gives its mass this acceleration in m/s², so that it cannot jack against a wall.
const RECOVERY: f64 = 0.05;
const MOST_JACKING: f64 = 1e3;

/// An obstacle that is held back presses with no more than the force that gives its pair's mass this acceleration, in m/s².
const NUDGE: f64 = 100.0;

/// A pair that is apart sleeps for as long as it would take to close at twice its speed and this much more, in m/s.
const SURPRISE: f64 = 1.0;

/// The nearest points of a pair are found anew after so many steps, or once it has slid by this share of its distance.
const STALEST: usize = 8;
const STALE_SLIP: f64 = 0.1;

/// The features of a pair, as its group sees them.
pub(super) struct Touch {
    pub pair: Pair,
    /// The index of each corner among the points of the group.
    pub corners: [u32; 4],
    /// The distance at which the features rest, and the part of it that is thickness, in m.
    pub distance: f64,
    pub thickness: f64,
    pub friction: f64,
    /// What the spin of a scripted ball adds to the slip, in m/s.
    pub spin: Vec3,
    /// The carried force on the first feature, in N.
    pub force: Vec3,
    /// The feature that belongs to a deforming obstacle.
    pub yielding: Option<u8>,
}

/// A [`Touch`] that is near enough to act, linearised.
struct Awake {
    touch: usize,
    corners: [u32; 4],
    weights: [f64; 4],
    normal: Vec3,
    /// The mass that an impulse moves in kg, or less.
    mass: f64,
    /// The step in which it is to be looked at again.
    until: usize,
    /// The sum of its forces in the steps since the last look, in N.
    sum: Vec3,
    force: Vec3,
    yielding: Option<u8>,
    /// Whether its obstacle is held back in this step.
    is_held: bool,
}

/// Pairs that are resolved one after another.
#[derive(Default)]
pub(super) struct Group {
    pub nodes: Vec<usize>,
    /// The position and the velocity of each node, and then of the corners of obstacles.
    pub motions: Vec<[Vec3; 2]>,
    /// One over the mass of each of those along each free axis, in 1/kg.
    pub lightness: Vec<Vec3>,
    /// The corners of obstacles that move, and those of the last corners that may yield.
    pub moving: Vec<usize>,
    pub followers: Vec<Follower>,
    /// The greatest speed of those, in m/s.
    pub fastest: f64,
    pub touches: Vec<Touch>,
    pub longest_step: f64,
    /// For each touch: the step in which it is to be looked at, and the sum of its forces before that in N.
    looks: Vec<usize>,
    sums: Vec<Vec3>,
    awake: Vec<Awake>,
    steps: usize,
    dt: f64,
}

impl Group {
    pub fn new() -> Self {
        Self { longest_step: f64::INFINITY, ..Self::default() }
    }

    pub fn among(impulses: &[Box<dyn Impulses>]) -> Vec<&Self> {
        impulses.iter().filter_map(|group| (&**group as &dyn Any).downcast_ref()).collect()
    }

    /// Each vertex that has yielded, with the object that it met, and its position and velocity at the end of the run.
    pub fn strays(&self) -> impl Iterator<Item = (&Follower, u32, [Vec3; 2])> {
        let motions = &self.motions[self.motions.len() - self.followers.len()..];
        self.followers.iter().zip(motions).filter_map(|(follower, &[position, velocity])| {
            Some((follower, follower.met?, [position + 0.5 * self.dt * velocity, velocity]))
        })
    }

    /// The pairs that have pressed, with their mean forces.
    pub fn duals(&self) -> impl Iterator<Item = Duals> {
        let mut sums = self.sums.clone();
        self.awake.iter().for_each(|awake| sums[awake.touch] += awake.sum);
        self.touches.iter().zip(sums).filter(|(_, sum)| *sum != Vec3::zeros()).filter_map(
            |(touch, sum)| {
                let (mean, normal) = (sum / self.steps as f64, self.nearest(touch).normal);
                let (pair, force) = (touch.pair, normal.dot(&mean));
                let rubbing = force * normal - mean;
                let drag =
                    rubbing / rubbing.norm().max(touch.friction * force).max(f64::MIN_POSITIVE);
                (force > 0.0).then_some(Duals {
                    pair,
                    share: 1.0,
                    barrier_stiffness: force,
                    force,
                    drag,
                    friction_load: force,
                    hold: drag,
                })
            },
        )
    }

    fn nearest(&self, touch: &Touch) -> Nearest {
        let at = |corner: usize| self.motions[touch.corners[corner] as usize][0];
        Nearest::of(touch.pair.kind, &[at(0), at(1), at(2), at(3)])
    }

    /// Finds the nearest points of the touch at an `index`, and wakes it or lets it sleep.
    fn look(&mut self, index: usize, step: usize, dt: f64) {
        let touch = &self.touches[index];
        let (Nearest { distance, normal, weights, .. }, corners) =
            (self.nearest(touch), touch.corners);
        let speed = blend(&self.motions, corners, weights)[1].norm();
        let sleep = (distance - touch.distance) / ((2.0 * speed + SURPRISE.max(self.fastest)) * dt);
        let parts = corners
            .iter()
            .zip(weights)
            .map(|(&at, weight)| weight * weight * self.lightness[at as usize].max());
        let lightness: f64 = parts.sum();
        if sleep >= 2.0 || (lightness == 0.0 && touch.yielding.is_none()) {
            (self.looks[index], self.touches[index].force) =
                (step.saturating_add(sleep.max(2.0) as usize - 1), Vec3::zeros());
            return;
        }
        // A feature that touches beside a fixed corner has a lever on its free ones, and would fling them.
        let least = corners
            .iter()
            .map(|&at| self.lightness[at as usize].max())
            .filter(|&it| it > 0.0)
            .fold(f64::INFINITY, f64::min);
        let until =
            step + ((STALE_SLIP * touch.distance / (speed * dt)) as usize).clamp(1, STALEST);
        let (mass, force) = (
            lightness.max(0.1 * least).recip(),
            if lightness > 0.0 { touch.force } else { Vec3::zeros() },
        );
        self.awake.push(Awake {
            touch: index,
            corners,
            weights,
            normal,
            mass,
            until,
            sum: Vec3::zeros(),
            force,
            yielding: touch.yielding,
            is_held: false,
        });
        self.looks[index] = until;
    }
}

/// The position and the velocity of one nearest point, less those of the other.
#[inline(always)]
fn blend(motions: &[[Vec3; 2]], corners: [u32; 4], weights: [f64; 4]) -> [Vec3; 2] {
    let mut sum = [Vec3::zeros(); 2];
    for (corner, weight) in corners.into_iter().zip(weights) {
        let [position, velocity] = motions[corner as usize];
        sum = [sum[0] + weight * position, sum[1] + weight * velocity];
    }
    sum
}

impl Awake {
    /// Gives the first feature an `impulse` in N s, and the second the opposite.
    #[inline(always)]
    fn push(&self, motions: &mut [[Vec3; 2]], lightness: &[Vec3], impulse: Vec3) {
        for (corner, weight) in self.corners.into_iter().zip(self.weights) {
            motions[corner as usize][1] +=
                weight * impulse.component_mul(&lightness[corner as usize]);
        }
    }

    /// How it stands in a step of `dt`, if one feature may yield.
    #[inline(always)]
    fn approach(&self, touches: &[Touch], motions: &[[Vec3; 2]], dt: f64) -> Option<Approach> {
        let (side, touch, [a, b, c, d]) =
            (usize::from(self.yielding?), &touches[self.touch], self.weights);
        let (sign, distance) =
            ([1.0, -1.0][side], self.normal.dot(&blend(motions, self.corners, self.weights)[0]));
        Some(Approach {
            corners: self.corners,
            weights: [sign * a, sign * b, sign * c, sign * d],
            direction: -sign * self.normal,
            gap: 1.0 + (distance - touch.distance) / touch.thickness,
            speed: touch.thickness / dt,
            cloth: touch.pair.objects[1 - side],
        })
    }

    /// The force of this step, once the carried one has acted and left this `span` and relative `velocity`.
    #[inline(always)]
    fn solve(&self, touch: &Touch, [span, velocity]: [Vec3; 2], dt: f64) -> Vec3 {
        let (gap, carried) =
            (self.normal.dot(&span) - touch.distance, self.normal.dot(&self.force));
        let least_opening = match gap {
            0.0.. => -gap / dt,
            _ => {
                (-RELAXATION * gap / dt).min(touch.thickness / RECOVERY)
                    * (1.0 - carried / (self.mass * MOST_JACKING)).max(0.0)
            }
        };
        let to_stop = self.force - self.mass / dt * (velocity + touch.spin);
        let along = self.normal.dot(&to_stop);
        let pressing = along + self.mass / dt * least_opening;
        if pressing <= 0.0 || self.mass == 0.0 {
            return Vec3::zeros();
        }
        let pressing = if self.is_held { pressing.min(NUDGE * self.mass) } else { pressing };
        let (rubbing, limit) = (to_stop - along * self.normal, touch.friction * pressing);
        let size = rubbing.norm_squared();
        pressing * self.normal
            + if size > limit * limit { limit / size.sqrt() * rubbing } else { rubbing }
    }
}

impl Impulses for Group {
    fn nodes(&self) -> &[usize] {
        &self.nodes
    }

    fn motions(&mut self) -> &mut [[Vec3; 2]] {
        &mut self.motions[..self.nodes.len()]
    }

    fn longest_step(&self) -> f64 {
        self.longest_step
    }

    fn resolve(&mut self, step: usize, dt: f64) {
        self.looks.resize(self.touches.len(), 0);
        self.sums.resize(self.touches.len(), Vec3::zeros());
        (self.steps, self.dt) = (step + 1, dt);
        for &at in &self.moving {
            let [position, velocity] = &mut self.motions[at];
            *position += if step == 0 { 0.5 * dt } else { dt } * *velocity;
        }
        for awake in self.awake.extract_if(.., |awake| awake.until <= step) {
            self.touches[awake.touch].force = awake.force;
            self.sums[awake.touch] += awake.sum;
        }
        for index in 0..self.touches.len() {
            if self.looks[index] <= step {
                self.look(index, step, dt);
            }
        }

        let Self { awake, motions, lightness, touches, followers, .. } = self;
        if !followers.is_empty() {
            awake.sort_by_key(|awake| awake.touch);
        }
        for awake in awake.iter().filter(|awake| awake.force != Vec3::zeros()) {
            awake.push(motions, lightness, dt * awake.force);
        }
        for awake in awake.iter_mut().filter(|awake| awake.yielding.is_some()) {
            awake.is_held =
                awake.approach(touches, motions, dt).is_some_and(|it| it.slow(motions, followers));
        }
        for awake in &mut *awake {
            let force = awake.solve(
                &touches[awake.touch],
                blend(motions, awake.corners, awake.weights),
                dt,
            );
            if force != awake.force {
                awake.push(motions, lightness, dt * (force - awake.force));
                awake.force += RELAXATION * (force - awake.force);
            }
            awake.sum += force;
        }
        for awake in awake.iter().filter(|awake| awake.yielding.is_some()) {
            if let Some(approach) = awake.approach(touches, motions, dt) {
                approach.keep_off(motions, followers);
            }
        }
    }
}
