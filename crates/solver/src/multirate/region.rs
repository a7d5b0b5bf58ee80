//! A part of the nodes, with every fused element that pulls on them. An element between two regions is in both, so that no force
//! has to pass between threads, and each sum has one order.

use std::collections::HashMap;

use tautcloth_core::fused::{Findings, Fusion, Kernel, Quad, narrow, widen};
use tautcloth_core::{Point, Vec3};

/// A fused term, with its index in the model and the nodes of each element in turn.
pub(super) struct Fused<'a> {
    pub index: usize,
    pub fusion: Box<dyn Fusion + 'a>,
    pub arity: usize,
    pub nodes: Vec<usize>,
}

impl<'a> Fused<'a> {
    pub fn new(index: usize, fusion: Box<dyn Fusion + 'a>, arity: usize, points: &[Point]) -> Self {
        let nodes = points
            .iter()
            .filter_map(|&point| if let Point::Node(node) = point { Some(node) } else { None });
        Self { index, fusion, arity, nodes: nodes.collect() }
    }

    pub fn elements(&self) -> impl Iterator<Item = (usize, &[usize])> {
        self.nodes.chunks_exact(self.arity).enumerate()
    }

    /// The work of its forces, where that of a triangle is 1.
    pub fn cost(&self) -> f64 {
        self.fusion.cost() * self.elements().count() as f64
    }
}

pub(super) struct Region {
    /// Its own nodes, which number `own`, and then those of others that its elements reach.
    pub nodes: Vec<usize>,
    pub own: usize,
    /// The kernel of each term, with the index of that.
    kernels: Vec<(usize, Box<dyn Kernel>)>,
    /// The position of each node is its base and its shift, in m.
    pub bases: Vec<Quad>,
    pub shifts: Vec<Quad>,
    pub forces: Vec<Quad>,
}

impl Region {
    /// The region of its `own` nodes, in a scene with so many in `all`. `look` is shown each element that it takes, with the places
    /// of its nodes in the region.
    pub fn new(
        terms: &[Fused],
        own: &[usize],
        all: usize,
        mut look: impl FnMut(&Fused, usize, &[u32]),
    ) -> Self {
        let mut places: HashMap<usize, u32> = own.iter().copied().zip(0..).collect();
        let (mut nodes, mut is_own, mut kernels) = (own.to_vec(), vec![false; all], Vec::new());
        own.iter().for_each(|&node| is_own[node] = true);
        for term in terms {
            let (mut elements, mut corners) = (Vec::new(), Vec::new());
            for (element, stencil) in
                term.elements().filter(|(_, stencil)| stencil.iter().any(|&node| is_own[node]))
            {
                elements.push(element);
                for &node in stencil {
                    corners.push(*places.entry(node).or_insert_with(|| {
                        nodes.push(node);
                        nodes.len() as u32 - 1
                    }));
                }
                look(term, element, &corners[corners.len() - term.arity..]);
            }
            kernels.extend(
                (!elements.is_empty())
                    .then(|| (term.index, term.fusion.kernel(&elements, &corners))),
            );
        }
        let room = vec![Quad::default(); nodes.len()];
        Self {
            nodes,
            own: own.len(),
            kernels,
            bases: room.clone(),
            shifts: room.clone(),
            forces: room,
        }
    }

    /// Puts each node at its `position`.
    pub fn place(&mut self, position: impl Fn(usize) -> Vec3) {
        for ((&node, base), shift) in self.nodes.iter().zip(&mut self.bases).zip(&mut self.shifts) {
            let exact = position(node);
            *base = narrow(exact);
            *shift = narrow(exact - widen(*base));
        }
        self.kernels.iter_mut().for_each(|(_, kernel)| kernel.set_bases(&self.bases));
    }

    /// Makes ready for steps of `dt`. Viscous kernels are shown the step before the first, in which each node is a `way` from its
    /// place. That spoils the forces.
    pub fn look_back(&mut self, dt: f64, way: impl Fn(usize) -> Vec3) {
        let mut earlier = None;
        for (_, kernel) in &mut self.kernels {
            if kernel.set_step(dt) {
                let shifts = self
                    .nodes
                    .iter()
                    .zip(&self.shifts)
                    .map(|(&node, &shift)| narrow(widen(shift) + way(node)));
                kernel.add_forces(
                    earlier.get_or_insert_with(|| Vec::from_iter(shifts)),
                    &mut self.forces,
                );
            }
        }
    }

    /// Gives the kernels of the term at an `index` the `memory` of that.
    pub fn recall(&mut self, index: usize, memory: &[f64]) {
        self.kernels
            .iter_mut()
            .filter(|it| it.0 == index)
            .for_each(|(_, kernel)| kernel.recall(memory));
    }

    /// Adds the forces of the elements. Those on the nodes of others are not whole, and are of no use.
    pub fn add_forces(&mut self) -> Findings {
        self.forces[self.own..].fill(Quad::default());
        let each = self
            .kernels
            .iter_mut()
            .map(|(_, kernel)| kernel.add_forces(&self.shifts, &mut self.forces));
        each.fold(Findings::default(), Findings::and)
    }
}
