//! Hands a matrix to other libraries and programs.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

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

    /// Writes the Matrix Market form `coordinate real symmetric`: the lower triangle, counted
    /// from 1, with digits that read back to the same bits.
    pub fn write_matrix_market(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = BufWriter::new(writer);
        writeln!(writer, "%%MatrixMarket matrix coordinate real symmetric")?;
        writeln!(writer, "{0} {0} {1}", self.order(), self.stored_entries())?;
        for (row, column, value) in self.lower_triplets() {
            writeln!(writer, "{} {} {value:e}", row + 1, column + 1)?;
        }
        writer.flush()
    }

    /// Writes a Matrix Market file; see [`write_matrix_market`](Self::write_matrix_market).
    pub fn save_matrix_market(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        (File::create(path).and_then(|file| self.write_matrix_market(file)))
            .map_err(|source| Error::Write { path: path.into(), source })
    }
}
