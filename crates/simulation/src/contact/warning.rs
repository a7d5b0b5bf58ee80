//! What contact has mended on its own, or doubts.

use std::fmt;

use tautcloth_core::Rounded;

use crate::Pinch;

/// Something about contact that did not stop the step.
#[derive(Clone, Debug, PartialEq)]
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
    /// These objects passed through each other at a start, and were moved apart.
    #[non_exhaustive]
    Mended {
        /// The names of the objects.
        objects: Vec<String>,
        /// How many pairs overlapped.
        found: usize,
        /// How many pairs of cloth still do. They are ignored until they separate.
        left: usize,
    },
    /// The first pinch of these objects. [`pinches`](crate::Simulation::pinches) has those of the last step.
    Pinched(Pinch),
    /// This garment slid down by so many metres as it was dressed, so it may not be worn.
    Slipped(String, f64),
}

/// Its numbers are finite.
impl Eq for ContactWarning {}

impl ContactWarning {
    pub(super) fn is_about_the_start(&self) -> bool {
        matches!(self, Self::Separated(_) | Self::Ignored(_) | Self::Mended { .. })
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
            Self::Mended { objects, found, left: 0 } => {
                write!(
                    f,
                    "{objects:?} overlapped at the start in {found} pairs, and were moved apart"
                )
            }
            Self::Mended { objects, found, left } => write!(
                f,
                "{objects:?} overlapped at the start in {found} pairs; {left} could not be moved apart, and are ignored until they separate"
            ),
            Self::Pinched(Pinch { objects, time, position: at, depth, .. }) => write!(
                f,
                "by {} s there was no room between {objects:?} near ({:.4}, {:.4}, {:.4}) m, so an obstacle yielded by {depth:.1e} m",
                Rounded(*time),
                at.x,
                at.y,
                at.z
            ),
            Self::Slipped(garment, drop) => write!(
                f,
                "{garment:?} slid down by {drop:.2} m as it was dressed; check that it fits the body, or attach it to that"
            ),
            Self::UnknownName(name) => {
                write!(
                    f,
                    "the rules of contact name {name:?}, and no object has that material or group"
                )
            }
        }
    }
}
