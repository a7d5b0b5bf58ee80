//! Records what a simulation looks like, and writes it as pictures.

use std::path::Path;

use tautcloth_render::{Drawing, Reel, write_file};

use crate::{Point, Result, Simulation, View};

/// Each frame keeps its own traces, so they must have a bound.
const LONGEST_TRACE: usize = 2000;

/// Frames of a simulation, to be saved as PNG or GIF pictures.
///
/// Cloth and bodies are shaded, other springs and rods are lines, and fixed, pinned and anchored points are yellow. A
/// planar scene has an arrow for gravity. Only shapes are kept until the film is saved, so the
/// view can be chosen afterwards, and one camera frames the whole motion.
#[derive(Clone, Debug, Default)]
pub struct Film {
    frames: Vec<Drawing>,
    traced: Vec<Point>,
}

impl Film {
    /// A film with no frames.
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws the path of `point` through the frames that are recorded from now on, up to the
    /// last 2000.
    pub fn trace(&mut self, point: impl Into<Point>) {
        self.traced.push(point.into());
    }

    /// Adds a frame: the simulation as it is now.
    pub fn record(&mut self, sim: &Simulation) -> Result<()> {
        let mut traces = self.frames.last().map_or(Vec::new(), |last| last.traces.clone());
        traces.resize(self.traced.len(), Vec::new());
        for (trace, &point) in traces.iter_mut().zip(&self.traced) {
            trace.drain(..(trace.len() + 1).saturating_sub(LONGEST_TRACE));
            trace.push(sim.nodes().position(point)?);
        }
        self.frames.push(Drawing { traces, ..sim.drawing()? });
        Ok(())
    }

    /// Writes a looping GIF. It plays in the time of the simulation, or at 50 frames a second if
    /// the frames are closer together than that.
    pub fn save_gif(&self, path: impl AsRef<Path>, view: View) -> Result<()> {
        let frames = &self.frames[..];
        let reel = Reel::new(&frames, &view)?;
        Ok(write_file(path.as_ref(), |out| reel.write_gif(out))?)
    }

    /// Writes the last frame as a PNG, framed on its own.
    pub fn save_png(&self, path: impl AsRef<Path>, view: View) -> Result<()> {
        let last = &self.frames[self.frames.len().saturating_sub(1)..];
        let reel = Reel::new(&last, &view)?;
        Ok(write_file(path.as_ref(), |out| reel.write_png(0, out))?)
    }

    /// The last frame as pixels, with their depths.
    pub fn picture(&self, view: View) -> Result<crate::Picture> {
        let last = &self.frames[self.frames.len().saturating_sub(1)..];
        Ok(Reel::new(&last, &view)?.picture(0))
    }

    /// Writes every frame as a PNG under one camera: `PREFIX_0000.png`, `PREFIX_0001.png`, ...
    pub fn save_png_frames(&self, prefix: impl AsRef<Path>, view: View) -> Result<()> {
        let frames = &self.frames[..];
        let reel = Reel::new(&frames, &view)?;
        for frame in 0..frames.len() {
            let mut path = prefix.as_ref().as_os_str().to_owned();
            path.push(format!("_{frame:04}.png"));
            write_file(path.as_ref(), |out| reel.write_png(frame, out))?;
        }
        Ok(())
    }
}
