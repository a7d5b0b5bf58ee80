//! Symmetric sparse matrices, their ordering and their Cholesky factorisation.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. The rest is hidden, and may
//! change.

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

pub use cholesky::Cholesky;
pub use error::Error;
pub use factor::{Backend, Options};
pub use market::{load_vector, save_vector};
pub use matrix::{MAX_ORDER, SymmetricMatrix};

#[doc(hidden)]
pub use {
    blocks::{Block, BlockPattern, Blocks},
    factor::{Factor, Precision},
    lists::Lists,
};
