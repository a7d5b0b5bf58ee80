//! A pull on every node toward a point: `E = Σ m a (√(r² + ρ²) - ρ)` at a distance `r`.
//!
//! Far off it is a constant acceleration `a`, and within the radius `ρ` a spring. It is smooth and
//! convex everywhere.

use std::ops::Range;

use tautcloth_core::{
    BadValue, Convexity, Coordinates, Error, Mat3, Mutability, Nodes, Output, Point, Pose, Term,
    Vec3,
};

/// Draws every node toward a point that can be moved between steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attraction {
    /// Where the nodes are drawn to, in m.
    pub target: Vec3,
    /// The acceleration far from the target in m/s², zero or more.
    pub strength: f64,
    /// The distance within which the pull fades to nothing in m, more than zero.
    pub radius: f64,
}

impl Attraction {
    /// A pull of `strength` (m/s²) toward `target` (m), which fades within `radius` (m) of it.
    pub fn new(target: impl Coordinates, strength: f64, radius: f64) -> Self {
        Self { target: target.into_vec3(), strength, radius }
    }

    /// Moves the target (m).
    pub fn move_to(&mut self, target: impl Coordinates) {
        self.target = target.into_vec3();
    }
}

impl Term for Attraction {
    fn name(&self) -> &str {
        "attraction"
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
            let pull = pose.nodes().masses()[node] * self.strength;
            let offset = pose.corners([node.into()]).offset(0, self.target);
            let reach = offset.norm().hypot(self.radius);
            let heading = offset / reach;
            output.write(
                e,
                || pull * offset.norm_squared() / (reach + self.radius),
                || [pull * heading],
                || [[pull / reach * (Mat3::identity() - heading * heading.transpose())]],
            );
        }
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), Error> {
        BadValue::vector("target (m)", self.target, nodes.dimension())
            .and(BadValue::non_negative("strength (m/s²)", self.strength))
            .and(BadValue::positive("radius (m)", self.radius))
            .map_err(|problem| problem.of("term \"attraction\""))
    }

    fn convexity(&self) -> Convexity {
        Convexity::Convex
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
