//! A run that is kept for its gradients.

mod backward;
mod check;
mod keys;
mod shelf;
mod slopes;
mod variable;

use std::ops::ControlFlow;

use tautcloth_core::Rounded;
use tautcloth_simulation::internal::{Internals, errors};
use tautcloth_simulation::{BadValue, Integrator, Iteration, Result, StepError, Vec3};
use tautcloth_solver::{Journal, Pass, Task};

use crate::Scene;
pub use backward::{Derivative, Gradient};
pub use check::GradientCheck;
use shelf::{Shelf, Slot};
pub use slopes::Slopes;
pub use variable::Variable;

/// The most bytes that a tape keeps in memory, and that a gradient adds for its multipliers.
const MEMORY: usize = 256 << 20;

/// The backward pass holds the stages between two checkpoints at once: so many nodes of them, or so many stages.
const NODES_AT_ONCE: usize = 1 << 17;
const STAGES_AT_ONCE: usize = 256;

const MOST_FRAMES: usize = 1_000_000;

/// A run that [`Scene::record`] has kept, so that any loss of its frames can be differentiated.
///
/// It holds the solution of each stage, and a checkpoint now and then: up to 256 MiB in memory, and the rest in a temporary file.
/// Its frames count from 0, which is the scene as the recording found it.
///
/// ```
/// # use tautcloth_scene as tautcloth;
/// # use tautcloth_simulation::Vec3;
/// use tautcloth::{Scene, Slopes};
///
/// let text = "network = { name = 'stone', nodes = [[0, 0, 0]], masses = 1 }";
/// let tape = Scene::parse(text, ".")?.record(30)?;
/// let height = Slopes::new().positions(30, "stone", [Vec3::z()]);
/// // The stone falls by g t² / 2, and t is 1 s.
/// assert!((tape.gradient(&height, ["gravity.z"])?["gravity.z"][0] - 0.5).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tape {
    start: Scene,
    /// One more than there are `steps`.
    frames: Vec<Frame>,
    steps: Vec<Steps>,
    shelf: Shelf,
    has_contact: bool,
}

type Observer<'a> = &'a mut dyn FnMut() -> ControlFlow<()>;

fn watch(observer: Observer) -> Result<()> {
    observer().is_continue().then_some(()).ok_or(StepError::Cancelled.into())
}

/// The positions and the velocities of each object that is no obstacle.
type Frame = Vec<Option<[Slot; 2]>>;

/// The steps from one frame to the next.
struct Steps {
    journal: Slot,
    /// That of the earlier frame.
    checkpoint: Option<Slot>,
}

/// # Gradients
impl Scene {
    /// Computes so many `frames`, and keeps them for [`Tape::gradient`]. Statics has at most one.
    ///
    /// Under `auto` it takes only implicit steps, each solved to the tolerance, and the gradient holds their lengths fixed. It is an
    /// error if anything in the run cannot be differentiated. The scene is then at the last frame that it has completed.
    pub fn record(&mut self, frames: usize) -> Result<Tape> {
        self.record_observed(frames, |_| ControlFlow::Continue(()))
    }

