//! Which of the chunks' blocks add up to each block of the matrix, in a fixed order.

use tautcloth_core::{Mat3, Nodes, Vec3};
use tautcloth_sparse::{Block, BlockPattern, Lists};

use super::Source;
use super::chunk::Chunk;
use super::unknowns::{Loose, Unknowns};

pub(crate) struct Pattern {
    /// The blocks of the terms, and the same with all that contact has needed while the pattern `is_growing`.
    lasting: BlockPattern,
    pub blocks: BlockPattern,
    pub is_growing: bool,
    /// The parts of each block of the terms, and the parts of contact, each with its row and column.
    lasting_parts: Lists<Part>,
    contact_parts: Vec<([u32; 2], Part)>,
    /// For each block, its place in the order in which they are asked for.
    places: Vec<u32>,
    /// For each place, the nodes of its rows and of its columns.
    nodes: Vec<[Loose; 2]>,
    /// Of the terms and of contact: the parts at each place, and on the diagonal at each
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
    pub(super) fn new(nodes: &Nodes, unknowns: &Unknowns, chunks: &[Chunk]) -> Self {
        let all = parts_of(nodes, unknowns, chunks, 0);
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
            is_growing: false,
            lasting_parts: parts,
            contact_parts: Vec::new(),
            places: Vec::new(),
            nodes: Vec::new(),
            parts: Default::default(),
        }
    }

    /// Takes in the `chunks` of contact, from the `first` on. Their parts have yet to be [placed](Self::place_contact).
    pub(super) fn set_contact(
        &mut self,
        nodes: &Nodes,
        unknowns: &Unknowns,
        chunks: &[Chunk],
        first: usize,
    ) {
        self.contact_parts = parts_of(nodes, unknowns, chunks, first);
        let diagonal = self.contact_parts.iter().filter(|([row, column], _)| row == column);
        let diagonal = diagonal.map(|&([node, _], part)| (node as usize, part.source));
        self.diagonal[1] = Lists::grouped(unknowns.loose.len(), diagonal);
    }

    /// Adds the blocks that contact lacks. Unless the pattern is growing, it first drops those that it has added before. Returns
    /// whether it was growing, and whether any were lacking.
    pub fn grow(&mut self) -> (bool, bool) {
        let was_growing = std::mem::replace(&mut self.is_growing, true);
        let base = if was_growing { &self.blocks } else { &self.lasting };
        let wanted = self.contact_parts.iter().map(|&(block, _)| block);
        let lacking: Vec<_> = wanted.filter(|&block| base.find(block).is_none()).collect();
        let has_grown = !lacking.is_empty();
        if has_grown || !was_growing {
            self.blocks = base.with(lacking);
        }
        (was_growing, has_grown)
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

    /// Finds the places of contact's parts, once the pattern has grown and been arranged.
    pub fn place_contact(&mut self) {
        let placed = self.contact_parts.iter().filter_map(|&(block, part)| {
            Some(Part { place: self.places[self.blocks.find(block)?], ..part })
        });
        let placed: Vec<Part> = placed.collect();
        let owners = if placed.is_empty() { 0 } else { self.places.len() };
        self.parts[1] =
            Lists::grouped(owners, placed.iter().map(|&part| (part.place as usize, part)));
    }

    /// Writes the blocks from `first` on, over the free axes, with `added(node)` on the diagonal.
    pub(super) fn write(
        &self,
        chunks: &[Chunk],
        added: impl Fn(usize) -> f64,
        first: usize,
        blocks: &mut [Block],
    ) {
        blocks.fill(Block::default());
        for parts in self.parts.iter().filter(|parts| parts.owners() > 0) {
            let span = parts.span(first).start..parts.span(first + blocks.len() - 1).end;
            // With no branch that is hard to predict, the waits for memory overlap.
            for &Part { source, place, transposed } in &parts.items()[span] {
                let [down, across] = std::hint::select_unpredictable(transposed, [3, 1], [1, 3]);
                let part = block_of(chunks, source).as_slice();
                for (j, column) in blocks[place as usize - first].iter_mut().enumerate() {
                    (0..3).for_each(|i| column[i] += source.weight * part[j * across + i * down]);
                }
            }
        }
        for (block, [row, column]) in blocks.iter_mut().zip(&self.nodes[first..]) {
            if row.node == column.node {
                let added = added(row.node as usize);
                (0..3).for_each(|axis| block[axis][axis] += added);
            }
            if [row.axes, column.axes] != [[0, 1, 2]; 2] {
                *block =
                    column.axes.map(|j| row.axes.map(|i| block[usize::from(j)][usize::from(i)]));
            }
        }
    }

    /// The diagonal of the matrix at a `loose` node, on all three axes.
    pub(super) fn diagonal(&self, chunks: &[Chunk], loose: usize) -> Vec3 {
        let lists = self.diagonal.iter().filter(|lists| lists.owners() > 0);
        let sources = lists.flat_map(|lists| &lists[loose]);
        sources.map(|&source| source.weight * block_of(chunks, source).diagonal()).sum()
    }
}

/// The parts that the `chunks` from the `first` on add to the lower triangle, each with its row and column.
fn parts_of(
    nodes: &Nodes,
    unknowns: &Unknowns,
    chunks: &[Chunk],
    first: usize,
) -> Vec<([u32; 2], Part)> {
    let mut parts = Vec::new();
    for (chunk, Chunk { stencils, .. }) in (0..).zip(chunks).skip(first) {
        let loose = |(node, weight): (usize, f64)| Some((unknowns.places[node]?, weight));
        let points = stencils.points.iter();
        let weights: Lists<_> =
            points.map(|&point| nodes.weights(point).filter_map(loose)).collect();
        for (index, &[a, b]) in (0..).zip(&stencils.pairs) {
            for &(first, first_weight) in &weights[a.into()] {
                for &(second, weight) in &weights[b.into()] {
                    let source = Source { chunk, index, weight: first_weight * weight };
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
fn block_of(chunks: &[Chunk], source: Source) -> &Mat3 {
    &chunks[source.chunk as usize].base.blocks[source.index as usize]
}
