//! A time step as a transaction: it is solved whole or in halves, or it leaves no trace.

use std::ops::Range;
use std::time::Instant;

use tautcloth_core::{BadValue, DofVector, Nodes, Record, Term, Vec3, record, validate};

use crate::assembly::Stresses;
use crate::integrator::{Audit, Drive, History};
use crate::newton::Workspace;
use crate::work::Work;
use crate::{Error, Observer, Settings, StepReport};

/// What a step acts on.
pub struct Scene<'a> {
    /// The point masses.
    pub nodes: &'a mut Nodes,
    /// The energies and loads.
    pub terms: &'a mut [Box<dyn Term>],
    /// For each term, whether [`Integrator::Imex`](crate::Integrator::Imex) treats it explicitly.
    pub explicit: &'a [bool],
    /// Where the points set out from, if the caller knows better than the last step. Only supports may
    /// be elsewhere now.
    pub departure: Option<&'a DofVector>,
}

/// Advances nodes under terms.
#[derive(Default)]
pub struct Stepper {
    /// How steps are solved.
    pub settings: Settings,
    pub(crate) state: State,
    /// A cache: no result depends on what it holds.
    workspace: Option<Workspace>,
}

/// All that the solver keeps from step to step and that affects later results.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub time: f64,
    pub stress: Stresses,
    pub history: Option<History>,
    pub audit: Audit,
    pub reactions: Vec<Vec3>,
}

record!(State { time, stress, history, audit, reactions });

impl Stepper {
    /// All that it keeps and that affects later results, but for the settings.
    pub fn save(&self) -> Vec<u8> {
        self.state.to_record()
    }

    /// Returns to what was `saved`, unless that is malformed.
    pub fn restore(&mut self, saved: &[u8]) -> Option<()> {
        let is_sound = |state: &State| {
            state.time.is_finite() && state.history.as_ref().is_none_or(History::is_whole)
        };
        State::from_record(saved).filter(is_sound).map(|state| self.state = state)
    }

    /// What was `saved`, for a scene that lacks some of its `places`.
    pub fn without_places(saved: &[u8], places: Range<usize>) -> Option<Vec<u8>> {
        let mut state = State::from_record(saved)?;
        state.history.iter_mut().for_each(|history| history.drop_places(places.clone()));
        Some(state.to_record())
    }

    /// Has supports that are moved before the next step travel from where they are now.
    pub fn set_out_from(&mut self, nodes: &Nodes) {
        self.state.history = Some(History::at_rest(nodes));
    }

    /// Frees the plans and the factor. The next step makes them again.
    pub fn drop_workspace(&mut self) {
        self.workspace = None;
    }

    /// The sum of the steps taken, in s.
    pub fn time(&self) -> f64 {
        self.state.time
    }

    /// The force that held each node along its fixed axes in the last step, in N.
    pub fn reactions(&self) -> &[Vec3] {
        &self.state.reactions
    }

    /// Takes one step of `dt` seconds. On an error, nothing has changed.
    pub fn step(&mut self, scene: Scene, dt: f64, observer: Observer) -> Result<StepReport, Error> {
        validate_step(dt)?;
        self.transact(scene, observer, |work| {
            work.require_support()?;
            work.step_in_parts(dt)
        })
    }

    /// Moves the nodes to a stable equilibrium. On an error, nothing has changed.
    pub fn find_equilibrium(
        &mut self,
        scene: Scene,
        observer: Observer,
    ) -> Result<StepReport, Error> {
        self.transact(scene, observer, |work| work.find_equilibrium())
    }

    fn transact(
        &mut self,
        Scene { nodes, terms, explicit, departure }: Scene,
        observer: Observer,
        task: impl FnOnce(&mut Work) -> Result<(), Error>,
    ) -> Result<StepReport, Error> {
        let began = Instant::now();
        self.validate(nodes, terms.iter().map(Box::as_ref))?;
        let Self { settings, state, workspace } = self;
        let log = StepReport::default();
        let mut work =
            Work { nodes, terms, explicit, departure, settings, state, workspace, observer, log };
        let (nodes_before, before) = (work.nodes.clone(), work.save());
        if let Err(error) = task(&mut work) {
            *work.nodes = nodes_before;
            work.restore(before);
            return Err(error);
        }
        work.log.timings.total = began.elapsed();
        Ok(work.log)
    }

    pub(crate) fn validate<'a>(
        &self,
        nodes: &Nodes,
        terms: impl IntoIterator<Item = &'a dyn Term>,
    ) -> Result<(), Error> {
        self.settings.validate()?;
        Ok(terms.into_iter().try_for_each(|term| validate(term, nodes))?)
    }
}

/// Checks the length of a step, in s.
pub fn validate_step(dt: f64) -> Result<(), Error> {
    // Far beyond any use, but 1 / dt² must leave room for the masses and for halving.
    BadValue::require((1e-30..=1e30).contains(&dt), "dt (s)", dt, "from 1e-30 to 1e30")
        .map_err(|problem| problem.of("step").into())
}

impl Work<'_> {
    /// Solves the step, and in place of any part that fails, its two halves.
    fn step_in_parts(&mut self, dt: f64) -> Result<(), Error> {
        let drive = Drive::new(self.nodes, self.departure, self.state.history.as_ref(), dt);
        // The shares of the step still to do. They only shrink, down to the limit.
        let (mut parts, shortest) =
            (vec![[0.0, 1.0]], 0.5_f64.powi(self.settings.max_halvings as i32));
        while let Some([start, end]) = parts.pop() {
            let part = |work: &mut Self| work.integrate(&drive, [start, end]);
            if self.attempt((end - start) * dt, part, |_| end - start > shortest)?.is_none() {
                let middle = 0.5 * (start + end);
                parts.extend([[middle, end], [start, middle]]);
            }
        }
        Ok(())
    }
}
