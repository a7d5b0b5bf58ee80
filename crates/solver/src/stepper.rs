//! A time step as a transaction: it is solved whole or in halves, or it leaves no trace.

use std::time::Instant;

use tautcloth_core::{BadValue, Nodes, Term, validate};

use crate::assembly::Stresses;
use crate::newton::Workspace;
use crate::{Error, Observer, Settings, StepReport, Stop};

/// Advances nodes under terms by backward Euler.
#[derive(Default)]
pub struct Stepper {
    /// How steps are solved.
    pub settings: Settings,
    pub(crate) time: f64,
    pub(crate) stress: Stresses,
    /// A cache: no result depends on what it holds.
    pub(crate) workspace: Option<Workspace>,
}

impl Stepper {
    /// The sum of the steps taken, in s.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Takes one step of `dt` seconds. On an error, nothing has changed.
    pub fn step(
        &mut self,
        nodes: &mut Nodes,
        terms: &mut [Box<dyn Term>],
        dt: f64,
        observer: Observer,
    ) -> Result<StepReport, Error> {
        let began = Instant::now();
        self.validate(nodes, terms, dt)?;
        let before = (nodes.clone(), save(terms), self.time, self.stress.clone());
        let mut log = StepReport::default();
        let outcome = self.step_in_parts(nodes, terms, dt, observer, &mut log);
        log.timings.total = began.elapsed();
        if outcome.is_err() {
            restore(terms, &before.1);
            (*nodes, _, self.time, self.stress) = before;
        }
        outcome.map(|()| log)
    }

    pub(crate) fn validate(
        &self,
        nodes: &Nodes,
        terms: &[Box<dyn Term>],
        dt: f64,
    ) -> Result<(), tautcloth_core::Error> {
        // Far beyond any use, but 1 / dt² must leave room for the masses and for halving.
        BadValue::require((1e-30..=1e30).contains(&dt), "dt (s)", dt, "from 1e-30 to 1e30")
            .map_err(|problem| problem.of("step"))?;
        self.settings.validate()?;
        terms.iter().try_for_each(|term| validate(term.as_ref(), nodes))
    }

    /// Solves the step, and in place of any part that fails, its two halves.
    fn step_in_parts(
        &mut self,
        nodes: &mut Nodes,
        terms: &mut [Box<dyn Term>],
        dt: f64,
        observer: Observer,
        log: &mut StepReport,
    ) -> Result<(), Error> {
        // How many times each part still to do has been halved. Depths only grow, up to the limit.
        let mut parts = vec![0];
        while let Some(depth) = parts.pop() {
            let dt = dt / f64::from(1_u32 << depth);
            let may_halve = depth < self.settings.max_halvings;
            let saved = save(terms);
            let stop = match self.solve_stage(nodes, terms, dt, observer, log) {
                Err(Error::Model(tautcloth_core::Error::NotFinite { .. })) if may_halve => {
                    Stop::NotFinite
                }
                outcome => outcome?,
            };
            if stop == Stop::RoundingLimit {
                log.stop = stop;
            } else if stop != Stop::Converged && may_halve {
                restore(terms, &saved);
                log.halvings.push(stop);
                parts.extend([depth + 1; 2]);
            } else if stop != Stop::Converged {
                let node = self.workspace.as_ref().map_or(0, |space| space.worst_node);
                let report = Box::new(StepReport { stop, ..log.clone() });
                return Err(Error::NotConverged { time: self.time, dt, node, report });
            }
        }
        Ok(())
    }
}

fn save(terms: &[Box<dyn Term>]) -> Vec<Vec<f64>> {
    terms.iter().map(|term| term.save()).collect()
}

fn restore(terms: &mut [Box<dyn Term>], states: &[Vec<f64>]) {
    terms.iter_mut().zip(states).for_each(|(term, state)| term.restore(state));
}
