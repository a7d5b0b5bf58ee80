//! `A = L Lᵀ` by the multifrontal method (Duff and Reid).
//!
//! Each front gathers its entries of `A` and what its children pass up, eliminates its own columns
//! as a dense block, and passes the rest up. Separate subtrees are independent.

mod dense;
mod elimination;
mod factorise;
mod groups;
mod mend;
mod narrow;
mod packed;
mod plan;
mod solve;
mod task;
mod tree;

use std::sync::{Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};

use crate::factor::require_memory;
use crate::ordering::{Graph, graph, minimum_degree, nested_dissection};
use crate::{BlockPattern, Blocks, Error, Precision};
use elimination::Elimination;
use packed::Stored;
use plan::Plan;
use solve::Solve;
use task::Part;
use tree::{Branch, LINE};

/// How many right-hand sides share one pass over the factor.
const MOST_VECTORS: usize = 16;

/// An order is kept for a larger pattern until it costs this many times what it did when it was made.
const STALE: f64 = 1.5;

#[derive(Default)]
pub(crate) struct Multifrontal {
    plan: Plan,
    /// The nodes of each front, and the flops of the pattern that they were ordered for.
    branches: Vec<Branch>,
    ordered_flops: f64,
    factor: Lines,
    precision: Precision,
    /// A solve borrows this workspace. One that runs meanwhile finds it empty, and makes its own.
    vectors: Mutex<Lines>,
    stacks: [Lines; 3],
}

impl Multifrontal {
    pub fn analyse(&mut self, pattern: &BlockPattern, limit: u64) -> Result<(), Error> {
        let graph = graph(pattern);
        let eliminate = |sequence| Elimination::new(pattern, &graph, sequence);
        // Dissection suits meshes, and minimum degree most other graphs.
        let (dissected, by_degree) = rayon::join(
            || eliminate(nested_dissection(&graph)),
            || minimum_degree(&graph).map(eliminate),
        );
        let best = by_degree.filter(|rival| rival.flops() < dissected.flops()).unwrap_or(dissected);
        self.ordered_flops = best.flops();
        self.plan(pattern, &graph, best, limit)
    }

    /// Plans for a larger `pattern`, and says whether that took a new order.
    pub fn grow(&mut self, pattern: &BlockPattern, limit: u64) -> Result<bool, Error> {
        let graph = graph(pattern);
        let kept = Elimination::new(pattern, &graph, mend::mend(&self.branches, pattern));
        if kept.flops() > STALE * self.ordered_flops {
            return self.analyse(pattern, limit).map(|()| true);
        }
        self.plan(pattern, &graph, kept, limit).map(|()| false)
    }

    fn plan(
        &mut self,
        pattern: &BlockPattern,
        graph: &Graph,
        elimination: Elimination,
        limit: u64,
    ) -> Result<(), Error> {
        let too_large = || Error::TooLarge { order: pattern.order() };
        let branches = elimination.branches(graph);
        let mut plan = Plan::new(pattern, &branches);
        require_memory(plan.storage(), limit)?;
        let longest = plan.fronts.iter().map(|front| front.panel.len());
        u32::try_from(longest.fold(graph.items().len(), usize::max)).map_err(|_| too_large())?;
        plan.wire(pattern, &branches);
        let lengths = [plan.factor].into_iter().chain(plan.stacks);
        let stores = [&mut self.factor].into_iter().chain(&mut self.stacks);
        for (store, length) in stores.zip(lengths) {
            store.fit(length).ok_or_else(too_large)?;
        }
        (self.plan, self.branches) = (plan, branches);
        Ok(())
    }

    /// On failure it returns the row whose pivot is not positive.
    pub fn factorise(&mut self, blocks: Blocks, precision: Precision) -> Result<(), usize> {
        self.precision = precision;
        match precision {
            Precision::Single => self.factorise_to::<f32>(blocks),
            Precision::Double => self.factorise_to::<f64>(blocks),
        }
    }

