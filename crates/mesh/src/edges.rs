//! The edges of a mesh, and the faces that meet at each.

use std::collections::BTreeSet;

use crate::Mesh;

/// An edge of one or more faces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// Its vertices, the lower number first.
    pub ends: [usize; 2],
    /// The faces along it, in their order: one at a border, two inside, more where sheets meet.
    pub sides: Vec<Side>,
}

/// One face's side of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    /// For each end of the edge, its other neighbour round the face. In a triangle both are the
    /// opposite corner.
    pub beyond: [usize; 2],
    /// Whether the face runs from the first end to the second.
    pub forward: bool,
}

impl Mesh {
    /// The ends of each edge that has only one face, in order.
    #[doc(hidden)]
    pub fn border_edges(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        self.edges().into_iter().filter(|edge| edge.sides.len() == 1).map(|edge| edge.ends)
    }

    /// The vertices on its borders, in order.
    pub fn border(&self) -> Vec<usize> {
        self.border_edges().flatten().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Every edge of every face, once, in the order of their ends. A vertex that a face repeats
    /// at once makes no edge.
    #[doc(hidden)]
    pub fn edges(&self) -> Vec<Edge> {
        let mut sides = Vec::with_capacity(self.corners.len());
        for face in self.faces() {
            let mut ring = face.to_vec();
            ring.dedup();
            if ring.first() == ring.last() {
                ring.pop();
            }
            for corner in 0..ring.len() {
                let [before, a, b, after] = [0, 1, 2, 3].map(|k| ring[(corner + k) % ring.len()]);
                let (ends, beyond) =
                    if a < b { ([a, b], [before, after]) } else { ([b, a], [after, before]) };
                sides.push((ends, Side { beyond, forward: a < b }));
            }
        }
        sides.sort_by_key(|&(ends, _)| ends);
        let edges = sides.chunk_by(|a, b| a.0 == b.0).map(|sides| Edge {
            ends: sides[0].0,
            sides: sides.iter().map(|&(_, side)| side).collect(),
        });
        edges.collect()
    }
}
