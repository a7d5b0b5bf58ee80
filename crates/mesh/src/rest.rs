//! Rest shapes: meshes that have the faces of another, corner for corner, over vertices of their own.

use std::collections::HashMap;

use crate::triangulate::triangulate;
use crate::{Error, Mesh, Repaired, Vec3};

impl Mesh {
    /// Its flat pattern: the same faces, with each corner at its texture coordinates times a `scale` in m.
    pub fn flattened(&self, scale: f64) -> Result<Self, Error> {
        let (mut numbers, mut positions, mut faces) = (HashMap::new(), Vec::new(), Vec::new());
        for face in 0..self.face_ends.len() {
            let corner = |(vertex, uv): (usize, Option<usize>)| {
                let [u, v] = self.uvs[uv?];
                Some(*numbers.entry((vertex, [u, v].map(f64::to_bits))).or_insert_with(|| {
                    positions.push(scale * Vec3::new(u, v, 0.0));
                    positions.len() - 1
                }))
            };
            let problem = "it has no texture coordinates; unwrap the whole mesh, and export those";
            let corners = self.corners_of(face).map(corner).collect::<Option<Vec<_>>>();
            faces.push(
                corners
                    .ok_or_else(|| Error::invalid(format_args!("face {face}"), problem.into()))?,
            );
        }
        Self::new(positions, faces)
    }

    /// Refuses a `rest` shape that does not have its faces, corner for corner.
    #[doc(hidden)]
    pub fn require_faces_of(&self, rest: &Self) -> Result<(), Error> {
        let [own, other] = [self, rest].map(|mesh| mesh.faces().len());
        let unlike =
            self.faces().zip(rest.faces()).enumerate().find(|(_, (a, b))| a.len() != b.len());
        let problem = match unlike {
            _ if own != other => format!("it has {other} faces, and the cloth has {own}"),
            Some((face, (a, b))) => {
                format!(
                    "its face {face} has {} corners, and that of the cloth has {}",
                    b.len(),
                    a.len()
                )
            }
            None => return Ok(()),
        };
        Err(Error::invalid(
            "the rest shape",
            format!("{problem}; export the same faces in the same order"),
        ))
    }

    /// For each of its [`triangles`](Self::triangles), the number of its face, and its vertices in a `rest` shape.
    #[doc(hidden)]
    pub fn triangles_in(&self, rest: &Self) -> Vec<(usize, [usize; 3])> {
        let faces = self.faces().zip(rest.faces()).enumerate();
        let triangles = faces.flat_map(|(face, (own, other))| {
            let alike = move |vertex| other[own.iter().take_while(|&&at| at != vertex).count()];
            triangulate(own, &self.positions).into_iter().map(move |it| (face, it.map(alike)))
        });
        triangles.collect()
    }
}

impl Repaired {
    /// The `rest` shape of an `original` as that of its repaired mesh.
    #[doc(hidden)]
    pub fn rest_shape(&self, original: &Mesh, rest: &Mesh) -> Result<Mesh, Error> {
        original.require_faces_of(rest)?;
        let faces = self.mesh.faces().zip(&self.faces).map(|(vertices, &former)| {
            let is_corner =
                |vertex: usize, at: &usize| self.vertices[original.corners[*at]] == vertex;
            let corner =
                |&vertex: &usize| original.corner_range(former).find(|at| is_corner(vertex, at));
            Vec::from_iter(vertices.iter().filter_map(corner).map(|at| rest.corners[at]))
        });
        Mesh::new(rest.positions.iter().copied(), faces)
    }
}
