//! The factorisation of one front, on faer's kernels.
//!
//! A large front is cut into tiles of a fixed size, which threads share. Each kernel runs on one
//! thread, since faer's own parallel results depend on how many there are.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::{matmul, triangular};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use super::tree::Size;

const TILE: usize = 192;

pub(super) fn scratch() -> MemBuffer {
    MemBuffer::new(cholesky_in_place_scratch::<f64>(TILE, Par::Seq, Default::default()))
}

/// Factorises the columns of `panel`, and sets the lower triangle of `update` to `-L₂₁ L₂₁ᵀ`. On
/// failure it returns the column whose pivot is not positive.
pub(super) fn eliminate(
    size: Size,
    panel: &mut [f64],
    update: &mut [f64],
    scratch: &mut MemBuffer,
) -> Result<(), usize> {
    let mut panel = MatMut::from_column_major_slice_mut(panel, size.height(), size.own);
    for start in (0..size.own).step_by(TILE) {
        let width = TILE.min(size.own - start);
        let (mut pivots, _, mut below, rest) =
            panel.rb_mut().get_mut(start.., start..).split_at_mut(width, width);
        let stack = MemStack::new(scratch);
        cholesky_in_place(pivots.rb_mut(), Default::default(), Par::Seq, stack, Default::default())
            .map_err(|LltError::NonPositivePivot { index }| start + index)?;
        divide(below.rb_mut(), pivots.rb());
        subtract_square(rest, below.rb(), Accum::Add);
    }
    let update = MatMut::from_column_major_slice_mut(update, size.below, size.below);
    subtract_square(update, panel.rb().get(size.own.., ..), Accum::Replace);
    Ok(())
}

/// Multiplies `rows` by `pivots⁻ᵀ`.
fn divide(rows: MatMut<f64>, pivots: MatRef<f64>) {
    if let Some(cut) = cut(rows.nrows()) {
        let (upper, lower) = rows.split_at_row_mut(cut);
        rayon::join(|| divide(upper, pivots), || divide(lower, pivots));
    } else {
        solve_lower_triangular_in_place(pivots, rows.transpose_mut(), Par::Seq);
    }
}

/// Puts `-rows rowsᵀ` on and below the diagonal of `target`, which may be taller than it is wide.
fn subtract_square(target: MatMut<f64>, rows: MatRef<f64>, how: Accum) {
    let width = target.ncols();
    if let Some(cut) = cut(width) {
        let (left, right) = target.split_at_col_mut(cut);
        rayon::join(
            || subtract_square(left, rows, how),
            || subtract_square(right.get_mut(cut.., ..), rows.get(cut.., ..), how),
        );
    } else if width > 0 {
        let ((square, tall), (upper, lower)) =
            (target.split_at_row_mut(width), rows.split_at_row(width));
        let across = upper.transpose();
        triangular::matmul(
            square,
            TriangularLower,
            how,
            upper,
            Rectangular,
            across,
            Rectangular,
            -1.0,
            Par::Seq,
        );
        matmul(tall, how, lower, across, -1.0, Par::Seq);
    }
}

/// Where to halve a `length` that is more than a tile, at a multiple of the kernels' width.
fn cut(length: usize) -> Option<usize> {
    (length > TILE).then(|| (length / 2).next_multiple_of(24))
}
