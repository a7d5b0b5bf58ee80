//! The things of a scene that have a name and a shape.

use std::collections::HashSet;
use std::f64::consts::PI;
use std::sync::Arc;

use tautcloth_mesh::Shading;
use tautcloth_simulation::internal::{Clamp, Internals, Placed, errors, raise};
use tautcloth_simulation::{
    BodyHandle, Crease, Mesh, NonlinearSpring, ObstacleHandle, Point, Result, Rod, Simulation,
    Spring, Vec3,
};

/// Where its file does not say, an edge of a solid is shaded sharp past this angle, in rad.
const SHARP: f64 = PI / 6.0;

/// A cloth, a network, a body or an obstacle of a [`Scene`](crate::Scene). Its vertices are those of its file, in
/// their order, whatever was repaired.
#[derive(Clone, Debug)]
pub struct SceneObject {
    name: String,
    /// Its faces, over its positions at the start.
    pub(crate) start: Mesh,
    pub(crate) kind: Kind,
    /// For each vertex, its node, or else its vertex in the surface that is simulated.
    pub(crate) places: Vec<usize>,
    pub(crate) is_written: bool,
    pub(crate) axes: Axes,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Cloth(Arc<Placed>, Vec<Clamp>),
    Network,
    Body(BodyHandle),
    Obstacle(ObstacleHandle),
}

/// The unit and the axes in which an object's OBJ frames and point caches are written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub is_y_up: bool,
    /// The length of the unit, in m.
    pub unit: f64,
}

impl Axes {
    const WORLD: Self = Self { is_y_up: false, unit: 1.0 };

    /// The coordinates of a place in the world.
    fn coordinates(self, at: Vec3) -> Vec3 {
        (if self.is_y_up { Vec3::new(at.x, at.z, 0.0 - at.y) } else { at }) / self.unit
    }
}

impl SceneObject {
    /// The object with the faces of `mesh`, as `sim` has it now.
    pub(crate) fn new(
        name: String,
        kind: Kind,
        mesh: &Mesh,
        places: impl IntoIterator<Item = usize>,
        sim: &Simulation,
    ) -> Result<Self> {
        let object = Self {
            name,
            start: Mesh::default(),
            kind,
            places: places.into_iter().collect(),
            is_written: true,
            axes: Axes::WORLD,
        };
        Ok(Self { start: mesh.with_positions(&object.positions(sim)?)?, ..object })
    }

    /// The object of an obstacle. It is written if it moves, unless it is a plane.
    pub(crate) fn of_obstacle(
        name: String,
        handle: ObstacleHandle,
        sim: &Simulation,
    ) -> Result<Self> {
        let (mesh, is_written) = (handle.mesh(sim)?, handle.is_moving_surface(sim)?);
        Ok(Self {
            is_written,
            ..Self::new(name, Kind::Obstacle(handle), &mesh, 0..mesh.positions().len(), sim)?
        })
    }

    /// Its name, which no other object of the scene has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The node of each vertex. Welded vertices share one, and those of a body or an obstacle have none.
    pub fn nodes(&self) -> &[usize] {
        if matches!(self.kind, Kind::Cloth(..) | Kind::Network) { &self.places } else { &[] }
    }

    /// Its handle, if it is a body.
    pub fn body(&self) -> Option<&BodyHandle> {
        if let Kind::Body(body) = &self.kind { Some(body) } else { None }
    }

    /// Its handle, if it is an obstacle.
    pub fn obstacle(&self) -> Option<&ObstacleHandle> {
        if let Kind::Obstacle(obstacle) = &self.kind { Some(obstacle) } else { None }
    }

    /// The position of each vertex in `sim`, the simulation of its scene, in m.
    pub fn positions(&self, sim: &Simulation) -> Result<Vec<Vec3>> {
        match &self.kind {
            Kind::Cloth(..) | Kind::Network => self.gather(sim.nodes().positions(), 0),
            Kind::Body(body) => self.gather(body.mesh(sim)?.positions(), 0),
            Kind::Obstacle(obstacle) => self.gather(obstacle.mesh(sim)?.positions(), 0),
        }
    }

    /// Its present shape, with the polygons, texture coordinates, groups and materials that it came with.
    pub fn mesh(&self, sim: &Simulation) -> Result<Mesh> {
        Ok(self.start.with_positions(&self.positions(sim)?)?)
    }

