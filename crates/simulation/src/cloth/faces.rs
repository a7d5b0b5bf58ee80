//! The triangles that a fabric stretches and bends in.

use std::collections::{BTreeMap, HashSet};

use super::Site;
use super::bending::sorted;
use super::warning::FLAT;
use crate::{Mesh, Vec3};

/// Two triangles lie in one plane if their unit normals differ by less than this.
const COPLANAR: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [usize; 3],
    /// The warp is the part of this that lies in the face.
    pub warp: Vec3,
}

/// The triangles of the mesh that have an area. Their warp is the one given, or else follows the texture.
pub(super) fn faces(site: &Site, warp: Option<Vec3>) -> Vec<Face> {
    let triangles = site.mesh.triangles().into_iter().zip(site.mesh.texture_directions());
    let sound = triangles.filter(|&(corners, _)| has_area(site.mesh, corners));
    sound
        .map(|(corners, texture)| Face { corners, warp: warp.or(texture).unwrap_or(site.own_x) })
        .collect()
}

/// Turns each edge that crosses the rim of a fixed area, so that it runs along the rim, unless it is `creased`.
///
/// A free vertex that is tied to three fixed ones cannot leave their plane without stretching, so a sheet could not fold
/// down over such a rim. Only flat, convex pairs of faces are cut anew, which leaves the shape at rest as it is.
pub(super) fn follow_fixed_rims(site: &Site, faces: &mut [Face], creased: &HashSet<[usize; 2]>) {
    let is_fixed = |vertex: usize| site.nodes.free_axes()[site.first + vertex] == [false; 3];
    let held = faces
        .iter()
        .map(|face| face.corners)
        .filter(|corners| corners.iter().all(|&at| is_fixed(at)));
    let in_fixed_area: HashSet<usize> = held.flatten().collect();
    // For each edge with a fixed end, its faces with their tips.
    let mut edges = BTreeMap::<[usize; 2], Vec<(usize, usize)>>::new();
    for (index, &Face { corners: [a, b, c], .. }) in faces.iter().enumerate() {
        for [start, end, tip] in [[a, b, c], [b, c, a], [c, a, b]] {
            if is_fixed(start) || is_fixed(end) {
                edges.entry(sorted([start, end])).or_default().push((index, tip));
            }
        }
    }

    let (mut turned, mut new_edges) = (HashSet::new(), HashSet::new());
    for (&[a, b], sides) in edges.iter().filter(|(ends, _)| !creased.contains(*ends)) {
        let ([fixed, free], &[(one, left), (other, right)]) =
            (if is_fixed(a) { [a, b] } else { [b, a] }, &sides[..])
        else {
            continue;
        };
        let crosses =
            in_fixed_area.contains(&fixed) && !is_fixed(free) && is_fixed(left) && is_fixed(right);
        let rim = sorted([left, right]);
        let is_new =
            !(edges.contains_key(&rim) || turned.contains(&one) || turned.contains(&other));
        if crosses
            && is_new
            && is_flat_and_convex(site.mesh, [fixed, left, free, right])
            && new_edges.insert(rim)
        {
            for (face, old, new) in [(one, free, right), (other, fixed, left)] {
                faces[face].corners =
                    faces[face].corners.map(|corner| if corner == old { new } else { corner });
                turned.insert(face);
            }
        }
    }
}

fn is_flat_and_convex(mesh: &Mesh, quad: [usize; 4]) -> bool {
    let corners = [0, 1, 2, 3].map(|first| [0, 1, 2].map(|step| quad[(first + step) % 4]));
    let unit_normal = |corners| normal(mesh, corners).normalize();
    corners.iter().all(|&it| {
        has_area(mesh, it) && (unit_normal(it) - unit_normal(corners[0])).norm() < COPLANAR
    })
}

/// Sorts `faces` into compact tiles, by halving them again and again across their longest side.
pub(super) fn tile(mesh: &Mesh, faces: &mut [Face]) {
    if faces.len() > 16 {
        let place = |face: &Face| face.corners.iter().map(|&at| mesh.positions()[at]).sum::<Vec3>();
        let [low, high] = faces
            .iter()
            .map(place)
            .fold([place(&faces[0]); 2], |[low, high], at| [low.inf(&at), high.sup(&at)]);
        let axis = (high - low).imax();
        faces.sort_by(|a, b| place(a)[axis].total_cmp(&place(b)[axis]));
        let (first, second) = faces.split_at_mut(faces.len() / 2);
        tile(mesh, first);
        tile(mesh, second);
    }
}

/// Its length is twice the area.
fn normal(mesh: &Mesh, corners: [usize; 3]) -> Vec3 {
    let [a, b, c] = corners.map(|vertex| mesh.positions()[vertex]);
    (b - a).cross(&(c - a))
}

pub(super) fn area(mesh: &Mesh, corners: [usize; 3]) -> f64 {
    0.5 * normal(mesh, corners).norm()
}

pub(super) fn has_area(mesh: &Mesh, corners: [usize; 3]) -> bool {
    let [a, b, c] = corners.map(|vertex| mesh.positions()[vertex]);
    area(mesh, corners) > FLAT * (b - a).norm_squared().max((c - b).norm_squared())
}
