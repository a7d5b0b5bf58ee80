//! Finds the parameters with which a scene moves as it was seen to, by least squares.

mod observations;
mod search;
mod tracks;
mod uncertainty;

use std::ops::ControlFlow;

use tautcloth_simulation::internal::errors;
use tautcloth_simulation::{Plot, Result, Vec3};

use crate::SceneFile;
pub use observations::Observations;
use search::Run;

/// The most parameters of a fit. Their uncertainties take a backward pass each, and a few more.
const MOST_PARAMETERS: usize = 100;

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
        search::search(self, self.start()?, &mut observer)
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
        if self.file.scene_for(&scene.checkpoint())?.sim.nodes().positions()
            != scene.sim.nodes().positions()
        {
            return Err(errors::not_differentiable(
                "the dressing of the scene; save that with `tautcloth dress` and make it the start, or give the cloth dress = false",
            ));
        }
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
