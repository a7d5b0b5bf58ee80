//! The implicit integrators. Each stage of each is `x = x̂ + h v`, `v = v̂ + h a(x, v)`, which is the
//! minimum of `|x - x̂ - h v̂|²_M / (2 h²) + U(x)`. They differ only in `h`, `x̂` and `v̂`.

use std::f64::consts::SQRT_2;

use tautcloth_core::{DofVector, Nodes, Rigidity, StageContext};

use super::{Motion, Step, combine};
use crate::Settings;
use crate::inertia::Inertia;
use crate::newton::Goal;
use crate::stage::Problem;
use crate::sums::energy;
use crate::work::{Setback, Work};

/// BDF2 is unstable if steps keep growing by more than `1 + √2`.
const MOST_GROWTH: f64 = 2.0;

/// The share of a step that TR-BDF2's first stage covers. It gives both stages the same `h`.
const TRAPEZOID: f64 = 2.0 - SQRT_2;

/// The share of the kinetic energy that impacts may return in a stage that is too long to follow them.
const MOST_REBOUND: f64 = 0.1;

/// One stage.
pub(crate) struct Implicit {
    h: f64,
    /// `x̂`, from the start of the step.
    origin: DofVector,
    /// `v̂`.
    coast: DofVector,
    differenced: bool,
    rigidity: Rigidity,
}

impl Implicit {
    pub fn backward_euler(nodes: &Nodes, step: &Step) -> Self {
        Self {
            differenced: true,
            ..Self::new(step.dt, DofVector::zeros(nodes), step.velocity.clone())
        }
    }

    fn new(h: f64, origin: DofVector, coast: DofVector) -> Self {
        Self { h, origin, coast, differenced: false, rigidity: Rigidity::AtStage }
    }

    /// The stage at `fraction` of `step`.
    pub fn problem(
        &self,
        nodes: &Nodes,
        settings: &Settings,
        step: &Step,
        fraction: f64,
    ) -> Problem {
        let Self { h, differenced, rigidity, .. } = *self;
        let context = step.context(nodes, fraction, &combine([(-1.0 / h, &self.origin)]));
        let context = StageContext { rate: 1.0 / h, differenced, rigidity, ..context };
        let stage = step.stage(fraction);
        let rigid_stage = if rigidity == Rigidity::AtDouble { step.stage(1.0) } else { stage };
        let stiffness = nodes.masses().iter().map(|mass| mass / (h * h)).collect();
        let aim = combine([(1.0, &self.origin), (h, &self.coast)]);
        let inertia = Inertia { aim, ..Inertia::new(nodes, stiffness) };
        Problem { stage, rigid_stage, context, inertia, goal: Goal::of_step(settings, stage.dt, h) }
    }

    fn motion(&self, displacement: DofVector) -> Motion {
        let mut velocity = combine([(1.0, &displacement), (-1.0, &self.origin)]);
        velocity.iter_mut().for_each(|velocity| *velocity /= self.h);
        let acceleration = combine([(1.0 / self.h, &velocity), (-1.0 / self.h, &self.coast)]);
        Motion { displacement, velocity, acceleration: Some(acceleration) }
    }
}

