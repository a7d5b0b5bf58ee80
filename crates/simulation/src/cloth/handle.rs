//! A cloth that is in a simulation: its nodes, its terms and its present shape.

use std::ops::Range;
use std::sync::Arc;

use super::{Build, SpringNet};
use crate::{
    ClothWarning, Error, Handle, Hinges, Membrane, Membranes, Mesh, ModelError, Nodes, Plates,
    Point, Result, Simulation, Spring, Springs, Vec3,
};

/// Names a cloth in the simulation that it was added to.
#[derive(Clone, Debug)]
pub struct ClothHandle<B: Build = SpringNet> {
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

    /// Those of its triangles that enclose it, for [`Pressure`](crate::Pressure) and [`Gas`](crate::Gas). The inner walls and the
    /// fins of a bag are left out. A piece that is open keeps all its triangles.
    pub fn envelope(&self) -> impl Iterator<Item = [usize; 3]> + '_ {
        let encloses =
            tautcloth_mesh::envelope(self.placed.mesh.positions(), &self.placed.triangles);
        self.triangles().zip(encloses).filter_map(|(corners, encloses)| encloses.then_some(corners))
    }

    /// What was odd about its mesh: at most one warning of each kind.
    pub fn warnings(&self) -> &[ClothWarning] {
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
    /// triangles, as a fraction of the length at rest. A wrinkle is no compression.
    pub fn strains(&self, sim: &Simulation) -> Result<Vec<f64>> {
        self.placed.strains(sim)
    }

    /// The same of their tensions: in N for springs, and in N/m for triangles.
    pub fn tensions(&self, sim: &Simulation) -> Result<Vec<f64>> {
        self.placed.tensions(sim)
    }
}

/// What a simulation knows about a cloth of any kind.
#[derive(Debug)]
pub struct Placed {
    /// The node of its first vertex.
    pub first_node: usize,
    pub(crate) first_place: usize,
    /// The shape that it was given in, and that at rest if it is another.
    pub mesh: Mesh,
    pub(crate) rest: Option<Arc<Mesh>>,
    /// The vertices of each triangle that is simulated.
    pub triangles: Arc<[[usize; 3]]>,
    /// Its springs, those along the edges first.
    pub(crate) springs: Vec<Handle<Springs>>,
    pub(crate) membrane: Option<Handle<Membranes>>,
    pub(crate) bends: Option<Bends>,
    pub(crate) is_creased: bool,
    pub(crate) warnings: Vec<ClothWarning>,
}

/// The terms that a fabric bends by.
#[derive(Clone, Copy, Debug)]
pub struct Bends {
    pub hinges: Handle<Hinges>,
    pub plates: Handle<Plates>,
    /// How many anchors and blends the scene had once they were made.
    pub places: usize,
}

impl Placed {
    /// The nodes of its vertices.
    pub fn nodes(&self) -> Range<usize> {
        self.first_node..self.first_node + self.mesh.positions().len()
    }

    pub(crate) fn positions<'a>(&self, sim: &'a Simulation) -> Result<&'a [Vec3]> {
        let belongs = sim.cloths.iter().any(|cloth| std::ptr::eq(cloth.as_ref(), self));
        let positions = sim.state.nodes.positions().get(self.nodes()).filter(|_| belongs);
        positions.ok_or(Error::StaleHandle { what: "cloth" })
    }

    /// See [`ClothHandle::strains`].
    pub fn strains(&self, sim: &Simulation) -> Result<Vec<f64>> {
        self.largest(sim, Spring::relative_extension, Membrane::fabric_extensions)
    }

    /// See [`ClothHandle::tensions`].
    pub fn tensions(&self, sim: &Simulation) -> Result<Vec<f64>> {
        self.largest(sim, Spring::tension, Membrane::principal_tensions)
    }

    /// For each vertex, the largest size of a measure of its elements. A term that has been removed has none.
    fn largest(
        &self,
        sim: &Simulation,
        of_spring: fn(&Spring, &Nodes) -> Result<f64, ModelError>,
        of_triangle: fn(&Membrane, &Nodes) -> Result<[f64; 2], ModelError>,
    ) -> Result<Vec<f64>> {
        let mut largest = vec![0.0; self.positions(sim)?.len()];
        let edges = self.springs.first().and_then(|&springs| sim.term(springs).ok());
        for spring in edges.iter().flat_map(|springs| springs.iter()) {
            raise(
                &mut largest,
                self.first_node,
                &spring.ends,
                of_spring(spring, &sim.state.nodes)?,
            );
        }
        let membrane = self.membrane.and_then(|membrane| sim.term(membrane).ok());
        for triangle in membrane.iter().flat_map(|membrane| membrane.iter()) {
            let [major, minor] = of_triangle(triangle, &sim.state.nodes)?;
            raise(&mut largest, self.first_node, &triangle.corners, major.max(-minor));
        }
        Ok(largest)
    }
}

/// Takes the size of a `value` into the `largest` of those `points` that are among the nodes from `first` on.
pub fn raise(largest: &mut [f64], first: usize, points: &[Point], value: f64) {
    for &point in points {
        if let Point::Node(node) = point
            && let Some(largest) = largest.get_mut(node.wrapping_sub(first))
        {
            *largest = largest.max(value.abs());
        }
    }
}

impl<B: Build> ClothHandle<B> {
    /// What all kinds of cloth have in common.
    #[doc(hidden)]
    pub fn placed(&self) -> Arc<Placed> {
        Arc::clone(&self.placed)
    }
}
