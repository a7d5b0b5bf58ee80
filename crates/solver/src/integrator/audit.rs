//! Notices when explicit forces blow up, and finds a step size that would not.
//!
//! The kinetic energy less what the integrator has created is what the forces have really given.
//! A run has blown up when its kinetic energy dwarfs the most that they ever gave.

use std::f64::consts::LN_2;

use tautcloth_core::{Basis, Slots, Term, Vec3, Want, evaluate_sum};

use super::{Integrator, Motion, Step};
use crate::Error;
use crate::work::{Setback, Work};

/// Ten times the speed.
const BLOWN_UP: f64 = 100.0;

/// The share of the limit of stability to advise.
const MARGIN: f64 = 0.9;

#[derive(Clone, Default)]
pub(crate) struct Audit {
    /// The energy that the integrator has created, in J.
    created: f64,
    /// The most kinetic energy that there has been besides that.
    peak: f64,
    /// How long it has run, in s.
    duration: f64,
    /// The explicit forces at the end of the last step.
    forces: Slots,
}

impl Work<'_> {
    /// Takes a step by `scheme`, which is given the explicit forces at its start.
    pub(super) fn audited(
        &mut self,
        step: &Step,
        scheme: fn(&mut Self, &Step, &Slots) -> Result<Motion, Setback>,
    ) -> Result<Motion, Setback> {
        let before =
            self.explicit_forces(step, 0.0, [&Slots::zeros(self.nodes), &step.velocity])?;
        let outcome = scheme(self, step, &before).and_then(|end| {
            let after = self.explicit_forces(step, 1.0, [&end.shift, &end.velocity])?;
            Ok(self.passes_audit(step, &end, &before, after).then_some(end))
        });
        match outcome {
            Ok(Some(end)) => Ok(self.require_clear_path(&end.shift).map(|()| end)?),
            Err(Setback::Failed(Error::Model(tautcloth_core::Error::NotFinite { .. })))
                if self.settings.integrator.is_explicit() =>
            {
                Err(self.blew_up(step.dt)?.into())
            }
            Ok(None) => Err(self.blew_up(step.dt)?.into()),
            Err(setback) => Err(setback),
        }
    }

    fn passes_audit(&mut self, step: &Step, end: &Motion, before: &Slots, after: Slots) -> bool {
        let (nodes, audit) = (&*self.nodes, &mut self.state.audit);
        let kinetic = |velocity: &dyn Fn(usize) -> Vec3| -> f64 {
            let energy = |node: usize| 0.5 * nodes.masses()[node] * velocity(node).norm_squared();
            (0..nodes.len()).filter(|&node| nodes.masses()[node] > 0.0).map(energy).sum()
        };
        let (at_start, at_end) = (nodes.kinetic_energy(), kinetic(&|node| end.velocity[node]));
        // A force that has just been switched on gives speed before it has done any work.
        let jolt = kinetic(&|node| {
            let jump = before[node] - audit.forces.get(node).unwrap_or(&Vec3::zeros());
            step.dt / nodes.masses()[node] * nodes.free_part(node, jump)
        });
        audit.peak = audit.peak.max((at_start - audit.created).max(0.0) + jolt);

        // The first is exact for springs. But a damper that overshoots seems by it to do work, which
        // its power never does.
        let by_distance = 0.5 * (before.dot(&end.shift) + after.dot(&end.shift));
        let by_power = 0.5 * step.dt * (before.dot(&step.velocity) + after.dot(&end.velocity));
        let work = if by_distance - by_power > audit.peak { by_power } else { by_distance };
        if end.acceleration.is_some() {
            // The work of the implicit forces is real, and backward Euler loses `|Δv|²_M / 2`.
            let lost = kinetic(&|node| end.velocity[node] - step.velocity[node]);
            audit.created += before.dot(&end.shift) - lost - work;
        } else {
            audit.created += at_end - at_start - work;
            let reaction = |node| nodes.free_part(node, after[node]) - after[node];
            self.state.reactions = (0..nodes.len()).map(reaction).collect();
        }
        audit.peak = audit.peak.max(at_end - audit.created);
        (audit.duration, audit.forces) = (audit.duration + step.dt, after);
        at_end.is_finite() && at_end <= BLOWN_UP * audit.peak
    }

    fn blew_up(&self, dt: f64) -> Result<Error, Error> {
        let (frequency, decay) = self.fastest_rates(dt)?;
        let within = |limit: f64| MARGIN * limit / (frequency + decay);
        // Two schemes feed every vibration, so the best to ask is that its energy at most doubles.
        let duration = self.state.audit.duration.max(dt);
        let integrator = self.settings.integrator;
        let stable_dt = match integrator {
            Integrator::ExplicitEuler => within(2.0).min(LN_2 / (frequency.powi(2) * duration)),
            Integrator::ExplicitMidpoint => {
                within(2.0).min((4.0 * LN_2 / (frequency.powi(4) * duration)).cbrt())
            }
            Integrator::Rk4 => within(2.6),
            _ => within(2.0),
        };
        // The bounds see only the present pose, and not a stiffness that the step ran into.
        Ok(Error::BlewUp {
            integrator,
            time: self.state.time,
            dt,
            stable_dt: stable_dt.min(0.5 * dt),
        })
    }

    /// Gershgorin's bounds, in 1/s, on the frequencies and rates of decay of the explicit terms.
    fn fastest_rates(&self, dt: f64) -> Result<(f64, f64), Error> {
        let nodes = &*self.nodes;
        let terms = self.terms.iter().zip(self.explicit_terms()).filter(|&(_, explicit)| explicit);
        let terms: Vec<&dyn Term> = terms.map(|(term, _)| term.as_ref()).collect();
        let hessian = |rate: f64| {
            let basis = Basis { rate, ..Basis::present(nodes) };
            let sum = evaluate_sum(&terms, &basis.pose(nodes), Want::HESSIAN);
            sum.map(|sum| sum.hessian.unwrap_or_default())
        };
        let dimension = nodes.dimension();
        let mut rows = vec![[0.0; 2]; dimension * nodes.len()];
        for ((row, _, stiffness), (.., damped)) in hessian(0.0)?.into_iter().zip(hessian(1.0 / dt)?)
        {
            let mass = nodes.masses()[row / dimension];
            if mass > 0.0 && nodes.free_axes()[row / dimension][row % dimension] {
                rows[row][0] += stiffness.abs() / mass;
                rows[row][1] += (damped - stiffness).abs() * dt / mass;
            }
        }
        let largest = |part: usize| rows.iter().map(|row| row[part]).fold(0.0, f64::max);
        Ok((largest(0).sqrt(), largest(1)))
    }
}
