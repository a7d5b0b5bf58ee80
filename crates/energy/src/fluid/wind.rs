//! Wind on a triangle of area `A`. Each corner feels the air pass at `u`, the wind less its own
//! velocity, and takes `ρ A |u| (Cₙ uₙ + Cₜ uₜ) / 6` from the parts of `u` across and along the sheet.
//!
//! Each triangle meets undisturbed air: there is no wake and no added mass.

use tautcloth_core::{
    BadValue, Blocks, ByLoad, Coordinates, Corners, Elements, Load, Mat3, Nodes, Point, Vec3,
};

/// A term of wind on triangles.
pub type Winds = Elements<Wind, ByLoad<3>>;

/// The push of moving air on one triangle. With no wind it is the drag of still air.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wind {
    /// The corners of the triangle.
    pub corners: [Point; 3],
    /// The velocity of the air, in m/s.
    pub velocity: Vec3,
    /// The density of the air in kg/m³, zero or more. The default is 1.225.
    pub density: f64,
    /// The drag coefficient square on to the wind, zero or more. The default is 1.2.
    pub drag: f64,
    /// The drag coefficient edge on, zero or more. The default is 0.05.
    pub friction: f64,
}

impl Wind {
    /// A term that blows on each of `triangles` at `velocity` (m/s).
    pub fn on<P: Into<Point>>(
        triangles: impl IntoIterator<Item = [P; 3]>,
        velocity: impl Coordinates,
    ) -> Winds {
        let velocity = velocity.into_vec3();
        let wind = |corners: [P; 3]| Self {
            corners: corners.map(Into::into),
            velocity,
            density: 1.225,
            drag: 1.2,
            friction: 0.05,
        };
        triangles.into_iter().map(wind).collect()
    }

    /// The unit normal, and the matrix that takes `|u| u` to the force on a corner.
    #[inline]
    fn facing(&self, at: &Corners<3>) -> (Vec3, Mat3) {
        let cross = at.span(0, 1).cross(&at.span(0, 2));
        let normal = cross.try_normalize(0.0).unwrap_or_default();
        let across = (self.drag - self.friction) * normal * normal.transpose();
        (
            normal,
            self.density * cross.norm() / 12.0
                * (across + Mat3::from_diagonal_element(self.friction)),
        )
    }
}

impl Load<3> for Wind {
    const NAME: &'static str = "wind";

    fn points(&self) -> [Point; 3] {
        self.corners
    }

    #[inline]
    fn forces(&self, at: &Corners<3>, velocities: &[Vec3; 3]) -> [Vec3; 3] {
        let (_, catch) = self.facing(at);
        velocities.map(|own| self.velocity - own).map(|air| catch * (air.norm() * air))
    }

    #[inline]
    fn resistance(&self, at: &Corners<3>, velocities: &[Vec3; 3]) -> Blocks<3> {
        let (normal, catch) = self.facing(at);
        let mut blocks = [[Mat3::zeros(); 3]; 3];
        for (corner, own) in velocities.iter().enumerate() {
            let air = self.velocity - own;
            // Square on, the force goes as the square of the speed, so its slope is twice as steep.
            let square_on = air.try_normalize(0.0).unwrap_or_default().dot(&normal).powi(2);
            blocks[corner][corner] = (1.0 + square_on) * air.norm() * catch;
        }
        blocks
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        BadValue::vector("velocity (m/s)", self.velocity, nodes.dimension())?;
        BadValue::non_negative("density (kg/m³)", self.density)?;
        BadValue::non_negative("drag", self.drag)?;
        BadValue::non_negative("friction", self.friction)
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
