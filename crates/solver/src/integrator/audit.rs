//! Notices when explicit forces blow up, and finds a step size that would not.
//!
//! The kinetic energy less what the integrator has created is what the forces have really given.
//! A simulation has blown up when an object's kinetic energy dwarfs the most that they ever gave it, and the
//! step is too long for its stiffness.

use std::f64::consts::LN_2;

use tautcloth_core::{DofVector, Nodes, StageContext, Vec3, Want, evaluate_sum};

use super::explicit::explicit_forces;
use super::{Integrator, Motion, Step, is_path_clear};
use crate::component::Component;
use crate::transaction::{Setback, Transaction};
use crate::{Error, Stop};

/// The kinetic energy, over the most that the forces have given, at which a motion has blown up: ten times the speed.
const BLOWN_UP: f64 = 100.0;

#[derive(Clone, Default)]
pub(crate) struct Audit {
    /// The ledger of each component, at its first node.
    ledgers: Vec<Ledger>,
    /// The time that has been audited, in s.
    duration: f64,
    /// The explicit forces at the end of the last step.
    forces: Vec<Vec3>,
}

#[derive(Clone, Copy, Default)]
struct Ledger {
    /// The energy that the integrator has created, in J.
    created: f64,
    /// The most kinetic energy that there has been besides that.
    peak: f64,
}

tautcloth_core::record!(Audit { ledgers, duration, forces });
tautcloth_core::record!(Ledger { created, peak });

/// Takes a step by a `scheme`, which is given the explicit forces at its start.
pub(super) fn audited(
    transaction: &mut Transaction,
    step: &Step,
    scheme: fn(&mut Transaction, &Step, &DofVector) -> Result<Motion, Setback>,
) -> Result<Motion, Setback> {
    let (still, integrator, time) = (
        DofVector::zeros(&transaction.state.nodes),
        transaction.settings.integrator,
        transaction.state.time,
    );
    let blew_up =
        |stable_dt| Err(Error::BlewUp { integrator, time, dt: step.dt, stable_dt }.into());
    let before = &explicit_forces(transaction, step, 0.0, [&still, &step.velocity])?.on_nodes;
    let outcome = scheme(transaction, step, before).and_then(|end| {
        Ok((explicit_forces(transaction, step, 1.0, [&end.displacement, &end.velocity])?, end))
    });
    let (after, end) = match outcome {
        // The bound has not seen the stiffness that the step ran into.
        Err(Setback::Failed(Error::Model(tautcloth_core::Error::NotFinite { .. })))
            if integrator.is_explicit() =>
        {
            return blew_up(stable_step(transaction, step.dt, &still)?.min(0.5 * step.dt));
        }
        other => other?,
    };
    let (after, Transaction { state, plan, .. }) = (&after.on_nodes, transaction.planned()?);
    if !state.audit.passes(&state.nodes, &plan.components, step, &end, [before, after]) {
        let at_end = stable_step(transaction, step.dt, &end.displacement).unwrap_or(0.5 * step.dt);
        let stable_dt = stable_step(transaction, step.dt, &still)?.min(at_end);
        if stable_dt < step.dt {
            return blew_up(stable_dt);
        }
    }
    if end.acceleration.is_none() {
        transaction.state.set_reactions(after);
    }
    if is_path_clear(transaction, &end.displacement) {
        Ok(end)
    } else {
        Err(transaction.unsolved(Stop::Blocked))
    }
}

