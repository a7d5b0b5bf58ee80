//! Drag in proportion to velocity. Unlike the damping of a material, it slows every motion.

use std::array::from_fn;
use std::ops::Range;

use tautcloth_core::{
    BadValue, Blocks, ByLoad, Convexity, Corners, Elements, Error, Load, Mat3, Mutability, Nodes,
    Output, Point, Pose, Term, Vec3,
};

use crate::Frame;

/// The force `-rate · mass · velocity` on every node, so that it does not depend on the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drag {
    /// How fast a free motion dies away in 1/s, zero or more.
    pub rate: f64,
}

impl Drag {
    /// Drag under which a free motion falls by the factor e in `1 / rate` seconds.
    pub fn new(rate: f64) -> Self {
        Self { rate }
    }
}

impl Term for Drag {
    fn name(&self) -> &str {
        "drag"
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
            let (point, damping) = (Point::Node(node), self.rate * pose.nodes().masses()[node]);
            // The value is the work along this lead. In a stage it must not depend on the lagged
            // configuration, since this term does not lag, and outside one it must be zero at that pose.
            let origin =
                if pose.rate() > 0.0 { Vec3::zeros() } else { pose.lagged().displacement(point) };
            let lead = pose.displacement(point) - origin;
            output.write(
                e,
                || damping * (pose.velocity(point) - 0.5 * pose.rate() * lead).dot(&lead),
                || [damping * pose.velocity(point)],
                || [[Mat3::from_diagonal_element(damping * pose.rate())]],
            );
        }
    }

    fn validate(&self, _: &Nodes) -> Result<(), Error> {
        BadValue::non_negative("rate (1/s)", self.rate)
            .map_err(|problem| problem.of("term \"drag\""))
    }

    fn convexity(&self) -> Convexity {
        Convexity::Convex
    }

    fn mutability(&self) -> Mutability {
        Mutability::Nothing
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}

/// A term of drag on bodies.
pub type BodyDrags = Elements<BodyDrag, ByLoad<4>>;

/// Drag on a rigid body, with its travel and its spin slowed apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyDrag {
    /// Force per velocity of its centre in N s/m, zero or more.
    pub linear: f64,
    /// Torque per angular velocity in N m s/rad, zero or more.
    pub angular: f64,
    frame: Frame,
}

impl BodyDrag {
    #[doc(hidden)]
    pub fn new(frame: Frame, linear: f64, angular: f64) -> Self {
        Self { linear, angular, frame }
    }

    /// The force on node `i` per velocity of node `j`. The unit axes of a body that spins at `ω`
    /// have `Σ |ȧ|² = 2 |ω|²`, so the dissipation `c |ω|² / 2` is a quadratic in those velocities.
    fn coupling(&self, i: usize, j: usize) -> f64 {
        let share = |node: usize| Frame::SIGNS[node].component_div(&self.frame.radii);
        (self.linear + 0.5 * self.angular * share(i).dot(&share(j))) / 16.0
    }
}

impl Load<4> for BodyDrag {
    const NAME: &'static str = "body drag";

    fn points(&self) -> [Point; 4] {
        self.frame.points()
    }

    fn forces(&self, _: &Corners<4>, velocities: &[Vec3; 4]) -> [Vec3; 4] {
        from_fn(|i| (0..4).map(|j| -self.coupling(i, j) * velocities[j]).sum())
    }

    fn resistance(&self, _: &Corners<4>, _: &[Vec3; 4]) -> Blocks<4> {
        from_fn(|i| from_fn(|j| Mat3::from_diagonal_element(self.coupling(i, j))))
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        BadValue::non_negative("linear (N s/m)", self.linear)?;
        BadValue::non_negative("angular (N m s/rad)", self.angular)
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
