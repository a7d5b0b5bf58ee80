//! The stepper. A step is a transaction: it is solved whole or in halves, or it leaves no trace.

use std::sync::Arc;
use std::time::Instant;

use tautcloth_core::{BadValue, ContactSet, DofVector};

use crate::adjoint::Taken;
use crate::assembly::Coupling;
use crate::integrator::{self, Drive, Step};
use crate::plan::Plan;
use crate::transaction::Transaction;
use crate::{Error, Integrator, Model, Observer, Pass, Settings, State, StepReport, Stop, statics};

/// What a step acts on.
pub struct System<'a> {
    /// The energies, loads and constraints.
    pub model: &'a mut Model,
    /// The nodes and the clock.
    pub state: &'a mut State,
    /// Contact, if it is on, with the position from which every point starts. Only supports may be elsewhere now.
    pub contact: Option<(&'a mut dyn ContactSet, &'a DofVector)>,
}

/// Advances a [`System`] in time, by default with Newton's method on backward Euler steps.
#[derive(Default)]
pub struct Stepper {
    /// How steps are solved.
    pub settings: Settings,
    /// The journal that steps are written to or read from, if there is one.
    pub pass: Option<Pass>,
    plan: Option<Plan>,
}

/// A clone makes its own plan when it first needs one.
impl Clone for Stepper {
    fn clone(&self) -> Self {
        Self { settings: self.settings.clone(), pass: None, plan: None }
    }
}

impl Stepper {
    /// Frees the plan and the factor. The next step makes them again.
    pub fn drop_plan(&mut self) {
        self.plan = None;
    }

    /// Takes a step of `dt` seconds by an `integrator`. On an error, nothing has changed.
    pub fn step(
        &mut self,
        system: System,
        integrator: Integrator,
        dt: f64,
        observer: Observer,
    ) -> Result<StepReport, Error> {
        validate_step(dt)?;
        let departure = system.contact.as_ref().map(|contact| contact.1);
        let drive = Drive::new(&system.state.nodes, departure, system.state.history.as_deref(), dt);
        let couplings = integrator.couplings(system.model);
        self.transact(system, &couplings, observer, |transaction| {
            transaction.report.integrator = integrator;
            integrator::require_support(transaction)?;
            match integrator {
                Integrator::Auto => integrator::advance(transaction, &drive),
                _ if transaction.is_led() => follow(transaction, &drive),
                named => step_or_halve(transaction, named, &drive, [0.0, 1.0]),
            }
        })
    }

    /// Moves the nodes to a stable equilibrium. On an error, nothing has changed.
    pub fn find_equilibrium(
        &mut self,
        system: System,
        observer: Observer,
    ) -> Result<StepReport, Error> {
        let drive = Drive::new(
            &system.state.nodes,
            system.contact.as_ref().map(|contact| contact.1),
            None,
            0.0,
        );
        let couplings = vec![Coupling::Whole; system.model.entries.len()];
        self.transact(system, &couplings, observer, |transaction| {
            statics::find_equilibrium(transaction, &drive)
        })
    }

    fn transact(
        &mut self,
        System { model, state, contact }: System,
        couplings: &[Coupling],
        observer: Observer,
        task: impl FnOnce(&mut Transaction) -> Result<(), Error>,
    ) -> Result<StepReport, Error> {
        let (began, mut report, safeguards) =
            (Instant::now(), StepReport::default(), &Arc::default());
        let (Self { settings, plan, pass }, contact) = (self, contact.map(|contact| contact.0));
        settings.validate()?;
        model.validate(&state.nodes)?;
        model.unshare_state()?;
        let mut transaction = Transaction {
            model,
            state,
            contact,
            settings,
            couplings,
            plan,
            observer,
            report: &mut report,
            safeguards,
            pass,
        };
        let before = transaction.save();
        task(&mut transaction).inspect_err(|_| transaction.restore(before))?;
        report.end_trace(safeguards.take());
        report.timings.total = began.elapsed();
        Ok(report)
    }
}

/// Takes a `span` of a step by a named `integrator`. A part that fails is replaced by its halves, down to the shortest. A part
/// that was halved for a deep impact has not failed, so those halvings are spare for the shortest parts.
pub(crate) fn step_or_halve(
    transaction: &mut Transaction,
    integrator: Integrator,
    drive: &Drive,
    span: [f64; 2],
) -> Result<(), Error> {
    let mut parts = vec![(span, transaction.settings.max_halvings, 0)];
    while let Some(([start, last], halvings_left, spare)) = parts.pop() {
        let span @ [_, end] = [start, integrator::until_bounce(transaction, drive, [start, last])];
        parts.extend((end < last).then_some(([end, last], halvings_left, spare)));
        let step = Step {
            may_be_shortened: halvings_left > 0,
            ..Step::new(transaction.state, drive, span)
        };
        let take = |transaction: &mut Transaction| {
            let end = integrator::integrate(transaction, integrator, &step)?;
            Ok(integrator::finish(transaction, &step, end)?)
        };
        if transaction.attempt(step.dt, take, |_| halvings_left + spare > 0)?.is_none() {
            let middle = 0.5 * (start + end);
            let has_jumped = transaction.report.halvings.last() == Some(&Stop::Jumped);
            let (left, spare) = match halvings_left {
                0 => (0, spare - 1),
                _ => (halvings_left - 1, spare + u32::from(has_jumped)),
            };
            parts.extend([[middle, end], [start, middle]].map(|half| (half, left, spare)));
        }
    }
    Ok(())
}

/// Takes a `drive` in the steps of a journal.
pub(crate) fn follow(transaction: &mut Transaction, drive: &Drive) -> Result<(), Error> {
    // The loop ends, since the journal does.
    loop {
        let Taken { span, integrator } = transaction.read_step()?;
        let step = Step { may_be_shortened: false, ..Step::new(transaction.state, drive, span) };
        let end = integrator::integrate(transaction, integrator, &step)
            .map_err(|it| transaction.give_up(it, step.dt))?;
        integrator::finish(transaction, &step, end)?;
        if span[1] >= 1.0 {
            return Ok(());
        }
    }
}

/// Checks the length of a step, in s.
pub fn validate_step(dt: f64) -> Result<(), Error> {
    // Far beyond any use, but 1 / dt² must leave room for the masses and for halving.
    BadValue::require((1e-30..=1e30).contains(&dt), "dt (s)", dt, "from 1e-30 to 1e30")
        .map_err(|problem| problem.of("step").into())
}
