//! A step or a static solve in progress: all that it may read and change.

use tautcloth_core::{DofVector, Nodes, Stage, StageContext, Term};

use crate::newton::Workspace;
use crate::stepper::State;
use crate::sums::energy;
use crate::{Error, Observer, Settings, StepReport, Stop};

pub(crate) struct Work<'a> {
    pub nodes: &'a mut Nodes,
    pub terms: &'a mut [Box<dyn Term>],
    pub explicit: &'a [bool],
    pub departure: Option<&'a DofVector>,
    pub settings: &'a Settings,
    pub state: &'a mut State,
    pub workspace: &'a mut Option<Workspace>,
    pub observer: Observer<'a>,
    pub log: StepReport,
}

/// What an attempt can change before it moves the nodes.
pub(crate) struct Saved {
    terms: Vec<Vec<f64>>,
    state: State,
    stop: Stop,
}

/// Why an attempt was given up.
pub(crate) enum Setback {
    Unsolved(Stop),
    Failed(Error),
}

impl From<Stop> for Setback {
    fn from(stop: Stop) -> Self {
        Setback::Unsolved(stop)
    }
}

impl<E: Into<Error>> From<E> for Setback {
    fn from(error: E) -> Self {
        Setback::Failed(error.into())
    }
}

impl Setback {
    /// What went wrong, if a shorter attempt might go right, after these `earlier` halvings.
    fn worth_retrying(&self, earlier: &[Stop]) -> Option<Stop> {
        match self {
            Setback::Unsolved(stop) => Some(*stop),
            Setback::Failed(Error::Model(tautcloth_core::Error::NotFinite { .. })) => {
                Some(Stop::NotFinite)
            }
            Setback::Failed(Error::Violated { .. }) => Some(Stop::Violated),
            // A crumple that jams in one attempt looks like a squeeze. A true one comes again.
            Setback::Failed(Error::Squeezed { .. }) if !earlier.contains(&Stop::Blocked) => {
                Some(Stop::Blocked)
            }
            Setback::Failed(_) => None,
        }
    }
}

impl Work<'_> {
    /// Whether any term's elements come and go. Supports then travel through the search.
    pub fn roves(&self) -> bool {
        self.terms.iter().any(|term| term.roves())
    }

    pub fn save(&self) -> Saved {
        let terms = self.terms.iter().map(|term| term.save()).collect();
        Saved { terms, state: self.state.clone(), stop: self.log.stop }
    }

    pub fn restore(&mut self, saved: Saved) {
        self.terms.iter_mut().zip(&saved.terms).for_each(|(term, state)| term.restore(state));
        (*self.state, self.log.stop) = (saved.state, saved.stop);
    }

    /// Tries `task`, of length `dt`. A setback that `may_retry` allows is logged and undone, and
    /// gives `None`. Any other is the error.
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
        let Some(stop) = setback.worth_retrying(&self.log.halvings).filter(may_retry) else {
            return Err(self.give_up(setback, dt));
        };
        self.log.halvings.push(stop);
        self.restore(before);
        Ok(None)
    }

    /// The error for a last attempt of length `dt`.
    pub fn give_up(&self, setback: Setback, dt: f64) -> Error {
        let stop = match setback {
            Setback::Unsolved(stop) => stop,
            Setback::Failed(error) => return error,
        };
        let fastest = || {
            let speeds = self.nodes.velocities().iter().map(|velocity| velocity.norm());
            speeds.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(node, _)| node)
        };
        let worst = self.workspace.as_ref().filter(|_| stop != Stop::TooFast);
        let node = worst.map_or_else(fastest, |space| space.worst_node);
        let (stiffness, is_unresolved) = worst.map_or((0.0, false), |space| space.stiffness(node));
        let stop = if is_unresolved { Stop::TooStiff } else { stop };
        let report = Box::new(StepReport { stop, ..self.log.clone() });
        Error::NotConverged { time: self.state.time, dt, node, stiffness, report }
    }

    /// Ends an attempt: moves the nodes to the lagged configuration of `context`, and the clock, unless an energy
    /// is not finite there.
    pub fn commit(&mut self, stage: Stage, context: &StageContext) -> Result<(), Setback> {
        let pose = context.pose(self.nodes);
        self.terms.iter_mut().for_each(|term| term.accept(&stage, &pose));
        let energies = self.terms.iter().map(|term| energy(term.as_ref(), &pose));
        self.log.energies = energies.collect::<Result<_, _>>()?;
        self.nodes.advance(&context.lagged, &context.velocity);
        self.log.kinetic_energy = self.nodes.kinetic_energy();
        self.state.time = stage.time;
        Ok(())
    }
}
