//! The inertia of a stage as a term: `Σ a m |shift - v dt|² / 2`, with `a = 1 / dt²`.
//!
//! Adding it to the potential energy gives the objective whose minimum is the backward Euler step.

use std::ops::Range;

use tautcloth_core::{Convexity, Mat3, Nodes, Output, Point, Pose, Term, Vec3};

pub(crate) struct Inertia {
    dt: f64,
}

impl Inertia {
    pub fn backward_euler(dt: f64) -> Self {
        Self { dt }
    }

    /// `a m`: what `mass` adds to the diagonal of the matrix, in N/m.
    pub fn stiffness(&self, mass: f64) -> f64 {
        mass / (self.dt * self.dt)
    }

    /// Where `node` would go with no force on it, from the start of the step.
    fn predicted_shift(&self, nodes: &Nodes, node: usize) -> Vec3 {
        self.dt * nodes.velocities()[node]
    }
}

impl Term for Inertia {
    fn name(&self) -> &str {
        "inertia"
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

    fn evaluate(&self, pose: &Pose, elements: Range<usize>, mut output: Output) {
        for (e, node) in elements.enumerate() {
            let stiffness = self.stiffness(pose.nodes().masses()[node]);
            let lead = pose.shift(node.into()) - self.predicted_shift(pose.nodes(), node);
            output.write(
                e,
                || 0.5 * stiffness * lead.norm_squared(),
                || [stiffness * lead],
                || [[Mat3::from_diagonal_element(stiffness)]],
            );
        }
    }

    fn convexity(&self) -> Convexity {
        Convexity::Convex
    }
}
