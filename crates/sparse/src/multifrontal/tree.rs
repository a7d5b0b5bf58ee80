//! Groups the nodes into a tree of fronts: sets of columns that are eliminated as one dense block.

use crate::BlockPattern;
use crate::ordering::Graph;

/// What a front costs besides its arithmetic, in the time of one flop: for each entry of the square
/// that it passes up, for each entry that it stores and that solves must read, and for itself.
const PASSING: f64 = 20.0;
const STORING: f64 = 50.0;
const OVERHEAD: f64 = 3e4;

/// Columns are padded at the top to a multiple of this, so that they fill whole vectors and cache lines.
pub(super) const LINE: usize = 8;

/// The size of a front: its own columns, and the rows below them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub own: usize,
    pub below: usize,
}

impl Size {
    /// The length of a column of its panel, and how much of that is padding.
    pub fn height(self) -> usize {
        (self.own + self.below).next_multiple_of(LINE)
    }

    pub fn top(self) -> usize {
        self.height() - self.own - self.below
    }

    /// The length of a column of its update, and how much of that is padding.
    pub fn update_height(self) -> usize {
        self.below.next_multiple_of(LINE)
    }

    pub fn update_top(self) -> usize {
        self.update_height() - self.below
    }

    pub fn flops(self) -> f64 {
        let (own, below) = (self.own as f64, self.below as f64);
        own * (own * own / 3.0 + own * below + below * below)
    }

    pub fn cost(self) -> f64 {
        let (own, below) = (self.own as f64, self.below as f64);
        self.flops() + PASSING * below * below + STORING * own * (0.5 * own + below) + OVERHEAD
    }
}

#[derive(Default)]
pub(super) struct Branch {
    pub nodes: Vec<usize>,
    pub size: Size,
    pub children: Vec<usize>,
}

/// The elimination tree of one order of the nodes.
pub(super) struct Tree {
    sequence: Vec<u32>,
    /// For each place in the sequence, its parent and the size of its columns.
    parents: Vec<Option<u32>>,
    sizes: Vec<Size>,
}

impl Tree {
    /// It gives up once the factor has more than `most_entries`, and returns how many it had counted.
    pub fn new(
        pattern: &BlockPattern,
        graph: &Graph,
        sequence: Vec<u32>,
        most_entries: u64,
    ) -> Result<Self, u64> {
        let mut places = vec![0; sequence.len()];
        (0..).zip(&sequence).for_each(|(place, &node)| places[node as usize] = place);
        let size = |&node: &u32| Size { own: pattern.rows(node as usize).len(), below: 0 };
        let mut sizes: Vec<Size> = sequence.iter().map(size).collect();
        let (mut parents, mut visited) = (vec![None; sizes.len()], vec![u32::MAX; sizes.len()]);
        let mut entries = 0;
        for (row, &node) in (0..).zip(&sequence) {
            let height = sizes[row as usize].own;
            // A row of the factor has an entry at every column on the way up from those of the matrix.
            for mut column in graph[node as usize].iter().map(|&other| places[other as usize]) {
                while column < row && visited[column as usize] != row {
                    let at = column as usize;
                    (visited[at], sizes[at].below) = (row, sizes[at].below + height);
                    entries += (height * sizes[at].own) as u64;
                    column = *parents[at].get_or_insert(row);
                }
            }
            if entries > most_entries {
                return Err(entries);
            }
        }
        Ok(Self { sequence, parents, sizes })
    }

    /// The additions and multiplications of a factorisation with no padding.
    pub fn flops(&self) -> f64 {
        self.sizes.iter().fold(0.0, |sum, size| sum + size.flops())
    }

    /// The fronts, each after its children and with its subtree just before it.
    pub fn branches(self, graph: &Graph) -> Vec<Branch> {
        let mut branches: Vec<Branch> = (self.sequence.iter().zip(self.sizes))
            .map(|(&node, size)| Branch { nodes: vec![node as usize], size, children: Vec::new() })
            .collect();
        let mut roots = Vec::new();
        for (at, parent) in self.parents.into_iter().enumerate() {
            absorb_children(&mut branches, at);
            parent.map_or(&mut roots, |parent| &mut branches[parent as usize].children).push(at);
        }

        // Parents first and last children first, which backwards is the order wanted.
        let mut backwards = Vec::new();
        while let Some(at) = roots.pop() {
            backwards.push(at);
            roots.extend(&branches[at].children);
        }
        let (mut numbers, mut fronts) = (vec![0; branches.len()], vec![usize::MAX; branches.len()]);
        let ordered = backwards.into_iter().rev().enumerate().map(|(number, at)| {
            let mut branch = std::mem::take(&mut branches[at]);
            branch.children.iter_mut().for_each(|child| *child = numbers[*child]);
            numbers[at] = number;
            // Nodes that border the same subtree then follow each other, so its update comes in
            // long runs.
            let first_reached =
                |&node: &usize| graph[node].iter().map(|&at| fronts[at as usize]).min();
            branch.nodes.sort_by_cached_key(first_reached);
            branch.nodes.iter().for_each(|&node| fronts[node] = number);
            branch
        });
        ordered.collect()
    }
}

/// Merges into a front each child that it is cheaper to pad with zeros than to keep apart.
fn absorb_children(branches: &mut [Branch], parent: usize) {
    let mut children = std::mem::take(&mut branches[parent].children);
    children.sort_by_key(|&child| std::cmp::Reverse(branches[child].size.below));
    for child in children {
        let (size, of_child) = (branches[parent].size, branches[child].size);
        let merged = Size { own: size.own + of_child.own, ..size };
        if merged.cost() > size.cost() + of_child.cost() {
            branches[parent].children.push(child);
            continue;
        }
        let (mut child, parent) = (std::mem::take(&mut branches[child]), &mut branches[parent]);
        child.nodes.append(&mut parent.nodes);
        child.children.append(&mut parent.children);
        *parent = Branch { size: merged, ..child };
    }
}
