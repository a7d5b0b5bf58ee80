//! Contact in explicit steps: one sweep of sequential impulses a step (Catto 2005), with Coulomb's cone.
//!
//! Each impulse projects the velocities, so it adds no stiffness and does not shorten the stable step. A pair carries its force from
//! step to step, so under a steady load it neither sinks nor creeps. The guarantee does not rest on the impulses, but on the
//! collision test of each run.

use tautcloth_core::{Impulses, Vec3};

use super::pair::Duals;
use crate::geometry::Nearest;
use crate::scene::Pair;

/// The share of the way to each step's force that the carried force goes, and of its depth that a pair regains in a step.
const RELAXATION: f64 = 0.2;

/// A pair that is too close opens by its thickness in no less than this time in s, so that it is not launched. It stops opening at
/// a force that gives its mass this acceleration in m/s², so that it cannot jack against a wall.
const RECOVERY: f64 = 0.05;
const MOST_JACKING: f64 = 1e3;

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
}

/// Pairs that are resolved one after another.
#[derive(Default)]
pub(super) struct Group {
    pub nodes: Vec<usize>,
    /// The position and the velocity of each node, and then of the corners of obstacles.
    pub motions: Vec<[Vec3; 2]>,
    /// One over the mass of each of those along each free axis, in 1/kg.
    pub lightness: Vec<Vec3>,
    /// Each corner of an obstacle that moves, with its position at the start of the run.
    pub moving: Vec<(usize, Vec3)>,
    pub touches: Vec<Touch>,
    pub longest_step: f64,
    /// For each touch: the step in which it is to be looked at, and the sum of its forces before that in N.
    looks: Vec<usize>,
    sums: Vec<Vec3>,
    awake: Vec<Awake>,
    steps: usize,
}

impl Group {
    pub fn new() -> Self {
        Self { longest_step: f64::INFINITY, ..Self::default() }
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
        let sleep = (distance - touch.distance) / ((2.0 * speed + SURPRISE) * dt);
        let parts = corners
            .iter()
            .zip(weights)
            .map(|(&at, weight)| weight * weight * self.lightness[at as usize].max());
        let lightness: f64 = parts.sum();
        if sleep >= 2.0 || lightness == 0.0 {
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
        let (mass, force) = (lightness.max(0.1 * least).recip(), touch.force);
        self.awake.push(Awake {
            touch: index,
            corners,
            weights,
            normal,
            mass,
            until,
            sum: Vec3::zeros(),
            force,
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
        if pressing <= 0.0 {
            return Vec3::zeros();
        }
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
        self.steps = step + 1;
        for &(at, start) in &self.moving {
            self.motions[at][0] = start + (step as f64 + 0.5) * dt * self.motions[at][1];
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

        let Self { awake, motions, lightness, touches, .. } = self;
        for awake in awake.iter().filter(|awake| awake.force != Vec3::zeros()) {
            awake.push(motions, lightness, dt * awake.force);
        }
        for awake in awake {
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
    }
}
