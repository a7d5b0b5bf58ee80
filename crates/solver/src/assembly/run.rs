//! A run of one term's elements with their buffers: the unit of parallel work.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;
use tautcloth_core::{Buffers, Convexity, Error, Mat3, Point, Pose, Term, Vec3, Want};

use super::structure::Shape;

/// The points of all the elements of a run: enough to pay for a task, few enough to stay in cache.
const POINTS_A_RUN: usize = 512;

/// Which second derivatives go into the matrix.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Curvature {
    /// The true Hessian.
    Exact,
    /// The same, with the carried stress in place of the actual one.
    Unclamped,
    /// A positive semidefinite part of the true Hessian.
    Convex,
    /// The same, with the carried stress in place of the actual one.
    Carried,
}

#[derive(Clone)]
pub(super) struct Run {
    pub term: usize,
    shape: Arc<Shape>,
    elements: Range<usize>,
    /// The elements at the pose of the last [`evaluate`](Self::evaluate).
    pub base: Buffers,
    /// `base.hessians` before their eigenvalues were clamped, if they were.
    exact: Vec<Mat3>,
    finite: bool,
    /// How much rounding may have changed the sum of `base.values`, in J.
    noise: f64,
    scratch: Buffers,
    pub change: f64,
    pub carried: Vec<f64>,
    predicted: Vec<f64>,
    /// The result of the last overshoot or product, at each point of each element.
    pub forces: Vec<Vec3>,
}

impl Run {
    pub fn split(term: usize, shape: &Arc<Shape>) -> impl Iterator<Item = Self> {
        let (count, length) = (shape.points.len() / shape.arity, POINTS_A_RUN / shape.arity);
        (0..count).step_by(length).map(move |first| {
            let elements = first..count.min(first + length);
            let stress = vec![0.0; elements.len() * shape.components];
            Self {
                term,
                shape: Arc::clone(shape),
                elements,
                base: Buffers::default(),
                exact: Vec::new(),
                finite: true,
                noise: 0.0,
                scratch: Buffers::default(),
                change: 0.0,
                carried: stress.clone(),
                predicted: stress,
                forces: Vec::new(),
            }
        })
    }

    pub fn points(&self) -> &[Point] {
        let arity = self.shape.arity;
        &self.shape.points[self.elements.start * arity..self.elements.end * arity]
    }

    pub fn stencils(&self) -> impl Iterator<Item = &[Point]> {
        self.points().chunks_exact(self.shape.arity)
    }

    /// The points of the row and the column of each of `base.hessians`.
    pub fn hessian_blocks(&self) -> impl Iterator<Item = [Point; 2]> {
        self.stencils().filter(|_| self.shape.convexity != Convexity::Linear).flat_map(|stencil| {
            stencil.iter().flat_map(move |&row| stencil.iter().map(move |&column| [row, column]))
        })
    }

    pub fn has_strain(&self) -> bool {
        self.shape.components > 0
    }

    /// Without a `curvature`, the Hessians stay as they were.
    pub fn evaluate(&mut self, term: &dyn Term, pose: &Pose, curvature: Option<Curvature>) {
        let Shape { arity, convexity, .. } = *self.shape;
        let elements = self.elements.clone();
        let clamped = matches!(curvature, Some(Curvature::Convex | Curvature::Carried));
        if curvature.is_some() {
            self.exact.clear();
        }
        match (curvature.filter(|_| convexity != Convexity::Linear), term.stressed()) {
            (None, _) => self.base.evaluate(term, pose, elements, Want::VALUE | Want::GRADIENT),
            (Some(Curvature::Exact), _) | (_, None) => {
                self.base.evaluate(term, pose, elements, Want::ALL);
                if clamped && convexity != Convexity::Convex {
                    self.exact.clone_from(&self.base.hessians);
                    for blocks in self.base.hessians.chunks_exact_mut(arity * arity) {
                        clamp_eigenvalues(blocks, arity, pose.nodes().dimension());
                    }
                }
            }
            (Some(curvature), Some(stressed)) => {
                let carried = (curvature != Curvature::Convex).then_some(&self.carried[..]);
                let output = self.base.output(elements.len(), arity, Want::ALL);
                stressed.linearise(pose, elements, carried, clamped, output);
            }
        }

        // Energies are rounded, and so are the positions that they are computed from.
        let reach = |point| pose.position(point).amax() + pose.shift(point).amax();
        let parts = self.points().iter().zip(&self.base.gradients);
        let work: f64 = parts.map(|(&point, gradient)| gradient.abs().sum() * reach(point)).sum();
        let energy: f64 = self.base.values.iter().map(|value| value.abs()).sum();
        self.noise = 4.0 * f64::EPSILON * (energy + work);
        let hessians = self.base.hessians.iter().filter(|_| curvature.is_some());
        self.finite =
            self.noise.is_finite() && hessians.sum::<Mat3>().iter().all(|entry| entry.is_finite());
    }

