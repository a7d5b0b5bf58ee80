//! The linear system of a Newton iteration: the factor of the assembly's matrix, and solves over nodes.

use tautcloth_core::Vec3;
use tautcloth_sparse::{Error, Factor, Options, Precision};

use crate::StepReport;
use crate::assembly::{Assembly, Unknowns};
use crate::report::timed;

/// A clamped matrix is positive semidefinite by construction, so only rounding can spoil a pivot. These
/// multiples of each node's largest diagonal entry are then added to its diagonal, in turn.
const SHIFTS: [f64; 6] = [0.0, 1e-15, 1e-14, 1e-12, 1e-10, 1e-8];

/// A factor of more entries than this leaves the cache, so solves take as long as reading it, and a
/// factorisation as long as many of them.
const LARGE: usize = 1 << 19;

/// A factor that is rounded to single precision gives Newton's direction to about 1e-3, up to this ratio
/// of each node's stiffness to its inertia. The stiffness must be in a range whose square roots `f32` holds with room to spare.
const MOST_CONTRAST: f64 = 3e8;
const SINGLE_RANGE: std::ops::Range<f64> = 1e-30..1e30;

/// How the factor stands to the assembly.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    /// The assembly is not in its order.
    Unarranged,
    /// It is, but the blocks that roving terms have added are to be dropped.
    Afresh,
    Growing,
}

pub(crate) struct LinearSystem {
    factor: Option<Factor>,
    pub options: Options,
    fit: Fit,
    /// For each node, its largest diagonal entry in N/m, and what is added to its diagonal.
    pub stiffness: Vec<f64>,
    added: Vec<f64>,
    /// Which of [`SHIFTS`] is in use.
    level: usize,
    precision: Precision,
    packed: Vec<f64>,
}

impl LinearSystem {
    /// A system for `assembly`, which must be new. It takes over what it can of an `old` one.
    pub fn new(assembly: &Assembly, options: Options, old: Option<Self>) -> Self {
        let zeros = vec![0.0; assembly.unknowns.places.len()];
        Self {
            factor: old.and_then(|old| old.factor),
            options,
            fit: Fit::Unarranged,
            stiffness: zeros.clone(),
            added: zeros,
            level: 0,
            precision: Precision::Double,
            packed: vec![0.0; assembly.unknowns.len()],
        }
    }

    /// Makes the next factor that of the pattern alone, whatever has been factorised before. No later
    /// result then depends on how the pattern grew, so that is no part of the state.
    pub fn start_afresh(&mut self) {
        if self.fit == Fit::Growing {
            self.fit = Fit::Afresh;
        }
    }

    /// Plans the factor for the blocks that `assembly` now has.
    pub fn accommodate(
        &mut self,
        assembly: &mut Assembly,
        log: &mut StepReport,
    ) -> Result<(), Error> {
        timed(&mut log.timings.analysis, || {
            let fit = std::mem::replace(&mut self.fit, Fit::Unarranged);
            let grows = assembly.grow(fit != Fit::Growing);
            let (pattern, options) = (assembly.pattern(), self.options);
            let (factor, rearranged) = match self.factor.take() {
                Some(mut factor) if fit == Fit::Growing => {
                    log.analyses += usize::from(grows && factor.grow(pattern.clone())?);
                    (factor, grows)
                }
                Some(factor) if factor.suits(pattern, options) => (factor, fit == Fit::Unarranged),
                old => {
                    log.analyses += 1;
                    (Factor::replace(old, pattern.clone(), options)?, true)
                }
            };
            assembly.arrange(rearranged.then(|| factor.block_order()).as_deref());
            (self.factor, self.fit) = (Some(factor), Fit::Growing);
            Ok(())
        })
    }

    /// Whether its factor is worth saving work on.
    pub fn is_large(&self) -> bool {
        self.factor.as_ref().is_some_and(|factor| factor.entries() > LARGE)
    }

    /// Chooses the precision for the present `stiffness`, at which each node has this `inertia`.
    pub fn choose_precision(&mut self, assembly: &Assembly, inertia: &[f64]) {
        let single = self.is_large()
            && assembly.unknowns.loose.iter().map(|loose| loose.node as usize).all(|node| {
                let (stiffness, inertia) = (self.stiffness[node], inertia[node]);
                stiffness <= MOST_CONTRAST * inertia && SINGLE_RANGE.contains(&stiffness)
            });
        self.precision = if single { Precision::Single } else { Precision::Double };
    }

    /// Forgets the displacement that earlier matrices needed.
    pub fn reset_displacement(&mut self) {
        self.level = 0;
    }

    /// The displacement in the factor, relative to the `stiffness`.
    pub fn displacement(&self) -> f64 {
        SHIFTS[self.level]
    }

    /// Factorises with `support(node, stiffness)` added to the diagonal of each node, and says
    /// whether that succeeded.
    pub fn factorise(
        &mut self,
        assembly: &Assembly,
        support: impl Fn(usize, f64) -> f64,
        log: &mut StepReport,
    ) -> bool {
        (self.level..SHIFTS.len()).any(|level| self.factorise_at(level, assembly, &support, log))
    }

    /// The same for a matrix that may be indefinite, with only the displacement that rounding can need.
    pub fn factorise_if_definite(
        &mut self,
        assembly: &Assembly,
        support: impl Fn(usize, f64) -> f64,
        log: &mut StepReport,
    ) -> bool {
        self.factorise_at(self.level.max(1), assembly, support, log)
    }

    fn factorise_at(
        &mut self,
        level: usize,
        assembly: &Assembly,
        support: impl Fn(usize, f64) -> f64,
        log: &mut StepReport,
    ) -> bool {
        self.level = level;
        for (node, (added, &stiffness)) in self.added.iter_mut().zip(&self.stiffness).enumerate() {
            *added = support(node, stiffness) + SHIFTS[level] * stiffness;
        }
        log.factorisations += 1;
        let blocks = assembly.blocks(&self.added);
        let factorise = |factor: &mut Factor| factor.factorise(&blocks, self.precision).is_ok();
        timed(&mut log.timings.factorisation, || self.factor.as_mut().is_some_and(factorise))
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
            self.factor
                .as_mut()
                .ok_or(Error::NotFactorised)?
                .solve(&mut self.packed, unknowns.len())?;
            unknowns.unpack(&self.packed, vectors);
            Ok(())
        })
    }
}
