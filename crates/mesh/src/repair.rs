//! Makes a mesh fit to simulate, and keeps the way back to the one in the file.

use std::collections::{HashMap, HashSet};
use std::fmt;

use tautcloth_core::Sets;

use crate::triangulate::{has_area, is_concave};
use crate::{Error, Mesh, Skipped, Vec3};

/// A mesh that has been mended, and what that took.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repaired {
    /// The mesh to simulate.
    pub mesh: Mesh,
    /// For each vertex of the original, the one that it has become.
    pub vertices: Vec<usize>,
    /// What was found.
    pub repairs: Repairs,
    /// For each face, its number in the original.
    pub faces: Vec<usize>,
}

/// How often each fault was found. It is displayed as one line, of those that were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repairs {
    /// Vertices that were joined to another.
    pub welded_vertices: usize,
    /// Vertices in no face. They are kept, and have no mass.
    pub loose_vertices: usize,
    /// Faces over the same vertices as an earlier one. They are left out.
    pub doubled_faces: usize,
    /// Faces with no area. They are left out.
    pub flat_faces: usize,
    /// Faces that were turned over, to be wound as most of their piece is.
    pub turned_faces: usize,
    /// Faces that a fan of triangles would not cover. They are cut along their inside.
    pub concave_faces: usize,
    /// Edges with more than two faces. Each face bends against the next.
    pub branching_edges: usize,
    /// Lines of the file with an unknown keyword.
    pub skipped_lines: usize,
    /// Faces of the file with fewer than three corners. They are left out.
    pub short_faces: usize,
    /// Texture coordinates of the file that are not finite. The faces that use them have none.
    pub broken_uvs: usize,
    /// Edges of the file that only repeat the side of a face, or name no vertices. They are left out.
    pub listed_edges: usize,
}

#[doc(hidden)]
impl From<Skipped> for Repairs {
    fn from(Skipped { lines, faces, uvs, edges }: Skipped) -> Self {
        Self {
            skipped_lines: lines,
            short_faces: faces,
            broken_uvs: uvs,
            listed_edges: edges,
            ..Self::default()
        }
    }
}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            ("vertices welded", self.welded_vertices),
            ("loose vertices kept without mass", self.loose_vertices),
            ("doubled faces left out", self.doubled_faces),
            ("faces with no area left out", self.flat_faces),
            ("faces turned over", self.turned_faces),
            ("concave faces cut along their inside", self.concave_faces),
            ("non-manifold edges hinged face by face", self.branching_edges),
            ("unknown lines skipped", self.skipped_lines),
            ("faces of fewer than three corners skipped", self.short_faces),
            ("texture coordinates that are not finite skipped", self.broken_uvs),
            ("edges that are no loose threads skipped", self.listed_edges),
        ];
        let found: Vec<_> = counts
            .iter()
            .filter(|it| it.1 > 0)
            .map(|(what, count)| format!("{what}: {count}"))
            .collect();
        f.write_str(&if found.is_empty() { "nothing to repair".into() } else { found.join(", ") })
    }
}

impl Mesh {
    /// Collapses edges of no length, leaves out flat and doubled faces, and winds each piece one way. With a
    /// `weld` distance (m), it first joins the borders that are so near: zero closes seams that were split.
    pub fn repaired(&self, weld: Option<f64>) -> Result<Repaired, Error> {
        let mut welded = self.merged(&self.coincident(weld.is_some()));
        if let Some(distance) = weld.filter(|&distance| distance != 0.0) {
            let further = welded.mesh.welded(distance)?;
            welded.vertices.iter_mut().for_each(|vertex| *vertex = further.vertices[*vertex]);
            welded.mesh = further.mesh;
        }
        let mut repairs = Repairs {
            welded_vertices: self.positions.len() - welded.mesh.positions.len(),
            ..self.skipped.into()
        };
        let (mut mesh, faces) = welded.mesh.sound_faces(&mut repairs);
        repairs.turned_faces = mesh.wind_alike().len();
        repairs.concave_faces =
            mesh.faces().filter(|face| is_concave(face, &mesh.positions)).count();
        repairs.branching_edges = mesh.edges().iter().filter(|edge| edge.sides.len() > 2).count();
        repairs.loose_vertices = mesh.in_faces().iter().filter(|&&used| !used).count();
        Ok(Repaired { mesh, vertices: welded.vertices, repairs, faces })
    }

