//! Exchanges matrices with other libraries.

use nalgebra_sparse::{CooMatrix, CscMatrix};
use sprs::{CsMat, TriMat};

use crate::{Error, SymmetricMatrix};

impl SymmetricMatrix {
    /// Both triangles as an nalgebra-sparse matrix.
    pub fn to_nalgebra(&self) -> CscMatrix<f64> {
        let mut entries = CooMatrix::new(self.order(), self.order());
        self.triplets().for_each(|(row, column, value)| entries.push(row, column, value));
        CscMatrix::from(&entries)
    }

    /// Both triangles as a sprs matrix in compressed columns.
    pub fn to_sprs(&self) -> CsMat<f64> {
        let mut entries = TriMat::new((self.order(), self.order()));
        self.triplets().for_each(|(row, column, value)| entries.add_triplet(row, column, value));
        entries.to_csc()
    }

    /// The matrix of an nalgebra-sparse one that holds both triangles.
    pub fn from_nalgebra(matrix: &CscMatrix<f64>) -> Result<Self, Error> {
        let entries = matrix.triplet_iter().map(|(row, column, &value)| (row, column, value));
        Self::from_triplets(order_of(matrix.nrows(), matrix.ncols())?, entries)
    }

    /// The matrix of a sprs one, in either storage, that holds both triangles.
    pub fn from_sprs(matrix: &CsMat<f64>) -> Result<Self, Error> {
        let entries = matrix.iter().map(|(&value, (row, column))| (row, column, value));
        Self::from_triplets(order_of(matrix.rows(), matrix.cols())?, entries)
    }
}

pub(crate) fn order_of(rows: usize, columns: usize) -> Result<usize, Error> {
    if rows == columns { Ok(rows) } else { Err(Error::NotSquare { rows, columns }) }
}
