//! Adapts an order of elimination to a pattern that has gained blocks.
//!
//! A block between two subtrees would chain one behind the other. Moving one of its nodes up to the front
//! where they meet keeps them apart, and adds only that node to the fronts on the way.

use super::tree::Branch;
use crate::BlockPattern;

/// The nodes of `branches` in an order that suits `pattern`.
pub(super) fn mend(branches: &[Branch], pattern: &BlockPattern) -> Vec<u32> {
    // One more front, above all the roots.
    let top = branches.len();
    let (mut parents, mut firsts) = (vec![top; top + 1], vec![0; top + 1]);
    let mut fronts = vec![0; pattern.nodes()];
    for (front, Branch { nodes, children, .. }) in branches.iter().enumerate() {
        children.iter().for_each(|&child| parents[child] = front);
        firsts[front] = children.iter().map(|&child| firsts[child]).min().unwrap_or(front);
        nodes.iter().for_each(|&node| fronts[node] = front);
    }

    for [row, column] in pattern.blocks() {
        let (earlier, later) =
            if fronts[row] < fronts[column] { (row, column) } else { (column, row) };
        // A subtree lies just before its root, and parents are later, so the walk ends.
        while firsts[fronts[later]] > fronts[earlier] {
            fronts[later] = parents[fronts[later]];
        }
    }
    let nodes = branches.iter().flat_map(|branch| &branch.nodes);
    let mut sequence: Vec<u32> = nodes.map(|&node| node as u32).collect();
    sequence.sort_by_key(|&node| fronts[node as usize]);
    sequence
}
