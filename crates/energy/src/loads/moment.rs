//! A couple about an edge of a triangle: a force on its tip, normal to it, and the opposite force
//! shared by the ends of the edge. It turns with the edge, so it has no potential.

use tautcloth_core::{
    BadValue, Blocks, ByLoad, Convexity, Corners, Elements, Load, Mat3, Nodes, Point, Vec3,
};

use crate::bending::dihedral::Wing;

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

fn wing(at: &Corners<3>) -> Option<Wing> {
    Wing::new(at.span(0, 1), at.span(0, 2), 1.0)
}

impl Load<3> for Moment {
    const NAME: &'static str = "moment";
    const CONVEXITY: Convexity = Convexity::Unknown;

    fn points(&self) -> [Point; 3] {
        self.points
    }

    fn forces(&self, at: &Corners<3>, _: &[Vec3; 3]) -> [Vec3; 3] {
        wing(at).map_or([Vec3::zeros(); 3], |wing| wing.slopes().map(|slope| self.moment * slope))
    }

    fn stiffness(&self, at: &Corners<3>) -> Blocks<3> {
        wing(at).map_or([[Mat3::zeros(); 3]; 3], |wing| wing.blocks(-self.moment))
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        BadValue::in_space(nodes)?;
        BadValue::finite("moment (N m)", self.moment)
    }
}
