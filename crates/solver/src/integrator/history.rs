//! The last step, for the integrators that build on it.
//!
//! It is compared with the nodes before each use, so no call that changes a node has to tell it.

use tautcloth_core::{Nodes, Slots, Vec3};

use super::{Motion, Step, combine};

#[derive(Clone)]
pub(crate) struct History {
    pub(super) dt: f64,
    /// How much the positions changed, and the velocities.
    pub(super) shift: Slots,
    pub(super) kick: Slots,
    pub(super) acceleration: Option<Slots>,
    positions: Slots,
    velocities: Vec<Vec3>,
}

impl History {
    /// For `nodes` that have just made `motion`.
    pub(super) fn new(nodes: &Nodes, step: &Step, motion: Motion) -> Self {
        Self {
            dt: step.dt,
            kick: combine([(1.0, &motion.velocity), (-1.0, &step.velocity)]),
            shift: motion.shift,
            acceleration: motion.acceleration,
            positions: Slots::positions(nodes),
            velocities: nodes.velocities().to_vec(),
        }
    }

    /// This history over the present points, if every free coordinate is as the step left it.
    pub(super) fn if_unbroken(self, nodes: &Nodes) -> Option<Self> {
        let same = |now: &[Vec3], then: &[Vec3]| {
            (0..nodes.len())
                .all(|node| nodes.free_part(node, now[node] - then[node]) == Vec3::zeros())
        };
        let unbroken = self.velocities.len() == nodes.len()
            && same(nodes.positions(), &self.positions)
            && same(nodes.velocities(), &self.velocities);
        // Nodes may have been fixed since, and places added.
        let fit = |old: &Slots| Slots::from_fn(nodes, |node| nodes.free_part(node, old[node]));
        unbroken.then(|| Self {
            shift: fit(&self.shift),
            kick: fit(&self.kick),
            acceleration: self.acceleration.as_ref().map(fit),
            ..self
        })
    }

    /// The velocities that take the points from where the step left them to `positions` in `dt`.
    /// Without them a damper would resist a node that only keeps up with its moving support.
    pub(super) fn driven(&self, positions: &Slots, dt: f64) -> Slots {
        let mut driven = positions.clone();
        for (slot, point) in driven.iter_mut().enumerate() {
            *point = self.positions.get(slot).map_or(Vec3::zeros(), |last| (*point - last) / dt);
        }
        driven
    }
}
