//! What contact does round a step: it vets the start, and sends the obstacles on their way.

use tautcloth_contact::{Contacts, find_overlaps, push_apart};
use tautcloth_core::DofVector;
use tautcloth_solver::{Scene, Stepper};

use super::{ContactWarning, Overlaps};
use crate::terms::Terms;
use crate::{Error, Nodes, Result, Simulation, StepError, StepReport, memory};

impl Simulation {
    /// Runs a step of `dt` or, if that is zero, a static solve. On an error, nothing has changed.
    pub(crate) fn advance(
        &mut self,
        dt: f64,
        solve: impl FnOnce(&mut Stepper, Scene) -> Result<StepReport, StepError>,
    ) -> Result<StepReport> {
        memory::require(self.footprint.to_run(self.settings(), self.roster.is_on), None)?;
        let (warnings, was_new) = (self.roster.warnings.clone(), self.roster.is_new);
        let replaced = self.update_contact();
        let Some(handle) = self.roster.term else {
            let (report, time) = (self.solve(None, solve)?, self.time());
            self.roster.scripts.iter().try_for_each(|script| script.put(&mut self.nodes, time))?;
            return Ok(report);
        };
        let nodes = self.nodes.clone();
        let excused = self.terms.get(handle)?.excused().clone();
        let outcome = self.depart(dt).and_then(|departure| self.solve(Some(&departure), solve));
        let term = self.terms.get_mut(handle)?;
        if outcome.is_ok() {
            term.release_tangles(&self.nodes);
            (self.roster.left, self.roster.is_new) = (Some(self.nodes.state()), false);
        } else {
            term.set_excused(excused);
            self.nodes = nodes;
            self.roster.warnings.retain(|it| warnings.contains(it) || !it.is_about_the_start());
            if let Some(replaced) = replaced {
                (*term, self.roster.is_new) = (replaced, was_new);
            }
        }
        outcome
    }

    /// Has the first step move supports from where they are now, as later steps do from where the last left them.
    pub(crate) fn set_out(&mut self) {
        self.stepper.set_out_from(&self.nodes);
        self.roster.left = Some(self.nodes.state());
    }

    fn solve(
        &mut self,
        departure: Option<&DofVector>,
        solve: impl FnOnce(&mut Stepper, Scene) -> Result<StepReport, StepError>,
    ) -> Result<StepReport> {
        let Terms { list: terms, explicit, .. } = &mut self.terms;
        Ok(solve(&mut self.stepper, Scene { nodes: &mut self.nodes, terms, explicit, departure })?)
    }

    /// Returns where every point sets out from, and puts the obstacles where they are to be after `dt`.
    fn depart(&mut self, dt: f64) -> Result<DofVector> {
        let mut start = self.nodes.clone();
        let is_continued =
            self.roster.left.as_ref().is_some_and(|left| start.rewind_supports(left));
        if self.roster.is_new || !is_continued {
            self.vet(&mut start)?;
            self.nodes.copy_free_positions(&start);
        }
        let times = [self.time(), self.time() + dt];
        for script in &self.roster.scripts {
            script.send(&mut self.nodes, times)?;
        }
        Ok(DofVector::positions(&start))
    }

    /// Refuses a `start` in which things pass through each other, and parts those that only meet.
    fn vet(&mut self, start: &mut Nodes) -> Result<()> {
        let Some(handle) = self.roster.term else { return Ok(()) };
        let term = self.terms.get_mut(handle)?;
        let found = heeded(term, start);
        if found.is_empty() {
            return Ok(());
        } else if found.iter().any(|overlap| overlap.depth > 0.0) {
            return Err(Error::Overlapping(found));
        }
        push_apart(term, start, 0.0);
        let left = heeded(term, start);
        if left.is_empty() {
            self.roster.warn(ContactWarning::Separated(found.objects()));
        } else {
            term.excuse_overlaps(start);
            self.roster.warn(ContactWarning::Ignored(left.objects()));
        }
        Ok(())
    }
}

fn heeded(term: &Contacts, nodes: &Nodes) -> Overlaps {
    Overlaps(find_overlaps(term, nodes).into_iter().filter(|overlap| !overlap.ignored).collect())
}
