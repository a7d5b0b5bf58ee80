//! Nested dissection (George): a small set of nodes that cuts the graph in two goes last, and each
//! side is ordered the same way.

use rayon::prelude::*;

use super::bearings::{cost, sweeps};
use super::separator::{Side, separate};
use super::{Graph, UNSEEN, walk};

/// A part of no more nodes than this ends up as one dense block, whatever its order.
const SMALLEST: usize = 6;

/// The fewest nodes that are worth another thread.
const FEWEST_PARALLEL: usize = 128;

/// A node with this many times the mean number of neighbours is a hub, such as a body that much cloth
/// lies on. Distances through it say nothing of shape, so it goes last.
const HUB: usize = 16;

/// The nodes in their order of elimination.
pub(crate) fn nested_dissection(graph: &Graph) -> Vec<u32> {
    let (count, edges) = (graph.owners() as u32, graph.items().len());
    let (hubs, others): (Vec<u32>, Vec<u32>) =
        (0..count).partition(|&node| graph[node as usize].len() * count as usize > HUB * edges);
    [order_part(graph, others), hubs].concat()
}

/// Orders some `nodes` of `graph`.
fn order_part(graph: &Graph, nodes: Vec<u32>) -> Vec<u32> {
    if nodes.len() <= SMALLEST {
        return nodes;
    }
    let mut numbers = vec![None; graph.owners()];
    (0..).zip(&nodes).for_each(|(number, &node)| numbers[node as usize] = Some(number));
    let mut sequence = order(&restrict(graph, &nodes, |node| numbers[node]));
    sequence.iter_mut().for_each(|number| *number = nodes[*number as usize]);
    sequence
}

/// The graph among `nodes`, which are given a new `number`.
fn restrict(graph: &Graph, nodes: &[u32], number: impl Fn(usize) -> Option<u32>) -> Graph {
    let kept = |&node: &u32| graph[node as usize].iter().filter_map(|&at| number(at as usize));
    nodes.iter().map(kept).collect()
}

fn order(graph: &Graph) -> Vec<u32> {
    let (mut distances, mut visited) = (vec![UNSEEN; graph.owners()], Vec::new());
    let mut starts = Vec::new();
    for node in 0..graph.owners() {
        if distances[node] == UNSEEN {
            starts.push(visited.len());
            walk(graph, node as u32, &mut distances, &mut visited);
        }
    }
    if let (&[_], Some(&farthest)) = (&starts[..], visited.last()) {
        return dissect(graph, farthest);
    }

    starts.push(visited.len());
    let mut places = vec![0; graph.owners()];
    (0..).zip(&visited).for_each(|(place, &node)| places[node as usize] = place);
    let pieces = starts.par_windows(2).with_min_len(grain(graph)).flat_map_iter(|span| {
        let nodes = &visited[span[0]..span[1]];
        let sequence = match nodes.len() as u32 {
            count if nodes.len() <= SMALLEST => (0..count).collect(),
            count => {
                dissect(&restrict(graph, nodes, |at| Some(places[at] - span[0] as u32)), count - 1)
            }
        };
        sequence.into_iter().map(|number| nodes[number as usize])
    });
    pieces.collect()
}

/// Orders a connected graph, given a node on its `rim`. Each side lacks a fixed share of the nodes, so
/// the depth is logarithmic.
fn dissect(graph: &Graph, rim: u32) -> Vec<u32> {
    let cuts = sweeps(graph, rim).map(|sweep| {
        let sides = separate(graph, &sweep);
        let on = |side| sweep.iter().copied().filter(|&at| sides[at as usize] == side).collect();
        [Side::Near, Side::Far, Side::Between].map(on)
    });
    let cost = |[near, far, between]: &[Vec<u32>; 3]| cost(near.len(), far.len(), between.len());
    let Some([near, far, between]) = cuts.min_by(|a, b| cost(a).total_cmp(&cost(b))) else {
        return (0..graph.owners() as u32).collect();
    };
    let (near, far) = if graph.owners() < FEWEST_PARALLEL {
        (order_part(graph, near), order_part(graph, far))
    } else {
        rayon::join(|| order_part(graph, near), || order_part(graph, far))
    };
    [near, far, between].concat()
}

fn grain(graph: &Graph) -> usize {
    if graph.owners() < FEWEST_PARALLEL { usize::MAX } else { 1 }
}
