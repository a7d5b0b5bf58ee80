//! An upper bound on the one-sided Hausdorff distance from a surface to its proxy.
//!
//! The distance to one triangle is convex, so over a polygon it is largest at a corner. A face that lies over several triangles of
//! the proxy is cut along their sides.

use rayon::prelude::*;
use tautcloth_core::Vec3;

use crate::broad::Bvh;
use crate::geometry::{Kind, Nearest};
use crate::scene::Shape;

/// How often a face may be cut by one triangle after another.
const MOST_CUTS: usize = 8;

/// A distance in m within which all of some `faces` lie from a `proxy` over the same vertices. It is at least the `tolerance`.
pub(super) fn radius(proxy: &Shape, faces: &[[u32; 3]], tolerance: f64) -> f64 {
    let (mut tree, rest) = (Bvh::default(), &proxy.rest[..]);
    tree.sort(proxy, rest);
    tree.fit([rest, rest], rest[0], 2.0 * tolerance, |_| false);
    let corners = |vertices: [u32; 3]| vertices.map(|at| rest[at as usize]);
    let bound = |near: &mut Vec<_>, &face: &[u32; 3]| {
        near.clear();
        near.extend(tree.near_face(face).map(|(_, cell)| corners(cell.corners)));
        bound(&corners(face), near, tolerance, MOST_CUTS)
    };
    faces.par_iter().map_init(Vec::new, bound).reduce(|| tolerance, f64::max)
}

/// A bound on the distance from a convex `polygon` to some `triangles`, which it reorders. One that is `enough` is not improved.
fn bound(polygon: &[Vec3], triangles: &mut [[Vec3; 3]], enough: f64, cuts: usize) -> f64 {
    let distance = |point: Vec3, [a, b, c]: [Vec3; 3]| {
        Nearest::of(Kind::PointFace, &[point, a, b, c]).distance
    };
    let farthest =
        |polygon: &[Vec3], to| polygon.iter().map(|&at| distance(at, to)).fold(0.0, f64::max);
    let middle = polygon.iter().sum::<Vec3>() / polygon.len() as f64;
    let nearest = || {
        let distances = triangles.iter().map(|&triangle| distance(middle, triangle)).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    };
    let is_under = |&triangle: &[Vec3; 3]| {
        sides(triangle).all(|(from, outward)| outward.dot(&(middle - from)) <= 0.0)
            && distance(middle, triangle) <= enough
    };
    let Some(chosen) = triangles.iter().position(is_under).or_else(nearest) else {
        return f64::INFINITY;
    };
    triangles.swap(0, chosen);
    let (own, others) = (triangles[0], &mut triangles[1..]);
    let whole = farthest(polygon, own);
    if whole <= enough || cuts == 0 {
        return whole;
    }
    let (mut inside, mut worst) = (polygon.to_vec(), enough);
    for (from, outward) in sides(own) {
        let outside = clip(&inside, from, outward);
        if outside.is_empty() {
            continue;
        }
        let alone = farthest(&outside, own);
        if alone > enough {
            worst = worst.max(alone.min(bound(&outside, others, enough, cuts - 1)));
        }
        inside = clip(&inside, from, -outward);
    }
    worst.max(farthest(&inside, own))
}

/// A point on each side of a triangle, and the direction that leads out across that.
fn sides([a, b, c]: [Vec3; 3]) -> impl Iterator<Item = (Vec3, Vec3)> {
    let normal = (b - a).cross(&(c - a));
    [[a, b], [b, c], [c, a]].into_iter().map(move |[from, to]| (from, (to - from).cross(&normal)))
}

/// The part of a convex `polygon` that is beyond the plane through a `point` with this `normal`.
fn clip(polygon: &[Vec3], point: Vec3, normal: Vec3) -> Vec<Vec3> {
    let mut part = Vec::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [start, end] = [from, to].map(|at| normal.dot(&(at - point)));
        part.extend((start >= 0.0).then_some(*from));
        part.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
    }
    part
}
