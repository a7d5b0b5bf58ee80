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
    if order == 0 {
        return Ok(Vec::new());
    }
    let neighbours = closed_neighbourhoods(pattern);
    let nodes: Vec<&[Vec<u32>]> = neighbours.chunk_by(|a, b| a == b).collect();
    let mut first_rows = vec![0];
    let mut node_of_row = Vec::with_capacity(order);
    for (node, rows) in (0_i32..).zip(&nodes) {
        node_of_row.extend(rows.iter().map(|_| node));
        first_rows.push(node_of_row.len());
    }

    let too_large = || Error::TooLarge { order };
    let (mut starts, mut adjacent) = (vec![0], Vec::new());
    for rows in nodes {
        let of_same_node = |a: &u32, b: &u32| node_of_row[*a as usize] == node_of_row[*b as usize];
        adjacent.extend(rows[0].chunk_by(of_same_node).map(|rows| node_of_row[rows[0] as usize]));
        starts.push(i32::try_from(adjacent.len()).map_err(|_| too_large())?);
    }
    let graph = CscPattern::new(starts.len() - 1, &starts, &adjacent).ok_or_else(too_large)?;
    let options = MetisOptions { nd_to_amd_switch: SMALLEST_DISSECTED, ..MetisOptions::default() };
    let (sequence, ..) = metis_order_full(&graph, &options).map_err(|_| too_large())?;
    let rows_of = |node: i32| first_rows[node as usize]..first_rows[node as usize + 1];
    Ok(sequence.into_iter().flat_map(rows_of).collect())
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
