//! A chunk of one term's elements with their sums: the unit of parallel work.

use std::ops::Range;

use rayon::prelude::*;
use tautcloth_core::{
    Batch, Buffers, Convexity, Curvature, Error, LANES, Mat3, Nodes, Pose, Safeguard, Stencils,
    Sums, Term, Vec3, View, Want,
};

use super::{Coupling, Shape};
use crate::pool::GRAIN;

pub(super) struct Chunk {
    /// The index of the term, and of the chunk's first element in that.
    pub term: usize,
    pub first: usize,
    pub stencils: Stencils,
    pub batch: Box<dyn Batch>,
    /// The sums at the pose of the last [`linearise`](Self::linearise).
    pub base: Sums,
    /// How much rounding may have changed the sum of `base.values`, in J.
    noise: f64,
    values: Vec<f64>,
    /// The results of the last of the other methods: an energy or its change, and a vector for each point.
    pub energy: f64,
    pub forces: Vec<Vec3>,
    pub fault: Option<Error>,
}

impl Chunk {
    /// The chunks of a `term`: about eight, unless those would be too short to pay for a task or too long to stay in cache.
    pub fn all(nodes: &Nodes, term: (usize, &dyn Term), shape: &Shape) -> Vec<Self> {
        let points = shape.points.len().div_ceil(8).clamp(GRAIN, 4 * GRAIN);
        let (count, length) = (
            shape.points.len() / shape.arity,
            points.div_ceil(shape.arity).next_multiple_of(LANES),
        );
        let firsts = (0..count).into_par_iter().step_by(length);
        firsts
            .map(|first| Self::new(nodes, term, shape, first..count.min(first + length)))
            .collect()
    }

    fn new(
        nodes: &Nodes,
        (index, term): (usize, &dyn Term),
        shape: &Shape,
        elements: Range<usize>,
    ) -> Self {
        let points = &shape.points[elements.start * shape.arity..elements.end * shape.arity];
        let batch = term.batch(nodes, elements.clone());
        let narrow = batch.narrow_pairs().filter(|_| shape.coupling == Coupling::Narrow);
        let is_coupled = narrow.is_none()
            && shape.coupling != Coupling::None
            && shape.convexity != Convexity::Linear;
        let mut stencils = Stencils::new(nodes, points, shape.arity, is_coupled);
        stencils.pairs.extend(narrow.unwrap_or_default());
        let (values, forces) =
            (vec![0.0; elements.len()], vec![Vec3::zeros(); stencils.points.len()]);
        let base = Sums {
            values: values.clone(),
            gradient: forces.clone(),
            magnitudes: vec![0.0; forces.len()],
            blocks: vec![Mat3::zeros(); stencils.pairs.len()],
        };
        Self {
            term: index,
            first: elements.start,
            stencils,
            batch,
            base,
            noise: 0.0,
            values,
            energy: 0.0,
            forces,
            fault: None,
        }
    }

    /// Makes the chunk add nothing to the next total.
    pub fn leave_out(&mut self) {
        self.energy = 0.0;
        self.forces.fill(Vec3::zeros());
    }

    /// Sets the energy, and the forces to the gradient.
    pub fn evaluate(&mut self, term: &dyn Term, pose: Pose) {
        let view = View { term, first: self.first, stencils: &self.stencils, pose };
        self.forces.fill(Vec3::zeros());
        self.batch.evaluate(view, &mut self.values, &mut self.forces);
        self.energy = self.values.iter().sum();
        self.fault = find_fault(
            view,
            self.energy + self.forces.iter().sum::<Vec3>().sum(),
            Want::VALUE | Want::GRADIENT,
        );
    }

    /// Sets the base. Without a `curvature`, its blocks stay as they were.
    pub fn linearise(&mut self, term: &dyn Term, pose: Pose, curvature: Option<Curvature>) {
        let Self { first, stencils, batch, base, .. } = self;
        let view = View { term, first: *first, stencils, pose };
        base.gradient.fill(Vec3::zeros());
        base.magnitudes.fill(0.0);
        if curvature.is_some() {
            base.blocks.fill(Mat3::zeros());
        }
        batch.linearise(view, curvature, base);

        // Energies are rounded, and so are the positions that they are computed from.
        let reach = |point| pose.position(point).amax() + pose.displacement(point).amax();
        let work: f64 = stencils
            .points
            .iter()
            .zip(&base.magnitudes)
            .map(|(&point, force)| force * reach(point))
            .sum();
        let energy: f64 = base.values.iter().map(|value| value.abs()).sum();
        self.noise = 4.0 * f64::EPSILON * (energy + work);
        self.fault = match curvature {
            Some(_) => {
                find_fault(view, self.noise + base.blocks.iter().sum::<Mat3>().sum(), Want::ALL)
            }
            None => find_fault(view, self.noise, Want::VALUE | Want::GRADIENT),
        };
    }

    /// Sets the energy to its rise from the base to the last pose.
    ///
    /// Where rounding would hide a change of `resolution`, as it does near rest or under a large constant, the rise is the work
    /// along the way by Simpson's rule.
    pub fn measure_change(
        &mut self,
        term: &dyn Term,
        [from, halfway, to]: [Pose; 3],
        resolution: f64,
    ) {
        self.batch.measure(
            View { term, first: self.first, stencils: &self.stencils, pose: to },
            &mut self.values,
        );
        self.energy =
            self.values.iter().zip(&self.base.values).map(|(after, before)| after - before).sum();
        if self.noise <= resolution || !self.energy.is_finite() || !to.fire(Safeguard::Quadrature) {
            return;
        }
        let work = |chunk: &Self, gradient: &[Vec3]| -> f64 {
            let parts = chunk.stencils.points.iter().zip(gradient);
            parts
                .map(|(&point, part)| {
                    part.dot(&(to.displacement(point) - from.displacement(point)))
                })
                .sum()
        };
        let mut simpson = work(self, &self.base.gradient) / 6.0;
        for (pose, weight) in [(halfway, 4.0 / 6.0), (to, 1.0 / 6.0)] {
            self.sum_forces(term, pose, |batch, view, forces| batch.gradient(view, forces));
            simpson += weight * work(self, &self.forces);
        }
        // On a long move the rule is the rougher of the two.
        if (simpson - self.energy).abs() <= self.noise {
            self.energy = simpson;
        }
    }

    /// Sets the forces to what `add` adds to zeros.
    pub fn sum_forces(
        &mut self,
        term: &dyn Term,
        pose: Pose,
        add: impl Fn(&mut dyn Batch, View, &mut [Vec3]),
    ) {
        self.forces.fill(Vec3::zeros());
        add(
            self.batch.as_mut(),
            View { term, first: self.first, stencils: &self.stencils, pose },
            &mut self.forces,
        );
    }
}

/// The element to blame if the `total` of some sums is not finite.
fn find_fault(view: View, total: f64, want: Want) -> Option<Error> {
    let mut parts = (!total.is_finite()).then(Buffers::default)?;
    parts.evaluate(view.term, &view.pose, view.elements(), want);
    parts.require_finite(view.term, view.first).err()
}
