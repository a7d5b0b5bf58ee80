//! A torsion spring between two triangles: `E = k (θ - θ₀)² / 2`, with `k` in N m/rad.
//!
//! The hinge remembers its angle from step to step, so `θ` and the torque are continuous through
//! ±π, as long as no single step turns it by π/2 away from rest, or by π toward it.

use std::f64::consts::FRAC_PI_2;

use nalgebra::Matrix1;
use tautcloth_core::{
    BadValue, ByLaw, Corners, Elastic, Elements, Error, Law, Nodes, Point, Pose, Stage, Strain,
};

use super::dihedral::Dihedral;
use crate::Hooke;

/// A term of hinges.
pub type Hinges = Elements<Hinge, ByLaw<4, 1>>;

/// Resists a change of the angle between two triangles, with energy
/// `stiffness (angle - rest_angle)² / 2`.
///
/// The angle is zero when they are flat. Seen from the side on which the first wing is to the left
/// of the edge, it is positive in a valley and negative on a mountain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hinge {
    /// The start and end of the shared edge, then the tips of the two wings.
    pub points: [Point; 4],
    /// Torque per angle in N m/rad, zero or more.
    pub stiffness: f64,
    /// The angle at which it has no torque, in rad. It may be changed between steps.
    pub rest_angle: f64,
    /// Torque per rate of turning in N m s/rad, zero or more.
    pub damping: f64,
    /// The angle after the last step.
    pub(super) last_angle: [f64; 1],
}

impl Hinge {
    /// A hinge of `stiffness` (N m/rad) that is at rest at its present angle.
    pub fn at_rest(
        nodes: &Nodes,
        edge: [impl Into<Point>; 2],
        wings: [impl Into<Point>; 2],
        stiffness: f64,
    ) -> Result<Self, Error> {
        let ([a, b], [left, right]) = (edge.map(Into::into), wings.map(Into::into));
        let flat = Self {
            points: [a, b, left, right],
            stiffness,
            rest_angle: 0.0,
            damping: 0.0,
            last_angle: [0.0],
        };
        let angle = flat.angle(nodes)?;
        Ok(Self { rest_angle: angle, last_angle: [angle], ..flat })
    }

    /// Its angle in rad, counting whole turns.
    pub fn angle(&self, nodes: &Nodes) -> Result<f64, Error> {
        Ok(self.dihedral().angle(&nodes.corners(self.points)?))
    }

    /// Remembers what later angles need of the one at a `pose`, if the rest angle is not going to change. Within a
    /// quarter turn of rest that is nothing, so the memory stays as it is, and a flat hinge needs no arctangent.
    #[inline]
    pub(super) fn count_turns(&mut self, pose: &Pose) {
        let (start, arm) =
            (pose.position(self.points[0]), |corner: usize| pose.position(self.points[corner]));
        let (edge, left, right) = (arm(1) - start, arm(2) - start, arm(3) - start);
        let wings_are_open =
            edge.dot(&left) * edge.dot(&right) > edge.dot(&edge) * left.dot(&right);
        if !(wings_are_open && self.rest_angle == 0.0 && self.last_angle == [0.0]) {
            let angle = self.dihedral().angle(&pose.corners(self.points));
            self.last_angle =
                [if (angle - self.rest_angle).abs() < FRAC_PI_2 { self.rest_angle } else { angle }];
        }
    }

    #[inline]
    pub(super) fn dihedral(&self) -> Dihedral {
        Dihedral::after(self.last_angle[0], self.rest_angle)
    }
}

impl Elastic<4, 1> for Hinge {
    const NAME: &'static str = "hinge";

    #[inline]
    fn points(&self) -> [Point; 4] {
        self.points
    }

    #[inline]
    fn strain(&self) -> impl Strain<4, 1> {
        self.dihedral()
    }

    #[inline]
    fn law(&self) -> impl Law<1> {
        Hooke::new(self.stiffness)
    }

    #[inline]
    fn viscosity(&self) -> Option<Matrix1<f64>> {
        (self.damping > 0.0).then(|| Matrix1::new(self.damping))
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        BadValue::non_negative("damping (N m s/rad)", self.damping)?;
        BadValue::non_negative("stiffness (N m/rad)", self.stiffness)?;
        BadValue::finite("rest_angle (rad)", self.rest_angle)
    }

    fn accept(&mut self, _: &Stage, at: &Corners<4>) {
        self.last_angle = [self.dihedral().angle(at)];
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
