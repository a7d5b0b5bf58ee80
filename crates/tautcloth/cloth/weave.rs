//! Which vertices of a mesh the three families of springs join, and what was odd about it.

use std::fmt;

use crate::Mesh;

/// A face with less area than this share of its longest side squared has collapsed.
const FLAT: f64 = 1e-12;

/// Something odd about a mesh that cloth was made from all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// This many vertices are in no face. They keep their numbers, have no mass, and stay where
    /// they are unless a thread pulls them.
    LooseVertices(usize),
    /// This many faces have no area. Their edges are springs like any other.
    FlatFaces(usize),
    /// This many edges have more than two faces. Bend springs join each face to the next.
    BranchingEdges(usize),
    /// This many lines of the file had an unknown keyword.
    SkippedLines(usize),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, count, outcome) = match self {
            Warning::LooseVertices(count) => ("vertices in no face", count, "kept, without mass"),
            Warning::FlatFaces(count) => ("faces with no area", count, "kept, without mass"),
            Warning::BranchingEdges(count) => {
                ("edges with more than two faces", count, "each face bends against the next")
            }
            Warning::SkippedLines(count) => ("lines with an unknown keyword", count, "skipped"),
        };
        write!(f, "{what}: {count} ({outcome})")
    }
}

/// Pairs of vertices. None is in two families, or twice in one.
pub(super) struct Weave {
    pub structural: Vec<[usize; 2]>,
    pub shear: Vec<[usize; 2]>,
    pub bend: Vec<[usize; 2]>,
    pub warnings: Vec<Warning>,
}

impl Weave {
    pub fn of(mesh: &Mesh) -> Self {
        let edges = mesh.edges();
        let sides = edges.iter().map(|edge| edge.ends);
        let structural = distinct(sides.chain(mesh.threads().iter().copied()), &[]);

        let cuts = mesh.triangles().into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let quads = mesh.faces().filter(|face| face.len() == 4);
        let diagonals = quads.flat_map(|quad| [[quad[0], quad[2]], [quad[1], quad[3]]]);
        let shear = distinct(cuts.chain(diagonals), &[&structural]);

        // Through each end of an edge, from its neighbour in one face to its neighbour in the
        // next. Between two triangles both are the same spring, from tip to tip.
        let folds = edges.iter().flat_map(|edge| edge.sides.windows(2));
        let spans =
            folds.flat_map(|pair| [0, 1].map(|end| [pair[0].beyond[end], pair[1].beyond[end]]));
        let bend = distinct(spans, &[&structural, &shear]);

        let counts = [
            (
                Warning::LooseVertices as fn(_) -> _,
                mesh.in_faces().iter().filter(|&&used| !used).count(),
            ),
            (Warning::FlatFaces, flat_faces(mesh)),
            (Warning::BranchingEdges, edges.iter().filter(|edge| edge.sides.len() > 2).count()),
            (Warning::SkippedLines, mesh.skipped_lines()),
        ];
        let warnings = counts.into_iter().filter(|&(_, count)| count > 0);
        Self {
            structural,
            shear,
            bend,
            warnings: warnings.map(|(kind, count)| kind(count)).collect(),
        }
    }
}

/// The sorted pairs of different vertices that are in none of the sorted lists `taken`.
fn distinct(pairs: impl Iterator<Item = [usize; 2]>, taken: &[&[[usize; 2]]]) -> Vec<[usize; 2]> {
    let mut pairs: Vec<[usize; 2]> = pairs
        .map(|[a, b]| [a.min(b), a.max(b)])
        .filter(|pair| {
            pair[0] != pair[1] && taken.iter().all(|list| list.binary_search(pair).is_err())
        })
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

fn flat_faces(mesh: &Mesh) -> usize {
    let at = mesh.positions();
    let is_flat = |&(face, area): &(&[usize], f64)| {
        face.windows(2).any(|side| area <= FLAT * (at[side[1]] - at[side[0]]).norm_squared())
    };
    mesh.faces().zip(mesh.face_areas()).filter(is_flat).count()
}
