//! Groups the nodes into a tree of fronts: sets of columns that are eliminated as one dense block.

use super::elimination::Elimination;
use crate::ordering::Graph;

/// What a front costs besides its arithmetic, in the time of one flop: for each entry of the square
/// that it passes up, for each entry that it stores and that solves must read, and for itself.
const PASSING: f64 = 20.0;
const STORING: f64 = 50.0;
const OVERHEAD: f64 = 3e4;

/// Merging two fronts saves a whole overhead if their widths are within this ratio.
const EVEN: f64 = 2.0;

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

impl Elimination {
    /// The fronts, each after its children and with its subtree just before it.
    pub fn branches(self, graph: &Graph) -> Vec<Branch> {
        let mut branches: Vec<Branch> = (self.sequence.iter().zip(self.sizes))
            .map(|(&node, size)| Branch { nodes: vec![node as usize], size, children: Vec::new() })
            .collect();
        let mut roots = Vec::new();
        for (at, parent) in self.parents.into_iter().enumerate() {
            absorb_children(&mut branches, at);
            parent.map_or(&mut roots, |parent| &mut branches[parent].children).push(at);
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
        // A wide front has nearly paid off its overhead. Without this, a chain would grow into one that is
        // mostly zeros.
        let (narrow, wide) = (size.own.min(of_child.own), size.own.max(of_child.own));
        let saved = OVERHEAD * (EVEN * narrow as f64 / wide as f64).min(1.0);
        if merged.cost() > size.cost() + of_child.cost() - OVERHEAD + saved {
            branches[parent].children.push(child);
            continue;
        }
        let (mut child, parent) = (std::mem::take(&mut branches[child]), &mut branches[parent]);
        child.nodes.append(&mut parent.nodes);
        child.children.append(&mut parent.children);
        *parent = Branch { size: merged, ..child };
    }
}
