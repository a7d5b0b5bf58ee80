//! The point masses of a scene, and the places that terms can act on besides them.

mod internal;
mod point;
mod state;

use nalgebra::Vector2;

use crate::{Axis, BadValue, Coordinates, Error, Vec3};
pub use point::Point;
pub use state::NodeState;

/// The most nodes that a scene may have.
pub const MAX_NODES: usize = 1 << 24;

/// The point `offset + Σ weight · position(node)`. An anchor has no weights, a blend no offset.
#[derive(Clone, Debug, PartialEq)]
struct Place {
    offset: Vec3,
    weights: Vec<(usize, f64)>,
}

/// Point masses, numbered from 0 in the order they were added.
///
/// Every method that takes a value checks it first, and changes nothing if it fails.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nodes {
    planar: bool,
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    masses: Vec<f64>,
    free: Vec<[bool; 3]>,
    places: Vec<Place>,
    versions: internal::Versions,
}

impl Nodes {
    /// No nodes yet, in space.
    pub fn new() -> Self {
        Self::default()
    }

    /// No nodes yet, in the x-y plane: each will have two unknowns.
    pub fn planar() -> Self {
        Self { planar: true, ..Self::default() }
    }

    /// 2 in the plane and 3 in space.
    pub fn dimension(&self) -> usize {
        if self.planar { 2 } else { 3 }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// Adds a free node at rest at `position` (m) with `mass` (kg), and returns its number.
    ///
    /// A node of zero mass goes wherever the forces on it balance.
    pub fn add(&mut self, position: impl Coordinates, mass: f64) -> Result<usize, Error> {
        let node = self.len();
        if node == MAX_NODES {
            return Err(Error::TooMany { what: "nodes".into(), count: node + 1, limit: MAX_NODES });
        }
        let position = self.vector(node.into(), "position (m)", position)?;
        check_mass(node, mass)?;
        self.positions.push(position);
        self.velocities.push(Vec3::zeros());
        self.masses.push(mass);
        self.free.push([true, true, !self.planar]);
        self.change_topology();
        Ok(node)
    }

    /// Positions in m.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Velocities in m/s.
    pub fn velocities(&self) -> &[Vec3] {
        &self.velocities
    }

    /// The x and y of each position, in m: all that there is to a planar scene.
    pub fn positions_2d(&self) -> Vec<Vector2<f64>> {
        self.positions.iter().map(Vec3::xy).collect()
    }

    /// The x and y of each velocity, in m/s.
    pub fn velocities_2d(&self) -> Vec<Vector2<f64>> {
        self.velocities.iter().map(Vec3::xy).collect()
    }

    /// Masses in kg.
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    /// For each node, whether it may move along x, y and z.
    pub fn free_axes(&self) -> &[[bool; 3]] {
        &self.free
    }

    /// Puts a node, fixed or free, at `position` (m). Its velocity stays.
    pub fn set_position(&mut self, node: usize, position: impl Coordinates) -> Result<(), Error> {
        self.require(node.into(), || "set_position".into())?;
        self.positions[node] = self.vector(node.into(), "position (m)", position)?;
        self.change_values();
        Ok(())
    }

    /// Sets a node's velocity (m/s). Along its fixed axes the velocity stays zero.
    pub fn set_velocity(&mut self, node: usize, velocity: impl Coordinates) -> Result<(), Error> {
        self.require(node.into(), || "set_velocity".into())?;
        let velocity = self.vector(node.into(), "velocity (m/s)", velocity)?;
        self.velocities[node] = self.free_part(node, velocity);
        self.change_values();
        Ok(())
    }

    /// Sets a node's mass (kg).
    pub fn set_mass(&mut self, node: usize, mass: f64) -> Result<(), Error> {
        self.require(node.into(), || "set_mass".into())?;
        check_mass(node, mass)?;
        self.masses[node] = mass;
        self.change_values();
        Ok(())
    }

    /// Holds a node exactly where it is.
    pub fn fix(&mut self, node: usize) -> Result<(), Error> {
        Axis::ALL.into_iter().try_for_each(|axis| self.fix_axis(node, axis))
    }

    /// Holds one coordinate of a node exactly. It can still slide along the others.
    pub fn fix_axis(&mut self, node: usize, axis: Axis) -> Result<(), Error> {
        self.require(node.into(), || "fix".into())?;
        self.free[node][axis as usize] = false;
        self.velocities[node][axis as usize] = 0.0;
        self.change_topology();
        Ok(())
    }

    /// Frees every axis of a node.
    pub fn release(&mut self, node: usize) -> Result<(), Error> {
        self.require(node.into(), || "release".into())?;
        self.free[node] = [true, true, !self.planar];
        self.change_topology();
        Ok(())
    }

    /// Adds a fixed place in the world at `position` (m), for terms to attach to.
    pub fn add_anchor(&mut self, position: impl Coordinates) -> Result<Point, Error> {
        let point = Point::Place(self.places.len());
        let offset = self.vector(point, "position (m)", position)?;
        self.places.push(Place { offset, weights: Vec::new() });
        self.change_topology();
        Ok(point)
    }

    /// Puts an anchor at `position` (m).
    pub fn move_anchor(&mut self, anchor: Point, position: impl Coordinates) -> Result<(), Error> {
        self.require(anchor, || "move_anchor".into())?;
        match anchor {
            Point::Place(place) if self.places[place].weights.is_empty() => {
                self.places[place].offset = self.vector(anchor, "position (m)", position)?;
                self.change_values();
                Ok(())
            }
            point => Err(Error::NotAnAnchor { point }),
        }
    }

    /// Adds a place that follows nodes, such as a point inside a triangle, from pairs of a node
    /// and a weight. The weights must sum to 1; a force on the place is shared out by them.
    pub fn add_blend(&mut self, weights: &[(usize, f64)]) -> Result<Point, Error> {
        let point = Point::Place(self.places.len());
        for &(node, _) in weights {
            self.require(node.into(), || point.to_string())?;
        }
        let sum: f64 = weights.iter().map(|(_, weight)| weight).sum();
        BadValue::require((sum - 1.0).abs() <= 1e-9, "the sum of the weights", sum, "1")
            .map_err(|problem| problem.of(point))?;
        // Far from the origin, even a sum that is off by 1e-9 would move the place visibly.
        let weights = weights.iter().map(|&(node, weight)| (node, weight / sum)).collect();
        self.places.push(Place { offset: Vec3::zeros(), weights });
        self.change_topology();
        Ok(point)
    }

    /// Where a node or a place is, in m.
    pub fn position(&self, point: impl Into<Point>) -> Result<Vec3, Error> {
        let point = point.into();
        self.require(point, || "position".into())?;
        Ok(self.locate(point))
    }

    /// How fast a node or a place moves, in m/s.
    pub fn velocity(&self, point: impl Into<Point>) -> Result<Vec3, Error> {
        let point = point.into();
        self.require(point, || "velocity".into())?;
        Ok(self.blend(point, &self.velocities))
    }

    /// The distance between two points, in m.
    pub fn distance(&self, a: impl Into<Point>, b: impl Into<Point>) -> Result<f64, Error> {
        Ok((self.position(a)? - self.position(b)?).norm())
    }

    /// The centre of mass in m, if there is any mass.
    pub fn centre_of_mass(&self) -> Option<Vec3> {
        let mass: f64 = self.masses.iter().sum();
        (mass > 0.0).then(|| self.weigh(&self.positions) / mass)
    }

    /// The total momentum, in kg m/s.
    pub fn momentum(&self) -> Vec3 {
        self.weigh(&self.velocities)
    }

    /// The total angular momentum about the origin, in kg m²/s.
    pub fn angular_momentum(&self) -> Vec3 {
        let spin = |node: usize| self.positions[node].cross(&self.velocities[node]);
        (0..self.len()).map(|node| self.masses[node] * spin(node)).sum()
    }

    /// The total kinetic energy, in J.
    pub fn kinetic_energy(&self) -> f64 {
        let pairs = self.masses.iter().zip(&self.velocities);
        pairs.map(|(mass, velocity)| 0.5 * mass * velocity.norm_squared()).sum()
    }

    pub(crate) fn locate(&self, point: Point) -> Vec3 {
        match point {
            Point::Node(node) => self.positions[node],
            Point::Place(place) => self.places[place].offset + self.blend(point, &self.positions),
            Point::Clock => Vec3::zeros(),
        }
    }

    pub(crate) fn blend(&self, point: Point, per_node: &[Vec3]) -> Vec3 {
        self.weights(point).map(|(node, weight)| weight * per_node[node]).sum()
    }

    pub(crate) fn require(
        &self,
        point: Point,
        subject: impl FnOnce() -> String,
    ) -> Result<(), Error> {
        let (index, count) = match point {
            Point::Node(node) => (node, self.len()),
            Point::Place(place) => (place, self.places.len()),
            Point::Clock => return Ok(()),
        };
        if index < count {
            Ok(())
        } else {
            Err(Error::NoSuchPoint { subject: subject(), point, count })
        }
    }

    fn weigh(&self, per_node: &[Vec3]) -> Vec3 {
        self.masses.iter().zip(per_node).map(|(&mass, vector)| mass * vector).sum()
    }

    fn vector(
        &self,
        owner: Point,
        parameter: &'static str,
        vector: impl Coordinates,
    ) -> Result<Vec3, Error> {
        let vector = vector.into_vec3();
        BadValue::vector(parameter, vector, self.dimension()).map_err(|bad| bad.of(owner))?;
        Ok(vector)
    }
}

fn check_mass(node: usize, mass: f64) -> Result<(), Error> {
    BadValue::non_negative("mass (kg)", mass).map_err(|problem| problem.of(Point::Node(node)))
}
