//! One backward Euler stage: Newton's method inside the bounded outer loop, in which terms
//! refresh what a minimisation has to hold still.

use tautcloth_core::{Nodes, Pose, Refresh, Slots, Stage, Term, validate};

use crate::inertia::Inertia;
use crate::inspect::check_objective;
use crate::newton::{Newton, Workspace};
use crate::objective::Objective;
use crate::report::timed;
use crate::{Error, Observer, StepReport, Stepper, Stop, TermEnergy};

impl Stepper {
    /// Solves one stage of length `dt`, and on success moves the nodes and the clock. On failure
    /// only the terms may have changed.
    pub(crate) fn solve_stage(
        &mut self,
        nodes: &mut Nodes,
        terms: &mut [Box<dyn Term>],
        dt: f64,
        observer: Observer,
        log: &mut StepReport,
    ) -> Result<Stop, Error> {
        let stage = Stage::new(self.time + dt, dt);
        let inertia = Inertia::backward_euler(dt);
        let (start, mut shift) = (Slots::positions(nodes), Slots::zeros(nodes));
        let mut stress = self.stress.clone();
        terms.iter_mut().for_each(|term| term.begin(&stage, &Pose::new(nodes, &start, &shift)));

        for round in 0..self.settings.max_rounds {
            // `begin` and `refresh` may have changed stencils and parameters.
            terms.iter().try_for_each(|term| validate(term.as_ref(), nodes))?;
            let objective = Objective::new(nodes, &start, &inertia, terms);
            if self.settings.check_derivatives {
                timed(&mut log.timings.check, || check_objective(&objective, &shift))?;
            }
            let space = Workspace::fit(self.workspace.take(), &objective, log)?;
            let space = self.workspace.insert(space);
            space.shift.copy_from_slice(&shift);
            space.assembly.load_stress(&stress);

            log.rounds += 1;
            let mut newton =
                Newton { objective: &objective, settings: &self.settings, dt, space, log };
            if round == 0 {
                newton.drift()?;
            }
            let stop = newton.minimise(observer)?;
            if !stop.is_solved() {
                return Ok(stop);
            }
            newton.evaluate(None)?;
            shift.copy_from_slice(&space.shift);
            stress = space.assembly.save_stress();

            let pose = Pose::new(nodes, &start, &shift);
            let answers = terms.iter_mut().map(|term| term.refresh(&stage, &pose));
            if answers.filter(|&answer| answer != Refresh::Settled).count() == 0 {
                terms.iter_mut().for_each(|term| term.accept(&stage, &pose));
                nodes.advance(&shift, dt);
                log.kinetic_energy = nodes.kinetic_energy();
                log.energies = energies(terms, space);
                (self.time, self.stress) = (stage.time, stress);
                return Ok(stop);
            }
        }
        Ok(Stop::RoundLimit)
    }
}

fn energies(terms: &[Box<dyn Term>], space: &Workspace) -> Vec<TermEnergy> {
    let entries = terms.iter().enumerate().map(|(index, term)| TermEnergy {
        name: term.name().into(),
        energy: space.assembly.energy(index),
    });
    entries.collect()
}
