//! A pin: `E = k |x - X|² / 2`, with `k` in N/m and the target `X` in m. It is smooth everywhere.

use tautcloth_core::{
    BadValue, Blocks, ByLaw, Coordinates, Corners, Elastic, Elements, Error, Law, Mat3, Nodes,
    Point, Stage, Strain, Vec3,
};

use crate::Hooke;
use crate::ease::ease;

/// A term of pins.
pub type Pins = Elements<Pin, ByLaw<1, 3>>;

/// Draws a point to a target, with energy `stiffness |position - target|² / 2`.
///
/// To hold a node exactly, use [`Nodes::fix`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pin {
    /// The point that is held.
    pub point: Point,
    /// Where it is drawn to, in m. When it is changed, it travels there during the next step.
    pub target: Vec3,
    /// Force per distance from the target in N/m, zero or more.
    pub stiffness: f64,
    easing: [f64; 7],
}

impl Pin {
    /// A pin of `stiffness` (N/m) that draws `point` to `target` (m).
    pub fn new(point: impl Into<Point>, target: impl Coordinates, stiffness: f64) -> Self {
        Self { point: point.into(), target: target.into_vec3(), stiffness, easing: [0.0; 7] }
    }

    /// Its force on its point, in N.
    pub fn force(&self, nodes: &Nodes) -> Result<Vec3, Error> {
        Ok(self.stiffness * (self.target - nodes.position(self.point)?))
    }

    /// Moves the target (m).
    pub fn move_to(&mut self, target: impl Coordinates) {
        self.target = target.into_vec3();
    }
}

impl Elastic<1, 3> for Pin {
    const NAME: &'static str = "pin";

    fn points(&self) -> [Point; 1] {
        [self.point]
    }

    fn strain(&self) -> impl Strain<1, 3> {
        Offset { target: self.target - Vec3::from_column_slice(&self.easing[..3]) }
    }

    fn law(&self) -> impl Law<3> {
        Hooke::new(self.stiffness)
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        BadValue::vector("target (m)", self.target, nodes.dimension())?;
        BadValue::non_negative("stiffness (N/m)", self.stiffness)
    }

    fn begin(&mut self, stage: &Stage) {
        ease(&mut self.easing, self.target.as_slice(), stage);
    }

    fn memory(&self) -> &[f64] {
        &self.easing
    }

    fn remembers_motion(&self) -> bool {
        false
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.easing
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}

/// The vector from a target to a point, in m.
struct Offset {
    target: Vec3,
}

impl Strain<1, 3> for Offset {
    fn measure(&self, at: &Corners<1>) -> Vec3 {
        at.offset(0, self.target)
    }

    fn jacobian(&self, _: &Corners<1>) -> [Mat3; 1] {
        [Mat3::identity()]
    }

    fn curvature(&self, _: &Corners<1>, _: &Vec3) -> Blocks<1> {
        [[Mat3::zeros()]]
    }
}
