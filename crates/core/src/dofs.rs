//! Vectors over all the degrees of freedom of a scene.

use std::ops::{Deref, DerefMut};

use crate::{Nodes, Point, Vec3};

/// One 3-vector for every point: the nodes, then the places, then the [clock](Point::Clock) of scripted geometry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DofVector(Vec<Vec3>);

crate::record!(DofVector { 0 });

impl DofVector {
    /// A zero for every point of `nodes`.
    pub fn zeros(nodes: &Nodes) -> Self {
        Self(vec![Vec3::zeros(); Self::index_of(nodes, Point::Clock) + 1])
    }

    /// The position of every point of `nodes`.
    pub fn positions(nodes: &Nodes) -> Self {
        Self::extending(nodes, nodes.positions(), |point| nodes.locate(point))
    }

    /// The velocity of every point of `nodes`.
    pub fn velocities(nodes: &Nodes) -> Self {
        Self::extending(nodes, nodes.velocities(), |point| nodes.blend(point, nodes.velocities()))
    }

    fn extending(nodes: &Nodes, of_nodes: &[Vec3], of_other: impl Fn(Point) -> Vec3) -> Self {
        let mut vectors = Vec::with_capacity(Self::index_of(nodes, Point::Clock) + 1);
        vectors.extend_from_slice(of_nodes);
        vectors.extend(nodes.places().chain([Point::Clock]).map(of_other));
        Self(vectors)
    }

    /// The vector with `of_node(node)` at each node, the weighted mean of those at each blend, and zero at each anchor.
    pub fn from_fn(nodes: &Nodes, of_node: impl Fn(usize) -> Vec3) -> Self {
        let mut vector = Self::zeros(nodes);
        vector[..nodes.len()]
            .iter_mut()
            .enumerate()
            .for_each(|(node, entry)| *entry = of_node(node));
        vector.follow_nodes(nodes);
        vector
    }

    /// Sets the entry of each blend to the weighted mean of its nodes' entries.
    pub fn follow_nodes(&mut self, nodes: &Nodes) {
        let (of_nodes, of_places) = self.0.split_at_mut(nodes.len());
        for (place, entry) in nodes.places().zip(of_places) {
            if !nodes.is_anchor(place) {
                *entry = nodes.blend(place, of_nodes);
            }
        }
    }

    /// The dot product.
    pub fn dot(&self, other: &Self) -> f64 {
        self.iter().zip(other.iter()).map(|(a, b)| a.dot(b)).sum()
    }

    /// Sets this vector to `a · self + b · other`.
    pub fn axpby(&mut self, a: f64, b: f64, other: &Self) {
        self.iter_mut().zip(other.iter()).for_each(|(own, other)| *own = a * *own + b * other);
    }

    /// Sets this vector to `origin + size · direction`.
    pub fn set_along(&mut self, origin: &Self, size: f64, direction: &Self) {
        let parts = origin.iter().zip(direction.iter());
        self.iter_mut()
            .zip(parts)
            .for_each(|(own, (origin, direction))| *own = origin + size * direction);
    }

    /// The index of the entry of `point`.
    #[inline]
    pub fn index_of(nodes: &Nodes, point: Point) -> usize {
        match point {
            Point::Node(node) => node,
            Point::Place(place) => nodes.len() + place,
            Point::Clock => nodes.len() + nodes.places().len(),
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
