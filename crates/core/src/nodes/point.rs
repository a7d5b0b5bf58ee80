//! The names of nodes and places.

use std::fmt;

/// What a term acts on. A `usize` converts to the node of that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Point {
    /// A point mass.
    Node(usize),
    /// An anchor or a blend of nodes, from [`add_anchor`](super::Nodes::add_anchor) or
    /// [`add_blend`](super::Nodes::add_blend).
    Place(usize),
}

impl From<usize> for Point {
    fn from(node: usize) -> Self {
        Point::Node(node)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Point::Node(node) => write!(f, "node {node}"),
            Point::Place(place) => write!(f, "place {place}"),
        }
    }
}
