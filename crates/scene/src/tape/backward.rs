//! The gradient of a loss: one pass back through a tape for the multipliers, and for each parameter two replays with no solve.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Deref};

use tautcloth_core::{DofVector, extent};
use tautcloth_simulation::internal::{Internals, errors};
use tautcloth_simulation::{Checkpoint, Nodes, Result};
use tautcloth_solver::{Adjoint, Task};

use super::shelf::{Shelf, Slot};
use super::variable::{Direction, Method, Resolved};
use super::{MEMORY, Observer, Slopes, Tape, Variable, watch};
use crate::Scene;

/// The share of its scale by which a parameter is moved. The Lagrangian is a sum of forces, so no error of a solve is divided by it.
const STEP: f64 = 1e-6;

/// The same where the penalty of a constraint magnifies the error of third order.
const RIGID_STEP: f64 = 2e-8;

/// The same for one to which forces are nearly proportional. The longer step keeps the digits of a slight derivative.
const PROPORTIONAL_STEP: f64 = 1e-4;

/// The last keys of those.
const PROPORTIONAL: [&str; 11] = [
    "area_density",
    "bend_damping",
    "bending",
    "damping",
    "density",
    "friction",
    "mass",
    "masses",
    "stiffness",
    "stretch",
    "stretch_damping",
];

/// A node that such a step moves by more than this share of the scene has jumped.
const JUMP: f64 = 1e-3;

/// The derivative of a loss by each variable, under the path or the name of that.
pub type Gradient = BTreeMap<String, Derivative>;

/// The derivative of a loss by each number of one variable, in the unit of the loss over that of the variable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Derivative {
    /// The numbers, row by row.
    pub values: Vec<f64>,
    /// The length along each axis. A single number has no axes.
    pub shape: Vec<usize>,
}

impl Deref for Derivative {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.values
    }
}

impl Tape {
    /// The derivative by some `variables` of the loss that has these `slopes`. A variable is most often a path.
    ///
    /// The bits are the same on any number of threads. A variable that cannot be differentiated is an error.
    pub fn gradient(
        &self,
        slopes: &Slopes,
        variables: impl IntoIterator<Item = impl Into<Variable>>,
    ) -> Result<Gradient> {
        self.gradient_observed(slopes, variables, || ControlFlow::Continue(()))
    }

    /// The same, calling an `observer` at each frame of each pass. If that returns `Break`, it ends as a cancelled step does.
    pub fn gradient_observed(
        &self,
        slopes: &Slopes,
        variables: impl IntoIterator<Item = impl Into<Variable>>,
        mut observer: impl FnMut() -> ControlFlow<()>,
    ) -> Result<Gradient> {
        let variables = Vec::from_iter(variables.into_iter().map(Into::into));
        let resolved = Variable::resolve_all(&variables, &self.start)?;
        let derivatives = self.derivatives(slopes, &resolved, &mut observer)?;
        Ok(variables.iter().map(|it| it.name().into()).zip(derivatives).collect())
    }

    pub(super) fn derivatives(
        &self,
        slopes: &Slopes,
        variables: &[Resolved],
        observer: Observer,
    ) -> Result<Vec<Derivative>> {
        let frames = slopes.last_frame(self)?;
        let mut lagrangian = Lagrangian {
            tape: self,
            slopes,
            frames,
            multipliers: Vec::new(),
            shelf: Shelf::new(MEMORY),
            observer,
        };
        let adjoint = lagrangian.find_multipliers()?;
        if let Some((name, rebuilt)) =
            variables.iter().find_map(|it| Some((&it.name, it.rebuilt.as_ref()?)))
            && lagrangian.value(Scene::clone(rebuilt))? != lagrangian.value(self.start.clone())?
        {
            return Err(errors::not_differentiable(format!(
                "by {name:?}, since the terms have been edited and no longer match the scene's file; make the edit in the file"
            )));
        }
        variables.iter().map(|variable| lagrangian.derivative(variable, &adjoint)).collect()
    }
}

/// The loss plus `Σ λ · R`, as a function of the scene.
struct Lagrangian<'a> {
    tape: &'a Tape,
    slopes: &'a Slopes,
    /// The last frame that the loss depends on.
    frames: usize,
    /// Those of the stages after each frame.
    multipliers: Vec<Slot>,
    shelf: Shelf,
    observer: Observer<'a>,
}

