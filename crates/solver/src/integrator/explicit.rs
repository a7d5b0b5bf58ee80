//! The explicit integrators. Each is given the forces at the start of the step.

use std::sync::Arc;

use tautcloth_core::{DofVector, Nodes, Rigidity, Vec3};

use super::{Motion, Step, combine, implicit};
use crate::Error;
use crate::forces::{self, Forces};
use crate::transaction::{Setback, Transaction};

pub(super) fn euler(
    transaction: &mut Transaction,
    step: &Step,
    forces: &DofVector,
) -> Result<Motion, Setback> {
    runge_kutta(transaction, step, forces, &[(0.0, 1.0)])
}

pub(super) fn midpoint(
    transaction: &mut Transaction,
    step: &Step,
    forces: &DofVector,
) -> Result<Motion, Setback> {
    runge_kutta(transaction, step, forces, &[(0.0, 0.0), (0.5, 1.0)])
}

pub(super) fn rk4(
    transaction: &mut Transaction,
    step: &Step,
    forces: &DofVector,
) -> Result<Motion, Setback> {
    runge_kutta(
        transaction,
        step,
        forces,
        &[(0.0, 1.0 / 6.0), (0.5, 1.0 / 3.0), (0.5, 1.0 / 3.0), (1.0, 1.0 / 6.0)],
    )
}

/// A kick and then a drift. Constraints act along their Jacobians at the start, as in SHAKE, which keeps the step symplectic.
pub(super) fn symplectic_euler(
    transaction: &mut Transaction,
    step: &Step,
    forces: &DofVector,
) -> Result<Motion, Setback> {
    let velocity =
        combine([(1.0, &step.velocity), (step.dt, &accelerations(transaction, forces)?)]);
    if transaction.model.terms().any(|(_, term)| term.is_rigid()) {
        return implicit::pushed(transaction, step, forces, Rigidity::FromStart);
    }
    Ok(Motion { displacement: combine([(step.dt, &velocity)]), velocity, ..Motion::default() })
}

/// Velocity Verlet. Dampers at the end of the step see Euler's velocity, which keeps the second order.
pub(super) fn verlet(
    transaction: &mut Transaction,
    step: &Step,
    forces: &DofVector,
) -> Result<Motion, Setback> {
    let (dt, before) = (step.dt, accelerations(transaction, forces)?);
    let displacement = combine([(dt, &step.velocity), (0.5 * dt * dt, &before)]);
    let guess = combine([(1.0, &step.velocity), (dt, &before)]);
    let forces = explicit_forces(transaction, step, 1.0, [&displacement, &guess])?;
    let after = accelerations(transaction, &forces.on_nodes)?;
    let velocity = combine([(1.0, &step.velocity), (0.5 * dt, &before), (0.5 * dt, &after)]);
    Ok(Motion { displacement, velocity, ..Motion::default() })
}

/// Each of the `stages` is a fraction of the step, reached along the slopes of the stage before, and a weight in the result.
fn runge_kutta(
    transaction: &mut Transaction,
    step: &Step,
    forces: &DofVector,
    stages: &[(f64, f64)],
) -> Result<Motion, Setback> {
    let (mut velocity, mut acceleration) =
        (step.velocity.clone(), accelerations(transaction, forces)?);
    let mut end = Motion {
        displacement: DofVector::zeros(&transaction.state.nodes),
        velocity: velocity.clone(),
        ..Motion::default()
    };
    for &(fraction, weight) in stages {
        if fraction > 0.0 {
            let displacement = combine([(fraction * step.dt, &velocity)]);
            velocity = combine([(1.0, &step.velocity), (fraction * step.dt, &acceleration)]);
            let forces = explicit_forces(transaction, step, fraction, [&displacement, &velocity])?;
            acceleration = accelerations(transaction, &forces.on_nodes)?;
        }
        end.displacement.axpby(1.0, weight * step.dt, &velocity);
        end.velocity.axpby(1.0, weight * step.dt, &acceleration);
    }
    Ok(end)
}

/// The forces of the explicit terms at a `fraction` of the step, for this displacement and velocity.
pub(super) fn explicit_forces(
    transaction: &mut Transaction,
    step: &Step,
    fraction: f64,
    motion: [&DofVector; 2],
) -> Result<Arc<Forces>, Error> {
    let couplings = transaction.couplings;
    forces_of(transaction, |term| !couplings[term].is_implicit(), step, fraction, motion)
}

/// The forces of contact and of the terms that are `chosen`, likewise.
pub(crate) fn forces_of(
    transaction: &mut Transaction,
    chosen: impl Fn(usize) -> bool,
    step: &Step,
    fraction: f64,
    motion: [&DofVector; 2],
) -> Result<Arc<Forces>, Error> {
    let (stage, context) =
        (step.stage(fraction), step.moved(&transaction.state.nodes, fraction, motion));
    transaction.set_time(stage.time)?;
    let pose = context.pose(&transaction.state.nodes);
    for (_, term) in transaction.model.stateful().filter(|&(index, _)| chosen(index)) {
        term.begin(&stage, &pose);
        term.refresh(&stage, &pose);
    }
    transaction.contact.iter_mut().for_each(|contact| contact.begin(&stage, &pose));
    forces::evaluate(transaction, chosen, context)
}

/// Each node's free force over its mass, or zero if it has none.
pub(crate) fn over_masses(nodes: &Nodes, forces: &DofVector) -> DofVector {
    DofVector::from_fn(nodes, |node| match nodes.masses()[node] {
        0.0 => Vec3::zeros(),
        mass => nodes.free_part(node, forces[node]) * mass.recip(),
    })
}

fn accelerations(transaction: &Transaction, forces: &DofVector) -> Result<DofVector, Error> {
    let nodes = &transaction.state.nodes;
    let mut massless = (0..nodes.len()).filter(|&node| nodes.masses()[node] == 0.0);
    if let Some(node) = massless.find(|&node| nodes.free_part(node, forces[node]) != Vec3::zeros())
    {
        let subject = format!("node {node}, which has a force on it and no mass");
        return Err(Error::Unsupported { integrator: transaction.settings.integrator, subject });
    }
    Ok(over_masses(nodes, forces))
}
