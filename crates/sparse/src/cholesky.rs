//! `A = L Lᵀ` for a matrix that is given entry by entry.

use std::fmt;
use std::sync::Arc;

use nalgebra_sparse::na::DMatrix;

use crate::blocks::Reader;
use crate::matrix::Pattern;
use crate::{BlockPattern, Error, Factor, Options, Precision, SymmetricMatrix};

/// A pivot whose square is less than this share of its diagonal entry may be only rounding.
const SMALL_PIVOT: f64 = 1e-6;
const ROUNDING: f64 = 2.0 * f64::EPSILON;

/// A solver for positive definite matrices of one pattern.
///
/// [`analyse`](Self::analyse) once, then [`factorise`](Self::factorise) and
/// [`solve`](Self::solve) as often as the values change. Those two reuse their storage. All run on
/// rayon's current pool, and give the same bits on any number of threads.
pub struct Cholesky {
    pattern: Arc<Pattern>,
    reader: Reader,
    factor: Factor,
}

impl Cholesky {
    /// Orders the rows of `matrix` and plans its factor. Only the pattern is read.
    pub fn analyse(matrix: &SymmetricMatrix) -> Result<Self, Error> {
        Self::analyse_with(matrix, Options::default())
    }

    /// Like [`analyse`](Self::analyse), with another backend or memory limit.
    pub fn analyse_with(matrix: &SymmetricMatrix, options: Options) -> Result<Self, Error> {
        let pattern = Arc::clone(&matrix.pattern);
        u32::try_from(pattern.rows.len()).map_err(|_| Error::TooLarge { order: matrix.order() })?;
        let blocks = BlockPattern::of(&pattern);
        let reader = Reader::new(&pattern, &blocks);
        let factor = Factor::analyse(blocks, options)?;
        Ok(Self { pattern, reader: reader.arranged(&factor.block_order()), factor })
    }

    /// Factorises `matrix`, which must have the analysed pattern. After a failure the solver can
    /// factorise again.
    pub fn factorise(&mut self, matrix: &SymmetricMatrix) -> Result<(), Error> {
        if self.pattern != matrix.pattern {
            self.factor.discard();
            return Err(Error::DifferentPattern);
        }
        self.factor.factorise(
            &|first, out| self.reader.read(&matrix.values, first, out),
            Precision::Double,
        )?;
        self.require_regular(matrix).inspect_err(|_| self.factor.discard())
    }

    /// Rounding leaves the last pivot of a singular matrix positive as often as not. A load on the row of a
    /// small pivot then gives a motion `x` whose energy `xᵀA x` is within the rounding of its diagonal part.
    fn require_regular(&self, matrix: &SymmetricMatrix) -> Result<(), Error> {
        let pivots = self.factor.pivots()?.into_iter().zip(self.factor.rows());
        let shares = pivots.map(|(pivot, &row)| (pivot * pivot / matrix.diagonal(row), row));
        let least = shares.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, row)) = least.filter(|&(share, _)| share < SMALL_PIVOT) else { return Ok(()) };
        let (mut motion, load) = (vec![0.0; matrix.order()], matrix.diagonal(row).sqrt());
        motion[row] = load;
        self.factor.solve(&mut motion, matrix.order())?;
        let diagonal_part: f64 =
            motion.iter().enumerate().map(|(row, x)| matrix.diagonal(row) * x * x).sum();
        if load * motion[row] > ROUNDING * diagonal_part {
            Ok(())
        } else {
            Err(Error::Singular { row })
        }
    }

    /// Replaces the right-hand side `b` in `vector` by the solution of `A x = b`. Threads may
    /// share one factor.
    pub fn solve(&self, vector: &mut [f64]) -> Result<(), Error> {
        self.solve_columns(vector, vector.len())
    }

    /// Solves for each column of `columns`, in place. That is faster than one by one, with the same
    /// result.
    pub fn solve_many(&self, columns: &mut DMatrix<f64>) -> Result<(), Error> {
        let length = columns.nrows();
        self.solve_columns(columns.as_mut_slice(), length)
    }

    fn solve_columns(&self, columns: &mut [f64], length: usize) -> Result<(), Error> {
        match columns.iter().position(|entry| !entry.is_finite()) {
            Some(at) => {
                Err(Error::NotFinite { row: at % length, column: at / length, value: columns[at] })
            }
            None => self.factor.solve(columns, length),
        }
    }

    /// The natural logarithm of the determinant of the matrix that was factorised.
    pub fn log_determinant(&self) -> Result<f64, Error> {
        Ok(self.factor.pivots()?.into_iter().fold(0.0, |sum, pivot| sum + 2.0 * pivot.ln()))
    }

    /// The rows in the order in which they are eliminated.
    pub fn elimination_order(&self) -> &[usize] {
        self.factor.rows()
    }

    /// How many numbers the factor stores, the padding of its dense blocks included.
    pub fn factor_entries(&self) -> usize {
        self.factor.entries()
    }

    /// The additions and multiplications of one factorisation, those on the zeros in its dense blocks
    /// included.
    pub fn flops(&self) -> f64 {
        self.factor.flops()
    }
}

impl fmt::Debug for Cholesky {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cholesky")
            .field("order", &self.pattern.order())
            .field("factor_entries", &self.factor_entries())
            .finish_non_exhaustive()
    }
}