    /// The same with the `observer` of [`advance_observed`](Self::advance_observed).
    pub fn record_observed(
        &mut self,
        frames: usize,
        mut observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<Tape> {
        BadValue::require(frames <= MOST_FRAMES, "frames", frames as f64, "at most a million")
            .map_err(|it| it.of("record"))?;
        let integrator = self.sim.settings().integrator;
        if !self.is_static() && (integrator.is_explicit() || integrator == Integrator::Imex) {
            let remedy = "use auto, backward Euler, BDF2, TR-BDF2 or implicit midpoint";
            return Err(errors::not_differentiable(format!("the steps of {integrator}; {remedy}")));
        }
        self.fit_contact_to_integrator();
        let mut tape = Tape {
            start: self.clone(),
            frames: Vec::new(),
            steps: Vec::new(),
            shelf: Shelf::new(MEMORY),
            has_contact: false,
        };
        tape.add_frame(self)?;
        let (most, mut stages) =
            ((NODES_AT_ONCE / self.sim.nodes().len().max(1)).clamp(1, STAGES_AT_ONCE), 0);
        for _ in 0..if self.is_static() { frames.min(1) } else { frames } {
            watch(&mut || observer(&Iteration::default()))?;
            let checkpoint = (stages >= most)
                .then(|| tape.shelf.put(&self.checkpoint().to_bytes()))
                .transpose()?;
            let journal = self.write_frame(&mut observer)?;
            stages = journal.stages() + if checkpoint.is_some() { 0 } else { stages };
            tape.has_contact |= journal.has_contact();
            tape.steps.push(Steps { journal: tape.shelf.put(&journal)?, checkpoint });
            tape.add_frame(self)?;
        }
        Ok(tape)
    }

    fn write_frame(
        &mut self,
        observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<Journal> {
        if let Some(time) = self.holds.curved_grab([0.0, self.dt].map(|it| self.sim.time() + it)) {
            return Err(errors::not_differentiable(format!(
                "the support that takes hold at {} s; one with a start must be a fix that stays or slides",
                Rounded(time)
            )));
        }
        let Pass { journal, refusal, .. } =
            self.pass_frame(Pass::new(Journal::default(), Task::Write), observer)?;
        refusal.map_or(Ok(journal), |cause| Err(errors::not_differentiable(cause)))
    }

    /// Computes a frame under a `pass`, and gives that back.
    fn pass_frame(
        &mut self,
        pass: Pass,
        observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<Pass> {
        *self.sim.pass() = Some(pass);
        let (outcome, pass) = (self.step_observed(observer), self.sim.pass().take());
        outcome.map(|_| pass.expect("only a scene takes the pass"))
    }
}

impl Tape {
    /// The number of its last frame.
    pub fn frames(&self) -> usize {
        self.steps.len()
    }

    /// The scene at frame 0.
    pub fn start(&self) -> &Scene {
        &self.start
    }

    /// The position of each vertex of the object of this `name` in a `frame`, in m.
    pub fn positions(&self, frame: usize, name: &str) -> Result<Vec<Vec3>> {
        self.motion(frame, name, false)
    }

    /// The same for the velocities, in m/s.
    pub fn velocities(&self, frame: usize, name: &str) -> Result<Vec<Vec3>> {
        self.motion(frame, name, true)
    }

    fn motion(&self, frame: usize, name: &str, is_velocity: bool) -> Result<Vec<Vec3>> {
        self.start.object(name)?;
        let late = || {
            errors::loss(format!(
                "there is no frame {frame}; the recording has 0 to {}",
                self.frames()
            ))
        };
        let mut objects = self.start.objects.iter().zip(self.frames.get(frame).ok_or_else(late)?);
        let slots = objects.find(|it| it.0.name() == name).and_then(|it| it.1.as_ref());
        let scripted = || {
            errors::loss(format!(
                "{name:?} is an obstacle, which no force moves; choose another object"
            ))
        };
        self.shelf.get(&slots.ok_or_else(scripted)?[usize::from(is_velocity)])
    }

    fn add_frame(&mut self, scene: &Scene) -> Result<()> {
        let (moving, mut frame) = (scene.nodes_in_motion()?, Vec::new());
        for object in &scene.objects {
            frame.push(match object.velocities(&scene.sim, &moving)? {
                Some(velocities) => Some([
                    self.shelf.put(&object.positions(&scene.sim)?)?,
                    self.shelf.put(&velocities)?,
                ]),
                None => None,
            });
        }
        self.frames.push(frame);
        Ok(())
    }

    /// Takes a `scene` from a `frame` to the next by the recorded steps, and returns the results of a `task`.
    fn play(
        &self,
        scene: &mut Scene,
        frame: usize,
        task: Task,
        observer: Observer,
    ) -> Result<Task> {
        let pass = Pass::new(self.shelf.get(&self.steps[frame].journal)?, task);
        let pass = watch(observer).and_then(|()| scene.pass_frame(pass, |_| observer()))?;
        Ok(pass.require_end().map(|()| pass.task)?)
    }
}

impl std::fmt::Debug for Tape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tape").field("frames", &self.frames()).finish_non_exhaustive()
    }
}
