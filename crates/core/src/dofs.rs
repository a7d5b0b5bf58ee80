//! Vectors over all the points of a scene.

use std::ops::{Deref, DerefMut};

use crate::{Nodes, Point, Vec3};

/// One vector for every point: the nodes first, then the places.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DofVector(Vec<Vec3>);

crate::record!(DofVector { 0 });

impl DofVector {
    /// A zero for every point of `nodes`.
    pub fn zeros(nodes: &Nodes) -> Self {
        Self(nodes.points().map(|_| Vec3::zeros()).collect())
    }

    /// The position of every point of `nodes`.
    pub fn positions(nodes: &Nodes) -> Self {
        Self(nodes.points().map(|point| nodes.locate(point)).collect())
    }

    /// The velocity of every point of `nodes`.
    pub fn velocities(nodes: &Nodes) -> Self {
        Self::from_fn(nodes, |node| nodes.velocities()[node])
    }

    /// `of_node(node)` at each node, and at each place what follows from those.
    pub fn from_fn(nodes: &Nodes, of_node: impl Fn(usize) -> Vec3) -> Self {
        let mut indices = Self::zeros(nodes);
        (0..nodes.len()).for_each(|node| indices[node] = of_node(node));
        indices.follow_nodes(nodes);
        indices
    }

    /// Given the nodes' displacements, fills in those of the places that are not anchors.
    pub fn follow_nodes(&mut self, nodes: &Nodes) {
        let (of_nodes, of_places) = self.0.split_at_mut(nodes.len());
        for (place, displacement) in of_places.iter_mut().enumerate() {
            if !nodes.is_anchor(Point::Place(place)) {
                *displacement = nodes.blend(Point::Place(place), of_nodes);
            }
        }
    }

    /// The sum of the dot products, point by point.
    pub fn dot(&self, other: &Self) -> f64 {
        self.iter().zip(other.iter()).map(|(a, b)| a.dot(b)).sum()
    }

    /// Sets this to `own · self + weight · other`.
    pub fn axpby(&mut self, own: f64, weight: f64, other: &Self) {
        self.iter_mut().zip(other.iter()).for_each(|(a, b)| *a = own * *a + weight * b);
    }

    /// Where the vector of `point` is kept.
    #[inline]
    pub fn index_of(nodes: &Nodes, point: Point) -> usize {
        match point {
            Point::Node(node) => node,
            Point::Place(place) => nodes.len() + place,
        }
    }
}

impl FromIterator<Vec3> for DofVector {
    fn from_iter<I: IntoIterator<Item = Vec3>>(vectors: I) -> Self {
        Self(Vec::from_iter(vectors))
    }
}

impl Deref for DofVector {
    type Target = [Vec3];

    fn deref(&self) -> &[Vec3] {
        &self.0
    }
}

impl DerefMut for DofVector {
    fn deref_mut(&mut self) -> &mut [Vec3] {
        &mut self.0
    }
}
