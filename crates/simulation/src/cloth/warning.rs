//! What was odd about a mesh that cloth was made from.

use std::fmt;

use crate::Mesh;

/// A face with less area than this share of its longest side squared has collapsed.
pub(super) const FLAT: f64 = 1e-12;

/// Something odd about a mesh that cloth was made from all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClothWarning {
    /// This many vertices are in no face. They keep their numbers, have no mass, and stay where
    /// they are unless a thread pulls them.
    LooseVertices(usize),
    /// This many faces have no area. In spring cloth their edges are springs like any other, and
    /// fabric leaves them out.
    FlatFaces(usize),
    /// This many edges have more than two faces. Each face bends against the next.
    BranchingEdges(usize),
    /// This many lines of the file had an unknown keyword.
    SkippedLines(usize),
    /// This many clamped vertices are on no border edge whose other end is clamped too. They are
    /// held in place, but not in slope.
    LoneClamps(usize),
    /// This many faces, edges and texture coordinates of the file were of no use, such as a face of two corners.
    SkippedParts(usize),
}

impl fmt::Display for ClothWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, count, outcome) = match self {
            ClothWarning::LooseVertices(count) => {
                ("vertices in no face", count, "kept, without mass")
            }
            ClothWarning::FlatFaces(count) => ("faces with no area", count, "they add no mass"),
            ClothWarning::BranchingEdges(count) => {
                ("edges with more than two faces", count, "each face bends against the next")
            }
            ClothWarning::SkippedLines(count) => {
                ("lines with an unknown keyword", count, "skipped")
            }
            ClothWarning::SkippedParts(count) => {
                ("short faces, listed edges and broken texture coordinates", count, "skipped")
            }
            ClothWarning::LoneClamps(count) => {
                ("clamped vertices on no clamped edge", count, "only fixed")
            }
        };
        write!(f, "{what}: {count} ({outcome})")
    }
}

pub(super) fn warnings(mesh: &Mesh) -> Vec<ClothWarning> {
    let loose = mesh.in_faces().iter().filter(|&&used| !used).count();
    let branching = mesh.edges().iter().filter(|edge| edge.sides.len() > 2).count();
    let warn = |kind: fn(usize) -> ClothWarning, count: usize| (count > 0).then(|| kind(count));
    let skipped = mesh.skipped();
    let warnings = [
        warn(ClothWarning::LooseVertices, loose),
        warn(ClothWarning::FlatFaces, flat_faces(mesh)),
        warn(ClothWarning::BranchingEdges, branching),
        warn(ClothWarning::SkippedLines, skipped.lines),
        warn(ClothWarning::SkippedParts, skipped.faces + skipped.uvs + skipped.edges),
    ];
    warnings.into_iter().flatten().collect()
}

fn flat_faces(mesh: &Mesh) -> usize {
    let at = mesh.positions();
    let is_flat = |&(face, area): &(&[usize], f64)| {
        face.windows(2).any(|side| area <= FLAT * (at[side[1]] - at[side[0]]).norm_squared())
    };
    mesh.faces().zip(mesh.face_areas()).filter(is_flat).count()
}
