//! The frames that can be gone back to.

use std::collections::VecDeque;

use tautcloth::{Checkpoint, Scene, StepReport, Vec3};

/// The oldest frames are forgotten past either of these.
const MOST_FRAMES: usize = 2000;
const MOST_BYTES: usize = 1 << 29;

/// What the plots show of a frame: in s and J.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub time: f64,
    pub kinetic: f64,
    pub potential: f64,
    pub iterations: usize,
}

struct Frame {
    number: usize,
    checkpoint: Checkpoint,
    positions: Vec<Vec3>,
    /// The start has none.
    sample: Option<Sample>,
}

pub struct History {
    frames: VecDeque<Frame>,
    /// How many of them fit in the memory.
    room: usize,
}

impl History {
    pub fn new(scene: &Scene) -> Self {
        let mut history = Self { frames: VecDeque::new(), room: MOST_FRAMES };
        history.push(scene, None);
        history
    }

    /// Adds the present frame of a `scene`, in place of any from its number on.
    pub fn push(&mut self, scene: &Scene, report: Option<&StepReport>) {
        let (sim, checkpoint) = (scene.simulation(), scene.checkpoint());
        let sample = report.map(|report| Sample {
            time: sim.time(),
            kinetic: report.kinetic_energy,
            potential: report.total_energy() - report.kinetic_energy,
            iterations: report.iterations,
        });
        self.room = self.room.min(MOST_BYTES / checkpoint.to_bytes().len()).max(2);
        self.frames.retain(|frame| frame.number < scene.frame());
        self.frames.push_back(Frame {
            number: scene.frame(),
            checkpoint,
            positions: sim.nodes().positions().to_vec(),
            sample,
        });
        self.frames.drain(..self.frames.len().saturating_sub(self.room));
    }

    /// The numbers of its first frame and its last.
    pub fn span(&self) -> [usize; 2] {
        [self.frames.front(), self.frames.back()].map(|frame| frame.map_or(0, |frame| frame.number))
    }

    pub fn checkpoint(&self, number: usize) -> Option<&Checkpoint> {
        self.frames.iter().find(|frame| frame.number == number).map(|frame| &frame.checkpoint)
    }

    pub fn samples(&self) -> Vec<Sample> {
        self.frames.iter().filter_map(|frame| frame.sample).collect()
    }

    /// Where a `node` has been up to the `last` frame.
    pub fn trace(&self, node: usize, last: usize) -> Vec<Vec3> {
        let frames = self.frames.iter().take_while(|frame| frame.number <= last);
        frames.filter_map(|frame| frame.positions.get(node).copied()).collect()
    }
}
