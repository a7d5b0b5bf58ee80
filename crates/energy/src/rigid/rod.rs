//! An exact distance: the rigid law on the strain [`Length`].

use tautcloth_core::{BadValue, ByLaw, Elastic, Elements, Error, Law, Nodes, Point, Stage, Strain};

use crate::ease::ease;
use crate::{Hooke, Length};

/// A term of rods.
pub type Rods = Elements<Rod, ByLaw<2, 1>>;

/// Holds two points a fixed distance apart, to within 1e-9 of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rod {
    /// The points that it joins.
    pub ends: [Point; 2],
    /// In m, more than zero. When it is changed, the rod grows to it during the next step.
    pub length: f64,
    /// The tension, then the easing of the length.
    memory: [f64; 4],
}

impl Rod {
    /// A rod of `length` (m) from `a` to `b`.
    pub fn new(a: impl Into<Point>, b: impl Into<Point>, length: f64) -> Self {
        Self { ends: [a.into(), b.into()], length, memory: [0.0; 4] }
    }

    /// A rod that keeps `a` and `b` as far apart as they now are.
    pub fn between(nodes: &Nodes, a: impl Into<Point>, b: impl Into<Point>) -> Result<Self, Error> {
        let (a, b) = (a.into(), b.into());
        Ok(Self::new(a, b, nodes.distance(a, b)?))
    }

    /// Its tension in the last step in N, negative in compression. Redundant rods share their load
    /// as if they were equally stiff.
    pub fn tension(&self) -> f64 {
        self.memory[0]
    }
}

impl Elastic<2, 1> for Rod {
    const NAME: &'static str = "rod";
    const RIGID: bool = true;

    fn points(&self) -> [Point; 2] {
        self.ends
    }

    fn strain(&self) -> impl Strain<2, 1> {
        Length::Beyond(self.length - self.memory[1])
    }

    fn law(&self) -> impl Law<1> {
        Hooke::new(0.0).with_prestress([self.tension()])
    }

    fn rigid_length(&self) -> f64 {
        self.length
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        let holds = self.length.is_finite() && self.length > 0.0;
        BadValue::require(
            holds,
            "length (m)",
            self.length,
            "finite and more than zero; a Joint has none",
        )
    }

    fn begin(&mut self, stage: &Stage) {
        ease(&mut self.memory[1..], &[self.length], stage);
    }

    fn memory(&self) -> &[f64] {
        &self.memory
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.memory
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
