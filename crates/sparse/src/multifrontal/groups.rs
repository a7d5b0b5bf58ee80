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
    let (threes, ones) = (width - width % 6, width - width % 3);
    let group = move |start: usize| match start {
        _ if start < threes => start..start + 6,
        _ if start < ones => start..start + 3,
        _ => start..start + 1,
    };
    (0..ones.div_ceil(6)).map(|index| 6 * index).chain(ones..width).map(group)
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
