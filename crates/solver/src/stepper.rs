//! The stepper. A step is a transaction: it is solved whole or in halves, or it leaves no trace.

use std::sync::Arc;
use std::time::Instant;

use tautcloth_core::{BadValue, ContactSet, DofVector};

use crate::assembly::Coupling;
use crate::integrator::{self, Drive};
use crate::plan::Plan;
use crate::transaction::Transaction;
use crate::{Error, Model, Observer, Settings, State, StepReport, statics};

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
    plan: Option<Plan>,
}

/// A clone makes its own plan when it first needs one.
impl Clone for Stepper {
    fn clone(&self) -> Self {
        Self { settings: self.settings.clone(), plan: None }
    }
}

impl Stepper {
    /// Frees the plan and the factor. The next step makes them again.
    pub fn drop_plan(&mut self) {
        self.plan = None;
    }

    /// Takes one step of `dt` seconds. On an error, nothing has changed.
    pub fn step(
        &mut self,
        system: System,
        dt: f64,
        observer: Observer,
    ) -> Result<StepReport, Error> {
        validate_step(dt)?;
        let departure = system.contact.as_ref().map(|contact| contact.1);
        let drive = Drive::new(&system.state.nodes, departure, system.state.history.as_deref(), dt);
        let couplings = self.settings.integrator.couplings(system.model);
        self.transact(system, &couplings, observer, |transaction| {
            integrator::require_support(transaction)?;
            // The shares of the step that are still to do. A part that fails is replaced by its halves, down to the shortest.
            let (mut parts, shortest) =
                (vec![[0.0, 1.0]], 0.5_f64.powi(transaction.settings.max_halvings as i32));
            while let Some([start, end]) = parts.pop() {
                let part = |transaction: &mut Transaction| {
                    integrator::integrate(transaction, &drive, [start, end])
                };
                if transaction
                    .attempt((end - start) * dt, part, |_| end - start > shortest)?
                    .is_none()
                {
                    let middle = 0.5 * (start + end);
                    parts.extend([[middle, end], [start, middle]]);
                }
            }
            Ok(())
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
        let (Self { settings, plan }, contact) = (self, contact.map(|contact| contact.0));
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
        };
        let before = transaction.save();
        task(&mut transaction).inspect_err(|_| transaction.restore(before))?;
        report.end_trace(safeguards.take());
        report.timings.total = began.elapsed();
        Ok(report)
    }
}

/// Checks the length of a step, in s.
pub fn validate_step(dt: f64) -> Result<(), Error> {
    // Far beyond any use, but 1 / dt² must leave room for the masses and for halving.
    BadValue::require((1e-30..=1e30).contains(&dt), "dt (s)", dt, "from 1e-30 to 1e30")
        .map_err(|problem| problem.of("step").into())
}
