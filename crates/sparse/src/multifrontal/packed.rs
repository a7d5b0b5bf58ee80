//! A front's columns of the factor as they are stored, and the triangular solves with them.
//!
//! Solves are bound by memory, so the columns are packed in the order that they are read in. Each group
//! of columns has its triangle of pivots, with the diagonal inverted, and then the rows below, a line
//! from each column in turn. Lines are those of the front's vectors, padded with zeros at the top.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pulp::Simd;

use super::groups::{Grouped, groups, in_groups};
use super::tree::{LINE, Size};

/// A number of the stored factor.
pub(super) trait Stored: Pod + Into<f64> + Send + Sync {
    fn round(number: f64) -> Self;
}

impl Stored for f64 {
    #[inline(always)]
    fn round(number: f64) -> Self {
        number
    }
}

impl Stored for f32 {
    #[inline(always)]
    fn round(number: f64) -> Self {
        number as f32
    }
}

/// Where a group of columns lies in its front.
#[derive(Clone, Copy)]
struct Layout {
    /// The row of its first pivot, the first line below its pivots, and how many of those there are.
    diagonal: usize,
    first_line: usize,
    lines: usize,
    /// The numbers that it stores for its pivots, and in all.
    triangle: usize,
    length: usize,
}

impl Layout {
    #[inline(always)]
    fn new(size: Size, columns: Range<usize>) -> Self {
        let (width, first_line) = (columns.len(), (size.top() + columns.end) / LINE);
        let lines = size.height() / LINE - first_line;
        let triangle = (width * (width + 1) / 2).next_multiple_of(LINE);
        let length = triangle + lines * width * LINE;
        Self { diagonal: size.top() + columns.start, first_line, lines, triangle, length }
    }
}

/// Where the pivot of row `i` and column `j` is in a triangle.
#[inline(always)]
fn pivot(i: usize, j: usize) -> usize {
    i * (i + 1) / 2 + j
}

/// How many numbers a front stores.
pub(super) fn length(size: Size) -> usize {
    groups(size.own).map(|columns| Layout::new(size, columns).length).sum()
}

/// The diagonal of the factor.
pub(super) fn pivots<T: Stored>(size: Size, mut packed: &[T]) -> impl Iterator<Item = f64> {
    groups(size.own).flat_map(move |columns| {
        let group = packed;
        packed = &packed[Layout::new(size, columns.clone()).length..];
        (0..columns.len()).map(move |j| group[pivot(j, j)].into().recip())
    })
}

/// Stores a factorised `panel`.
pub(super) fn pack<T: Stored>(size: Size, panel: &[f64], packed: &mut [T]) {
    in_groups(groups(size.own), Pack { size, panel, packed });
}

/// Solves `L₁₁ y = b` in the front's own rows of each of `vectors`, and takes `L₂₁ y` from the rest.
pub(super) fn forward<T: Stored>(size: Size, packed: &[T], vectors: &mut [f64]) {
    in_groups(groups(size.own), Forward { size, packed, vectors });
}

/// Solves `L₁₁ᵀ x = y - L₂₁ᵀ z`, where the front's own rows hold `y` and the rest `z`.
pub(super) fn backward<T: Stored>(size: Size, packed: &[T], vectors: &mut [f64]) {
    in_groups(groups(size.own).rev(), Backward { size, packed, vectors });
}

struct Pack<'a, T> {
    size: Size,
    panel: &'a [f64],
    /// What is still to be written.
    packed: &'a mut [T],
}

impl<T: Stored> Grouped for Pack<'_, T> {
    #[inline(always)]
    fn group<S: Simd, const C: usize>(&mut self, _: S, start: usize) {
        let (layout, height) = (Layout::new(self.size, start..start + C), self.size.height());
        let (group, rest) = std::mem::take(&mut self.packed).split_at_mut(layout.length);
        self.packed = rest;
        let (triangle, rows) = group.split_at_mut(layout.triangle);
        let rows: &mut [[[T; LINE]; C]] = rows.as_chunks_mut().0.as_chunks_mut().0;
        let columns: [&[f64]; C] = from_fn(|j| &self.panel[(start + j) * height..][..height]);
        for (line, lines) in (layout.first_line..).zip(rows.iter_mut()) {
            // Vectorised across the lines, by gathers and scatters, this would take three times as long.
            let line = std::hint::black_box(line);
            for j in 0..C {
                let (source, mut rounded) =
                    (columns[j].as_chunks::<LINE>().0[line], [T::round(0.0); LINE]);
                (0..LINE).for_each(|lane| rounded[lane] = T::round(source[lane]));
                lines[j] = rounded;
            }
        }
        for j in 0..C {
            let column = &columns[j][layout.diagonal..][..C];
            (j + 1..C).for_each(|i| triangle[pivot(i, j)] = T::round(column[i]));
            triangle[pivot(j, j)] = T::round(column[j].recip());
            if let Some(lines) = rows.first_mut() {
                lines[j][..(layout.diagonal + C) % LINE].fill(T::round(0.0));
            }
        }
    }
}

