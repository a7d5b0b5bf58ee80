//! Dense kernels for narrow panels, where a general library spends more on calls and packing than on
//! arithmetic.
//!
//! They take six columns and up to four vectors of rows at a time, with the sums in
//! registers. They work on whole lines, and leave what they like above the diagonal.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef};
use pulp::Simd;

use super::groups::{Grouped, groups, in_groups};
use super::tree::LINE;

/// Factorises a panel whose diagonal starts in row `top`. On failure it returns the column whose pivot
/// is not positive.
pub(super) fn factorise(panel: MatMut<f64>, top: usize) -> Result<(), usize> {
    in_groups(groups(panel.ncols()), Factorise { panel, top, outcome: Ok(()) }).outcome
}

/// Multiplies `rows` by `pivots⁻ᵀ`.
pub(super) fn divide(rows: MatMut<f64>, pivots: MatRef<f64>) {
    in_groups(groups(rows.ncols()), Divide { rows, pivots });
}

/// Sets the lower triangle at the bottom of `target` to `-rows rowsᵀ`.
pub(super) fn negative_square(target: MatMut<f64>, rows: MatRef<f64>) {
    in_groups(groups(target.ncols()), NegativeSquare { target, rows });
}

struct Factorise<'a> {
    panel: MatMut<'a, f64>,
    top: usize,
    outcome: Result<(), usize>,
}

impl Grouped for Factorise<'_> {
    #[inline(always)]
    fn group<S: Simd, const C: usize>(&mut self, simd: S, start: usize) {
        let (diagonal, above) = (self.top + start, (self.top + start) % LINE);
        let rows = self.panel.rb_mut().get_mut(diagonal - above.., ..start + C);
        let (done, mut own) = rows.split_at_col_mut(start);
        subtract::<S, C, true>(simd, own.rb_mut(), done.rb(), done.rb().subrows(above, C));

        let mut pivots = square::<C>(own.rb().subrows(above, C));
        for j in 0..C {
            let pivot = pivots[j][j];
            if !(pivot > 0.0 && pivot.is_finite()) {
                self.outcome = self.outcome.and(Err(start + j));
            }
            let inverse = pivot.sqrt().recip();
            let column = pivots[j].map(|entry| entry * inverse);
            for k in j + 1..C {
                for i in k..C {
                    pivots[k][i] -= column[i] * column[k];
                }
            }
            pivots[j] = column;
        }
        solve::<S, C>(simd, own.rb_mut(), &pivots);
        for (j, pivots) in pivots.iter().enumerate() {
            column_mut(own.rb_mut(), j)[above..][..C].copy_from_slice(pivots);
        }
    }
}

struct Divide<'a> {
    rows: MatMut<'a, f64>,
    pivots: MatRef<'a, f64>,
}

impl Grouped for Divide<'_> {
    #[inline(always)]
    fn group<S: Simd, const C: usize>(&mut self, simd: S, start: usize) {
        let (done, mut own) = self.rows.rb_mut().get_mut(.., ..start + C).split_at_col_mut(start);
        let (across, pivots) = self.pivots.subrows(start, C).split_at_col(start);
        subtract::<S, C, true>(simd, own.rb_mut(), done.rb(), across);
        solve::<S, C>(simd, own, &square(pivots));
    }
}

struct NegativeSquare<'a> {
    target: MatMut<'a, f64>,
    rows: MatRef<'a, f64>,
}

impl Grouped for NegativeSquare<'_> {
    #[inline(always)]
    fn group<S: Simd, const C: usize>(&mut self, simd: S, start: usize) {
        let diagonal = self.target.nrows() - self.target.ncols() + start;
        let first = diagonal - diagonal % LINE;
        let target = self.target.rb_mut().get_mut(first.., start..start + C);
        subtract::<S, C, false>(
            simd,
            target,
            self.rows.get(first.., ..),
            self.rows.subrows(diagonal, C),
        );
    }
}

