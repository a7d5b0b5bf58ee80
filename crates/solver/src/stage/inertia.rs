//! The inertia of a stage, as a term: `Σ k |displacement - aim|² / 2 - push · displacement`.
//!
//! In a time step `k = m / h²`, and the aim is the inertial predictor: where the node would go with no force on it. In
//! statics the term is a tether. The push is the force of the terms that are treated explicitly.

use std::ops::Range;

use tautcloth_core::{Convexity, DofVector, Mat3, Nodes, Output, Point, Pose, Term};

#[derive(Default)]
pub(crate) struct Inertia {
    /// What each node has on the diagonal of the matrix, in N/m.
    pub stiffness: Vec<f64>,
    pub aim: DofVector,
    pub push: DofVector,
}

impl Inertia {
    pub fn new(nodes: &Nodes, stiffness: Vec<f64>) -> Self {
        Self { stiffness, aim: DofVector::zeros(nodes), push: DofVector::zeros(nodes) }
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
            let (stiffness, push) = (self.stiffness[node], self.push[node]);
            let displacement = pose.displacement(node.into());
            let lead = displacement - self.aim[node];
            output.write(
                e,
                || 0.5 * stiffness * lead.norm_squared() - push.dot(&displacement),
                || [stiffness * lead - push],
                || [[Mat3::from_diagonal_element(stiffness)]],
            );
        }
    }

    fn convexity(&self) -> Convexity {
        Convexity::Convex
    }
}
