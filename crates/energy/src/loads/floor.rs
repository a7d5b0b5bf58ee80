//! A penalty floor: `E = k d² / 2` for a point that is a depth `d` below it. It has no friction, and
//! lets points sink in. Its stiffness is finite, so explicit integrators take it.

use nalgebra::{RowVector3, Vector1};
use tautcloth_core::{
    BadValue, Blocks, ByLaw, Corners, Elastic, Elements, Law, Mat3, Nodes, Point, Strain, Vec3,
};

use crate::Hooke;
use crate::hooke::OneSided;

/// A term of points that a floor pushes.
pub type Floors = Elements<Floor, ByLaw<1, 1>>;

/// A level, springy floor under one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor {
    /// The point that it pushes up.
    pub point: Point,
    /// Its height in m: z, or y in a planar scene.
    pub level: f64,
    /// Force per depth in N/m, zero or more.
    pub stiffness: f64,
    up: Vec3,
}

impl Floor {
    /// A floor at `level` (m) that pushes each of `points` with `stiffness` (N/m).
    pub fn under(
        nodes: &Nodes,
        points: impl IntoIterator<Item = impl Into<Point>>,
        level: f64,
        stiffness: f64,
    ) -> Floors {
        let up = Vec3::ith(nodes.dimension() - 1, 1.0);
        points.into_iter().map(|point| Self { point: point.into(), level, stiffness, up }).collect()
    }
}

struct Depth<'a>(&'a Floor);

impl Strain<1, 1> for Depth<'_> {
    fn measure(&self, at: &Corners<1>) -> Vector1<f64> {
        Vector1::new(-at.offset(0, self.0.level * self.0.up).dot(&self.0.up))
    }

    fn jacobian(&self, _: &Corners<1>) -> [RowVector3<f64>; 1] {
        [-self.0.up.transpose()]
    }

    fn curvature(&self, _: &Corners<1>, _: &Vector1<f64>) -> Blocks<1> {
        [[Mat3::zeros()]]
    }
}

impl Elastic<1, 1> for Floor {
    const NAME: &'static str = "floor";

    fn points(&self) -> [Point; 1] {
        [self.point]
    }

    fn strain(&self) -> impl Strain<1, 1> {
        Depth(self)
    }

    fn law(&self) -> impl Law<1> {
        OneSided(Hooke::new(self.stiffness))
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        BadValue::finite("level (m)", self.level)?;
        BadValue::non_negative("stiffness (N/m)", self.stiffness)
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
