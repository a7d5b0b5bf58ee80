//! A cloth that is in a simulation: its nodes, its terms and its present shape.

use std::ops::Range;
use std::sync::Arc;

use super::{Build, Weave};
use crate::{Error, Handle, Membranes, Mesh, Point, Result, Simulation, Springs, Vec3, Warning};

/// Names a cloth in the simulation that it was added to.
#[derive(Clone, Debug)]
pub struct ClothHandle<B: Build = Weave> {
    pub(crate) placed: Arc<Placed>,
    pub(super) terms: B::Terms,
}

impl<B: Build> ClothHandle<B> {
    /// Its nodes. Vertex `i` of its mesh is node `nodes().start + i`.
    pub fn nodes(&self) -> Range<usize> {
        self.placed.nodes()
    }

    /// The nodes of each of its triangles, for terms such as [`Wind`](crate::Wind).
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> + '_ {
        self.placed.triangles.iter().map(|corners| corners.map(|at| self.placed.first_node + at))
    }

    /// What was odd about its mesh: at most one warning of each kind.
    pub fn warnings(&self) -> &[Warning] {
        &self.placed.warnings
    }

    /// The position of each of its vertices, in m.
    pub fn positions<'a>(&self, sim: &'a Simulation) -> Result<&'a [Vec3]> {
        self.placed.positions(sim)
    }

    /// Its present shape, with the vertex order, polygons and texture coordinates that it came
    /// with. [`Mesh::save_obj`] writes that as a frame.
    pub fn mesh(&self, sim: &Simulation) -> Result<Mesh> {
        Ok(self.placed.mesh.with_positions(self.positions(sim)?)?)
    }

    /// For each vertex, the largest stretch or compression of its structural springs or its
    /// triangles, as a fraction of the length at rest.
    pub fn strains(&self, sim: &Simulation) -> Result<Vec<f64>> {
        self.placed.strains(sim)
    }
}

/// What a simulation knows about a cloth of any kind.
#[derive(Debug)]
pub(crate) struct Placed {
    pub first_node: usize,
    /// Its shape at rest.
    pub mesh: Mesh,
    pub triangles: Arc<[[usize; 3]]>,
    /// Its springs, those along the edges first.
    pub springs: Vec<Handle<Springs>>,
    pub membrane: Option<Handle<Membranes>>,
    pub warnings: Vec<Warning>,
}

impl Placed {
    pub fn nodes(&self) -> Range<usize> {
        self.first_node..self.first_node + self.mesh.positions().len()
    }

    pub fn positions<'a>(&self, sim: &'a Simulation) -> Result<&'a [Vec3]> {
        let belongs = sim.cloths.iter().any(|cloth| std::ptr::eq(cloth.as_ref(), self));
        let positions = sim.nodes.positions().get(self.nodes()).filter(|_| belongs);
        positions.ok_or(Error::StaleHandle { what: "cloth" })
    }

    /// A term that has been removed strains nothing.
    pub fn strains(&self, sim: &Simulation) -> Result<Vec<f64>> {
        let mut strains = vec![0.0_f64; self.positions(sim)?.len()];
        let mut raise = |points: &[Point], strain: f64| {
            for &point in points {
                if let Point::Node(node) = point
                    && self.nodes().contains(&node)
                {
                    let largest = &mut strains[node - self.first_node];
                    *largest = largest.max(strain.abs());
                }
            }
        };
        let edges = self.springs.first().and_then(|&springs| sim.term(springs).ok());
        for spring in edges.iter().flat_map(|springs| springs.iter()) {
            raise(&spring.ends, spring.relative_extension(&sim.nodes)?);
        }
        let membrane = self.membrane.and_then(|membrane| sim.term(membrane).ok());
        for triangle in membrane.iter().flat_map(|membrane| membrane.iter()) {
            let [major, minor] = triangle.principal_extensions(&sim.nodes)?;
            raise(&triangle.corners, major.max(-minor));
        }
        Ok(strains)
    }
}
