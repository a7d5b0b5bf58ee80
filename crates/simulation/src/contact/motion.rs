//! Slides and turns that follow keys.

use nalgebra::{Isometry3, Rotation3};

use crate::{BadValue, Keys, Vec3};

/// A rigid motion with one parameter, which keys give over time.
#[derive(Clone, Copy, Debug)]
pub enum Motion {
    /// A move by this vector times the value, in m.
    Slide(Vec3),
    /// A turn about a line by the value, in rad.
    Turn {
        /// A point of the line, in m.
        pivot: Vec3,
        /// The direction of the line.
        axis: Vec3,
    },
}

/// They apply in their order.
#[derive(Clone, Debug, Default)]
pub struct Motions(pub Vec<(Motion, Keys)>);

impl Motion {
    /// Checks that the motion is finite, and stays in a scene of this `dimension`.
    pub fn validate(&self, dimension: usize) -> Result<(), BadValue> {
        match *self {
            Self::Slide(direction) => BadValue::place("direction (m)", direction, dimension),
            Self::Turn { pivot, axis } => BadValue::place("pivot (m)", pivot, dimension)
                .and(BadValue::positive("the length of its axis", axis.norm()))
                .and(check_axis(axis, dimension)),
        }
    }
}

impl Motions {
    /// Where the motions together have taken the world at a `time`.
    pub fn at(&self, time: f64) -> Isometry3<f64> {
        let each = self.0.iter().map(|(motion, keys)| match *motion {
            Motion::Slide(direction) => Isometry3::new(keys.at(time) * direction, Vec3::zeros()),
            Motion::Turn { pivot, axis } => {
                let turn = keys.at(time) * axis.normalize();
                Isometry3::new(pivot - Rotation3::new(turn) * pivot, turn)
            }
        });
        each.fold(Isometry3::identity(), |so_far, next| next * so_far)
    }

    /// Where they have taken a point from its `start`.
    pub fn carry(&self, start: Vec3, time: f64) -> Vec3 {
        self.at(time).transform_point(&start.into()).coords
    }

    /// How far they turn in all between two times, in rad.
    pub fn turning(&self, [from, to]: [f64; 2]) -> f64 {
        let turns = self.0.iter().filter(|it| matches!(it.0, Motion::Turn { .. }));
        turns.map(|(_, keys)| (keys.at(to) - keys.at(from)).abs()).sum()
    }
}

pub(super) fn check_axis(axis: Vec3, dimension: usize) -> Result<(), BadValue> {
    let (flat, allowed) = (axis.xy().norm(), "zero: a planar scene turns about [0, 0, 1]");
    BadValue::require(
        dimension == 3 || flat == 0.0,
        "the part of its axis in the plane",
        flat,
        allowed,
    )
}
