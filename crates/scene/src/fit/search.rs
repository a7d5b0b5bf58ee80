//! The search of a fit, by Kraft's SLSQP (1988), which with bounds alone is a quasi-Newton method.
//!
//! Far from the answer a motion may be chaotic, and its gradient so steep that no step gains what that promises. The optimiser
//! is then started again: from a better point that its line search has passed, or else from one that a long step in one parameter finds.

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

/// A step is misled if the gradient promised to gain over this share of the residual, and the run changed that by under this share
/// of the promise. So many of those in a row end the optimiser.
const MISLED: f64 = 0.2;
const MOST_MISLED: usize = 2;

/// A start again must have a sum of squares that is under this share of the last one's.
const BETTER: f64 = 0.8;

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
    /// The factor on the objective, once the first gradient after a start has set that.
    factor: Option<f64>,
    /// The places of the best run with a gradient, the length of its residual, and the gradient of that.
    tangent: Option<(Vec<f64>, f64, Vec<f64>)>,
    /// The length of the residual before each of the last steps, if all of those were misled.
    misled: Vec<f64>,
    /// Why the search has ended early: by an error, or else since it has no runs left or no way on.
    stop: Option<Option<Error>>,
}

/// Finds the best places of the parameters of a `fit`, from a `start`.
pub(super) fn search(fit: &Fit, mut start: Vec<f64>, observer: Observer) -> Result<Fitted> {
    let bounds = Vec::from_iter(fit.ranges.iter().map(|it| (it.place(it.low), it.place(it.high))));
    let search = RefCell::new(Search {
        fit,
        observer,
        trials: Vec::new(),
        runs: [None, None],
        factor: None,
        tangent: None,
        misled: Vec::new(),
        stop: None,
    });
    let objective = |places: &[f64], gradient: Option<&mut [f64]>, _: &mut ()| {
        search.borrow_mut().objective(places, gradient)
    };
    // It may ask for one point twice, the second time with the gradient.
    let calls = 3 * fit.most_runs.clamp(1, 100_000);
    for _ in 0..calls {
        let settled =
            slsqp::StopTols { xtol_abs: vec![SETTLED; bounds.len()], ..Default::default() };
        _ = slsqp::minimize(objective, &start, &bounds, &[objective; 0], (), calls, Some(settled));
        let search = &mut *search.borrow_mut();
        if search.stop.is_some() || search.misled.len() < MOST_MISLED {
            break;
        }
        match search.start_again(&bounds) {
            Ok(Some(places)) => start = places,
            outcome => search.stop = Some(outcome.err()),
        }
    }
    search.into_inner().finish()
}

impl Search<'_> {
    /// The length of the residual, times the factor. Where there is no run it is high and flat, which also ends the optimiser.
    fn objective(&mut self, places: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
        gradient.iter_mut().for_each(|gradient| gradient.fill(0.0));
        let outcome = if self.stop.is_some() || self.misled.len() == MOST_MISLED {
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
        let is_new = !self.runs.iter().flatten().any(|run| run.places == places);
        if is_new {
            self.try_out(places)?;
        }
        let Some(run) = self.runs.iter().flatten().find(|run| run.places == places) else {
            return Ok(None);
        };
        let length = run.squares.sqrt();
        if let Some((base, before, slopes)) = self.tangent.as_ref().filter(|_| is_new) {
            let promise: f64 = base
                .iter()
                .zip(places)
                .zip(slopes)
                .map(|((from, to), slope)| (from - to) * slope)
                .sum();
            let is_misled = promise > MISLED * before && (length - before).abs() < MISLED * promise;
            if is_misled { self.misled.push(*before) } else { self.misled.clear() }
        }
        if let Some(gradient) = gradient {
            let weights = Vec::from_iter(run.residuals.iter().map(|residual| residual / length));
            let slopes = self.fit.slopes(run, &weights, || (self.observer)(&self.trials))?;
            let steepness = slopes.iter().fold(0.0, |length: f64, slope| length.hypot(*slope));
            let factor = *self.factor.get_or_insert(FIRST_STEP / steepness.max(SETTLED * length));
            gradient.iter_mut().zip(&slopes).for_each(|(own, slope)| *own = factor * slope);
            if self.tangent.as_ref().is_none_or(|(_, before, _)| length < *before) {
                self.tangent = Some((places.into(), length, slopes));
            }
        }
        Ok(Some(length))
    }

    /// A place that is clearly better than where the misled steps began, if one can be found.
    fn start_again(&mut self, bounds: &[(f64, f64)]) -> Result<Option<Vec<f64>>> {
        let Some(((base, ..), &length)) = self.tangent.take().zip(self.misled.first()) else {
            return Ok(None);
        };
        (self.factor, self.misled) = (None, Vec::new());
        let better = |this: &Self| {
            Some(
                this.runs[0]
                    .as_ref()
                    .filter(|best| best.squares < BETTER * length * length)?
                    .places
                    .clone(),
            )
        };
        for (index, step) in
            (0..base.len()).flat_map(|index| [(index, -FIRST_STEP), (index, FIRST_STEP)])
        {
            let mut places = base.clone();
            places[index] = (base[index] + step).clamp(bounds[index].0, bounds[index].1);
            if better(self).is_none() && places != base {
                self.try_out(&places)?;
            }
        }
        Ok(better(self))
    }

    /// Makes a run, if any is left. One that cannot be solved is only a bad trial, unless it is the first.
    fn try_out(&mut self, places: &[f64]) -> Result<()> {
        let Fit { file, seen, ranges, most_runs } = self.fit;
        if self.trials.len() >= (*most_runs).max(1) {
            self.stop = Some(None);
            return Ok(());
        }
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
