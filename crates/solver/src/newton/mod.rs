//! Newton's method on the objective of a stage.
//!
//! A straight move along a rotation stretches every element a little. Times a huge stiffness that
//! is a huge false stress, which stops a line search and spoils the next Hessian. So each element
//! carries the stress that the linear model predicted, which is free of that error, and the search
//! follows a curve that keeps the strains where the model put them. The gradient is always the
//! true one: the path to the solution changes, and the solution does not.

mod anderson;
mod convergence;
mod guess;
mod holding;
mod lag;
mod pace;
mod refine;
mod reuse;
mod saddle;
mod search;
mod steering;
mod supports;
mod travel;
mod workspace;

use tautcloth_core::{Curvature, Vec3};

use crate::objective::Objective;
use crate::pool::with_threads_awake;
use crate::report::timed;
use crate::{Error, Iteration, Method, Observer, Settings, StepReport, Stop};
pub(crate) use convergence::Goal;
use convergence::Watch;
use holding::Holding;
use pace::Pace;
use reuse::Reuse;
use travel::Travel;
pub(crate) use workspace::Workspace;

/// One minimisation. It starts from the workspace's shift and stresses, and leaves its answer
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
        self.space.system.reset_shift();
        let safeguarded = self.settings.method == Method::CarriedStress;
        let mut watch = Watch::new(safeguarded, self.space.assembly.has_clamped_terms());
        let (mut pace, mut reuse) = (Pace::default(), Reuse::default());
        let mut travel = Travel::default();
        let mut holding = Holding::default();
        for _ in 0..self.settings.max_iterations {
            if self.is_late() {
                if !self.in_pool(|newton| newton.travel(&mut travel))? {
                    return Ok(Stop::Singular);
                } else if travel.is_blocked() {
                    return Ok(Stop::Blocked);
                }
                watch = Watch::new(safeguarded, self.space.assembly.has_clamped_terms());
            }
            let Some(Outcome { step_size, stop, matrix }) =
                self.in_pool(|newton| newton.iterate(&mut watch, &mut pace, &mut reuse))?
            else {
                return Ok(Stop::Singular);
            };
            self.announce(step_size, observer)?;
            if stop.is_some_and(Stop::is_solved)
                && self.goal.stable
                && matrix != Curvature::Unclamped
                && self.in_pool(Self::leave_saddle)?
            {
                watch = Watch::new(safeguarded, self.space.assembly.has_clamped_terms());
            } else if let Some(stop) = stop {
                match self.let_go(&mut holding, stop) {
                    Some(stop) => return Ok(stop),
                    None => {
                        watch = Watch::new(safeguarded, self.space.assembly.has_clamped_terms())
                    }
                }
            } else if self.objective.lags() && watch.is_circling() {
                return Ok(Stop::Circling);
            }
            self.hold_if_stalled(&mut holding, &watch);
        }
        Ok(Stop::IterationLimit)
    }

    /// Runs `work` on a thread of the pool, if the scene is large enough for it to have parallel parts.
    pub fn in_pool<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        if self.space.assembly.parallel { with_threads_awake(|| work(self)) } else { work(self) }
    }

    /// One iteration, unless the matrix is singular.
    fn iterate(
        &mut self,
        watch: &mut Watch,
        pace: &mut Pace,
        reuse: &mut Reuse,
    ) -> Result<Option<Outcome>, Error> {
        let safeguarded = self.settings.method == Method::CarriedStress;
        let Some(matrix) = self.direct(pace.damping(), reuse)? else { return Ok(None) };
        let mut progress = self.measure_progress();
        self.log.correction = progress.correction;
        let refine = safeguarded && (progress.is_within_tolerance() || pace.is_crawling());
        let refined = refine
            .then(|| self.refine_direction().map(|()| self.measure_progress()))
            .transpose()?;
        let stride = self.search(refine)?;
        let step_size = stride.size;
        let moved = step_size * refined.as_ref().unwrap_or(&progress).error;
        let was_plain = safeguarded && !self.goal.stable && pace.damping() == 0.0;
        if let Some(refined) = refined {
            progress.weigh_in(&refined, step_size);
        }
        let mut stop = watch.judge(&progress, stride).filter(|_| pace.damping() == 0.0);
        if safeguarded {
            pace.learn(stride, progress.is_within_tolerance());
        }
        reuse.learn((was_plain && pace.damping() == 0.0).then_some(moved));
        self.space.worst_node = progress.worst_node;

        let carried = if stop.is_some_and(Stop::is_solved) { 1.0 } else { step_size.min(1.0) };
        self.space.assembly.carry_stress(&self.objective, carried);
        let trusted = if stop.is_some() { 1.0 } else { (step_size / stride.room).min(1.0) };
        let has_settled = self.relist(trusted) || watch.is_out_of_patience();
        if !has_settled || self.is_late() {
            stop = None;
        }
        Ok(Some(Outcome { step_size, stop, matrix }))
    }

    /// Has the roving terms follow a move, and says whether it went as they foresaw.
    fn relist(&mut self, trusted: f64) -> bool {
        let Workspace { assembly, shift, .. } = &mut *self.space;
        timed(&mut self.log.timings.collision, || {
            let foreseen =
                self.objective.ask_roving(shift, |term, pose| term.relist(pose, trusted));
            assembly.relist(&self.objective);
            !foreseen.contains(&false)
        })
    }

    /// Linearises and finds the direction. It returns which matrix that took, unless none would do.
    fn direct(&mut self, damping: f64, reuse: &mut Reuse) -> Result<Option<Curvature>, Error> {
        let exact = self.goal.stable.then_some(Curvature::Unclamped);
        for matrix in exact.into_iter().chain([self.settings.method.curvature()]) {
            self.linearise(matrix)?;
            if self.reuse_factor(reuse)? {
                return Ok(Some(matrix));
            } else if self.factorise(matrix, damping)? {
                return Ok(self.find_direction()?.then_some(matrix));
            }
        }
        Ok(None)
    }

    /// Evaluates the energies, the gradient and the residual at the present shift.
    fn evaluate(&mut self, curvature: Option<Curvature>) -> Result<(), Error> {
        let Workspace { assembly, shift, gradient, .. } = &mut *self.space;
        timed(&mut self.log.timings.assembly, || {
            assembly.evaluate(&self.objective, shift, curvature, gradient)
        })?;
        self.log.residual = gradient.iter().map(Vec3::amax).fold(0.0, f64::max);
        Ok(())
    }

    /// Forms the true gradient `g` and the matrix `H = a M + JᵀKJ + G(t)`.
    fn linearise(&mut self, curvature: Curvature) -> Result<(), Error> {
        if self.objective.lags() {
            self.objective.basis.held.copy_from_slice(&self.space.shift);
        }
        self.evaluate(Some(curvature))?;
        let Workspace { assembly, system, .. } = &mut *self.space;
        timed(&mut self.log.timings.assembly, || assembly.stiffnesses(&mut system.stiffness));
        self.space.measure_pieces(&self.objective, self.goal.stable);
        Ok(())
    }

    /// Factorises `H + damping a M`; false if that is not positive definite.
    fn factorise(&mut self, curvature: Curvature, damping: f64) -> Result<bool, Error> {
        let Workspace { assembly, system, gradient, sizes, .. } = &mut *self.space;
        system.accommodate(assembly, self.log)?;
        system.choose_precision(assembly, &self.objective.inertia.stiffness);
        let support = |node: usize, stiffness| match self.objective.inertia.stiffness[node] {
            0.0 => massless_support(stiffness, gradient[node].amax(), sizes[node]),
            inertia => damping * inertia,
        };
        Ok(if curvature == Curvature::Unclamped {
            system.factorise_if_definite(assembly, support, self.log)
        } else {
            system.factorise(assembly, support, self.log)
        })
    }

    /// Solves for the direction and predicts the stresses `s + K J d`; false if it is not finite.
    fn find_direction(&mut self) -> Result<bool, Error> {
        self.cancel_gradient()?;
        if self.objective.lags() {
            self.lead_held_pose()?;
        }
        self.predict_stress();
        Ok(self.space.direction.iter().flatten().all(|part| part.is_finite()))
    }

    /// Sets the direction to `-H⁻¹ g`.
    fn cancel_gradient(&mut self) -> Result<(), Error> {
        let Workspace { assembly, system, gradient, direction, .. } = &mut *self.space;
        direction.copy_from_slice(gradient);
        system.cancel(&assembly.unknowns, direction, self.log)?;
        direction.follow_nodes(self.objective.nodes);
        Ok(())
    }

    fn predict_stress(&mut self) {
        let Workspace { assembly, direction, .. } = &mut *self.space;
        let phase = &mut self.log.timings.assembly;
        timed(phase, || assembly.predict_stress(&self.objective, direction));
    }

    fn announce(&mut self, step_size: f64, observer: Observer) -> Result<(), Error> {
        self.log.iterations += 1;
        let StepReport { iterations: number, residual, correction, .. } = *self.log;
        let iteration = Iteration { number, dt: self.goal.dt, residual, correction, step_size };
        if observer(&iteration).is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl Method {
    pub(crate) fn curvature(self) -> Curvature {
        match self {
            Method::CarriedStress => Curvature::Carried,
            Method::Textbook => Curvature::Convex,
        }
    }
}

/// What stands in for inertia on the diagonal of a node without mass, in N/m.
///
/// It holds the move to the `size` of the node's object, and fades to rounding level with the
/// unbalanced `force`. It is in the matrix alone, so it does not change the solution.
fn massless_support(stiffness: f64, force: f64, size: f64) -> f64 {
    let support = 64.0 * f64::EPSILON * stiffness + if size > 0.0 { force / size } else { 0.0 };
    // With no stiffness and no size, any positive value leaves an unloaded node where it is.
    if support > 0.0 { support } else { 1.0 }
}
