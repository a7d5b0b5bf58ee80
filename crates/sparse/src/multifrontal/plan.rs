//! Where every number of a factorisation comes from and goes.

use std::ops::Range;

use super::packed;
use super::task::Task;
use super::tree::{Branch, Size};
use crate::{BlockPattern, Lists};

#[derive(Default)]
pub(super) struct Plan {
    /// For each place in the order of elimination, the caller's row.
    pub rows: Vec<usize>,
    /// Each after its children, and with its subtree just before it.
    pub fronts: Vec<Front>,
    pub task: Task,
    /// Front by front, the numbers of the matrix's blocks and where they go.
    pub blocks: Vec<u32>,
    pub entries: Vec<Entry>,
    /// How many numbers are stored for the factor, the vectors and each stack.
    pub factor: usize,
    pub vectors: usize,
    pub stacks: [usize; 3],
}

#[derive(Default)]
pub(super) struct Front {
    pub size: Size,
    /// The place of its first column.
    pub first: usize,
    pub children: Vec<usize>,
    /// Where the rows below it are among those of its parent. No run crosses the parent's last column.
    pub runs: Vec<Run>,
    /// Which of the plan's entries go into its panel.
    pub entries: Range<usize>,
    /// Its columns of the factor, and its rows of the vector being solved for.
    pub packed: Range<usize>,
    pub vector: Range<usize>,
    /// The square that it passes up. That is on the other stack from its children's, so neither has to
    /// be moved.
    pub stack: usize,
    pub update: Range<usize>,
    /// Its columns while they are worked on.
    pub panel: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub from: usize,
    pub to: usize,
    pub length: usize,
}

/// Where the first entry of a block of the matrix goes in a panel.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub place: u32,
    /// Its rows and columns, as it lies in the panel.
    pub shape: [u8; 2],
    pub transposed: bool,
}

impl Plan {
    /// The tasks and their storage, which is enough to know the memory. [`wire`](Self::wire) must follow.
    pub fn new(pattern: &BlockPattern, branches: &[Branch]) -> Self {
        let (mut rows, mut fronts, mut factor, mut vectors) = (Vec::new(), Vec::new(), 0, 0);
        for Branch { nodes, size, children } in branches {
            fronts.push(Front {
                size: *size,
                first: rows.len(),
                children: children.clone(),
                packed: take(&mut factor, packed::length(*size)),
                vector: take(&mut vectors, size.height()),
                ..Front::default()
            });
            rows.extend(nodes.iter().flat_map(|&node| pattern.rows(node)));
        }
        let (task, stacks) = Task::plan(&mut fronts);
        Self {
            rows,
            fronts,
            task,
            blocks: Vec::new(),
            entries: Vec::new(),
            factor,
            vectors,
            stacks,
        }
    }

    /// How many numbers are stored in all.
    pub fn storage(&self) -> u64 {
        (self.factor + self.vectors + self.stacks.iter().sum::<usize>()) as u64
    }

    /// Finds where each front's rows go in its parent, and the matrix's blocks in the fronts.
    pub fn wire(&mut self, pattern: &BlockPattern, branches: &[Branch]) {
        let sequence: Vec<usize> = branches.iter().flat_map(|at| &at.nodes).copied().collect();
        let mut places = vec![0; sequence.len()];
        sequence.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        let width = |place: usize| pattern.rows(sequence[place]).len();
        // Each block is in the columns of whichever of its nodes goes first.
        let blocks = pattern.blocks().zip(0..).map(|(nodes, block): (_, u32)| {
            let [row, column] = nodes.map(|node| places[node]);
            (row.min(column), (block, row.max(column) as u32, row < column))
        });
        let blocks = Lists::grouped(sequence.len(), blocks);
        self.blocks = blocks.items().iter().map(|&(block, ..)| block).collect();

        let mut belows = vec![Vec::new(); branches.len()];
        let (mut positions, mut seen) = (vec![0; places.len()], vec![usize::MAX; places.len()]);
        let mut end = 0;
        for (index, Branch { nodes, size, children }) in branches.iter().enumerate() {
            let own = take(&mut end, nodes.len());
            let direct = own.clone().flat_map(|column| &blocks[column]).map(|at| at.1 as usize);
            let inherited = children.iter().flat_map(|&child| &belows[child]).copied();
            let is_new =
                |&row: &usize| row >= own.end && std::mem::replace(&mut seen[row], index) != index;
            let mut below: Vec<usize> = direct.chain(inherited).filter(is_new).collect();
            below.sort_unstable();
            let mut height = 0;
            for row in own.clone().chain(below.iter().copied()) {
                positions[row] = take(&mut height, width(row)).start;
            }

            self.fronts[index].entries = blocks.span(own.start).start..blocks.span(own.end - 1).end;
            for column in own {
                let entries = blocks[column].iter().map(|&(_, row, transposed)| {
                    let row = row as usize;
                    let place = positions[column] * size.height() + size.top() + positions[row];
                    let shape = [width(row) as u8, width(column) as u8];
                    Entry { place: place as u32, shape, transposed }
                });
                self.entries.extend(entries);
            }
            for &child in children {
                let rows = std::mem::take(&mut belows[child]).into_iter();
                self.fronts[child].runs = runs(rows.map(|at| (positions[at], width(at))), size.own);
            }
            belows[index] = below;
        }
    }
}

/// The next `length` places after `end`, which moves past them.
pub(super) fn take(end: &mut usize, length: usize) -> Range<usize> {
    *end += length;
    *end - length..*end
}

/// Joins nodes, each with its position and its width, into runs. A new one starts at `cut`.
fn runs(nodes: impl Iterator<Item = (usize, usize)>, cut: usize) -> Vec<Run> {
    let (mut runs, mut end) = (Vec::<Run>::new(), 0);
    for (to, length) in nodes {
        let from = take(&mut end, length).start;
        match runs.last_mut() {
            Some(run) if run.to + run.length == to && to != cut => run.length += length,
            _ => runs.push(Run { from, to, length }),
        }
    }
    runs
}
