//! Plain nodes that collide as more than points.

use std::collections::BTreeMap;

use tautcloth_contact::{Mount, Object, Shape};

use super::{Member, Source};
use crate::{BadValue, MAX_NODES, ModelError, Nodes, Point, Result, Skin, Vec3};

/// How some nodes collide, for [`Simulation::add_collider`](crate::Simulation::add_collider). It adds no
/// forces between them: that is for springs or rods. It may share nodes with another, as a rope does that is
/// tied to a cloth.
#[derive(Clone, Debug)]
#[must_use]
pub struct Collider {
    name: String,
    skin: Skin,
    radius: f64,
    cells: Vec<Vec<usize>>,
}

impl Collider {
    /// An edge from each of `nodes` to the next. To close a loop, end with the first.
    pub fn rope(nodes: impl IntoIterator<Item = usize>) -> Self {
        let nodes: Vec<usize> = nodes.into_iter().take(MAX_NODES + 1).collect();
        Self::new("rope", nodes.windows(nodes.len().clamp(1, 2)).map(Vec::from))
    }

    /// Any `edges`, such as those of a net.
    pub fn edges(edges: impl IntoIterator<Item = [usize; 2]>) -> Self {
        Self::new("edges", edges.into_iter().map(Vec::from))
    }

    /// A surface of `triangles`.
    pub fn surface(triangles: impl IntoIterator<Item = [usize; 3]>) -> Self {
        Self::new("surface", triangles.into_iter().map(Vec::from))
    }

    /// A ball of `radius` (m) at each of `nodes`. It slides, and does not roll.
    pub fn beads(nodes: impl IntoIterator<Item = usize>, radius: f64) -> Self {
        Self::new("beads", nodes.into_iter().map(|node| vec![node])).radius(radius)
    }

    fn new(name: &str, cells: impl Iterator<Item = Vec<usize>>) -> Self {
        let cells = cells.take(MAX_NODES + 1).collect();
        Self { name: name.into(), skin: Skin::new(), radius: 0.0, cells }
    }

    /// Sets its name in rules, reports and errors. The default is that of its constructor.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Makes it reach this far round its nodes and edges, in m, besides its thickness.
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Gives it a material, a group or a thickness of its own.
    pub fn skin(self, skin: Skin) -> Self {
        Self { skin, ..self }
    }

    pub(super) fn member(self, nodes: &Nodes) -> Result<Member> {
        let subject = format!("collider \"{}\"", self.name);
        let longest = self.cells.iter().map(Vec::len).max().unwrap_or(0) as f64;
        let allowed = "at most 2 in a planar scene: give the edges round it";
        BadValue::non_negative("radius (m)", self.radius)
            .and(BadValue::place("radius (m)", self.radius * Vec3::x(), 3))
            .and(self.skin.validate())
            .and(BadValue::require(
                longest <= nodes.dimension() as f64,
                "the corners of a cell",
                longest,
                allowed,
            ))
            .map_err(|problem| problem.of(&subject))?;
        if let Some(&node) = self.cells.iter().flatten().find(|&&node| node >= nodes.len()) {
            return Err(ModelError::no_such_node(subject, node, nodes.len()).into());
        }
        let object = self.object(nodes);
        Ok(Member::new(&self.name, self.skin, Source::Ready(object.into())))
    }

    /// Its vertices are its nodes, in increasing order.
    pub(super) fn object(&self, nodes: &Nodes) -> Object {
        let mut vertices: BTreeMap<usize, usize> =
            self.cells.iter().flatten().map(|&node| (node, 0)).collect();
        vertices.values_mut().zip(0..).for_each(|(vertex, number)| *vertex = number);
        let cells = self
            .cells
            .iter()
            .map(|cell| cell.iter().map(|node| vertices[node]).collect::<Vec<_>>());
        let rest = vertices.keys().map(|&node| nodes.positions()[node]).collect();
        Object {
            name: self.name.as_str().into(),
            skin: self.skin.clone(),
            shape: Shape::new(rest, cells, self.radius).into(),
            mount: Mount::Points(vertices.keys().map(|&node| Point::Node(node)).collect()),
            path: Default::default(),
            is_solid: false,
        }
    }
}
