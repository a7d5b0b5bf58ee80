//! The order of elimination: multilevel nested dissection of the graph of nodes.

use feral_metis::{CscPattern, MetisOptions, metis_order_full};

use super::graph::Graph;

/// Parts of fewer nodes are ordered by minimum degree. That does not see their borders, so on cloth
/// the default of 200 makes the factor up to a tenth larger.
const SMALLEST_DISSECTED: u32 = 16;

/// The nodes in their order of elimination, unless they overflow an index.
pub(super) fn nested_dissection(graph: &Graph) -> Option<Vec<usize>> {
    let mut sequence = Vec::with_capacity(graph.len());
    for piece in pieces(&graph.neighbours) {
        sequence.extend(dissect(&graph.neighbours, piece)?);
    }
    Some(sequence)
}

/// The connected sets of nodes, each sorted. feral-metis takes time quadratic in their number, so
/// it gets one at a time.
fn pieces(graph: &[Vec<usize>]) -> impl Iterator<Item = Vec<usize>> {
    let mut seen = vec![false; graph.len()];
    let mut claim = move |node: usize| !std::mem::replace(&mut seen[node], true);
    (0..graph.len()).filter_map(move |first| {
        let mut unvisited = claim(first).then(|| vec![first])?;
        let mut piece = Vec::new();
        while let Some(node) = unvisited.pop() {
            piece.push(node);
            unvisited.extend(graph[node].iter().filter(|&&next| claim(next)));
        }
        piece.sort_unstable();
        Some(piece)
    })
}

/// The nodes of `piece` in their order of elimination, unless they overflow an index.
fn dissect(graph: &[Vec<usize>], piece: Vec<usize>) -> Option<Vec<usize>> {
    if piece.len() <= 2 {
        return Some(piece);
    }
    let (mut starts, mut adjacent) = (vec![0], Vec::new());
    for &node in &piece {
        adjacent
            .extend(graph[node].iter().map(|next| piece.partition_point(|at| at < next) as i32));
        starts.push(i32::try_from(adjacent.len()).ok()?);
    }
    let options = MetisOptions { nd_to_amd_switch: SMALLEST_DISSECTED, ..MetisOptions::default() };
    let (sequence, ..) =
        metis_order_full(&CscPattern::new(piece.len(), &starts, &adjacent)?, &options).ok()?;
    Some(sequence.into_iter().map(|at| piece[at as usize]).collect())
}
