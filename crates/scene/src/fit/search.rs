//! The search of a fit, by Kraft's SLSQP (1988), which with bounds alone is a quasi-Newton method.
//!
//! Far from the answer a motion may be chaotic, and its gradient so steep that no step gains what that promises. The line search
//! then goes back past better points, so the optimiser is started again from the best of those.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use tautcloth_simulation::{Error, Result, StepError, Vec3};

use super::{Fit, Fitted, FittedParameter, Range, Trial, uncertainty};
use crate::{SceneFile, Tape};

/// The fit has converged when a step moves no parameter by more than this: as a share of its value, or of its range if that has a zero.
const SETTLED: f64 = 1e-3;

/// The length of the first step after a start, in the same measure.
const FIRST_STEP: f64 = 1.0;

/// The optimiser has left its best point behind when so many runs in a row were worse, and the last was so far from it.
const MOST_IDLE: usize = 2;
const ASTRAY: f64 = 0.2;

pub(super) struct Run {
    pub places: Vec<f64>,
    file: SceneFile,
    pub tape: Tape,
    pub residuals: Vec<Vec3>,
    /// The sum of their squares, in m².
    pub squares: f64,
}

type Observer<'a> = &'a mut dyn FnMut(&[Trial]) -> ControlFlow<()>;

struct Search<'a> {
    fit: &'a Fit,
    observer: Observer<'a>,
    trials: Vec<Trial>,
    /// The best run, and the last if that is another.
    runs: [Option<Run>; 2],
    /// The number of runs since the best.
    idle: usize,
    /// Where the optimiser has started, and the factor on its objective once the first gradient has set that.
    start: Vec<f64>,
    factor: Option<f64>,
    is_astray: bool,
    /// Why the search has ended early: by an error, or else since it has no runs left.
    stop: Option<Option<Error>>,
}

/// Finds the best places of the parameters of a `fit`, from a `start`.
pub(super) fn search(fit: &Fit, start: Vec<f64>, observer: Observer) -> Result<Fitted> {
    let bounds = Vec::from_iter(fit.ranges.iter().map(|it| (it.place(it.low), it.place(it.high))));
    let search = RefCell::new(Search {
        fit,
        observer,
        trials: Vec::new(),
        runs: [None, None],
        idle: 0,
        start,
        factor: None,
        is_astray: false,
        stop: None,
    });
    let objective = |places: &[f64], gradient: Option<&mut [f64]>, _: &mut ()| {
        search.borrow_mut().objective(places, gradient)
    };
    // It may ask for one point twice, the second time with the gradient.
    let calls = 3 * fit.most_runs.clamp(1, 100_000);
    for _ in 0..calls {
        let (start, settled) = (
            search.borrow().start.clone(),
            slsqp::StopTols { xtol_abs: vec![SETTLED; bounds.len()], ..Default::default() },
        );
        _ = slsqp::minimize(objective, &start, &bounds, &[objective; 0], (), calls, Some(settled));
        let search = &mut *search.borrow_mut();
        let Some(best) =
            search.runs[0].as_ref().filter(|_| search.is_astray && search.stop.is_none())
        else {
            break;
        };
        (search.start, search.factor, search.is_astray) = (best.places.clone(), None, false);
    }
    search.into_inner().finish()
}

