//! Where every number of a factorisation goes, and which fronts can be worked on at once.
//!
//! Light subtrees become tasks, and each front above them a task of its own. A wave is a set of
//! tasks that need only earlier waves. None of this depends on the threads, so the bits do not either.

use std::ops::Range;

use super::graph::Graph;
use super::tree::{Branch, Size};
use crate::matrix::Pattern;

/// A task's fronts cost at most this share of all, or this much if that is more.
const TASK_SHARE: f64 = 1.0 / 32.0;
const LEAST_TASK: f64 = 5e6;

pub(super) struct Plan {
    /// For each place in the order of elimination, the caller's row.
    pub rows: Vec<usize>,
    pub fronts: Vec<Front>,
    /// Wave by wave.
    pub tasks: Vec<Task>,
    pub waves: Vec<Range<usize>>,
}

#[derive(Default)]
pub(super) struct Front {
    pub size: Size,
    /// The place of its first column.
    pub first: usize,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// Where the rows below it are among those of its parent. No run crosses the parent's last column.
    pub runs: Vec<Run>,
    /// Which of the matrix's values go into its panel, and where.
    pub entries: Vec<(u32, u32)>,
    pub task: usize,
    /// Where its numbers are in its task's storage. Its update is on the other stack from its
    /// children's, so neither has to be moved.
    pub panel: Range<usize>,
    pub vector: Range<usize>,
    pub stack: usize,
    pub update: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub from: usize,
    pub to: usize,
    pub length: usize,
}

#[derive(Default)]
pub(super) struct Task {
    pub fronts: Range<usize>,
    /// The lengths of its storage.
    pub panels: usize,
    pub vectors: usize,
    pub stacks: [usize; 2],
}

impl Plan {
    /// The tasks and their storage, which is enough to know the memory. [`wire`](Self::wire) must follow.
    pub fn new(graph: &Graph, branches: &[Branch]) -> Self {
        let (mut rows, mut fronts) = (Vec::new(), Vec::<Front>::with_capacity(branches.len()));
        for (index, Branch { nodes, size, children }) in branches.iter().enumerate() {
            children.iter().for_each(|&child| fronts[child].parent = Some(index));
            fronts.push(Front {
                size: *size,
                first: rows.len(),
                children: children.clone(),
                ..Front::default()
            });
            rows.extend(nodes.iter().flat_map(|&node| graph.rows(node)));
        }
        let mut plan = Self { rows, fronts, tasks: Vec::new(), waves: Vec::new() };
        for wave in plan.cut().chunk_by(|a, b| a.0 == b.0) {
            plan.waves.push(plan.tasks.len()..plan.tasks.len() + wave.len());
            wave.iter().for_each(|(_, fronts)| plan.add_task(fronts.clone()));
        }
        plan
    }

    /// How many numbers the tasks store.
    pub fn storage(&self) -> u64 {
        self.tasks
            .iter()
            .map(|task| (task.panels + task.vectors + task.stacks[0] + task.stacks[1]) as u64)
            .sum()
    }

    /// The wave and the fronts of each task.
    fn cut(&self) -> Vec<(usize, Range<usize>)> {
        let limit = (TASK_SHARE * self.fronts.iter().map(|front| front.size.cost()).sum::<f64>())
            .max(LEAST_TASK);
        let (mut costs, mut waves) = (Vec::<f64>::new(), Vec::<usize>::new());
        for (index, front) in self.fronts.iter().enumerate() {
            costs.push(
                front.size.cost() + front.children.iter().map(|&child| costs[child]).sum::<f64>(),
            );
            let after = front.children.iter().map(|&child| waves[child] + 1).max().unwrap_or(0);
            waves.push(if costs[index] > limit { after } else { 0 });
        }
        let (mut tasks, mut start) = (Vec::<(usize, Range<usize>)>::new(), 0);
        // The cost of the subtrees of the last task.
        let mut open: Option<f64> = None;
        for (index, front) in self.fronts.iter().enumerate() {
            if front.parent.is_some_and(|parent| costs[parent] <= limit) {
                continue;
            }
            // Light subtrees that follow each other share a task.
            match (tasks.last_mut(), open.map(|cost| cost + costs[index])) {
                (Some((_, fronts)), Some(cost)) if cost <= limit => {
                    (fronts.end, open) = (index + 1, Some(cost))
                }
                _ => {
                    tasks.push((waves[index], start..index + 1));
                    open = Some(costs[index]);
                }
            }
            start = index + 1;
        }
        tasks.sort_by_key(|&(wave, _)| wave);
        tasks
    }

