//! A torsion spring at the joint of two links: `E = k (θ - θ₀)² / 2`, with `θ` zero when straight.
//!
//! In the plane `θ` has a sign and counts whole turns. In space it runs from 0 to π, and has no
//! derivative at 0. So a spring that rests straight takes the smooth vector `θ n` as its strain,
//! where `n` is the axis of the bend. One that rests bent has a cusp when straight, and leaves it
//! in a fixed direction.

use nalgebra::{Matrix3, Vector3};
use tautcloth_core::{
    Automatic, BadValue, ByLaw, Corners, Elastic, Elements, Error, Law, Measure, Nodes, Point,
    Real, Stage, Strain, Vec3,
};

use crate::Hooke;

/// A term of angle springs.
pub type AngleSprings = Elements<AngleSpring, ByLaw<3, 3>>;

/// Resists bending at the middle of three points, in a rope or in the plane.
///
/// The angle is how far the second link turns from the first: zero when straight. In a planar
/// scene it is positive anticlockwise, and in space it is from 0 to π.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AngleSpring {
    /// The points in their order along the rope.
    pub points: [Point; 3],
    /// Torque per angle in N m/rad, zero or more: for a rod, `EI` over the length of a link.
    pub stiffness: f64,
    /// The angle at which it has no torque, in rad.
    pub rest_angle: f64,
    /// Torque per rate of bending in N m s/rad, zero or more. In space, with a rest angle of zero,
    /// it also resists the turning of the plane of a bend, as in a rope that does not twist.
    pub damping: f64,
    planar: bool,
    last_angle: [f64; 1],
}

impl AngleSpring {
    /// A spring of `stiffness` (N m/rad) that is at rest when straight.
    pub fn straight(
        nodes: &Nodes,
        points: [impl Into<Point>; 3],
        stiffness: f64,
    ) -> Result<Self, Error> {
        let (points, planar) = (points.map(Into::into), nodes.dimension() == 2);
        let spring =
            Self { points, stiffness, rest_angle: 0.0, damping: 0.0, planar, last_angle: [0.0] };
        Ok(Self { last_angle: [spring.angle(nodes)?], ..spring })
    }

    /// A spring of `stiffness` (N m/rad) that is at rest at its present angle.
    pub fn at_rest(
        nodes: &Nodes,
        points: [impl Into<Point>; 3],
        stiffness: f64,
    ) -> Result<Self, Error> {
        let spring = Self::straight(nodes, points, stiffness)?;
        // Points in a line are seldom exactly so, and a slight rest angle would be a cusp.
        let [angle] = spring.last_angle;
        Ok(Self { rest_angle: if angle.abs() > 1e-9 { angle } else { 0.0 }, ..spring })
    }

    /// Its angle, in rad.
    pub fn angle(&self, nodes: &Nodes) -> Result<f64, Error> {
        Ok(self.angle_at(&nodes.corners(self.points)?))
    }

    fn angle_at(&self, at: &Corners<3>) -> f64 {
        let bend = Self { rest_angle: 0.0, ..*self }.strain().measure(at);
        if self.planar { bend.z } else { bend.norm() }
    }
}

struct Bend(AngleSpring);

/// Under this tangent of the angle, a series stands in for `atan(t) / t`.
const NEARLY_STRAIGHT: f64 = 1e-2;

impl Measure<3, 3> for Bend {
    fn measure<T: Real>(&self, _: Vec3, [a, b, c]: &[Vector3<T>; 3]) -> [T; 3] {
        let AngleSpring { planar, rest_angle, last_angle: [near], .. } = self.0;
        let (first, second, zero) = (b - a, c - b, T::zero());
        let (mut axis, along) = (first.cross(&second), first.dot(&second));
        if axis.norm_squared() + along * along == zero {
            // A link of no length has no direction.
            return [zero; 3];
        } else if planar {
            let (sin, cos) = near.sin_cos();
            let turn = (axis.z * cos - along * sin).atan2(along * cos + axis.z * sin);
            return [zero, zero, turn + (near - rest_angle)];
        }
        let square = axis.norm_squared() / (along * along);
        if rest_angle == 0.0 && along > zero && square < T::from(NEARLY_STRAIGHT.powi(2)) {
            let series = ((square / -7.0 + 0.2) * square - 1.0 / 3.0) * square + 1.0;
            return (axis * (series / along)).into();
        }
        if square < T::from(1e-24) {
            let aside = first.cross(&T::vector(Vec3::new(2.0, 3.0, 6.0))).normalize();
            axis += aside * (along * 1e-11);
        }
        let angle = axis.norm().atan2(along);
        if rest_angle == 0.0 {
            (axis.normalize() * angle).into()
        } else {
            [zero, zero, angle - rest_angle]
        }
    }
}

impl Elastic<3, 3> for AngleSpring {
    const NAME: &'static str = "angle spring";

    fn points(&self) -> [Point; 3] {
        self.points
    }

    fn strain(&self) -> impl Strain<3, 3> {
        Automatic(Bend(*self))
    }

    fn law(&self) -> impl Law<3> {
        Hooke::new(self.stiffness)
    }

    fn viscosity(&self) -> Option<Matrix3<f64>> {
        (self.damping > 0.0).then(|| Matrix3::from_diagonal_element(self.damping))
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        BadValue::non_negative("stiffness (N m/rad)", self.stiffness)?;
        BadValue::non_negative("damping (N m s/rad)", self.damping)?;
        BadValue::finite("rest_angle (rad)", self.rest_angle)?;
        let reachable = self.planar || (0.0..std::f64::consts::PI).contains(&self.rest_angle);
        BadValue::require(
            reachable,
            "rest_angle (rad)",
            self.rest_angle,
            "from 0 to under π in space",
        )
    }

    fn accept(&mut self, _: &Stage, at: &Corners<3>) {
        self.last_angle = [self.angle_at(at)];
    }

    fn memory(&self) -> &[f64] {
        &self.last_angle
    }

    fn remembers_motion(&self) -> bool {
        false
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.last_angle
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
