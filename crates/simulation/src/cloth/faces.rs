//! The triangles that a fabric stretches and bends in.

use std::collections::HashMap;

use super::warning::FLAT;
use crate::{Fabric, Hinge, Mesh, ModelError, Nodes, Point, Vec3};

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
pub(super) fn normal(mesh: &Mesh, corners: [usize; 3]) -> Vec3 {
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
