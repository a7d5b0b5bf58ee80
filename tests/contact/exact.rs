//! A test for intersections that shares nothing with the solver. Its predicates are exact.

use std::collections::BTreeSet;

use robust::{Coord, Coord3D, orient2d, orient3d};
use tautcloth::{Mesh, Vec3};

/// A triangle: the number of its mesh, and its vertices there.
pub type Face = (usize, [usize; 3]);

/// Negative if `d` is on the side of the triangle from which it runs anticlockwise.
pub fn volume(points: [Vec3; 4]) -> f64 {
    let [a, b, c, d] = points.map(|at| Coord3D { x: at.x, y: at.y, z: at.z });
    orient3d(a, b, c, d)
}

fn are_opposed(signs: &[f64]) -> bool {
    signs.iter().any(|&sign| sign > 0.0) && signs.iter().any(|&sign| sign < 0.0)
}

/// Whether some line parts the shadows of an edge and a triangle along `axis`.
fn shadows_are_apart(axis: usize, edge: [Vec3; 2], face: [Vec3; 3]) -> bool {
    let flat = |at: Vec3| Coord { x: at[(axis + 1) % 3], y: at[(axis + 2) % 3] };
    let side = |[from, to]: [Vec3; 2], at: Vec3| orient2d(flat(from), flat(to), flat(at));
    let turn = side([face[0], face[1]], face[2]);
    let is_outside =
        |at: usize| edge.iter().all(|&end| turn * side([face[at], face[(at + 1) % 3]], end) < 0.0);
    let is_aside = |sign: f64| face.iter().all(|&corner| sign * side(edge, corner) > 0.0);
    (0..3).any(is_outside) || is_aside(1.0) || is_aside(-1.0)
}

/// Touching counts.
fn meets(edge @ [p, q]: [Vec3; 2], face @ [a, b, c]: [Vec3; 3]) -> bool {
    let heights = edge.map(|end| volume([a, b, c, end]));
    if heights == [0.0; 2] {
        return !(0..3).any(|axis| shadows_are_apart(axis, edge, face));
    }
    (heights.contains(&0.0) || are_opposed(&heights))
        && !are_opposed(&[[a, b], [b, c], [c, a]].map(|[from, to]| volume([p, q, from, to])))
}

/// The pairs of triangles that meet other than at vertices they share. Meshes from `still` on are not tested
/// against themselves or each other.
pub fn crossings(meshes: &[Mesh], still: usize) -> BTreeSet<[Face; 2]> {
    let corners = |(mesh, vertices): Face| vertices.map(|vertex| meshes[mesh].positions()[vertex]);
    let faces = (0..meshes.len())
        .flat_map(|mesh| meshes[mesh].triangles().into_iter().map(move |it| (mesh, it)));
    let with_box = |face| {
        let [a, b, c] = corners(face);
        (face, a.inf(&b).inf(&c), a.sup(&b).sup(&c))
    };
    let mut faces: Vec<_> = faces.map(with_box).collect();
    faces.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));

    let pierces = |own: Face, other: Face| {
        let is_apart = |corner: usize| own.0 != other.0 || !other.1.contains(&own.1[corner]);
        let edges = [[0, 1], [1, 2], [2, 0]]
            .into_iter()
            .filter(|ends| ends.iter().all(|&end| is_apart(end)));
        edges.map(|ends| ends.map(|end| corners(own)[end])).any(|edge| meets(edge, corners(other)))
    };
    let mut found = BTreeSet::new();
    for (place, &(first, low, high)) in faces.iter().enumerate() {
        for &(second, from, to) in faces[place + 1..].iter().take_while(|it| it.1.x <= high.x) {
            let is_tested = first.0.min(second.0) < still && from <= high && low <= to;
            if is_tested && (pierces(first, second) || pierces(second, first)) {
                found.insert([first.min(second), first.max(second)]);
            }
        }
    }
    found
}
