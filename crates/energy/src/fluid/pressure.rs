//! Pressure on a triangle: a third of `p N` on each corner, where `N` is its area times its normal.
//!
//! It follows the triangle. On a closed surface that is the potential `-p V`, but a free edge has
//! none, so it is a load.

use std::array::from_fn;

use tautcloth_core::{
    BadValue, Blocks, ByLoad, Convexity, Corners, Elements, Load, Nodes, Point, Vec3,
};

/// A term of pressures.
pub type Pressures = Elements<Pressure, ByLoad<3>>;

/// A constant pressure that pushes a triangle toward its front, from which its corners run
/// anticlockwise. It inflates a closed surface that faces outward.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pressure {
    /// The corners of the triangle.
    pub corners: [Point; 3],
    /// The pressure behind it less that in front, in Pa.
    pub pressure: f64,
}

impl Pressure {
    /// A term that puts `pressure` (Pa) on each of `triangles`.
    pub fn on<P: Into<Point>>(
        triangles: impl IntoIterator<Item = [P; 3]>,
        pressure: f64,
    ) -> Pressures {
        triangles
            .into_iter()
            .map(|corners| Self { corners: corners.map(Into::into), pressure })
            .collect()
    }
}

impl Load<3> for Pressure {
    const NAME: &'static str = "pressure";
    const CONVEXITY: Convexity = Convexity::Unknown;

    fn points(&self) -> [Point; 3] {
        self.corners
    }

    fn forces(&self, at: &Corners<3>, _: &[Vec3; 3]) -> [Vec3; 3] {
        [self.pressure / 6.0 * at.span(0, 1).cross(&at.span(0, 2)); 3]
    }

    fn stiffness(&self, at: &Corners<3>) -> Blocks<3> {
        [from_fn(|j| -self.pressure / 6.0 * at.span((j + 1) % 3, (j + 2) % 3).cross_matrix()); 3]
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        BadValue::in_space(nodes)?;
        BadValue::finite("pressure (Pa)", self.pressure)
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