    /// The same positions in the unit and the axes of its OBJ frames and point caches.
    pub(crate) fn written_positions(&self, sim: &Simulation) -> Result<Vec<Vec3>> {
        Ok(self.positions(sim)?.into_iter().map(|at| self.axes.coordinates(at)).collect())
    }

    /// Cloth is smooth across its welded seams, and sharp along its creases.
    pub(crate) fn shading(&self, sim: &Simulation) -> Result<Shading> {
        Ok(match self.kind {
            Kind::Cloth(..) | Kind::Network => {
                let edges = sim.elements::<Crease, _>().map(|it| [it.points[0], it.points[1]]);
                let folds: HashSet<[Point; 2]> =
                    edges.flat_map(|[a, b]| [[a, b], [b, a]]).collect();
                Shading::new(&self.start, &self.places, PI, |ends| {
                    folds.contains(&ends.map(Point::Node))
                })
            }
            Kind::Body(_) => Shading::new(&self.start, &self.places, SHARP, |_| false),
            Kind::Obstacle(_) => {
                Shading::new(&self.start, &self.start.repaired(Some(0.0))?.vertices, SHARP, |_| {
                    false
                })
            }
        })
    }

    /// In m/s, from those of the `moving` nodes, unless it is an obstacle.
    pub(crate) fn velocities(
        &self,
        sim: &Simulation,
        moving: &tautcloth_simulation::Nodes,
    ) -> Result<Option<Vec<Vec3>>> {
        Ok(match &self.kind {
            Kind::Cloth(..) | Kind::Network => Some(self.gather(moving.velocities(), 0)?),
            Kind::Body(body) => {
                let (centre, velocity, spin) =
                    (body.position(sim)?, moving.velocity(body.centre())?, body.spin_in(moving)?);
                Some(
                    self.positions(sim)?
                        .iter()
                        .map(|at| velocity + spin.cross(&(at - centre)))
                        .collect(),
                )
            }
            Kind::Obstacle(_) => None,
        })
    }

    /// The sizes of the largest strain and tension at each vertex, if it deforms. Tension is in N/m for fabric, and in N for springs.
    pub fn strains_and_tensions(&self, sim: &Simulation) -> Result<Option<[Vec<f64>; 2]>> {
        let (first, [strains, tensions]) = match &self.kind {
            Kind::Cloth(cloth, _) => {
                (cloth.first_node, [cloth.strains(sim)?, cloth.tensions(sim)?])
            }
            Kind::Network => (0, largest_of_links(sim)?),
            _ => return Ok(None),
        };
        Ok(Some([self.gather(&strains, first)?, self.gather(&tensions, first)?]))
    }

    pub(crate) fn is_obstacle(&self) -> bool {
        matches!(self.kind, Kind::Obstacle(_))
    }

    /// For each vertex, its own among `values` that begin at the place `first`.
    fn gather<T: Copy>(&self, values: &[T], first: usize) -> Result<Vec<T>> {
        let gathered = self.places.iter().map(|place| values.get(place - first).copied());
        gathered.collect::<Option<_>>().ok_or_else(errors::stale_object)
    }
}

/// The ends, the strain and the tension of each spring and rod.
pub(crate) fn links(sim: &Simulation) -> impl Iterator<Item = Result<([Point; 2], [f64; 2])>> {
    let nodes = sim.nodes();
    let link = |ends @ [a, b]: [Point; 2], length, tension| {
        Ok((ends, [Spring::new(a, b, 0.0, length).relative_extension(nodes)?, tension]))
    };
    (sim.elements::<Spring, _>().map(move |it| link(it.ends, it.rest_length, it.tension(nodes)?)))
        .chain(
            sim.elements::<NonlinearSpring, _>()
                .map(move |it| link(it.ends, it.rest_length, it.tension(nodes)?)),
        )
        .chain(sim.elements::<Rod, _>().map(move |it| link(it.ends, it.length, it.tension())))
}

fn largest_of_links(sim: &Simulation) -> Result<[Vec<f64>; 2]> {
    let mut largest = [(); 2].map(|()| vec![0.0; sim.nodes().len()]);
    for link in links(sim) {
        let (ends, values) = link?;
        largest.iter_mut().zip(values).for_each(|(largest, value)| raise(largest, 0, &ends, value));
    }
    Ok(largest)
}

/// A mesh with no faces.
pub(crate) fn wire(
    positions: impl IntoIterator<Item = Vec3>,
    threads: impl IntoIterator<Item = [usize; 2]>,
) -> Result<Mesh> {
    Ok(Mesh::new(positions, [[0; 3]; 0])?.with_threads(threads)?)
}
