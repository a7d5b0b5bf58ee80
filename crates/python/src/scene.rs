//! A running scene, alone or in a batch.

use std::ops::ControlFlow;

use pyo3::prelude::*;
use rayon::prelude::*;
use tautcloth::{Checkpoint, StepReport, Want};

use crate::arrays::{Derivatives, Entries, Rows, derivatives, entries, rows};
use crate::energy::Energy;
use crate::errors::{OrRaise, worded};
use crate::tape::Tape;
use crate::threads::{self, Watch};

#[pyclass(module = "tautcloth._native")]
pub struct Scene {
    pub inner: tautcloth::Scene,
}

/// What some steps took.
#[pyclass(frozen, module = "tautcloth._native")]
pub struct Report(pub StepReport);

/// The names of the two objects of each contact, and its position, normal and force.
type Contacts<'py> = (Vec<(String, String)>, Rows<'py>, Rows<'py>, Rows<'py>);

impl Scene {
    pub fn new(inner: tautcloth::Scene) -> Self {
        Self { inner }
    }

    /// Gives the exception that an energy of Python's has raised since the last call.
    pub fn raise(&self) -> PyResult<()> {
        let faults = Vec::from_iter(
            self.inner.simulation().terms::<Energy>().map(|(_, energy)| energy.raise()),
        );
        faults.into_iter().collect()
    }

    pub fn dimension(&self) -> usize {
        self.inner.simulation().nodes().dimension()
    }

    /// Runs some `work` with an observer that ends it at a signal, or once an energy of Python's has raised an exception.
    pub fn observed<T>(
        &mut self,
        watch: &Watch,
        work: impl FnOnce(&mut tautcloth::Scene, &dyn Fn() -> ControlFlow<()>) -> tautcloth::Result<T>,
    ) -> PyResult<T> {
        let energies = Vec::from_iter(
            self.inner.simulation().terms::<Energy>().map(|(_, energy)| energy.clone()),
        );
        let observer = || {
            if energies.iter().any(Energy::has_fault) {
                ControlFlow::Break(())
            } else {
                watch.look()
            }
        };
        let outcome = work(&mut self.inner, &observer);
        self.raise()?;
        outcome.map_err(|error| worded(&error, self.inner.explain(&error)))
    }

    /// Lets `seconds` pass in one frame, or else in frames of its own length.
    fn pass(&mut self, seconds: f64, is_one_frame: bool, watch: &Watch) -> PyResult<Report> {
        let report = self.observed(watch, |scene, observer| {
            if !is_one_frame {
                return scene.advance_observed(seconds, |_| observer());
            }
            let dt = scene.dt();
            let outcome = scene.set_dt(seconds).and_then(|()| scene.step_observed(|_| observer()));
            scene.set_dt(dt).and(outcome)
        });
        report.map(Report)
    }

    fn look<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&tautcloth::Simulation) -> tautcloth::Result<T> + Send,
    ) -> PyResult<T> {
        let outcome = threads::run(py, |_| work(self.inner.simulation()))?;
        self.raise().and_then(|()| outcome.or_raise())
    }
}

#[pymethods]
impl Scene {
    fn copy(&self) -> PyResult<Self> {
        let mut inner = self.inner.clone();
        for (handle, energy) in self.inner.simulation().terms::<Energy>() {
            *inner.simulation_mut().term_mut(handle).or_raise()? = energy.apart();
        }
        Ok(Self { inner })
    }

    fn advance(&mut self, py: Python, seconds: f64, is_one_frame: bool) -> PyResult<Report> {
        threads::run(py, |watch| self.pass(seconds, is_one_frame, watch))?
    }

    fn record(&mut self, py: Python, frames: usize) -> PyResult<Tape> {
        let record = |scene: &mut tautcloth::Scene, observer: &dyn Fn() -> _| {
            scene.record_observed(frames, |_| observer())
        };
        threads::run(py, |watch| self.observed(watch, record))?.map(Tape)
    }

    /// The error of each path.
    fn check_gradient(
        &mut self,
        py: Python,
        frames: usize,
        paths: Vec<String>,
    ) -> PyResult<Vec<f64>> {
        let check = |scene: &mut tautcloth::Scene, observer: &dyn Fn() -> _| {
            scene.check_gradient_observed(frames, paths, observer)
        };
        Ok(threads::run(py, |watch| self.observed(watch, check))??
            .iter()
            .map(|it| it.error)
            .collect())
    }

    /// The time in s, the number of the frame, that of the last, and their length in s.
    fn clock(&self) -> (f64, usize, usize, f64) {
        (self.inner.simulation().time(), self.inner.frame(), self.inner.frames(), self.inner.dt())
    }

    fn names(&self) -> Vec<&str> {
        self.inner.objects().iter().map(|object| object.name()).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.inner.warnings()
    }

