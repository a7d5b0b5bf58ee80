//! One object of a scene. Its vertices are those of its file.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use tautcloth::{Nodes, SceneObject, Simulation, Vec3};

use crate::arrays::{Column, Rows, rows, vectors};
use crate::errors::{OrRaise, bad_input};
use crate::scene::Scene;

/// It names the object, so it serves any copy of its scene.
#[pyclass(frozen, module = "tautcloth._native")]
pub struct Object {
    name: String,
}

impl Object {
    fn of<'a>(&self, scene: &'a Scene) -> PyResult<(&'a SceneObject, &'a Simulation)> {
        Ok((scene.inner.object(&self.name).or_raise()?, scene.inner.simulation()))
    }

    fn lacks(&self, what: &str, owners: &str) -> PyErr {
        bad_input(format!("{:?} has no {what}; only {owners}", self.name))
    }

    /// The nodes of some `vertices`, which count back from the end if they are negative, or else of all.
    fn nodes_of(&self, scene: &Scene, vertices: Option<Vec<isize>>) -> PyResult<Vec<usize>> {
        let (nodes, name) = (self.of(scene)?.0.nodes(), &self.name);
        let (count, node) = (nodes.len(), |at: isize| {
            nodes.get(if at < 0 { nodes.len().checked_add_signed(at)? } else { at as usize })
        });
        let missing =
            |at| bad_input(format!("{name:?} has no vertex {at}; its {count} count from 0"));
        match vertices {
            _ if nodes.is_empty() => Err(self.lacks("nodes", "cloth and networks have them")),
            None => Ok(nodes.into()),
            Some(vertices) => vertices
                .into_iter()
                .map(|at| node(at).copied().ok_or_else(|| missing(at)))
                .collect(),
        }
    }

    /// Changes the nodes of some `vertices`, all or none. Each has its place among them.
    fn change(
        &self,
        scene: &mut Scene,
        vertices: Option<Vec<isize>>,
        change: impl Fn(&mut Nodes, usize, usize) -> Result<(), tautcloth::ModelError>,
    ) -> PyResult<()> {
        let (own, mut nodes) =
            (self.nodes_of(scene, vertices)?, scene.inner.simulation().nodes().clone());
        own.into_iter()
            .enumerate()
            .try_for_each(|(place, node)| change(&mut nodes, node, place))
            .or_raise()?;
        *scene.inner.simulation_mut().nodes_mut() = nodes;
        Ok(())
    }

    fn each<T>(&self, scene: &Scene, value: impl Fn(usize) -> T) -> PyResult<Vec<T>> {
        Ok(self.nodes_of(scene, None)?.into_iter().map(value).collect())
    }

    fn obstacle(&self, scene: &Scene) -> PyResult<tautcloth::ObstacleHandle> {
        self.of(scene)?
            .0
            .obstacle()
            .cloned()
            .ok_or_else(|| self.lacks("placement to set", "an obstacle has one"))
    }
}

#[pymethods]
impl Object {
    #[new]
    fn new(scene: &Scene, name: String) -> PyResult<Self> {
        let object = Self { name };
        object.of(scene).map(drop).map(|()| object)
    }

