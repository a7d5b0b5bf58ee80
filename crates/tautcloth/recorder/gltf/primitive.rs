//! A mesh as glTF wants it: triangles, lines or points, over vertices that are split along the seams of the texture.

use std::collections::HashMap;

use super::Single;
use crate::Mesh;

/// The modes of a primitive.
const POINTS: u32 = 0;
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;

pub(super) struct Primitive {
    pub mode: u32,
    pub indices: Vec<u32>,
    /// For each of its vertices, that of the mesh.
    pub sources: Vec<usize>,
    /// With v running down, if it has any.
    pub uvs: Vec<[f32; 2]>,
}

impl Primitive {
    pub fn of(mesh: &Mesh) -> Self {
        let mut sources: Vec<usize> = (0..mesh.positions().len()).collect();
        let (mode, corners) = match (mesh.triangles(), mesh.threads()) {
            (triangles, _) if !triangles.is_empty() => (TRIANGLES, triangles.into_flattened()),
            (_, []) => (POINTS, sources.clone()),
            (_, threads) => (LINES, threads.as_flattened().into()),
        };
        if mesh.corner_uvs().all(|uv| uv.is_none()) {
            return Self {
                mode,
                indices: corners.into_iter().map(|vertex| vertex as u32).collect(),
                sources,
                uvs: Vec::new(),
            };
        }
        // Each vertex keeps its number with the first coordinates that it has, and any others make new ones.
        let (mut uvs, mut seen, mut copies) =
            (vec![[0.0; 2]; sources.len()], vec![false; sources.len()], HashMap::new());
        let indices = corners
            .into_iter()
            .zip(mesh.textured_triangles().flat_map(|(_, uvs)| uvs))
            .map(|(vertex, uv)| {
                let uv = uv.map_or([0.0; 2], |[u, v]| [u as f32, 1.0 - v as f32]);
                *copies.entry((vertex, uv.map(f32::to_bits))).or_insert_with(|| {
                    if std::mem::replace(&mut seen[vertex], true) {
                        sources.push(vertex);
                        uvs.push(uv);
                        return sources.len() as u32 - 1;
                    }
                    uvs[vertex] = uv;
                    vertex as u32
                })
            });
        Self { mode, indices: indices.collect(), sources, uvs }
    }

    /// The positions of its vertices and, if it is a surface, their unit normals, from the `positions` of the mesh.
    pub fn shape(&self, positions: &[Single]) -> Vec<Vec<Single>> {
        let spread =
            |values: &[Single]| self.sources.iter().map(|&vertex| values[vertex]).collect();
        if self.mode != TRIANGLES {
            return vec![spread(positions)];
        }
        let mut sums = vec![crate::Vec3::zeros(); positions.len()];
        for triangle in self.indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| self.sources[index as usize]);
            let [a, b, c] = corners.map(|vertex| positions[vertex].cast::<f64>());
            corners.iter().for_each(|&vertex| sums[vertex] += (b - a).cross(&(c - a)));
        }
        let normals: Vec<Single> = sums
            .iter()
            .map(|sum| sum.try_normalize(0.0).map_or(Single::y(), |it| it.cast()))
            .collect();
        vec![spread(positions), spread(&normals)]
    }
}
