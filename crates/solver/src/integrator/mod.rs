//! The ways to advance in time, all over the same terms.

mod audit;
mod choice;
mod explicit;
mod history;
mod implicit;
mod step;

use tautcloth_core::{DofVector, Pose, Vec3};

use crate::work::{Setback, Work};
use crate::{Error, Stop};
pub(crate) use audit::Audit;
pub use choice::Integrator;
pub(crate) use history::History;
pub(crate) use implicit::Implicit;
pub(crate) use step::{Drive, Step};

/// Where a step or a stage ends.
struct Motion {
    displacement: DofVector,
    velocity: DofVector,
    /// Known after an implicit stage.
    acceleration: Option<DofVector>,
}

/// `Σ weight · vectors`.
fn combine<const N: usize>(parts: [(f64, &DofVector); N]) -> DofVector {
    let mut sum = parts[0].1.clone();
    for (slot, sum) in sum.iter_mut().enumerate() {
        *sum = parts.iter().map(|(weight, vectors)| *weight * vectors[slot]).sum::<Vec3>();
    }
    sum
}

impl Work<'_> {
    /// Refuses a term that the integrator cannot take.
    pub(crate) fn require_support(&self) -> Result<(), Error> {
        let integrator = self.settings.integrator;
        if self.roves() {
            integrator.require_vetted_moves()?;
        }
        let explicit = self.terms.iter().zip(self.explicit_terms());
        for (term, _) in explicit.filter(|&(_, explicit)| explicit) {
            let trait_ = match (term.is_rigid(), term.has_barrier()) {
                (true, _) => "is rigid",
                (_, true) => "has a limit",
                _ => continue,
            };
            let subject = format!("term \"{}\", which {trait_}", term.name());
            return Err(Error::Unsupported { integrator, subject });
        }
        Ok(())
    }

    /// Takes the `span` of a step in one piece. On a setback the nodes have not moved.
    pub(crate) fn integrate(&mut self, drive: &Drive, span: [f64; 2]) -> Result<(), Setback> {
        let step = Step::new(self.nodes, self.state.time, drive, span, self.state.history.take());
        if self.terms.iter().any(|term| step.dt > term.longest_step(self.nodes)) {
            return Err(Stop::TooFast.into());
        }
        let end = match self.settings.integrator {
            Integrator::BackwardEuler => self.backward_euler(&step),
            Integrator::Bdf2 => self.bdf2(&step),
            Integrator::ImplicitMidpoint => self.implicit_midpoint(&step),
            Integrator::TrBdf2 => self.tr_bdf2(&step),
            Integrator::Imex => self.audited(&step, Self::imex),
            Integrator::ExplicitEuler => self.audited(&step, Self::explicit_euler),
            Integrator::SymplecticEuler => self.audited(&step, Self::symplectic_euler),
            Integrator::Verlet => self.audited(&step, Self::verlet),
            Integrator::ExplicitMidpoint => self.audited(&step, Self::explicit_midpoint),
            Integrator::Rk4 => self.audited(&step, Self::rk4),
        }?;
        let context = step.moved(self.nodes, 1.0, [&end.displacement, &end.velocity]);
        self.commit(step.stage(1.0), &context)?;
        self.state.history = Some(History::new(self.nodes, &step, end));
        Ok(())
    }

    /// For each term, whether its force is taken from known positions.
    fn explicit_terms(&self) -> Vec<bool> {
        let chosen = self.terms.iter().zip(self.explicit);
        let marks = chosen.map(|(term, &chosen)| match self.settings.integrator {
            Integrator::Imex => chosen,
            Integrator::SymplecticEuler => !term.is_rigid(),
            other => other.is_explicit(),
        });
        marks.collect()
    }

    /// Fails if a term forbids the straight move to `displacement`, which no search has vetted.
    fn require_clear_path(&self, displacement: &DofVector) -> Result<(), Stop> {
        let clear = self.nodes.at_present(|from: &Pose| {
            self.terms
                .iter()
                .all(|term| term.step_limit(from, &from.with_displacement(displacement)) >= 1.0)
        });
        if clear { Ok(()) } else { Err(Stop::Blocked) }
    }
}
