//! Groups the nodes into a tree of fronts: sets of columns that are eliminated as one dense block.

use super::graph::Graph;

/// What a front costs besides its arithmetic, in the time of one flop: for each entry of the square
/// that it passes up, for each entry that it stores and that solves must read, and for itself.
const PASSING: f64 = 25.0;
const STORING: f64 = 100.0;
const OVERHEAD: f64 = 5e4;

/// The size of a front: its own columns, and the rows below them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub own: usize,
    pub below: usize,
}

impl Size {
    pub fn height(self) -> usize {
        self.own + self.below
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

/// The fronts for eliminating `sequence`, each after its children and with its subtree just before it.
pub(super) fn branches(graph: &Graph, sequence: &[usize]) -> Vec<Branch> {
    let (parents, sizes) = eliminate(graph, sequence);
    let mut branches: Vec<Branch> = (sequence.iter().zip(sizes))
        .map(|(&node, size)| Branch { nodes: vec![node], size, children: Vec::new() })
        .collect();
    let mut roots = Vec::new();
    for (at, parent) in parents.into_iter().enumerate() {
        absorb_children(&mut branches, at);
        parent.map_or(&mut roots, |parent| &mut branches[parent].children).push(at);
    }

    // Parents first and last children first, which backwards is the order wanted.
    let mut backwards = Vec::new();
    while let Some(at) = roots.pop() {
        backwards.push(at);
        roots.extend(&branches[at].children);
    }
    let mut numbers = vec![0; branches.len()];
    let ordered = backwards.into_iter().rev().enumerate().map(|(number, at)| {
        let mut branch = std::mem::take(&mut branches[at]);
        branch.children.iter_mut().for_each(|child| *child = numbers[*child]);
        numbers[at] = number;
        branch
    });
    ordered.collect()
}

/// For each place in `sequence`, its parent in the elimination tree and the size of its columns.
fn eliminate(graph: &Graph, sequence: &[usize]) -> (Vec<Option<usize>>, Vec<Size>) {
    let mut places = vec![0; graph.len()];
    sequence.iter().enumerate().for_each(|(place, &node)| places[node] = place);
    let mut sizes: Vec<Size> =
        sequence.iter().map(|&node| Size { own: graph.rows(node).len(), below: 0 }).collect();
    let (mut parents, mut visited) = (vec![None; graph.len()], vec![usize::MAX; graph.len()]);
    for (row, &node) in sequence.iter().enumerate() {
        // A row of the factor has an entry at every column on the way up from those of the matrix.
        for mut column in graph.neighbours[node].iter().map(|&other| places[other]) {
            while column < row && visited[column] != row {
                visited[column] = row;
                sizes[column].below += sizes[row].own;
                column = *parents[column].get_or_insert(row);
            }
        }
    }
    (parents, sizes)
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
