//! Notices when explicit forces blow up, and finds a step size that would not.
//!
//! The kinetic energy less what the integrator has created is what the forces have really given.
//! A run has blown up when an object's kinetic energy dwarfs the most that they ever gave it, and the
//! step is too long for its stiffness.

use std::f64::consts::LN_2;

use tautcloth_core::{DofVector, StageContext, Term, Vec3, Want, evaluate_sum};

use super::{Integrator, Motion, Step};
use crate::Error;
use crate::pieces::Piece;
use crate::work::{Setback, Work};

/// Ten times the speed.
const BLOWN_UP: f64 = 100.0;

/// The share of the limit of stability to advise.
const MARGIN: f64 = 0.9;

#[derive(Clone, Default)]
pub(crate) struct Audit {
    /// That of each piece, at its first node.
    ledgers: Vec<Ledger>,
    /// How long it has run, in s.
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

impl Work<'_> {
    /// Takes a step by `scheme`, which is given the explicit forces at its start.
    pub(super) fn audited(
        &mut self,
        step: &Step,
        scheme: fn(&mut Self, &Step, &DofVector) -> Result<Motion, Setback>,
    ) -> Result<Motion, Setback> {
        let before =
            self.explicit_forces(step, 0.0, [&DofVector::zeros(self.nodes), &step.velocity])?;
        let outcome = scheme(self, step, &before).and_then(|end| {
            Ok((self.explicit_forces(step, 1.0, [&end.displacement, &end.velocity])?, end))
        });
        let (after, end) = match outcome {
            Err(Setback::Failed(Error::Model(tautcloth_core::Error::NotFinite { .. })))
                if self.settings.integrator.is_explicit() =>
            {
                let stable_dt = self.stable_step(step.dt, &DofVector::zeros(self.nodes))?;
                // The bound has not seen the stiffness that the step ran into.
                return Err(self.blew_up(step.dt, stable_dt.min(0.5 * step.dt)));
            }
            other => other?,
        };
        if !self.passes_audit(step, &end, [&before, &after]) {
            let stable_dt = self.stable_step(step.dt, &DofVector::zeros(self.nodes))?;
            let stable_dt = stable_dt
                .min(self.stable_step(step.dt, &end.displacement).unwrap_or(0.5 * step.dt));
            if stable_dt < step.dt {
                return Err(self.blew_up(step.dt, stable_dt));
            }
        }
        if end.acceleration.is_none() {
            let reaction = |node| self.nodes.free_part(node, after[node]) - after[node];
            self.state.reactions = (0..self.nodes.len()).map(reaction).collect();
        }
        Ok(self.require_clear_path(&end.displacement).map(|()| end)?)
    }

    fn passes_audit(
        &mut self,
        step: &Step,
        end: &Motion,
        [before, after]: [&DofVector; 2],
    ) -> bool {
        let (nodes, audit, mut passes) = (&*self.nodes, &mut self.state.audit, true);
        audit.ledgers.resize(nodes.len(), Ledger::default());
        audit.forces.resize(nodes.len(), Vec3::zeros());
        for piece in Piece::under(nodes, self.terms) {
            let dot = |a: &DofVector, b: &DofVector| {
                piece.nodes.iter().map(|&node| a[node].dot(&b[node])).sum::<f64>()
            };
            let kinetic = |velocity: &dyn Fn(usize) -> Vec3| -> f64 {
                let heavy = piece.nodes.iter().filter(|&&node| nodes.masses()[node] > 0.0);
                heavy.map(|&node| 0.5 * nodes.masses()[node] * velocity(node).norm_squared()).sum()
            };
            let (at_start, at_end) =
                (kinetic(&|node| step.velocity[node]), kinetic(&|node| end.velocity[node]));
            // A force that has just been switched on gives speed before it has done any work.
            let newest =
                if dot(&end.displacement, &end.displacement) == 0.0 { after } else { before };
            let jolt = kinetic(&|node| {
                let jump =
                    (before[node] - audit.forces[node]).abs() + (newest[node] - before[node]).abs();
                step.dt / nodes.masses()[node] * nodes.free_part(node, jump)
            });
            let Ledger { created, peak } = &mut audit.ledgers[piece.nodes[0]];
            *peak = peak.max((at_start - *created).max(0.0) + jolt);

            // The first is exact for springs. But a damper that overshoots seems by it to do work,
            // which its power never does.
            let by_distance =
                0.5 * (dot(before, &end.displacement) + dot(after, &end.displacement));
            let by_power =
                0.5 * step.dt * (dot(before, &step.velocity) + dot(after, &end.velocity));
            let work = if by_distance - by_power > *peak { by_power } else { by_distance };
            *created += if end.acceleration.is_some() {
                // The work of the implicit forces is real, and backward Euler loses `|Δv|²_M / 2`.
                dot(before, &end.displacement)
                    - kinetic(&|node| end.velocity[node] - step.velocity[node])
                    - work
            } else {
                at_end - at_start - work
            };
            *peak = peak.max(at_end - *created);
            passes &= at_end.is_finite() && at_end <= BLOWN_UP * *peak;
        }
        audit.duration += step.dt;
        audit.forces.copy_from_slice(&after[..nodes.len()]);
        passes
    }

    fn blew_up(&self, dt: f64, stable_dt: f64) -> Setback {
        Error::BlewUp { integrator: self.settings.integrator, time: self.state.time, dt, stable_dt }
            .into()
    }

    /// A step that is stable for the stiffness and damping at `displacement`.
    fn stable_step(&self, dt: f64, displacement: &DofVector) -> Result<f64, Error> {
        let (frequency, decay) = self.fastest_rates(dt, displacement)?;
        let within = |limit: f64| MARGIN * limit / (frequency + decay);
        // Two schemes feed every vibration, so the best to ask is that its energy at most doubles.
        let duration = self.state.audit.duration.max(dt);
        Ok(match self.settings.integrator {
            Integrator::ExplicitEuler => within(2.0).min(LN_2 / (frequency.powi(2) * duration)),
            Integrator::ExplicitMidpoint => {
                within(2.0).min((4.0 * LN_2 / (frequency.powi(4) * duration)).cbrt())
            }
            Integrator::Rk4 => within(2.6),
            _ => within(2.0),
        })
    }

    /// Gershgorin's bounds, in 1/s, on the frequencies and rates of decay of the explicit terms.
    fn fastest_rates(&self, dt: f64, displacement: &DofVector) -> Result<(f64, f64), Error> {
        let nodes = &*self.nodes;
        let terms = self.terms.iter().zip(self.explicit_terms()).filter(|&(_, explicit)| explicit);
        let terms: Vec<&dyn Term> = terms.map(|(term, _)| term.as_ref()).collect();
        let hessian = |rate: f64| {
            let context =
                StageContext { rate, lagged: displacement.clone(), ..StageContext::present(nodes) };
            let sum = evaluate_sum(&terms, &context.pose(nodes), Want::HESSIAN);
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