    fn add_task(&mut self, fronts: Range<usize>) {
        for index in fronts.clone().rev() {
            let parent = self.fronts[index].parent.filter(|parent| fronts.contains(parent));
            self.fronts[index].stack = parent.map_or(0, |parent| 1 - self.fronts[parent].stack);
        }
        let (mut task, mut tops) = (Task { fronts: fronts.clone(), ..Task::default() }, [0; 2]);
        let take = |top: &mut usize, length: usize| {
            *top += length;
            *top - length..*top
        };
        for index in fronts.clone() {
            let inside = self.fronts[index].children.iter().filter(|child| fronts.contains(child));
            let used: usize = inside.map(|&child| self.fronts[child].update.len()).sum();
            let front = &mut self.fronts[index];
            front.task = self.tasks.len();
            front.panel = take(&mut task.panels, front.size.own * front.size.height());
            front.vector = take(&mut task.vectors, front.size.height());
            front.update = take(&mut tops[front.stack], front.size.below.pow(2));
            task.stacks[front.stack] = task.stacks[front.stack].max(front.update.end);
            tops[1 - front.stack] -= used;
        }
        self.tasks.push(task);
    }

    /// Finds where each front's rows go in its parent, and the matrix's entries in the fronts.
    pub fn wire(&mut self, pattern: &Pattern) {
        let (mut places, mut owners) =
            (vec![0; self.rows.len()], Vec::with_capacity(self.rows.len()));
        self.rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        (self.fronts.iter().enumerate())
            .for_each(|(index, front)| owners.resize(front.first + front.size.own, index));
        let mut entries = vec![Vec::new(); self.fronts.len()];
        for (value, (row, column)) in pattern.entries().enumerate() {
            let (row, column) = (places[row].max(places[column]), places[row].min(places[column]));
            entries[owners[column]].push([value as u32, row as u32, column as u32]);
        }

        let mut belows = vec![Vec::new(); self.fronts.len()];
        let (mut positions, mut seen) =
            (vec![0; self.rows.len()], vec![usize::MAX; self.rows.len()]);
        for (index, entries) in entries.into_iter().enumerate() {
            let Front { size, first, .. } = self.fronts[index];
            let children = self.fronts[index].children.clone();
            let inherited = children.iter().flat_map(|&child| &belows[child]).copied();
            let rows = entries.iter().map(|entry| entry[1] as usize).chain(inherited);
            let is_new = |&row: &usize| {
                row >= first + size.own && std::mem::replace(&mut seen[row], index) != index
            };
            let mut below: Vec<usize> = rows.filter(is_new).collect();
            below.sort_unstable();
            (first..first + size.own)
                .chain(below.iter().copied())
                .enumerate()
                .for_each(|(at, row)| positions[row] = at);

            let place = |[value, row, column]: [u32; 3]| {
                (
                    value,
                    ((column as usize - first) * size.height() + positions[row as usize]) as u32,
                )
            };
            self.fronts[index].entries = entries.into_iter().map(place).collect();
            for child in children {
                let rows = std::mem::take(&mut belows[child]);
                self.fronts[child].runs =
                    runs(rows.into_iter().map(|row| positions[row]), size.own);
            }
            belows[index] = below;
        }
    }
}

/// The runs of consecutive `positions`, with a new one starting at `cut`.
fn runs(positions: impl Iterator<Item = usize>, cut: usize) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (from, to) in positions.enumerate() {
        match runs.last_mut() {
            Some(run) if run.to + run.length == to && to != cut => run.length += 1,
            _ => runs.push(Run { from, to, length: 1 }),
        }
    }
    runs
}
