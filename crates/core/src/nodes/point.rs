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
    /// The one support that moves all scripted geometry. Its x runs from -1 at the start of a step to 0 at the end, so a
    /// solver that continues supports to their places continues obstacles too, and no obstacle adds to its vectors.
    #[doc(hidden)]
    Clock,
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
            Point::Clock => f.write_str("a moving obstacle"),
        }
    }
}
