//! Which fronts can be worked on at once.
//!
//! A task is some subtrees that follow each other. It has two halves that are independent, and then
//! fronts of its own. Its storage is that of one half, then the other, then its own, so threads can
//! share it without a lock. The arithmetic of a front does not depend on its task.

use std::ops::{Index, IndexMut, Range};

use super::plan::{Front, take};

/// Tasks are halved until there are about this many for each thread, or they cost this many flops. More
/// would even out the threads better, but reuse their stacks less.
const TASKS_A_THREAD: usize = 4;
const LEAST_COST: f64 = 4e6;

const DEEPEST: usize = 32;

#[derive(Default)]
pub(super) struct Task {
    pub halves: Option<Box<[Task; 2]>>,
    pub own: Range<usize>,
    /// Its first front, and where its part of each stack starts. Two are for updates, and the third
    /// holds one panel at a time.
    pub first: usize,
    pub stacks: [usize; 3],
}

impl Task {
    /// The task of all `fronts`, and the length of each stack. It gives the fronts their places on them.
    pub fn plan(fronts: &mut [Front]) -> (Self, [usize; 3]) {
        let (mut costs, mut is_root) = (Vec::<f64>::new(), vec![true; fronts.len()]);
        for Front { size, children, .. } in fronts.iter() {
            costs.push(size.cost() + children.iter().map(|&child| costs[child]).sum::<f64>());
            children.iter().for_each(|&child| is_root[child] = false);
        }
        for parent in (0..fronts.len()).rev() {
            let (before, after) = fronts.split_at_mut(parent);
            after[0].children.iter().for_each(|&child| before[child].stack = 1 - after[0].stack);
        }
        let roots: Vec<usize> = (0..fronts.len()).filter(|&front| is_root[front]).collect();
        let total: f64 = roots.iter().map(|&root| costs[root]).sum();
        let light = LEAST_COST.max(total / (TASKS_A_THREAD * rayon::current_num_threads()) as f64);
        Planner { fronts, costs, light }.task(0, roots, [0; 3], 0)
    }
}

struct Planner<'a> {
    fronts: &'a mut [Front],
    /// Of the subtree of each front.
    costs: Vec<f64>,
    light: f64,
}

impl Planner<'_> {
    /// The task of the subtrees of `roots`, from front `first` on, and where its stacks end.
    fn task(
        &mut self,
        first: usize,
        mut roots: Vec<usize>,
        stacks: [usize; 3],
        depth: usize,
    ) -> (Task, [usize; 3]) {
        let end = roots.last().map_or(first, |last| last + 1);
        while let [only] = roots[..] {
            roots.clone_from(&self.fronts[only].children);
        }
        let total: f64 = roots.iter().map(|&root| self.costs[root]).sum();
        let (mut task, mut ends) = (Task { halves: None, own: first..end, first, stacks }, stacks);
        if total > self.light && depth < DEEPEST {
            let mut sum = 0.0;
            let short = roots.iter().take_while(|&&root| {
                sum += self.costs[root];
                sum - 0.5 * self.costs[root] < 0.5 * total
            });
            let cut = short.count().clamp(1, roots.len() - 1);
            task.own.start = roots[roots.len() - 1] + 1;
            let (middle, later) = (roots[cut - 1] + 1, roots.split_off(cut));
            let (left, between) = self.task(first, roots, stacks, depth + 1);
            let (right, after) = self.task(middle, later, between, depth + 1);
            (task.halves, ends) = (Some(Box::new([left, right])), after);
        }

        // The first front of its own takes all that the halves have left, so it reuses their room.
        let mut tops = stacks;
        for index in task.own.clone() {
            let inside = self.fronts[index].children.iter().filter(|at| task.own.contains(at));
            let used: usize = inside.map(|&child| self.fronts[child].update.len()).sum();
            let Front { size, stack, update, panel, .. } = &mut self.fronts[index];
            *update = take(&mut tops[*stack], size.below * size.update_height());
            *panel = stacks[2]..stacks[2] + size.own * size.height();
            (ends[*stack], ends[2]) = (ends[*stack].max(update.end), ends[2].max(panel.end));
            tops[1 - *stack] -= used;
        }
        (task, ends)
    }
}

/// A part of some storage, indexed by places in the whole.
pub(super) struct Part<'a, T = f64> {
    origin: usize,
    numbers: &'a mut [T],
}

impl<'a, T> Part<'a, T> {
    pub fn whole(numbers: &'a mut [T]) -> Self {
        Self { origin: 0, numbers }
    }

    /// The parts before `place` and from it on.
    pub fn split(&mut self, place: usize) -> [Part<'_, T>; 2] {
        let (before, after) = self.numbers.split_at_mut(place - self.origin);
        [Part { origin: self.origin, numbers: before }, Part { origin: place, numbers: after }]
    }
}

impl<T> Index<&Range<usize>> for Part<'_, T> {
    type Output = [T];

    fn index(&self, places: &Range<usize>) -> &[T] {
        &self.numbers[places.start - self.origin..places.end - self.origin]
    }
}

impl<T> IndexMut<&Range<usize>> for Part<'_, T> {
    fn index_mut(&mut self, places: &Range<usize>) -> &mut [T] {
        &mut self.numbers[places.start - self.origin..places.end - self.origin]
    }
}
