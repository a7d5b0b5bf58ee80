//! The triangular solves of one front.
//!
//! They are bound by memory, so they read four columns at once, in the widest instructions that the
//! CPU has. The order of the arithmetic does not depend on those.

use std::array::from_fn;

use pulp::{Arch, Simd, WithSimd};

const COLUMNS: usize = 4;
const LANES: usize = 4;

/// Solves `L₁₁ y = b` in the first part of `vector`, and takes `L₂₁ y` from the rest.
pub(super) fn forward(panel: &[f64], vector: &mut [f64]) {
    Arch::new().dispatch(Substitution::<true> { panel, vector });
}

/// Solves `L₁₁ᵀ x = y - L₂₁ᵀ z`, where `vector` holds `y` and then `z`.
pub(super) fn backward(panel: &[f64], vector: &mut [f64]) {
    Arch::new().dispatch(Substitution::<false> { panel, vector });
}

struct Substitution<'a, const FORWARD: bool> {
    panel: &'a [f64],
    vector: &'a mut [f64],
}

impl<const FORWARD: bool> WithSimd for Substitution<'_, FORWARD> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { panel, vector } = self;
        let width = panel.len() / vector.len();
        let whole = width - width % COLUMNS;
        if FORWARD {
            for first in (0..whole).step_by(COLUMNS) {
                forward_by::<COLUMNS>(panel, vector, first);
            }
            for first in whole..width {
                forward_by::<1>(panel, vector, first);
            }
        } else {
            for first in (whole..width).rev() {
                backward_by::<1>(panel, vector, first);
            }
            for first in (0..whole).step_by(COLUMNS).rev() {
                backward_by::<COLUMNS>(panel, vector, first);
            }
        }
    }
}

/// `N` columns from `first` on: the square on their diagonal, and their parts below it.
#[inline(always)]
fn columns<const N: usize>(panel: &[f64], height: usize, first: usize) -> [[&[f64]; N]; 2] {
    let column = |at: usize| &panel[(first + at) * height..][..height];
    [from_fn(|at| &column(at)[first..first + N]), from_fn(|at| &column(at)[first + N..])]
}

#[inline(always)]
fn forward_by<const N: usize>(panel: &[f64], vector: &mut [f64], first: usize) {
    let [square, below] = columns::<N>(panel, vector.len(), first);
    let (own, rest) = vector[first..].split_at_mut(N);
    for at in 0..N {
        own[at] = (own[at] - (0..at).map(|before| square[before][at] * own[before]).sum::<f64>())
            / square[at][at];
    }
    let (solved, below): ([f64; N], [&[f64]; N]) =
        (from_fn(|at| own[at]), from_fn(|at| &below[at][..rest.len()]));
    for (row, entry) in rest.iter_mut().enumerate() {
        for at in 0..N {
            *entry -= solved[at] * below[at][row];
        }
    }
}

#[inline(always)]
fn backward_by<const N: usize>(panel: &[f64], vector: &mut [f64], first: usize) {
    let [square, below] = columns::<N>(panel, vector.len(), first);
    let (own, rest) = vector[first..].split_at_mut(N);
    let (known, last) = rest.as_chunks::<LANES>();
    let chunks: [&[[f64; LANES]]; N] = from_fn(|at| &below[at].as_chunks().0[..known.len()]);
    let mut sums = [[0.0; LANES]; N];
    for (row, known) in known.iter().enumerate() {
        for at in 0..N {
            for lane in 0..LANES {
                sums[at][lane] += chunks[at][row][lane] * known[lane];
            }
        }
    }
    for at in (0..N).rev() {
        let tail = below[at][LANES * known.len()..].iter().zip(last);
        let near = square[at][at + 1..].iter().zip(&own[at + 1..]);
        let sum: f64 = tail.chain(near).map(|(factor, known)| factor * known).chain(sums[at]).sum();
        own[at] = (own[at] - sum) / square[at][at];
    }
}
