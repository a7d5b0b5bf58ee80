//! A mesh as glTF wants it: primitives of triangles, lines or points, over vertices that are split along the seams of
//! the texture and along sharp edges.

use std::collections::HashMap;

use gltf_json::mesh::Mode;

use super::Single;
use crate::SceneObject;
use crate::recorder::Look;
use crate::recorder::look::faces_by;

pub(super) struct Geometry<'a> {
    pub object: &'a SceneObject,
    pub look: &'a Look,
    pub mode: Mode,
    pub primitives: Vec<Primitive<'a>>,
    pub vertices: Vec<Vertex>,
    pub has_uvs: bool,
}

/// The faces that have one material and the same groups.
#[derive(Default)]
pub(super) struct Primitive<'a> {
    pub indices: Vec<u32>,
    /// Its place among those of the look.
    pub material: Option<usize>,
    pub groups: Vec<&'a str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Vertex {
    /// Its vertex in the mesh, and its normal in the shading.
    source: usize,
    normal: usize,
    /// The bits of its texture coordinates, with v running down.
    pub uv: [u32; 2],
}

impl<'a> Geometry<'a> {
    pub fn of(object: &'a SceneObject, look: &'a Look) -> Self {
        let (mesh, count) = (&object.start, object.start.positions().len());
        let vertices = (0..count).map(|source| Vertex { source, ..Vertex::default() }).collect();
        let has_uvs = mesh.corner_uvs().any(|uv| uv.is_some());
        let mut geometry =
            Self { object, look, mode: Mode::Triangles, primitives: Vec::new(), vertices, has_uvs };
        if mesh.faces().len() > 0 {
            geometry.add_faces();
            return geometry;
        }
        let (mode, ends) = match mesh.threads() {
            [] => (Mode::Points, Vec::from_iter(0..count)),
            threads => (Mode::Lines, threads.as_flattened().into()),
        };
        let indices = ends.into_iter().map(|vertex| vertex as u32).collect();
        Self { mode, primitives: vec![Primitive { indices, ..Primitive::default() }], ..geometry }
    }

    /// Each vertex keeps its number with the first normal and coordinates that it has, and any others make new ones.
    fn add_faces(&mut self) {
        let (mesh, shading) = (&self.object.start, &self.look.shading);
        let (sources, uvs) =
            (Vec::from_iter(mesh.faces().flatten()), Vec::from_iter(mesh.corner_uvs()));
        let (mut seen, mut numbers) = (vec![false; self.vertices.len()], HashMap::new());
        let mut number = |corner: usize| {
            let uv =
                uvs[corner].map_or([0.0; 2], |[u, v]| [u as f32, 1.0 - v as f32]).map(f32::to_bits);
            let vertex = Vertex { source: *sources[corner], normal: shading.corners[corner], uv };
            *numbers.entry(vertex).or_insert_with(|| {
                if std::mem::replace(&mut seen[vertex.source], true) {
                    self.vertices.push(vertex);
                    return self.vertices.len() as u32 - 1;
                }
                self.vertices[vertex.source] = vertex;
                vertex.source as u32
            })
        };
        let mut parts =
            Vec::from_iter(faces_by(self.object, |it| [(it.material, [it.object, it.group])]));
        parts.sort_by_key(|(_, faces)| faces[0]);
        for ((material, groups), faces) in parts {
            let corners =
                faces.into_iter().flat_map(|face| shading.triangles(mesh, face)).flatten();
            self.primitives.push(Primitive {
                indices: corners.map(&mut number).collect(),
                material: material.and_then(|name| self.look.material(name)),
                groups: groups.into_iter().flatten().collect(),
            });
        }
    }

    /// The positions of its vertices and, if it is a surface, their unit normals, from the `positions` of the mesh.
    pub fn shape(&self, positions: &[Single]) -> Vec<Vec<Single>> {
        let mut shape = vec![self.vertices.iter().map(|vertex| positions[vertex.source]).collect()];
        if self.mode == Mode::Triangles {
            let doubles = Vec::from_iter(positions.iter().map(|position| position.cast()));
            let normals = self.look.shading.normals(&self.object.start, &doubles);
            shape.push(self.vertices.iter().map(|vertex| normals[vertex.normal].cast()).collect());
        }
        shape
    }
}
