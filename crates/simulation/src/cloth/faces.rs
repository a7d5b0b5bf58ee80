//! The triangles that a fabric stretches and bends in.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Site;
use super::bending::sorted;
use super::warning::FLAT;
use crate::{Fabric, Hinge, Mesh, ModelError, Nodes, Point, Vec3};

/// Two triangles lie in one plane if their unit normals differ by less than this.
const COPLANAR: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [usize; 3],
    /// The warp is the part of this that lies in the face at rest.
    pub warp: Vec3,
    /// Its corners at rest, unless it rests as the mesh has it, and a factor on the lengths between them.
    pub rest: Option<[Vec3; 3]>,
    pub scale: f64,
    pub fabric: Fabric,
    /// Its viscous stress over its elastic one in stretching, in s.
    pub damping: f64,
}

impl Face {
    /// A face of a `fabric`, with no corners yet.
    pub fn plain(fabric: Fabric, warp: Vec3, damping: f64) -> Self {
        Self { corners: [0; 3], warp, rest: None, scale: 1.0, fabric, damping }
    }

    /// Its area at rest in a `mesh`, in m².
    pub fn area(&self, mesh: &Mesh) -> f64 {
        let own = |[a, b, c]: [Vec3; 3]| 0.5 * self.scale.powi(2) * (b - a).cross(&(c - a)).norm();
        self.rest.map_or_else(|| area(mesh, self.corners), own)
    }
}

/// The shapes at rest of the faces that have their own, by the points of their corners.
pub(super) struct RestShapes(HashMap<[Point; 3], ([Vec3; 3], f64)>);

impl RestShapes {
    /// Those of some `faces` whose vertex 0 is the node `first`.
    pub fn of(faces: &[Face], first: usize) -> Self {
        let orders = [[0, 1, 2], [1, 2, 0], [2, 0, 1], [1, 0, 2], [2, 1, 0], [0, 2, 1]];
        let own = faces.iter().filter_map(|face| Some((face, face.rest?)));
        let in_each_order = own.flat_map(|(face, rest)| {
            orders.map(|order| {
                (
                    order.map(|at| Point::Node(first + face.corners[at])),
                    (order.map(|at| rest[at]), face.scale),
                )
            })
        });
        Self(in_each_order.collect())
    }

    /// The sides at rest from the first of some `corners` to the others, in m.
    pub fn sides(&self, nodes: &Nodes, corners: [Point; 3]) -> Result<[Vec3; 2], ModelError> {
        match self.0.get(&corners) {
            Some(&([a, b, c], scale)) => Ok([scale * (b - a), scale * (c - a)]),
            None => nodes.corners(corners).map(|at| [at.span(0, 1), at.span(0, 2)]),
        }
    }

    /// The angle at which a `hinge` rests, in rad. That is zero if its wings do not join at rest.
    pub fn angle(&self, hinge: &Hinge) -> f64 {
        let [start, end, left, right] = hinge.points;
        match [left, right].map(|tip| self.0.get(&[start, end, tip])) {
            [Some(&([a, b, left], _)), Some(&([p, q, right], _))] if [a, b] == [p, q] => {
                let normals = [(b - a).cross(&(left - a)), (right - a).cross(&(b - a))];
                normals[1]
                    .cross(&normals[0])
                    .dot(&(b - a).normalize())
                    .atan2(normals[0].dot(&normals[1]))
            }
            [Some(_), Some(_)] => 0.0,
            _ => hinge.rest_angle,
        }
    }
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
