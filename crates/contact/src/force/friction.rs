//! Coulomb friction, as a potential of the slip.
//!
//! The force is `limit · u / max(|u|, creep)` against `u`, which is the slip plus `creep` times the drag at the start of the stage.
//! That is the return mapping of elastoplastic friction (Wriggers 2006): a contact that holds keeps its force with no slip, and one
//! that slides feels the whole limit. The limit, the normal and the points of contact are fixed for one iteration.

use tautcloth_core::Vec3;

/// The share of the way to its normal force that the load of relaxed friction goes in an iteration.
const RELAXATION: f64 = 0.3;

/// How friction follows the iterations. With a large coefficient, it changes the normal forces by more than they have changed it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Following {
    AtOnce,
    Relaxed,
    /// It keeps its limits, normals and points of contact.
    Frozen,
}

impl Following {
    /// The load of friction after an iteration, from what it was `before` and the normal `force`, in N.
    pub fn load(self, before: f64, force: f64) -> f64 {
        if self == Self::AtOnce { force } else { before + RELAXATION * (force - before) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Friction {
    /// The coefficient times the normal force, in N.
    pub limit: f64,
    pub normal: Vec3,
    /// In the units of the slip.
    pub creep: f64,
}

impl Friction {
    /// The part of a `motion` that is slip.
    #[inline]
    pub fn slip(&self, motion: Vec3) -> Vec3 {
        motion - self.normal.dot(&motion) * self.normal
    }

    /// The potential, in N times the units of the slip.
    #[inline]
    pub fn potential(&self, slip: Vec3) -> f64 {
        let (speed, creep) = (slip.norm(), self.creep);
        self.limit * if speed < creep { 0.5 * speed * speed / creep } else { speed - 0.5 * creep }
    }

    /// The gradient over the limit: a vector no longer than 1.
    #[inline]
    pub fn drag(&self, slip: Vec3) -> Vec3 {
        slip / slip.norm().max(self.creep)
    }

    /// The Hessian as two directions, each with a stiffness in N per unit of slip.
    ///
    /// Along the slip the true one has none, so Newton's method would overshoot a stop and swing to and fro.
    /// With the `expected` drag in place of one factor of the true one, it lands on the stop (Chan, Golub and
    /// Mulet's remedy for total variation).
    #[inline]
    pub fn stiffness(&self, slip: Vec3, expected: Vec3) -> [(f64, Vec3); 2] {
        let speed = slip.norm();
        if speed < self.creep {
            return square_to(self.normal).map(|along| (self.limit / self.creep, along));
        }
        let (along, stiffness) = (slip / speed, self.limit / speed);
        let across = self.normal.cross(&along);
        let sideways = 0.5 * expected.dot(&across);
        let ahead = (1.0 - expected.dot(&along) - sideways * sideways).max(0.0);
        [(stiffness, across - sideways * along), (stiffness * ahead, along)]
    }

    /// The drag that the linear model has after a `change` of slip. It may be longer than 1.
    pub fn predict(&self, slip: Vec3, expected: Vec3, change: Vec3) -> Vec3 {
        let speed = slip.norm();
        if speed < self.creep {
            return (slip + change) / self.creep;
        }
        (slip + change - expected * (slip.dot(&change) / speed)) / speed
    }
}

/// Two unit vectors that are square to a unit `normal` and to each other.
#[inline]
pub(crate) fn square_to(normal: Vec3) -> [Vec3; 2] {
    let first = normal.cross(&Vec3::ith(normal.iamin(), 1.0)).normalize();
    [first, normal.cross(&first)]
}
