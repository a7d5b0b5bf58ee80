//! The points of a chunk of elements, numbered among themselves. Neighbouring elements share most of
//! their points, so their forces and blocks are summed while they are in cache.

use crate::{DofVector, Mat3, Nodes, Point};

/// The stencils of a chunk, which has at most 2¹⁶ points in all.
#[derive(Debug)]
pub struct Stencils {
    /// The points of an element.
    pub arity: usize,
    /// The different points. A chunk sums one force for each.
    pub points: Vec<Point>,
    /// The row and column of each block that the chunk sums, among those. The row is not the earlier.
    pub pairs: Vec<[u16; 2]>,
    /// For each point of each element: its index, and its place among the different points.
    pub(super) indices: Vec<u32>,
    pub(super) corners: Vec<u16>,
    /// For each element, where its blocks on and below the diagonal go, row by row.
    targets: Vec<Target>,
}

/// The sum that a block of an element adds to: its number, doubled, plus one if it is the transpose.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target(u32);

impl Stencils {
    /// Numbers `stencils`, which lie end to end, and their blocks if they are `coupled` by any.
    pub fn new(nodes: &Nodes, stencils: &[Point], arity: usize, coupled: bool) -> Self {
        let index = |&point: &Point| DofVector::index_of(nodes, point) as u32;
        let indices: Vec<u32> = stencils.iter().map(index).collect();
        let (firsts, corners) = number(indices.iter().copied());
        let corners: Vec<u16> = corners.into_iter().map(|corner| corner as u16).collect();

        let blocks = corners
            .chunks_exact(arity)
            .filter(|_| coupled)
            .flat_map(|corners| lower_triangle(arity).map(|(i, j)| [corners[i], corners[j]]));
        let blocks: Vec<[u16; 2]> = blocks.collect();
        let pair = |[a, b]: [u16; 2]| [a.max(b), a.min(b)];
        // Those on the diagonal come first, since they are also read alone.
        let key = |[row, column]: [u16; 2]| {
            u32::from(row) << (16 * u32::from(row != column)) | u32::from(column)
        };
        let (first_blocks, sums) = number(blocks.iter().map(|&block| key(pair(block))));
        let target =
            |(sum, [row, column]): (u32, &[u16; 2])| Target(2 * sum + u32::from(row < column));
        Self {
            arity,
            points: firsts.into_iter().map(|at| stencils[at]).collect(),
            pairs: first_blocks.into_iter().map(|at| pair(blocks[at])).collect(),
            indices,
            corners,
            targets: sums.into_iter().zip(&blocks).map(target).collect(),
        }
    }

    /// The number of elements.
    pub fn elements(&self) -> usize {
        self.indices.len() / self.arity
    }

    /// Whether the elements have blocks.
    pub fn is_coupled(&self) -> bool {
        !self.targets.is_empty()
    }

    /// For each point of each element, its place among [`points`](Self::points).
    pub(super) fn corners(&self) -> impl Iterator<Item = usize> {
        self.corners.iter().map(|&corner| corner.into())
    }

    /// The same for one element.
    #[inline]
    pub fn corners_of(&self, element: usize) -> &[u16] {
        &self.corners[element * self.arity..][..self.arity]
    }

    /// Adds to `sums` the `block` at each row and column among the first `count` points of `element`.
    #[inline]
    pub fn add_blocks(
        &self,
        (element, count): (usize, usize),
        sums: &mut [Mat3],
        block: impl Fn(usize, usize) -> Mat3,
    ) {
        for ((i, j), target) in lower_triangle(count).zip(self.targets_from(element)) {
            let block = block(i, j);
            target.add(sums, |row, column| block[(row, column)]);
        }
    }

    /// The targets of the blocks of `element` and of those after it.
    #[inline(always)]
    pub(super) fn targets_from(&self, element: usize) -> &[Target] {
        &self.targets[element * (self.arity * (self.arity + 1) / 2)..]
    }
}

impl Target {
    /// Adds the block whose `entry` at each row and column is given.
    #[inline(always)]
    pub fn add(self, sums: &mut [Mat3], entry: impl Fn(usize, usize) -> f64) {
        let sum = &mut sums[self.0 as usize / 2].data.0;
        let mut add = |transposed: bool| {
            for (column, entries) in sum.iter_mut().enumerate() {
                for (row, sum) in entries.iter_mut().enumerate() {
                    *sum += if transposed { entry(column, row) } else { entry(row, column) };
                }
            }
        };
        if self.0 % 2 == 1 { add(true) } else { add(false) }
    }
}

/// The rows and columns on and below a diagonal, row by row.
#[inline(always)]
pub(super) fn lower_triangle(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|row| (0..=row).map(move |column| (row, column)))
}

/// Numbers the different `keys` in increasing order. It returns where each is first found, and the
/// number of each key.
fn number(keys: impl Iterator<Item = u32>) -> (Vec<usize>, Vec<u32>) {
    let mut sorted: Vec<u64> = keys.zip(0..).map(|(key, at)| u64::from(key) << 32 | at).collect();
    sorted.sort_unstable();
    let (mut firsts, mut numbers) = (Vec::new(), vec![0; sorted.len()]);
    for same in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
        same.iter().for_each(|&entry| numbers[entry as u32 as usize] = firsts.len() as u32);
        firsts.push(same[0] as u32 as usize);
    }
    (firsts, numbers)
}
