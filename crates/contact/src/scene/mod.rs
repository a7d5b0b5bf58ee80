//! What can collide, and by which rules.

mod object;
mod pair;
mod rules;
mod shape;
mod world;

pub use object::{Frame, Mount, Object, Placement};
pub(crate) use pair::{Feature, Pair};
pub use rules::{Contact, Skin};
pub(crate) use shape::Cell;
pub use shape::Shape;
pub(crate) use world::Spacing;
pub use world::World;
