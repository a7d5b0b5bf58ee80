//! Two features, given by their corners: how near they are, and how far they can move.

mod ccd;
mod nearest;

use tautcloth_core::Vec3;

pub use ccd::time_of_impact;
pub(crate) use ccd::{least_height, least_separation};
pub(crate) use nearest::Nearest;

/// The corners of the first feature, then those of the second. Spare ones repeat the last.
pub(crate) type Corners = [Vec3; 4];

/// What two features are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Two points.
    Points,
    /// A point and an edge.
    PointEdge,
    /// A point and a triangle.
    PointFace,
    /// Two edges.
    Edges,
    /// A point and the unbounded plane through three others, which run anticlockwise seen from the point.
    PointPlane,
}

impl Kind {
    pub(crate) const ALL: [Self; 5] =
        [Self::Points, Self::PointEdge, Self::PointFace, Self::Edges, Self::PointPlane];

    /// The corners of each feature.
    #[inline]
    pub(crate) fn sides(self) -> [std::ops::Range<usize>; 2] {
        match self {
            Self::Points => [0..1, 1..2],
            Self::PointEdge => [0..1, 1..3],
            Self::PointFace | Self::PointPlane => [0..1, 1..4],
            Self::Edges => [0..2, 2..4],
        }
    }
}
