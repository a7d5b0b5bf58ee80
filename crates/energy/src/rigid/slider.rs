//! A point on a rail: the rigid law on its offset `r - (r·n) n` from the line through two other points, where `r`
//! runs from the first of those to it, and `n` is the unit vector from the first to the second.
//!
//! A rail of no length has no direction, and is refused.

use nalgebra::Vector3;
use tautcloth_core::{
    Automatic, BadValue, ByLaw, Elastic, Elements, Law, Measure, Nodes, Point, Real, Strain, Vec3,
};

use crate::Hooke;

/// A term of sliders.
pub type Sliders = Elements<Slider, ByLaw<3, 3>>;

/// Holds a point on the line through two others, to within 1e-9 of the size of their object, as a ring is held
/// on a rail. It slides without friction, and past their ends too.
///
/// The rail may be two anchors, two nodes, or two points of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slider {
    /// The point that slides.
    pub point: Point,
    /// The points that the rail runs through.
    pub rail: [Point; 2],
    stress: [f64; 3],
}

impl Slider {
    /// Holds `point` on a `rail`.
    pub fn new(point: impl Into<Point>, rail: [impl Into<Point>; 2]) -> Self {
        Self { point: point.into(), rail: rail.map(Into::into), stress: [0.0; 3] }
    }

    /// A term that holds each of `points` on one `rail`.
    pub fn on_each(
        points: impl IntoIterator<Item = impl Into<Point>>,
        rail: [impl Into<Point>; 2],
    ) -> Sliders {
        let rail = rail.map(Into::into);
        points.into_iter().map(|point| Self::new(point, rail)).collect()
    }

    /// The force of the rail on the point in the last step, in N.
    pub fn force(&self) -> Vec3 {
        -Vec3::from(self.stress)
    }
}

struct OffRail;

impl Measure<3, 3> for OffRail {
    fn measure<T: Real>(&self, _: Vec3, [point, start, end]: &[Vector3<T>; 3]) -> [T; 3] {
        let (arm, rail) = (point - start, end - start);
        (arm - rail * (arm.dot(&rail) / rail.norm_squared())).into()
    }
}

impl Elastic<3, 3> for Slider {
    const NAME: &'static str = "slider";
    const RIGID: bool = true;

    fn points(&self) -> [Point; 3] {
        [self.point, self.rail[0], self.rail[1]]
    }

    fn strain(&self) -> impl Strain<3, 3> {
        Automatic(OffRail)
    }

    fn law(&self) -> impl Law<3> {
        Hooke::new(0.0).with_prestress(self.stress)
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        BadValue::positive(
            "the length of its rail (m)",
            nodes.distance(self.rail[0], self.rail[1]).unwrap_or(0.0),
        )
    }

    fn memory(&self) -> &[f64] {
        &self.stress
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.stress
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