struct Forward<'a, T> {
    size: Size,
    /// What is still to be read.
    packed: &'a [T],
    vectors: &'a mut [f64],
}

impl<T: Stored> Grouped for Forward<'_, T> {
    #[inline(always)]
    fn group<S: Simd, const C: usize>(&mut self, simd: S, start: usize) {
        let layout = Layout::new(self.size, start..start + C);
        let (group, rest) = self.packed.split_at(layout.length);
        self.packed = rest;
        let (triangle, rows) = split::<T, C>(group, layout);
        for vector in self.vectors.chunks_exact_mut(self.size.height()) {
            let (mut solved, mut factors) = ([0.0; C], [simd.splat_f64s(0.0); C]);
            for i in 0..C {
                let known = (0..i).map(|j| triangle[pivot(i, j)].into() * solved[j]);
                let left = known.fold(vector[layout.diagonal + i], |left, part| left - part);
                solved[i] = left * triangle[pivot(i, i)].into();
                factors[i] = simd.splat_f64s(solved[i]);
            }
            for (line, lines) in
                vector.as_chunks_mut::<LINE>().0[layout.first_line..].iter_mut().zip(rows)
            {
                let mut sums = *line;
                for j in 0..C {
                    let entries = widen(&lines[j]);
                    for (sum, &entry) in
                        cast_slice_mut(&mut sums).iter_mut().zip(cast_slice(&entries))
                    {
                        *sum = simd.negate_mul_add_e_f64s(entry, factors[j], *sum);
                    }
                }
                *line = sums;
            }
            vector[layout.diagonal..][..C].copy_from_slice(&solved);
        }
    }
}

struct Backward<'a, T> {
    size: Size,
    /// What is still to be read, from its end.
    packed: &'a [T],
    vectors: &'a mut [f64],
}

impl<T: Stored> Grouped for Backward<'_, T> {
    #[inline(always)]
    fn group<S: Simd, const C: usize>(&mut self, simd: S, start: usize) {
        let layout = Layout::new(self.size, start..start + C);
        let (rest, group) = self.packed.split_at(self.packed.len() - layout.length);
        self.packed = rest;
        let (triangle, rows) = split::<T, C>(group, layout);
        for vector in self.vectors.chunks_exact_mut(self.size.height()) {
            let mut sums = [simd.splat_f64s(0.0); C];
            for (line, lines) in
                vector.as_chunks::<LINE>().0[layout.first_line..].iter().zip(rows).rev()
            {
                for j in 0..C {
                    let entries = widen(&lines[j]);
                    for (&known, &entry) in cast_slice(line).iter().zip(cast_slice(&entries)) {
                        sums[j] = simd.mul_add_e_f64s(entry, known, sums[j]);
                    }
                }
            }
            let mut solved = [0.0; C];
            for j in (0..C).rev() {
                let known = (j + 1..C).rev().map(|i| triangle[pivot(i, j)].into() * solved[i]);
                let left = vector[layout.diagonal + j] - simd.reduce_sum_f64s(sums[j]);
                solved[j] =
                    known.fold(left, |left, part| left - part) * triangle[pivot(j, j)].into();
            }
            vector[layout.diagonal..][..C].copy_from_slice(&solved);
        }
    }
}

#[inline(always)]
fn split<T, const C: usize>(group: &[T], layout: Layout) -> (&[T], &[[[T; LINE]; C]]) {
    let (triangle, rows) = group.split_at(layout.triangle);
    (triangle, &rows.as_chunks().0.as_chunks().0[..layout.lines])
}

#[inline(always)]
fn widen<T: Stored>(line: &[T; LINE]) -> [f64; LINE] {
    let mut wide = [0.0; LINE];
    for lane in 0..LINE {
        wide[lane] = line[lane].into();
    }
    wide
}
