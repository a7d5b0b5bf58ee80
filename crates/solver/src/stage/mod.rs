//! One stage of a step: the outer loop round Newton's method.
//!
//! The outer loop is the one place for what a minimisation keeps fixed: the multipliers of constraints, what terms refresh, the
//! supports that are still on their way, and friction once it has been frozen.

mod anderson;
mod constraints;
mod continuation;
mod inertia;
mod objective;
mod predictor;
mod stability;
mod tolerance;
mod watchdog;

use tautcloth_core::{DofVector, Pose, Refresh, Squeeze, Stage, StageContext};

use crate::adjoint::Role;
use crate::inspect::check_objective;
use crate::linear::SparseCholesky;
use crate::newton::{Newton, Options, Summary};
use crate::plan::Plan;
use crate::report::timed;
use crate::transaction::{Setback, Transaction};
use crate::{Error, Iteration, StepReport, Stop};
use constraints::Multipliers;
pub(crate) use inertia::Inertia;
pub(crate) use objective::StageObjective;
pub(crate) use tolerance::Tolerance;

/// Newton's method on the objective of a stage.
type Minimiser<'a> = Newton<'a, StageObjective<'a>, SparseCholesky>;

/// All that makes one stage differ from another.
pub(crate) struct Problem {
    pub role: Role,
    pub stage: Stage,
    /// The stage at which constraints are enforced, which can be later.
    pub constraint_stage: Stage,
    pub context: StageContext,
    pub inertia: Inertia,
    pub tolerance: Tolerance,
    /// The share of its size by which inertia may carry an object into another, if that has a limit.
    pub deepest: Option<f64>,
    /// Whether a shorter stage will be tried if this one has a setback.
    pub may_be_shortened: bool,
}

/// Moves the displacement `x` to the solution of a `problem`, under the terms that are implicit.
pub(crate) fn solve(
    transaction: &mut Transaction,
    mut problem: Problem,
    x: &mut DofVector,
) -> Result<(), Setback> {
    if transaction.is_replay() {
        *x = replay(transaction, problem)?;
        return Ok(());
    }
    outer_loop(transaction, &mut problem, x).map_err(|setback| {
        let has_yielded = matches!(setback, Setback::Failed(Error::Violated { .. }));
        let contact = transaction.contact.as_ref().filter(|_| {
            has_yielded || matches!(setback, Setback::Unsolved { stop, .. } if stop != Stop::Jumped)
        });
        match contact.and_then(|contact| contact.squeeze(&transaction.state.nodes, has_yielded)) {
            Some(Squeeze { objects, position }) => {
                Error::Squeezed { time: problem.stage.time, objects, position }.into()
            }
            None => setback,
        }
    })?;
    transaction.write_stage(&problem, x);
    Ok(())
}

/// Reads the solution of a `problem` from the journal.
pub(crate) fn replay(
    transaction: &mut Transaction,
    mut problem: Problem,
) -> Result<DofVector, Error> {
    transaction.set_time(problem.stage.time)?;
    let (contact, still) = (transaction.contact.take(), DofVector::zeros(&transaction.state.nodes));
    begin(transaction, &mut problem, &still);
    transaction.contact = contact;
    transaction.read_stage(problem)
}

fn outer_loop(
    transaction: &mut Transaction,
    problem: &mut Problem,
    x: &mut DofVector,
) -> Result<(), Setback> {
    transaction.set_time(problem.stage.time)?;
    begin(transaction, problem, x);
    if let Some((share, contact)) = problem.deepest.zip(transaction.contact.as_mut()) {
        let [from, to] = [&*x, &problem.inertia.aim]
            .map(|at| Pose::new(&transaction.state.nodes, &problem.context, at));
        if timed(&mut transaction.report.timings.collision, || {
            contact.passes_through(&from, &to, share)
        }) {
            return Err(transaction.unsolved(Stop::Jumped));
        }
    }
    // An adjoint needs the penalties of constraints, which only a minimisation chooses.
    let needs_penalties =
        transaction.pass.is_some() && transaction.model.terms().any(|(_, term)| term.is_rigid());
    let is_at_rest = !needs_penalties
        && problem.may_be_at_rest(x)
        && with_minimiser(&mut transaction.planned()?, problem, x, |newton, _| {
            Ok(tolerance::is_at_rest(newton)?.then_some(()))
        })?
        .is_some()
        && refresh(transaction, problem, x)
            & Multipliers::default().update(transaction, problem, x);
    if !is_at_rest {
        rounds(transaction, problem, x)?;
    }
    stability::nudge_if_unstable(transaction, problem, x, is_at_rest)
}

/// Minimises, refreshes the terms and updates the multipliers, until all have settled.
fn rounds(
    transaction: &mut Transaction,
    problem: &mut Problem,
    x: &mut DofVector,
) -> Result<(), Setback> {
    // Multipliers start from zero, so that redundant constraints keep no stress among themselves.
    transaction
        .model
        .stateful()
        .filter(|(_, term)| term.is_rigid())
        .for_each(|(_, term)| term.reset_multipliers());
    let (mut multipliers, mut is_lagged) = (Multipliers::default(), false);
    for round in 0..transaction.settings.max_rounds {
        let stop = minimise(transaction.planned()?, problem, x, round == 0, &mut is_lagged)
            .map_err(|setback| multipliers.blame(setback))?;
        let is_refreshed = refresh(transaction, problem, x);
        transaction.write_multipliers();
        if multipliers.update(transaction, problem, x) && is_refreshed {
            transaction.report.lagged += usize::from(is_lagged);
            transaction.report.stop =
                if stop == Stop::Converged { transaction.report.stop } else { stop };
            return Ok(());
        } else if is_refreshed {
            multipliers.raise_penalties_if_slow(&mut problem.context)?;
        }
    }
    Err(multipliers.blame(transaction.unsolved(Stop::RoundLimit)))
}

