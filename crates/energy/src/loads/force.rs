//! A constant force: `E = -f · x`, with `f` in N. The energy is zero at the origin.

use tautcloth_core::{
    BadValue, Blocks, ByHand, Convexity, Coordinates, Elements, Energy, Mat3, Nodes, Point, Vec3,
};

/// A term of constant forces.
pub type Forces = Elements<Force, ByHand<1>>;

/// A constant force on a point, with energy `-force · position`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Force {
    /// The point that is pushed.
    pub point: Point,
    /// The force, in N.
    pub force: Vec3,
}

impl Force {
    /// A `force` (N) on `point`.
    pub fn new(point: impl Into<Point>, force: impl Coordinates) -> Self {
        Self { point: point.into(), force: force.into_vec3() }
    }

    /// A term that puts the whole of `force` (N) on each of `points`.
    pub fn on_each(
        points: impl IntoIterator<Item = impl Into<Point>>,
        force: impl Coordinates,
    ) -> Forces {
        let force = force.into_vec3();
        points.into_iter().map(|point| Self::new(point, force)).collect()
    }
}

impl Energy<1> for Force {
    const NAME: &'static str = "force";
    const CONVEXITY: Convexity = Convexity::Linear;

    fn points(&self) -> [Point; 1] {
        [self.point]
    }

    fn value(&self, [position]: &[Vec3; 1]) -> f64 {
        -self.force.dot(position)
    }

    fn gradient(&self, _: &[Vec3; 1]) -> [Vec3; 1] {
        [-self.force]
    }

    fn hessian(&self, _: &[Vec3; 1]) -> Blocks<1> {
        [[Mat3::zeros()]]
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        BadValue::vector("force (N)", self.force, nodes.dimension())
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
