//! Checks the gradient of a run against central differences of whole runs.

use std::ops::ControlFlow;

use tautcloth_simulation::internal::errors;
use tautcloth_simulation::{Result, Vec3};
use tautcloth_solver::Task;

use super::variable::Direction;
use super::{Observer, Slopes, Tape, Variable};
use crate::Scene;

/// The steps that are tried, as shares of a variable's scale. A kink needs a short one, and a slight effect a long one.
const STEPS: [f64; 6] = [1e-4, 1e-3, 1e-5, 1e-2, 1e-6, 1e-7];

/// The error that passes, in a run with no contact and in one with some.
const TOLERANCE: f64 = 1e-5;
const WITH_CONTACT: f64 = 1e-2;

/// An error is measured against at least this share of the change of the loss in the run. Differences cannot resolve a slighter effect.
const NO_EFFECT: f64 = 1e-3;

/// How the derivative by one variable compares with central differences. An array is compared where it agrees least.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GradientCheck {
    /// The path or the name of the variable.
    pub name: String,
    /// The change of the loss for a move of the variable by its own size, by the adjoint method.
    pub adjoint: f64,
    /// The same by central differences.
    pub difference: f64,
    /// How far apart the two are, as a share of the largest such change of the variable.
    pub error: f64,
}

impl Scene {
    /// Checks the gradient of its next `frames` by some `variables` against central differences of whole runs, and leaves it as it is.
    ///
    /// The runs have tight tolerances and the same steps. The loss is a seeded sum over the positions and velocities of the last
    /// frame and the middle one. An error over 1e-5, or over 1% if anything touches, is [`Error::WrongGradient`](tautcloth_simulation::Error::WrongGradient).
    pub fn check_gradient(
        &self,
        frames: usize,
        variables: impl IntoIterator<Item = impl Into<Variable>>,
    ) -> Result<Vec<GradientCheck>> {
        self.check_gradient_observed(frames, variables, || ControlFlow::Continue(()))
    }

    /// The same with the `observer` of [`Tape::gradient_observed`].
    pub fn check_gradient_observed(
        &self,
        frames: usize,
        variables: impl IntoIterator<Item = impl Into<Variable>>,
        mut observer: impl FnMut() -> ControlFlow<()>,
    ) -> Result<Vec<GradientCheck>> {
        self.check_variables(
            frames,
            &Vec::from_iter(variables.into_iter().map(Into::into)),
            &mut observer,
        )
    }

    fn check_variables(
        &self,
        frames: usize,
        variables: &[Variable],
        observer: Observer,
    ) -> Result<Vec<GradientCheck>> {
        let mut scene = self.clone();
        let settings = scene.sim.settings_mut();
        (settings.tolerance, settings.size_tolerance, settings.static_tolerance) =
            (1e-9, 1e-11, 1e-11);
        let tape = scene.record_observed(frames, |_| observer())?;
        let (slopes, variables) =
            (tape.seeded_slopes()?, Variable::resolve_all(variables, &tape.start)?);
        let derivatives = tape.derivatives(&slopes, &variables, observer)?;
        let (tolerance, mut checks) =
            (if tape.has_contact { WITH_CONTACT } else { TOLERANCE }, Vec::new());
        let least = NO_EFFECT * slopes.change(&tape, tape.frames(), &tape.start)?.abs();
        for (variable, derivative) in variables.iter().zip(derivatives) {
            let mut values = derivative.iter();
            let along = |it: &Direction| {
                it.scales.iter().zip(values.by_ref()).map(|(scale, value)| scale * value).sum()
            };
            let adjoints: Vec<f64> = variable.directions.iter().map(along).collect();
            let size =
                adjoints.iter().fold(least.max(f64::MIN_POSITIVE), |most, it| it.abs().max(most));
            let mut worst = GradientCheck {
                name: variable.name.clone(),
                adjoint: 0.0,
                difference: 0.0,
                error: 0.0,
            };
            for (direction, adjoint) in variable.directions.iter().zip(adjoints) {
                let difference = tape.nearest_difference(
                    &slopes,
                    direction,
                    [adjoint, tolerance * size],
                    observer,
                )?;
                let error = (difference - adjoint).abs() / size;
                if error > tolerance {
                    return Err(errors::wrong_gradient(&variable.name, [adjoint, difference]));
                } else if error >= worst.error {
                    worst = GradientCheck { adjoint, difference, error, ..worst };
                }
            }
            checks.push(worst);
        }
        Ok(checks)
    }
}

impl Tape {
    fn seeded_slopes(&self) -> Result<Slopes> {
        let (mut slopes, mut random) = (Slopes::new(), fastrand::Rng::with_seed(0));
        for (object, frame) in self
            .start
            .objects
            .iter()
            .filter(|it| !it.is_obstacle())
            .flat_map(|it| [1, 2].map(|part| (it, self.frames() / part)))
        {
            let mut values = |scale: f64| {
                Vec::from_iter(
                    object
                        .places
                        .iter()
                        .map(|_| Vec3::from_fn(|_, _| scale * (random.f64() - 0.25))),
                )
            };
            slopes = slopes.positions(frame, object.name(), values(1.0)).velocities(
                frame,
                object.name(),
                values(self.start.dt),
            );
        }
        Ok(slopes)
    }

    /// The first central difference along a `direction` that is within a `tolerance` of a `goal`, or else the nearest.
    fn nearest_difference(
        &self,
        slopes: &Slopes,
        direction: &Direction,
        [goal, tolerance]: [f64; 2],
        observer: Observer,
    ) -> Result<f64> {
        let mut nearest = f64::INFINITY;
        for step in STEPS {
            let ([below, above], width) = direction.ends(step)?;
            let difference = (self.repeat(slopes, above, observer)?
                - self.repeat(slopes, below, observer)?)
                / width;
            if (difference - goal).abs() < (nearest - goal).abs() {
                nearest = difference;
            }
            if (nearest - goal).abs() <= tolerance {
                break;
            }
        }
        Ok(nearest)
    }

    /// The loss of a `scene` that is solved anew in the recorded steps, less that of the recording.
    fn repeat(&self, slopes: &Slopes, mut scene: Scene, observer: Observer) -> Result<f64> {
        (0..self.frames()).try_fold(slopes.change(self, 0, &scene)?, |loss, frame| {
            self.play(&mut scene, frame, Task::Repeat, observer)?;
            Ok(loss + slopes.change(self, frame + 1, &scene)?)
        })
    }
}
