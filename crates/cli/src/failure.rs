//! Why a command stopped, sorted by its exit status.

use tautcloth::{Error, ModelError, Scene, StepError, sparse};

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    Computation(String),
    Input(String),
    Interrupted(String),
}

impl Failure {
    pub fn status_and_message(self) -> (u8, String) {
        match self {
            Self::Computation(message) => (1, message),
            Self::Input(message) => (2, message),
            Self::Interrupted(message) => (130, message),
        }
    }

    /// That of an `error` in the run of a `scene`, in the words of its file.
    pub fn of_run(error: Error, scene: &Scene) -> Self {
        let message = scene.explain(&error);
        match error {
            Error::Overlapping(_) if scene.frame() > 0 => Self::Computation(message),
            _ => Self::sort(&error, message),
        }
    }

    /// Adds a line to its message.
    pub fn and(mut self, line: &str) -> Self {
        let (Self::Computation(message) | Self::Input(message) | Self::Interrupted(message)) =
            &mut self;
        *message += &format!("\n{line}");
        self
    }

    fn sort(error: &Error, message: String) -> Self {
        use sparse::Error::{File, NotPositiveDefinite, OverMemoryLimit, Singular};
        let kind = match error {
            Error::Step(StepError::Cancelled) => return Self::Interrupted("interrupted".into()),
            Error::Step(
                StepError::CannotCollide { .. }
                | StepError::Unsupported { .. }
                | StepError::NotDifferentiable { .. },
            )
            | Error::File { action: "read" | "create", .. } => Self::Input,
            Error::Step(_)
            | Error::Model(ModelError::NotFinite { .. } | ModelError::WrongDerivative(_))
            | Error::Sparse(
                NotPositiveDefinite { .. }
                | Singular { .. }
                | OverMemoryLimit { .. }
                | File { action: "write", .. },
            )
            | Error::File { .. }
            | Error::Picture(_) => Self::Computation,
            _ => Self::Input,
        };
        kind(message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::sort(&error, error.to_string())
    }
}

impl From<tautcloth::MeshError> for Failure {
    fn from(error: tautcloth::MeshError) -> Self {
        Error::from(error).into()
    }
}

impl From<sparse::Error> for Failure {
    fn from(error: sparse::Error) -> Self {
        Error::from(error).into()
    }
}
