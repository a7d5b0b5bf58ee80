//! faer's own sparse Cholesky, with its default ordering and its own choice of method.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::LltError;
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, MatMut, Par, Side};

use crate::factor::require_memory;
use crate::{Block, BlockPattern, Blocks, Error, SymmetricMatrix};

/// faer's threads slow it on cloth, and make the bits depend on their number.
const SERIAL: Par = Par::Seq;

pub(crate) struct Supernodal {
    matrix: SymmetricMatrix,
    symbolic: SymbolicCholesky<usize>,
    factor: Vec<f64>,
    scratch: MemBuffer,
}

impl Supernodal {
    pub fn analyse(pattern: &BlockPattern, limit: u64) -> Result<Self, Error> {
        let too_large = || Error::TooLarge { order: pattern.order() };
        let matrix = pattern.matrix(&|_, out| out.fill(Block::default()));
        let ordering = SymmetricOrdering::Amd;
        let symbolic =
            factorize_symbolic_cholesky(view(&matrix), Side::Lower, ordering, Default::default())
                .map_err(|_| too_large())?;
        let need = symbolic.factorize_numeric_llt_scratch::<f64>(SERIAL, Default::default());
        require_memory((symbolic.len_val() + need.size_bytes() / size_of::<f64>()) as u64, limit)?;
        let scratch = MemBuffer::try_new(need).map_err(|_| too_large())?;
        let factor =
            bytemuck::allocation::try_zeroed_vec(symbolic.len_val()).map_err(|()| too_large())?;
        Ok(Self { matrix, symbolic, factor, scratch })
    }

    /// On failure it returns the row whose pivot is not positive.
    pub fn factorise(&mut self, pattern: &BlockPattern, blocks: Blocks) -> Result<(), usize> {
        pattern.fill(&mut self.matrix, blocks);
        let outcome = self.symbolic.factorize_numeric_llt(
            &mut self.factor,
            SparseColMatRef::new(view(&self.matrix), &self.matrix.values),
            Side::Lower,
            Default::default(),
            SERIAL,
            MemStack::new(&mut self.scratch),
            Default::default(),
        );
        let Err(LltError::NonPositivePivot { index }) = outcome else { return Ok(()) };
        // On its simplicial path faer counts pivots from 1.
        let simplicial = matches!(self.symbolic.raw(), SymbolicCholeskyRaw::Simplicial(_));
        Err(self.rows()[index - usize::from(simplicial)])
    }

    /// Solves for the vectors that lie end to end in `columns`, if there is memory to.
    pub fn solve(&self, columns: &mut [f64]) -> Option<()> {
        let need = self.symbolic.solve_in_place_scratch::<f64>(1, SERIAL);
        let mut scratch = MemBuffer::try_new(need).ok()?;
        for column in columns.chunks_exact_mut(self.matrix.order().max(1)) {
            LltRef::new(&self.symbolic, &self.factor).solve_in_place_with_conj(
                Conj::No,
                MatMut::from_column_major_slice_mut(column, self.matrix.order(), 1),
                SERIAL,
                MemStack::new(&mut scratch),
            );
        }
        Some(())
    }

    /// The diagonal of the factor.
    pub fn pivots(&self) -> Vec<f64> {
        self.columns().into_iter().map(|(start, _)| self.factor[start]).collect()
    }

    pub fn rows(&self) -> &[usize] {
        self.symbolic.perm().map_or(&[], |permutation| permutation.arrays().0)
    }

    pub fn entries(&self) -> usize {
        self.factor.len()
    }

    pub fn flops(&self) -> f64 {
        self.columns().into_iter().fold(0.0, |sum, (_, length)| sum + (length as f64).powi(2))
    }

    /// For each column of the factor, where its diagonal entry is stored, and its length from there.
    fn columns(&self) -> Vec<(usize, usize)> {
        match self.symbolic.raw() {
            SymbolicCholeskyRaw::Simplicial(factor) => {
                factor.col_ptr().windows(2).map(|span| (span[0], span[1] - span[0])).collect()
            }
            SymbolicCholeskyRaw::Supernodal(factor) => {
                let columns = (0..factor.n_supernodes()).flat_map(|node| {
                    let width = factor.supernode_end()[node] - factor.supernode_begin()[node];
                    let height = width + factor.supernode(node).pattern().len();
                    let start = factor.col_ptr_for_val()[node];
                    (0..width).map(move |column| (start + column * (height + 1), height - column))
                });
                columns.collect()
            }
        }
    }
}

fn view(matrix: &SymmetricMatrix) -> SymbolicSparseColMatRef<'_, usize> {
    let (order, pattern) = (matrix.order(), &matrix.pattern);
    SymbolicSparseColMatRef::new_checked(order, order, &pattern.column_starts, None, &pattern.rows)
}
