//! The tables that join points.

use super::{Points, Selection, Side};

/// A table that joins the points of two sides.
macro_rules! link {
    ($($table:tt)*) => {
        shared_keys! {
            table, fn sides -> Joint {
                /// One side. Its points are paired with those of the other in order, or all with a single one.
                from: Side,
                /// The other side.
                to: Side,
                /// Whether each point of `from` is paired with the nearest of `to` instead.
                nearest: Option<bool>,
            }
            $($table)*
        }
    };
}

/// A `$table` that describes a spring.
macro_rules! spring {
    ($table:ident, $($rest:tt)*) => {
        shared_keys! {
            $table, fn spring_keys -> SpringKeys {
                /// The stiffness in N/m, which every spring needs but one of rubber.
                stiffness: Option<f64>,
                /// The length at rest: by default the present one.
                rest_length: Option<f64>,
                /// The force per rate of extension, in N s/m.
                damping: Option<f64>,
                /// The force per extension cubed, in N/m³.
                cubic: Option<f64>,
                /// Whether it goes slack under compression.
                tension_only: Option<bool>,
                /// Its material, if it is of rubber.
                rubber: Option<Rubber>,
            }
            $($rest)*
        }
    };
}

spring!(table, @view);

link! {
    /// Ball joints, which keep points together.
    Joint {}
}

spring! {
    link,
    /// Springs between the points of two sides.
    Spring {}
}

spring! {
    table,
    /// A spring of a network.
    NetworkSpring {
        /// The numbers of its two nodes.
        nodes: [usize; 2],
    }
}

table! {
    /// A Mooney-Rivlin band.
    Rubber {
        /// The first constant, in Pa.
        c1: f64,
        /// The second constant, in Pa.
        c2: Option<f64>,
        /// The area of its section at rest, in m².
        area: f64,
    }
}

link! {
    /// Rods between the points of two sides.
    Rod {
        /// The length in m: by default the present one.
        length: Option<f64>,
    }
}

forms! {
    /// A rod of a network.
    NetworkRod, "a list of 2 nodes or a table" {
        /// Between the nodes of these numbers, at their present distance.
        List => Between([usize; 2]),
        /// With a length of its own.
        Table => Sized(SizedRod),
    }
}

table! {
    /// A rod of a network that may have a length of its own.
    SizedRod {
        /// The numbers of its two nodes.
        nodes: [usize; 2],
        /// The length, in the network's unit: by default the present one.
        length: Option<f64>,
    }
}

on_points! {
    /// Keeps points on a straight rail.
    Slider {
        /// Two points of the rail.
        rail: Side,
    }
}

link! {
    /// Stitches that draw the points of two sides together.
    Seam {
        /// Of each stitch, in N/m.
        stiffness: Option<f64>,
        /// When they begin and end to close, in s.
        closing: Option<[f64; 2]>,
    }
}

table! {
    /// A spring on the angle at each inner node of a path.
    AngleSpring {
        /// The name of the object, unless the scene has only one besides obstacles.
        object: Option<String>,
        /// The path: all nodes by default.
        nodes: Selection,
        /// Of each spring, in N m/rad.
        stiffness: f64,
        /// The angle that each wants, in rad: by default its present one.
        rest_angle: Option<f64>,
        /// The moment per rate of turning, in N m s/rad.
        damping: Option<f64>,
    }
}
