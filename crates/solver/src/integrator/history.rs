//! The last step, for the integrators that build on it.
//!
//! It is compared with the nodes before each use, so no call that changes a node has to tell it.

use std::ops::Range;

use tautcloth_core::{DofVector, Nodes, Point, Vec3, record};

use super::{Motion, Step, combine};

#[derive(Clone)]
pub(crate) struct History {
    pub(super) dt: f64,
    /// How much the positions changed, and the velocities.
    pub(super) displacement: DofVector,
    pub(super) kick: DofVector,
    pub(super) acceleration: Option<DofVector>,
    positions: DofVector,
    velocities: Vec<Vec3>,
}

record!(History { dt, displacement, kick, acceleration, positions, velocities });

impl History {
    /// Whether it has every vector for every node, as one from a file may not.
    pub fn is_whole(&self) -> bool {
        let mut vectors =
            [&self.displacement, &self.kick, &self.positions].into_iter().chain(&self.acceleration);
        vectors.all(|vectors| vectors.len() >= self.velocities.len())
    }

    /// Forgets where it left some `places`. The later ones move up.
    pub fn drop_places(&mut self, places: Range<usize>) {
        let slots = self.positions.iter().enumerate();
        let is_kept = |slot: usize| {
            slot.checked_sub(self.velocities.len()).is_none_or(|place| !places.contains(&place))
        };
        self.positions = slots.filter_map(|(slot, &at)| is_kept(slot).then_some(at)).collect();
    }

    /// For `nodes` that statics has left at rest. No step is short enough to build on it.
    pub fn at_rest(nodes: &Nodes) -> Self {
        let (still, velocities) = (DofVector::zeros(nodes), nodes.velocities().to_vec());
        Self {
            dt: 0.0,
            displacement: still.clone(),
            kick: still,
            acceleration: None,
            positions: DofVector::positions(nodes),
            velocities,
        }
    }

    /// For `nodes` that have just made `motion`.
    pub(super) fn new(nodes: &Nodes, step: &Step, motion: Motion) -> Self {
        Self {
            dt: step.dt,
            kick: combine([(1.0, &motion.velocity), (-1.0, &step.velocity)]),
            displacement: motion.displacement,
            acceleration: motion.acceleration,
            positions: DofVector::positions(nodes),
            velocities: nodes.velocities().to_vec(),
        }
    }

    /// Where it left `point`, if that was there.
    pub(super) fn position(&self, point: Point) -> Option<Vec3> {
        let (nodes, places) = self.positions.split_at(self.velocities.len());
        match point {
            Point::Node(node) => nodes.get(node).copied(),
            Point::Place(place) => places.get(place).copied(),
            _ => None,
        }
    }

    /// Whether every free coordinate that it knows is where it left it.
    pub(super) fn left_in_place(&self, nodes: &Nodes) -> bool {
        agree(nodes, nodes.positions(), &self.positions[..self.velocities.len()])
    }

    /// This history over the present points, if every free coordinate is as the step left it.
    pub(super) fn if_unbroken(self, nodes: &Nodes) -> Option<Self> {
        let unbroken = self.velocities.len() == nodes.len()
            && self.left_in_place(nodes)
            && agree(nodes, nodes.velocities(), &self.velocities);
        // Nodes may have been fixed since, and places added.
        let fit =
            |old: &DofVector| DofVector::from_fn(nodes, |node| nodes.free_part(node, old[node]));
        unbroken.then(|| Self {
            displacement: fit(&self.displacement),
            kick: fit(&self.kick),
            acceleration: self.acceleration.as_ref().map(fit),
            ..self
        })
    }
}

fn agree(nodes: &Nodes, now: &[Vec3], then: &[Vec3]) -> bool {
    let mut pairs = now.iter().zip(then).enumerate();
    pairs.all(|(node, (now, then))| nodes.free_part(node, now - then) == Vec3::zeros())
}
