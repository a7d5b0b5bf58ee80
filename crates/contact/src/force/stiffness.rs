//! The stiffness of each barrier, which follows its load.
//!
//! A barrier that is too soft is pressed to a gap that the slightest move closes, and one that is too stiff
//! acts only at its very edge. So each is kept such that its load holds it at about one thickness.

use rayon::prelude::*;
use tautcloth_core::{DofVector, Nodes, Pose, Safeguard, Vec3};

use super::pair::{ContactPair, Duals, sum_on_nodes};
use super::{Contacts, GRAIN};
use crate::geometry::Nearest;
use crate::scene::{Mount, Pair, World};

/// A new barrier bears at least the mass at its features under this acceleration, in m/s².
const LEAST_ACCELERATION: f64 = 10.0;

/// The mass in kg that stands in where there is none. The barrier stiffness rises from there.
const NO_MASS: f64 = 1e-9;

/// A barrier is made stiffer when it bears this many times its barrier stiffness, which is at 0.8 thicknesses, and
/// softer between steps when it bears as many times less.
pub(super) const TOLERATED: f64 = 6.0;

/// How many times stiffer a barrier may become in one iteration, and how much a load is taken to grow between stages.
pub(super) const MOST_RISE: f64 = 100.0;

/// What the contact pairs bear.
#[derive(Clone, Debug, Default)]
pub(super) struct Loads {
    /// For each vertex that moves on its own, and for each frame: the largest force of its contact pairs, in N.
    largest: Vec<Vec<f64>>,
    /// The largest sum of them on a free node, in N.
    net: f64,
}

impl Loads {
    pub fn of(world: &World, active: &[ContactPair], nodes: &Nodes) -> Self {
        let length = |object: &crate::Object| match &object.mount {
            Mount::Points(points) => points.len(),
            Mount::Frame(_) => 1,
            Mount::Still | Mount::Scripted => 0,
        };
        let mut largest: Vec<_> =
            world.objects.iter().map(|it| vec![0.0_f64; length(it)]).collect();
        for ContactPair { dual, mollifier, .. } in active {
            for (object, vertices) in dual.pair.features() {
                let loads = &mut largest[object as usize];
                let last = loads.len().saturating_sub(1);
                for vertex in vertices {
                    if let Some(load) = loads.get_mut(last.min(vertex as usize)) {
                        *load = load.max(mollifier * dual.force);
                    }
                }
            }
        }
        let sums = sum_on_nodes(active.iter().filter(|contact| contact.gap() < 1.0), nodes);
        Self { largest, net: largest_free(nodes, sums) }
    }

    /// These loads under no more than an `outside` force. Far from a solution the forces of the contact pairs do not
    /// cancel even in a pinch, and barrier stiffness would feed on itself.
    pub fn within(self, outside: f64) -> Self {
        Self { net: self.net.min(outside), ..self }
    }

    /// As much of a `force` as comes from a load.
    ///
    /// In a pinch, barriers only press on each other, and stiffer ones would press harder without end. Those
    /// forces cancel at the nodes.
    pub fn explained(&self, force: f64, pose: &Pose) -> f64 {
        let most = TOLERATED * self.net;
        if force > most && pose.fire(Safeguard::PinchLimit) { most } else { force }
    }

    /// Makes a `contact` stiffer, if its load presses it too far.
    pub fn stiffen(&self, world: &World, contact: &mut ContactPair, pose: &Pose) {
        let Duals { force, barrier_stiffness, .. } = contact.dual;
        let is_pressed =
            contact.barrier.force(contact.gap()).min(force) > TOLERATED * barrier_stiffness;
        if is_pressed
            && self.explained(force, pose) == force
            && pose.fire(Safeguard::BarrierStiffening)
        {
            contact.dual.barrier_stiffness =
                rounded(world, &contact.dual.pair, force.min(MOST_RISE * barrier_stiffness), pose);
            contact.barrier = contact.dual.barrier(world);
        }
    }