    pub fn require_finite(&self, term: &dyn Term) -> Result<(), Error> {
        if self.finite { Ok(()) } else { self.base.require_finite(term, self.elements.start) }
    }

    /// Sets `change` to the rise of the energy from the first pose to the last.
    ///
    /// Where rounding would hide a change of `resolution`, as it does near rest or under a large
    /// constant, the rise is the work along the way by Simpson's rule.
    pub fn measure_change(&mut self, term: &dyn Term, poses: &[Pose; 3], resolution: f64) {
        let [from, halfway, to] = poses;
        self.scratch.evaluate(term, to, self.elements.clone(), Want::VALUE);
        let pairs = self.scratch.values.iter().zip(&self.base.values);
        self.change = pairs.map(|(after, before)| after - before).sum();
        if self.noise <= resolution || !self.change.is_finite() {
            return;
        }

        let work = |run: &Self, gradients: &[Vec3]| -> f64 {
            let parts = run.points().iter().zip(gradients);
            parts.map(|(&point, part)| part.dot(&(to.shift(point) - from.shift(point)))).sum()
        };
        let mut simpson = work(self, &self.base.gradients) / 6.0;
        for (pose, weight) in [(halfway, 4.0 / 6.0), (to, 1.0 / 6.0)] {
            self.scratch.evaluate(term, pose, self.elements.clone(), Want::GRADIENT);
            simpson += weight * work(self, &self.scratch.gradients);
        }
        // On a long move the rule is the rougher of the two.
        if (simpson - self.change).abs() <= self.noise {
            self.change = simpson;
        }
    }

    pub fn measure_overshoot(&mut self, term: &dyn Term, poses: &[Pose; 3], size: f64) {
        self.forces.clear();
        if let Some(stressed) = term.stressed() {
            let ([pose, trial, direction], elements) = (poses, self.elements.clone());
            self.forces.resize(self.points().len(), Vec3::zeros());
            stressed.overshoot(pose, trial, direction, size, elements, &mut self.forces);
        }
    }

    /// Sets `forces` to the gradient under the carried stress, which a stiff element gets right
    /// long before its actual one.
    pub fn measure_carried_forces(&mut self, term: &dyn Term, pose: &Pose) {
        self.forces.clone_from(&self.base.gradients);
        if let Some(stressed) = term.stressed() {
            stressed.spread(pose, self.elements.clone(), &self.carried, &mut self.forces);
        }
    }

    /// Sets `forces` to the unclamped Hessian, under the predicted stress, times `vector`.
    pub fn multiply(&mut self, term: &dyn Term, pose: &Pose, vector: &Pose) {
        let mut forces = std::mem::take(&mut self.forces);
        forces.clear();
        forces.resize(self.points().len(), Vec3::zeros());
        if let Some(stressed) = term.stressed() {
            stressed.multiply(pose, vector, self.elements.clone(), &self.predicted, &mut forces);
        } else {
            let exact = if self.exact.is_empty() { &self.base.hessians } else { &self.exact };
            for (slot, (block, [_, column])) in exact.iter().zip(self.hessian_blocks()).enumerate()
            {
                forces[slot / self.shape.arity] += block * vector.shift(column);
            }
        }
        self.forces = forces;
    }

    pub fn predict_stress(&mut self, term: &dyn Term, pose: &Pose, direction: &Pose) {
        if let Some(stressed) = term.stressed() {
            stressed.predict_stress(pose, direction, self.elements.clone(), &mut self.predicted);
        }
    }

    pub fn carry_stress(&mut self, fraction: f64) {
        for (carried, predicted) in self.carried.iter_mut().zip(&self.predicted) {
            *carried = (1.0 - fraction) * *carried + fraction * predicted;
        }
    }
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
