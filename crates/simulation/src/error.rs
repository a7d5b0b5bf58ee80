//! The one error type that every other converts to.

use std::fmt;
use std::path::PathBuf;

use crate::memory::in_words;
use crate::{
    MeshError, Mismatch, ModelError, Overlaps, PictureError, SceneError, StepError, Vec3, sparse,
};

/// A result whose error is [`Error`] unless it says otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any failure of this library. The message names the culprit, its value and the remedy.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A node, term, setting or derivative is wrong.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A step could not be solved, or was cancelled.
    #[error(transparent)]
    Step(StepError),
    /// A mesh or its file is wrong.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// A sparse matrix or its use is wrong.
    #[error(transparent)]
    Sparse(#[from] sparse::Error),
    /// A picture could not be written.
    #[error(transparent)]
    Picture(#[from] PictureError),
    /// A scene file is wrong.
    #[error(transparent)]
    Scene(Box<SceneError>),
    /// A checkpoint is damaged, or belongs to another scene.
    #[error("the checkpoint is refused: {problem}")]
    #[non_exhaustive]
    Checkpoint {
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// A folder cannot take the results that are asked for.
    #[error("cannot record in {}: {problem}", folder.display())]
    #[non_exhaustive]
    Recording {
        /// The folder.
        folder: PathBuf,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// A file of a scene, a checkpoint or a recording could not be read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    #[non_exhaustive]
    File {
        /// `"read"`, `"write"`, `"create"` or `"remove"`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// Your own input or output failed, or a writer that you gave. The library's files are named in
    /// the other variants.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Things that collide pass through each other at the start of a step.
    #[error("{0}\nmove them apart, or call `push_apart` or `ignore_overlaps` before the step")]
    Overlapping(Overlaps),
    /// A seam of a garment could not be drawn shut.
    #[error(
        "the seam between {} and {} stays {gap:.3} m open near ({:.3}, {:.3}, {:.3}) m; the body is in its way, so place the \
         panels round the body in the pose that they were cut for, or make the garment larger",
        panels[0], panels[1], position.x, position.y, position.z
    )]
    #[non_exhaustive]
    OpenSeam {
        /// The group on each side, or else the vertex.
        panels: [String; 2],
        /// The widest gap, in m.
        gap: f64,
        /// Where that is, in m.
        position: Vec3,
    },
    /// A name is that of no object.
    #[error("no object is named {name:?}; the names are {names:?}")]
    #[non_exhaustive]
    NoSuchObject {
        /// The name that was asked for.
        name: String,
        /// Those that there are.
        names: Vec<String>,
    },
    /// A path names no parameter, or more than one.
    #[error("the parameter {path:?} is refused: {problem}")]
    #[non_exhaustive]
    Parameter {
        /// The path that was asked for.
        path: String,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// The slopes of a loss, or what was seen, do not fit the run.
    #[error("the loss is refused: {problem}")]
    #[non_exhaustive]
    Loss {
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// The gradient of a run differs from its central differences.
    #[error(
        "the derivative by {name:?} is {adjoint:e}, but differences of whole runs give {difference:e}; check the terms with \
         `check_derivatives`, or take fewer frames if the motion is chaotic"
    )]
    #[non_exhaustive]
    WrongGradient {
        /// The path or the name of the parameter.
        name: String,
        /// The derivative by the adjoint method.
        adjoint: f64,
        /// The nearest of the central differences.
        difference: f64,
    },
    /// A name is that of no file and no built-in scene.
    #[error("there is no file {}, and the built-in scenes are {}", name.display(), built_in.join(", "))]
    #[non_exhaustive]
    NoSuchScene {
        /// The name that was asked for.
        name: PathBuf,
        /// The names of the built-in scenes.
        built_in: Vec<&'static str>,
    },
    /// A handle names nothing in this simulation.
    #[error("the handle's {what} is not in this simulation; it was removed, or belongs to another")]
    #[non_exhaustive]
    StaleHandle {
        /// `"term"`, `"cloth"`, `"body"`, `"obstacle"` or `"object"`.
        what: &'static str,
    },
    /// A scene would take more memory than it may have.
    #[error(
        "the scene needs about {} of memory, and {limit} is {}; use fewer nodes, or raise that limit",
        in_words(*needed), in_words(*allowed)
    )]
    #[non_exhaustive]
    TooLarge {
        /// The estimate of its peak, in bytes.
        needed: u64,
        /// What it may have, in bytes.
        allowed: u64,
        /// Which limit that is.
        limit: &'static str,
    },
    /// Threads could not be started.
    #[error("cannot start {count} threads: {reason}; ask for fewer")]
    #[non_exhaustive]
    Threads {
        /// How many were asked for.
        count: usize,
        /// The system's reason.
        reason: String,
    },
}

impl Error {
    /// The wrong derivative, if the derivative checker raised this error.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        if let Self::Model(error) = self { error.mismatch() } else { None }
    }
}

/// A fault has one variant, whether or not a step found it.
impl From<StepError> for Error {
    fn from(error: StepError) -> Self {
        match error {
            StepError::Model(error) => Error::Model(error),
            StepError::Sparse(error) => Error::Sparse(error),
            other => Error::Step(other),
        }
    }
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
