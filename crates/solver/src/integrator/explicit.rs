//! The explicit integrators. Each is given the forces at the start of the step.

use tautcloth_core::{DofVector, Rigidity, Vec3};

use super::{Motion, Step, combine};
use crate::Error;
use crate::report::timed;
use crate::sums::for_each_force;
use crate::work::{Setback, Work};

impl Work<'_> {
    pub(super) fn explicit_euler(
        &mut self,
        step: &Step,
        forces: &DofVector,
    ) -> Result<Motion, Setback> {
        self.runge_kutta(step, forces, &[(0.0, 1.0)])
    }

    pub(super) fn explicit_midpoint(
        &mut self,
        step: &Step,
        forces: &DofVector,
    ) -> Result<Motion, Setback> {
        self.runge_kutta(step, forces, &[(0.0, 0.0), (0.5, 1.0)])
    }

    pub(super) fn rk4(&mut self, step: &Step, forces: &DofVector) -> Result<Motion, Setback> {
        let stages = [(0.0, 1.0 / 6.0), (0.5, 1.0 / 3.0), (0.5, 1.0 / 3.0), (1.0, 1.0 / 6.0)];
        self.runge_kutta(step, forces, &stages)
    }

    /// A kick and then a drift. Rigid laws act along their Jacobians at the start, as in SHAKE,
    /// which keeps the step symplectic.
    pub(super) fn symplectic_euler(
        &mut self,
        step: &Step,
        forces: &DofVector,
    ) -> Result<Motion, Setback> {
        let velocity = combine([(1.0, &step.velocity), (step.dt, &self.accelerations(forces)?)]);
        if self.terms.iter().any(|term| term.is_rigid()) {
            return self.solve_pushed(step, forces, Rigidity::FromStart);
        }
        Ok(Motion { displacement: combine([(step.dt, &velocity)]), velocity, acceleration: None })
    }

    /// Dampers at the end of the step see Euler's velocity, which keeps the second order.
    pub(super) fn verlet(&mut self, step: &Step, forces: &DofVector) -> Result<Motion, Setback> {
        let (dt, before) = (step.dt, self.accelerations(forces)?);
        let displacement = combine([(dt, &step.velocity), (0.5 * dt * dt, &before)]);
        let guess = combine([(1.0, &step.velocity), (dt, &before)]);
        let forces = self.explicit_forces(step, 1.0, [&displacement, &guess])?;
        let after = self.accelerations(&forces)?;
        let velocity = combine([(1.0, &step.velocity), (0.5 * dt, &before), (0.5 * dt, &after)]);
        Ok(Motion { displacement, velocity, acceleration: None })
    }

    /// Each stage is a fraction of the step, reached along the slopes of the stage before, and a
    /// weight in the result.
    fn runge_kutta(
        &mut self,
        step: &Step,
        forces: &DofVector,
        stages: &[(f64, f64)],
    ) -> Result<Motion, Setback> {
        let (mut velocity, mut acceleration) = (step.velocity.clone(), self.accelerations(forces)?);
        let displacement = DofVector::zeros(self.nodes);
        let mut end = Motion { displacement, velocity: velocity.clone(), acceleration: None };
        for &(fraction, weight) in stages {
            if fraction > 0.0 {
                let displacement = combine([(fraction * step.dt, &velocity)]);
                velocity = combine([(1.0, &step.velocity), (fraction * step.dt, &acceleration)]);
                let forces = self.explicit_forces(step, fraction, [&displacement, &velocity])?;
                acceleration = self.accelerations(&forces)?;
            }
            end.displacement.axpby(1.0, weight * step.dt, &velocity);
            end.velocity.axpby(1.0, weight * step.dt, &acceleration);
        }
        Ok(end)
    }

    pub(super) fn explicit_forces(
        &mut self,
        step: &Step,
        fraction: f64,
        state: [&DofVector; 2],
    ) -> Result<DofVector, Error> {
        self.forces_of(&self.explicit_terms(), step, fraction, state)
    }

    /// The forces of the `chosen` terms on the nodes, fixed or free, at `fraction` of the step.
    pub(super) fn forces_of(
        &mut self,
        chosen: &[bool],
        step: &Step,
        fraction: f64,
        state: [&DofVector; 2],
    ) -> Result<DofVector, Error> {
        let (stage, context) = (step.stage(fraction), step.moved(self.nodes, fraction, state));
        let (pose, mut forces) = (context.pose(self.nodes), DofVector::zeros(self.nodes));
        for (term, _) in self.terms.iter_mut().zip(chosen).filter(|&(_, &chosen)| chosen) {
            term.begin(&stage, &pose);
            term.refresh(&stage, &pose);
            tautcloth_core::validate(term.as_ref(), self.nodes)?;
            let add = |node: usize, force| forces[node] += force;
            timed(&mut self.log.timings.assembly, || for_each_force(term.as_ref(), &pose, add))?;
        }
        Ok(forces)
    }

    /// Each node's free force over its mass, or zero if it has none.
    pub(super) fn over_masses(&self, forces: &DofVector) -> DofVector {
        DofVector::from_fn(self.nodes, |node| match self.nodes.masses()[node] {
            0.0 => Vec3::zeros(),
            mass => self.nodes.free_part(node, forces[node]) / mass,
        })
    }

    fn accelerations(&self, forces: &DofVector) -> Result<DofVector, Error> {
        let is_pushed = |node: usize| self.nodes.free_part(node, forces[node]) != Vec3::zeros();
        let mut massless = (0..self.nodes.len()).filter(|&node| self.nodes.masses()[node] == 0.0);
        if let Some(node) = massless.find(|&node| is_pushed(node)) {
            let subject = format!("node {node}, which has a force on it and no mass");
            return Err(Error::Unsupported { integrator: self.settings.integrator, subject });
        }
        Ok(self.over_masses(forces))
    }
}
