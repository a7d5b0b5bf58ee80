//! Evaluates elements in parallel and sums them into the gradient and the matrix.
//!
//! Elements are cut into runs of a fixed length, and each run writes only its own buffers. Each
//! sum then gathers from them in an order planned beforehand. Neither depends on the threads, so
//! the bits do not either.

mod gather;
mod pattern;
mod run;
mod stress;
mod structure;

use rayon::prelude::*;
use tautcloth_core::{Convexity, Error, Point, Slots, Term, Vec3};
use tautcloth_sparse::SymmetricMatrix;

use crate::objective::Objective;
use gather::{Gather, Source};
use pattern::BlockPattern;
pub(crate) use pattern::Unknowns;
pub(crate) use run::Curvature;
use run::Run;
pub(crate) use stress::Stresses;
pub(crate) use structure::Structure;

/// Below this many points of elements, waking other threads costs more than it saves.
const FEWEST_PARALLEL_POINTS: usize = 4096;

pub(crate) struct Assembly {
    pub structure: Structure,
    pub unknowns: Unknowns,
    runs: Vec<Run>,
    /// For each node, the element points that contribute to it.
    per_node: Gather,
    blocks: BlockPattern,
    /// The fewest runs that a thread takes.
    grain: usize,
}

impl Assembly {
    pub fn new(objective: &Objective) -> Self {
        let nodes = objective.nodes;
        let structure = Structure::of(objective);
        let unknowns = Unknowns::of(nodes);
        let runs: Vec<Run> = (structure.terms.iter().enumerate())
            .flat_map(|(term, shape)| Run::split(term, shape))
            .collect();
        let per_node = Gather::new(nodes.len(), |add| {
            for (index, run) in runs.iter().enumerate() {
                for (slot, &point) in run.points().iter().enumerate() {
                    for (node, weight) in nodes.weights(point) {
                        add(node, Source::new(index, slot, weight));
                    }
                }
            }
        });
        let blocks = BlockPattern::new(nodes, &unknowns, &runs);
        let points: usize = runs.iter().map(|run| run.points().len()).sum();
        let grain = if points < FEWEST_PARALLEL_POINTS { usize::MAX } else { 1 };
        Self { structure, unknowns, runs, per_node, blocks, grain }
    }

    /// The stencil of every element.
    pub fn stencils(&self) -> impl Iterator<Item = &[Point]> {
        self.runs.iter().flat_map(Run::stencils)
    }

    /// A matrix with room for every element.
    pub fn empty_matrix(&self) -> SymmetricMatrix {
        self.blocks.empty_matrix(&self.unknowns)
    }

    /// Evaluates energies and `gradient` at `shift`, and Hessians too if a `curvature` is given.
    /// This is the pose that the methods below start from.
    pub fn evaluate(
        &mut self,
        objective: &Objective,
        shift: &Slots,
        curvature: Option<Curvature>,
        gradient: &mut [Vec3],
    ) -> Result<(), Error> {
        let pose = objective.pose(shift);
        self.for_each_run(objective, |run, term| run.evaluate(term, &pose, curvature));
        self.sum_gradients(objective, gradient)
    }

    /// Brings the energies and `gradient` up to date after the held pose has moved.
    pub fn evaluate_lagging(
        &mut self,
        objective: &Objective,
        shift: &Slots,
        gradient: &mut [Vec3],
    ) -> Result<(), Error> {
        let pose = objective.pose(shift);
        self.for_each_run(objective, |run, term| {
            if objective.lagging[run.term] {
                run.evaluate(term, &pose, None);
            }
        });
        self.sum_gradients(objective, gradient)
    }

    fn sum_gradients(&self, objective: &Objective, gradient: &mut [Vec3]) -> Result<(), Error> {
        self.sum_forces(objective, gradient, |run| &run.base.gradients);
        self.runs.iter().try_for_each(|run| run.require_finite(objective.terms[run.term]))
    }

    /// The points of the elements whose energy is not defined.
    pub fn undefined_points(&self) -> impl Iterator<Item = Point> {
        let elements = self.runs.iter().flat_map(|run| run.stencils().zip(&run.base.values));
        elements.filter(|(_, value)| !value.is_finite()).flat_map(|(points, _)| points).copied()
    }

    /// The gradient of the terms that are constant loads.
    pub fn loads(&self, objective: &Objective, out: &mut [Vec3]) {
        let is_load = |run: &Run| self.structure.terms[run.term].convexity == Convexity::Linear;
        self.sum_forces(objective, out, |run| if is_load(run) { &run.base.gradients } else { &[] });
    }

