//! What can be wrong with a matrix or a solve. Rows and columns count from 0, as the caller gave
//! them.

use std::fmt;
use std::path::PathBuf;

/// A fault in a sparse matrix or its use.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An entry lies outside the matrix.
    #[error("entry ({row}, {column}) is outside a matrix of order {order}; indices count from 0")]
    #[non_exhaustive]
    OutOfRange {
        /// The entry's row.
        row: usize,
        /// Its column.
        column: usize,
        /// The number of rows of the matrix.
        order: usize,
    },
    /// An entry of a matrix or of a right-hand side is NaN or infinite.
    #[error("entry ({row}, {column}) is {value}; every entry must be finite")]
    #[non_exhaustive]
    NotFinite {
        /// The entry's row.
        row: usize,
        /// Its column.
        column: usize,
        /// Its value.
        value: f64,
    },
    /// The matrix differs from its transpose by more than rounding.
    #[error(
        "entry ({row}, {column}) is {lower:?} but ({column}, {row}) is {upper:?}, counted from 0; \
         give both triangles of a symmetric matrix"
    )]
    #[non_exhaustive]
    NotSymmetric {
        /// The row of the entry below the diagonal.
        row: usize,
        /// Its column.
        column: usize,
        /// Its value.
        lower: f64,
        /// The value across the diagonal.
        upper: f64,
    },
    /// The factorisation met a pivot that is not positive.
    #[error(
        "the matrix is not positive definite: the pivot of row {row} is not positive; \
         hold its free motions or raise its diagonal"
    )]
    #[non_exhaustive]
    NotPositiveDefinite {
        /// The row of that pivot.
        row: usize,
    },
    /// Every pivot is positive, but one only by rounding.
    #[error(
        "the matrix is singular, to rounding: nothing holds a motion that includes row {row}; hold its free motions or raise its diagonal"
    )]
    #[non_exhaustive]
    Singular {
        /// The row of that pivot.
        row: usize,
    },

    /// An entry of a lower triangle is not in it.
    #[error(
        "entry ({row}, {column}) is above the diagonal; give only the lower triangle, or use `from_triplets`"
    )]
    #[non_exhaustive]
    AboveDiagonal {
        /// The entry's row.
        row: usize,
        /// Its column.
        column: usize,
    },

    /// The matrix does not have the pattern that was analysed.
    #[error("the matrix does not have the pattern that was analysed; analyse it first")]
    DifferentPattern,
    /// There is no factor to solve with.
    #[error("there is no factor to solve with; factorise a positive definite matrix first")]
    NotFactorised,
    /// A vector does not fit the matrix.
    #[error("the vector has {length} entries, but must have {order}, one for each row")]
    #[non_exhaustive]
    WrongLength {
        /// The length of the vector.
        length: usize,
        /// The number of rows of the matrix.
        order: usize,
    },
    /// The matrix or its factor does not fit the index type or the memory.
    #[error("a matrix of order {order} is too large to store or factorise; use a smaller one")]
    #[non_exhaustive]
    TooLarge {
        /// The number of rows of the matrix.
        order: usize,
    },
    /// The factor and its workspace would pass the memory limit.
    #[error(
        "the factor needs {bytes} bytes, over the limit of {limit}; raise it, or use a smaller matrix"
    )]
    #[non_exhaustive]
    OverMemoryLimit {
        /// What it needs.
        bytes: u64,
        /// What it may have.
        limit: u64,
    },
    /// The matrix is not square.
    #[error("the matrix has {rows} rows and {columns} columns, but must be square")]
    #[non_exhaustive]
    NotSquare {
        /// Its number of rows.
        rows: usize,
        /// Its number of columns.
        columns: usize,
    },
    /// A line of a file is malformed, or past a limit.
    #[error("{file}, line {line}: {problem}")]
    #[non_exhaustive]
    Syntax {
        /// The name of the file.
        file: String,
        /// The number of the line, from 1.
        line: usize,
        /// What is wrong, and the remedy.
        problem: String,
    },

    /// A file could not be opened, read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    #[non_exhaustive]
    File {
        /// `"read"` or `"write"`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
