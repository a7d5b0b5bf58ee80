//! Between vectors and NumPy's arrays. Arrays are always copied, so none can outlive or alter a simulation.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use tautcloth::{Evaluation, Triplet, Vec3};

use crate::errors::bad_input;

pub type Rows<'py> = Bound<'py, PyArray2<f64>>;
pub type Column<'py, T = f64> = Bound<'py, PyArray1<T>>;

/// The rows, the columns and the values of a sparse matrix.
pub type Entries<'py> = (Column<'py, usize>, Column<'py, usize>, Column<'py>);

/// The value, the gradient and the Hessian of an energy.
pub type Derivatives<'py> = (f64, Column<'py>, Entries<'py>);

/// The first `dimension` coordinates of some `vectors`.
pub fn rows<'py>(py: Python<'py>, vectors: &[Vec3], dimension: usize) -> Rows<'py> {
    Array2::from_shape_fn((vectors.len(), dimension), |(row, axis)| vectors[row][axis])
        .into_pyarray(py)
}

/// The rows of an `array` that is called by a `name`, and must have this `shape`.
pub fn vectors(
    array: &PyReadonlyArray2<f64>,
    name: &str,
    shape: [usize; 2],
) -> PyResult<Vec<Vec3>> {
    let (array, [count, dimension]) = (array.as_array(), shape);
    if array.dim() != (count, dimension) {
        let given = array.dim();
        return Err(bad_input(format!(
            "{name} has the shape {given:?}, but must have ({count}, {dimension})"
        )));
    }
    let vector = |row| Vec3::from_fn(|axis, _| array.get((row, axis)).copied().unwrap_or(0.0));
    Ok((0..count).map(vector).collect())
}

pub fn entries(py: Python, triplets: impl IntoIterator<Item = Triplet>) -> Entries {
    let (rows, columns, values): (Vec<_>, Vec<_>, Vec<_>) = triplets.into_iter().collect();
    (rows.into_pyarray(py), columns.into_pyarray(py), values.into_pyarray(py))
}

pub fn derivatives(
    py: Python,
    Evaluation { value, gradient, hessian, .. }: Evaluation,
) -> Derivatives {
    let gradient = PyArray1::from_slice(py, gradient.unwrap_or_default().as_slice());
    (value.unwrap_or_default(), gradient, entries(py, hessian.unwrap_or_default()))
}
