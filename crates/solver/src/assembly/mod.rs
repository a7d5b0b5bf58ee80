//! Evaluates elements in parallel and sums them into the gradient and the matrix.
//!
//! Elements are cut into runs by their number alone, and each run writes only its own sums. The totals
//! then gather from those in an order planned beforehand. Neither depends on the threads, so the bits
//! do not either. The matrix is never stored: the factorisation gathers each block into its place.

mod pattern;
mod roving;
mod run;
mod stress;
mod structure;
mod unknowns;

use rayon::prelude::*;
use tautcloth_core::{
    Batch, Convexity, Curvature, DofVector, Error, Nodes, Point, Term, Vec3, View,
};
use tautcloth_sparse::{Block, BlockPattern, Lists};

use crate::objective::Objective;
use pattern::Pattern;
use run::Run;
pub(crate) use stress::Stresses;
pub(crate) use structure::{Coupling, Structure};
pub(crate) use unknowns::Unknowns;

/// Below this many points of elements, waking other threads costs more than it saves.
const FEWEST_PARALLEL_POINTS: usize = 4096;

/// The fewest nodes whose sums are worth another thread.
const GRAIN: usize = 1024;

pub(crate) struct Assembly {
    pub structure: Structure,
    pub unknowns: Unknowns,
    /// The `lasting` ones, then those of roving terms.
    runs: Vec<Run>,
    lasting: usize,
    /// Of either kind: for each node, the points of runs that contribute to it.
    per_node: [Lists<Source>; 2],
    pattern: Pattern,
    /// Whether it is large enough for several threads.
    pub parallel: bool,
}

/// One part of a total: one of the sums of a run, times a weight.
#[derive(Clone, Copy, Default)]
struct Source {
    run: u32,
    slot: u32,
    weight: f64,
}

impl Source {
    fn new(run: usize, slot: usize, weight: f64) -> Self {
        Self { run: run as u32, slot: slot as u32, weight }
    }
}

impl Assembly {
    pub fn new(objective: &Objective, coupling: Coupling) -> Self {
        let nodes = objective.nodes;
        let (structure, unknowns) = (Structure::of(objective, coupling), Unknowns::of(nodes));
        let points: usize = structure.terms.iter().map(|shape| shape.points.len()).sum();
        let parallel = points >= FEWEST_PARALLEL_POINTS;
        let cuts: Vec<_> = (structure.terms.iter().enumerate())
            .flat_map(|(term, shape)| {
                Run::split(shape).map(move |elements| (term, shape, elements))
            })
            .collect();
        let runs: Vec<Run> = (cuts.into_par_iter().with_min_len(grain(parallel)))
            .map(|(term, shape, elements)| {
                Run::new(nodes, (term, objective.term(term)), shape, elements, coupling)
            })
            .collect();
        let per_node = [Lists::grouped(nodes.len(), sources(nodes, &runs, 0)), Lists::default()];
        let pattern = Pattern::new(nodes, &unknowns, &runs);
        Self { structure, unknowns, lasting: runs.len(), runs, per_node, pattern, parallel }
    }

    /// The stencil of every lasting element.
    pub fn stencils(&self) -> impl Iterator<Item = &[Point]> {
        self.structure.terms.iter().flat_map(|shape| shape.points.chunks_exact(shape.arity))
    }

    /// Where the matrix has blocks.
    pub fn pattern(&self) -> &BlockPattern {
        &self.pattern.blocks
    }

    /// Adds to those what roving terms now need, and says whether they needed any. To start `afresh`
    /// drops what they needed before.
    pub fn grow(&mut self, afresh: bool) -> bool {
        self.pattern.grow(afresh)
    }

    /// Puts them in `order`, if it is new, and finds the places of the roving terms' parts among them.
    pub fn arrange(&mut self, order: Option<&[u32]>) {
        order.iter().for_each(|order| self.pattern.arrange(&self.unknowns, order));
        self.pattern.place();
    }

    /// Gives those, with `added[node]` on the diagonal of the matrix.
    pub fn blocks(&self, added: &[f64]) -> impl Fn(usize, &mut [Block]) + Sync {
        |first, blocks| self.pattern.write(&self.runs, added, first, blocks)
    }

