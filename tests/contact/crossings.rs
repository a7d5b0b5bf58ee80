//! Runs scenes under the exact test for intersections.

use std::collections::BTreeSet;

use tautcloth::{Integrator, Mesh, Result, StepReport, Vec3};

use crate::exact::{Face, crossings, volume};
use crate::scenes::Scene;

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

    /// The same scene, with steps that are taken by `auto`.
    pub fn auto(mut self) -> Self {
        self.sim.settings_mut().integrator = Integrator::Auto;
        self
    }

    /// The largest stretch of an edge of the first cloth, whose `rest` positions are given.
    pub fn stretch(&self, rest: &[Vec3]) -> f64 {
        let now = self.sim.nodes().positions();
        let edges = self.cloths[0].triangles().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        edges
            .map(|[a, b]| (now[a] - now[b]).norm() / (rest[a] - rest[b]).norm() - 1.0)
            .fold(0.0, f64::max)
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
