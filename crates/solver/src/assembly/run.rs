//! A run of one term's elements with their sums: the unit of parallel work.

use std::ops::Range;

use tautcloth_core::{
    Batch, Buffers, Convexity, Curvature, Error, Mat3, Nodes, Pose, Stencils, Sums, Term, Vec3,
    View, Want,
};

use super::structure::{Coupling, Shape};

/// A term is cut into this many runs, if the points of all the elements of each then lie in this range.
/// A short run does not pay for its task, and a long one does not stay in cache.
const RUNS_A_TERM: usize = 8;
const POINTS_A_RUN: [usize; 2] = [1024, 4096];

pub(super) struct Run {
    pub term: usize,
    pub first: usize,
    pub stencils: Stencils,
    pub batch: Box<dyn Batch>,
    /// At the pose of the last [`evaluate`](Self::evaluate).
    pub base: Sums,
    pub fault: Option<Error>,
    /// How much rounding may have changed the sum of `base.values`, in J.
    noise: f64,
    trial_values: Vec<f64>,
    pub change: f64,
    /// The result of the last [`sum_forces`](Self::sum_forces), at each of its different points.
    pub forces: Vec<Vec3>,
}

impl Run {
    /// The elements of each run of a term.
    pub fn split(shape: &Shape) -> impl Iterator<Item = Range<usize>> + use<> {
        let [fewest, most] = POINTS_A_RUN;
        let points = shape.points.len().div_ceil(RUNS_A_TERM).clamp(fewest, most);
        let (count, length) = (shape.points.len() / shape.arity, points.div_ceil(shape.arity));
        let length = length.next_multiple_of(tautcloth_core::LANES);
        (0..count).step_by(length).map(move |first| first..count.min(first + length))
    }

    pub fn new(
        nodes: &Nodes,
        (index, term): (usize, &dyn Term),
        shape: &Shape,
        elements: Range<usize>,
        coupling: Coupling,
    ) -> Self {
        let points = &shape.points[elements.start * shape.arity..elements.end * shape.arity];
        let batch = term.batch(nodes, elements.clone());
        let narrow = batch.narrow_pairs().filter(|_| coupling == Coupling::Narrow);
        let is_coupled = narrow.is_none() && shape.convexity != Convexity::Linear;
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
            fault: None,
            noise: 0.0,
            trial_values: values,
            change: 0.0,
            forces,
        }
    }

    /// Without a `curvature`, the blocks stay as they were.
    pub fn evaluate(&mut self, term: &dyn Term, pose: Pose, curvature: Option<Curvature>) {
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
        let parts = stencils.points.iter().zip(&base.magnitudes);
        let work: f64 = parts.map(|(&point, force)| force * reach(point)).sum();
        let energy: f64 = base.values.iter().map(|value| value.abs()).sum();
        self.noise = 4.0 * f64::EPSILON * (energy + work);
        let blocks = if curvature.is_some() { &base.blocks[..] } else { &[] };
        self.fault = None;
        if !(self.noise + blocks.iter().sum::<Mat3>().sum()).is_finite() {
            // The sums do not say which element it was.
            let want = if curvature.is_some() { Want::ALL } else { Want::VALUE | Want::GRADIENT };
            let mut parts = Buffers::default();
            parts.evaluate(term, &pose, view.elements(), want);
            self.fault = parts.require_finite(term, self.first).err();
        }
    }

    /// Sets `change` to the rise of the energy from the first pose to the last.
    ///
    /// Where rounding would hide a change of `resolution`, as it does near rest or under a large
    /// constant, the rise is the work along the way by Simpson's rule.
    pub fn measure_change(
        &mut self,
        term: &dyn Term,
        [from, halfway, to]: [Pose; 3],
        resolution: f64,
    ) {
        let trial = View { term, first: self.first, stencils: &self.stencils, pose: to };
        self.batch.measure(trial, &mut self.trial_values);
        let pairs = self.trial_values.iter().zip(&self.base.values);
        self.change = pairs.map(|(after, before)| after - before).sum();
        if self.noise <= resolution || !self.change.is_finite() {
            return;
        }

        let work = |run: &Self, gradient: &[Vec3]| -> f64 {
            let parts = run.stencils.points.iter().zip(gradient);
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
        if (simpson - self.change).abs() <= self.noise {
            self.change = simpson;
        }
    }

    /// Sets `forces` to what `add` adds to them.
    pub fn sum_forces(
        &mut self,
        term: &dyn Term,
        pose: Pose,
        add: impl Fn(&mut dyn Batch, View, &mut [Vec3]),
    ) {
        let view = View { term, first: self.first, stencils: &self.stencils, pose };
        self.forces.fill(Vec3::zeros());
        add(self.batch.as_mut(), view, &mut self.forces);
    }
}
