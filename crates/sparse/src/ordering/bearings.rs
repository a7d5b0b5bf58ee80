//! Directions in a graph that has no coordinates.
//!
//! The distances to two nodes at opposite ends differ by something like a coordinate along the line
//! between them. Two such pairs give a plane of directions, however the mesh is curved or numbered.

use super::{Graph, UNSEEN, walk};
use crate::Lists;

const BEARINGS: usize = 8;

/// Where a node lies along each direction.
type Place = [i32; BEARINGS];

/// A graph of more nodes than this is cut along two directions, since its cut counts for so much.
const LARGE: usize = 1000;

/// The nodes of a connected graph in order along each of the directions that promise the best cuts,
/// given a node on its `rim`.
pub(super) fn sweeps(graph: &Graph, rim: u32) -> impl Iterator<Item = Vec<u32>> {
    let places = places(graph, rim);
    let mut bearings: Vec<(usize, f64)> =
        promises(graph, &places).into_iter().enumerate().collect();
    bearings.sort_by(|a, b| a.1.total_cmp(&b.1));
    bearings.truncate(if graph.owners() > LARGE { 2 } else { 1 });
    bearings.into_iter().map(move |(bearing, _)| {
        let levels = places.iter().map(|place| place[bearing] as usize);
        let count = levels.clone().max().map_or(0, |last| last + 1);
        Lists::grouped(count, levels.zip(0..)).items().to_vec()
    })
}

/// How bad a cut is: the nodes `between` the sides, over how evenly it parts the rest.
pub(super) fn cost(near: usize, far: usize, between: usize) -> f64 {
    let (near, far) = (near as f64 + 0.5, far as f64 + 0.5);
    between as f64 * (near + far) / (near * far)
}

/// Each coordinate starts at zero.
fn places(graph: &Graph, rim: u32) -> Vec<Place> {
    let mut visited = Vec::with_capacity(graph.owners());
    let mut measure = |start: u32| {
        let mut distances = vec![UNSEEN; graph.owners()];
        visited.clear();
        walk(graph, start, &mut distances, &mut visited);
        (distances, visited.last().copied().unwrap_or(start))
    };
    let (a, opposite) = measure(rim);
    let (b, _) = measure(opposite);
    let aside = (0..graph.owners()).max_by_key(|&node| a[node].min(b[node]));
    let (c, opposite) = measure(aside.map_or(rim, |node| node as u32));
    let (d, _) = measure(opposite);
    let mut places: Vec<Place> = (0..graph.owners())
        .map(|node| {
            let (a, b, c, d) = (a[node], b[node], c[node], d[node]);
            [a - b, c - d, a - b + c - d, a - b - c + d, a - c, a - d, b - c, b - d]
        })
        .collect();
    let least = places.iter().fold([0; BEARINGS], |least, &place| each(least, place, i32::min));
    places.iter_mut().for_each(|place| *place = each(*place, least, |at, least| at - least));
    places
}

/// For each direction, the cost of its best cut between two levels. The nodes before the cut that
/// have a neighbour after it separate the rest.
fn promises(graph: &Graph, places: &[Place]) -> [f64; BEARINGS] {
    let levels = places.as_flattened().iter().max().map_or(0, |&last| last as usize + 1);
    // How many nodes are on each level, and how many reach no further than it.
    let mut counts = vec![[[0; 2]; BEARINGS]; levels];
    for (node, &place) in places.iter().enumerate() {
        let neighbours = graph[node].iter().map(|&other| places[other as usize]);
        let reach = neighbours.fold(place, |reach, other| each(reach, other, i32::max));
        for bearing in 0..BEARINGS {
            counts[place[bearing] as usize][bearing][0] += 1;
            counts[reach[bearing] as usize][bearing][1] += 1;
        }
    }
    std::array::from_fn(|bearing| {
        let (mut before, mut near, mut best) = (0, 0, f64::INFINITY);
        for [on_level, reaching] in counts.iter().map(|level| level[bearing]) {
            (before, near) = (before + on_level, near + reaching);
            if near > 0 && before < places.len() {
                best = best.min(cost(near, places.len() - before, before - near));
            }
        }
        best
    })
}

#[inline(always)]
fn each(a: Place, b: Place, combine: impl Fn(i32, i32) -> i32) -> Place {
    std::array::from_fn(|bearing| combine(a[bearing], b[bearing]))
}
