//! One stage: Newton's method inside the bounded outer loop, which updates what a minimisation has
//! to hold still. That is the multipliers of rigid laws, and what terms refresh.

mod tightening;

use std::time::Duration;

use tautcloth_core::{DofVector, Pose, Refresh, Squeeze, Stage, StageContext, Term, validate};

use crate::assembly::Coupling;
use crate::inertia::Inertia;
use crate::inspect::check_objective;
use crate::newton::{Goal, Newton, Workspace, is_due_to_topple};
use crate::objective::{Member, Objective};
use crate::report::timed;
use crate::work::{Setback, Work};
use crate::{Error, Stop};
use tightening::Tightening;

/// All that makes one stage differ from another.
pub(crate) struct Problem {
    pub stage: Stage,
    /// Where rigid laws hold, which can be later.
    pub rigid_stage: Stage,
    pub context: StageContext,
    pub inertia: Inertia,
    pub goal: Goal,
}

impl Work<'_> {
    /// Moves `displacement` to the solution of `problem` under the terms that are not `left_out`.
    pub(crate) fn solve_stage(
        &mut self,
        problem: Problem,
        left_out: &[bool],
        displacement: &mut DofVector,
    ) -> Result<(), Setback> {
        let time = problem.stage.time;
        self.take_rounds(problem, left_out, displacement)
            .map_err(|setback| self.blame_squeeze(setback, time))
    }

    /// The better reason for a `setback`, if something has no room left.
    fn blame_squeeze(&mut self, setback: Setback, time: f64) -> Setback {
        let has_yielded = match setback {
            Setback::Unsolved(_) => false,
            Setback::Failed(Error::Violated { .. }) => true,
            Setback::Failed(_) => return setback,
        };
        match self.terms.iter_mut().find_map(|term| term.roving()?.squeeze(self.nodes, has_yielded))
        {
            Some(Squeeze { objects, position }) => {
                Error::Squeezed { time, objects, position }.into()
            }
            None => setback,
        }
    }

    fn take_rounds(
        &mut self,
        Problem { stage, rigid_stage, mut context, inertia, goal }: Problem,
        left_out: &[bool],
        displacement: &mut DofVector,
    ) -> Result<(), Setback> {
        let Self { settings, state, workspace, observer, log, .. } = self;
        let nodes = &*self.nodes;
        let terms = self.terms.iter_mut().enumerate();
        let terms = terms.filter(|(index, _)| left_out.get(*index) != Some(&true));
        let mut terms: Vec<&mut dyn Term> = terms.map(|(_, term)| term.as_mut()).collect();
        context.lagged.copy_from_slice(displacement);
        for term in &mut terms {
            if term.is_rigid() {
                term.reset_multipliers();
            }
            let stage = if term.is_rigid() { &rigid_stage } else { &stage };
            let phase =
                if term.roves() { &mut log.timings.collision } else { &mut Duration::default() };
            timed(phase, || term.begin(stage, &context.pose(nodes)));
        }

        let mut tightening = Tightening::default();
        for round in 0..settings.max_rounds {
            // `begin` and `refresh` may have changed stencils and parameters.
            terms.iter().try_for_each(|term| validate(*term, nodes))?;
            let members = terms.iter_mut().filter_map(|term| Member::of(*term));
            let objective = Objective::new(nodes, &mut context, &inertia, members);
            let coupling = if goal.stable { Coupling::Whole } else { Coupling::Narrow };
            let space =
                Workspace::fit(workspace.take(), &objective, coupling, settings.cholesky, log);
            let space = workspace.insert(space);
            if round == 0 {
                space.start_afresh();
            }
            space.displacement.copy_from_slice(displacement);
            space.assembly.load_stress(&state.stress);

            log.rounds += 1;
            let mut newton = Newton { objective, settings, goal, space, log };
            if round == 0 {
                newton.in_pool(Newton::grip)?;
            }
            if settings.check_derivatives {
                timed(&mut newton.log.timings.check, || {
                    check_objective(&newton.objective, displacement)
                })?;
            }
            newton.start_smoothing();
            if round == 0 {
                newton.in_pool(Newton::guess)?;
            }
            let stop = newton.minimise(observer)?;
            if !stop.is_solved() {
                return Err(tightening.violation().map_or(stop.into(), Setback::from));
            }
            if round == 0 && is_due_to_topple(&stage) {
                newton.in_pool(Newton::topple)?;
            }
            state.reactions = newton.in_pool(Newton::reactions)?;
            state.stress = space.assembly.save_stress();
            context.slack = None;
            displacement.copy_from_slice(&space.displacement);

            let pose = Pose::new(nodes, &context, displacement);
            let answers = terms.iter_mut().map(|term| term.refresh(&stage, &pose));
            let settled = answers.filter(|&answer| answer != Refresh::Settled).count() == 0;
            let tight = tightening.update(&mut terms, &pose, &state.stress);
            if settled && tight {
                log.stop = if stop == Stop::Converged { log.stop } else { stop };
                return Ok(());
            } else if settled {
                tightening.stiffen_if_slow(&mut context.penalties)?;
            }
        }
        Err(tightening.violation().map_or(Stop::RoundLimit.into(), Setback::from))
    }
}
