//! The tables of loads.

use super::{Key, List, Motion, Points, Selection, Vector};

on_points! {
    /// A force on points. It needs a `force` or a `total`.
    Force {
        /// The force on each point, in N.
        force: Option<Vector>,
        /// The force that the points share equally, in N.
        total: Option<Vector>,
        /// A factor on the force over time.
        keys: Option<Vec<Key>>,
        /// Whether the factor comes to rest at each key.
        eased: Option<bool>,
    }
}

table! {
    /// A moment that turns a triangle about one of its edges.
    Moment {
        /// The name of the object, unless the scene has only one besides obstacles.
        object: Option<String>,
        /// The two nodes of the edge.
        edge: Selection,
        /// The third node of the triangle.
        tip: Selection,
        /// The moment, in N m.
        moment: f64,
        /// A factor on the moment over time.
        keys: Option<Vec<Key>>,
        /// Whether the factor comes to rest at each key.
        eased: Option<bool>,
    }
}

table! {
    /// Air that flows past a sheet.
    Wind {
        /// The name of the sheet, unless the scene has only one object besides obstacles.
        object: Option<String>,
        /// The nodes whose triangles it blows on: all by default.
        nodes: Selection,
        /// The velocity of the air, in m/s.
        velocity: Option<Vector>,
        /// The density of the air, in kg/m³.
        density: Option<f64>,
        /// The coefficient of the force across a triangle.
        drag: Option<f64>,
        /// The coefficient of the force along a triangle.
        friction: Option<f64>,
        /// A factor on the velocity over time.
        keys: Option<Vec<Key>>,
        /// Whether the factor comes to rest at each key.
        eased: Option<bool>,
    }
}

table! {
    /// A pressure on a sheet.
    Pressure {
        /// The name of the sheet, unless the scene has only one object besides obstacles.
        object: Option<String>,
        /// The nodes whose triangles it presses on: all by default.
        nodes: Selection,
        /// The pressure toward the front of the triangles, in Pa.
        pressure: f64,
        /// When the bag is sealed, with that pressure in it.
        sealed: Option<super::Sealed>,
        /// The absolute pressure round a sealed bag, in Pa.
        ambient: Option<f64>,
        /// A factor on the pressure over time.
        keys: Option<Vec<Key>>,
        /// Whether the factor comes to rest at each key.
        eased: Option<bool>,
    }
}

table! {
    /// A liquid round a body or a closed cloth.
    Liquid {
        /// The name of the object, unless the scene has only one besides obstacles.
        object: Option<String>,
        /// The height of its surface, in m.
        level: f64,
        /// Its density, in kg/m³.
        density: Option<f64>,
        /// In a planar scene, the nodes round the object.
        outline: Selection,
        /// In a planar scene, the object's extent across the plane, in m.
        thickness: Option<f64>,
    }
}

on_points! {
    /// A springy floor under points.
    Floor {
        /// Its height, in m.
        level: Option<f64>,
        /// Its stiffness under each point, in N/m.
        stiffness: f64,
    }
}

table! {
    /// A pull on everything toward a target; see [`Attraction`](tautcloth_simulation::Attraction).
    Attraction {
        /// The target at the start, in m.
        target: Vector,
        /// The acceleration far from the target, in m/s².
        strength: f64,
        /// The distance within which the pull fades, in m.
        radius: f64,
        /// How the target is moved.
        motion: List<Motion>,
        /// A factor on the strength over time.
        keys: Option<Vec<Key>>,
        /// Whether the factor comes to rest at each key.
        eased: Option<bool>,
    }
}

table! {
    /// Drag on everything at a `rate`, or on one body.
    Drag {
        /// The rate at which every node slows, in 1/s.
        rate: Option<f64>,
        /// The name of the body, unless the scene has only one object besides obstacles.
        object: Option<String>,
        /// The force on the body per speed, in N s/m.
        linear: Option<f64>,
        /// The moment on the body per angular speed, in N m s/rad.
        angular: Option<f64>,
    }
}
