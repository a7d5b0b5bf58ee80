//! A step or a static solve in progress: all that it may read and change, and how a failed attempt is undone.

use std::sync::Arc;

use tautcloth_core::{ContactSet, DofVector, SafeguardLog, Stage, StageContext, Term};

use crate::assembly::Coupling;
use crate::plan::Plan;
use crate::report::timed;
use crate::{
    Error, Integrator, Model, Observer, Pass, Settings, State, StepReport, Stop, TermEnergy, forces,
};

/// `P` is where the plan is kept, or in a [`planned`](Transaction::planned) view the plan itself.
pub(crate) struct Transaction<'a, P = Option<Plan>> {
    pub model: &'a mut Model,
    pub state: &'a mut State,
    pub contact: Option<&'a mut dyn ContactSet>,
    pub settings: &'a Settings,
    /// How the matrix couples each term. A term that it does not couple is treated explicitly.
    pub couplings: &'a [Coupling],
    pub plan: &'a mut P,
    pub observer: Observer<'a>,
    pub report: &'a mut StepReport,
    pub safeguards: &'a Arc<SafeguardLog>,
    /// The journal that the steps are written to or read from, if there is one.
    pub pass: &'a mut Option<Pass>,
}

/// What an attempt can change.
pub(crate) struct Savepoint {
    state: State,
    terms: Vec<Vec<f64>>,
    contact: Vec<f64>,
    stop: Stop,
    /// The lengths of the journal. Without them, what has been written since is kept.
    pub written: Option<[usize; 2]>,
}

