//! Symmetric sparse matrices, their ordering and their Cholesky factorisation.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. It promises no
//! stable API of its own.

mod cholesky;
mod error;
mod exchange;
mod market;
mod matrix;

pub use cholesky::{Cholesky, DEFAULT_MEMORY_LIMIT};
pub use error::Error;
pub use matrix::{MAX_ORDER, SymmetricMatrix};
