//! Which of the runs' blocks add up to each block of the matrix, in a fixed order.

use tautcloth_core::{Mat3, Nodes, Vec3};
use tautcloth_sparse::{Block, BlockPattern, Lists};

use super::Source;
use super::run::Run;
use super::unknowns::{Loose, Unknowns};

pub(super) struct Pattern {
    pub blocks: BlockPattern,
    /// For each block, in the order in which they are asked for: the nodes of its rows and of its columns,
    /// and its parts.
    nodes: Vec<[Loose; 2]>,
    parts: Lists<Part>,
    /// For each loose node, the parts of its block on the diagonal.
    diagonal: Lists<Source>,
}

#[derive(Clone, Copy, Default)]
struct Part {
    source: Source,
    /// The place of its block.
    place: u32,
    transposed: bool,
}

impl Pattern {
    /// Every node has an element of inertia, so every diagonal block is present.
    pub fn new(nodes: &Nodes, unknowns: &Unknowns, runs: &[Run]) -> Self {
        let mut parts = Vec::new();
        for (index, Run { stencils, .. }) in runs.iter().enumerate() {
            let loose = |(node, weight): (usize, f64)| Some((unknowns.places[node]?, weight));
            let weights: Lists<_> = stencils
                .points
                .iter()
                .map(|&point| nodes.weights(point).filter_map(loose))
                .collect();
            for (slot, &[a, b]) in stencils.pairs.iter().enumerate() {
                for &(first, first_weight) in &weights[a.into()] {
                    for &(second, weight) in &weights[b.into()] {
                        let source = Source::new(index, slot, first_weight * weight);
                        if first >= second {
                            parts.push((second as usize, (first, source, false)));
                        }
                        // A block between two points stands for its mirror image too.
                        if first <= second && a != b {
                            parts.push((first as usize, (second, source, true)));
                        }
                    }
                }
            }
        }

        let by_column = Lists::grouped(unknowns.loose.len(), parts.iter().copied());
        let (mut columns, mut parts, mut sorted) = (Lists::default(), Lists::default(), Vec::new());
        for column in 0..by_column.owners() {
            by_column[column].clone_into(&mut sorted);
            sorted.sort_by_key(|&(row, ..)| row);
            let blocks = || sorted.chunk_by(|a, b| a.0 == b.0);
            columns.push(blocks().map(|block| block[0].0));
            for block in blocks() {
                let place = parts.owners() as u32;
                parts.push(block.iter().map(|&(_, source, transposed)| Part {
                    source,
                    place,
                    transposed,
                }));
            }
        }
        let blocks = BlockPattern::new(unknowns.starts.clone(), columns);
        let nodes = blocks.blocks().map(|pair| pair.map(|at| unknowns.loose[at])).collect();
        let on_diagonal = |node| parts[blocks.column(node).start].iter().map(|part| part.source);
        let diagonal = (0..blocks.nodes()).map(on_diagonal).collect();
        Self { blocks, nodes, parts, diagonal }
    }

    /// Puts the blocks in another `order`, so that they are read from front to back.
    pub fn arrange(&mut self, order: &[u32]) {
        let parts = (0..).zip(order).map(|(place, &old)| {
            self.parts[old as usize].iter().map(move |&part| Part { place, ..part })
        });
        self.parts = parts.collect();
        self.nodes = order.iter().map(|&old| self.nodes[old as usize]).collect();
    }

    /// Writes the blocks from `first` on, over the free axes, with `added[node]` on the diagonal.
    pub fn write(&self, runs: &[Run], added: &[f64], first: usize, blocks: &mut [Block]) {
        blocks.fill(Block::default());
        let parts = self.parts.span(first).start..self.parts.span(first + blocks.len() - 1).end;
        // With no branch that is hard to predict, the waits for these overlap.
        for &Part { source, place, transposed } in &self.parts.items()[parts] {
            let [down, across] = std::hint::select_unpredictable(transposed, [3, 1], [1, 3]);
            let part = block_of(runs, source).as_slice();
            for (j, column) in blocks[place as usize - first].iter_mut().enumerate() {
                (0..3).for_each(|i| column[i] += source.weight * part[j * across + i * down]);
            }
        }
        for (block, [row, column]) in blocks.iter_mut().zip(&self.nodes[first..]) {
            if row.node == column.node {
                (0..3).for_each(|axis| block[axis][axis] += added[row.node as usize]);
            }
            if [row.axes, column.axes] != [[0, 1, 2]; 2] {
                *block =
                    column.axes.map(|j| row.axes.map(|i| block[usize::from(j)][usize::from(i)]));
            }
        }
    }

    /// The diagonal of the matrix at a `loose` node, on all three axes.
    pub fn diagonal(&self, runs: &[Run], loose: usize) -> Vec3 {
        self.diagonal[loose]
            .iter()
            .map(|&source| source.weight * block_of(runs, source).diagonal())
            .sum()
    }
}

#[inline(always)]
fn block_of(runs: &[Run], source: Source) -> &Mat3 {
    &runs[source.run as usize].base.blocks[source.slot as usize]
}
