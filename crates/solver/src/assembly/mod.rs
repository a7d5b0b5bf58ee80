//! Evaluates elements in parallel, and sums them into the gradient and the matrix.
//!
//! Elements are cut into chunks by their number alone, and each chunk writes only its own sums. The totals gather from those in
//! an order planned beforehand. Neither depends on the threads, so the bits do not either.

mod chunk;
mod matrix;
mod pattern;
mod stress;
mod structure;
mod unknowns;

use rayon::prelude::*;
use tautcloth_core::{
    Batch, Convexity, Curvature, DofVector, Error, Misfit, Nodes, Point, Pose, Term, Vec3, View,
};
use tautcloth_sparse::Lists;

use crate::pool::GRAIN;
use chunk::Chunk;
use matrix::Matrix;
pub(crate) use stress::Stresses;
pub(crate) use structure::{Coupling, Shape};
pub(crate) use unknowns::Unknowns;

/// The terms to sum, at a pose.
#[derive(Clone, Copy)]
pub(crate) struct Sum<'a> {
    /// One for each shape of the assembly. A term that is `None` is left out.
    pub terms: &'a [Option<&'a dyn Term>],
    pub contact: Option<&'a dyn Term>,
    pub pose: Pose<'a>,
}

pub(crate) struct Assembly {
    pub shapes: Vec<std::sync::Arc<Shape>>,
    /// The chunks of the terms, which number `lasting`, and then those of the active set of contact.
    chunks: Vec<Chunk>,
    lasting: usize,
    /// For each node, the points of chunks that contribute to it: of the terms, and of contact.
    per_node: [Lists<Source>; 2],
    /// An explicit integrator never plans the matrix.
    matrix: Option<Matrix>,
    /// Whether the work is worth several threads.
    pub is_parallel: bool,
    /// The parts `k u uᵀ` of the Hessian that the matrix leaves out, as `k` and `u`.
    pub rank_ones: Vec<(f64, DofVector)>,
}

/// One part of a total: one of the sums of a chunk, times a weight.
#[derive(Clone, Copy, Default)]
struct Source {
    chunk: u32,
    index: u32,
    weight: f64,
}

impl Assembly {
    pub fn new(nodes: &Nodes, terms: &[(&dyn Term, Coupling)]) -> Self {
        let shapes = Vec::from_iter(
            terms.iter().map(|&(term, coupling)| Shape::of(term, nodes, coupling).into()),
        );
        let mut assembly = Self {
            shapes,
            chunks: Vec::new(),
            lasting: 0,
            per_node: Default::default(),
            matrix: None,
            is_parallel: false,
            rank_ones: Vec::new(),
        };
        assembly.is_parallel =
            assembly.shapes.iter().map(|shape| shape.points.len()).sum::<usize>() >= 4 * GRAIN;
        for (index, (&(term, _), shape)) in terms.iter().zip(&assembly.shapes).enumerate() {
            assembly.chunks.extend(Chunk::all(nodes, (index, term), shape));
        }
        assembly.lasting = assembly.chunks.len();
        assembly.per_node[0] = assembly.sources(nodes, 0);
        assembly
    }

    /// Plans the chunks of the present active set of `contact`, at a cost that follows the size of that set.
    pub fn set_contact(&mut self, nodes: &Nodes, contact: Option<&dyn Term>) {
        if contact.is_none() && self.chunks.len() == self.lasting {
            return;
        }
        self.chunks.truncate(self.lasting);
        if let Some(contact) = contact {
            let shape = Shape::of(contact, nodes, Coupling::Whole);
            self.chunks.extend(Chunk::all(nodes, (self.shapes.len(), contact), &shape));
        }
        self.per_node[1] = self.sources(nodes, self.lasting);
        if let Some(Matrix { pattern, unknowns, .. }) = &mut self.matrix {
            pattern.set_contact(nodes, unknowns, &self.chunks, self.lasting);
        }
    }

    /// What the chunks from the `first` on contribute to each node.
    fn sources(&self, nodes: &Nodes, first: usize) -> Lists<Source> {
        let sources =
            (0..).zip(&self.chunks).skip(first).flat_map(|(chunk, Chunk { stencils, .. })| {
                (0..).zip(&stencils.points).flat_map(move |(index, &point)| {
                    nodes
                        .weights(point)
                        .map(move |(node, weight)| (node, Source { chunk, index, weight }))
                })
            });
        Lists::grouped(nodes.len(), sources)
    }

