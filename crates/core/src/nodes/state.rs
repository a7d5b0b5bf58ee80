//! What changes about the nodes as a scene runs: keeping it, and going back to it.

use std::ops::Range;

use super::Nodes;
use crate::Vec3;

/// The nodes and anchors at one moment.
#[derive(Clone, Debug)]
pub struct NodeState {
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    free: Vec<[bool; 3]>,
    offsets: Vec<Vec3>,
}

crate::record!(NodeState { positions, velocities, free, offsets });

impl NodeState {
    /// The positions of some anchors, in m, if the state has them.
    pub fn anchors(&self, places: Range<usize>) -> Option<&[Vec3]> {
        self.offsets.get(places)
    }

    /// Moves each node by its own among some `displacements`, in m.
    pub fn shift(&mut self, displacements: &[Vec3]) {
        self.positions.iter_mut().zip(displacements).for_each(|(position, way)| *position += way);
    }

    /// The number of anchors and blends.
    pub fn place_count(&self) -> usize {
        self.offsets.len()
    }

    /// How many places in a row, from the `first` on, have no offset, as a blend has none.
    pub fn blends_from(&self, first: usize) -> usize {
        self.offsets.iter().skip(first).take_while(|&&offset| offset == Vec3::zeros()).count()
    }

    /// Forgets some places, if the state has them. The later ones move up.
    pub fn drop_places(&mut self, places: Range<usize>) -> Option<()> {
        (places.end <= self.offsets.len()).then(|| drop(self.offsets.drain(places)))
    }
}

#[doc(hidden)]
impl Nodes {
    pub fn state(&self) -> NodeState {
        NodeState {
            positions: self.positions.clone(),
            velocities: self.velocities.clone(),
            free: self.free.clone(),
            offsets: self.places.iter().map(|place| place.offset).collect(),
        }
    }

    /// Takes on a `state`, if it is one that these nodes can have.
    pub fn set_state(&mut self, state: NodeState) -> Option<()> {
        let NodeState { positions, velocities, free, offsets } = state;
        let lengths = [positions.len(), velocities.len(), free.len()];
        let mut numbers = positions.iter().chain(&velocities).chain(&offsets).flatten();
        let fits = lengths == [self.len(); 3] && offsets.len() == self.places.len();
        let keeps_plane = !(self.planar && free.iter().any(|axes| axes[2]));
        (fits && keeps_plane && numbers.all(|number| number.is_finite())).then(|| {
            (self.positions, self.velocities, self.free) = (positions, velocities, free);
            self.places.iter_mut().zip(offsets).for_each(|(place, offset)| place.offset = offset);
            self.change_topology();
        })
    }

    /// Puts the supports back where they were `before`, if every free coordinate is as it was then. It
    /// says whether that is so.
    pub fn rewind_supports(&mut self, before: &NodeState) -> bool {
        let mut pairs = self.positions.iter().zip(&before.positions).enumerate();
        let untouched =
            pairs.all(|(node, (now, then))| self.free_part(node, now - then) == Vec3::zeros());
        if untouched {
            self.positions.iter_mut().zip(&before.positions).for_each(|(now, then)| *now = *then);
            self.places.iter_mut().zip(&before.offsets).for_each(|(now, then)| now.offset = *then);
            self.change_values();
        }
        untouched
    }

    /// Takes the free coordinates of `other`.
    pub fn copy_free_positions(&mut self, other: &Self) {
        for ((own, free), other) in self.positions.iter_mut().zip(&self.free).zip(&other.positions)
        {
            (0..3).filter(|&axis| free[axis]).for_each(|axis| own[axis] = other[axis]);
        }
        self.change_values();
    }
}
