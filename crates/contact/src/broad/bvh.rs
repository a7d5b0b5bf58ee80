//! A bounding volume hierarchy (BVH) over the cells of one object.

use rayon::prelude::*;
use tautcloth_core::fused::{Eight, Octet};
use tautcloth_core::{Vec3, bounds};

use super::bounds::Bounds;
use crate::scene::{Cell, Shape};

/// The fewest cells or vertices that are worth another thread.
pub(super) const GRAIN: usize = 512;

/// Each branch halves its cells, so the shape of the tree follows from their number alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    /// The cells with their numbers, from the first leaf to the last.
    pub leaves: Vec<(u32, Cell)>,
    /// For each branch: its own box, then those of its first half, then those of its second.
    branches: Vec<Bounds>,
    vertices: Vec<Bounds>,
}

/// A node of the hierarchy, which covers a range of its leaves.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    index: usize,
    pub first: usize,
    pub count: usize,
}

impl Branch {
    #[inline(always)]
    pub fn halves(self) -> [Self; 2] {
        let (Self { index, first, count }, half) = (self, self.count / 2);
        [
            Self { index: index + 1, first, count: half },
            Self { index: index + 2 * half, first: first + half, count: count - half },
        ]
    }
}

impl Bvh {
    /// Groups the cells of `shape` that are near each other at these `positions`.
    pub fn sort(&mut self, shape: &Shape, positions: &[Vec3]) {
        let centre = |cell: &Cell| cell.corners.iter().map(|&at| positions[at as usize]).sum();
        let mut centres: Vec<(Vec3, u32)> = shape.cells.iter().map(centre).zip(0..).collect();
        sort(&mut centres);
        self.leaves = centres.iter().map(|&(_, cell)| (cell, shape.cells[cell as usize])).collect();
        self.branches.resize((2 * centres.len()).saturating_sub(1), Bounds::default());
    }

    /// Fits the boxes to vertices that move between `ends`, with this much `reach` round them. They are
    /// measured from `origin`, since they have few digits. A search leaves out the pairs in which each vertex `is_known`.
    pub fn fit(
        &mut self,
        [from, to]: [&[Vec3]; 2],
        origin: Vec3,
        reach: f64,
        is_known: impl Fn(usize) -> bool + Sync,
    ) {
        let ends = from.par_iter().zip(to).enumerate().with_min_len(2 * GRAIN);
        ends.map(|(vertex, (from, to))| {
            let bounds = Bounds::around([from - origin, to - origin], reach);
            if is_known(vertex) { bounds.known() } else { bounds }
        })
        .collect_into_vec(&mut self.vertices);
        if !self.leaves.is_empty() {
            fit(&mut self.branches, &self.leaves, &self.vertices);
        }
    }

    /// The cells whose boxes meet some `bounds`, with their numbers.
    pub(super) fn meeting(&self, bounds: Bounds) -> impl Iterator<Item = (u32, Cell)> {
        let mut stack = Vec::with_capacity(usize::BITS as usize / 2);
        stack.extend(Some(self.root()).filter(|root| root.count > 0));
        std::iter::from_fn(move || {
            while let Some(branch) = stack.pop() {
                match (self.bounds(branch).meets(&bounds), branch.count) {
                    (false, _) => {}
                    (true, 1) => return Some(self.leaves[branch.first]),
                    (true, _) => stack.extend(branch.halves()),
                }
            }
            None
        })
    }

    /// The cells whose boxes meet that of a face over the same vertices.
    pub fn near_face(&self, vertices: [u32; 3]) -> impl Iterator<Item = (u32, Cell)> {
        self.meeting(self.around(Octet::default(), vertices))
    }

    pub(super) fn root(&self) -> Branch {
        Branch { index: 0, first: 0, count: self.leaves.len() }
    }

    #[inline(always)]
    pub(super) fn bounds(&self, branch: Branch) -> &Bounds {
        &self.branches[branch.index]
    }

    #[inline(always)]
    pub(super) fn around<T: Eight>(&self, zero: T, vertices: [u32; 3]) -> Bounds<T> {
        around(zero, &self.vertices, vertices)
    }
}

#[inline(always)]
fn around<T: Eight>(zero: T, boxes: &[Bounds], [a, b, c]: [u32; 3]) -> Bounds<T> {
    boxes[a as usize]
        .load(zero)
        .with(&boxes[b as usize].load(zero))
        .with(&boxes[c as usize].load(zero))
}

fn sort(centres: &mut [(Vec3, u32)]) {
    if centres.len() < 3 {
        return;
    }
    let [low, high] = bounds(centres.iter().map(|&(centre, _)| centre));
    let (axis, half) = ((high - low).imax(), centres.len() / 2);
    centres
        .select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let (near, far) = centres.split_at_mut(half);
    both(half >= GRAIN, || sort(near), || sort(far));
}

fn fit(branches: &mut [Bounds], leaves: &[(u32, Cell)], vertices: &[Bounds]) {
    let (own, halves) = branches.split_at_mut(1);
    own[0] = if let [(_, cell)] = leaves {
        around(Octet::default(), vertices, cell.corners)
    } else {
        let half = leaves.len() / 2;
        let (near, far) = halves.split_at_mut(2 * half - 1);
        both(
            half >= 2 * GRAIN,
            || fit(near, &leaves[..half], vertices),
            || fit(far, &leaves[half..], vertices),
        );
        near[0].with(&far[0])
    };
}

#[inline(always)]
fn both(parallel: bool, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if parallel {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}
