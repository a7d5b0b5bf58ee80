//! The surface that encloses a bag, without its inner walls.

use std::collections::HashMap;
use std::f64::consts::TAU;

use tautcloth_core::Sets;

use crate::Vec3;

/// For each of some `triangles` over these `positions`, whether it has the inside of a bag on one side and the outside on the other.
/// All the triangles of a piece that encloses nothing count too.
///
/// Round each edge, the sides of neighbouring triangles that face each other bound one room. The room of a piece that has the
/// least signed volume is its outside.
pub fn envelope(positions: &[Vec3], triangles: &[[usize; 3]]) -> Vec<bool> {
    let mut edges = HashMap::<[usize; 2], Vec<_>>::new();
    for (index, &[a, b, c]) in triangles.iter().enumerate() {
        for [from, to, tip] in [[a, b, c], [b, c, a], [c, a, b]] {
            // A triangle's front is at twice its number. This is the side that faces onward about the edge from its lower end.
            let onward = 2 * index + usize::from(from > to);
            edges.entry([from.min(to), from.max(to)]).or_default().push((onward, tip));
        }
    }
    let (mut rooms, mut pieces) = (Sets::new(2 * triangles.len()), Sets::new(triangles.len()));
    for ([from, to], mut wings) in edges {
        let axis = (positions[to] - positions[from]).normalize();
        let across = |tip: usize| axis.cross(&(positions[tip] - positions[from]));
        let first = across(wings[0].1);
        let angle = |tip| {
            axis.dot(&first.cross(&across(tip))).atan2(first.dot(&across(tip))).rem_euclid(TAU)
        };
        wings[1..].sort_by(|a, b| angle(a.1).total_cmp(&angle(b.1)));
        for (&(own, _), &(next, _)) in wings.iter().zip(wings.iter().cycle().skip(1)) {
            rooms.join(own, next ^ 1);
            pieces.join(own / 2, next / 2);
        }
    }
    let mut volumes = vec![0.0; 2 * triangles.len()];
    for (index, corners) in triangles.iter().enumerate() {
        let origin = positions[triangles[pieces.first(index)][0]];
        let [a, b, c] = corners.map(|at| positions[at] - origin);
        volumes[rooms.first(2 * index)] -= a.cross(&b).dot(&c);
        volumes[rooms.first(2 * index + 1)] += a.cross(&b).dot(&c);
    }
    let sides = Vec::from_iter(
        (0..triangles.len()).map(|at| [0, 1].map(|side| rooms.first(2 * at + side))),
    );
    let mut outsides = vec![None; triangles.len()];
    for (index, sides) in sides.iter().enumerate().filter(|(_, [front, back])| front != back) {
        let outside = &mut outsides[pieces.first(index)];
        *outside = sides
            .iter()
            .copied()
            .chain(*outside)
            .min_by(|&a, &b| volumes[a].total_cmp(&volumes[b]));
    }
    let encloses = |(index, [front, back]): (usize, [usize; 2])| {
        outsides[pieces.first(index)].is_none_or(|outside| (front == outside) != (back == outside))
    };
    sides.into_iter().enumerate().map(encloses).collect()
}