    fn parameters(&self) -> Vec<(String, f64)> {
        self.inner.simulation().parameters().into_iter().map(|it| (it.path, it.value)).collect()
    }

    fn parameter(&self, path: &str) -> PyResult<f64> {
        self.inner.simulation().parameter(path).or_raise()
    }

    fn set_parameter(&mut self, py: Python, path: &str, value: f64) -> PyResult<()> {
        threads::run(py, |_| self.inner.simulation_mut().set_parameter(path, value))?.or_raise()
    }

    fn checkpoint(&self) -> Vec<u8> {
        self.inner.checkpoint().to_bytes()
    }

    fn restore(&mut self, py: Python, checkpoint: &[u8]) -> PyResult<()> {
        threads::run(py, |_| self.inner.restore(&Checkpoint::from_bytes(checkpoint)?))?.or_raise()
    }

    fn contacts<'py>(&self, py: Python<'py>) -> Contacts<'py> {
        let contacts = self.inner.simulation().contacts();
        let each = |part: fn(&tautcloth::ContactForce) -> _| {
            rows(py, &Vec::from_iter(contacts.iter().map(part)), self.dimension())
        };
        let names =
            contacts.iter().map(|it| (it.objects[0].to_string(), it.objects[1].to_string()));
        (names.collect(), each(|it| it.position), each(|it| it.normal), each(|it| it.total()))
    }

    fn add(&mut self, energy: &Energy) -> PyResult<()> {
        self.inner.simulation_mut().add(energy.apart()).map(drop).or_raise()
    }

    fn terms(&self) -> Vec<String> {
        self.inner.simulation().term_names()
    }

    fn evaluate<'py>(&self, py: Python<'py>, term: Option<&str>) -> PyResult<Derivatives<'py>> {
        let evaluation = self.look(py, |sim| match term {
            Some(name) => sim.evaluate_term(name, Want::ALL),
            None => sim.evaluate(Want::ALL),
        })?;
        Ok(derivatives(py, evaluation))
    }

    fn step_matrix<'py>(&self, py: Python<'py>, dt: f64) -> PyResult<(usize, Entries<'py>)> {
        let matrix = self.look(py, |sim| sim.step_matrix(dt))?;
        Ok((matrix.order(), entries(py, matrix.triplets())))
    }

    fn check_derivatives(&self, py: Python) -> PyResult<String> {
        self.look(py, |sim| sim.check_derivatives().map(|report| report.to_string()))
    }

    fn shape(&self) -> (usize, usize) {
        (self.inner.simulation().nodes().len(), self.dimension())
    }
}

/// Advances some `scenes` side by side, each by its own `seconds`. Each gives its report or its exception.
#[pyfunction]
pub fn advance_all(
    py: Python,
    mut scenes: Vec<PyRefMut<Scene>>,
    seconds: Vec<f64>,
    is_one_frame: bool,
) -> PyResult<Vec<Py<PyAny>>> {
    let members = Vec::from_iter(scenes.iter_mut().map(|scene| &mut **scene).zip(seconds));
    let outcomes: Vec<_> = threads::run_in_pool(py, |watch| {
        let members = members.into_par_iter().with_max_len(1);
        members.map(|(scene, seconds)| scene.pass(seconds, is_one_frame, watch)).collect()
    })?;
    let object = |outcome: PyResult<Report>| match outcome {
        Ok(report) => Ok(Py::new(py, report)?.into_any()),
        Err(error) => Ok(error.into_value(py).into_any()),
    };
    outcomes.into_iter().map(object).collect()
}

#[pymethods]
impl Report {
    /// Whether every step met the tolerances.
    #[getter]
    fn converged(&self) -> bool {
        self.0.converged()
    }

    /// The number of steps.
    #[getter]
    fn steps(&self) -> usize {
        self.0.steps
    }

    /// How many of those were explicit.
    #[getter]
    fn explicit_steps(&self) -> usize {
        self.0.explicit_steps
    }

    /// The number of Newton iterations.
    #[getter]
    fn iterations(&self) -> usize {
        self.0.iterations
    }

    /// The number of Cholesky factorisations.
    #[getter]
    fn factorisations(&self) -> usize {
        self.0.factorisations
    }

    /// The sum of the steps' own errors, in m.
    #[getter]
    fn estimated_error(&self) -> f64 {
        self.0.estimated_error
    }

    /// The kinetic energy at the end, in J.
    #[getter]
    fn kinetic_energy(&self) -> f64 {
        self.0.kinetic_energy
    }

    /// The kinetic and the potential energy at the end, in J.
    #[getter]
    fn total_energy(&self) -> f64 {
        self.0.total_energy()
    }

    /// The time that the solver took, in s.
    #[getter]
    fn seconds(&self) -> f64 {
        self.0.timings.total.as_secs_f64()
    }

    fn __repr__(&self) -> String {
        format!("<Report {}>", self.0)
    }
}
