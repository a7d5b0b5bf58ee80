//! Decimation by vertex removal (Schroeder, Zarge and Lorensen 1992). Borders and vertices where sheets meet stay.

use std::collections::HashMap;

use tautcloth_core::Vec3;

use crate::force::square_to;

/// Each pass removes vertices that are not neighbours, which is about a quarter of them.
const MOST_PASSES: usize = 64;

/// The most triangles round a vertex that is removed.
const LARGEST_FAN: usize = 12;

/// The share of the error of some triangles that is taken to add to that of their replacements. The rest lies elsewhere in them.
const INHERITED: f64 = 0.35;

struct Surface<'a> {
    positions: &'a [Vec3],
    /// The corners of each triangle that there has been, and its estimated error in m.
    triangles: Vec<([u32; 3], f64)>,
    /// The present triangles round each vertex.
    fans: Vec<Vec<u32>>,
}

/// Fewer triangles over the same `positions`, which are about a `tolerance` in m from these `faces`.
pub(super) fn decimate(positions: &[Vec3], faces: &[[u32; 3]], tolerance: f64) -> Vec<[u32; 3]> {
    let mut firsts = HashMap::with_capacity(positions.len());
    let first = |(vertex, at): (u32, &Vec3)| *firsts.entry(at.map(f64::to_bits)).or_insert(vertex);
    let welded = Vec::from_iter((0..).zip(positions).map(first));
    let fans = positions.iter().map(|_| Vec::with_capacity(LARGEST_FAN)).collect();
    let mut surface = Surface { positions, triangles: Vec::new(), fans };
    faces.iter().for_each(|face| surface.add(face.map(|at| welded[at as usize]), 0.0));

    // A vertex is tried again in the pass after its fan has changed.
    let mut due = vec![0; positions.len()];
    for pass in 0..MOST_PASSES {
        for vertex in 0..positions.len() {
            if due[vertex] == pass {
                let ring = surface.remove(vertex as u32, tolerance).unwrap_or_default();
                ring.into_iter().for_each(|neighbour| due[neighbour as usize] = pass + 1);
            }
        }
    }
    let mut left = Vec::from_iter(surface.fans.into_iter().flatten());
    left.sort_unstable();
    left.dedup();
    left.into_iter().map(|at| surface.triangles[at as usize].0).collect()
}

impl Surface<'_> {
    fn add(&mut self, corners: [u32; 3], error: f64) {
        corners.iter().for_each(|&at| self.fans[at as usize].push(self.triangles.len() as u32));
        self.triangles.push((corners, error));
    }

    /// Removes a `vertex` and returns its neighbours, if the surface then stays within the `tolerance`.
    fn remove(&mut self, vertex: u32, tolerance: f64) -> Option<Vec<u32>> {
        let ring = self.ring(vertex)?;
        let arms =
            ring.iter().map(|&at| self.positions[at as usize] - self.positions[vertex as usize]);
        let mut arms = Vec::from_iter(arms);
        let sides = || (0..ring.len()).map(|at| [at, (at + 1) % ring.len()]);
        let normal =
            sides().map(|[a, b]| arms[a].cross(&arms[b])).sum::<Vec3>().try_normalize(0.0)?;
        let [x, y] = square_to(normal);
        arms.iter_mut().for_each(|arm| *arm = Vec3::new(x.dot(arm), y.dot(arm), normal.dot(arm)));
        sides().all(|[a, b]| turn(arms[a], arms[b]) > 0.0).then_some(())?;

        let (ears, change) = fill(&arms)?;
        let errors = self.fans[vertex as usize].iter().map(|&at| self.triangles[at as usize].1);
        let before = errors.fold(0.0, f64::max);
        let error = before.max(change + INHERITED * before);
        (error <= tolerance).then_some(())?;
        for triangle in std::mem::take(&mut self.fans[vertex as usize]) {
            for corner in self.triangles[triangle as usize].0 {
                self.fans[corner as usize].retain(|&it| it != triangle);
            }
        }
        ears.into_iter().for_each(|ear| self.add(ear.map(|at| ring[at]), error));
        Some(ring)
    }

    /// The neighbours of a `vertex` in order, if its triangles make one closed fan.
    fn ring(&self, vertex: u32) -> Option<Vec<u32>> {
        let fan = &self.fans[vertex as usize];
        (3..=LARGEST_FAN).contains(&fan.len()).then_some(())?;
        let rim = Vec::from_iter(fan.iter().map(|&at| match self.triangles[at as usize].0 {
            [a, b, c] if a == vertex => [b, c],
            [a, b, c] if b == vertex => [c, a],
            [a, b, _] => [a, b],
        }));
        let (mut ring, mut next) = (Vec::with_capacity(rim.len()), rim[0][0]);
        for _ in 0..rim.len() {
            (next != vertex && !ring.contains(&next)).then_some(())?;
            ring.push(next);
            next = rim.iter().find(|side| side[0] == next)?[1];
        }
        (next == ring[0]).then_some(ring)
    }
}

/// Twice the area between two vectors, seen from above.
fn turn(a: Vec3, b: Vec3) -> f64 {
    a.x * b.y - a.y * b.x
}

/// Fills the polygon of some `arms` round the origin by clipping the ear with the shortest cut. Also returns the largest height
/// between those ears and the fan, which is at the origin or where a cut crosses an arm.
fn fill(arms: &[Vec3]) -> Option<(Vec<[usize; 3]>, f64)> {
    let (mut left, mut ears, mut change) =
        (Vec::from_iter(0..arms.len()), Vec::with_capacity(arms.len()), 0.0_f64);
    while left.len() >= 3 {
        let last = left.len() - 1;
        let ear = |at: usize| {
            [
                left[at.checked_sub(1).unwrap_or(last)],
                left[at],
                left[if at < last { at + 1 } else { 0 }],
            ]
        };
        let shares = |ear: [usize; 3], point: Vec3| {
            let [a, b, c] = ear.map(|at| arms[at] - point);
            Vec3::new(turn(b, c), turn(c, a), turn(a, b))
        };
        let cut = |[a, _, c]: [usize; 3]| (arms[a] - arms[c]).norm_squared();
        let is_sound = |ear: [usize; 3]| {
            shares(ear, Vec3::zeros()).sum() > crate::NEGLIGIBLE * cut(ear)
                && left.iter().all(|at| ear.contains(at) || shares(ear, arms[*at]).min() < 0.0)
        };
        let mut best = None;
        for at in 0..left.len() {
            if best.is_none_or(|best| cut(ear(at)) < cut(ear(best))) && is_sound(ear(at)) {
                best = Some(at);
            }
        }
        let best = best?;
        let (corners, weights) = (ear(best).map(|at| arms[at]), shares(ear(best), Vec3::zeros()));
        if weights.min() >= 0.0 {
            change = change
                .max((weights.dot(&Vec3::from(corners.map(|at| at.z))) / weights.sum()).abs());
        }
        let [from, _, to] = corners;
        for &arm in arms {
            let across = turn(arm, to - from);
            let (along_arm, along_cut) = (turn(from, to) / across, turn(from, arm) / across);
            if (0.0..1.0).contains(&along_arm) && (0.0..1.0).contains(&along_cut) {
                change = change.max((from.lerp(&to, along_cut).z - along_arm * arm.z).abs());
            }
        }
        ears.push(ear(best));
        left.remove(best);
    }
    Some((ears, change))
}
