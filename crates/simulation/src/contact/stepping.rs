//! What contact does round a step: it vets the start, and sends the obstacles on their way.

use tautcloth_contact::{Contacts, Placement, find_overlaps, push_apart};
use tautcloth_core::{DofVector, Point};
use tautcloth_solver::{Stepper, System};

use super::attachment::Attachment;
use super::script::Script;
use super::{ContactWarning, Overlaps};
use crate::{Error, Integrator, Nodes, Overlap, Result, Simulation, StepError, StepReport, memory};

/// The shares of their way that obstacles try after each squeeze.
const SHORTER_WAYS: [f64; 3] = [0.5, 0.25, 0.0];

/// The radii within which an obstacle that has caught on what is attached to it is carried along by that, as shares of its size.
const CARRIED: [f64; 2] = [0.02, 0.06];

impl Simulation {
    /// Runs a step of `dt` under an `integrator`, or without one a static solve. On an error, nothing has changed.
    pub(crate) fn transact(
        &mut self,
        (integrator, dt): (Option<Integrator>, f64),
        mut solve: impl FnMut(&mut Stepper, System) -> Result<StepReport, StepError>,
    ) -> Result<StepReport> {
        memory::require(self.footprint.to_run(self.settings(), self.roster.is_on), None)?;
        let (warnings, was_new) = (self.roster.warnings.clone(), self.roster.is_new);
        let (proxies, attachments) = (self.roster.proxies, self.roster.attachments.clone());
        self.choose_proxies();
        let replaced = self.update_contact();
        let ends = self.roster.scripts.iter().map(|script| script.placement_at(self.time() + dt));
        let mut ends = ends.collect::<Result<Vec<_>>>()?;
        let nodes = (self.roster.term.is_some() || !self.roster.attachments.is_empty())
            .then(|| self.state.nodes.clone());
        let excused = self.roster.term.as_ref().map(|term| term.excused().clone());
        let mut pinches = None;
        let departure = self.carry_attachments(&ends, dt).and_then(|()| self.depart(dt, &ends));
        let outcome = departure.and_then(|departure| match departure {
            Some(departure) => {
                let time = self.time() + dt;
                let outcome = self.solve_with_room(
                    integrator == Some(Integrator::Auto),
                    (&departure, dt),
                    solve,
                );
                pinches = self.roster.term.as_ref().map(|term| term.pinches(time));
                outcome
            }
            None => Ok(solve(
                &mut self.stepper,
                System { model: &mut self.terms.model, state: &mut self.state, contact: None },
            )?),
        });
        if outcome.is_ok() {
            for (script, end) in
                self.roster.scripts.iter().zip(&mut ends).filter(|_| pinches.is_some())
            {
                let objects =
                    self.roster.term.iter().map(|term| &term.world().objects()[script.member + 1]);
                end.iter_mut().zip(objects).for_each(|(end, object)| *end = object.path[1].clone());
            }
            self.roster.scripts.iter_mut().zip(ends).for_each(|(script, end)| script.present = end);
            let pinches = pinches.unwrap_or_default();
            if let Some((pass, pinch)) = self.stepper.pass.as_mut().zip(pinches.first()) {
                pass.refuse(|| yielding(&pinch.objects));
            }
            self.roster.report_pinches(pinches);
        } else if let Some(nodes) = nodes {
            (self.state.nodes, self.roster.proxies, self.roster.attachments) =
                (nodes, proxies, attachments);
        }
        if let Some((excused, term)) = excused.zip(self.roster.term.as_mut()) {
            if outcome.is_ok() {
                term.release_tangles(&self.state.nodes);
                (self.roster.left, self.roster.is_new) = (Some(self.state.nodes.state()), false);
            } else {
                term.set_excused(excused);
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

    /// Lets obstacles yield to cloth, and calls `solve` for a step from a `departure`. What else they squeeze, such as a
    /// body or a fixed node, shows only when that fails. A limb that has caught on an attachment is then carried along by it. Failing
    /// that, the obstacles go less and less of their way as a whole, with what is attached to them.
    fn solve_with_room(
        &mut self,
        may_be_explicit: bool,
        (departure, dt): (&DofVector, f64),
        mut solve: impl FnMut(&mut Stepper, System) -> Result<StepReport, StepError>,
    ) -> Result<StepReport> {
        let (mut radii, mut shares) = (CARRIED.into_iter(), SHORTER_WAYS.into_iter());
        let Some(term) = &mut self.roster.term else { return Ok(StepReport::default()) };
        let path = |script: &Script| term.world().objects()[script.member + 1].path.clone();
        let paths = Vec::from_iter(self.roster.scripts.iter().map(path));
        term.make_room(&self.state.nodes, may_be_explicit);
        loop {
            let Self { roster, stepper, terms, state, .. } = self;
            let Some(term) = &mut roster.term else { return Ok(StepReport::default()) };
            let outcome = solve(
                stepper,
                System { model: &mut terms.model, state, contact: Some((term, departure)) },
            );
            let (Err(StepError::Squeezed { objects, position, .. }), true) =
                (&outcome, term.world().yields())
            else {
                return Ok(outcome?);
            };
            stepper.pass.iter_mut().for_each(|pass| pass.refuse(|| yielding(objects)));
            let nearest =
                Attachment::nearest(&roster.attachments, (&state.nodes, departure), *position);
            if let Some(((member, way), radius)) = nearest.zip(radii.next()) {
                let mut depth = 0.0;
                for (script, path) in roster.scripts.iter().zip(&paths) {
                    let mut path = path.clone();
                    if script.member == member {
                        (path, depth) = script.carried(&path, (*position, radius), way);
                    }
                    term.set_path(script.member + 1, path);
                }
                term.make_room(&state.nodes, may_be_explicit);
                term.add_pinch(objects, *position, depth);
            } else if shares
                .next()
                .is_some_and(|share| term.shorten_paths(&state.nodes, (objects, *position), share))
            {
                let end = |script: &Script| {
                    Some(term.world().objects()[script.member + 1].path[1].clone())
                };
                let ends = Vec::from_iter(roster.scripts.iter().map(end));
                self.recall_attachments(departure)?;
                self.carry_attachments(&ends, dt)?;
            } else {
                return Ok(outcome?);
            }
        }
    }

    /// Tells contact that each obstacle stands where it is now. Its objects are the particles, and then the members.
    pub(super) fn stop_obstacles(&mut self) {
        let Some(term) = &mut self.roster.term else { return };
        let count = term.world().objects().len();
        let scripts = self.roster.scripts.iter().filter(|script| script.member + 1 < count);
        scripts.for_each(|script| term.set_path(script.member + 1, script.still_path()));
    }

    /// If anything can collide, sends the obstacles toward their `ends` after `dt`, and returns where every point starts from.
    fn depart(&mut self, dt: f64, ends: &[Option<Placement>]) -> Result<Option<DofVector>> {
        if !self.roster.term.as_ref().is_some_and(|term| term.world().has_collisions()) {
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

    /// Mends the overlaps of a `start`. Layers of cloth that still cross a little are ignored, and anything else is refused.
    fn vet(&mut self, start: &mut Nodes) -> Result<()> {
        let Some(term) = &mut self.roster.term else { return Ok(()) };
        let found = heeded(term, start);
        if found.is_empty() {
            return Ok(());
        }
        let is_crossed = found.iter().any(|overlap| overlap.depth > 0.0);
        let depth = if is_crossed { term.world().mendable_depth() } else { 0.0 };
        push_apart(term, start, depth);
        let left = heeded(term, start);
        let is_solid =
            |name: &str| term.world().objects().iter().any(|it| it.is_solid && &*it.name == name);
        let is_too_deep = |it: &Overlap| {
            it.depth > if it.parts.iter().any(|part| is_solid(&part.object)) { 0.0 } else { depth }
        };
        if left.iter().any(is_too_deep) {
            return Err(Error::Overlapping(found));
        } else if !left.is_empty() {
            term.excuse_overlaps(start);
        }
        self.roster.warn(match (is_crossed, left.len()) {
            (true, left) => {
                ContactWarning::Mended { objects: found.objects(), found: found.len(), left }
            }
            (false, 0) => ContactWarning::Separated(found.objects()),
            (false, _) => ContactWarning::Ignored(left.objects()),
        });
        Ok(())
    }

    /// Mends a start in which things pass through each other now, as the first step would. What that would refuse is left as it is.
    pub(crate) fn mend_start(&mut self) {
        self.update_contact();
        let mut start = self.state.nodes.clone();
        let is_crossed = self
            .roster
            .term
            .as_ref()
            .is_some_and(|term| heeded(term, &start).iter().any(|it| it.depth > 0.0));
        if is_crossed && self.vet(&mut start).is_ok() {
            self.state.nodes.copy_free_positions(&start);
        }
    }
}

/// Why a pinch between some `objects` has no gradient.
fn yielding(objects: &[String]) -> String {
    format!(
        "the pinch of {objects:?}, where an obstacle yields; leave room for the thickness of what is between them"
    )
}

fn heeded(term: &Contacts, nodes: &Nodes) -> Overlaps {
    Overlaps(find_overlaps(term, nodes).into_iter().filter(|overlap| !overlap.ignored).collect())
}
