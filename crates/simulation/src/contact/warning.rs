//! What contact has mended on its own, or doubts.

use std::fmt;

/// Something about contact that did not stop the step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContactWarning {
    /// These objects lay exactly on each other, and were moved apart by about a thickness.
    Separated(Vec<String>),
    /// These objects meet where they could not be moved apart. Those places are ignored until they separate.
    Ignored(Vec<String>),
    /// This object is thicker than its edges are long. Its near neighbours keep less than that apart.
    ThickerThanEdges(String),
    /// The rules name this material or group, and no object has it.
    UnknownName(String),
}

impl ContactWarning {
    pub(super) fn is_about_the_start(&self) -> bool {
        matches!(self, Self::Separated(_) | Self::Ignored(_))
    }
}

impl fmt::Display for ContactWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Separated(objects) => {
                write!(f, "{objects:?} touched at the start, and were moved apart")
            }
            Self::Ignored(objects) => {
                write!(f, "{objects:?} touch and cannot be moved apart; those places are ignored")
            }
            Self::ThickerThanEdges(object) => {
                write!(f, "{object:?} is thicker than its edges are long, which makes contact slow")
            }
            Self::UnknownName(name) => {
                write!(
                    f,
                    "the rules of contact name {name:?}, and no object has that material or group"
                )
            }
        }
    }
}
