//! Finds the parameters with which a scene moves as it was seen to, by least squares.
//!
//! The optimiser is Kraft's SLSQP (1988), which with bounds alone is a quasi-Newton method. Its gradients come from the adjoint.

mod observations;
mod tracks;
mod uncertainty;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use tautcloth_simulation::internal::errors;
use tautcloth_simulation::{Error, Plot, Result, StepError, Vec3};

use crate::{SceneFile, Tape};
pub use observations::Observations;

/// The most parameters of a fit. Their uncertainties take a backward pass each, and a few more.
const MOST_PARAMETERS: usize = 100;

/// The fit has converged when a step moves no parameter by more than this: as a share of its value, or of its range if that has a zero.
const SETTLED: f64 = 1e-3;

/// The parameters of a scene to vary, and what was seen of it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Fit {
    file: SceneFile,
    seen: Observations,
    ranges: Vec<Range>,
    most_runs: usize,
}

/// A parameter with its bounds. One that must be positive is varied by its logarithm.
#[derive(Clone, Debug)]
struct Range {
    path: String,
    low: f64,
    high: f64,
}

/// One run of a [`Fit`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// The value of each parameter.
    pub values: Vec<f64>,
    /// The root mean square of the residuals of all coordinates that were seen, in m. It is infinite if the run failed.
    pub residual: f64,
}

/// The outcome of a [`Fit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The scene with the best values.
    pub file: SceneFile,
    /// Those values, in the order in which they were given.
    pub parameters: Vec<FittedParameter>,
    /// Their [residual](Trial::residual), in m.
    pub residual: f64,
    /// The same for each frame in which anything was seen, after its number.
    pub residuals: Vec<(usize, f64)>,
    /// Every run, in order.
    pub trials: Vec<Trial>,
    /// Whether the values settled within the runs that were allowed.
    pub converged: bool,
}

/// What a [`Fit`] has found for one parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FittedParameter {
    /// Its path.
    pub path: String,
    /// The best value.
    pub value: f64,
    /// A rough standard error of that, if the residuals are independent noise and the other parameters are fitted too.
    pub uncertainty: f64,
    /// Whether the data fix it: within 20% of its value, or if its range has a zero, within a tenth of that range.
    pub is_determined: bool,
    /// Whether it has ended on a bound.
    pub is_at_bound: bool,
}

impl Fit {
    /// A fit of the scene of a `file` to what was `seen`, with nothing to vary yet.
    pub fn new(file: SceneFile, seen: Observations) -> Self {
        Self { file, seen, ranges: Vec::new(), most_runs: 40 }
    }

    /// Varies the number at a `path` between two bounds. It starts from its value in the scene.
    pub fn vary(mut self, path: &str, low: f64, high: f64) -> Self {
        self.ranges.push(Range { path: path.into(), low, high });
        self
    }

    /// Sets the most runs, each with its backward pass. The default is 40.
    pub fn most_runs(self, most_runs: usize) -> Self {
        Self { most_runs, ..self }
    }

    /// Finds the best values.
    pub fn run(&self) -> Result<Fitted> {
        self.run_observed(|_| ControlFlow::Continue(()))
    }

    /// The same, showing an `observer` the trials so far after each run, and now and then within one. If that returns `Break`, the
    /// fit ends with the best so far, and with no uncertainties.
    pub fn run_observed(
        &self,
        mut observer: impl FnMut(&[Trial]) -> ControlFlow<()>,
    ) -> Result<Fitted> {
        let (start, bounds) = (
            self.start()?,
            Vec::from_iter(self.ranges.iter().map(|it| (it.place(it.low), it.place(it.high)))),
        );
        let search = RefCell::new(Search {
            fit: self,
            observer: &mut observer,
            trials: Vec::new(),
            runs: [None, None],
            stop: None,
        });
        let objective = |places: &[f64], gradient: Option<&mut [f64]>, _: &mut ()| {
            search.borrow_mut().objective(places, gradient)
        };
        let settled =
            slsqp::StopTols { xtol_abs: vec![SETTLED; start.len()], ..Default::default() };
        // It may ask for one point twice, the second time with the gradient.
        let calls = 3 * self.most_runs.clamp(1, 100_000);
        _ = slsqp::minimize(objective, &start, &bounds, &[objective; 0], (), calls, Some(settled));
        search.into_inner().finish()
    }

    /// Checks the fit, and returns the place of each parameter in the scene.
    fn start(&self) -> Result<Vec<f64>> {
        if !(1..=MOST_PARAMETERS).contains(&self.ranges.len()) {
            return Err(errors::loss(format!(
                "it has {} parameters to vary; give from 1 to {MOST_PARAMETERS}",
                self.ranges.len()
            )));
        } else if self.seen.frames() == 0 || self.seen.coordinates() == 0 {
            return Err(errors::loss(
                "nothing was seen after the start; give positions in later frames".into(),
            ));
        }
        let scene = self.file.scene()?;
        let place = |(index, range @ Range { path, low, high }): (usize, &Range)| {
            let value = self.file.number_at(path, &scene)?;
            let problem = match () {
                () if self.ranges[..index].iter().any(|it| it.path == *path) => {
                    "it is given twice; give it once".into()
                }
                () if !(low < high && (high - low).is_finite()) => {
                    format!("its bounds are {low} and {high}; give finite ones, the lower first")
                }
                () if !(low..=high).contains(&&value) => format!(
                    "it starts at {value}, outside its bounds {low} and {high}; widen those, or set it in the scene"
                ),
                () => return Ok(range.place(value)),
            };
            Err(errors::parameter(path, problem))
        };
        self.ranges.iter().enumerate().map(place).collect()
    }

