//! What the other crates ask of the nodes. None of it checks its arguments, so it is hidden from users.

use super::{Nodes, Point};
use crate::{Vec3, Version};

#[doc(hidden)]
impl Nodes {
    /// `vector` without its parts along the fixed axes of `node`.
    #[inline]
    pub fn free_part(&self, node: usize, vector: Vec3) -> Vec3 {
        Vec3::from_fn(|axis, _| if self.free[node][axis] { vector[axis] } else { 0.0 })
    }

    /// The nodes that `point` follows, each with its weight.
    pub fn weights(&self, point: Point) -> impl Iterator<Item = (usize, f64)> + Clone + '_ {
        let (own, blended) = match point {
            Point::Node(node) => (Some((node, 1.0)), &[][..]),
            Point::Place(place) => (None, &self.places[place].weights[..]),
            Point::Clock => (None, &[][..]),
        };
        own.into_iter().chain(blended.iter().copied())
    }

    /// Whether `point` follows no node.
    pub fn is_anchor(&self, point: Point) -> bool {
        self.weights(point).next().is_none()
    }

    /// Moves each node by its displacement, and gives it a new velocity.
    pub fn advance(&mut self, displacements: &[Vec3], velocities: &[Vec3]) {
        for node in 0..self.len() {
            self.positions[node] += displacements[node];
            self.velocities[node] = self.free_part(node, velocities[node]);
        }
    }

    /// Runs `build`, and if it fails, takes back the nodes and places that it added.
    pub fn all_or_none<T, E>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let (count, places) = (self.len(), self.places.len());
        build(self).inspect_err(|_| {
            self.positions.truncate(count);
            self.velocities.truncate(count);
            self.masses.truncate(count);
            self.free.truncate(count);
            self.places.truncate(places);
            self.change_topology();
        })
    }

    /// Every point, in the order of a [`DofVector`](crate::DofVector).
    pub fn points(&self) -> impl Iterator<Item = Point> + use<> {
        (0..self.len()).map(Point::Node).chain(self.places()).chain([Point::Clock])
    }

    /// The anchors and blends.
    #[inline]
    pub fn places(&self) -> impl ExactSizeIterator<Item = Point> + use<> {
        (0..self.places.len()).map(Point::Place)
    }

    /// The version of which points there are, and which of their axes are free.
    pub fn topology(&self) -> Version {
        self.versions.topology
    }

    /// The version of everything that has been set. Only [`advance`](Self::advance) changes the nodes and keeps it.
    pub fn version(&self) -> Version {
        self.versions.any
    }

    pub(super) fn change_values(&mut self) {
        self.versions.any = Version::next();
    }

    pub(super) fn change_topology(&mut self) {
        self.versions = Versions::default();
    }
}

/// The versions are no part of the value of the nodes, so any two compare equal.
#[derive(Clone, Debug, Default)]
pub(super) struct Versions {
    topology: Version,
    any: Version,
}

impl PartialEq for Versions {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
