//! A couple about an edge of a triangle: a force on its tip, normal to it, and the opposite force
//! shared by the ends of the edge. It turns with the edge, so it has no potential.

use tautcloth_core::{
    BadValue, Blocks, ByLoad, Convexity, Corners, Elements, Load, Nodes, Number, Point, Vec3,
    differentiate,
};

use crate::bending::dihedral::turn_slopes;

/// A term of moments.
pub type Moments = Elements<Moment, ByLoad<3>>;

/// A bending moment on an edge of a sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// The start and end of the edge, then the tip of the triangle that it turns.
    pub points: [Point; 3],
    /// In N m, by the right-hand rule about the edge.
    pub moment: f64,
}

impl Moment {
    /// A `moment` (N m) about `edge` on the triangle that it makes with `tip`.
    pub fn new(edge: [impl Into<Point>; 2], tip: impl Into<Point>, moment: f64) -> Self {
        let [start, end] = edge.map(Into::into);
        Self { points: [start, end, tip.into()], moment }
    }
}

impl Load<3> for Moment {
    const NAME: &'static str = "moment";
    const CONVEXITY: Convexity = Convexity::Unknown;

    fn points(&self) -> [Point; 3] {
        self.points
    }

    fn forces(&self, at: &Corners<3>, _: &[Vec3; 3]) -> [Vec3; 3] {
        let [_, edge, arm] = at.arms();
        turn_slopes(edge, arm).map(|slope| (slope * self.moment).into())
    }

    fn stiffness(&self, at: &Corners<3>) -> Blocks<3> {
        differentiate(at, |&[_, edge, arm]| {
            turn_slopes(edge, arm).map(|slope| slope * edge.0[0].like(-self.moment))
        })
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        BadValue::in_space(nodes)?;
        BadValue::finite("moment (N m)", self.moment)
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
