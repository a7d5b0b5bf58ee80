//! The factorisation of one front.
//!
//! A large front is cut into tiles of a fixed size, which threads share. Each product runs on one
//! thread, since faer's own parallel results depend on how many there are.

use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::{matmul, triangular};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use super::narrow;
use super::tree::{LINE, Size};

/// The most rows or columns that are not shared among threads.
const TILE: usize = 192;

/// How many columns are factorised before they are taken from the rest.
const STRIP: usize = 96;

/// Fewer entries than this stay in cache, so their square is faster without the packing that faer does.
const CACHED: usize = 60_000;

/// Factorises the columns of `panel`, and sets the lower triangle of `update` to `-L₂₁ L₂₁ᵀ`. On
/// failure it returns the column whose pivot is not positive.
pub(super) fn eliminate(size: Size, panel: &mut [f64], update: &mut [f64]) -> Result<(), usize> {
    let mut panel = MatMut::from_column_major_slice_mut(panel, size.height(), size.own);
    for start in (0..size.own).step_by(STRIP) {
        let (width, first) = (STRIP.min(size.own - start), size.top() + start);
        let (mut strip, rest) = panel.rb_mut().get_mut(.., start..).split_at_col_mut(width);
        let shared = size.height() - first - width > TILE;
        let cut = if shared { (first + width).next_multiple_of(LINE) } else { size.height() };
        let (mut head, tail) = strip.rb_mut().split_at_row_mut(cut);
        narrow::factorise(head.rb_mut(), first).map_err(|column| start + column)?;
        if shared {
            divide(tail, head.rb().subrows(first, width));
        }
        subtract_square(
            rest.get_mut(first + width.., ..),
            strip.rb().get(first + width.., ..),
            Accum::Add,
        );
    }
    let update = MatMut::from_column_major_slice_mut(update, size.update_height(), size.below);
    let rows = panel.rb().get(size.height() - size.update_height().., ..);
    if size.own * size.below < CACHED {
        narrow::negative_square(update, rows);
    } else {
        let top = size.update_top();
        subtract_square(update.get_mut(top.., ..), rows.get(top.., ..), Accum::Replace);
    }
    Ok(())
}

/// Multiplies `rows` by `pivots⁻ᵀ`.
fn divide(rows: MatMut<f64>, pivots: MatRef<f64>) {
    if let Some(cut) = cut(rows.nrows()) {
        let (upper, lower) = rows.split_at_row_mut(cut);
        rayon::join(|| divide(upper, pivots), || divide(lower, pivots));
    } else {
        narrow::divide(rows, pivots);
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
    (length > TILE).then(|| (length / 2).next_multiple_of(48))
}
