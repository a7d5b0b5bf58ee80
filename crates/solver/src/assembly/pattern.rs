//! Which of the runs' blocks add up to each block of the matrix, in a fixed order.

use tautcloth_core::{Mat3, Nodes, Vec3};
use tautcloth_sparse::{Block, BlockPattern, Lists};

use super::Source;
use super::run::Run;
use super::unknowns::{Loose, Unknowns};

pub(super) struct Pattern {
    /// The blocks of the lasting runs, and those with any that roving runs have needed.
    lasting: BlockPattern,
    pub blocks: BlockPattern,
    /// For each lasting block, its parts. Then the parts of roving runs, each with its row and column.
    lasting_parts: Lists<Part>,
    roving_parts: Vec<([u32; 2], Part)>,
    /// For each block, its place in the order in which they are asked for.
    places: Vec<u32>,
    /// For each place, the nodes of its rows and of its columns.
    nodes: Vec<[Loose; 2]>,
    /// Of the lasting runs and of the roving ones: the parts at each place, and on the diagonal at each
    /// loose node.
    parts: [Lists<Part>; 2],
    diagonal: [Lists<Source>; 2],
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
        let all = parts_of(nodes, unknowns, runs, 0);
        let by_column = all.iter().map(|&([row, column], part)| (column as usize, (row, part)));
        let by_column = Lists::grouped(unknowns.loose.len(), by_column);
        let (mut columns, mut parts, mut sorted) = (Lists::default(), Lists::default(), Vec::new());
        for column in 0..by_column.owners() {
            by_column[column].clone_into(&mut sorted);
            sorted.sort_by_key(|&(row, _)| row);
            let blocks = || sorted.chunk_by(|a, b| a.0 == b.0);
            columns.push(blocks().map(|block| block[0].0));
            blocks().for_each(|block| parts.push(block.iter().map(|&(_, part)| part)));
        }
        let blocks = BlockPattern::new(unknowns.starts.clone(), columns);
        let on_diagonal = |node| parts[blocks.column(node).start].iter().map(|part| part.source);
        Self {
            diagonal: [(0..blocks.nodes()).map(on_diagonal).collect(), Lists::default()],
            lasting: blocks.clone(),
            blocks,
            lasting_parts: parts,
            roving_parts: Vec::new(),
            places: Vec::new(),
            nodes: Vec::new(),
            parts: Default::default(),
        }
    }

    /// Takes in the roving `runs`, from the `first` on. Their parts have yet to be [placed](Self::place).
    pub fn relist(&mut self, nodes: &Nodes, unknowns: &Unknowns, runs: &[Run], first: usize) {
        self.roving_parts = parts_of(nodes, unknowns, runs, first);
        let diagonal = self.roving_parts.iter().filter(|([row, column], _)| row == column);
        let diagonal = diagonal.map(|&([node, _], part)| (node as usize, part.source));
        self.diagonal[1] = Lists::grouped(unknowns.loose.len(), diagonal);
    }

    /// Adds the blocks that roving runs lack, and says whether there were any. If it starts `afresh`, it
    /// first drops those that it has added before.
    pub fn grow(&mut self, afresh: bool) -> bool {
        let base = if afresh { &self.lasting } else { &self.blocks };
        let wanted = self.roving_parts.iter().map(|&(block, _)| block);
        let lacking: Vec<_> = wanted.filter(|&block| base.find(block).is_none()).collect();
        let grows = !lacking.is_empty();
        if grows || afresh {
            self.blocks = base.with(lacking);
        }
        grows
    }

    /// Puts the blocks in `order`, so that they are read from front to back.
    pub fn arrange(&mut self, unknowns: &Unknowns, order: &[u32]) {
        let mut lasting = self.lasting.blocks().enumerate().peekable();
        let blocks = self.blocks.blocks();
        let blocks: Vec<_> = blocks
            .map(|nodes| (nodes, lasting.next_if(|&(_, next)| next == nodes).map(|at| at.0)))
            .collect();
        let ordered = || order.iter().map(|&number| blocks[number as usize]);
        self.nodes = ordered().map(|(nodes, _)| nodes.map(|at| unknowns.loose[at])).collect();
        let parts = (0..).zip(ordered()).map(|(place, (_, lasting))| {
            let parts = lasting.map_or(&[][..], |number| &self.lasting_parts[number]);
            parts.iter().map(move |&part| Part { place, ..part })
        });
        self.parts[0] = parts.collect();
        self.places.resize(order.len(), 0);
        (0..).zip(order).for_each(|(place, &number)| self.places[number as usize] = place);
    }

    /// Finds the places of the roving parts, once the pattern has grown and been arranged.
    pub fn place(&mut self) {
        let placed = self.roving_parts.iter().filter_map(|&(block, part)| {
            Some(Part { place: self.places[self.blocks.find(block)?], ..part })
        });
        let placed: Vec<Part> = placed.collect();
        let owners = if placed.is_empty() { 0 } else { self.places.len() };
        self.parts[1] =
            Lists::grouped(owners, placed.iter().map(|&part| (part.place as usize, part)));
    }

    /// Writes the blocks from `first` on, over the free axes, with `added[node]` on the diagonal.
    pub fn write(&self, runs: &[Run], added: &[f64], first: usize, blocks: &mut [Block]) {
        blocks.fill(Block::default());
        for parts in self.parts.iter().filter(|parts| parts.owners() > 0) {
            let span = parts.span(first).start..parts.span(first + blocks.len() - 1).end;
            // With no branch that is hard to predict, the waits for these overlap.
            for &Part { source, place, transposed } in &parts.items()[span] {
                let [down, across] = std::hint::select_unpredictable(transposed, [3, 1], [1, 3]);
                let part = block_of(runs, source).as_slice();
                for (j, column) in blocks[place as usize - first].iter_mut().enumerate() {
                    (0..3).for_each(|i| column[i] += source.weight * part[j * across + i * down]);
                }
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
        let lists = self.diagonal.iter().filter(|lists| lists.owners() > 0);
        let sources = lists.flat_map(|lists| &lists[loose]);
        sources.map(|&source| source.weight * block_of(runs, source).diagonal()).sum()
    }
}

/// The parts that the `runs` from the `first` on add to the lower triangle, each with its row and column.
fn parts_of(
    nodes: &Nodes,
    unknowns: &Unknowns,
    runs: &[Run],
    first: usize,
) -> Vec<([u32; 2], Part)> {
    let mut parts = Vec::new();
    for (index, Run { stencils, .. }) in runs.iter().enumerate().skip(first) {
        let loose = |(node, weight): (usize, f64)| Some((unknowns.places[node]?, weight));
        let points = stencils.points.iter();
        let weights: Lists<_> =
            points.map(|&point| nodes.weights(point).filter_map(loose)).collect();
        for (slot, &[a, b]) in stencils.pairs.iter().enumerate() {
            for &(first, first_weight) in &weights[a.into()] {
                for &(second, weight) in &weights[b.into()] {
                    let source = Source::new(index, slot, first_weight * weight);
                    let part = |transposed| Part { source, place: 0, transposed };
                    if first >= second {
                        parts.push(([first, second], part(false)));
                    }
                    // A block between two points stands for its mirror image too.
                    if first <= second && a != b {
                        parts.push(([second, first], part(true)));
                    }
                }
            }
        }
    }
    parts
}

#[inline(always)]
fn block_of(runs: &[Run], source: Source) -> &Mat3 {
    &runs[source.run as usize].base.blocks[source.slot as usize]
}
