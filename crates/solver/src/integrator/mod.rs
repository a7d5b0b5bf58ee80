//! The ways to advance in time, all over the same terms.

mod accuracy;
mod adaptive;
mod audit;
mod balance;
mod bounce;
mod choice;
mod explicit;
mod history;
mod implicit;
mod step;

use tautcloth_core::{DofVector, Pose, Term, Want, evaluate_sum};

use crate::transaction::{Setback, Transaction};
use crate::{Error, Stop};
pub(crate) use accuracy::{Accuracy, Allowance, Estimate};
pub(crate) use adaptive::{Controller, advance};
pub(crate) use audit::Audit;
use audit::audited;
pub(crate) use balance::Balance;
pub(crate) use bounce::until_bounce;
pub use choice::Integrator;
pub(crate) use explicit::{forces_of, over_masses};
pub(crate) use history::History;
pub(crate) use implicit::Implicit;
pub(crate) use step::{Drive, Step};

/// Where a step or a stage ends.
#[derive(Default)]
pub(crate) struct Motion {
    pub displacement: DofVector,
    pub velocity: DofVector,
    /// The acceleration at the end, which an implicit stage knows.
    pub acceleration: Option<DofVector>,
    /// An estimate of the error of the displacement, from TR-BDF2.
    pub error: Option<DofVector>,
}

/// `Σ weight · vector`.
pub(crate) fn combine<const N: usize>(parts: [(f64, &DofVector); N]) -> DofVector {
    let mut sum = DofVector::from_iter(parts[0].1.iter().map(|part| parts[0].0 * part));
    parts[1..].iter().for_each(|(weight, vector)| sum.axpby(1.0, *weight, vector));
    sum
}

/// Refuses contact or a term that the integrator cannot take.
pub(crate) fn require_support(transaction: &Transaction) -> Result<(), Error> {
    let integrator = transaction.report.integrator;
    transaction.contact.iter().try_for_each(|_| integrator.require_vetted_moves())?;
    for ((_, term), _) in
        transaction.model.terms().zip(transaction.couplings).filter(|(_, it)| !it.is_implicit())
    {
        let fault = match (term.is_rigid(), term.has_barrier()) {
            (true, _) => "is rigid",
            (_, true) => "has a limit",
            _ => continue,
        };
        return Err(Error::Unsupported {
            integrator,
            subject: format!("term \"{}\", which {fault}", term.name()),
        });
    }
    Ok(())
}

/// Solves a `step` whole, and leaves the nodes where they are.
pub(crate) fn integrate(
    transaction: &mut Transaction,
    integrator: Integrator,
    step: &Step,
) -> Result<Motion, Setback> {
    let is_too_long =
        |(_, term): (_, &dyn Term)| step.dt > term.longest_step(&transaction.state.nodes);
    if !transaction.is_led() && transaction.model.terms().any(is_too_long) {
        return Err(transaction.unsolved(Stop::TooFast));
    }
    match integrator {
        Integrator::BackwardEuler => implicit::backward_euler(transaction, step),
        Integrator::Bdf2 => implicit::bdf2(transaction, step),
        Integrator::ImplicitMidpoint => implicit::midpoint(transaction, step),
        Integrator::TrBdf2 | Integrator::Auto => implicit::tr_bdf2(transaction, step),
        Integrator::Imex => audited(transaction, step, implicit::imex),
        Integrator::ExplicitEuler => audited(transaction, step, explicit::euler),
        Integrator::SymplecticEuler => audited(transaction, step, explicit::symplectic_euler),
        Integrator::Verlet => audited(transaction, step, explicit::verlet),
        Integrator::ExplicitMidpoint => audited(transaction, step, explicit::midpoint),
        Integrator::Rk4 => audited(transaction, step, explicit::rk4),
    }
}

/// Moves the nodes to the `end` of a `step`.
pub(crate) fn finish(transaction: &mut Transaction, step: &Step, end: Motion) -> Result<(), Error> {
    transaction.write_step(step.span);
    transaction.report.steps += 1;
    transaction.report.explicit_steps += usize::from(transaction.report.integrator.is_explicit());
    transaction.commit(
        step.stage(1.0),
        step.moved(&transaction.state.nodes, 1.0, [&end.displacement, &end.velocity]),
    )?;
    transaction.state.history = Some(History::new(&transaction.state.nodes, step, end).into());
    Ok(())
}

/// Whether every term allows the straight move by a `displacement` that no line search has tested.
pub(crate) fn is_path_clear(transaction: &Transaction, displacement: &DofVector) -> bool {
    transaction.state.nodes.at_present(|from: &Pose| {
        transaction
            .model
            .terms()
            .all(|(_, term)| term.step_limit(from, &from.with_displacement(displacement)) >= 1.0)
    })
}

/// Whether every term with a limit is defined at a `pose` that no line search has tested.
pub(crate) fn is_within_limits(transaction: &Transaction, pose: &Pose) -> bool {
    let limited = transaction.model.terms().map(|(_, term)| term).filter(|term| term.has_barrier());
    let limited = Vec::from_iter(limited);
    limited.is_empty() || evaluate_sum(&limited, pose, Want::VALUE).is_ok()
}
