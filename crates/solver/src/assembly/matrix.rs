//! Newton's matrix. It is never stored: the factorisation gathers each block from the sums of the chunks, which saves a pass
//! over memory.

use std::sync::Arc;

use rayon::prelude::*;
use tautcloth_core::Nodes;
use tautcloth_sparse::Block;

use super::pattern::Pattern;
use super::{Assembly, Unknowns};
use crate::pool::GRAIN;

pub(crate) struct Matrix {
    pub unknowns: Arc<Unknowns>,
    pub pattern: Pattern,
    pub diagonal: Vec<Diagonal>,
    /// The share of each node's stiffness that has been added to its diagonal, so that rounding spoils no pivot.
    pub shift: f64,
}

/// The diagonal of the matrix at one node, in N/m.
#[derive(Clone, Copy, Default)]
pub(crate) struct Diagonal {
    /// The largest entry on the node's free axes.
    pub stiffness: f64,
    /// The part of that which is inertia.
    pub inertia: f64,
    /// What the factor has in addition. It is not in the objective, so it does not change the solution.
    pub regularisation: f64,
}

impl Diagonal {
    /// A node without mass gets only what keeps its pivot above rounding. With no stiffness either, any positive value will do.
    pub fn regularise(&mut self) {
        let least = if self.stiffness > 0.0 { crate::ROUNDING * self.stiffness } else { 1.0 };
        self.regularisation = if self.inertia > 0.0 { 0.0 } else { least };
    }
}

impl Matrix {
    /// Puts the blocks in `order`, if that is new, and finds the places of contact's blocks among them.
    pub fn arrange(&mut self, order: Option<&[u32]>) {
        order.iter().for_each(|order| self.pattern.arrange(&self.unknowns, order));
        self.pattern.place_contact();
    }
}

impl Assembly {
    /// Plans the matrix, unless that has been done, and gives each node its `inertia`. The methods below need the plan.
    pub fn plan_matrix(&mut self, nodes: &Nodes, inertia: &[f64]) {
        let matrix = self.matrix.get_or_insert_with(|| {
            let unknowns = Arc::new(Unknowns::of(nodes));
            let pattern = Pattern::new(nodes, &unknowns, &self.chunks[..self.lasting]);
            Matrix {
                unknowns,
                pattern,
                diagonal: vec![Diagonal::default(); nodes.len()],
                shift: 0.0,
            }
        });
        matrix
            .diagonal
            .iter_mut()
            .zip(inertia)
            .for_each(|(diagonal, &inertia)| diagonal.inertia = inertia);
        matrix.shift = 0.0;
    }

    pub fn matrix(&self) -> &Matrix {
        self.matrix.as_ref().expect("an objective plans the matrix")
    }

    pub fn matrix_mut(&mut self) -> &mut Matrix {
        self.matrix.as_mut().expect("an objective plans the matrix")
    }

    /// Brings the stiffness of each node up to date with the sums of the chunks.
    pub fn measure_diagonal(&mut self) {
        let Some(Matrix { unknowns, pattern, diagonal, .. }) = &mut self.matrix else { return };
        diagonal.par_iter_mut().zip(&unknowns.places).with_min_len(GRAIN).for_each(
            |(diagonal, place)| {
                diagonal.stiffness = place.map_or(0.0, |place| {
                    let entries = pattern.diagonal(&self.chunks, place as usize);
                    unknowns.loose[place as usize]
                        .free_axes()
                        .map(|axis| entries[axis])
                        .fold(0.0, f64::max)
                });
            },
        );
    }

    /// A function that writes the blocks from a first one on, with `damping` times the inertia added.
    pub fn blocks(&self, damping: f64) -> impl Fn(usize, &mut [Block]) + Sync {
        let Matrix { pattern, diagonal, shift, .. } = self.matrix();
        let added = move |node: usize| {
            let Diagonal { stiffness, inertia, regularisation } = diagonal[node];
            regularisation + damping * inertia + shift * stiffness
        };
        move |first, blocks| pattern.write(&self.chunks, added, first, blocks)
    }
}
