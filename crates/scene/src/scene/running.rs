//! A scene from one frame to the next.

use std::ops::ControlFlow;

use tautcloth_simulation::internal::Internals;
use tautcloth_simulation::{
    BadValue, Error, Iteration, Nodes, Result, Simulation, StepError, StepReport,
};

use super::Scene;

/// A time that is within this share of a frame of a whole number of them is taken for that number.
const SAME_FRAME: f64 = 1e-6;

/// # Running it
impl Scene {
    /// Computes the next frame, and reports its steps as one. After an error the scene is as it was.
    pub fn step(&mut self) -> Result<StepReport> {
        self.step_observed(|_| ControlFlow::Continue(()))
    }

    /// The same, with the `observer` of [`Simulation::step_observed`](tautcloth_simulation::Simulation::step_observed).
    pub fn step_observed(
        &mut self,
        observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<StepReport> {
        self.fit_contact_to_integrator();
        // A lone step undoes itself.
        let is_lone = self.substeps <= 1 && self.drivers.is_empty() && self.holds.is_empty();
        let before = (!is_lone).then(|| self.sim.checkpoint());
        let outcome = self.compute_frame(observer);
        match (&outcome, before) {
            (Ok(report), _) => {
                self.progress.frame += 1;
                self.progress.unconverged += usize::from(!report.converged());
                self.progress.factorisations += report.factorisations;
            }
            (Err(_), Some(before)) => self.sim.restore(&before)?,
            (Err(_), None) => {}
        }
        outcome
    }

    /// Lets so many `seconds` pass, in whole frames and then a shorter one for what is left. After an error the scene is at the
    /// last frame that it has completed. Statics takes its one frame.
    pub fn advance(&mut self, seconds: f64) -> Result<StepReport> {
        self.advance_observed(seconds, |_| ControlFlow::Continue(()))
    }

    /// The same with the `observer` of [`step_observed`](Self::step_observed). It is also shown an empty iteration between frames.
    pub fn advance_observed(
        &mut self,
        seconds: f64,
        mut observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<StepReport> {
        let (dt, frames) = (self.dt, seconds / self.dt);
        let is_sound = (0.0..=super::MAX_FRAMES as f64).contains(&frames);
        BadValue::require(is_sound, "seconds", seconds, "from zero to ten million frames")
            .map_err(|it| it.of("advance"))?;
        if self.is_static() {
            return self.step_observed(observer);
        }
        let (count, mut whole) = ((frames + SAME_FRAME).floor(), StepReport::default());
        let rest = (frames - count > SAME_FRAME || (count == 0.0 && seconds > 0.0))
            .then_some(seconds - count * dt);
        for length in std::iter::repeat_n(dt, count as usize).chain(rest) {
            if observer(&Iteration::default()).is_break() {
                return Err(StepError::Cancelled.into());
            }
            let outcome = self.set_dt(length).and_then(|()| self.step_observed(&mut observer));
            self.dt = dt;
            // The iterations of all frames together would have no bound.
            whole.trace.clear();
            whole.append(outcome?);
        }
        Ok(whole)
    }

    /// Gives the error of a scene that cannot start. It begins the next frame, which makes every check, and takes
    /// that back after one Newton iteration.
    pub(crate) fn check_start(&mut self) -> Result<()> {
        if self.is_finished() {
            return Ok(());
        }
        let before = self.checkpoint();
        let outcome = match self.step_observed(|_| ControlFlow::Break(())) {
            Ok(_) => self.restore(&before),
            Err(Error::Step(StepError::Cancelled)) => Ok(()),
            Err(error) => Err(error),
        };
        // The report of the first frame is to have all of its work.
        self.sim.drop_plan();
        outcome
    }

    fn compute_frame(
        &mut self,
        mut observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<StepReport> {
        let (dt, mut whole) = (self.dt / self.substeps.max(1) as f64, StepReport::default());
        let Self { sim, holds, drivers, folds, fold, timeline, substeps, .. } = self;
        let drive = |sim: &mut Simulation, time: f64| {
            let now = sim.time();
            holds.drive(sim, [now, time])?;
            sim.set_loads(time)?;
            drivers.iter().try_for_each(|driver| driver(sim, time))?;
            for ((creases, angles), fraction) in folds.iter().filter_map(|it| Some((it, (*fold)?)))
            {
                let creases = sim.term_mut(*creases)?.iter_mut();
                creases
                    .zip(angles)
                    .for_each(|(crease, angle)| crease.set_rest_angle(fraction * angle));
            }
            Ok(())
        };
        if *substeps == 0 {
            drive(sim, sim.time())?;
            return sim.find_equilibrium_observed(observer);
        }
        for _ in 0..*substeps {
            whole.append(sim.follow_keys(timeline, dt, &mut observer, drive)?);
        }
        Ok(whole)
    }

    /// Its nodes, with the velocities of those that are fixed and moved too.
    pub(crate) fn nodes_in_motion(&self) -> Result<Nodes> {
        self.holds.in_motion(&self.sim, self.dt / self.substeps.max(1) as f64)
    }

    /// The number of the present frame. The start is 0.
    pub fn frame(&self) -> usize {
        self.progress.frame
    }

    /// Whether it has reached its last frame.
    pub fn is_finished(&self) -> bool {
        self.progress.frame >= self.frames
    }

    /// Whether every step so far has met the tolerances.
    pub fn converged(&self) -> bool {
        self.progress.unconverged == 0
    }

    /// The factorisations of all frames so far, those of failed attempts included.
    pub fn factorisations(&self) -> usize {
        self.progress.factorisations
    }
}
