//! What contact does round a step: it vets the start, and sends the obstacles on their way.

use tautcloth_contact::{Contacts, Placement, find_overlaps, push_apart};
use tautcloth_core::{DofVector, Point};
use tautcloth_solver::{Stepper, System};

use super::{ContactWarning, Overlaps};
use crate::{Error, Nodes, Result, Simulation, StepError, StepReport, memory};

impl Simulation {
    /// Runs a step of `dt` or, if that is zero, a static solve. On an error, nothing has changed.
    pub(crate) fn transact(
        &mut self,
        dt: f64,
        solve: impl FnOnce(&mut Stepper, System) -> Result<StepReport, StepError>,
    ) -> Result<StepReport> {
        memory::require(self.footprint.to_run(self.settings(), self.roster.is_on), None)?;
        let (warnings, was_new) = (self.roster.warnings.clone(), self.roster.is_new);
        let replaced = self.update_contact();
        let ends = self.roster.scripts.iter().map(|script| script.placement_at(self.time() + dt));
        let ends = ends.collect::<Result<Vec<_>>>()?;
        let before = self
            .roster
            .term
            .as_ref()
            .map(|term| (self.state.nodes.clone(), term.excused().clone()));
        let outcome = self.depart(dt, &ends).and_then(|departure| {
            let contact = self.roster.term.as_mut().map(|term| term as _).zip(departure.as_ref());
            Ok(solve(
                &mut self.stepper,
                System { model: &mut self.terms.model, state: &mut self.state, contact },
            )?)
        });
        if outcome.is_ok() {
            self.roster.scripts.iter_mut().zip(ends).for_each(|(script, end)| script.present = end);
        }
        if let Some(((nodes, excused), term)) = before.zip(self.roster.term.as_mut()) {
            if outcome.is_ok() {
                term.release_tangles(&self.state.nodes);
                (self.roster.left, self.roster.is_new) = (Some(self.state.nodes.state()), false);
            } else {
                term.set_excused(excused);
                self.state.nodes = nodes;
                self.roster.warnings.retain(|it| warnings.contains(it) || !it.is_about_the_start());
                if let Some(replaced) = replaced {
                    (*term, self.roster.is_new) = (replaced, was_new);
                    self.roster.revise();
                }
            }
        }
        self.stop_obstacles();
        outcome
    }

    /// Tells contact that each obstacle stands where it is now. Its objects are the particles, and then the members.
    pub(super) fn stop_obstacles(&mut self) {
        let Some(term) = &mut self.roster.term else { return };
        let count = term.world().objects().len();
        let scripts = self.roster.scripts.iter().filter(|script| script.member + 1 < count);
        scripts.for_each(|script| term.set_path(script.member + 1, script.still_path()));
    }

    /// If contact is on, sends the obstacles toward their `ends` after `dt`, and returns where every point starts from.
    fn depart(&mut self, dt: f64, ends: &[Option<Placement>]) -> Result<Option<DofVector>> {
        if self.roster.term.is_none() {
            return Ok(None);
        }
        let mut start = self.state.nodes.clone();
        let is_continued =
            self.roster.left.as_ref().is_some_and(|left| start.rewind_supports(left));
        if self.roster.is_new || !is_continued {
            self.vet(&mut start)?;
            self.state.nodes.copy_free_positions(&start);
        }
        let (mut departure, now) = (DofVector::positions(&start), self.time());
        for (script, end) in self.roster.scripts.iter().zip(ends) {
            let (Some(term), Some(from), Some(to)) = (&mut self.roster.term, &script.present, end)
            else {
                continue;
            };
            script.check_turn(to, [now, now + dt])?;
            if from != to {
                term.set_path(script.member + 1, [from.clone(), to.clone()]);
                departure[DofVector::index_of(&start, Point::Clock)].x = -1.0;
            }
        }
        Ok(Some(departure))
    }

    /// Refuses a `start` in which things pass through each other, and parts those that only meet.
    fn vet(&mut self, start: &mut Nodes) -> Result<()> {
        let Some(term) = &mut self.roster.term else { return Ok(()) };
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
