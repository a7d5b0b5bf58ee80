//! An energy that is written in Python, as a term.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use numpy::ndarray::Array3;
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use tautcloth::{Mat3, Nodes, Output, Point, Pose, Term, Vec3, Want};

use crate::arrays::{Derivatives, derivatives, vectors};
use crate::errors::OrRaise;
use crate::threads;

#[pyclass(frozen, module = "tautcloth._native")]
#[derive(Clone)]
pub struct Energy {
    name: String,
    arity: usize,
    nodes: Arc<[usize]>,
    /// From the order of a derivative, the positions, and the first and the end of their elements, to that derivative's numbers.
    function: Arc<Py<PyAny>>,
    /// The first exception that it has raised since that was last taken. The solver sees only NaN.
    fault: Arc<Mutex<Option<PyErr>>>,
}

impl Energy {
    pub fn has_fault(&self) -> bool {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    pub fn raise(&self) -> PyResult<()> {
        let fault = self.fault.lock().unwrap_or_else(PoisonError::into_inner).take();
        fault.map_or(Ok(()), Err)
    }

    /// The same energy, whose exceptions are its own.
    pub fn apart(&self) -> Self {
        Self { fault: Arc::default(), ..self.clone() }
    }

    /// The numbers of a derivative of this `order` for some `elements`, or none if that raises.
    fn call(&self, order: usize, pose: &Pose, elements: &Range<usize>) -> Vec<f64> {
        let shape = (elements.len(), self.arity, pose.nodes().dimension());
        let positions = Array3::from_shape_fn(shape, |(element, corner, axis)| {
            pose.position(Point::Node(self.nodes[(elements.start + element) * self.arity + corner]))
                [axis]
        });
        let numbers = Python::attach(|py| {
            let result = self.function.bind(py).call1((
                order,
                positions.into_pyarray(py),
                elements.start,
                elements.end,
            ))?;
            Ok(result.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
        });
        numbers.unwrap_or_else(|error: PyErr| {
            self.fault.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            Vec::new()
        })
    }

    /// Does some `work` on nodes at these `positions`.
    fn at<T: Send>(
        &self,
        positions: PyReadonlyArray2<f64>,
        work: impl FnOnce(&Self, &Nodes) -> Result<T, tautcloth::ModelError> + Send,
    ) -> PyResult<T> {
        let (count, given) = positions.as_array().dim();
        let (mut nodes, own) =
            (if given == 2 { Nodes::planar() } else { Nodes::new() }, self.apart());
        for position in vectors(&positions, "positions", [count, nodes.dimension()])? {
            nodes.add(position, 1.0).or_raise()?;
        }
        let result = threads::run(positions.py(), |_| work(&own, &nodes))?;
        own.raise().and_then(|()| result.or_raise())
    }
}

#[pymethods]
impl Energy {
    #[new]
    fn new(name: String, nodes: PyReadonlyArray2<usize>, function: Py<PyAny>) -> Self {
        let (nodes, function) = (nodes.as_array(), function.into());
        Self {
            name,
            arity: nodes.ncols(),
            nodes: nodes.iter().copied().collect(),
            function,
            fault: Arc::default(),
        }
    }

    #[pyo3(name = "evaluate")]
    fn evaluate_at<'py>(
        &self,
        py: Python<'py>,
        positions: PyReadonlyArray2<f64>,
    ) -> PyResult<Derivatives<'py>> {
        Ok(derivatives(
            py,
            self.at(positions, |term, nodes| tautcloth::evaluate(term, nodes, Want::ALL))?,
        ))
    }

    fn check_derivatives(&self, positions: PyReadonlyArray2<f64>) -> PyResult<String> {
        Ok(self.at(positions, |term, nodes| tautcloth::check_derivatives(term, nodes))?.to_string())
    }
}

impl Term for Energy {
    fn name(&self) -> &str {
        &self.name
    }

    fn arity(&self) -> usize {
        self.arity
    }

    fn element_count(&self, _: &Nodes) -> usize {
        self.nodes.len() / self.arity.max(1)
    }

    fn stencil(&self, element: usize, points: &mut [Point]) {
        points
            .iter_mut()
            .zip(&self.nodes[element * self.arity..])
            .for_each(|(point, &node)| *point = Point::Node(node));
    }

    fn evaluate(&self, pose: &Pose, elements: Range<usize>, output: Output) {
        let (arity, dimension) = (self.arity, pose.nodes().dimension());
        let derivative = |order| {
            let numbers =
                if self.has_fault() { Vec::new() } else { self.call(order, pose, &elements) };
            move |at: usize| numbers.get(at).copied().unwrap_or(f64::NAN)
        };
        if let Some(values) = output.values {
            let number = derivative(0);
            values.iter_mut().enumerate().for_each(|(at, value)| *value = number(at));
        }
        if let Some(gradients) = output.gradients {
            let number = derivative(1);
            for (at, gradient) in gradients.iter_mut().enumerate() {
                *gradient = Vec3::from_fn(|axis, _| {
                    if axis < dimension { number(at * dimension + axis) } else { 0.0 }
                });
            }
        }
        if let Some(hessians) = output.hessians {
            let number = derivative(2);
            for (at, block) in hessians.iter_mut().enumerate() {
                let place = |row, column| {
                    ((at / arity * dimension + row) * arity + at % arity) * dimension + column
                };
                *block = Mat3::from_fn(|row, column| {
                    if row.max(column) < dimension { number(place(row, column)) } else { 0.0 }
                });
            }
        }
    }

    fn mutability(&self) -> tautcloth::Mutability {
        tautcloth::Mutability::Nothing
    }

    fn reads_velocity(&self, _: &Pose) -> bool {
        false
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }
}
