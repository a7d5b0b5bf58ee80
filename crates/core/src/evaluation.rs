//! The value, gradient and Hessian triplets of any term, over the coordinates of the nodes.

use nalgebra::DVector;

use crate::{Buffers, Error, Mat3, Nodes, Point, Pose, Term, Vec3, Want, validate};

/// One entry of a sparse matrix: row, column and value. Entries at the same place add up.
pub type Triplet = (usize, usize, f64);

/// An energy and its derivatives. Parts that were not asked for are `None`.
///
/// Coordinate `axis` of `node` has the index `dimension * node + axis`, where the dimension is 3,
/// or 2 in a planar scene. Fixed nodes are included.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of coordinates: the length of the gradient and the order of the Hessian.
    pub size: usize,
    /// The energy, in J.
    pub value: Option<f64>,
    /// Its gradient, in N: the opposite of the forces.
    pub gradient: Option<DVector<f64>>,
    /// Its exact Hessian in N/m, both triangles. The pattern does not depend on the positions.
    pub hessian: Option<Vec<Triplet>>,
}

/// Computes the wanted parts of `term` at the present positions of `nodes`, with the kernels
/// that the solver uses. The gradient includes dampers and loads at the present velocities; they
/// add nothing to the value.
pub fn evaluate(term: &dyn Term, nodes: &Nodes, want: Want) -> Result<Evaluation, Error> {
    validate(term, nodes)?;
    nodes.at_present(|pose| evaluate_sum(&[term], pose, want))
}

/// Computes the wanted parts of the sum of `terms`, which must be valid.
pub fn evaluate_sum(terms: &[&dyn Term], pose: &Pose, want: Want) -> Result<Evaluation, Error> {
    let nodes = pose.nodes();
    let size = nodes.dimension() * nodes.len();
    let mut sum = Evaluation {
        size,
        value: want.contains(Want::VALUE).then_some(0.0),
        gradient: want.contains(Want::GRADIENT).then(|| DVector::zeros(size)),
        hessian: want.contains(Want::HESSIAN).then(Vec::new),
    };
    let (mut buffers, mut points) = (Buffers::default(), Vec::new());
    for &term in terms {
        term.stencils(nodes, &mut points);
        buffers.evaluate(term, pose, 0..term.element_count(nodes), want);
        buffers.require_finite(term, 0)?;
        if let Some(value) = &mut sum.value {
            *value += buffers.values.iter().sum::<f64>();
        }
        if let Some(gradient) = &mut sum.gradient {
            add_gradients(nodes, &points, &buffers.gradients, gradient);
        }
        if let Some(triplets) = &mut sum.hessian {
            let pairs = points.chunks_exact(term.arity()).flat_map(|stencil| {
                stencil.iter().flat_map(move |&row| stencil.iter().map(move |&col| [row, col]))
            });
            for (pair, block) in pairs.zip(&buffers.hessians) {
                add_block(nodes, pair, block, triplets);
            }
        }
    }
    Ok(sum)
}

/// Calls `add(node, force)` for the force of each element of a valid `term` on each of its nodes.
pub fn for_each_force(
    term: &dyn Term,
    pose: &Pose,
    mut add: impl FnMut(usize, Vec3),
) -> Result<(), Error> {
    let (mut buffers, mut points) = (Buffers::default(), Vec::new());
    term.stencils(pose.nodes(), &mut points);
    buffers.evaluate(term, pose, 0..term.element_count(pose.nodes()), Want::GRADIENT);
    for (&point, gradient) in points.iter().zip(&buffers.gradients) {
        pose.nodes().weights(point).for_each(|(node, weight)| add(node, -weight * gradient));
    }
    buffers.require_finite(term, 0)
}

fn add_gradients(nodes: &Nodes, points: &[Point], parts: &[Vec3], sum: &mut DVector<f64>) {
    let dimension = nodes.dimension();
    for (&point, part) in points.iter().zip(parts) {
        for (node, weight) in nodes.weights(point) {
            for axis in 0..dimension {
                sum[dimension * node + axis] += weight * part[axis];
            }
        }
    }
}

fn add_block(nodes: &Nodes, [row, column]: [Point; 2], block: &Mat3, out: &mut Vec<Triplet>) {
    let dimension = nodes.dimension();
    for (a, a_weight) in nodes.weights(row) {
        for (b, b_weight) in nodes.weights(column) {
            out.extend((0..dimension * dimension).map(|entry| {
                let (i, j) = (entry / dimension, entry % dimension);
                (dimension * a + i, dimension * b + j, a_weight * b_weight * block[(i, j)])
            }));
        }
    }
}
