//! A scene under the orders of a user. It knows nothing of windows or threads.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tautcloth::{
    Checkpoint, Dressing, Error, Gravity, Result, Scene, SceneFile, StepError, Vec3, View,
};
use tautcloth_render::Drawing;

use crate::hand::{Hand, is_held};
use crate::history::{History, Sample};
use crate::knobs::{Knobs, Wiring};

#[derive(Clone, Debug)]
pub enum Order {
    Play,
    Pause,
    Step,
    Reset,
    /// Goes to the frame of this number.
    Scrub(usize),
    Set(Knobs),
    Hand(Hand),
    TogglePin(usize),
    ToggleTrace(usize),
}

/// What does not change about a scene while it is open.
pub struct Opened {
    pub path: PathBuf,
    pub knobs: Knobs,
    pub view: View,
    pub is_static: bool,
    pub has_folds: bool,
}

/// All that the window shows of a session.
pub struct Status {
    pub opened: Arc<Opened>,
    pub drawing: Arc<Drawing>,
    pub nodes: Vec<Vec3>,
    pub frame: usize,
    /// The frames that can be scrubbed to.
    pub span: [usize; 2],
    pub samples: Vec<Sample>,
    pub is_playing: bool,
    pub report: String,
    pub warnings: Vec<String>,
    pub error: Option<String>,
    /// Of the derivative check, while that is on.
    pub verdict: Option<Result<String, String>>,
}

pub struct Session {
    scene: Scene,
    opened: Arc<Opened>,
    wiring: Wiring,
    start: Checkpoint,
    history: History,
    hand: Hand,
    traced: Vec<usize>,
    /// How many more frames to compute, or none for no end.
    to_go: Option<usize>,
    report: String,
    error: Option<String>,
    verdict: Option<Result<String, String>>,
}

impl Session {
    /// Opens a file or a built-in scene, and plays it. An `observer` sees how far its garments are dressed.
    pub fn open(path: PathBuf, observer: impl FnMut(Dressing) -> ControlFlow<()>) -> Result<Self> {
        let mut scene = SceneFile::find(&path)?.scene_observed(observer)?;
        let wiring = Wiring::new(&mut scene)?;
        let (knobs, view, is_static) = (wiring.start.clone(), scene.view(), scene.is_static());
        Ok(Self {
            opened: Arc::new(Opened { path, knobs, view, is_static, has_folds: scene.has_folds() }),
            start: scene.checkpoint(),
            history: History::new(&scene),
            hand: Hand::Away,
            traced: Vec::new(),
            to_go: None,
            report: String::new(),
            error: None,
            verdict: None,
            scene,
            wiring,
        })
    }

    pub fn wants_a_frame(&self) -> bool {
        self.to_go != Some(0)
    }

    /// How long a frame lasts if it is played in real time, up to a second.
    pub fn pace(&self) -> Duration {
        Duration::from_secs_f64(self.scene.dt().min(1.0))
    }

    pub fn obey(&mut self, order: Order) {
        if let Err(error) = self.try_to_obey(order) {
            self.fail(&error);
        }
    }

    fn try_to_obey(&mut self, order: Order) -> Result<()> {
        match order {
            Order::Play => (self.to_go, self.error) = (None, None),
            Order::Pause => self.to_go = Some(0),
            Order::Step => (self.to_go, self.error) = (Some(self.to_go.unwrap_or(0) + 1), None),
            Order::Reset => {
                self.scene.restore(&self.start)?;
                (self.history, self.error, self.report) =
                    (History::new(&self.scene), None, String::new());
            }
            Order::Scrub(frame) => {
                (self.to_go, self.error, self.report) = (Some(0), None, String::new());
                self.history
                    .checkpoint(frame)
                    .map_or(Ok(()), |checkpoint| self.scene.restore(checkpoint))?;
            }
            Order::Set(knobs) => {
                self.wiring.apply(&knobs, &mut self.scene)?;
                if knobs.checks_derivatives != self.verdict.is_some() {
                    self.verdict = knobs.checks_derivatives.then(|| self.check());
                }
                self.seek_equilibrium();
            }
            Order::Hand(hand) => {
                if self.hand == Hand::Away && hand != Hand::Away {
                    (self.to_go, self.error) = (None, None);
                }
                self.hand = hand;
                self.seek_equilibrium();
            }
            Order::TogglePin(node) => {
                let sim = self.scene.simulation_mut();
                if is_held(sim, node) {
                    sim.nodes_mut().release(node)?
                } else {
                    sim.nodes_mut().fix(node)?
                }
                self.seek_equilibrium();
            }
            Order::ToggleTrace(node) if self.traced.contains(&node) => {
                self.traced.retain(|&other| other != node)
            }
            Order::ToggleTrace(node) => self.traced.push(node),
        }
        Ok(())
    }

    /// Statics answers each change at once.
    fn seek_equilibrium(&mut self) {
        if self.scene.is_static() {
            (self.to_go, self.error) = (Some(1), None);
        }
    }

    /// Computes a frame, unless it `is_wanted_elsewhere` first.
    pub fn advance(&mut self, is_wanted_elsewhere: impl Fn() -> bool) {
        let observer = |_: &_| {
            if is_wanted_elsewhere() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        match self.hand.during(&mut self.scene, |scene| scene.step_observed(observer)) {
            Ok(report) => {
                self.history.push(&self.scene, Some(&report));
                self.report = report.to_string();
                self.verdict = self.verdict.is_some().then(|| self.check());
                let stops = self.scene.is_static() || matches!(self.verdict, Some(Err(_)));
                self.to_go =
                    if stops { Some(0) } else { self.to_go.map(|count| count.saturating_sub(1)) };
            }
            Err(Error::Step(StepError::Cancelled)) => {}
            Err(error) => self.fail(&error),
        }
    }

    pub fn fail(&mut self, error: &Error) {
        (self.to_go, self.error) = (Some(0), Some(self.scene.explain(error)));
    }

    fn check(&self) -> Result<String, String> {
        let check =
            self.scene.simulation().check_derivatives().map_err(|error| error.to_string())?;
        Ok(format!("Passed: {check}"))
    }

    pub fn status(&self) -> Status {
        let (sim, frame) = (self.scene.simulation(), self.scene.frame());
        let (mut drawing, error) = match sim.drawing() {
            Ok(drawing) => (drawing, self.error.clone()),
            Err(error) => (Drawing::default(), Some(error.to_string())),
        };
        drawing.down = Some(sim.terms::<Gravity>().map(|(_, gravity)| gravity.acceleration).sum());
        drawing.traces = self.traced.iter().map(|&node| self.history.trace(node, frame)).collect();
        drawing
            .dots
            .extend(self.traced.iter().filter_map(|&node| sim.nodes().positions().get(node)));
        if let Hand::Drags { target, .. } | Hand::Attracts { target, .. } = self.hand {
            drawing.pins.push(target);
        }
        Status {
            opened: Arc::clone(&self.opened),
            drawing: Arc::new(drawing),
            nodes: sim.nodes().positions().to_vec(),
            frame,
            span: self.history.span(),
            samples: self.history.samples(),
            is_playing: self.to_go.is_none(),
            report: self.report.clone(),
            warnings: self.scene.warnings(),
            verdict: self.verdict.clone(),
            error,
        }
    }
}

#[cfg(test)]
#[path = "session_tests.rs"]
mod tests;
