//! The unknowns, and where each 3 x 3 block of each element goes in the matrix over them.

use std::ops::Range;

use tautcloth_core::{Mat3, Nodes, Vec3};
use tautcloth_sparse::SymmetricMatrix;

use super::gather::{GRAIN, Gather, Source};
use super::run::Run;

/// The free coordinates, numbered node by node. Fixed ones are not in the system at all.
pub(crate) struct Unknowns {
    /// The first unknown of each node, and the total at the end.
    starts: Vec<usize>,
    /// The axis of each unknown.
    axes: Vec<u8>,
}

impl Unknowns {
    pub fn of(nodes: &Nodes) -> Self {
        let (mut starts, mut axes) = (vec![0], Vec::new());
        for free in nodes.free_axes() {
            axes.extend((0..3).filter(|&axis| free[usize::from(axis)]));
            starts.push(axes.len());
        }
        Self { starts, axes }
    }

    pub fn of_node(&self, node: usize) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    /// The node and axis of each unknown.
    pub fn coordinates(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.node_count()).flat_map(|node| self.axes(node).map(move |axis| (node, axis)))
    }

    /// Copies the free coordinates of one vector for each node into one number for each unknown.
    pub fn pack(&self, per_node: &[Vec3], packed: &mut [f64]) {
        (self.coordinates().zip(packed))
            .for_each(|((node, axis), out)| *out = per_node[node][axis]);
    }

    /// The reverse of [`pack`](Self::pack). Fixed coordinates stay as they are.
    pub fn unpack(&self, packed: &[f64], per_node: &mut [Vec3]) {
        (self.coordinates().zip(packed)).for_each(|((node, axis), x)| per_node[node][axis] = *x);
    }

    fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    fn axes(&self, node: usize) -> impl Iterator<Item = usize> {
        self.axes[self.of_node(node)].iter().map(|&axis| axis.into())
    }
}

/// An element's block, and the node of the rows that it adds to.
#[derive(Clone, Copy, Default)]
struct Part {
    row: usize,
    source: Source,
}

pub(super) struct BlockPattern {
    /// For the columns of each node, the blocks on and below the diagonal, by row.
    parts: Gather<Part>,
    /// Where the columns of each node start among the matrix's values.
    offsets: Vec<usize>,
}

impl BlockPattern {
    /// Every node has an element of inertia, so every diagonal block is present.
    pub fn new(nodes: &Nodes, unknowns: &Unknowns, runs: &[Run]) -> Self {
        let free_weights =
            |point| nodes.weights(point).filter(|&(node, _)| !unknowns.of_node(node).is_empty());
        let mut parts = Gather::new(nodes.len(), |add| {
            for (index, run) in runs.iter().enumerate() {
                for (slot, [row, column]) in run.hessian_blocks().enumerate() {
                    for (row, row_weight) in free_weights(row) {
                        for (column, weight) in free_weights(column).filter(|&(at, _)| at <= row) {
                            let source = Source::new(index, slot, row_weight * weight);
                            add(column, Part { row, source });
                        }
                    }
                }
            }
        });
        parts.sort_by_key(|part| part.row);

        let mut pattern = Self { parts, offsets: vec![0] };
        for node in 0..nodes.len() {
            let lengths = unknowns.of_node(node).map(|at| pattern.rows(unknowns, node, at).count());
            pattern.offsets.push(pattern.offsets[node] + lengths.sum::<usize>());
        }
        pattern
    }

    pub fn empty_matrix(&self, unknowns: &Unknowns) -> SymmetricMatrix {
        let (mut column_starts, mut rows) = (vec![0], Vec::new());
        for (column, (node, _)) in unknowns.coordinates().enumerate() {
            rows.extend(self.rows(unknowns, node, column));
            column_starts.push(rows.len());
        }
        SymmetricMatrix::zeros(column_starts, rows)
    }

    pub fn fill(&self, unknowns: &Unknowns, runs: &[Run], values: &mut [f64]) {
        self.fill_nodes(unknowns, runs, 0..unknowns.node_count(), values);
    }

    fn fill_nodes(&self, unknowns: &Unknowns, runs: &[Run], nodes: Range<usize>, out: &mut [f64]) {
        let offset = |node: usize| self.offsets[node] - self.offsets[nodes.start];
        if nodes.len() > GRAIN {
            let middle = nodes.start.midpoint(nodes.end);
            let (left, right) = out.split_at_mut(offset(middle));
            rayon::join(
                || self.fill_nodes(unknowns, runs, nodes.start..middle, left),
                || self.fill_nodes(unknowns, runs, middle..nodes.end, right),
            );
        } else {
            for node in nodes.clone() {
                self.fill_node(unknowns, runs, node, &mut out[offset(node)..offset(node + 1)]);
            }
        }
    }

    /// Writes the columns of one node, which lie end to end, each one shorter than the last.
    fn fill_node(&self, unknowns: &Unknowns, runs: &[Run], node: usize, out: &mut [f64]) {
        let width = unknowns.of_node(node).len();
        if width == 0 {
            return;
        }
        let height = (out.len() + width * (width - 1) / 2) / width;
        let mut next = [0, height, 2 * height - 1];
        for (row, parts) in self.blocks(node) {
            let part = |Part { source, .. }: &Part| {
                source.weight * runs[source.run()].base.hessians[source.slot()]
            };
            let block: Mat3 = parts.iter().map(part).sum();
            for (column, j) in unknowns.axes(node).enumerate() {
                for i in unknowns.axes(row).filter(|&i| row > node || i >= j) {
                    out[next[column]] = block[(i, j)];
                    next[column] += 1;
                }
            }
        }
    }

    /// The blocks in the columns of `node`: for each, the node of its rows and its parts.
    fn blocks(&self, node: usize) -> impl Iterator<Item = (usize, &[Part])> {
        self.parts.of(node).chunk_by(|a, b| a.row == b.row).map(|parts| (parts[0].row, parts))
    }

    /// The rows of `column`, an unknown of `node`, from the diagonal down.
    fn rows(&self, unknowns: &Unknowns, node: usize, column: usize) -> impl Iterator<Item = usize> {
        let rows = self.blocks(node).flat_map(|(row, _)| unknowns.of_node(row));
        rows.filter(move |&row| row >= column)
    }
}
