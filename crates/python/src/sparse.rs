//! The sparse Cholesky solver.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use tautcloth::nalgebra::DMatrix;
use tautcloth::sparse::{self, SymmetricMatrix};

use crate::arrays::Column;
use crate::errors::OrRaise;
use crate::threads;

#[derive(FromPyObject)]
struct Matrix<'py>(
    usize,
    PyReadonlyArray1<'py, usize>,
    PyReadonlyArray1<'py, usize>,
    PyReadonlyArray1<'py, f64>,
);

#[pyclass(module = "tautcloth._native")]
pub struct Cholesky(sparse::Cholesky);

impl Matrix<'_> {
    fn symmetric(&self) -> PyResult<SymmetricMatrix> {
        let (rows, columns, values) = (self.1.as_array(), self.2.as_array(), self.3.as_array());
        let triplets = rows
            .iter()
            .zip(columns)
            .zip(values)
            .map(|((&row, &column), &value)| (row, column, value));
        SymmetricMatrix::from_triplets(self.0, triplets).or_raise()
    }
}

#[pymethods]
impl Cholesky {
    #[new]
    fn new(py: Python, matrix: Matrix) -> PyResult<Self> {
        let matrix = matrix.symmetric()?;
        let factor = threads::run(py, |_| {
            let mut factor = sparse::Cholesky::analyse(&matrix)?;
            factor.factorise(&matrix).map(|()| Self(factor))
        })?;
        factor.or_raise()
    }

    fn factorise(&mut self, py: Python, matrix: Matrix) -> PyResult<()> {
        let matrix = matrix.symmetric()?;
        threads::run(py, |_| self.0.factorise(&matrix))?.or_raise()
    }

    /// Solves for some `columns`, one after another, of so many `rows`.
    fn solve<'py>(
        &self,
        py: Python<'py>,
        columns: PyReadonlyArray1<f64>,
        rows: usize,
    ) -> PyResult<Column<'py>> {
        let columns = columns.as_array();
        let mut all = DMatrix::from_iterator(
            rows,
            columns.len().checked_div(rows).unwrap_or(0),
            columns.iter().copied(),
        );
        threads::run(py, |_| self.0.solve_many(&mut all))?.or_raise()?;
        Ok(Vec::from(all.data).into_pyarray(py))
    }

    fn log_determinant(&self) -> PyResult<f64> {
        self.0.log_determinant().or_raise()
    }
}
