//! The numeric factorisation: each front gathers its blocks and its children's updates, eliminates its
//! columns, and passes the rest up.

use pulp::{Arch, Simd, WithSimd};

use super::dense;
use super::packed::{Stored, pack};
use super::plan::{Entry, Plan, Run};
use super::task::{Part, Task};
use super::tree::Size;
use crate::{Block, Blocks};

/// How many blocks are asked for at once: enough to overlap their waits for memory.
const BLOCKS_AT_ONCE: usize = 64;

/// On failure it returns the place of the first pivot that is not positive.
pub(super) fn factorise<T: Stored>(
    plan: &Plan,
    task: &Task,
    blocks: Blocks,
    mut factor: Part<T>,
    mut stacks: [Part; 3],
) -> Result<(), usize> {
    let fronts = &plan.fronts;
    let [even, odd, bench] = &mut stacks;
    if let Some([left, right]) = task.halves.as_deref() {
        let [earlier, later] = factor.split(fronts[right.first].packed.start);
        let [even, later_even] = even.split(right.stacks[0]);
        let [odd, later_odd] = odd.split(right.stacks[1]);
        let [bench, later_bench] = bench.split(right.stacks[2]);
        let (left, right) = rayon::join(
            || factorise(plan, left, blocks, earlier, [even, odd, bench]),
            || factorise(plan, right, blocks, later, [later_even, later_odd, later_bench]),
        );
        left.and(right)?;
    }
    let mut values = [Block::default(); BLOCKS_AT_ONCE];
    for front in &fronts[task.own.clone()] {
        let (own, other) = if front.stack == 0 { (&mut *even, &*odd) } else { (&mut *odd, &*even) };
        let (size, panel, update) = (front.size, &mut bench[&front.panel], &mut own[&front.update]);
        let children = front.children.iter().map(|&child| {
            let child = &fronts[child];
            let split = child.runs.partition_point(|run| run.to < size.own);
            (Update { numbers: &other[&child.update], size: child.size, runs: &child.runs }, split)
        });

        panel.fill(0.0);
        for first in front.entries.clone().step_by(BLOCKS_AT_ONCE) {
            let places = first..front.entries.end.min(first + BLOCKS_AT_ONCE);
            let values = &mut values[..places.len()];
            blocks(first, values);
            let entries = plan.entries[places].iter().zip(values);
            entries.for_each(|(entry, block)| entry.load(block, panel, size.height()));
        }
        for (child, split) in children.clone() {
            child.add_to(
                panel,
                Window { origin: 0, top: size.top(), height: size.height() },
                split,
            );
        }
        dense::eliminate(size, panel, update).map_err(|column| front.first + column)?;
        pack(size, panel, &mut factor[&front.packed]);
        // Adding these last saves clearing the update first.
        for (child, split) in children {
            let runs = &child.runs[split..];
            let window =
                Window { origin: size.own, top: size.update_top(), height: size.update_height() };
            Update { runs, ..child }.add_to(update, window, runs.len());
        }
    }
    Ok(())
}

impl Entry {
    #[inline]
    fn load(&self, block: &Block, panel: &mut [f64], height: usize) {
        let [down, across] = if self.transposed { [3, 1] } else { [1, 3] };
        let (block, panel) = (block.as_flattened(), &mut panel[self.place as usize..]);
        let mut copy = |[rows, columns]: [u8; 2]| {
            for j in 0..usize::from(columns) {
                let column = panel[j * height..][..rows.into()].iter_mut().enumerate();
                column.for_each(|(i, entry)| *entry = block[j * across + i * down]);
            }
        };
        if self.shape == [3, 3] { copy([3, 3]) } else { copy(self.shape) }
    }
}

/// The lower triangle that a front of `size` passes up, and where some of its rows go.
#[derive(Clone, Copy)]
struct Update<'a> {
    numbers: &'a [f64],
    size: Size,
    runs: &'a [Run],
}

/// A part of the parent, from its row and column `origin` on. It is stored in columns of `height`, with
/// `top` rows of padding.
#[derive(Clone, Copy)]
struct Window {
    origin: usize,
    top: usize,
    height: usize,
}

impl Update<'_> {
    /// Adds the columns of its first `count` runs to `target`.
    fn add_to(self, target: &mut [f64], window: Window, count: usize) {
        Arch::new().dispatch(Addition { update: self, target, window, count });
    }
}

struct Addition<'a> {
    update: Update<'a>,
    target: &'a mut [f64],
    window: Window,
    count: usize,
}

impl WithSimd for Addition<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { update: Update { numbers, size, runs }, target, count, .. } = self;
        let Window { origin, top, height } = self.window;
        for (index, own) in runs[..count].iter().enumerate() {
            for step in 0..own.length {
                let source =
                    &numbers[(own.from + step) * size.update_height() + size.update_top()..];
                let column = &mut target[(own.to + step - origin) * height + top..];
                let on_diagonal = &source[own.from + step..own.from + own.length];
                add(simd, &mut column[own.to + step - origin..], on_diagonal);
                for run in &runs[index + 1..] {
                    add(simd, &mut column[run.to - origin..], &source[run.from..][..run.length]);
                }
            }
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, target: &mut [f64], source: &[f64]) {
    let (targets, last_targets) = S::as_mut_simd_f64s(&mut target[..source.len()]);
    let (sources, last_sources) = S::as_simd_f64s(source);
    for (target, &source) in targets.iter_mut().zip(sources) {
        *target = simd.add_f64s(*target, source);
    }
    let sum =
        simd.add_f64s(simd.partial_load_f64s(last_targets), simd.partial_load_f64s(last_sources));
    simd.partial_store_f64s(last_targets, sum);
}
