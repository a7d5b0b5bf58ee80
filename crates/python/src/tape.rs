//! A recorded run, and its gradients.

use numpy::{IntoPyArray, PyReadonlyArray2};
use pyo3::prelude::*;
use tautcloth::Slopes;

use crate::arrays::{Column, Rows, rows, vectors};
use crate::errors::OrRaise;
use crate::scene::Scene;
use crate::threads;

#[pyclass(frozen, module = "tautcloth._native")]
pub struct Tape(pub tautcloth::Tape);

/// A frame, the name of an object, whether it is by the velocities, and the derivative of the loss by those of each vertex.
type Slope<'py> = (usize, String, bool, PyReadonlyArray2<'py, f64>);

#[pymethods]
impl Tape {
    fn frames(&self) -> usize {
        self.0.frames()
    }

    fn motion<'py>(
        &self,
        py: Python<'py>,
        frame: usize,
        name: &str,
        is_velocity: bool,
    ) -> PyResult<Rows<'py>> {
        let motion = if is_velocity {
            self.0.velocities(frame, name)
        } else {
            self.0.positions(frame, name)
        };
        Ok(rows(py, &motion.or_raise()?, self.dimension()))
    }

    /// The derivative by each of some `paths`, with its shape.
    fn gradient<'py>(
        &self,
        py: Python<'py>,
        slopes: Vec<Slope>,
        paths: Vec<String>,
    ) -> PyResult<Vec<(Column<'py>, Vec<usize>)>> {
        let mut all = Slopes::new();
        for (frame, name, is_velocity, values) in slopes {
            let values = vectors(&values, &name, [values.as_array().nrows(), self.dimension()])?;
            all = if is_velocity {
                all.velocities(frame, &name, values)
            } else {
                all.positions(frame, &name, values)
            };
        }
        let mut start = Scene::new(self.0.start().clone());
        let gradient = threads::run(py, |watch| {
            start.observed(watch, |_, observer| self.0.gradient_observed(&all, &paths, observer))
        })??;
        Ok(paths
            .iter()
            .map(|path| &gradient[path])
            .map(|it| (it.values.clone().into_pyarray(py), it.shape.clone()))
            .collect())
    }
}

impl Tape {
    fn dimension(&self) -> usize {
        self.0.start().simulation().nodes().dimension()
    }
}
