//! The linear solver of Newton's method: a trait, and the sparse Cholesky factorisation of an assembly.

use std::sync::Arc;

use tautcloth_core::{DofVector, Safeguard, SafeguardLog};
use tautcloth_sparse::{Factor, Options, Precision};

use crate::assembly::{Assembly, Unknowns};
use crate::objective::Hessian;
use crate::report::timed;
use crate::{Error, ROUNDING, StepReport};

/// A factor of more entries than this leaves the cache, so a solve takes as long as reading it, and a factorisation as long as
/// many solves.
const LARGE_FACTOR: usize = 1 << 19;

/// A factor that is rounded to single precision gives Newton's direction to about 1e-3, up to this ratio of each node's stiffness
/// to its inertia.
const SINGLE_PRECISION_CONTRAST: f64 = 3e8;

/// Factorises matrices of type `M`, and solves with the last factor.
pub(crate) trait LinearSolver<M>: Send {
    /// Factorises `matrix` with `damping` times its inertia added. Returns false if that is not positive definite.
    fn factorise(&mut self, matrix: &mut M, kind: Hessian, damping: f64) -> Result<bool, Error>;

    /// Replaces a gradient `g` by the move `-H⁻¹ g`. The move is not finite if there is no factor.
    fn solve(&mut self, vector: &mut DofVector);

    /// Whether a factorisation costs so much more than a solve that an old factor is worth trying.
    fn is_costly(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub(crate) struct SparseCholesky {
    pub options: Options,
    pub safeguards: Arc<SafeguardLog>,
    /// The counts and times since they were last taken.
    pub work: StepReport,
    factor: Option<Factor>,
    unknowns: Arc<Unknowns>,
    packed: Vec<f64>,
    /// The parts `c w wᵀ` that updates of rank one take from the inverse, as `c` and `w`.
    updates: Vec<(f64, DofVector)>,
}

impl SparseCholesky {
    /// Makes the symbolic analysis fit the pattern of the `assembly`, which contact may have added to.
    fn analyse(&mut self, assembly: &mut Assembly) -> Result<(), Error> {
        let matrix = assembly.matrix_mut();
        let (was_growing, has_grown) = matrix.pattern.grow();
        let (pattern, is_new) =
            (&matrix.pattern.blocks, !Arc::ptr_eq(&self.unknowns, &matrix.unknowns));
        let (factor, is_reordered) = match self.factor.take() {
            Some(mut factor) if was_growing && !is_new => {
                self.work.analyses += usize::from(has_grown && factor.grow(pattern.clone())?);
                (factor, has_grown)
            }
            Some(factor) if factor.suits(pattern, self.options) => (factor, is_new),
            old => {
                self.work.analyses += 1;
                (Factor::replace(old, pattern.clone(), self.options)?, true)
            }
        };
        matrix.arrange(is_reordered.then(|| factor.block_order()).as_deref());
        (self.factor, self.unknowns) = (Some(factor), Arc::clone(&matrix.unknowns));
        self.packed.resize(self.unknowns.len(), 0.0);
        Ok(())
    }

    /// Adds the parts of rank one to the factorised matrix, by the formula of Sherman and Morrison.
    fn update(&mut self, assembly: &Assembly) {
        self.updates.clear();
        for (stiffness, slope) in &assembly.rank_ones {
            let mut way = slope.clone();
            self.solve(&mut way);
            self.updates.push((stiffness / (1.0 - stiffness * slope.dot(&way)), way));
        }
    }

    /// Single precision halves what a solve reads, where it keeps enough digits and its range has room to spare.
    fn precision(&self, assembly: &Assembly) -> Precision {
        let range = f64::from(f32::MIN_POSITIVE / f32::EPSILON)..f64::from(f32::MAX * f32::EPSILON);
        let mut nodes = self
            .unknowns
            .loose
            .iter()
            .map(|loose| &assembly.matrix().diagonal[loose.node as usize]);
        let is_enough = self.is_costly()
            && nodes.all(|node| {
                node.stiffness <= SINGLE_PRECISION_CONTRAST * node.inertia
                    && range.contains(&node.stiffness)
            });
        if is_enough { Precision::Single } else { Precision::Double }
    }
}

impl LinearSolver<Assembly> for SparseCholesky {
    /// Only rounding can spoil a pivot of a projected Hessian. Its diagonal is then shifted by a growing share of each node's
    /// stiffness, up to half the digits. An exact Hessian gets only the least shift, since its failure is an answer.
    fn factorise(
        &mut self,
        assembly: &mut Assembly,
        kind: Hessian,
        damping: f64,
    ) -> Result<bool, Error> {
        let began = std::time::Instant::now();
        self.analyse(assembly)?;
        self.work.timings.analysis += began.elapsed();
        let (precision, least) = (self.precision(assembly), 4.0 * f64::EPSILON);
        let mut shift =
            assembly.matrix().shift.max(if kind == Hessian::Exact { least } else { 0.0 });
        while shift < f64::EPSILON.sqrt() {
            assembly.matrix_mut().shift = shift;
            self.work.factorisations += 1;
            let factorise = |factor: &mut Factor| {
                factor.factorise(&assembly.blocks(damping), precision).is_ok()
            };
            if timed(&mut self.work.timings.factorisation, || {
                self.factor.as_mut().is_some_and(factorise)
            }) {
                self.update(assembly);
                return Ok(true);
            } else if kind == Hessian::Exact || !self.safeguards.fire(Safeguard::DiagonalShift) {
                break;
            }
            shift = (shift * ROUNDING / f64::EPSILON).max(least);
        }
        Ok(false)
    }

    fn solve(&mut self, vector: &mut DofVector) {
        self.work.solves += 1;
        timed(&mut self.work.timings.solve, || {
            let shares =
                Vec::from_iter(self.updates.iter().map(|(share, way)| share * way.dot(vector)));
            self.unknowns.pack(vector, &mut self.packed);
            let solve =
                |factor: &mut Factor| factor.solve(&mut self.packed, self.unknowns.len()).is_ok();
            let sign = if self.factor.as_mut().is_some_and(solve) { -1.0 } else { f64::NAN };
            self.packed.iter_mut().for_each(|entry| *entry *= sign);
            self.unknowns.unpack(&self.packed, vector);
            self.updates
                .iter()
                .zip(shares)
                .for_each(|((_, way), share)| vector.axpby(1.0, share, way));
        });
    }

    fn is_costly(&self) -> bool {
        self.factor.as_ref().is_some_and(|factor| factor.entries() > LARGE_FACTOR)
    }
}
