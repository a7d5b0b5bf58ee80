//! The tables that hold points, and the keyframes that move them.

use tautcloth_simulation as sim;

use super::{List, Points, Selection, Vector};

/// A time in s, and the value then.
pub type Key = [f64; 2];

table! {
    /// Holds nodes, or a whole body, exactly.
    Fix {
        /// The name of the object, unless the scene has only one besides obstacles.
        object: Option<String>,
        /// The nodes that are held: all by default.
        nodes: Selection,
        /// The coordinates that are held: all by default.
        axes: List<Axis>,
        /// How the nodes are moved.
        motion: List<Motion>,
        /// The name of the obstacle that they follow instead, each at its nearest place.
        on: Option<String>,
        /// When it takes hold, where they then are, in s.
        start: Option<f64>,
        /// When it lets go, in s.
        release: Option<f64>,
    }
}

choice! {
    /// An axis of the world.
    Axis -> sim::Axis {
        "x" X => sim::Axis::X,
        "y" Y => sim::Axis::Y,
        "z" Z => sim::Axis::Z,
    }
}

on_points! {
    /// Holds points by springs of no length.
    Pin {
        /// Of each spring, in N/m.
        stiffness: f64,
        /// The channel of the vertex colours that the stiffness is multiplied by.
        weight: Option<super::Channel>,
        /// The place that all the points are pulled to, in m: by default each point's own.
        target: Option<Vector>,
        /// How the targets are moved.
        motion: List<Motion>,
        /// The name of the obstacle that they follow instead, each at its nearest place.
        on: Option<String>,
        /// When it takes hold, where they then are, in s.
        start: Option<f64>,
        /// When it lets go, in s.
        release: Option<f64>,
    }
}

table! {
    /// One keyed motion. It needs a `slide`, a `turn` or a `morph`.
    Motion {
        /// The move at a value of 1, in m.
        slide: Option<Vector>,
        /// The axis about which it turns by the value, in rad.
        turn: Option<Vector>,
        /// A point on that axis, in m: by default the origin.
        pivot: Option<Vector>,
        /// The shape at a value of 1.
        morph: Option<Morph>,
        /// The value over time.
        keys: Option<Vec<Key>>,
        /// Whether the value comes to rest at each key.
        eased: Option<bool>,
    }
}

forms! {
    /// The vertices that an object morphs to, which are placed as its own are.
    Morph, "a path or a list of positions" {
        /// Those of a mesh file.
        Text => File(String),
        /// These.
        List => Positions(Vec<Vector>),
    }
}
