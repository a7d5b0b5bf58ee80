//! Why a picture was not written.

use std::fmt;
use std::path::PathBuf;

/// A fault in drawing or saving a picture.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting of the view is outside its range.
    #[error("view: {parameter} is {value:?}, but must be {allowed}")]
    #[non_exhaustive]
    InvalidView {
        /// The setting.
        parameter: &'static str,
        /// Its value.
        value: f64,
        /// Its range.
        allowed: &'static str,
    },
    /// A plot has nothing that it can draw.
    #[error("plot: {problem}")]
    #[non_exhaustive]
    InvalidPlot {
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// An animation has no frames.
    #[error("there are no frames to draw; record at least one")]
    NoFrames,
    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
