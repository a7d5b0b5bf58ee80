//! The order of elimination: multilevel nested dissection of the graph of nodes.
//!
//! The coordinates of one node have the same neighbours, so they are found and ordered as one
//! vertex. That makes the graph nine times smaller, and keeps them together in supernodes.

use feral_metis::{CscPattern, MetisOptions, metis_order_full};

use crate::Error;
use crate::matrix::Pattern;

/// Parts of fewer nodes are ordered by minimum degree. That does not see their borders, so on cloth
/// the default of 200 makes the factor up to a tenth larger.
const SMALLEST_DISSECTED: u32 = 16;

/// For each place in the order of elimination, the row that goes there.
pub(crate) fn nested_dissection(pattern: &Pattern) -> Result<Vec<usize>, Error> {
    let order = pattern.order();
    let neighbours = closed_neighbourhoods(pattern);
    let nodes: Vec<&[Vec<u32>]> = neighbours.chunk_by(|a, b| a == b).collect();
    let mut first_rows = vec![0];
    let mut node_of_row = Vec::with_capacity(order);
    for (node, rows) in nodes.iter().enumerate() {
        node_of_row.extend(rows.iter().map(|_| node));
        first_rows.push(node_of_row.len());
    }

    let of_same_node = |a: &u32, b: &u32| node_of_row[*a as usize] == node_of_row[*b as usize];
    let adjacent = |rows: &[Vec<u32>]| {
        rows[0].chunk_by(of_same_node).map(|rows| node_of_row[rows[0] as usize]).collect()
    };
    let graph: Vec<Vec<usize>> = nodes.into_iter().map(adjacent).collect();

    let mut sequence = Vec::with_capacity(order);
    for piece in pieces(&graph) {
        let nodes = dissect(&graph, piece).ok_or(Error::TooLarge { order })?;
        sequence.extend(nodes.into_iter().flat_map(|node| first_rows[node]..first_rows[node + 1]));
    }
    Ok(sequence)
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

/// For each row, itself and the rows that it is coupled to, in increasing order.
fn closed_neighbourhoods(pattern: &Pattern) -> Vec<Vec<u32>> {
    let mut neighbours = vec![Vec::new(); pattern.order()];
    for (column, span) in pattern.column_starts.windows(2).enumerate() {
        neighbours[column].push(column as u32);
        for &row in pattern.rows[span[0]..span[1]].iter().filter(|&&row| row != column) {
            neighbours[column].push(row as u32);
            neighbours[row].push(column as u32);
        }
    }
    neighbours
}
