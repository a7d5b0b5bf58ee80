//! One stage: Newton's method inside the bounded outer loop, which updates what a minimisation has
//! to hold still. That is the held pose, the multipliers of rigid laws, and what terms refresh.

mod tightening;

use tautcloth_core::{Basis, Pose, Refresh, Rigidity, Slots, Stage, Term, validate};

use crate::Stop;
use crate::inertia::Inertia;
use crate::inspect::check_objective;
use crate::newton::{Goal, Newton, Workspace};
use crate::objective::Objective;
use crate::report::timed;
use crate::work::{Setback, Work};
use tightening::Tightening;

/// All that makes one stage differ from another.
pub(crate) struct Problem {
    pub stage: Stage,
    pub basis: Basis,
    pub inertia: Inertia,
    pub goal: Goal,
}

impl Work<'_> {
    /// Moves `shift` to the solution of `problem` under the terms that are not `left_out`.
    pub(crate) fn solve_stage(
        &mut self,
        Problem { stage, mut basis, inertia, goal }: Problem,
        left_out: &[bool],
        shift: &mut Slots,
    ) -> Result<(), Setback> {
        let Self { settings, state, workspace, observer, log, .. } = self;
        let nodes = &*self.nodes;
        let terms = self.terms.iter_mut().enumerate();
        let terms = terms.filter(|(index, _)| left_out.get(*index) != Some(&true));
        let mut terms: Vec<&mut dyn Term> = terms.map(|(_, term)| term.as_mut()).collect();
        // A rigid law that lags would first miss the whole centripetal force, if held at the start.
        let foresee =
            basis.rigidity != Rigidity::AtStage && terms.iter().any(|term| term.is_rigid());
        let mut held = if foresee { inertia.aim.clone() } else { shift.clone() };
        terms
            .iter_mut()
            .for_each(|term| term.begin(&stage, &Pose::new(nodes, &basis, shift, &held)));

        let mut tightening = Tightening::default();
        for round in 0..settings.max_rounds {
            // `begin` and `refresh` may have changed stencils and parameters.
            terms.iter().try_for_each(|term| validate(*term, nodes))?;
            let objective =
                Objective::new(nodes, &basis, &inertia, &held, terms.iter().map(|term| &**term));
            let space = Workspace::fit(workspace.take(), &objective, log)?;
            let space = workspace.insert(space);
            space.shift.copy_from_slice(shift);
            space.assembly.load_stress(&state.stress);
            if round == 0 && terms.iter().any(|term| term.is_rigid()) {
                basis.grips =
                    Newton { objective: &objective, settings, goal, space, log }.grips()?;
            }

            let objective =
                Objective::new(nodes, &basis, &inertia, &held, terms.iter().map(|term| &**term));
            if settings.check_derivatives {
                timed(&mut log.timings.check, || check_objective(&objective, shift))?;
            }
            log.rounds += 1;
            let mut newton = Newton { objective: &objective, settings, goal, space, log };
            if round == 0 {
                newton.drift()?;
            }
            let stop = newton.minimise(observer)?;
            if !stop.is_solved() {
                return Err(tightening.violation().map_or(stop.into(), Setback::from));
            }
            let caught_up;
            (held, caught_up) = newton.catch_up()?;
            shift.copy_from_slice(&space.shift);
            state.stress = space.assembly.save_stress();

            let objective =
                Objective::new(nodes, &basis, &inertia, &held, terms.iter().map(|term| &**term));
            state.reactions =
                Newton { objective: &objective, settings, goal, space, log }.reactions()?;
            let pose = Pose::new(nodes, &basis, shift, &held);
            let answers = terms.iter_mut().map(|term| term.refresh(&stage, &pose));
            let refreshed = answers.filter(|&answer| answer != Refresh::Settled).count() > 0;
            let tight = tightening.update(&mut terms, &pose, &state.stress);
            if caught_up && tight && !refreshed {
                log.stop = if stop == Stop::Converged { log.stop } else { stop };
                return Ok(());
            }
            if caught_up && !refreshed {
                tightening.stiffen_if_slow(&mut basis.grips)?;
            }
        }
        Err(tightening.violation().map_or(Stop::RoundLimit.into(), Setback::from))
    }
}
