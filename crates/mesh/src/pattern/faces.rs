//! The faces of a flat drawing that has only edges.

use std::collections::{BTreeSet, HashMap, HashSet};

use tautcloth_core::{Sets, extent};

use super::{Assignment, PatternEdge};
use crate::Vec3;

/// A drawing is flat if it keeps within this share of its size from a plane.
const FLAT: f64 = 1e-3;

/// Walks round each region with it on the left. The outside is walked clockwise, and is left out, as are holes.
pub(super) fn derive(positions: &[Vec3], edges: &[PatternEdge]) -> Result<Vec<Vec<usize>>, String> {
    let at = flatten(positions)
        .ok_or("there are no faces_vertices, and the form is not flat; add them")?;
    let sides: BTreeSet<[usize; 2]> =
        edges.iter().flat_map(|edge| [edge.ends, [edge.ends[1], edge.ends[0]]]).collect();
    let mut sides: Vec<[usize; 2]> = sides.into_iter().collect();
    let bearing = |&[a, b]: &[usize; 2]| (at[b].y - at[a].y).atan2(at[b].x - at[a].x);
    sides.sort_by(|p, q| p[0].cmp(&q[0]).then(bearing(p).total_cmp(&bearing(q))));

    // After arriving along one side, leave by the next one clockwise.
    let mut onward = HashMap::new();
    for fan in sides.chunk_by(|p, q| p[0] == q[0]) {
        let before = fan.iter().cycle().skip(fan.len() - 1);
        onward.extend(fan.iter().zip(before).map(|(&[a, b], &next)| ([b, a], next)));
    }
    let mut rings: Vec<Vec<[usize; 2]>> = Vec::new();
    for &start in &sides {
        let mut side = start;
        let walk = std::iter::from_fn(|| {
            onward.remove(&side).map(|next| std::mem::replace(&mut side, next))
        });
        rings.extend(Some(walk.collect::<Vec<_>>()).filter(|ring| !ring.is_empty()));
    }
    require_planar(positions.len(), &sides, rings.len())?;

    rings.retain(|ring| ring.iter().map(|&[a, b]| at[a].cross(&at[b]).z).sum::<f64>() > 0.0);
    let borders = edges.iter().filter(|edge| edge.assignment == Assignment::Border);
    let borders: HashSet<[usize; 2]> = borders.map(PatternEdge::sorted).collect();
    let is_bare = |ring: &&Vec<[usize; 2]>| {
        ring.iter().all(|&[a, b]| borders.contains(&[a.min(b), a.max(b)]))
    };
    let creased: HashSet<[usize; 2]> =
        rings.iter().filter(|ring| !is_bare(ring)).flatten().copied().collect();
    let faces = rings
        .iter()
        .filter(|ring| !(is_bare(ring) && ring.iter().any(|&[a, b]| creased.contains(&[b, a]))));
    let faces: Vec<Vec<usize>> =
        faces.map(|ring| ring.iter().map(|side| side[0]).collect()).collect();
    if faces.is_empty() {
        Err("there are no faces_vertices, and the edges enclose nothing".into())
    } else {
        Ok(faces)
    }
}

/// Euler's formula, for each connected piece with its own outside.
fn require_planar(count: usize, sides: &[[usize; 2]], rings: usize) -> Result<(), String> {
    let mut sets = Sets::new(count);
    sides.iter().for_each(|&[a, b]| sets.join(a, b));
    let vertices: BTreeSet<usize> = sides.iter().map(|side| side[0]).collect();
    let pieces = vertices.iter().filter(|&&vertex| sets.first(vertex) == vertex).count();
    let problem = || {
        "there are no faces_vertices, and some edges cross; put a vertex at each crossing".into()
    };
    (vertices.len() + rings == sides.len() / 2 + 2 * pieces).then_some(()).ok_or_else(problem)
}

/// The positions in the axes of their plane, seen from the side that the largest part of its normal points to.
fn flatten(positions: &[Vec3]) -> Option<Vec<Vec3>> {
    let arms = || positions.iter().map(|at| at - positions[0]);
    let longest = |a: &Vec3, b: &Vec3| a.norm().total_cmp(&b.norm());
    let along = arms().max_by(longest)?.try_normalize(0.0)?;
    let normal = arms().map(|arm| along.cross(&arm)).max_by(longest)?.try_normalize(0.0)?;
    let normal = normal[normal.iamax()].signum() * normal;
    let flat = arms()
        .map(|arm| Vec3::new(along.dot(&arm), normal.cross(&along).dot(&arm), normal.dot(&arm)));
    let size = extent(arms());
    Some(flat.collect::<Vec<_>>()).filter(|flat| flat.iter().all(|at| at.z.abs() <= FLAT * size))
}
