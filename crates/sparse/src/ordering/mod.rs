//! Orders of elimination that keep the factor sparse. They need only the graph of the nodes.

mod bearings;
mod dissection;
mod separator;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

use crate::{BlockPattern, Lists};
pub(crate) use dissection::nested_dissection;

/// For each node, the others that it is coupled to.
pub(crate) type Graph = Lists<u32>;

/// The graph of a matrix, with each list in increasing order.
pub(crate) fn graph(pattern: &BlockPattern) -> Graph {
    let edges = pattern.blocks().filter(|[row, column]| row != column);
    let both_ways = edges.flat_map(|[row, column]| [(row, column as u32), (column, row as u32)]);
    Lists::grouped(pattern.nodes(), both_ways)
}

/// The nodes by approximate minimum degree, which suits graphs that are not meshes; none if memory
/// or the index type runs out.
pub(crate) fn minimum_degree(graph: &Graph) -> Option<Vec<u32>> {
    let (count, edges) = (graph.owners(), graph.items());
    let mut starts: Vec<u32> = (0..count).map(|node| graph.span(node).start as u32).collect();
    starts.push(u32::try_from(edges.len()).ok()?);
    let view = SymbolicSparseColMatRef::new_checked(count, count, &starts, None, edges);
    let mut scratch = MemBuffer::try_new(amd::order_scratch::<u32>(count, edges.len())).ok()?;
    let (mut sequence, mut places) = (vec![0; count], vec![0; count]);
    amd::order(&mut sequence, &mut places, view, Default::default(), MemStack::new(&mut scratch))
        .ok()?;
    Some(sequence)
}

/// Walks breadth first from `start` over the nodes whose `distances` are [`UNSEEN`], and sets those.
/// The nodes are added to `visited`, nearest first.
fn walk(graph: &Graph, start: u32, distances: &mut [i32], visited: &mut Vec<u32>) {
    let mut next = visited.len();
    distances[start as usize] = 0;
    visited.push(start);
    while let Some(&node) = visited.get(next) {
        let distance = distances[node as usize] + 1;
        for &other in &graph[node as usize] {
            if distances[other as usize] == UNSEEN {
                distances[other as usize] = distance;
                visited.push(other);
            }
        }
        next += 1;
    }
}

const UNSEEN: i32 = -1;
