//! Selections of nodes and faces, and the points that a link joins.

use super::{List, Vector, Vectors};

/// Some nodes of an object: those of each item, in that order.
pub type Selection = List<Selector>;

forms! {
    /// One item of a [`Selection`].
    Selector, "a whole number, a name or a table" {
        /// The node of this number, from 0.
        Number => Node(usize),
        /// All the nodes, or those of the border.
        Text => Named(NamedNodes),
        /// The nodes that meet some conditions.
        Table => Region(Box<Region>),
    }
}

impl From<Region> for Selector {
    fn from(region: Region) -> Self {
        Self::Region(region.into())
    }
}

choice! {
    /// The sets of nodes that have a name.
    NamedNodes {
        "all" All,
        "border" Border,
    }
}

table! {
    /// The nodes that meet every condition that is given. Places are in the world at the start, in m.
    Region {
        /// The first number and the last, up or down.
        range: Option<[usize; 2]>,
        /// The stride through the range.
        step: Option<usize>,
        /// The name of a group of the mesh.
        group: Option<String>,
        /// A channel of the vertex colours, which is over a half at the nodes.
        colour: Option<super::Channel>,
        /// Whether the nodes are on the border.
        border: Option<bool>,
        /// Two opposite corners of a box.
        r#box: Option<[Vector; 2]>,
        /// A ball.
        sphere: Option<Sphere>,
        /// How far the nodes may be under the highest.
        top: Option<f64>,
        /// The place to which the one node is nearest.
        near: Option<Vector>,
    }
}

table! {
    /// A ball.
    Sphere {
        /// Its centre, in m.
        centre: Vector,
        /// Its radius, in m.
        radius: f64,
    }
}

forms! {
    /// Some faces of a mesh file.
    Part, "a name or a table" {
        /// Those of the group of this name.
        Text => Group(String),
        /// A range of them.
        Table => Faces(Faces),
    }
}

table! {
    /// A range of faces.
    Faces {
        /// The first number and the last, from 0.
        faces: [usize; 2],
    }
}

/// A table that acts on the points of an object.
macro_rules! on_points {
    ($($table:tt)*) => {
        shared_keys! {
            table, fn points -> Points {
                /// The name of the object, unless the scene has only one besides obstacles.
                object: Option<String>,
                /// The nodes of a sheet or a network: all by default.
                nodes: $crate::description::Selection,
                /// Places on a body, in the world at the start, in m: its centre by default.
                at: Option<$crate::description::Vectors>,
            }
            $($table)*
        }
    };
}

on_points! {
    /// Some points of an object.
    Points {}
}

forms! {
    /// One side of a link.
    Side, "a table of points, or places in the world" {
        /// Points of an object.
        Table => Points(Points),
        /// Places in the world, in m.
        List => World(Vectors),
    }
}

impl Default for Side {
    fn default() -> Self {
        Self::Points(Points::default())
    }
}

impl From<Vector> for Side {
    fn from(place: Vector) -> Self {
        Self::World(Vectors::One(place))
    }
}
