//! A disc of nearly equilateral triangles with no symmetry, so that its mesh favours no pattern of folds.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::{Mesh, Result, Vec3};

/// The nodes on a ring, for each ring inside it.
const NODES_A_RING: f64 = 6.19;

/// How far a node may stray along its ring, as a share of the way to the next.
const STRAY: f64 = 0.2;

/// The fractional parts of its multiples fill the unit interval evenly, and never repeat.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// A disc of `radius` (m) about the origin, made of a centre and evenly spaced `rings`. It comes with the vertices of each
/// of those, which run anticlockwise.
pub(super) fn disc(radius: f64, rings: usize) -> Result<(Mesh, Vec<Range<usize>>)> {
    let (mut positions, mut triangles) = (vec![Vec3::zeros()], Vec::new());
    let mut ranges = Vec::from([Range { start: 0, end: 1 }]);
    for ring in 1..=rings {
        let (count, first) = ((NODES_A_RING * ring as f64).round() as usize, positions.len());
        let phase = (GOLDEN * ring as f64).fract();
        positions.extend((0..count).map(|at| {
            let stray = STRAY * (2.0 * (GOLDEN * ((first + at) as f64).powi(2)).fract() - 1.0);
            let angle = TAU * (at as f64 + phase + stray) / count as f64;
            radius * ring as f64 / rings as f64 * Vec3::new(angle.cos(), angle.sin(), 0.0)
        }));
        ranges.push(first..first + count);
        stitch(&positions, &ranges[ring - 1], &ranges[ring], &mut triangles);
    }
    Ok((Mesh::new(positions, triangles)?, ranges))
}

/// Fills the band between two rings, always by the shorter of the two edges that could come next.
fn stitch(
    positions: &[Vec3],
    inner: &Range<usize>,
    outer: &Range<usize>,
    triangles: &mut Vec<[usize; 3]>,
) {
    let at = |ring: &Range<usize>, step: usize| ring.start + step % ring.len();
    let (inner_steps, mut i, mut o) = (if inner.len() > 1 { inner.len() } else { 0 }, 0, 0);
    while i < inner_steps || o < outer.len() {
        let [a, next_a, b, next_b] =
            [at(inner, i), at(inner, i + 1), at(outer, o), at(outer, o + 1)];
        let length = |from: usize, to: usize| (positions[to] - positions[from]).norm();
        if i == inner_steps || (o < outer.len() && length(a, next_b) < length(next_a, b)) {
            triangles.push([a, b, next_b]);
            o += 1;
        } else {
            triangles.push([a, b, next_a]);
            i += 1;
        }
    }
}