    /// What a new contact pair is likely to bear: as much as others do on both its sides.
    pub fn near(&self, pair: &Pair) -> f64 {
        let sides = pair.features().into_iter().filter_map(|(object, vertices)| {
            let loads = self.largest.get(object as usize)?;
            let last = loads.len().checked_sub(1)?;
            vertices.into_iter().map(|vertex| loads[last.min(vertex as usize)]).reduce(f64::max)
        });
        sides.reduce(f64::min).unwrap_or(0.0).min(self.net)
    }
}

impl Contacts {
    /// The most that counts as a load on a node, in N. In a grip, the stress that the barriers themselves put in the cloth would
    /// pass for one, so the weight of the scene bounds it.
    pub(super) fn most_load(&self, pose: &Pose) -> f64 {
        let weight = || LEAST_ACCELERATION * pose.nodes().masses().iter().sum::<f64>();
        if self.is_gripping { self.outside.min(weight()) } else { self.outside }
    }

    /// The largest part of the objective's `gradient` on a node that does not come from contact, in N.
    pub(super) fn largest_outside_force(&self, pose: &Pose, gradient: &DofVector) -> f64 {
        let (nodes, active) = (pose.nodes(), self.active.par_iter().with_min_len(GRAIN));
        let own: Vec<_> = active.map(|contact| self.local(contact, pose).gradient()).collect();
        let mut rest = gradient[..nodes.len()].to_vec();
        for (contact, parts) in self.active.iter().zip(own) {
            for (&point, part) in contact.stencil.points().iter().zip(parts) {
                nodes.weights(point).for_each(|(node, weight)| rest[node] -= weight * part);
            }
        }
        largest_free(nodes, rest)
    }
}

fn largest_free(nodes: &Nodes, forces: Vec<Vec3>) -> f64 {
    let free = forces.into_iter().enumerate().map(|(node, force)| nodes.free_part(node, force));
    free.map(|force| force.norm()).fold(0.0, f64::max)
}

/// The reduced mass of two features, in kg.
pub(super) fn mass(world: &World, pair: &Pair, pose: &Pose) -> f64 {
    let nodes = pose.nodes();
    let lightness = pair.features().map(|(object, vertices)| {
        let object = world.object(object);
        let free = vertices.into_iter().filter(|&vertex| object.is_free(vertex, nodes));
        let masses = free.map(|vertex| object.nodes(vertex).map(|node| nodes.masses()[node]).sum());
        masses.reduce(f64::max).map_or(0.0, |mass| mass.max(NO_MASS).recip())
    });
    Some((lightness[0] + lightness[1]).recip()).filter(|mass| mass.is_finite()).unwrap_or(NO_MASS)
}

/// The barrier stiffness for a `pair` that is nearest to a `wanted` one, among the least for its mass times the powers of 4.
///
/// The wanted one follows the iterates of Newton's method. Rounded, it does not change with a slight change of the scene, so the
/// motion has the derivatives of a run with fixed barriers.
pub(super) fn rounded(world: &World, pair: &Pair, wanted: f64, pose: &Pose) -> f64 {
    let least = LEAST_ACCELERATION * mass(world, pair, pose);
    least * 4.0_f64.powi((wanted / least).log(4.0).round() as i32)
}

/// The least barrier stiffness of a pair with a barrier of this `width`, in N.
///
/// It is enough to stop them at the speed that they had when the step began. Making a barrier stiffer adds
/// energy, which is slight beside that of an impact only if the step does not resolve the impact.
pub(super) fn least(world: &World, pair: &Pair, nearest: &Nearest, width: f64, pose: &Pose) -> f64 {
    let velocity = |object: u32, vertex: u32| {
        let (object, points) = (world.object(object), world.object(object).carriers(vertex));
        let mean = points.iter().map(|&point| pose.initial_velocity(point)).sum::<Vec3>()
            / points.len().max(1) as f64;
        if object.mount == Mount::Scripted { mean.x * object.way(vertex) } else { mean }
    };
    let closing = (-nearest.opening(&pair.corners(velocity))).max(0.0);
    let braking = closing * (closing / width).min(pose.rate());
    mass(world, pair, pose) * braking.max(LEAST_ACCELERATION)
}
