//! A cloth that is in a simulation: its nodes, its terms and its present shape.

use std::ops::Range;
use std::sync::Arc;

use crate::{Error, Handle, Mesh, Result, Simulation, Springs, Vec3, Warning};

/// Names a cloth in the simulation that it was added to.
#[derive(Clone, Debug)]
pub struct ClothHandle {
    first_node: usize,
    rest_shape: Arc<Mesh>,
    pub(crate) triangles: Arc<[[usize; 3]]>,
    pub(crate) springs: [Handle<Springs>; 3],
    warnings: Vec<Warning>,
}

impl ClothHandle {
    pub(super) fn new(
        first_node: usize,
        mesh: Mesh,
        springs: [Handle<Springs>; 3],
        warnings: Vec<Warning>,
    ) -> Self {
        let triangles = mesh.triangles().into();
        Self { first_node, rest_shape: Arc::new(mesh), triangles, springs, warnings }
    }

    /// Its nodes. Vertex `i` of its mesh is node `nodes().start + i`.
    pub fn nodes(&self) -> Range<usize> {
        self.first_node..self.first_node + self.rest_shape.positions().len()
    }

    /// Its structural springs.
    pub fn structural(&self) -> Handle<Springs> {
        self.springs[0]
    }

    /// Its shear springs.
    pub fn shear(&self) -> Handle<Springs> {
        self.springs[1]
    }

    /// Its bend springs.
    pub fn bend(&self) -> Handle<Springs> {
        self.springs[2]
    }

    /// What was odd about its mesh: at most one warning of each kind.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The position of each of its vertices, in m.
    pub fn positions<'a>(&self, sim: &'a Simulation) -> Result<&'a [Vec3]> {
        let belongs = sim.cloths.iter().any(|cloth| cloth.springs == self.springs);
        let positions = sim.nodes.positions().get(self.nodes()).filter(|_| belongs);
        positions.ok_or(Error::StaleHandle { what: "cloth" })
    }

    /// Its present shape, with the vertex order, polygons and texture coordinates that it came
    /// with. [`Mesh::save_obj`] writes that as a frame.
    pub fn mesh(&self, sim: &Simulation) -> Result<Mesh> {
        Ok(self.rest_shape.with_positions(self.positions(sim)?)?)
    }

    /// For each vertex, the largest stretch or compression of its structural springs, as a
    /// fraction of their rest lengths.
    pub fn strains(&self, sim: &Simulation) -> Result<Vec<f64>> {
        let mut strains = vec![0.0_f64; self.positions(sim)?.len()];
        for spring in sim.term(self.structural()).iter().flat_map(|springs| springs.iter()) {
            let strain = spring.relative_extension(&sim.nodes)?.abs();
            for vertex in spring.ends.iter().filter_map(|&end| self.vertex(end)) {
                strains[vertex] = strains[vertex].max(strain);
            }
        }
        Ok(strains)
    }

    /// The vertex that `point` is, if it is one of this cloth.
    pub(crate) fn vertex(&self, point: crate::Point) -> Option<usize> {
        match point {
            crate::Point::Node(node) if self.nodes().contains(&node) => {
                Some(node - self.first_node)
            }
            _ => None,
        }
    }

    pub(crate) fn threads(&self) -> &[[usize; 2]] {
        self.rest_shape.threads()
    }
}
