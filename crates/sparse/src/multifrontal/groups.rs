//! The kernels go through columns six at a time, which is two nodes, in the widest vectors that the CPU
//! turns out to have.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

/// Work on groups of columns. It must be inlined into the function that chose the instructions.
pub(super) trait Grouped {
    /// Works on the `C` columns from `start` on.
    fn group<S: Simd, const C: usize>(&mut self, simd: S, start: usize);
}

/// `width` columns in groups of six, then three, then one.
#[inline(always)]
pub(super) fn groups(width: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    let (sixes, threes) = (width / 6, width % 6 / 3);
    (0..sixes + threes + width % 3).map(move |index| match index.checked_sub(sixes + threes) {
        Some(one) => width - width % 3 + one..width - width % 3 + one + 1,
        None => 6 * index..6 * index + if index < sixes { 6 } else { 3 },
    })
}

pub(super) fn in_groups<W: Grouped>(groups: impl Iterator<Item = Range<usize>>, work: W) -> W {
    Arch::new().dispatch(Dispatch(groups, work))
}

struct Dispatch<G, W>(G, W);

impl<G: Iterator<Item = Range<usize>>, W: Grouped> WithSimd for Dispatch<G, W> {
    type Output = W;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> W {
        let Self(groups, mut work) = self;
        for columns in groups {
            match columns.len() {
                6 => work.group::<S, 6>(simd, columns.start),
                3 => work.group::<S, 3>(simd, columns.start),
                _ => work.group::<S, 1>(simd, columns.start),
            }
        }
        work
    }
}
