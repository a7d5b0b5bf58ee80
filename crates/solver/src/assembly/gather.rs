//! Sums that are planned once: for each target, the parts that add up to it, in a fixed order.

use rayon::prelude::*;

/// The fewest sums that are worth another thread.
pub(super) const GRAIN: usize = 256;

/// One part of a sum: an entry of the buffers of a run, times a weight.
#[derive(Clone, Copy, Default)]
pub(super) struct Source {
    run: u32,
    slot: u32,
    pub weight: f64,
}

impl Source {
    pub fn new(run: usize, slot: usize, weight: f64) -> Self {
        Self { run: run as u32, slot: slot as u32, weight }
    }

    pub fn run(&self) -> usize {
        self.run as usize
    }

    pub fn slot(&self) -> usize {
        self.slot as usize
    }
}

/// A list of items for each target, stored end to end.
pub(super) struct Gather<T = Source> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy + Default + Sync> Gather<T> {
    /// `list` names every pair of a target and an item. It is called twice: to count and to fill.
    pub fn new(targets: usize, list: impl Fn(&mut dyn FnMut(usize, T))) -> Self {
        let mut starts = vec![0; targets + 1];
        list(&mut |target, _| starts[target + 1] += 1);
        for target in 0..targets {
            starts[target + 1] += starts[target];
        }
        let mut items = vec![T::default(); starts[targets]];
        let mut next = starts.clone();
        list(&mut |target, item| {
            items[next[target]] = item;
            next[target] += 1;
        });
        Self { starts, items }
    }

    pub fn of(&self, target: usize) -> &[T] {
        &self.items[self.starts[target]..self.starts[target + 1]]
    }

    /// Sorts each target's items, keeping equal ones in order.
    pub fn sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        for span in self.starts.windows(2) {
            self.items[span[0]..span[1]].sort_by_key(&key);
        }
    }

    /// Sets `out[target]` to `sum(target, items)`, in parallel. Entries past the targets stay.
    pub fn sum_into<S: Send>(&self, out: &mut [S], sum: impl Fn(usize, &[T]) -> S + Sync) {
        let targets = out[..self.starts.len() - 1].par_iter_mut().enumerate();
        targets.with_min_len(GRAIN).for_each(|(target, out)| *out = sum(target, self.of(target)));
    }
}
