//! How far a run is: a bar with the time left on a terminal, and plain lines elsewhere.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tautcloth::{Dressing, Iteration, Scene, StepReport};

use crate::report::say;

/// The least time between two plain lines about frames, and between two about a frame that is slow.
const BETWEEN_LINES: Duration = Duration::from_secs(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(20);

pub struct Progress {
    bar: ProgressBar,
    frames: usize,
    last_line: Instant,
}

impl Progress {
    pub fn new(scene: &Scene) -> Self {
        let bar = ProgressBar::new(scene.frames() as u64).with_style(style(""));
        let bar = bar.with_position(scene.frame() as u64);
        bar.reset_eta();
        Self { bar, frames: scene.frames(), last_line: Instant::now() }
    }

    pub fn iteration(&mut self, Iteration { number, residual, .. }: &Iteration) {
        let state = || match number {
            0 => "explicit steps".into(),
            _ => format!("iteration {number}, residual {residual:.1e} N"),
        };
        if !self.bar.is_hidden() {
            self.bar.set_message(state());
        } else if self.last_line.elapsed() >= LONGEST_SILENCE {
            self.line(self.bar.position() + 1, &state());
        }
    }

    pub fn frame(&mut self, frame: usize, report: &StepReport) {
        self.bar.set_position(frame as u64);
        self.bar.set_style(style(", {eta} left"));
        if self.bar.is_hidden()
            && (frame == self.frames || self.last_line.elapsed() >= BETWEEN_LINES)
        {
            self.line(frame as u64, &report.to_string());
        }
    }

    /// Runs something that prints, with the bar out of its way.
    pub fn aside(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    fn line(&mut self, frame: u64, state: &str) {
        say(&format!("frame {frame} of {}: {state}", self.frames));
        self.last_line = Instant::now();
    }
}

/// There is no time `left` to show before the first frame.
fn style(left: &str) -> ProgressStyle {
    let template = format!("{{bar:30}} frame {{pos}} of {{len}}{left}; {{wide_msg}}");
    ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// How far the garments of a scene are dressed: one line that changes on a terminal, and now and then a plain one elsewhere.
#[derive(Default)]
pub struct Fitting(Option<(ProgressBar, Option<Instant>)>);

impl Fitting {
    pub fn show(&mut self, stage: Dressing) {
        let (bar, last_line) = self.0.get_or_insert_with(|| (ProgressBar::new_spinner(), None));
        if !bar.is_hidden() {
            bar.set_message(format!("dressing: {stage}"));
        } else if last_line.is_none_or(|it| it.elapsed() >= 5 * BETWEEN_LINES) {
            say(&format!("dressing: {stage}"));
            *last_line = Some(Instant::now());
        }
    }

    /// Clears the line, and returns whether anything was dressed.
    pub fn finish(self) -> bool {
        self.0.map(|(bar, _)| bar.finish_and_clear()).is_some()
    }
}
