//! `A = L Lᵀ` by faer's supernodal method, in a nested-dissection order.

use std::fmt;
use std::sync::Arc;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::LltError;
use faer::perm::PermRef;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, MatMut, Par, Side};

use crate::matrix::{Pattern, require_length};
use crate::ordering::nested_dissection;
use crate::{Error, SymmetricMatrix};

/// faer's threads gain nothing on these matrices, and make the bits depend on their number.
const SERIAL: Par = Par::Seq;

/// A solver for positive definite matrices of one pattern.
///
/// [`analyse`](Self::analyse) once, then [`factorise`](Self::factorise) and
/// [`solve`](Self::solve) as often as the values change; those two reuse their storage.
pub struct Cholesky {
    pattern: Arc<Pattern>,
    /// For each place in the order of elimination, the caller's row.
    rows: Vec<usize>,
    symbolic: SymbolicCholesky<usize>,
    factor: Vec<f64>,
    factorised: bool,
    workspace: MemBuffer,
}

impl Cholesky {
    /// Orders the rows of `matrix` and plans its factor. Only the pattern is read.
    pub fn analyse(matrix: &SymmetricMatrix) -> Result<Self, Error> {
        let pattern = Arc::clone(&matrix.pattern);
        let order = pattern.order();
        let rows = nested_dissection(&pattern)?;
        let mut places = vec![0; order];
        for (place, &row) in rows.iter().enumerate() {
            places[row] = place;
        }
        let ordering = SymmetricOrdering::Custom(PermRef::new_checked(&rows, &places, order));
        let parameters = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
            ..Default::default()
        };
        let symbolic =
            factorize_symbolic_cholesky(view(&pattern), Side::Lower, ordering, parameters)
                .map_err(|_| Error::TooLarge { order })?;

        let need = (symbolic.factorize_numeric_llt_scratch::<f64>(SERIAL, Default::default()))
            .or(symbolic.solve_in_place_scratch::<f64>(1, SERIAL));
        let workspace = MemBuffer::try_new(need).map_err(|_| Error::TooLarge { order })?;
        let mut factor = Vec::new();
        factor.try_reserve_exact(symbolic.len_val()).map_err(|_| Error::TooLarge { order })?;
        factor.resize(symbolic.len_val(), 0.0);
        Ok(Self { pattern, rows, symbolic, factor, factorised: false, workspace })
    }

    /// Factorises `matrix`, which must have the analysed pattern. After a failure the solver can
    /// factorise again.
    pub fn factorise(&mut self, matrix: &SymmetricMatrix) -> Result<(), Error> {
        self.factorised = false;
        if self.pattern != matrix.pattern {
            return Err(Error::DifferentPattern);
        }
        let outcome = self.symbolic.factorize_numeric_llt(
            &mut self.factor,
            SparseColMatRef::new(view(&self.pattern), matrix.values()),
            Side::Lower,
            Default::default(),
            SERIAL,
            MemStack::new(&mut self.workspace),
            Default::default(),
        );
        if let Err(LltError::NonPositivePivot { index }) = outcome {
            // faer falls back on its simplicial method for a diagonal matrix, and there it counts
            // pivots from 1.
            let simplicial = matches!(self.symbolic.raw(), SymbolicCholeskyRaw::Simplicial(_));
            let row = self.rows[index - usize::from(simplicial)];
            return Err(Error::NotPositiveDefinite { row });
        }
        self.factorised = true;
        Ok(())
    }

    /// Replaces the right-hand side `b` in `vector` by the solution of `A x = b`.
    pub fn solve(&mut self, vector: &mut [f64]) -> Result<(), Error> {
        require_length(vector, self.rows.len())?;
        if !self.factorised {
            return Err(Error::NotFactorised);
        }
        LltRef::new(&self.symbolic, &self.factor).solve_in_place_with_conj(
            Conj::No,
            MatMut::from_column_major_slice_mut(vector, self.rows.len(), 1),
            SERIAL,
            MemStack::new(&mut self.workspace),
        );
        Ok(())
    }

    /// How many numbers the factor stores, the padding of its dense blocks included.
    pub fn factor_entries(&self) -> usize {
        self.factor.len()
    }
}

impl fmt::Debug for Cholesky {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cholesky")
            .field("order", &self.rows.len())
            .field("factor_entries", &self.factor_entries())
            .finish_non_exhaustive()
    }
}

fn view(pattern: &Pattern) -> SymbolicSparseColMatRef<'_, usize> {
    let order = pattern.order();
    SymbolicSparseColMatRef::new_checked(order, order, &pattern.column_starts, None, &pattern.rows)
}