    /// The largest diagonal entry of each node, on its free axes.
    pub fn stiffnesses(&self, out: &mut [f64]) {
        let places = out.par_iter_mut().zip(&self.unknowns.places).with_min_len(GRAIN);
        places.for_each(|(out, place)| {
            *out = place.map_or(0.0, |place| {
                let diagonal = self.pattern.diagonal(&self.runs, place as usize);
                let axes = self.unknowns.loose[place as usize].free_axes();
                axes.map(|axis| diagonal[axis]).fold(0.0, f64::max)
            });
        });
    }

    /// Evaluates energies and `gradient` at `displacement`, and Hessians too if a `curvature` is given.
    /// This is the base that the methods below start from.
    pub fn evaluate(
        &mut self,
        objective: &Objective,
        displacement: &DofVector,
        curvature: Option<Curvature>,
        gradient: &mut [Vec3],
    ) -> Result<(), Error> {
        let pose = objective.pose(displacement);
        self.for_each_run(objective, |run, term| run.evaluate(term, pose, curvature));
        self.sum_gradients(objective, gradient)
    }

    /// Brings the energies and `gradient` up to date after the lagged configuration has moved.
    pub fn evaluate_lagging(
        &mut self,
        objective: &Objective,
        displacement: &DofVector,
        gradient: &mut [Vec3],
    ) -> Result<(), Error> {
        let pose = objective.pose(displacement);
        self.for_each_run(objective, |run, term| {
            if objective.lagging[run.term] {
                run.evaluate(term, pose, None);
            }
        });
        self.sum_gradients(objective, gradient)
    }

    fn sum_gradients(&mut self, objective: &Objective, gradient: &mut [Vec3]) -> Result<(), Error> {
        self.gather_free(objective, gradient, |run| &run.base.gradient);
        self.runs.iter_mut().find_map(|run| run.fault.take()).map_or(Ok(()), Err)
    }

    /// The points of the elements whose energy is not defined.
    pub fn undefined_points(&self) -> impl Iterator<Item = Point> {
        let elements = self.stencils().zip(self.runs.iter().flat_map(|run| &run.base.values));
        elements.filter(|(_, value)| !value.is_finite()).flat_map(|(points, _)| points).copied()
    }

    /// The gradient of the terms that are constant loads.
    pub fn loads(&self, objective: &Objective, out: &mut [Vec3]) {
        let is_load = |run: &Run| self.structure.terms[run.term].convexity == Convexity::Linear;
        self.gather_free(objective, out, |run| if is_load(run) { &run.base.gradient } else { &[] });
    }

    /// Whether any element's Hessian is clamped whole, for want of a strain.
    pub fn has_clamped_terms(&self) -> bool {
        let mut shapes =
            self.runs[..self.lasting].iter().map(|run| &self.structure.terms[run.term]);
        shapes.any(|shape| shape.components == 0 && shape.convexity == Convexity::Unknown)
    }

    /// Whether any element has a strain, and so a stress to carry.
    pub fn has_strains(&self) -> bool {
        self.runs.len() > self.lasting
            || self.runs.iter().any(|run| self.structure.terms[run.term].components > 0)
    }

    /// The gradient along the fixed axes, under the carried stresses.
    pub fn reactions(&mut self, objective: &Objective, displacement: &DofVector) -> Vec<Vec3> {
        self.sum_forces(objective, displacement, |batch, view, forces| {
            batch.carried_gradient(view, forces)
        });
        let mut reactions = vec![Vec3::zeros(); objective.nodes.len()];
        self.gather(
            &mut reactions,
            |run| &run.forces,
            |node, sum| sum - objective.nodes.free_part(node, sum),
        );
        reactions
    }

    /// How much higher the objective is at `trial` than at `displacement`, good to about `resolution`;
    /// infinite where it is not defined. `halfway` is the mean of the two.
    pub fn change(
        &mut self,
        objective: &Objective,
        [displacement, halfway, trial]: [&DofVector; 3],
        resolution: f64,
    ) -> f64 {
        let poses = [displacement, halfway, trial].map(|displacement| objective.pose(displacement));
        let share = resolution / self.runs.len() as f64;
        self.for_each_run(objective, |run, term| run.measure_change(term, poses, share));
        let change: f64 = self.runs.iter().map(|run| run.change).sum();
        if change.is_finite() { change } else { f64::INFINITY }
    }