impl Audit {
    /// Enters a `step` that ends in this motion, with the explicit forces before and after it, and returns whether all is well.
    fn passes(
        &mut self,
        nodes: &Nodes,
        components: &[Component],
        step: &Step,
        end: &Motion,
        [before, after]: [&DofVector; 2],
    ) -> bool {
        self.ledgers.resize(nodes.len(), Ledger::default());
        self.forces.resize(nodes.len(), Vec3::zeros());
        let mut passes = true;
        for component in components {
            // A force that has just been switched on gives speed before it has done any work.
            let newest =
                if component.nodes.iter().all(|&node| end.displacement[node] == Vec3::zeros()) {
                    after
                } else {
                    before
                };
            let [
                mut at_start,
                mut at_end,
                mut kick,
                mut jolt,
                mut first_work,
                mut last_work,
                mut power,
            ] = [0.0; 7];
            for &node in &component.nodes {
                let (mass, from, to) =
                    (nodes.masses()[node], step.velocity[node], end.velocity[node]);
                if mass > 0.0 {
                    let jump = (before[node] - self.forces[node]).abs()
                        + (newest[node] - before[node]).abs();
                    at_start += 0.5 * mass * from.norm_squared();
                    at_end += 0.5 * mass * to.norm_squared();
                    kick += 0.5 * mass * (to - from).norm_squared();
                    jolt += 0.5 * (step.dt * nodes.free_part(node, jump)).norm_squared() / mass;
                }
                first_work += before[node].dot(&end.displacement[node]);
                last_work += after[node].dot(&end.displacement[node]);
                power += before[node].dot(&from) + after[node].dot(&to);
            }
            let Ledger { created, peak } = &mut self.ledgers[component.nodes[0]];
            *peak = peak.max((at_start - *created).max(0.0) + jolt);
            // The work by distance is exact for springs. But a damper that overshoots seems by it to do work, which by its power
            // it never does.
            let (by_distance, by_power) = (0.5 * (first_work + last_work), 0.5 * step.dt * power);
            let work = if by_distance - by_power > *peak { by_power } else { by_distance };
            // The work of implicit forces is real, and backward Euler loses `|Δv|²_M / 2`.
            *created +=
                if end.acceleration.is_some() { first_work - kick } else { at_end - at_start }
                    - work;
            *peak = peak.max(at_end - *created);
            passes &= at_end.is_finite() && at_end <= BLOWN_UP * *peak;
        }
        self.duration += step.dt;
        self.forces.copy_from_slice(&after[..nodes.len()]);
        passes
    }
}

/// A step that is stable for the stiffness and damping at a `displacement`. The stability regions reach 2, or 2.6 for RK4, and the
/// advice stays a tenth inside them.
fn stable_step(transaction: &Transaction, dt: f64, displacement: &DofVector) -> Result<f64, Error> {
    let (frequency, decay) = fastest_rates(transaction, dt, displacement)?;
    let within = |limit: f64| 0.9 * limit / (frequency + decay);
    // Two schemes feed every vibration, so the best to ask is that its energy at most doubles.
    let duration = transaction.state.audit.duration.max(dt);
    Ok(match transaction.settings.integrator {
        Integrator::ExplicitEuler => within(2.0).min(LN_2 / (frequency.powi(2) * duration)),
        Integrator::ExplicitMidpoint => {
            within(2.0).min((4.0 * LN_2 / (frequency.powi(4) * duration)).cbrt())
        }
        Integrator::Rk4 => within(2.6),
        _ => within(2.0),
    })
}

/// Gershgorin's bounds, in 1/s, on the frequencies and rates of decay of the explicit terms.
fn fastest_rates(
    transaction: &Transaction,
    dt: f64,
    displacement: &DofVector,
) -> Result<(f64, f64), Error> {
    let (nodes, terms) =
        (&transaction.state.nodes, transaction.model.terms().zip(transaction.couplings));
    let terms = Vec::from_iter(
        terms.filter(|(_, coupling)| !coupling.is_implicit()).map(|((_, term), _)| term),
    );
    let hessian = |rate: f64| {
        let context =
            StageContext { rate, lagged: displacement.clone(), ..StageContext::present(nodes) };
        evaluate_sum(&terms, &context.pose(nodes), Want::HESSIAN)
            .map(|sum| sum.hessian.unwrap_or_default())
    };
    let dimension = nodes.dimension();
    let mut rows = vec![[0.0; 2]; dimension * nodes.len()];
    for ((row, _, stiffness), (.., damped)) in hessian(0.0)?.into_iter().zip(hessian(1.0 / dt)?) {
        let mass = nodes.masses()[row / dimension];
        if mass > 0.0 && nodes.free_axes()[row / dimension][row % dimension] {
            rows[row][0] += stiffness.abs() / mass;
            rows[row][1] += (damped - stiffness).abs() * dt / mass;
        }
    }
    let largest = |part: usize| rows.iter().map(|row| row[part]).fold(0.0, f64::max);
    Ok((largest(0).sqrt(), largest(1)))
}