    /// The stencil of every element of the terms.
    pub fn stencils(&self) -> impl Iterator<Item = &[Point]> {
        self.shapes.iter().flat_map(|shape| shape.points.chunks_exact(shape.arity))
    }

    /// Writes the `forces` on all axes, fixed or free, and returns the energy of each term and then of contact. It needs no base.
    pub fn evaluate(&mut self, sum: Sum, forces: &mut [Vec3]) -> Result<Vec<f64>, Error> {
        self.for_each_chunk(sum, |chunk, term| chunk.evaluate(term, sum.pose));
        self.gather(forces, |chunk| &chunk.forces, |_, gradient| -gradient);
        let mut energies = vec![0.0; self.shapes.len() + 1];
        self.chunks.iter().for_each(|chunk| energies[chunk.term] += chunk.energy);
        self.fault().map(|()| energies)
    }

    /// Makes the pose the base of the methods below, and writes the `gradient`. With a `curvature`, it sums the matrix too.
    /// Only the terms that are `chosen` are evaluated anew.
    pub fn linearise(
        &mut self,
        sum: Sum,
        chosen: impl Fn(usize) -> bool + Sync,
        curvature: Option<Curvature>,
        gradient: &mut [Vec3],
    ) -> Result<(), Error> {
        self.for_each_chunk(sum, |chunk, term| {
            if chosen(chunk.term) {
                chunk.linearise(term, sum.pose, curvature);
            }
        });
        self.gather(
            gradient,
            |chunk| &chunk.base.gradient,
            |node, total| sum.pose.nodes().free_part(node, total),
        );
        self.fault()
    }

    fn fault(&mut self) -> Result<(), Error> {
        self.chunks
            .iter_mut()
            .fold(None, |first, chunk| first.or(chunk.fault.take()))
            .map_or(Ok(()), Err)
    }

    /// The points of the elements whose energy is not defined.
    pub fn undefined_points(&self) -> impl Iterator<Item = Point> {
        let elements = self.stencils().zip(self.chunks.iter().flat_map(|chunk| &chunk.base.values));
        elements.filter(|(_, value)| !value.is_finite()).flat_map(|(points, _)| points).copied()
    }

    /// A bound in 1/s on the angular frequencies under the terms of a `sum`, by Gershgorin's theorem. It sets the base.
    pub fn highest_frequency(&mut self, sum: Sum) -> Result<f64, Error> {
        self.for_each_chunk(sum, |chunk, term| {
            chunk.linearise(term, sum.pose, Some(Curvature::Convex))
        });
        let (nodes, mut rows) = (sum.pose.nodes(), vec![0.0; sum.pose.nodes().len()]);
        for Chunk { stencils, base, .. } in
            self.chunks[..self.lasting].iter().filter(|it| sum.terms[it.term].is_some())
        {
            let mut own = vec![0.0; stencils.points.len()];
            for (&[row, column], block) in stencils.pairs.iter().zip(&base.blocks) {
                own[usize::from(row)] += block.norm();
                own[usize::from(column)] += if row == column { 0.0 } else { block.norm() };
            }
            for (&point, row) in stencils.points.iter().zip(own) {
                nodes.weights(point).for_each(|(node, weight)| rows[node] += weight.abs() * row);
            }
        }
        let free = (0..nodes.len()).filter(|&node| nodes.free_axes()[node].contains(&true));
        self.fault()
            .map(|()| free.map(|node| rows[node] / nodes.masses()[node]).fold(0.0, f64::max).sqrt())
    }

    /// Writes the gradient of the terms that are constant loads.
    pub fn loads(&self, nodes: &Nodes, loads: &mut [Vec3]) {
        let is_load = |chunk: &Chunk| {
            self.shapes.get(chunk.term).is_some_and(|it| it.convexity == Convexity::Linear)
        };
        self.gather(
            loads,
            |chunk| if is_load(chunk) { &chunk.base.gradient } else { &[] },
            |node, total| nodes.free_part(node, total),
        );
    }

    /// Whether any element has a strain, and so a stress to carry.
    pub fn has_strains(&self) -> bool {
        self.chunks
            .iter()
            .any(|chunk| self.shapes.get(chunk.term).is_none_or(|shape| shape.components > 0))
    }

