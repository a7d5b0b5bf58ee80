//! Steps that are chosen for accuracy: TR-BDF2, with the length of each step set by an estimate of its error (Hosea and Shampine
//! 1996).

use std::sync::Arc;

use tautcloth_core::{Convexity, DofVector, Vec3, record};

use super::explicit::{forces_of, over_masses};
use super::{
    Allowance, Drive, Estimate, Integrator, Motion, Step, combine, finish, integrate, until_bounce,
};
use crate::stepper::{follow, step_or_halve};
use crate::transaction::{Setback, Transaction};
use crate::{Error, State, Stop, multirate};

/// The longest step, in s. A longer one would damp a slow fall from an unstable equilibrium before the estimate saw it.
const LONGEST: f64 = 0.1;

/// The first step that is tried, in s.
const FIRST: f64 = 0.02;

/// An error that stays when the step has shrunk to this share is a jump, such as that of a rod which starts at the wrong length.
const SHORTEST: f64 = 1e-4;

/// The error that an impact may have whatever the accuracy, in thicknesses of contact. Shorter steps would show the spring of the
/// barrier, which is no part of the scene.
const IMPACT: f64 = 3.0;

/// The time in s in which the effort of implicit steps is forgotten, so that they are tried again once the motion may have calmed.
const MEMORY: f64 = 0.2;

/// What one advance leaves for the next.
#[derive(Clone, Default)]
pub(crate) struct Controller {
    /// The length of the next step in s, or zero before the first.
    step: f64,
    /// The constant loads and the reactions that are in the last step's acceleration, in N.
    loads: Vec<Vec3>,
    /// By what share stretch made any element stiffer than at rest in the last explicit step.
    pub stiffening: f64,
    /// The iterations that a second of implicit steps has lately taken.
    pub effort: f64,
}

record!(Controller { step, loads, stiffening, effort });

/// Takes the whole of a `drive`, in as many steps as the accuracy needs. Explicit steps get their turn before each implicit one.
pub(crate) fn advance(transaction: &mut Transaction, drive: &Drive) -> Result<(), Error> {
    let (end_time, mut totals) = (transaction.state.time + drive.dt, Vec::new());
    let first_loads = loads(transaction, drive, 0.0)?;
    take_changed_loads(transaction.state, first_loads.clone());
    let mut reached = 0.0;
    // The loop ends, since no step is shorter than a share of the drive.
    while reached < 1.0 {
        let (before, iterations) = (reached, transaction.report.iterations);
        if transaction.pass.is_none() {
            reached = multirate::advance(transaction, (drive, reached), &first_loads, &mut totals)?;
        }
        if reached < 1.0 {
            let Transaction { contact, state, .. } = transaction;
            // Obstacles make room once for each stretch of implicit steps.
            if before == 0.0 || reached > before {
                contact.iter_mut().for_each(|it| it.end_impulses(&state.nodes, 1.0 - reached));
            }
            reached = match transaction.is_led() {
                true => follow(transaction, drive).map(|()| 1.0)?,
                false => take_step(transaction, drive, reached, &mut totals)?,
            };
        }
        let effort = &mut transaction.state.controller.effort;
        *effort *= (-(reached - before) * drive.dt / MEMORY).exp();
        *effort += (transaction.report.iterations - iterations) as f64 / MEMORY;
    }
    transaction.state.time = end_time;
    let last_loads = loads(transaction, drive, 1.0)?;
    let State { controller, reactions, .. } = transaction.state;
    controller.loads = last_loads.to_vec();
    // The reactions depend on the motion, and an adjoint takes the loads for given.
    let reactions = reactions.iter().filter(|_| transaction.pass.is_none());
    controller.loads.iter_mut().zip(reactions).for_each(|(load, reaction)| *load += *reaction);
    transaction.report.estimated_error = totals.into_iter().fold(0.0, f64::max);
    Ok(())
}