/// Why an attempt was given up.
pub(crate) enum Setback {
    /// The solver stopped short of a solution, with a node furthest from it that has this stiffness in N/m.
    Unsolved {
        stop: Stop,
        node: usize,
        stiffness: f64,
    },
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Setback {
    fn from(error: E) -> Self {
        Setback::Failed(error.into())
    }
}

impl Setback {
    /// What went wrong, if a shorter attempt might go right after these `earlier` halvings.
    fn worth_retrying(&self, earlier: &[Stop]) -> Option<Stop> {
        match self {
            Setback::Unsolved { stop, .. } => Some(*stop),
            Setback::Failed(Error::Model(tautcloth_core::Error::NotFinite { .. })) => {
                Some(Stop::NotFinite)
            }
            Setback::Failed(Error::Violated { .. }) => Some(Stop::Violated),
            // A crumple that jams looks like a squeeze, and a shorter attempt may free it. So a step is halved once for being
            // blocked, and a squeeze after that is reported.
            Setback::Failed(Error::Squeezed { .. }) if !earlier.contains(&Stop::Blocked) => {
                Some(Stop::Blocked)
            }
            Setback::Failed(_) => None,
        }
    }
}

impl Transaction<'_> {
    /// The same transaction with a valid model and a plan that fits it. Call it after any hook, which may have changed both.
    pub fn planned(&mut self) -> Result<Transaction<'_, Plan>, Error> {
        let Self {
            model,
            state,
            contact,
            settings,
            couplings,
            plan,
            observer,
            report,
            safeguards,
            pass,
        } = self;
        model.validate(&state.nodes)?;
        let mut old = plan.take().filter(|plan| plan.cholesky.options == settings.cholesky);
        let fits = old.as_mut().is_some_and(|plan| plan.fits(model, &state.nodes, couplings));
        let plan = plan.insert(match old {
            Some(plan) if fits => plan,
            old => {
                let cholesky = old.map(|plan| plan.cholesky).unwrap_or_default();
                timed(&mut report.timings.analysis, || {
                    Plan::new(model, &state.nodes, couplings, cholesky)
                })
            }
        });
        (plan.cholesky.options, plan.cholesky.safeguards) =
            (settings.cholesky, Arc::clone(safeguards));
        let contact = contact.as_deref_mut();
        Ok(Transaction {
            model,
            state,
            contact,
            settings,
            couplings,
            plan,
            observer,
            report,
            safeguards,
            pass,
        })
    }

    /// Whether the steps are chosen for accuracy.
    pub fn is_auto(&self) -> bool {
        self.report.integrator == Integrator::Auto
    }

    /// Makes ready for the forces at a `time`. A named integrator keeps one value of each keyed load for the whole step.
    pub fn set_time(&mut self, time: f64) -> Result<(), Error> {
        if self.is_auto() {
            self.model.set_time(time)?;
        }
        Ok(())
    }

    /// For each component, whether any of its nodes is in the active set of contact.
    pub fn touching(&self) -> Vec<bool> {
        let (nodes, mut points) = (&self.state.nodes, Vec::new());
        self.contact
            .iter()
            .for_each(|contact| (&**contact as &dyn Term).stencils(nodes, &mut points));
        let mut is_touched = vec![false; nodes.len()];
        points
            .iter()
            .flat_map(|&point| nodes.weights(point))
            .for_each(|(node, _)| is_touched[node] = true);
        let components = self.plan.iter().flat_map(|plan| &plan.components);
        components.map(|component| component.nodes.iter().any(|&node| is_touched[node])).collect()
    }

    pub fn save(&self) -> Savepoint {
        let contact = self.contact.as_ref().map(|contact| contact.save()).unwrap_or_default();
        Savepoint {
            state: self.state.clone(),
            terms: self.model.save(),
            contact,
            stop: self.report.stop,
            written: self.pass.as_ref().map(Pass::lengths),
        }
    }

    pub fn restore(&mut self, saved: Savepoint) {
        self.pass.iter_mut().zip(saved.written).for_each(|(pass, lengths)| pass.truncate(lengths));
        self.model.restore(&saved.terms);
        self.contact.iter_mut().for_each(|contact| contact.restore(&saved.contact));
        self.plan.iter_mut().for_each(|plan| plan.stable = None);
        (*self.state, self.report.stop) = (saved.state, saved.stop);
    }

    /// Tries a `task` of length `dt`. A setback that `may_retry` allows is reported and undone, and gives `None`. Any other is
    /// the error.
    pub fn attempt<T>(
        &mut self,
        dt: f64,
        task: impl FnOnce(&mut Self) -> Result<T, Setback>,
        may_retry: impl FnOnce(&Stop) -> bool,
    ) -> Result<Option<T>, Error> {
        let before = self.save();
        let setback = match task(self) {
            Ok(done) => return Ok(Some(done)),
            Err(setback) => setback,
        };
        let Some(stop) = setback.worth_retrying(&self.report.halvings).filter(may_retry) else {
            return Err(self.give_up(setback, dt));
        };
        self.report.halvings.push(stop);
        self.restore(before);
        Ok(None)
    }

    /// A setback for which no minimisation can name a node, so that the fastest stands in.
    pub fn unsolved(&self, stop: Stop) -> Setback {
        let speeds =
            self.state.nodes.velocities().iter().map(|velocity| velocity.norm()).enumerate();
        let node = speeds.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(node, _)| node);
        Setback::Unsolved { stop, node, stiffness: 0.0 }
    }

    /// The error for a last attempt of length `dt`.
    pub fn give_up(&self, setback: Setback, dt: f64) -> Error {
        match setback {
            Setback::Unsolved { stop, node, stiffness } => {
                let report = Box::new(StepReport { stop, ..self.report.clone() });
                Error::NotConverged { time: self.state.time, dt, node, stiffness, report }
            }
            Setback::Failed(error) => error,
        }
    }

    /// Ends an attempt: moves the clock, and the nodes to the lagged configuration of `end`, unless an energy is not finite there.
    pub fn commit(&mut self, stage: Stage, end: StageContext) -> Result<(), Error> {
        let pose = end.pose(&self.state.nodes);
        self.model.stateful().for_each(|(_, term)| term.accept(&stage, &pose));
        self.contact.iter_mut().for_each(|contact| contact.accept(&stage, &pose));
        let motion: [DofVector; 2] = [end.lagged.clone(), end.velocity.clone()];
        if !self.is_replay() {
            self.report_energies(end)?;
        }
        self.state.nodes.advance(&motion[0], &motion[1]);
        self.report.kinetic_energy = self.state.nodes.kinetic_energy();
        self.state.time = stage.time;
        Ok(())
    }

    fn report_energies(&mut self, end: StageContext) -> Result<(), Error> {
        let energies = &forces::evaluate(self, |_| true, end)?.energies;
        let terms = self.model.terms().map(|(_, term)| term.name()).zip(energies);
        let terms =
            terms.chain(self.contact.iter().map(|contact| contact.name()).zip(energies.last()));
        self.report.energies =
            terms.map(|(name, &energy)| TermEnergy { name: name.into(), energy }).collect();
        Ok(())
    }
}