impl Lagrangian<'_> {
    /// Goes back from checkpoint to checkpoint, and returns the derivatives by the starting state.
    fn find_multipliers(&mut self) -> Result<Adjoint> {
        let (Tape { start, steps, shelf, .. }, mut end) = (self.tape, self.frames);
        let mut adjoint = Adjoint::new(start.sim.nodes(), start.sim.settings());
        for first in (0..end).rev().filter(|&frame| frame == 0 || steps[frame].checkpoint.is_some())
        {
            let (mut scene, mut kept) = (start.clone(), Vec::new());
            if let Some(slot) = &steps[first].checkpoint {
                scene.restore(&Checkpoint::from_bytes(&shelf.get::<Vec<u8>>(slot)?)?)?;
            }
            for frame in first..end {
                if let Task::Keep(stages) =
                    self.tape.play(&mut scene, frame, Task::Keep(Vec::new()), self.observer)?
                {
                    kept.push((stages, self.slopes.on_nodes(frame + 1, &scene)?));
                }
            }
            for (stages, slopes) in kept.into_iter().rev() {
                watch(self.observer)?;
                slopes.add_to(&mut adjoint);
                self.multipliers.push(self.shelf.put(&adjoint.take_back(stages)?)?);
            }
            end = first;
        }
        self.multipliers.reverse();
        self.slopes.on_nodes(0, start)?.add_to(&mut adjoint);
        Ok(adjoint)
    }

    fn derivative(&mut self, variable: &Resolved, adjoint: &Adjoint) -> Result<Derivative> {
        let Resolved { name, shape, directions, method, .. } = variable;
        let mut values = Vec::new();
        for direction @ Direction { scales, .. } in directions {
            let changes = match method {
                Method::Whole => {
                    self.slope(name, direction, |this, scene| Ok(vec![this.value(scene)?]))?
                }
                Method::ByElement { terms, gather } => {
                    gather(&self.slope(name, direction, |this, scene| this.shares(scene, terms))?)
                }
                Method::State { is_velocity, gather } => {
                    gather(if *is_velocity { &adjoint.velocities } else { &adjoint.positions })
                }
            };
            let is_state = matches!(method, Method::State { .. });
            values.extend(
                changes
                    .iter()
                    .zip(scales)
                    .map(|(change, scale)| if is_state { *change } else { change / scale }),
            );
        }
        if !values.iter().all(|value| value.is_finite()) {
            return Err(errors::not_differentiable(format!(
                "by {name:?}, since the derivative has overflowed; take the loss at an earlier frame"
            )));
        }
        Ok(Derivative { values, shape: shape.clone() })
    }

    /// The derivative of a `function` of the scene along a `direction` of the variable of this `name`.
    fn slope(
        &mut self,
        name: &str,
        direction: &Direction,
        function: impl Fn(&mut Self, Scene) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        let key = name.rsplit('.').find(|key| key.starts_with(char::is_alphabetic));
        let is_proportional = key.is_some_and(|key| PROPORTIONAL.contains(&key));
        let start = &self.tape.start.sim;
        let step = match () {
            () if is_proportional => PROPORTIONAL_STEP,
            () if start.model().terms().any(|(_, term)| term.is_rigid()) => RIGID_STEP,
            () => STEP,
        };
        let ([below, above], width) = direction.ends(step)?;
        [&below, &above]
            .iter()
            .try_for_each(|scene| require_continuous(name, [start.nodes(), scene.sim.nodes()]))?;
        let (below, above) = (function(self, below)?, function(self, above)?);
        Ok(above.iter().zip(below).map(|(above, below)| (above - below) / width).collect())
    }

    /// Its value for a `scene`, less the loss of the tape.
    fn value(&mut self, mut scene: Scene) -> Result<f64> {
        let mut value = self.slopes.change(self.tape, 0, &scene)?;
        for frame in 0..self.frames {
            if let Task::Sum(_, sum) = self.tape.play(
                &mut scene,
                frame,
                Task::Sum(self.multipliers_after(frame)?, 0.0),
                self.observer,
            )? {
                value += sum + self.slopes.change(self.tape, frame + 1, &scene)?;
            }
        }
        Ok(value)
    }

    /// The share in it of each element of some `terms`, one term after another.
    fn shares(&mut self, mut scene: Scene, terms: &[usize]) -> Result<Vec<f64>> {
        let nodes = scene.sim.nodes();
        let counts = Vec::from_iter(
            scene
                .sim
                .model()
                .terms()
                .map(|(_, term)| term.element_count(nodes))
                .chain([nodes.len()]),
        );
        let mut shares = Vec::from_iter(terms.iter().map(|&term| (term, vec![0.0; counts[term]])));
        for frame in 0..self.frames {
            let task = Task::Share(self.multipliers_after(frame)?, std::mem::take(&mut shares));
            if let Task::Share(_, sums) = self.tape.play(&mut scene, frame, task, self.observer)? {
                shares = sums;
            }
        }
        Ok(shares.into_iter().flat_map(|(_, shares)| shares).collect())
    }

    fn multipliers_after(&self, frame: usize) -> Result<std::vec::IntoIter<DofVector>> {
        Ok(self.shelf.get::<Vec<DofVector>>(&self.multipliers[frame])?.into_iter())
    }
}

/// Refuses the variable of a `name` if the nodes before and after a move of it are not the same ones, a little apart.
fn require_continuous(name: &str, [before, after]: [&Nodes; 2]) -> Result<()> {
    let size = extent(before.positions().iter().copied()).max(1.0);
    let mut ways =
        before.positions().iter().zip(after.positions()).map(|(before, after)| after - before);
    (before.free_axes() == after.free_axes() && ways.all(|way| way.amax() <= JUMP * size)).then_some(()).ok_or_else(|| {
        errors::not_differentiable(format!(
            "by {name:?}, whose slightest change gives other nodes, as that of a body's shape may; choose another parameter"))
    })
}
