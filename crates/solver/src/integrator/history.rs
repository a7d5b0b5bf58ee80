//! The last step, for the integrators that build on it.
//!
//! The history is compared with the nodes before each use, so no call that changes a node has to tell it.

use std::iter::repeat;
use std::ops::Range;

use tautcloth_core::{DofVector, Nodes, Point, Vec3, record};

use super::{Motion, Step, combine};

#[derive(Clone)]
pub(crate) struct History {
    pub(super) dt: f64,
    /// How much the positions changed, those of supports too, and how much the velocities did.
    pub(super) displacement: DofVector,
    pub(super) kick: DofVector,
    pub(super) acceleration: Option<DofVector>,
    /// Where the step left the nodes and then the places, and the velocities of the nodes.
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
}

record!(History { dt, displacement, kick, acceleration, positions, velocities });

impl History {
    /// The history of `nodes` that have just made a `motion`.
    pub(super) fn new(
        nodes: &Nodes,
        step: &Step,
        Motion { mut displacement, velocity, acceleration, .. }: Motion,
    ) -> Self {
        step.rewind_supports(-1.0, &mut displacement);
        let kick = combine([(1.0, &velocity), (-1.0, &step.velocity)]);
        Self { dt: step.dt, displacement, kick, acceleration, ..Self::at_rest(nodes) }
    }

    /// The history of `nodes` that statics has left at rest. No step is short enough to build on it.
    pub fn at_rest(nodes: &Nodes) -> Self {
        let positions = DofVector::positions(nodes)[..nodes.len() + nodes.places().len()].to_vec();
        let (displacement, kick) = (DofVector::zeros(nodes), DofVector::zeros(nodes));
        Self {
            dt: 0.0,
            displacement,
            kick,
            acceleration: None,
            positions,
            velocities: nodes.velocities().to_vec(),
        }
    }

    /// Whether there is every vector for every node, as in a file there may not be.
    pub fn is_whole(&self) -> bool {
        let mut vectors = [&self.displacement[..], &self.kick, &self.positions]
            .into_iter()
            .chain(self.acceleration.as_deref());
        vectors.all(|vectors| vectors.len() >= self.velocities.len())
    }

    /// See [`State::shift`](crate::State::shift).
    pub fn shift(&mut self, nodes: &Nodes, [displacements, changes]: [&[Vec3]; 2]) {
        for (node, (position, velocity)) in
            self.positions.iter_mut().zip(&mut self.velocities).enumerate()
        {
            *position += displacements[node];
            *velocity += nodes.free_part(node, changes[node]);
        }
    }

    /// Forgets some `places`. The later ones move up.
    pub fn drop_places(&mut self, places: Range<usize>) {
        let index = |place: usize| (self.velocities.len() + place).min(self.positions.len());
        self.positions.drain(index(places.start)..index(places.end));
    }

    /// Where the step left each point, or for a later point where it is `now`, unless a free coordinate has been moved since.
    pub(super) fn departure(&self, nodes: &Nodes, now: &DofVector) -> Option<DofVector> {
        let (mut before, (of_nodes, of_places)) =
            (now.clone(), self.positions.split_at(self.velocities.len()));
        let (own_nodes, own_places) =
            before[..nodes.len() + nodes.places().len()].split_at_mut(nodes.len());
        own_nodes
            .iter_mut()
            .zip(of_nodes)
            .chain(own_places.iter_mut().zip(of_places))
            .for_each(|(own, then)| *own = *then);
        agree(nodes, nodes.positions(), of_nodes).then_some(before)
    }

    /// This history over the present points, if every free coordinate is as the step left it.
    pub(super) fn if_unbroken(&self, nodes: &Nodes) -> Option<Self> {
        let is_unbroken = self.velocities.len() == nodes.len()
            && agree(nodes, nodes.positions(), &self.positions)
            && agree(nodes, nodes.velocities(), &self.velocities);
        // Nodes may have been fixed since, and places added.
        let fit =
            |old: &DofVector| DofVector::from_fn(nodes, |node| nodes.free_part(node, old[node]));
        is_unbroken.then(|| Self {
            displacement: self
                .displacement
                .iter()
                .copied()
                .chain(repeat(Vec3::zeros()))
                .take(DofVector::index_of(nodes, Point::Clock) + 1)
                .collect(),
            kick: fit(&self.kick),
            acceleration: self.acceleration.as_ref().map(fit),
            ..self.clone()
        })
    }
}

/// Whether two lists of vectors are the same along the free axes.
fn agree(nodes: &Nodes, now: &[Vec3], then: &[Vec3]) -> bool {
    now.iter().zip(then).enumerate().all(|(node, (now, then))| {
        now == then || nodes.free_part(node, now - then) == Vec3::zeros()
    })
}