    /// For each vertex, the first at its very place that an edge joins it to, or if `seams` close, a border.
    fn coincident(&self, seams: bool) -> Vec<usize> {
        let (mut sets, mut firsts) = (Sets::new(self.positions.len()), HashMap::new());
        for edge in self.edges() {
            let [a, b] = edge.ends;
            if self.positions[a] == self.positions[b] {
                sets.join(a, b);
            }
            for end in edge.ends.into_iter().filter(|_| seams && edge.sides.len() == 1) {
                // Adding zero makes -0 and 0 the same.
                let place = (self.positions[end] + Vec3::zeros()).map(f64::to_bits);
                sets.join(end, *firsts.entry(place).or_insert(end));
            }
        }
        (0..self.positions.len()).map(|vertex| sets.first(vertex)).collect()
    }

    /// Leaves out flat and doubled faces, and gives the former numbers of the rest.
    pub(crate) fn sound_faces(self, repairs: &mut Repairs) -> (Self, Vec<usize>) {
        let (mut sound, mut kept, mut seen) = (Self::default(), Vec::new(), HashSet::new());
        for face in 0..self.face_ends.len() {
            let mut ring: Vec<_> = self.corners_of(face).collect();
            ring.dedup_by_key(|corner| corner.0);
            ring.truncate(ring.len() - usize::from(ring[0].0 == ring[ring.len() - 1].0));
            let mut vertices: Vec<usize> = ring.iter().map(|corner| corner.0).collect();
            let is_flat = !has_area(&vertices, &self.positions);
            vertices.sort_unstable();
            if is_flat {
                repairs.flat_faces += 1;
            } else if seen.insert(vertices) {
                sound.push_face(ring);
                kept.push(face);
            } else {
                repairs.doubled_faces += 1;
            }
        }
        let threads = self.threads.into_iter().filter(|[a, b]| a != b).collect();
        (Self { positions: self.positions, uvs: self.uvs, threads, ..sound }, kept)
    }

    /// Turns over the faces that are wound against most of their piece, and lists them. A piece with only one
    /// side, such as a Möbius strip, is left alone.
    pub(crate) fn wind_alike(&mut self) -> Vec<usize> {
        let mut sides = Vec::with_capacity(self.corners.len());
        for (index, face) in self.faces().enumerate() {
            let ring = face.iter().zip(face.iter().cycle().skip(1));
            sides.extend(
                ring.map(|(&a, &b)| ([a.min(b), a.max(b)], 2 * index + usize::from(a < b))),
            );
        }
        sides.sort_unstable();
        // Each face has a front, at twice its number, and a back. Those that continue each other are joined.
        let (count, mut sets) = (self.face_ends.len(), Sets::new(2 * self.face_ends.len()));
        for pair in sides.chunk_by(|a, b| a.0 == b.0) {
            if let [(_, a), (_, b)] = *pair {
                sets.join(a, b ^ 1);
                sets.join(a ^ 1, b);
            }
        }
        let mut fronts = vec![0_usize; 2 * count];
        (0..count).for_each(|face| fronts[sets.first(2 * face)] += 1);
        let mut turned = Vec::new();
        for face in 0..count {
            let [front, back] = [2 * face, 2 * face + 1].map(|side| sets.first(side));
            if (fronts[front], back) < (fronts[back], front) {
                let corners = self.corner_range(face);
                // The first corner stays, and with it the way that a quad is cut.
                self.corners[corners.clone()][1..].reverse();
                self.corner_uvs[corners][1..].reverse();
                turned.push(face);
            }
        }
        turned
    }
}