    fn factorise_to<T: Stored>(&mut self, blocks: Blocks) -> Result<(), usize> {
        let Self { plan, factor, stacks, .. } = self;
        let factor = Part::<T>::whole(cast_slice_mut(factor.as_mut()));
        let stacks = stacks.each_mut().map(|stack| Part::whole(stack.as_mut()));
        in_pool(plan, || factorise::factorise(plan, &plan.task, blocks, factor, stacks))
            .map_err(|place| plan.rows[place])
    }

    /// Solves for the vectors that lie end to end in `columns`, if there is memory to.
    pub fn solve(&self, columns: &mut [f64]) -> Option<()> {
        match self.precision {
            Precision::Single => self.solve_from::<f32>(columns),
            Precision::Double => self.solve_from::<f64>(columns),
        }
    }

    fn solve_from<T: Stored>(&self, columns: &mut [f64]) -> Option<()> {
        let (plan, factor) = (&self.plan, cast_slice::<f64, T>(self.factor.as_ref()));
        let order = plan.rows.len().max(1);
        let count = MOST_VECTORS.min(columns.len() / order);
        let shelf = || self.vectors.lock().unwrap_or_else(PoisonError::into_inner);
        let mut narrow = std::mem::take(&mut *shelf());
        narrow.fit(plan.vectors)?;
        // With no memory for more, they are solved one by one.
        let mut wide = (count > 1).then(|| Lines::zeros(count * plan.vectors)).flatten();
        let (count, vectors) = wide.as_mut().map_or((1, &mut narrow), |wide| (count, wide));
        for columns in columns.chunks_mut(count * order) {
            let solve = Solve { plan, factor, count: columns.len() / order };
            in_pool(plan, || solve.run(columns, vectors.as_mut()));
        }
        *shelf() = narrow;
        Some(())
    }

    /// The diagonal of a factor in double precision.
    pub fn pivots(&self) -> impl Iterator<Item = f64> {
        let (fronts, factor) = (self.plan.fronts.iter(), self.factor.as_ref());
        fronts.flat_map(|front| packed::pivots(front.size, &factor[front.packed.clone()]))
    }

    pub fn block_order(&self) -> &[u32] {
        &self.plan.blocks
    }

    pub fn rows(&self) -> &[usize] {
        &self.plan.rows
    }

    pub fn entries(&self) -> usize {
        self.plan.factor
    }

    pub fn flops(&self) -> f64 {
        self.plan.fronts.iter().fold(0.0, |sum, front| sum + front.size.flops())
    }
}

/// Hands all the work to the pool at once. From outside it, each part would wait for a thread to wake.
fn in_pool<T: Send>(plan: &Plan, work: impl FnOnce() -> T + Send) -> T {
    if plan.task.halves.is_some() { rayon::scope(|_| work()) } else { work() }
}

/// Numbers that start on a cache line.
#[derive(Default)]
struct Lines(Vec<f64>);

impl Lines {
    /// The system hands over the pages as they are first used, so this takes no time.
    fn zeros(length: usize) -> Option<Self> {
        bytemuck::allocation::try_zeroed_vec(length + LINE).ok().map(Self)
    }

    /// Makes room for `length` numbers, which may be anything. A store that grows is likely to again.
    fn fit(&mut self, length: usize) -> Option<()> {
        if self.0.len() < length + LINE {
            let spare = if std::mem::take(&mut self.0).is_empty() { 0 } else { length };
            *self = Self::zeros(length + spare).or_else(|| Self::zeros(length))?;
        }
        Some(())
    }

    fn start(&self) -> usize {
        self.0.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE)
    }

    fn as_ref(&self) -> &[f64] {
        &self.0[self.start()..]
    }

    fn as_mut(&mut self) -> &mut [f64] {
        let start = self.start();
        &mut self.0[start..]
    }
}
