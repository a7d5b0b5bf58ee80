//! What can be wrong with a mesh or its file.

use std::fmt;
use std::path::PathBuf;

/// A fault in a mesh or a mesh file.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened, read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    #[non_exhaustive]
    File {
        /// `"read"` or `"write"`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// A line of a file is malformed, or past a limit.
    #[error("{file}, line {line}: {problem}")]
    #[non_exhaustive]
    Syntax {
        /// The name of the file.
        file: String,
        /// The number of the line, from 1.
        line: usize,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// A vertex, a face or a size given in code is wrong.
    #[error("{subject}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// What has the fault.
        subject: String,
        /// What is wrong, and the remedy.
        problem: String,
    },
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn invalid(subject: impl ToString, problem: String) -> Self {
        Error::Invalid { subject: subject.to_string(), problem }
    }
}
