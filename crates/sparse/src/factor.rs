//! The Cholesky factor of a matrix in blocks, by either backend.

use crate::matrix::require_length;
use crate::multifrontal::Multifrontal;
use crate::supernodal::Supernodal;
use crate::{BlockPattern, Blocks, Error};

/// Whose sparse Cholesky factorisation to use. Each gives the same bits on any number of threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Ours: multifrontal, on all the threads of rayon's current pool.
    #[default]
    Multifrontal,
    /// That of the crate faer, in its own order and on one thread, as a baseline.
    Faer,
}

impl Backend {
    /// Every one.
    pub const ALL: &[Self] = &[Self::Multifrontal, Self::Faer];

    /// Its name in scene files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Multifrontal => "multifrontal",
            Self::Faer => "faer",
        }
    }

    /// The one of this `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|backend| backend.name() == name)
    }
}

/// How a matrix is to be factorised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whose factorisation to use.
    pub backend: Backend,
    /// The most that the factor and its workspace may take, in bytes. One that would take more is
    /// refused before it is allocated. The workspace grows a little with the number of threads.
    /// The default is 16 GiB.
    pub memory_limit: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { backend: Backend::default(), memory_limit: 16 << 30 }
    }
}

impl Options {
    /// Sets the backend.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets the memory limit, in bytes.
    #[must_use]
    pub fn memory_limit(self, memory_limit: u64) -> Self {
        Self { memory_limit, ..self }
    }
}

/// How a factor is stored. It is always computed in double precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// Solves read half as much. Their relative error, in energy, is about 1e-7 times the square root of
    /// the condition number. The factor must be within the range of `f32`.
    Single,
    /// As it was computed.
    #[default]
    Double,
}

/// Refuses to store `numbers` if they take more than `limit` bytes.
pub(crate) fn require_memory(numbers: u64, limit: u64) -> Result<(), Error> {
    let bytes = numbers.saturating_mul(size_of::<f64>() as u64);
    if bytes > limit { Err(Error::OverMemoryLimit { bytes, limit }) } else { Ok(()) }
}

/// [`Cholesky`](crate::Cholesky) for a matrix that is given block by block.
pub struct Factor {
    pattern: BlockPattern,
    options: Options,
    method: Method,
    factorised: bool,
    /// Whether its order was made for a smaller pattern.
    grown: bool,
}

enum Method {
    Multifrontal(Box<Multifrontal>),
    Faer(Box<Supernodal>),
}

impl Factor {
    /// Orders the nodes and plans the factor.
    pub fn analyse(pattern: BlockPattern, options: Options) -> Result<Self, Error> {
        Self::replace(None, pattern, options)
    }

    /// The same in the memory of an `old` one, which saves waiting for the system to hand over more.
    pub fn replace(
        old: Option<Self>,
        pattern: BlockPattern,
        options: Options,
    ) -> Result<Self, Error> {
        let limit = options.memory_limit;
        let method = match options.backend {
            Backend::Multifrontal => {
                let mut method = match old.map(|old| old.method) {
                    Some(Method::Multifrontal(old)) => old,
                    _ => Box::default(),
                };
                method.analyse(&pattern, limit)?;
                Method::Multifrontal(method)
            }
            Backend::Faer => Method::Faer(Supernodal::analyse(&pattern, limit)?.into()),
        };
        Ok(Self { pattern, options, method, factorised: false, grown: false })
    }

    /// Makes room for `pattern`, which has more blocks, and says whether that took a new order.
    pub fn grow(&mut self, pattern: BlockPattern) -> Result<bool, Error> {
        let limit = self.options.memory_limit;
        let reordered = match &mut self.method {
            Method::Multifrontal(method) => method.grow(&pattern, limit)?,
            Method::Faer(method) => {
                **method = Supernodal::analyse(&pattern, limit)?;
                true
            }
        };
        (self.pattern, self.factorised, self.grown) = (pattern, false, !reordered);
        Ok(reordered)
    }

    /// Whether it is what [`analyse`](Self::analyse) would make of these.
    pub fn suits(&self, pattern: &BlockPattern, options: Options) -> bool {
        !self.grown && self.options == options && self.pattern == *pattern
    }

    /// The numbers of the blocks, in the order in which they lie in the factor.
    pub fn block_order(&self) -> Vec<u32> {
        match &self.method {
            Method::Multifrontal(method) => method.block_order().to_vec(),
            Method::Faer(_) => (0..).zip(self.pattern.blocks()).map(|(number, _)| number).collect(),
        }
    }

    /// Factorises the matrix of `blocks`, which are in [that order](Self::block_order). The
    /// `precision` is the least that will do.
    pub fn factorise(&mut self, blocks: Blocks, precision: Precision) -> Result<(), Error> {
        let outcome = match &mut self.method {
            Method::Multifrontal(method) => method.factorise(blocks, precision),
            Method::Faer(method) => method.factorise(&self.pattern, blocks),
        };
        self.factorised = outcome.is_ok();
        outcome.map_err(|row| Error::NotPositiveDefinite { row })
    }

    /// Replaces each right-hand side by its solution. They lie end to end in `columns`, and each has
    /// this `length`.
    pub fn solve(&self, columns: &mut [f64], length: usize) -> Result<(), Error> {
        require_length(length, self.pattern.order())?;
        self.require_factor()?;
        let solved = match &self.method {
            Method::Multifrontal(method) => method.solve(columns),
            Method::Faer(method) => method.solve(columns),
        };
        solved.ok_or(Error::TooLarge { order: length })
    }

    pub(crate) fn discard(&mut self) {
        self.factorised = false;
    }

    /// The diagonal of the factor, in the order of its [`rows`](Self::rows).
    pub(crate) fn pivots(&self) -> Result<Vec<f64>, Error> {
        self.require_factor()?;
        Ok(match &self.method {
            Method::Multifrontal(method) => method.pivots().collect(),
            Method::Faer(method) => method.pivots(),
        })
    }

    pub(crate) fn rows(&self) -> &[usize] {
        match &self.method {
            Method::Multifrontal(method) => method.rows(),
            Method::Faer(method) => method.rows(),
        }
    }

    /// How many numbers the factor stores.
    pub fn entries(&self) -> usize {
        match &self.method {
            Method::Multifrontal(method) => method.entries(),
            Method::Faer(method) => method.entries(),
        }
    }

    pub(crate) fn flops(&self) -> f64 {
        match &self.method {
            Method::Multifrontal(method) => method.flops(),
            Method::Faer(method) => method.flops(),
        }
    }

    fn require_factor(&self) -> Result<(), Error> {
        if self.factorised { Ok(()) } else { Err(Error::NotFactorised) }
    }
}