fn begin(transaction: &mut Transaction, problem: &mut Problem, x: &DofVector) {
    problem.context.lagged.copy_from_slice(x);
    problem.context.safeguards.clone_from(transaction.safeguards);
    let pose = problem.context.pose(&transaction.state.nodes);
    for (_, term) in transaction
        .model
        .stateful()
        .filter(|(index, _)| transaction.couplings[*index].is_implicit())
    {
        term.begin(if term.is_rigid() { &problem.constraint_stage } else { &problem.stage }, &pose);
    }
    if let Some(contact) = &mut transaction.contact {
        timed(&mut transaction.report.timings.collision, || contact.begin(&problem.stage, &pose));
    }
}

/// Shows the terms the solution `x`, and returns whether all of them have settled.
fn refresh(transaction: &mut Transaction, problem: &Problem, x: &DofVector) -> bool {
    let pose = Pose::new(&transaction.state.nodes, &problem.context, x);
    let terms = transaction
        .model
        .stateful()
        .filter(|(index, _)| transaction.couplings[*index].is_implicit());
    terms.fold(true, |all, (_, term)| {
        all & (term.refresh(&problem.stage, &pose) == Refresh::Settled)
    })
}

/// One round of the outer loop. The `first` also chooses the penalties and the starting point.
fn minimise(
    mut parts: Transaction<Plan>,
    problem: &mut Problem,
    x: &mut DofVector,
    first: bool,
    is_lagged: &mut bool,
) -> Result<Stop, Setback> {
    let (max_iterations, may_be_shortened) =
        (parts.settings.max_iterations, problem.may_be_shortened);
    (parts.report.rounds, parts.plan.stable) = (parts.report.rounds + 1, None);
    let stop = with_minimiser(&mut parts, problem, x, |newton, callback| {
        newton.objective.start_smoothing(&newton.x, first);
        if first {
            newton.objective.assembly.matrix_mut().pattern.is_growing = false;
            crate::pool::run(newton.options.is_parallel, || {
                constraints::choose_penalties(newton).and_then(|()| predictor::predict(newton))
            })?;
        }
        let stop =
            watchdog::minimise(newton, max_iterations, may_be_shortened, is_lagged, callback)?;
        if !stop.is_solved() {
            return Err(newton.objective.setback(stop, newton.monitor.last.distance.worst));
        }
        Ok(Some(stop))
    })?;
    Ok(stop.unwrap_or_default())
}

/// Runs a `task` on the minimiser of a `problem`, from `x`. If the task has a result, the minimiser's point and stresses are kept.
fn with_minimiser<T>(
    Transaction { model, state, contact, settings, plan, observer, report, safeguards, .. }: &mut Transaction<Plan>,
    problem: &mut Problem,
    x: &mut DofVector,
    task: impl FnOnce(&mut Minimiser, crate::newton::Callback) -> Result<Option<T>, Setback>,
) -> Result<Option<T>, Setback> {
    let (dt, rate, is_static) = (problem.stage.dt, problem.context.rate, problem.stage.provisional);
    let Plan { assembly, components, cholesky, .. } = &mut **plan;
    let options = Options {
        tries_exact_hessian: is_static,
        is_parallel: assembly.is_parallel,
        ..settings.method.options(safeguards)
    };
    let objective = StageObjective::new(
        (model, state),
        contact.as_deref_mut(),
        (assembly, components),
        problem,
        settings.method,
    );
    if settings.check_derivatives {
        timed(&mut report.timings.check, || check_objective(objective.energy.at(x)))?;
    }
    let mut newton = Newton::new(objective, cholesky, x.clone(), options);
    let mut callback = |&Summary { distance, step_size, residual, .. }: &Summary| {
        (report.iterations, report.residual, report.correction) =
            (report.iterations + 1, residual, rate * distance.length);
        let StepReport { iterations: number, correction, .. } = **report;
        let iteration = Iteration {
            number,
            dt,
            residual,
            correction,
            step_size,
            safeguards: safeguards.take(),
        };
        report.trace.push(iteration);
        if observer(&iteration).is_break() { Err(Error::Cancelled) } else { Ok(()) }
    };
    let outcome = task(&mut newton, &mut callback);
    let Newton { mut objective, x: solution, mut gradient, linear, .. } = newton;
    report.add_work(&std::mem::take(&mut linear.work));
    report.add_work(&std::mem::take(&mut objective.work));
    let Some(result) = outcome? else { return Ok(None) };
    let reactions = crate::pool::run(objective.assembly.is_parallel, || {
        objective.reactions(&solution, &mut gradient)
    })?;
    report.residual = gradient.iter().map(|force| force.amax()).fold(0.0, f64::max);
    (state.warm_start, state.reactions, *x) =
        (objective.assembly.save_stress().into(), reactions, solution);
    problem.context.smoothing = None;
    Ok(Some(result))
}