    /// Whether any element's Hessian is clamped whole, for want of a strain.
    pub fn has_clamped_terms(&self) -> bool {
        let unknown = |run: &Run| self.structure.terms[run.term].convexity == Convexity::Unknown;
        self.runs.iter().any(|run| !run.has_strain() && unknown(run))
    }

    /// Sums the elements' Hessians into `matrix`.
    pub fn fill(&self, matrix: &mut SymmetricMatrix) {
        self.blocks.fill(&self.unknowns, &self.runs, matrix.values_mut());
    }

    /// The gradient along the fixed axes, under the carried stresses.
    pub fn reactions(&mut self, objective: &Objective, shift: &Slots) -> Vec<Vec3> {
        let (nodes, pose) = (objective.nodes, objective.pose(shift));
        self.for_each_run(objective, |run, term| run.measure_carried_forces(term, &pose));
        let mut reactions = vec![Vec3::zeros(); nodes.len()];
        self.per_node.sum_into(&mut reactions, |node, sources| {
            let sum = self.sum_sources(sources, |run| &run.forces);
            sum - nodes.free_part(node, sum)
        });
        reactions
    }

    /// How much higher the objective is at `trial` than at `shift`, good to about `resolution`;
    /// infinite where it is not defined. `halfway` is the mean of the two.
    pub fn change(
        &mut self,
        objective: &Objective,
        [shift, halfway, trial]: [&Slots; 3],
        resolution: f64,
    ) -> f64 {
        let poses = [shift, halfway, trial].map(|shift| objective.pose(shift));
        let share = resolution / self.runs.len() as f64;
        self.for_each_run(objective, |run, term| run.measure_change(term, &poses, share));
        let change: f64 = self.runs.iter().map(|run| run.change).sum();
        if change.is_finite() { change } else { f64::INFINITY }
    }

    /// Whether any element has a strain, and so a stress to carry.
    pub fn has_strains(&self) -> bool {
        self.runs.iter().any(Run::has_strain)
    }

    /// The forces from the strain at `trial` that a move of `size` along `direction` did not
    /// foresee.
    pub fn overshoot(
        &mut self,
        objective: &Objective,
        [shift, trial, direction]: [&Slots; 3],
        size: f64,
        forces: &mut [Vec3],
    ) {
        let poses = [shift, trial, direction].map(|shift| objective.pose(shift));
        self.for_each_run(objective, |run, term| run.measure_overshoot(term, &poses, size));
        self.sum_forces(objective, forces, |run| &run.forces);
    }

    /// Predicts the stresses after a whole move along `direction`.
    pub fn predict_stress(&mut self, objective: &Objective, shift: &Slots, direction: &Slots) {
        let (pose, direction) = (objective.pose(shift), objective.pose(direction));
        self.for_each_run(objective, |run, term| run.predict_stress(term, &pose, &direction));
    }

    /// Moves the carried stresses by `fraction` of the way to the predicted ones.
    pub fn carry_stress(&mut self, fraction: f64) {
        self.runs.iter_mut().for_each(|run| run.carry_stress(fraction));
    }

    /// The product of `vector` and the Hessian with nothing clamped, under the predicted stresses.
    pub fn multiply(
        &mut self,
        objective: &Objective,
        [shift, vector]: [&Slots; 2],
        product: &mut [Vec3],
    ) {
        let (pose, vector) = (objective.pose(shift), objective.pose(vector));
        self.for_each_run(objective, |run, term| run.multiply(term, &pose, &vector));
        self.sum_forces(objective, product, |run| &run.forces);
    }

    fn for_each_run(&mut self, objective: &Objective, work: impl Fn(&mut Run, &dyn Term) + Sync) {
        let runs = self.runs.par_iter_mut().with_min_len(self.grain);
        runs.for_each(|run| work(run, objective.terms[run.term]));
    }

    /// Sums one vector for each point of each element onto the free axes of the nodes. A run
    /// with no vectors adds nothing.
    fn sum_forces(
        &self,
        objective: &Objective,
        out: &mut [Vec3],
        of_run: impl Fn(&Run) -> &[Vec3] + Sync,
    ) {
        self.per_node.sum_into(out, |node, sources| {
            objective.nodes.free_part(node, self.sum_sources(sources, &of_run))
        });
    }

    #[inline]
    fn sum_sources(&self, sources: &[Source], of_run: impl Fn(&Run) -> &[Vec3]) -> Vec3 {
        let parts = sources.iter().filter_map(|source| {
            Some(source.weight * of_run(&self.runs[source.run()]).get(source.slot())?)
        });
        parts.sum()
    }
}