    /// The forces from the strain at the last trial that a move of `size` along the last predicted
    /// direction did not foresee.
    pub fn linearisation_error(
        &mut self,
        objective: &Objective,
        displacement: &DofVector,
        size: f64,
        forces: &mut [Vec3],
    ) {
        self.sum_forces(objective, displacement, |batch, view, forces| {
            batch.linearisation_error(view, size, forces)
        });
        self.gather_free(objective, forces, |run| &run.forces);
    }

    /// Predicts the stresses after a whole move along `direction`.
    pub fn predict_stress(&mut self, objective: &Objective, direction: &DofVector) {
        let pose = objective.pose(direction);
        self.for_each_run(objective, |Run { first, stencils, batch, .. }, term| {
            batch.predict_stress(View { term, first: *first, stencils, pose });
        });
    }

    /// How far the predicted stresses of capped laws are from those laws, in m, if any is linearised.
    pub fn cap_misfit(&self) -> Option<f64> {
        self.runs.iter().filter_map(|run| run.batch.cap_misfit()).reduce(f64::max)
    }

    /// Moves the carried stresses by `fraction` of the way to the predicted ones.
    pub fn carry_stress(&mut self, objective: &Objective, fraction: f64) {
        self.for_each_run(objective, |run, _| run.batch.carry_stress(fraction));
    }

    /// The product of `vector` and the Hessian with nothing clamped, under the predicted stresses.
    pub fn multiply(
        &mut self,
        objective: &Objective,
        [displacement, vector]: [&DofVector; 2],
        product: &mut [Vec3],
    ) {
        let vector = objective.pose(vector);
        self.sum_forces(objective, displacement, |batch, view, forces| {
            batch.multiply(view, &vector, forces)
        });
        self.gather_free(objective, product, |run| &run.forces);
    }

    fn for_each_run(&mut self, objective: &Objective, work: impl Fn(&mut Run, &dyn Term) + Sync) {
        let runs = self.runs.par_iter_mut().with_min_len(grain(self.parallel)).with_max_len(1);
        runs.for_each(|run| work(run, objective.term(run.term)));
    }

    fn sum_forces(
        &mut self,
        objective: &Objective,
        displacement: &DofVector,
        add: impl Fn(&mut dyn Batch, View, &mut [Vec3]) + Sync,
    ) {
        self.for_each_run(objective, |run, term| {
            run.sum_forces(term, objective.pose(displacement), &add)
        });
    }

    fn gather_free(
        &self,
        objective: &Objective,
        out: &mut [Vec3],
        of_run: impl Fn(&Run) -> &[Vec3] + Sync,
    ) {
        self.gather(out, of_run, |node, sum| objective.nodes.free_part(node, sum));
    }

    /// Sums one vector for each point of each run onto the nodes, and keeps a `part` of each total. A
    /// run with no vectors adds nothing.
    fn gather(
        &self,
        out: &mut [Vec3],
        of_run: impl Fn(&Run) -> &[Vec3] + Sync,
        part: impl Fn(usize, Vec3) -> Vec3 + Sync,
    ) {
        let (nodes, places) = out.split_at_mut(self.per_node[0].owners());
        places.fill(Vec3::zeros());
        nodes.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(node, out)| {
            let mut sum = Vec3::zeros();
            for sources in self.per_node.iter().filter(|sources| sources.owners() > 0) {
                for source in &sources[node] {
                    if let Some(vector) =
                        of_run(&self.runs[source.run as usize]).get(source.slot as usize)
                    {
                        sum += source.weight * vector;
                    }
                }
            }
            *out = part(node, sum);
        });
    }
}

/// What the `runs` from the `first` on contribute to each node.
fn sources<'a>(
    nodes: &'a Nodes,
    runs: &'a [Run],
    first: usize,
) -> impl Iterator<Item = (usize, Source)> + Clone + 'a {
    runs.iter().enumerate().skip(first).flat_map(move |(index, run)| {
        run.stencils.points.iter().enumerate().flat_map(move |(slot, &point)| {
            nodes.weights(point).map(move |(node, weight)| (node, Source::new(index, slot, weight)))
        })
    })
}

/// The fewest runs that a thread takes.
fn grain(parallel: bool) -> usize {
    if parallel { 1 } else { usize::MAX }
}
