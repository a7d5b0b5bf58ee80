//! Uniform gravity: `E = -Σ m g · x`, with `g` in m/s². The energy is zero at the origin.

use std::ops::Range;

use tautcloth_core::{
    BadValue, Convexity, Coordinates, Error, Mat3, Mutability, Nodes, Output, Point, Pose, Term,
    Vec3,
};

/// The weight of every node, those added later included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gravity {
    /// The acceleration of free fall, in m/s².
    pub acceleration: Vec3,
}

impl Gravity {
    /// The strength of gravity on Earth, in m/s².
    pub const EARTH: f64 = 9.81;

    /// Gravity with this acceleration (m/s²).
    pub fn new(acceleration: impl Coordinates) -> Self {
        Self { acceleration: acceleration.into_vec3() }
    }

    /// 9.81 m/s² along -z. For a planar scene, use [`at_angle`](Self::at_angle).
    pub fn earth() -> Self {
        Self::new([0.0, 0.0, -Self::EARTH])
    }

    /// Gravity of `strength` (m/s²) in the x-y plane. At an `angle` (rad) of zero it points down,
    /// along -y, and it turns anticlockwise: at π/2 it points along +x.
    pub fn at_angle(strength: f64, angle: f64) -> Self {
        Self::new([strength * angle.sin(), -strength * angle.cos()])
    }
}

impl Term for Gravity {
    fn name(&self) -> &str {
        "gravity"
    }

    fn arity(&self) -> usize {
        1
    }

    fn element_count(&self, nodes: &Nodes) -> usize {
        nodes.len()
    }

    fn stencil(&self, node: usize, points: &mut [Point]) {
        points[0] = node.into();
    }

    fn evaluate(&self, pose: &Pose, nodes: Range<usize>, mut output: Output) {
        for (e, node) in nodes.enumerate() {
            let weight = pose.nodes().masses()[node] * self.acceleration;
            let energy = || -weight.dot(&pose.position(node.into()));
            output.write(e, energy, || [-weight], || [[Mat3::zeros()]]);
        }
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), Error> {
        BadValue::vector("acceleration (m/s²)", self.acceleration, nodes.dimension())
            .map_err(|problem| problem.of("term \"gravity\""))
    }

    fn convexity(&self) -> Convexity {
        Convexity::Linear
    }

    fn mutability(&self) -> Mutability {
        Mutability::Nothing
    }

    fn reads_velocity(&self, _: &Pose) -> bool {
        false
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
