//! `A = L Lᵀ` by the multifrontal method (Duff and Reid), in a nested-dissection order.
//!
//! Each front gathers its entries of `A` and what its children pass up, eliminates its own columns
//! as a dense block, and passes the rest up. Separate subtrees are independent.

mod dense;
mod graph;
mod ordering;
mod plan;
mod store;
mod substitute;
mod tree;

use std::fmt;
use std::sync::Arc;

use nalgebra_sparse::na::DMatrix;
use rayon::prelude::*;

use crate::matrix::{Pattern, require_length};
use crate::{Error, SymmetricMatrix};
use graph::Graph;
use plan::Plan;
use store::Store;

/// The memory that [`Cholesky::analyse`] lets a factor and its workspace take, in bytes: 16 GiB.
pub const DEFAULT_MEMORY_LIMIT: u64 = 16 << 30;

/// A solver for positive definite matrices of one pattern.
///
/// [`analyse`](Self::analyse) once, then [`factorise`](Self::factorise) and
/// [`solve`](Self::solve) as often as the values change. Those two reuse their storage, run on
/// rayon's current pool, and give the same bits on any number of threads.
pub struct Cholesky {
    pattern: Arc<Pattern>,
    plan: Plan,
    /// One for each task of the plan.
    stores: Vec<Store>,
    factorised: bool,
}

impl Cholesky {
    /// Orders the rows of `matrix` and plans its factor. Only the pattern is read.
    pub fn analyse(matrix: &SymmetricMatrix) -> Result<Self, Error> {
        Self::analyse_within(matrix, DEFAULT_MEMORY_LIMIT)
    }

    /// Like [`analyse`](Self::analyse), with another `limit` in bytes on the factor and its
    /// workspace. One that would pass it is refused before it is allocated.
    pub fn analyse_within(matrix: &SymmetricMatrix, limit: u64) -> Result<Self, Error> {
        let pattern = Arc::clone(&matrix.pattern);
        let too_large = || Error::TooLarge { order: matrix.order() };
        let graph = Graph::of(&pattern);
        let sequence = ordering::nested_dissection(&graph).ok_or_else(too_large)?;
        let mut plan = Plan::new(&graph, &tree::branches(&graph, &sequence));
        let bytes = plan.storage().saturating_mul(size_of::<f64>() as u64);
        if bytes > limit {
            return Err(Error::OverMemoryLimit { bytes, limit });
        }
        let longest =
            plan.fronts.iter().map(|front| front.panel.len()).fold(pattern.rows.len(), usize::max);
        u32::try_from(longest).map_err(|_| too_large())?;
        plan.wire(&pattern);
        let stores =
            plan.tasks.iter().map(Store::new).collect::<Option<_>>().ok_or_else(too_large)?;
        Ok(Self { pattern, plan, stores, factorised: false })
    }

    /// Factorises `matrix`, which must have the analysed pattern. After a failure the solver can
    /// factorise again.
    pub fn factorise(&mut self, matrix: &SymmetricMatrix) -> Result<(), Error> {
        self.factorised = false;
        if self.pattern != matrix.pattern {
            return Err(Error::DifferentPattern);
        }
        let Self { plan, stores, .. } = self;
        let failure = in_pool(plan, || {
            plan.waves.iter().find_map(|wave| {
                let (earlier, now) = stores[..wave.end].split_at_mut(wave.start);
                let tasks = now.par_iter_mut().zip(wave.clone()).with_max_len(1);
                tasks
                    .filter_map(|(store, task)| {
                        store.factorise(plan, task, earlier, matrix.values()).err()
                    })
                    .min()
            })
        });
        if let Some(place) = failure {
            return Err(Error::NotPositiveDefinite { row: plan.rows[place] });
        }
        self.factorised = true;
        Ok(())
    }

    /// Replaces the right-hand side `b` in `vector` by the solution of `A x = b`.
    pub fn solve(&mut self, vector: &mut [f64]) -> Result<(), Error> {
        require_length(vector, self.plan.rows.len())?;
        self.require_factor()?;
        let Self { plan, stores, .. } = self;
        in_pool(plan, || {
            for wave in &plan.waves {
                let (earlier, now) = stores[..wave.end].split_at_mut(wave.start);
                let tasks = now.par_iter_mut().zip(wave.clone());
                tasks.for_each(|(store, task)| store.forward(plan, task, earlier, vector));
            }
            for wave in plan.waves.iter().rev() {
                let (now, later) = stores[wave.start..].split_at_mut(wave.len());
                now.par_iter_mut()
                    .zip(wave.clone())
                    .for_each(|(store, task)| store.backward(plan, task, later));
            }
        });
        for front in &plan.fronts {
            let solved = &stores[front.task].vectors[front.vector.clone()][..front.size.own];
            plan.rows[front.first..]
                .iter()
                .zip(solved)
                .for_each(|(&row, &entry)| vector[row] = entry);
        }
        Ok(())
    }

    /// Solves for each column of `columns`, in place.
    pub fn solve_many(&mut self, columns: &mut DMatrix<f64>) -> Result<(), Error> {
        let (length, order) = (columns.nrows(), self.plan.rows.len());
        if length != order {
            return Err(Error::WrongLength { length, order });
        }
        self.require_factor()?;
        columns
            .as_mut_slice()
            .chunks_exact_mut(order.max(1))
            .try_for_each(|column| self.solve(column))
    }

    /// The natural logarithm of the determinant of the matrix that was factorised.
    pub fn log_determinant(&self) -> Result<f64, Error> {
        self.require_factor()?;
        let pivots = self.plan.fronts.iter().flat_map(|front| {
            self.stores[front.task].panels[front.panel.clone()]
                .iter()
                .step_by(front.size.height() + 1)
        });
        Ok(pivots.fold(0.0, |sum, pivot| sum + 2.0 * pivot.ln()))
    }

    /// How many numbers the factor stores, the padding of its dense blocks included.
    pub fn factor_entries(&self) -> usize {
        self.plan.tasks.iter().map(|task| task.panels).sum()
    }

    /// The additions and multiplications of one factorisation, those on padding included.
    pub fn flops(&self) -> f64 {
        self.plan.fronts.iter().fold(0.0, |sum, front| sum + front.size.flops())
    }

    fn require_factor(&self) -> Result<(), Error> {
        if self.factorised { Ok(()) } else { Err(Error::NotFactorised) }
    }
}

/// Hands all the waves to the pool at once. From outside it, each would wait for a thread to wake.
fn in_pool<T: Send>(plan: &Plan, work: impl FnOnce() -> T + Send) -> T {
    if plan.tasks.len() > 1 { rayon::scope(|_| work()) } else { work() }
}

impl fmt::Debug for Cholesky {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cholesky")
            .field("order", &self.plan.rows.len())
            .field("factor_entries", &self.factor_entries())
            .finish_non_exhaustive()
    }
}
