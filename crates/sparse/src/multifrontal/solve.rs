//! Solves with the factor: up the tree for `L y = b`, and down it for `Lᵀ x = y`.

use std::ops::Range;

use super::packed::{self, Stored};
use super::plan::{Front, Plan, Run};
use super::task::{Part, Task};

/// One solve of `count` vectors. Each front keeps its rows of all of them together.
pub(super) struct Solve<'a, T> {
    pub plan: &'a Plan,
    pub factor: &'a [T],
    pub count: usize,
}

impl<T: Stored> Solve<'_, T> {
    /// Replaces the right-hand sides, which lie end to end in `columns`, by the solutions.
    pub fn run(&self, columns: &mut [f64], vectors: &mut [f64]) {
        self.forward(&self.plan.task, columns, Part::whole(vectors));
        self.backward(&self.plan.task, Part::whole(vectors));
        for front in &self.plan.fronts {
            let solved = vectors[self.rows(front)].chunks_exact(front.size.height());
            for (column, solved) in columns.chunks_exact_mut(self.plan.rows.len()).zip(solved) {
                let own = solved[front.size.top()..].iter().zip(self.own_rows(front));
                own.for_each(|(&entry, &row)| column[row] = entry);
            }
        }
    }

    fn forward(&self, task: &Task, columns: &[f64], mut vectors: Part) {
        let fronts = &self.plan.fronts;
        if let Some([left, right]) = task.halves.as_deref() {
            let [earlier, later] = vectors.split(self.rows(&fronts[right.first]).start);
            rayon::join(
                || self.forward(left, columns, earlier),
                || self.forward(right, columns, later),
            );
        }
        for front in &fronts[task.own.clone()] {
            let (size, rows) = (front.size, self.rows(front));
            let [before, mut after] = vectors.split(rows.start);
            after[&rows].fill(0.0);
            let rights = columns.chunks_exact(self.plan.rows.len());
            for (vector, right) in after[&rows].chunks_exact_mut(size.height()).zip(rights) {
                let own = vector[size.top()..].iter_mut().zip(self.own_rows(front));
                own.for_each(|(entry, &row)| *entry = right[row]);
            }
            for child in front.children.iter().map(|&child| &fronts[child]) {
                let passed = before[&self.rows(child)].chunks_exact(child.size.height());
                for (vector, passed) in after[&rows].chunks_exact_mut(size.height()).zip(passed) {
                    for (from, to) in links(child, front) {
                        vector[to]
                            .iter_mut()
                            .zip(&passed[from])
                            .for_each(|(sum, part)| *sum += part);
                    }
                }
            }
            packed::forward(size, &self.factor[front.packed.clone()], &mut after[&rows]);
        }
    }

    fn backward(&self, task: &Task, mut vectors: Part) {
        let fronts = &self.plan.fronts;
        for front in fronts[task.own.clone()].iter().rev() {
            let (size, rows) = (front.size, self.rows(front));
            let [mut before, mut after] = vectors.split(rows.start);
            packed::backward(size, &self.factor[front.packed.clone()], &mut after[&rows]);
            for child in front.children.iter().map(|&child| &fronts[child]) {
                let passed = before[&self.rows(child)].chunks_exact_mut(child.size.height());
                for (vector, passed) in after[&rows].chunks_exact(size.height()).zip(passed) {
                    links(child, front)
                        .for_each(|(from, to)| passed[from].copy_from_slice(&vector[to]));
                }
            }
        }
        if let Some([left, right]) = task.halves.as_deref() {
            let [earlier, later] = vectors.split(self.rows(&fronts[right.first]).start);
            rayon::join(|| self.backward(left, earlier), || self.backward(right, later));
        }
    }

    /// Where the vectors of `front` are stored.
    fn rows(&self, front: &Front) -> Range<usize> {
        self.count * front.vector.start..self.count * front.vector.end
    }

    /// The caller's numbers of the columns of `front`.
    fn own_rows(&self, front: &Front) -> &[usize] {
        &self.plan.rows[front.first..][..front.size.own]
    }
}

/// The runs of rows that a child shares with its parent, in the vector of each.
fn links(child: &Front, parent: &Front) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let (below, top) = (child.size.top() + child.size.own, parent.size.top());
    child.runs.iter().map(move |&Run { from, to, length }| {
        (below + from..below + from + length, top + to..top + to + length)
    })
}