    /// The gradient along the fixed axes, under the carried stresses.
    pub fn reactions(&mut self, sum: Sum) -> Vec<Vec3> {
        let mut reactions = vec![Vec3::zeros(); sum.pose.nodes().len()];
        self.for_each_chunk(sum, |chunk, term| {
            chunk.sum_forces(term, sum.pose, |it, view, forces| it.carried_gradient(view, forces))
        });
        self.gather(
            &mut reactions,
            |chunk| &chunk.forces,
            |node, total| total - sum.pose.nodes().free_part(node, total),
        );
        reactions
    }

    /// How much higher the energy is at `trial` than at the base, good to about `resolution`, and infinite where it is not
    /// defined. `halfway` is the mean of the two displacements.
    pub fn change(&mut self, base: Sum, [halfway, trial]: [&DofVector; 2], resolution: f64) -> f64 {
        let poses =
            [base.pose, base.pose.with_displacement(halfway), base.pose.with_displacement(trial)];
        let share = resolution / self.chunks.len() as f64;
        self.for_each_chunk(base, |chunk, term| chunk.measure_change(term, poses, share));
        let change: f64 = self.chunks.iter().map(|chunk| chunk.energy).sum();
        if change.is_finite() { change } else { f64::INFINITY }
    }

    /// Writes the `total` over the free axes of what `add` adds for each chunk.
    pub fn sum_forces(
        &mut self,
        base: Sum,
        total: &mut [Vec3],
        add: impl Fn(&mut dyn Batch, View, &mut [Vec3]) + Sync,
    ) {
        self.for_each_chunk(base, |chunk, term| chunk.sum_forces(term, base.pose, &add));
        self.gather(
            total,
            |chunk| &chunk.forces,
            |node, total| base.pose.nodes().free_part(node, total),
        );
    }

    /// Writes the exact Hessian at the base times a `vector` into a `product`, on all axes.
    pub fn multiply(&mut self, base: Sum, vector: &DofVector, product: &mut DofVector) {
        let way = base.pose.with_displacement(vector);
        self.for_each_chunk(base, |chunk, term| {
            chunk.sum_forces(term, base.pose, |batch, view, forces| {
                batch.multiply(view, &way, forces)
            })
        });
        self.gather(product, |chunk| &chunk.forces, |_, total| total);
        for (stiffness, slope) in &self.rank_ones {
            product.axpby(1.0, stiffness * slope.dot(vector), slope);
        }
    }

    /// Predicts the stresses after a whole move by the displacement of `direction`.
    pub fn predict_stress(&mut self, direction: Sum) {
        self.for_each_chunk(direction, |Chunk { first, stencils, batch, .. }, term| {
            batch.predict_stress(View { term, first: *first, stencils, pose: direction.pose });
        });
    }

    /// How far the predicted stresses of capped laws are from those laws, if any is linearised.
    pub fn cap_misfit(&self) -> Option<Misfit> {
        self.chunks.iter().filter_map(|chunk| chunk.batch.cap_misfit()).reduce(Misfit::and)
    }

    /// Moves the carried stresses by `fraction` of the way to the predicted ones.
    pub fn carry_stress(&mut self, sum: Sum, fraction: f64) {
        self.for_each_chunk(sum, |chunk, _| chunk.batch.carry_stress(fraction));
    }

    fn for_each_chunk(&mut self, sum: Sum, work: impl Fn(&mut Chunk, &dyn Term) + Sync) {
        let chunks =
            self.chunks.par_iter_mut().with_min_len(if self.is_parallel { 1 } else { usize::MAX });
        chunks.with_max_len(1).for_each(|chunk| {
            match sum.terms.get(chunk.term).copied().unwrap_or(sum.contact) {
                Some(term) => work(chunk, term),
                None => chunk.leave_out(),
            }
        });
    }

    /// Sums one vector for each point of each chunk onto the nodes, and keeps a `part` of each total. A chunk with no vectors
    /// adds nothing.
    fn gather(
        &self,
        out: &mut [Vec3],
        of_chunk: impl Fn(&Chunk) -> &[Vec3] + Sync,
        part: impl Fn(usize, Vec3) -> Vec3 + Sync,
    ) {
        let (nodes, others) = out.split_at_mut(self.per_node[0].owners());
        others.fill(Vec3::zeros());
        nodes.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(node, out)| {
            let mut total = Vec3::zeros();
            for sources in self.per_node.iter().filter(|sources| sources.owners() > 0) {
                for source in &sources[node] {
                    if let Some(vector) =
                        of_chunk(&self.chunks[source.chunk as usize]).get(source.index as usize)
                    {
                        total += source.weight * vector;
                    }
                }
            }
            *out = part(node, total);
        });
    }
}