impl Work<'_> {
    pub(super) fn backward_euler(&mut self, step: &Step) -> Result<Motion, Setback> {
        self.solve(step, 1.0, &Implicit::backward_euler(self.nodes, step), None)
    }

    /// The parabola through the last two states and the new one, for steps of any ratio.
    pub(super) fn bdf2(&mut self, step: &Step) -> Result<Motion, Setback> {
        let Some(last) = step.last.as_ref().filter(|last| step.dt <= MOST_GROWTH * last.dt) else {
            return self.backward_euler(step);
        };
        let ratio = step.dt / last.dt;
        let carry = ratio * ratio / (1.0 + 2.0 * ratio);
        let stage = Implicit::new(
            step.dt * (1.0 + ratio) / (1.0 + 2.0 * ratio),
            combine([(carry, &last.displacement)]),
            combine([(1.0, &step.velocity), (carry, &last.kick)]),
        );
        self.unless_it_rebounds(step, |work| work.solve_calm(step, 1.0, &stage, None))
    }

    /// Half a backward Euler step, and as far again. No search vets that second half, so where it
    /// would pass a limit, TR-BDF2 takes the step instead.
    pub(super) fn implicit_midpoint(&mut self, step: &Step) -> Result<Motion, Setback> {
        let half =
            Implicit::new(0.5 * step.dt, DofVector::zeros(self.nodes), step.velocity.clone());
        let middle =
            self.solve(step, 0.5, &Implicit { rigidity: Rigidity::AtDouble, ..half }, None)?;
        let displacement = combine([(2.0, &middle.displacement)]);
        let velocity = combine([(2.0, &middle.velocity), (-1.0, &step.velocity)]);
        let (end, context) =
            (step.stage(1.0), step.moved(self.nodes, 1.0, [&displacement, &velocity]));
        let pose = context.pose(self.nodes);
        let mut limited = self.terms.iter().filter(|term| term.has_barrier());
        if self.require_clear_path(&displacement).is_err()
            || limited.any(|term| energy(term.as_ref(), &pose).is_err())
        {
            self.log.fallbacks += 1;
            return self.tr_bdf2(step);
        }
        self.terms.iter_mut().for_each(|term| term.begin(&end, &pose));
        Ok(Motion { displacement, velocity, acceleration: None })
    }

    /// The trapezoidal rule over part of the step, and BDF2 over the rest.
    pub(super) fn tr_bdf2(&mut self, step: &Step) -> Result<Motion, Setback> {
        self.unless_it_rebounds(step, |work| work.both_stages(step))
    }

    fn both_stages(&mut self, step: &Step) -> Result<Option<Motion>, Setback> {
        // The last stage's acceleration is free of the noise that stiffness puts in the forces.
        let acceleration = match step.last.as_ref().and_then(|last| last.acceleration.clone()) {
            Some(known) => known,
            None => {
                let (still, every) = (DofVector::zeros(self.nodes), vec![true; self.terms.len()]);
                let forces = self.forces_of(&every, step, 0.0, [&still, &step.velocity])?;
                self.over_masses(&forces)
            }
        };
        let (h, velocity) = (0.5 * TRAPEZOID * step.dt, &step.velocity);
        let kicked = combine([(1.0, velocity), (h, &acceleration)]);
        // The acceleration may be that of an impact which is over.
        if self.rebounds(step, 0.0, [&DofVector::zeros(self.nodes), &kicked], h) {
            return Ok(None);
        }
        let first = Implicit::new(h, combine([(h, velocity)]), kicked);
        let Some(middle) = self.solve_calm(step, TRAPEZOID, &first, None)? else { return Ok(None) };
        let reach = 1.0 / (TRAPEZOID * (2.0 - TRAPEZOID));
        let second = Implicit::new(
            h,
            combine([(reach, &middle.displacement)]),
            combine([(1.0 - reach, velocity), (reach, &middle.velocity)]),
        );
        self.solve_calm(step, 1.0, &second, Some((TRAPEZOID, middle.displacement)))
    }

    /// A second-order scheme extrapolates through an impact that it does not resolve, and can return twice
    /// the energy. Backward Euler takes a step of which it has no answer for that reason.
    fn unless_it_rebounds(
        &mut self,
        step: &Step,
        scheme: impl FnOnce(&mut Self) -> Result<Option<Motion>, Setback>,
    ) -> Result<Motion, Setback> {
        let before = self.roves().then(|| self.save());
        if let Some(motion) = scheme(self)? {
            return Ok(motion);
        }
        before.into_iter().for_each(|saved| self.restore(saved));
        self.log.fallbacks += 1;
        self.backward_euler(step)
    }

    /// Solves a stage, and has no answer if that holds such an impact.
    fn solve_calm(
        &mut self,
        step: &Step,
        fraction: f64,
        stage: &Implicit,
        before: Option<(f64, DofVector)>,
    ) -> Result<Option<Motion>, Setback> {
        let motion = self.solve(step, fraction, stage, before)?;
        let rebounds =
            self.rebounds(step, fraction, [&motion.displacement, &motion.velocity], stage.h);
        Ok((!rebounds).then_some(motion))
    }

    /// Whether the last forces of contact, acting for `h` on this motion, would do too much work.
    fn rebounds(&mut self, step: &Step, fraction: f64, motion: [&DofVector; 2], h: f64) -> bool {
        self.roves() && {
            let context = step.moved(self.nodes, fraction, motion);
            let (pose, terms) = (context.pose(self.nodes), self.terms.iter_mut());
            let work = terms.filter_map(|term| Some(term.roving()?.rebound(&pose, h)));
            work.sum::<f64>() > MOST_REBOUND * self.nodes.kinetic_energy()
        }
    }

    /// Backward Euler under the constant `forces` of the explicit terms.
    pub(super) fn imex(&mut self, step: &Step, forces: &DofVector) -> Result<Motion, Setback> {
        self.solve_pushed(step, forces, Rigidity::AtStage)
    }

    pub(super) fn solve_pushed(
        &mut self,
        step: &Step,
        forces: &DofVector,
        rigidity: Rigidity,
    ) -> Result<Motion, Setback> {
        let stage = Implicit { rigidity, ..Implicit::backward_euler(self.nodes, step) };
        let mut problem = stage.problem(self.nodes, self.settings, step, 1.0);
        problem.inertia.push.copy_from_slice(forces);
        let mut displacement = DofVector::zeros(self.nodes);
        self.solve_stage(problem, &self.explicit_terms(), &mut displacement)?;
        Ok(stage.motion(displacement))
    }

    /// Solves a stage that holds at `fraction` of the step, from the fraction and the displacement of the stage `before`,
    /// or from the start.
    fn solve(
        &mut self,
        step: &Step,
        fraction: f64,
        stage: &Implicit,
        before: Option<(f64, DofVector)>,
    ) -> Result<Motion, Setback> {
        let problem = stage.problem(self.nodes, self.settings, step, fraction);
        let (reached, mut displacement) =
            before.unwrap_or_else(|| (0.0, DofVector::zeros(self.nodes)));
        if self.roves() {
            step.hold_back(fraction - reached, &mut displacement);
        }
        self.solve_stage(problem, &[], &mut displacement)?;
        Ok(stage.motion(displacement))
    }
}
