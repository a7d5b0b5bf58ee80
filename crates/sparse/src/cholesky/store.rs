//! The numbers of one task, and its part of a factorisation and of a solve.
//!
//! A task writes only its own store. It reads those of earlier waves, or on the way back of later ones.

use faer::dyn_stack::MemBuffer;

use super::plan::{Front, Plan, Run, Task};
use super::{dense, substitute};

pub(super) struct Store {
    /// For each front, its columns of the factor at their full height.
    pub panels: Vec<f64>,
    /// For each front, its rows of the vector being solved for.
    pub vectors: Vec<f64>,
    /// The squares that fronts pass up to their parents.
    stacks: [Vec<f64>; 2],
    scratch: MemBuffer,
}

impl Store {
    pub fn new(task: &Task) -> Option<Self> {
        let zeros = |length: usize| {
            let mut numbers = Vec::new();
            numbers.try_reserve_exact(length).ok()?;
            numbers.resize(length, 0.0);
            Some(numbers)
        };
        let stacks = [zeros(task.stacks[0])?, zeros(task.stacks[1])?];
        Some(Self {
            panels: zeros(task.panels)?,
            vectors: zeros(task.vectors)?,
            stacks,
            scratch: dense::scratch(),
        })
    }

    /// On failure it returns the place of the pivot that is not positive.
    pub fn factorise(
        &mut self,
        plan: &Plan,
        task: usize,
        earlier: &[Self],
        values: &[f64],
    ) -> Result<(), usize> {
        for front in &plan.fronts[plan.tasks[task].fronts.clone()] {
            let [even, odd] = &mut self.stacks;
            let (own, other) = if front.stack == 0 { (even, &*odd) } else { (odd, &*even) };
            let (panel, update) =
                (&mut self.panels[front.panel.clone()], &mut own[front.update.clone()]);
            let children = front.children.iter().map(|&child| {
                let child = &plan.fronts[child];
                let stack = if child.task == task {
                    other
                } else {
                    &earlier[child.task].stacks[child.stack]
                };
                let split = child.runs.partition_point(|run| run.to < front.size.own);
                (child, &stack[child.update.clone()], split)
            });

            panel.fill(0.0);
            front
                .entries
                .iter()
                .for_each(|&(value, place)| panel[place as usize] = values[value as usize]);
            for (child, square, split) in children.clone() {
                extend_add(
                    panel,
                    [0, front.size.height()],
                    (square, child.size.below),
                    &child.runs,
                    split,
                );
            }
            dense::eliminate(front.size, panel, update, &mut self.scratch)
                .map_err(|column| front.first + column)?;
            // Adding these last saves clearing the update first.
            for (child, square, split) in children {
                let runs = &child.runs[split..];
                extend_add(
                    update,
                    [front.size.own, front.size.below],
                    (square, child.size.below),
                    runs,
                    runs.len(),
                );
            }
        }
        Ok(())
    }

    /// Its part of `L y = right`.
    pub fn forward(&mut self, plan: &Plan, task: usize, earlier: &[Self], right: &[f64]) {
        for front in &plan.fronts[plan.tasks[task].fronts.clone()] {
            let (before, vector) =
                self.vectors[..front.vector.end].split_at_mut(front.vector.start);
            let (own, below) = vector.split_at_mut(front.size.own);
            own.iter_mut()
                .zip(&plan.rows[front.first..])
                .for_each(|(entry, &row)| *entry = right[row]);
            below.fill(0.0);
            for child in front.children.iter().map(|&child| &plan.fronts[child]) {
                let vectors =
                    if child.task == task { &*before } else { &earlier[child.task].vectors };
                let passed = &vectors[child.vector.clone()][child.size.own..];
                child
                    .runs
                    .iter()
                    .for_each(|run| add(&mut vector[run.to..], &passed[run.from..][..run.length]));
            }
            substitute::forward(&self.panels[front.panel.clone()], vector);
        }
    }

    /// Its part of `Lᵀ x = y`. The `later` stores are the last of all.
    pub fn backward(&mut self, plan: &Plan, task: usize, later: &[Self]) {
        for front in plan.fronts[plan.tasks[task].fronts.clone()].iter().rev() {
            let (before, after) = self.vectors.split_at_mut(front.vector.end);
            let vector = &mut before[front.vector.start..];
            if let Some(Front { task: of_parent, vector: rows, .. }) =
                front.parent.map(|parent| &plan.fronts[parent])
            {
                let solved = if *of_parent == task {
                    &after[rows.start - front.vector.end..]
                } else {
                    &later[of_parent + later.len() - plan.tasks.len()].vectors[rows.start..]
                };
                for &Run { from, to, length } in &front.runs {
                    vector[front.size.own + from..][..length]
                        .copy_from_slice(&solved[to..][..length]);
                }
            }
            substitute::backward(&self.panels[front.panel.clone()], vector);
        }
    }
}

/// Adds the columns of the first `count` of `runs` of a child's lower triangle to `target`, whose
/// rows and columns start at `origin` among the parent's.
fn extend_add(
    target: &mut [f64],
    [origin, height]: [usize; 2],
    (square, side): (&[f64], usize),
    runs: &[Run],
    count: usize,
) {
    for (index, own) in runs[..count].iter().enumerate() {
        for step in 0..own.length {
            let source = &square[(own.from + step) * side..][..side];
            let column = &mut target[(own.to + step - origin) * height..][..height];
            add(
                &mut column[own.to + step - origin..],
                &source[own.from + step..own.from + own.length],
            );
            for run in &runs[index + 1..] {
                add(&mut column[run.to - origin..], &source[run.from..][..run.length]);
            }
        }
    }
}

#[inline(always)]
fn add(target: &mut [f64], source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += source);
}
