//! The linear system of a Newton iteration: the matrix, its factor, and solves over nodes.

use tautcloth_core::Vec3;
use tautcloth_sparse::{Cholesky, Error, SymmetricMatrix};

use crate::StepReport;
use crate::assembly::{Assembly, Unknowns};
use crate::report::timed;

/// A clamped matrix is positive semidefinite by construction, so only rounding can spoil a pivot. These
/// multiples of each node's largest diagonal entry are then added to its diagonal, in turn.
const SHIFTS: [f64; 6] = [0.0, 1e-15, 1e-14, 1e-12, 1e-10, 1e-8];

pub(crate) struct LinearSystem {
    matrix: SymmetricMatrix,
    cholesky: Cholesky,
    /// The assembled diagonal, before anything is added to it.
    diagonal: Vec<f64>,
    /// Which of [`SHIFTS`] is in use.
    level: usize,
    packed: Vec<f64>,
}

impl LinearSystem {
    /// A system for `assembly`: `old` if it has the right pattern, or else a newly analysed one.
    pub fn new(
        assembly: &Assembly,
        old: Option<Self>,
        log: &mut StepReport,
    ) -> Result<Self, Error> {
        let matrix = assembly.empty_matrix();
        if let Some(old) = old.filter(|old| old.matrix.has_pattern_of(&matrix)) {
            return Ok(old);
        }
        log.analyses += 1;
        let cholesky = timed(&mut log.timings.analysis, || Cholesky::analyse(&matrix))?;
        let zeros = vec![0.0; matrix.order()];
        Ok(Self { matrix, cholesky, diagonal: zeros.clone(), level: 0, packed: zeros })
    }

    /// Forgets the shift that earlier matrices needed.
    pub fn reset_shift(&mut self) {
        self.level = 0;
    }

    /// The shift in the factor, relative to [`stiffness`](Self::stiffness).
    pub fn shift(&self) -> f64 {
        SHIFTS[self.level]
    }

    /// The largest diagonal entry of `node`, in N/m.
    pub fn stiffness(&self, unknowns: &Unknowns, node: usize) -> f64 {
        self.diagonal[unknowns.of_node(node)].iter().copied().fold(0.0, f64::max)
    }

    pub fn assemble(&mut self, assembly: &Assembly) {
        assembly.fill(&mut self.matrix);
        for unknown in 0..self.diagonal.len() {
            self.diagonal[unknown] = *diagonal_entry(&mut self.matrix, unknown);
        }
    }

    /// Factorises with `support(node, stiffness)` added to the diagonal of each node, and says
    /// whether that succeeded.
    pub fn factorise(
        &mut self,
        unknowns: &Unknowns,
        support: impl Fn(usize, f64) -> f64,
        log: &mut StepReport,
    ) -> bool {
        (self.level..SHIFTS.len()).any(|level| self.factorise_at(level, unknowns, &support, log))
    }

    /// The same for a matrix that may be indefinite, with only the shift that rounding can need.
    pub fn factorise_if_definite(
        &mut self,
        unknowns: &Unknowns,
        support: impl Fn(usize, f64) -> f64,
        log: &mut StepReport,
    ) -> bool {
        self.factorise_at(self.level.max(1), unknowns, support, log)
    }

    fn factorise_at(
        &mut self,
        level: usize,
        unknowns: &Unknowns,
        support: impl Fn(usize, f64) -> f64,
        log: &mut StepReport,
    ) -> bool {
        self.level = level;
        for (unknown, (node, _)) in unknowns.coordinates().enumerate() {
            let stiffness = self.stiffness(unknowns, node);
            let added = support(node, stiffness) + self.shift() * stiffness;
            *diagonal_entry(&mut self.matrix, unknown) = self.diagonal[unknown] + added;
        }
        log.factorisations += 1;
        timed(&mut log.timings.factorisation, || self.cholesky.factorise(&self.matrix)).is_ok()
    }

    /// Replaces gradients by the moves that cancel them: `-H⁻¹ g`.
    pub fn cancel(
        &mut self,
        unknowns: &Unknowns,
        vectors: &mut [Vec3],
        log: &mut StepReport,
    ) -> Result<(), Error> {
        log.solves += 1;
        timed(&mut log.timings.solve, || {
            unknowns.pack(vectors, &mut self.packed);
            self.packed.iter_mut().for_each(|entry| *entry = -*entry);
            self.cholesky.solve(&mut self.packed)?;
            unknowns.unpack(&self.packed, vectors);
            Ok(())
        })
    }
}

/// In a lower triangle, each column starts with its diagonal entry.
fn diagonal_entry(matrix: &mut SymmetricMatrix, column: usize) -> &mut f64 {
    let start = matrix.column_starts()[column];
    &mut matrix.values_mut()[start]
}
