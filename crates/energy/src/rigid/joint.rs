//! A ball joint: the rigid law on the vector between two points, which is linear.

use tautcloth_core::{Blocks, ByLaw, Corners, Elastic, Elements, Law, Mat3, Point, Strain, Vec3};

use crate::Hooke;

/// A term of joints.
pub type Joints = Elements<Joint, ByLaw<2, 3>>;

/// Holds two points together, to within 1e-9 of the size of their object. It ties cloth to a body,
/// a body to an anchor, or two bodies to each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// The points that it joins.
    pub ends: [Point; 2],
    force: [f64; 3],
}

impl Joint {
    /// A joint of `a` and `b`.
    pub fn new(a: impl Into<Point>, b: impl Into<Point>) -> Self {
        Self { ends: [a.into(), b.into()], force: [0.0; 3] }
    }

    /// Its force on the first of its ends in the last step, in N.
    pub fn force(&self) -> Vec3 {
        self.force.into()
    }
}

struct Gap;

impl Strain<2, 3> for Gap {
    fn measure(&self, at: &Corners<2>) -> Vec3 {
        at.span(0, 1)
    }

    fn jacobian(&self, _: &Corners<2>) -> [Mat3; 2] {
        [-Mat3::identity(), Mat3::identity()]
    }

    fn curvature(&self, _: &Corners<2>, _: &Vec3) -> Blocks<2> {
        [[Mat3::zeros(); 2]; 2]
    }
}

impl Elastic<2, 3> for Joint {
    const NAME: &'static str = "joint";
    const RIGID: bool = true;

    fn points(&self) -> [Point; 2] {
        self.ends
    }

    fn strain(&self) -> impl Strain<2, 3> {
        Gap
    }

    fn law(&self) -> impl Law<3> {
        Hooke::new(0.0).with_prestress(self.force)
    }

    fn memory(&self) -> &[f64] {
        &self.force
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.force
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