/// Takes `left acrossᵀ` from `target`, or from zero unless it is to `KEEP` what it has.
#[inline(always)]
fn subtract<S: Simd, const C: usize, const KEEP: bool>(
    simd: S,
    mut target: MatMut<f64>,
    left: MatRef<f64>,
    across: MatRef<f64>,
) {
    if KEEP && left.ncols() == 0 {
        return;
    }
    let mut first = 0;
    while first < target.nrows() {
        let (target, left) = (target.rb_mut().get_mut(first.., ..), left.get(first.., ..));
        first += match target.nrows() / S::F64_LANES {
            4.. if S::REGISTER_COUNT >= 32 => tile::<S, C, 4, KEEP>(simd, target, left, across),
            3 if S::REGISTER_COUNT >= 32 => tile::<S, C, 3, KEEP>(simd, target, left, across),
            2.. => tile::<S, C, 2, KEEP>(simd, target, left, across),
            _ => tile::<S, C, 1, KEEP>(simd, target, left, across),
        };
    }
}

/// Does the first `V` vectors of rows, and returns how many rows that is.
#[inline(always)]
fn tile<S: Simd, const C: usize, const V: usize, const KEEP: bool>(
    simd: S,
    mut target: MatMut<f64>,
    left: MatRef<f64>,
    across: MatRef<f64>,
) -> usize {
    let mut sums = [[simd.splat_f64s(0.0); V]; C];
    for k in 0..left.ncols().min(across.ncols()) {
        let (left, across) = (&S::as_simd_f64s(column(left, k)).0[..V], &column(across, k)[..C]);
        for j in 0..C {
            for i in 0..V {
                sums[j][i] =
                    simd.negate_mul_add_e_f64s(left[i], simd.splat_f64s(across[j]), sums[j][i]);
            }
        }
    }
    for (j, sums) in sums.iter().enumerate() {
        let target = &mut S::as_mut_simd_f64s(column_mut(target.rb_mut(), j)).0[..V];
        for i in 0..V {
            target[i] = if KEEP { simd.add_f64s(target[i], sums[i]) } else { sums[i] };
        }
    }
    V * S::F64_LANES
}

/// Multiplies `rows` by `pivots⁻ᵀ`.
#[inline(always)]
fn solve<S: Simd, const C: usize>(simd: S, mut rows: MatMut<f64>, pivots: &[[f64; C]; C]) {
    let inverses: [f64; C] = std::array::from_fn(|j| pivots[j][j].recip());
    for first in (0..rows.nrows()).step_by(S::F64_LANES) {
        let mut rows = rows.rb_mut().subrows_mut(first, S::F64_LANES);
        let mut solved = [simd.splat_f64s(0.0); C];
        for j in 0..C {
            let entry = &mut S::as_mut_simd_f64s(column_mut(rows.rb_mut(), j)).0[0];
            let mut sum = *entry;
            for k in 0..j {
                sum = simd.negate_mul_add_e_f64s(solved[k], simd.splat_f64s(pivots[k][j]), sum);
            }
            solved[j] = simd.mul_f64s(sum, simd.splat_f64s(inverses[j]));
            *entry = solved[j];
        }
    }
}

/// The first `C` columns of `C` rows.
#[inline(always)]
fn square<const C: usize>(rows: MatRef<f64>) -> [[f64; C]; C] {
    let mut square = [[0.0; C]; C];
    for (j, entries) in square.iter_mut().enumerate() {
        entries.copy_from_slice(column(rows, j));
    }
    square
}

/// Every matrix here is stored by columns.
#[inline(always)]
fn column(matrix: MatRef<'_, f64>, j: usize) -> &[f64] {
    matrix.col(j).try_as_col_major().map_or(&[], |column| column.as_slice())
}

#[inline(always)]
fn column_mut(matrix: MatMut<'_, f64>, j: usize) -> &mut [f64] {
    matrix.col_mut(j).try_as_col_major_mut().map_or(&mut [], |column| column.as_slice_mut())
}
