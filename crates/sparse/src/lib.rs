//! Symmetric sparse matrices, their ordering and their Cholesky factorisation.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. It promises no
//! stable API of its own.

mod blocks;
mod cholesky;
mod error;
mod exchange;
mod factor;
mod lists;
mod market;
mod matrix;
mod multifrontal;
mod ordering;
mod supernodal;

pub use blocks::{Block, BlockPattern, Blocks};
pub use cholesky::Cholesky;
pub use error::Error;
pub use factor::{Backend, DEFAULT_MEMORY_LIMIT, Factor, Options, Precision};
pub use lists::Lists;
pub use market::{load_vector, save_vector};
pub use matrix::{MAX_ORDER, SymmetricMatrix};
