//! Divides the nodes among tiles, by their connections alone. So the tiles are the same on any threads, and after a resume.

use tautcloth_core::Sets;
use tautcloth_sparse::Lists;

use super::region::Fused;

/// The most nodes of a tile, whose vectors then stay in a core's cache. Smaller tiles would share more of their elements.
const MOST_NODES: usize = 1200;

/// The fewest nodes that repay a second thread its wait in each step.
const FEWEST_SHARED: usize = 400;

/// The nodes of each tile, in order. The elements round nodes that are `too_fast` have all their nodes in one.
pub(super) fn partition(terms: &[Fused], too_fast: &[bool]) -> Vec<Vec<usize>> {
    let (count, stencils) =
        (too_fast.len(), || terms.iter().flat_map(|term| term.nodes.chunks_exact(term.arity)));
    let pairs = stencils().flat_map(|nodes| {
        nodes.iter().flat_map(move |&a| nodes.iter().map(move |&b| (a, b as u32)))
    });
    let neighbours = Lists::grouped(count, pairs);
    let tiles =
        count.div_ceil(MOST_NODES).max(1 + usize::from(count >= FEWEST_SHARED)).next_power_of_two();
    let (mut order, mut marks) = (Vec::from_iter(0..count), vec![false; count]);
    let span = |part: usize, parts: usize| count * part / parts..count * (part + 1) / parts;
    for parts in (0..tiles.ilog2()).map(|level| 1 << level) {
        for part in 0..parts {
            // The second search starts from the far end of the first, so that its levels cross the part's short way.
            breadth_first(&neighbours, &mut order[span(part, parts)], &mut marks);
            order[span(part, parts)].reverse();
            breadth_first(&neighbours, &mut order[span(part, parts)], &mut marks);
        }
    }
    let (mut homes, mut clusters) = (vec![0; count], Sets::new(count));
    (0..tiles)
        .for_each(|tile| order[span(tile, tiles)].iter().for_each(|&node| homes[node] = tile));
    for nodes in stencils().filter(|nodes| nodes.iter().any(|&node| too_fast[node])) {
        nodes.iter().for_each(|&node| clusters.join(nodes[0], node));
    }
    let mut members = vec![Vec::new(); tiles];
    (0..count).for_each(|node| members[homes[clusters.first(node)]].push(node));
    members
}

/// Sorts some `nodes` by their distance from the first, piece by piece. `is_waiting` is false for all, before and after.
fn breadth_first(neighbours: &Lists<u32>, nodes: &mut [usize], is_waiting: &mut [bool]) {
    nodes.iter().for_each(|&node| is_waiting[node] = true);
    let mut reached = Vec::with_capacity(nodes.len());
    let mut starts = nodes.iter().copied();
    for next in 0..nodes.len() {
        if next == reached.len() {
            reached.extend(starts.find(|&node| std::mem::take(&mut is_waiting[node])));
        }
        let around = neighbours[reached[next]].iter().map(|&node| node as usize);
        reached.extend(around.filter(|&node| std::mem::take(&mut is_waiting[node])));
    }
    nodes.copy_from_slice(&reached);
}
