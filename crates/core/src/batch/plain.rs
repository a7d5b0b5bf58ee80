//! The batch of any term, through its [`evaluate`](crate::Term::evaluate).

use nalgebra::DMatrix;

use super::stencils::lower_triangle;
use super::{Batch, Curvature, Stencils, Sums, View};
use crate::{Buffers, Convexity, Mat3, Pose, Vec3, Want};

/// The batch of a term that is not a law on a strain.
#[derive(Debug, Default)]
pub struct Plain {
    /// At the base. The Hessians are those of the last time that they were asked for.
    base: Buffers,
    scratch: Buffers,
}

impl Batch for Plain {
    fn linearise(&mut self, view: View, curvature: Option<Curvature>, sums: &mut Sums) {
        let View { term, stencils, pose, .. } = view;
        let curvature = curvature.filter(|_| !stencils.pairs.is_empty());
        let want = if curvature.is_some() { Want::ALL } else { Want::VALUE | Want::GRADIENT };
        self.base.evaluate(term, &pose, view.elements(), want);
        sums.values.copy_from_slice(&self.base.values);
        for (point, part) in stencils.corners().zip(&self.base.gradients) {
            sums.gradient[point] += part;
            sums.magnitudes[point] += part.abs().sum();
        }

        let (Some(curvature), arity) = (curvature, stencils.arity) else { return };
        let mut hessians = &self.base.hessians;
        if curvature.is_clamped() && term.convexity() != Convexity::Convex {
            self.scratch.hessians.clone_from(hessians);
            for blocks in self.scratch.hessians.chunks_exact_mut(arity * arity) {
                clamp_eigenvalues(blocks, arity, pose.nodes().dimension());
            }
            hessians = &self.scratch.hessians;
        }
        let lower = hessians
            .chunks_exact(arity * arity)
            .flat_map(|blocks| lower_triangle(arity).map(|(i, j)| &blocks[i * arity + j]));
        let mut targets = stencils.targets_from(0).iter();
        lower.for_each(|block| {
            if let Some(target) = targets.next() {
                target.add(&mut sums.blocks, |row, column| block[(row, column)]);
            }
        });
    }

    fn measure(&mut self, trial: View, values: &mut [f64]) {
        self.scratch.evaluate(trial.term, &trial.pose, trial.elements(), Want::VALUE);
        values.copy_from_slice(&self.scratch.values);
    }

    fn evaluate(&mut self, view: View, values: &mut [f64], gradient: &mut [Vec3]) {
        self.scratch.evaluate(view.term, &view.pose, view.elements(), Want::VALUE | Want::GRADIENT);
        values.copy_from_slice(&self.scratch.values);
        add(view.stencils, &self.scratch.gradients, gradient);
    }

    fn gradient(&mut self, view: View, forces: &mut [Vec3]) {
        self.scratch.evaluate(view.term, &view.pose, view.elements(), Want::GRADIENT);
        add(view.stencils, &self.scratch.gradients, forces);
    }

    fn multiply(&mut self, View { stencils, .. }: View, vector: &Pose, forces: &mut [Vec3]) {
        let arity = stencils.arity;
        let hessians = self.base.hessians.chunks_exact(arity * arity);
        for (corners, blocks) in stencils.corners.chunks_exact(arity).zip(hessians) {
            for (&row, blocks) in corners.iter().zip(blocks.chunks_exact(arity)) {
                for (&column, block) in corners.iter().zip(blocks) {
                    forces[usize::from(row)] +=
                        block * vector.displacement(stencils.points[usize::from(column)]);
                }
            }
        }
    }

    fn carried_gradient(&mut self, View { stencils, .. }: View, forces: &mut [Vec3]) {
        add(stencils, &self.base.gradients, forces);
    }
}

fn add(stencils: &Stencils, parts: &[Vec3], forces: &mut [Vec3]) {
    stencils.corners().zip(parts).for_each(|(point, part)| forces[point] += part);
}

/// Replaces the Hessian of one element by the nearest positive semidefinite matrix.
fn clamp_eigenvalues(blocks: &mut [Mat3], arity: usize, dimension: usize) {
    let size = arity * dimension;
    let place = |row: usize, column: usize| {
        (row / dimension * arity + column / dimension, (row % dimension, column % dimension))
    };
    let mut hessian = DMatrix::from_fn(size, size, |row, column| {
        let (block, entry) = place(row, column);
        blocks[block][entry]
    });
    if !hessian.iter().all(|entry| entry.is_finite()) {
        return;
    }
    let Some(eigen) = hessian.clone().try_symmetric_eigen(f64::EPSILON, 100 * size) else { return };
    // Taking the negative part away keeps more digits than rebuilding the positive part.
    for (&value, vector) in eigen.eigenvalues.iter().zip(eigen.eigenvectors.column_iter()) {
        if value < 0.0 {
            hessian.ger(-value, &vector, &vector, 1.0);
        }
    }
    for (row, column) in (0..size).flat_map(|row| (0..size).map(move |column| (row, column))) {
        let (block, entry) = place(row, column);
        blocks[block][entry] = hessian[(row, column)];
    }
}