    fn positions<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<Rows<'py>> {
        let (object, sim) = self.of(scene)?;
        Ok(rows(py, &object.positions(sim).or_raise()?, scene.dimension()))
    }

    fn velocities<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<Rows<'py>> {
        let velocities = scene.inner.velocities(&self.name).or_raise()?;
        let velocities =
            velocities.ok_or_else(|| self.lacks("velocities", "what is simulated has them"))?;
        Ok(rows(py, &velocities, scene.dimension()))
    }

    fn strains_and_tensions<'py>(
        &self,
        py: Python<'py>,
        scene: &Scene,
    ) -> PyResult<(Column<'py>, Column<'py>)> {
        let (object, sim) = self.of(scene)?;
        let both = object.strains_and_tensions(sim).or_raise()?;
        let [strains, tensions] =
            both.ok_or_else(|| self.lacks("strains", "cloth and networks have them"))?;
        Ok((strains.into_pyarray(py), tensions.into_pyarray(py)))
    }

    fn triangles<'py>(
        &self,
        py: Python<'py>,
        scene: &Scene,
    ) -> PyResult<Bound<'py, PyArray2<i64>>> {
        let (object, sim) = self.of(scene)?;
        let all = object.mesh(sim).or_raise()?.triangles();
        Ok(Array2::from_shape_fn((all.len(), 3), |(row, corner)| all[row][corner] as i64)
            .into_pyarray(py))
    }

    fn nodes<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<Column<'py, i64>> {
        Ok(self.each(scene, |node| node as i64)?.into_pyarray(py))
    }

    fn masses<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<Column<'py>> {
        Ok(self
            .each(scene, |node| scene.inner.simulation().nodes().masses()[node])?
            .into_pyarray(py))
    }

    fn held<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<Column<'py, bool>> {
        Ok(self
            .each(scene, |node| scene.inner.simulation().nodes().free_axes()[node] == [false; 3])?
            .into_pyarray(py))
    }

    fn reactions<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<Rows<'py>> {
        let reactions =
            self.each(scene, |node| scene.inner.simulation().reaction(node).unwrap_or_default())?;
        Ok(rows(py, &reactions, scene.dimension()))
    }

    fn contact_forces<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<Rows<'py>> {
        let forces = scene.inner.simulation().contact_forces();
        Ok(rows(py, &self.each(scene, |node| forces[node])?, scene.dimension()))
    }

    fn contact_force<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<Rows<'py>> {
        Ok(rows(
            py,
            &[scene.inner.simulation().contact_force_on(&self.name).or_raise()?],
            scene.dimension(),
        ))
    }

    fn set_positions(
        &self,
        scene: &mut Scene,
        vertices: Option<Vec<isize>>,
        positions: PyReadonlyArray2<f64>,
    ) -> PyResult<()> {
        let positions = vectors(
            &positions,
            "positions",
            [self.nodes_of(scene, vertices.clone())?.len(), scene.dimension()],
        )?;
        self.change(scene, vertices, |nodes, node, place| {
            nodes.set_position(node, positions[place])
        })
    }

    fn set_velocities(&self, scene: &mut Scene, velocities: PyReadonlyArray2<f64>) -> PyResult<()> {
        let velocities = vectors(
            &velocities,
            "velocities",
            [self.nodes_of(scene, None)?.len(), scene.dimension()],
        )?;
        self.change(scene, None, |nodes, node, place| {
            nodes.set_velocity(node, nodes.free_part(node, velocities[place]))
        })
    }

    fn grab(&self, scene: &mut Scene, vertices: Option<Vec<isize>>) -> PyResult<()> {
        self.change(scene, vertices, |nodes, node, _| nodes.fix(node))
    }

    fn release(
        &self,
        scene: &mut Scene,
        vertices: Option<Vec<isize>>,
        velocity: [f64; 3],
    ) -> PyResult<()> {
        self.change(scene, vertices, |nodes, node, _| match nodes.free_axes()[node] {
            [true, true, _] => nodes.release(node),
            _ => nodes.release(node).and_then(|()| nodes.set_velocity(node, velocity)),
        })
    }

    fn place(&self, scene: &mut Scene, translation: [f64; 3], turn: [f64; 3]) -> PyResult<()> {
        self.obstacle(scene)?
            .place(scene.inner.simulation_mut(), Vec3::from(translation), Vec3::from(turn))
            .or_raise()
    }

    fn deform(&self, scene: &mut Scene, positions: PyReadonlyArray2<f64>) -> PyResult<()> {
        let positions =
            vectors(&positions, "positions", [positions.as_array().nrows(), scene.dimension()])?;
        self.obstacle(scene)?.deform(scene.inner.simulation_mut(), &positions).or_raise()
    }
}
