//! The library's errors as the exceptions of `tautcloth.errors`.

use pyo3::prelude::*;
use tautcloth::{Error, ModelError, StepError};

mod class {
    pyo3::import_exception!(tautcloth.errors, DerivativeError);
    pyo3::import_exception!(tautcloth.errors, FileError);
    pyo3::import_exception!(tautcloth.errors, InputError);
    pyo3::import_exception!(tautcloth.errors, MatrixError);
    pyo3::import_exception!(tautcloth.errors, NotFoundError);
    pyo3::import_exception!(tautcloth.errors, SceneError);
    pyo3::import_exception!(tautcloth.errors, StepError);
}

pub fn bad_input(message: String) -> PyErr {
    class::InputError::new_err(message)
}

/// The exception for an `error`, with this `message`.
pub fn worded(error: &Error, message: String) -> PyErr {
    match error {
        Error::Scene(_) => class::SceneError::new_err(message),
        Error::Picture(tautcloth::PictureError::File { .. })
        | Error::File { .. }
        | Error::Io(_)
        | Error::Recording { .. }
        | Error::NoSuchScene { .. } => class::FileError::new_err(message),
        Error::NoSuchObject { .. } | Error::Parameter { .. } => {
            class::NotFoundError::new_err(message)
        }
        Error::Model(ModelError::WrongDerivative(_))
        | Error::WrongGradient { .. }
        | Error::Step(StepError::NotDifferentiable { .. }) => {
            class::DerivativeError::new_err(message)
        }
        Error::Step(StepError::CannotCollide { .. } | StepError::Unsupported { .. }) => {
            bad_input(message)
        }
        Error::Step(_) | Error::Overlapping(_) | Error::Model(ModelError::NotFinite { .. }) => {
            class::StepError::new_err(message)
        }
        Error::Sparse(_) => class::MatrixError::new_err(message),
        _ => bad_input(message),
    }
}

/// A result of the library as one of Python.
pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(Into::into).map_err(|error| worded(&error, error.to_string()))
    }
}
