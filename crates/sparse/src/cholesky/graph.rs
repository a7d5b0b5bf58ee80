//! The graph of a matrix, over nodes: runs of rows that have the same neighbours.
//!
//! The coordinates of a point make one node. That makes the graph nine times smaller, and keeps
//! them together in the factor.

use std::ops::Range;

use crate::matrix::Pattern;

pub(super) struct Graph {
    /// The first row of each node, and the order at the end.
    first_rows: Vec<usize>,
    /// For each node, itself and those that it is coupled to, in increasing order.
    pub neighbours: Vec<Vec<usize>>,
}

impl Graph {
    pub fn of(pattern: &Pattern) -> Self {
        let of_rows = closed_neighbourhoods(pattern);
        let nodes: Vec<&[Vec<u32>]> = of_rows.chunk_by(|a, b| a == b).collect();
        let (mut first_rows, mut node_of_row) = (vec![0], Vec::with_capacity(pattern.order()));
        for (node, rows) in nodes.iter().enumerate() {
            node_of_row.extend(rows.iter().map(|_| node));
            first_rows.push(node_of_row.len());
        }
        let of_same_node = |a: &u32, b: &u32| node_of_row[*a as usize] == node_of_row[*b as usize];
        let adjacent = |rows: &[Vec<u32>]| {
            rows[0].chunk_by(of_same_node).map(|rows| node_of_row[rows[0] as usize]).collect()
        };
        Self { neighbours: nodes.into_iter().map(adjacent).collect(), first_rows }
    }

    pub fn len(&self) -> usize {
        self.neighbours.len()
    }

    pub fn rows(&self, node: usize) -> Range<usize> {
        self.first_rows[node]..self.first_rows[node + 1]
    }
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
