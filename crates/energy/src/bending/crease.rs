//! A fold line: a hinge whose rest angle can follow the clock, and that can yield.
//!
//! Yield is perfectly plastic. Within a step the energy is `k e² / 2` up to the yield angle `y` and
//! `k y (|e| - y/2)` beyond it, whose minimum is the implicit return map. After the step the
//! excess of `e` over `y` is added to the plastic angle for good.

use nalgebra::{Matrix1, Vector1};
use tautcloth_core::{
    BadValue, ByLaw, Corners, Elastic, Elements, Error, Law, Nodes, Point, Stage, Strain,
};

use super::dihedral::Dihedral;
use crate::{Hinge, Keys};

/// A term of creases.
pub type Creases = Elements<Crease, ByLaw<4, 1>>;

/// A torsion spring along a fold. Its angle is that of a [`Hinge`]: zero when flat, positive in a
/// valley, and continuous through ±π.
#[derive(Clone, Debug, PartialEq)]
pub struct Crease {
    /// The start and end of the shared edge, then the tips of the two wings.
    pub points: [Point; 4],
    /// Torque per angle in N m/rad, zero or more.
    pub stiffness: f64,
    /// Torque per rate of turning in N m s/rad, zero or more.
    pub damping: f64,
    /// How far it bends, in rad, before it yields and stays bent.
    pub yield_angle: Option<f64>,
    keys: Option<Keys>,
    angles: [f64; 3],
}

/// The entries of `angles`.
const LAST: usize = 0;
const REST: usize = 1;
const PLASTIC: usize = 2;

impl From<Hinge> for Crease {
    fn from(hinge: Hinge) -> Self {
        let Hinge { points, stiffness, damping, rest_angle, .. } = hinge;
        let angles = [hinge.last_angle[0], rest_angle, 0.0];
        Self { points, stiffness, damping, yield_angle: None, keys: None, angles }
    }
}

impl Crease {
    /// A crease of `stiffness` (N m/rad) that is at rest at its present angle.
    pub fn at_rest(
        nodes: &Nodes,
        edge: [impl Into<Point>; 2],
        wings: [impl Into<Point>; 2],
        stiffness: f64,
    ) -> Result<Self, Error> {
        Hinge::at_rest(nodes, edge, wings, stiffness).map(Self::from)
    }

    /// Its angle in rad, counting whole turns.
    pub fn angle(&self, nodes: &Nodes) -> Result<f64, Error> {
        Ok(self.dihedral().angle(&nodes.corners(self.points)?))
    }

    /// The angle that it is set to, in rad. It has no torque at this plus the plastic angle.
    pub fn rest_angle(&self) -> f64 {
        self.angles[REST]
    }

    /// How far it has yielded, in rad.
    pub fn plastic_angle(&self) -> f64 {
        self.angles[PLASTIC]
    }

    /// Sets the rest angle (rad), in place of any keys.
    pub fn set_rest_angle(&mut self, angle: f64) {
        (self.angles[REST], self.keys) = (angle, None);
    }

    /// Makes the rest angle (rad) follow `keys` from the next step on.
    pub fn key_rest_angle(&mut self, keys: Keys) {
        self.keys = Some(keys);
    }

    /// The keys of its rest angle, if it has any.
    pub fn keys(&self) -> Option<&Keys> {
        self.keys.as_ref()
    }

    fn dihedral(&self) -> Dihedral {
        Dihedral::after(self.angles[LAST], self.angles[REST] + self.angles[PLASTIC])
    }

    fn yielding(&self) -> Yielding {
        Yielding { stiffness: self.stiffness, limit: self.yield_angle.unwrap_or(f64::INFINITY) }
    }
}

struct Yielding {
    stiffness: f64,
    limit: f64,
}

impl Yielding {
    fn elastic_part(&self, bend: f64) -> f64 {
        bend.abs().min(self.limit).copysign(bend)
    }
}

impl Law<1> for Yielding {
    fn energy(&self, bend: &Vector1<f64>) -> f64 {
        let elastic = self.elastic_part(bend.x);
        self.stiffness * elastic * (bend.x - 0.5 * elastic)
    }

    fn stress(&self, bend: &Vector1<f64>) -> Vector1<f64> {
        Vector1::new(self.stiffness * self.elastic_part(bend.x))
    }

    fn stiffness(&self, bend: &Vector1<f64>) -> Matrix1<f64> {
        // A crease that has just yielded sits on the kink, and may as well spring back.
        Matrix1::new(if bend.x.abs() <= self.limit + 1e-12 { self.stiffness } else { 0.0 })
    }
}

impl Elastic<4, 1> for Crease {
    const NAME: &'static str = "crease";

    fn points(&self) -> [Point; 4] {
        self.points
    }

    fn strain(&self) -> impl Strain<4, 1> {
        self.dihedral()
    }

    fn law(&self) -> impl Law<1> {
        self.yielding()
    }

    fn viscosity(&self) -> Option<Matrix1<f64>> {
        (self.damping > 0.0).then(|| Matrix1::new(self.damping))
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        BadValue::non_negative("stiffness (N m/rad)", self.stiffness)?;
        BadValue::non_negative("damping (N m s/rad)", self.damping)?;
        BadValue::finite("rest angle (rad)", self.rest_angle())?;
        self.yield_angle.map_or(Ok(()), |angle| BadValue::positive("yield_angle (rad)", angle))
    }

    fn begin(&mut self, stage: &Stage) {
        if let Some(keys) = &self.keys {
            self.angles[REST] = keys.at(stage.time);
        }
    }

    fn accept(&mut self, stage: &Stage, at: &Corners<4>) {
        let dihedral = self.dihedral();
        self.angles[LAST] = dihedral.angle(at);
        if !stage.provisional {
            let bend = self.angles[LAST] - dihedral.rest;
            self.angles[PLASTIC] += bend - self.yielding().elastic_part(bend);
        }
    }

    fn memory(&self) -> &[f64] {
        &self.angles
    }

    fn remembers_motion(&self) -> bool {
        self.angles[PLASTIC] != 0.0
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.angles
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }
}
