//! Newton's method on the objective `E` of a stage.
//!
//! ```text
//! repeat
//!     g = ∇E(x)   and   H = a M + JᵀKJ + G(t)
//!     d = -H⁻¹ g
//!     x ← x + α d + (a pull back onto the predicted strains)
//!     t ← t + α (s + K J d - t)
//! until d is within the tolerances
//! ```
//!
//! A straight move along a rotation stretches every element a little. Times a huge stiffness that
//! is a huge false stress, which stops a line search and spoils the next Hessian. So each element
//! carries the stress that the linear model predicted, which is free of that error, and the search
//! follows a curve that keeps the strains where the model put them. The gradient is always the
//! true one: the path to the solution changes, and the solution does not.

mod anderson;
mod convergence;
mod course;
mod direction;
mod guess;
mod holding;
mod lag;
mod pace;
mod refine;
mod reuse;
mod saddle;
mod search;
mod smoothing;
mod steering;
mod supports;
mod topple;
mod travel;
mod workspace;

use tautcloth_core::Curvature;

use crate::objective::Objective;
use crate::pool::with_threads_awake;
use crate::report::timed;
use crate::{Error, Iteration, Observer, Settings, StepReport, Stop};
pub(crate) use convergence::Goal;
use course::Course;
use search::Stride;
use smoothing::STUMBLE;
pub(crate) use topple::is_due_to_topple;
pub(crate) use workspace::Workspace;

/// One minimisation. It starts from the workspace's displacement and stresses, and leaves its answer
/// there.
pub(crate) struct Newton<'a> {
    pub objective: Objective<'a>,
    pub settings: &'a Settings,
    pub goal: Goal,
    pub space: &'a mut Workspace,
    pub log: &'a mut StepReport,
}

/// What an iteration came to.
struct Outcome {
    step_size: f64,
    stop: Option<Stop>,
    matrix: Curvature,
}

impl Newton<'_> {
    pub fn minimise(&mut self, observer: Observer) -> Result<Stop, Error> {
        self.space.system.reset_displacement();
        let mut course = Course::new(self);
        for iteration in 0..self.settings.max_iterations {
            self.give_up_smoothing_if_due(iteration, &mut course);
            if let Some(stop) = self.hasten_supports(&mut course)? {
                return Ok(stop);
            }
            let Some(outcome) = self.in_pool(|newton| newton.iterate(&mut course))? else {
                return Ok(Stop::Singular);
            };
            self.announce(outcome.step_size, observer)?;
            if let Some(stop) = self.conclude(outcome, &mut course)? {
                return Ok(stop);
            }
        }
        Ok(Stop::IterationLimit)
    }

    /// One iteration, unless the matrix is singular.
    fn iterate(&mut self, course: &mut Course) -> Result<Option<Outcome>, Error> {
        // d = -H⁻¹ g, confirmed with the true Hessian where it is in doubt.
        let Some(matrix) = self.direct(course.pace.damping(), &mut course.reuse)? else {
            return Ok(None);
        };
        let mut progress = self.measure_progress();
        let refined = course.doubts(&progress).then(|| self.refine_direction()).transpose()?;

        // x ← x + α d
        let stride = self.search(refined.is_some())?;
        self.follow_caps(&mut progress);
        course.stumbles += usize::from(stride.size < STUMBLE);
        let stop = course.learn(&mut progress, refined, stride);
        (self.log.correction, self.space.worst_node) = (progress.correction, progress.worst_node);

        // t ← t + α (s + K J d - t)
        let has_settled = self.carry(stride, stop) || course.watch.is_out_of_patience();
        let stop = stop.filter(|_| has_settled && !self.is_late());
        Ok(Some(Outcome { step_size: stride.size, stop, matrix }))
    }

    /// Takes on the predicted stresses and forces of contact, as far as the `stride` went, or whole at a `stop`.
    /// It says whether those forces have settled.
    fn carry(&mut self, Stride { size, room, .. }: Stride, stop: Option<Stop>) -> bool {
        let carried = if stop.is_some_and(Stop::is_solved) { 1.0 } else { size.min(1.0) };
        self.space.assembly.carry_stress(&self.objective, carried);
        self.relist(if stop.is_some() { 1.0 } else { (size / room).min(1.0) })
    }

    /// Has the roving terms follow a move, and says whether it went as they foresaw.
    fn relist(&mut self, trusted: f64) -> bool {
        let Workspace { assembly, displacement, .. } = &mut *self.space;
        timed(&mut self.log.timings.collision, || {
            let foreseen =
                self.objective.ask_roving(displacement, |term, pose| term.relist(pose, trusted));
            assembly.relist(&self.objective);
            !foreseen.contains(&false)
        })
    }

    /// Runs `work` on a thread of the pool, if the scene is large enough for it to have parallel parts.
    pub fn in_pool<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        if self.space.assembly.parallel { with_threads_awake(|| work(self)) } else { work(self) }
    }

    fn announce(&mut self, step_size: f64, observer: Observer) -> Result<(), Error> {
        self.log.iterations += 1;
        let StepReport { iterations: number, residual, correction, .. } = *self.log;
        let iteration = Iteration { number, dt: self.goal.dt, residual, correction, step_size };
        if observer(&iteration).is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
