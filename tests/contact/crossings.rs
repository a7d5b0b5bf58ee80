//! A test for intersections that shares nothing with the solver. Its predicates are exact.

use std::collections::BTreeSet;

use robust::{Coord, Coord3D, orient2d, orient3d};
use tautcloth::{Mesh, Result, StepReport, Vec3};

use crate::scenes::Scene;

/// A triangle: the number of its mesh, and its vertices there.
pub type Face = (usize, [usize; 3]);

/// Negative if `d` is on the side of the triangle from which it runs anticlockwise.
fn volume(points: [Vec3; 4]) -> f64 {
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

fn distance_to_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> f64 {
    let (normal, edges) = ((b - a).cross(&(c - a)).normalize(), [[a, b], [b, c], [c, a]]);
    if edges.iter().all(|[from, to]| (to - from).cross(&(point - from)).dot(&normal) > 0.0) {
        return (point - a).dot(&normal).abs();
    }
    let to_edge = |[from, to]: [Vec3; 2]| {
        let share = (point - from).dot(&(to - from)) / (to - from).norm_squared();
        (from.lerp(&to, share.clamp(0.0, 1.0)) - point).norm()
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// Whether a `mesh` is clear of the true plane or ball that the mesh of a `solid` stands for, if it does.
fn is_clear_of_ideal(mesh: &Mesh, solid: &Mesh) -> bool {
    let (own, points) = (mesh.positions(), solid.positions());
    if let [a, b, c] = *points {
        return own.iter().all(|&at| volume([a, b, c, at]) < 0.0);
    }
    let centre = points.iter().sum::<Vec3>() / points.len() as f64;
    let radius = (points[0] - centre).norm();
    let is_ball =
        points.len() > 100 && points.iter().all(|at| ((at - centre).norm() - radius).abs() < 1e-6);
    let mut faces = mesh.triangles().into_iter();
    !is_ball || faces.all(|face| distance_to_triangle(centre, face.map(|at| own[at])) > radius)
}

impl Scene {
    /// Its meshes are numbered cloths first, then bodies, then obstacles.
    pub fn crossings(&self) -> Result<BTreeSet<[Face; 2]>> {
        // A bent quadrilateral has no surface of its own, so these are the triangles that are simulated.
        let cloths = self.cloths.iter().map(|cloth| {
            let triangles =
                cloth.triangles().map(|nodes| nodes.map(|node| node - cloth.nodes().start));
            Ok(Mesh::new(cloth.positions(&self.sim)?.iter().copied(), triangles)?)
        });
        let bodies = self.bodies.iter().map(|it| it.mesh(&self.sim));
        let obstacles = self.obstacles.iter().map(|it| it.mesh(&self.sim));
        let meshes: Vec<Mesh> = cloths.chain(bodies).chain(obstacles).collect::<Result<_>>()?;
        let still = self.cloths.len() + self.bodies.len();
        for (own, mesh) in meshes[..still].iter().enumerate() {
            let solids = &meshes[self.cloths.len().max(own + 1)..];
            assert!(
                solids.iter().all(|solid| is_clear_of_ideal(mesh, solid)),
                "mesh {own} is in a solid"
            );
        }
        Ok(crossings(&meshes, still))
    }

    /// Takes all its steps. Each must converge, and leave nothing crossed.
    #[track_caller]
    pub fn run(&mut self) -> Result<Vec<StepReport>> {
        self.watch(|_| Ok(()))
    }

    /// The same, with a `look` after each.
    #[track_caller]
    pub fn watch(&mut self, mut look: impl FnMut(&Self) -> Result<()>) -> Result<Vec<StepReport>> {
        let mut reports = Vec::new();
        for step in 1..=self.steps {
            let report = self.step()?;
            assert!(report.converged(), "step {step}: {report}");
            assert_eq!(self.crossings()?.first(), None, "step {step}");
            look(self)?;
            reports.push(report);
        }
        Ok(reports)
    }
}

#[test]
fn it_tells_a_touch_from_the_nearest_miss() -> Result<()> {
    let base = Mesh::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0, 1, 2]])?;
    let beyond = 0.5_f64.next_up();
    for (corners, expected) in [
        ([[0.2, 0.2, -1.0], [0.2, 0.2, 1.0], [0.3, 0.2, 1.0]], 1),
        ([[0.2, 0.2, 0.0], [0.2, 0.2, 1.0], [0.3, 0.2, 1.0]], 1),
        ([[0.2, 0.2, 1e-100], [0.2, 0.2, 1.0], [0.3, 0.2, 1.0]], 0),
        ([[0.5, 0.5, 0.0], [1.0, 1.0, 0.0], [2.0, 1.0, 0.0]], 1),
        ([[0.5, beyond, 0.0], [1.0, 1.0, 0.0], [2.0, 1.0, 0.0]], 0),
        ([[0.1, 0.1, 0.0], [0.2, 0.1, 0.0], [0.1, 0.2, 0.0]], 1),
    ] {
        let meshes = [base.clone(), Mesh::new(corners, [[0, 1, 2]])?];
        assert_eq!(crossings(&meshes, 2).len(), expected, "{corners:?}");
    }
    Ok(())
}

#[test]
fn it_finds_the_crossings_of_a_twist_without_contact() -> Result<()> {
    let mut scene = crate::scenes::twist(4)?;
    scene.sim.disable_contact();
    let mut found = 0;
    for _ in 0..scene.steps {
        scene.step()?;
        found += scene.crossings()?.len();
    }
    assert!(found > 0);
    Ok(())
}