impl Search<'_> {
    /// The length of the residual, times the factor. Where there is no run it is high and flat, which also ends the optimiser.
    fn objective(&mut self, places: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
        gradient.iter_mut().for_each(|gradient| gradient.fill(0.0));
        let outcome = if self.stop.is_some() || self.is_astray {
            Ok(None)
        } else {
            self.evaluate(places, gradient)
        };
        let length =
            outcome.unwrap_or_else(|error| self.stop.insert(Some(error)).as_ref().and(None));
        let worst = || {
            self.trials.iter().map(|it| it.residual).filter(|it| it.is_finite()).fold(0.0, f64::max)
        };
        self.factor.unwrap_or(1.0)
            * length.unwrap_or_else(|| 2.0 * worst() * (self.fit.seen.coordinates() as f64).sqrt())
    }

    /// The length of the residual, unless the run fails or is not made.
    fn evaluate(&mut self, places: &[f64], gradient: Option<&mut [f64]>) -> Result<Option<f64>> {
        if !self.runs.iter().flatten().any(|run| run.places == places) {
            let is_far = |best: &Run| {
                best.places != self.start
                    && best.places.iter().zip(places).any(|(a, b)| (a - b).abs() > ASTRAY)
            };
            self.is_astray = gradient.is_none()
                && self.idle >= MOST_IDLE
                && self.runs[0].as_ref().is_some_and(is_far);
            self.stop = (self.trials.len() >= self.fit.most_runs.max(1)).then_some(None);
            if self.is_astray || self.stop.is_some() {
                return Ok(None);
            }
            self.try_out(places)?;
        }
        let Some(run) = self.runs.iter().flatten().find(|run| run.places == places) else {
            return Ok(None);
        };
        if let Some(gradient) = gradient {
            let weights =
                Vec::from_iter(run.residuals.iter().map(|residual| residual / run.squares.sqrt()));
            let slopes = self.fit.slopes(run, &weights, || (self.observer)(&self.trials))?;
            let steepness = slopes.iter().fold(0.0, |length: f64, slope| length.hypot(*slope));
            let factor = *self
                .factor
                .get_or_insert(FIRST_STEP / steepness.max(SETTLED * run.squares.sqrt()));
            gradient.iter_mut().zip(slopes).for_each(|(own, slope)| *own = factor * slope);
        }
        Ok(Some(run.squares.sqrt()))
    }

    /// Makes a run. One that cannot be solved is only a bad trial, unless it is the first.
    fn try_out(&mut self, places: &[f64]) -> Result<()> {
        let Fit { file, seen, ranges, .. } = self.fit;
        let values =
            Vec::from_iter(ranges.iter().zip(places).map(|(range, &place)| range.value(place)));
        let file = ranges.iter().zip(&values).try_fold(file.clone(), |file, (it, value)| {
            file.set(&it.path, &format!("{value:?}"))
        })?;
        self.runs[1] = None;
        let residual = match file
            .scene()?
            .record_observed(seen.frames(), |_| (self.observer)(&self.trials))
        {
            Ok(tape) => {
                let residuals = seen.residuals(&tape)?;
                let squares =
                    residuals.iter().map(Vec3::norm_squared).sum::<f64>().max(f64::MIN_POSITIVE);
                let is_best = self.runs[0].as_ref().is_none_or(|best| squares < best.squares);
                self.runs[usize::from(!is_best)] =
                    Some(Run { places: places.into(), file, tape, residuals, squares });
                (squares / seen.coordinates() as f64).sqrt()
            }
            Err(Error::Step(error))
                if !(self.trials.is_empty() || matches!(error, StepError::Cancelled)) =>
            {
                f64::INFINITY
            }
            Err(error) => return Err(error),
        };
        self.idle = if self.runs[0].as_ref().is_some_and(|best| best.places == places) {
            0
        } else {
            self.idle + 1
        };
        self.trials.push(Trial { values, residual });
        (self.observer)(&self.trials).is_continue().then_some(()).ok_or(StepError::Cancelled.into())
    }

    fn finish(self) -> Result<Fitted> {
        let Self { fit, observer, trials, runs: [best, _], stop, .. } = self;
        let (converged, is_cancelled) =
            (stop.is_none(), |error: &Error| matches!(error, Error::Step(StepError::Cancelled)));
        let (best, errors) = match (best, stop.flatten()) {
            (Some(best), None) => {
                let errors = uncertainty::standard_errors(fit, &best, || observer(&trials));
                (best, errors)
            }
            (Some(best), Some(error)) => (best, Err(error)),
            (None, error) => return Err(error.unwrap_or(StepError::Cancelled.into())),
        };
        let errors = errors.or_else(|error| {
            if is_cancelled(&error) { Ok(vec![f64::NAN; fit.ranges.len()]) } else { Err(error) }
        })?;
        let parameter = |((range, &place), error): ((&Range, &f64), f64)| FittedParameter {
            path: range.path.clone(),
            value: range.value(place),
            uncertainty: error * range.rate(place),
            is_determined: error <= if range.low > 0.0 { 0.2 } else { 0.1 },
            is_at_bound: [range.low, range.high]
                .iter()
                .any(|&bound| (range.place(bound) - place).abs() <= SETTLED),
        };
        let mut frames = BTreeMap::<usize, [f64; 2]>::new();
        for (sighting, residual) in fit.seen.sightings.iter().zip(&best.residuals) {
            let [squares, count] = frames.entry(sighting.frame.round() as usize).or_default();
            *squares += residual.norm_squared();
            *count += sighting.position.iter().filter(|it| !it.is_nan()).count() as f64;
        }
        Ok(Fitted {
            parameters: fit.ranges.iter().zip(&best.places).zip(errors).map(parameter).collect(),
            residual: (best.squares / fit.seen.coordinates() as f64).sqrt(),
            residuals: frames
                .into_iter()
                .map(|(frame, [squares, count])| (frame, (squares / count.max(1.0)).sqrt()))
                .collect(),
            file: best.file,
            trials,
            converged,
        })
    }
}