/// Takes one step from the share of the `drive` that has been `reached`, and returns the share after it.
///
/// A step that fails twice, or whose error will not fall, is left to backward Euler.
fn take_step(
    transaction: &mut Transaction,
    drive: &Drive,
    reached: f64,
    totals: &mut Vec<f64>,
) -> Result<f64, Error> {
    let terms =
        transaction.model.terms().map(|(_, term)| term.longest_step(&transaction.state.nodes));
    let (longest, known) = (terms.fold(LONGEST, f64::min), transaction.state.controller.step);
    let shortest = (SHORTEST * SHORTEST * drive.dt).max(SHORTEST * known).min(longest);
    let mut length = if known > 0.0 { known } else { FIRST }.clamp(shortest, longest);
    let latest = until_bounce(transaction, drive, drive.next_span(reached, length));
    let span = |length: f64| drive.next_span(reached, length).map(|share| share.min(latest));
    let (first, mut failures) = (span(length), 0);
    while failures < 2 && length >= shortest.max(SHORTEST * (first[1] - first[0]) * drive.dt) {
        let (step, before) =
            (Step::new(transaction.state, drive, span(length)), transaction.save());
        let outcome =
            transaction.attempt(step.dt, |transaction| estimate(transaction, &step), |_| true)?;
        match outcome {
            Some((end, estimate)) if estimate.ratio <= 1.0 => {
                transaction.state.controller.step = estimate.next_length(step.dt, length);
                estimate.add_to(totals);
                return finish(transaction, &step, end).map(|()| step.span[1]);
            }
            Some((_, estimate)) => {
                transaction.restore(before);
                transaction.report.rejections += 1;
                length = estimate.next_length(step.dt, length);
            }
            None => {
                // A step that hits something or turns too far has not failed. It only shows that a shorter one is needed.
                let is_too_long = |stop: &mut Stop| matches!(stop, Stop::Jumped | Stop::TooFast);
                let is_rejected = transaction.report.halvings.pop_if(is_too_long).is_some();
                transaction.report.rejections += usize::from(is_rejected);
                (failures, length) = (failures + usize::from(!is_rejected), 0.5 * step.dt);
            }
        }
    }
    transaction.report.fallbacks += 1;
    step_or_halve(transaction, Integrator::BackwardEuler, drive, first).map(|()| first[1])
}

/// Solves a `step`, and estimates its error.
fn estimate(transaction: &mut Transaction, step: &Step) -> Result<(Motion, Estimate), Setback> {
    let mut end = integrate(transaction, Integrator::Auto, step)?;
    let nodes = &transaction.state.nodes;
    // A pair that presses at the end, and closed fast at the start, has stopped an impact.
    let start = step.moved(nodes, 0.0, [&DofVector::zeros(nodes), &step.velocity]);
    let struck = transaction.contact.as_ref().filter(|contact| {
        end.error.is_none() || !contact.rebounds(&start.pose(nodes), -step.dt).is_empty()
    });
    let (least, touching) =
        (struck.map_or(0.0, |it| IMPACT * it.thickness()), transaction.touching());
    // Backward Euler has taken a step that has no estimate. It errs by what the trapezoidal rule would add.
    let error = end.error.take().unwrap_or_else(|| {
        combine([(0.5 * step.dt, &end.velocity), (-0.5 * step.dt, &step.velocity)])
    });
    let allowance = Allowance::of(transaction)?
        .at_least(touching.into_iter().map(|touches| if touches { least } else { 0.0 }));
    Ok((end, allowance.judge(&transaction.planned()?, |node| error[node])))
}

/// Corrects the last step's acceleration, from which the next begins, for loads that have been changed since and supports that
/// have let go.
fn take_changed_loads(state: &mut State, mut change: DofVector) {
    let before = std::mem::take(&mut state.controller.loads);
    if before.len() == change.len() && before[..] != change[..] {
        change.iter_mut().zip(before).for_each(|(now, before)| *now -= before);
        let accelerations =
            state.history.iter_mut().flat_map(|last| &mut Arc::make_mut(last).acceleration);
        accelerations.for_each(|known| known.axpby(1.0, 1.0, &over_masses(&state.nodes, &change)));
    }
}

/// The forces of the constant loads, where a `share` of the `drive` has been reached.
fn loads(transaction: &mut Transaction, drive: &Drive, share: f64) -> Result<DofVector, Error> {
    let is_load = Vec::from_iter(
        transaction.model.terms().map(|(_, term)| term.convexity() == Convexity::Linear),
    );
    let (step, contact) =
        (Step::new(transaction.state, drive, [share; 2]), transaction.contact.take());
    let still = DofVector::zeros(&transaction.state.nodes);
    let forces = forces_of(transaction, |term| is_load[term], &step, 0.0, [&still, &step.velocity]);
    transaction.contact = contact;
    Ok(forces?.on_nodes.clone())
}
