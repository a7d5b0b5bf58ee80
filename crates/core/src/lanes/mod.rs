//! Arithmetic on eight elements at once, in the widest instructions that the CPU turns out to have.
//!
//! A formula is written once over a [`Number`]. It rounds alike on one element and on eight, and in
//! any instructions. All of it must be inlined into the function that chose those: so
//! `#[inline(always)]`, and loops in place of closures.

mod dual;
mod number;
mod triple;
mod wide;

use nalgebra::SVector;

pub use dual::{Dual, differentiate};
pub use number::Number;
pub use triple::Triple;
pub(crate) use wide::Wide;

/// How many elements are worked on together.
pub const LANES: usize = 8;

/// One number for each of those elements.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

/// The numbers of one element.
#[inline(always)]
pub(crate) fn column<const M: usize>(rows: &[Lanes; M], lane: usize) -> SVector<f64, M> {
    SVector::from(std::array::from_fn(|m| rows[m].0[lane]))
}

#[inline(always)]
pub(crate) fn set_column<const M: usize>(
    rows: &mut [Lanes; M],
    lane: usize,
    column: &SVector<f64, M>,
) {
    (0..M).for_each(|m| rows[m].0[lane] = column[m]);
}
