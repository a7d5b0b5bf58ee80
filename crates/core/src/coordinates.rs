//! Vectors and axes. Everything is stored with three coordinates; a planar scene keeps z at zero.

use std::fmt;

use nalgebra::{Matrix3, Vector2, Vector3};

/// A position, velocity or force.
pub type Vec3 = Vector3<f64>;

/// One block of a Hessian: how the gradient at one point changes as another moves, in N/m.
pub type Mat3 = Matrix3<f64>;

/// Two or three coordinates, as an array or a vector. With two, z is zero.
pub trait Coordinates {
    /// The same place or direction with three coordinates.
    fn into_vec3(self) -> Vec3;
}

impl Coordinates for Vec3 {
    fn into_vec3(self) -> Vec3 {
        self
    }
}

impl Coordinates for [f64; 3] {
    fn into_vec3(self) -> Vec3 {
        self.into()
    }
}

impl Coordinates for Vector2<f64> {
    fn into_vec3(self) -> Vec3 {
        self.push(0.0)
    }
}

impl Coordinates for [f64; 2] {
    fn into_vec3(self) -> Vec3 {
        Vector2::from(self).into_vec3()
    }
}

/// An axis of the world. Up is z in space and y in the plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// The first coordinate.
    X,
    /// The second coordinate.
    Y,
    /// The third coordinate, which a planar scene lacks.
    Z,
}

impl Axis {
    /// The axes in the order of a vector's coordinates.
    pub const ALL: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["x", "y", "z"][*self as usize])
    }
}

/// The lowest and the highest corner of the box around `positions`; the origin if there are none.
pub fn bounds(positions: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    let boxes = positions.into_iter().map(|position| [position; 2]);
    boxes.reduce(|[low, high], [next, _]| [low.inf(&next), high.sup(&next)]).unwrap_or_default()
}

/// The diagonal of that box, in m.
pub fn extent(positions: impl IntoIterator<Item = Vec3>) -> f64 {
    let [low, high] = bounds(positions);
    (high - low).norm()
}