    /// The derivative by each parameter's place of the residuals of a `run`, times some `weights`.
    fn slopes(
        &self,
        run: &Run,
        weights: &[Vec3],
        observer: impl FnMut() -> ControlFlow<()>,
    ) -> Result<Vec<f64>> {
        let slopes = self.seen.slopes(run.tape.start(), weights);
        let gradient =
            run.tape.gradient_observed(&slopes, self.ranges.iter().map(|it| &it.path), observer)?;
        Ok(self
            .ranges
            .iter()
            .zip(&run.places)
            .map(|(it, &place)| gradient[&it.path][0] * it.rate(place))
            .collect())
    }
}

impl Range {
    /// The optimiser's coordinate for a `value`.
    fn place(&self, value: f64) -> f64 {
        if self.low > 0.0 { value.ln() } else { value / (self.high - self.low) }
    }

    fn value(&self, place: f64) -> f64 {
        if self.low > 0.0 { place.exp() } else { place * (self.high - self.low) }
            .clamp(self.low, self.high)
    }

    /// The derivative of the value by the `place`.
    fn rate(&self, place: f64) -> f64 {
        if self.low > 0.0 { place.exp() } else { self.high - self.low }
    }
}

struct Run {
    places: Vec<f64>,
    file: SceneFile,
    tape: Tape,
    residuals: Vec<Vec3>,
    /// The sum of their squares, in m².
    squares: f64,
}

struct Search<'a> {
    fit: &'a Fit,
    observer: &'a mut dyn FnMut(&[Trial]) -> ControlFlow<()>,
    trials: Vec<Trial>,
    /// The best run, and the last if that is another.
    runs: [Option<Run>; 2],
    /// Why the search has ended early: by an error, or else since it has no runs left.
    stop: Option<Option<Error>>,
}

impl Search<'_> {
    /// The logarithm of the residual, whose slopes are of order 1 however large the scene is. Once the search is over it is flat.
    fn objective(&mut self, places: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
        gradient.iter_mut().for_each(|gradient| gradient.fill(0.0));
        let outcome = if self.stop.is_none() { self.evaluate(places, gradient) } else { Ok(None) };
        let value =
            outcome.unwrap_or_else(|error| self.stop.insert(Some(error)).as_ref().and(None));
        value.unwrap_or_else(|| {
            self.runs[0].as_ref().map_or(0.0, |best| 0.5 * best.squares.ln() + 10.0)
        })
    }

    /// There is no value where the run fails.
    fn evaluate(&mut self, places: &[f64], gradient: Option<&mut [f64]>) -> Result<Option<f64>> {
        if !self.runs.iter().flatten().any(|run| run.places == places) {
            if self.trials.len() >= self.fit.most_runs.max(1) {
                self.stop = Some(None);
                return Ok(None);
            }
            self.try_out(places)?;
        }
        let Some(run) = self.runs.iter().flatten().find(|run| run.places == places) else {
            return Ok(None);
        };
        if let Some(gradient) = gradient {
            let weights =
                Vec::from_iter(run.residuals.iter().map(|residual| residual / run.squares));
            gradient.copy_from_slice(
                &self.fit.slopes(run, &weights, || (self.observer)(&self.trials))?,
            );
        }
        Ok(Some(0.5 * run.squares.ln()))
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
        self.trials.push(Trial { values, residual });
        (self.observer)(&self.trials).is_continue().then_some(()).ok_or(StepError::Cancelled.into())
    }

    fn finish(self) -> Result<Fitted> {
        let Self { fit, observer, trials, runs: [best, _], stop } = self;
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

impl Fitted {
    /// The residual of each run, and the best so far.
    pub fn loss_plot(&self) -> Plot {
        let runs = (1..).zip(&self.trials).filter(|it| it.1.residual.is_finite());
        let runs = runs.map(|(run, trial)| [f64::from(run), (1e3 * trial.residual).max(1e-12)]);
        let best = runs.clone().scan(f64::INFINITY, |best, [run, residual]| {
            *best = best.min(residual);
            Some([run, *best])
        });
        Plot::new("Loss", "run", "root mean square residual (mm)")
            .log_y()
            .marks("each run", runs)
            .curve("best so far", best)
    }

    /// The residual of the best run in each frame.
    pub fn residual_plot(&self) -> Plot {
        let frames = self.residuals.iter().map(|&(frame, residual)| [frame as f64, 1e3 * residual]);
        Plot::new("Residual", "frame", "root mean square residual (mm)").curve("fitted", frames)
    }
}
