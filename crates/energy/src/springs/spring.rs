//! A Hookean spring: `E = k (l - l₀)² / 2`, with `k` in N/m and lengths in m.
//!
//! With unit axis `n`, the Hessian block of one end is `k n nᵀ + k (1 - l₀/l) (I - n nᵀ)`, and the
//! block between the ends is its negative. With `l₀ = 0` the energy is the smooth `k l² / 2` and
//! the block is `k I`. With `l₀ > 0` it has a cusp at `l = 0`; see [`Length`].

use nalgebra::Matrix1;
use tautcloth_core::fused::Fusion;
use tautcloth_core::{BadValue, ByLaw, Elastic, Elements, Error, Law, Nodes, Point, Strain};

use crate::{Hooke, Length};

/// A term of springs.
pub type Springs = Elements<Spring, ByLaw<2, 1>>;

/// A spring between two points, with energy `stiffness (length - rest_length)² / 2`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// The points that it joins.
    pub ends: [Point; 2],
    /// Tension per extension in N/m, zero or more.
    pub stiffness: f64,
    /// The length at which it has no tension in m, zero or more.
    pub rest_length: f64,
    /// Added tension per rate of extension in N s/m, zero or more.
    pub damping: f64,
}

impl Spring {
    /// A spring of `stiffness` (N/m) and `rest_length` (m) from `a` to `b`.
    pub fn new(a: impl Into<Point>, b: impl Into<Point>, stiffness: f64, rest_length: f64) -> Self {
        Self { ends: [a.into(), b.into()], stiffness, rest_length, damping: 0.0 }
    }

    /// A dashpot: a spring with `damping` (N s/m) and no stiffness.
    pub fn dashpot(a: impl Into<Point>, b: impl Into<Point>, damping: f64) -> Self {
        Self::new(a, b, 0.0, 0.0).damped(damping)
    }

    /// Sets its damping (N s/m), which resists only the relative velocity along it.
    #[must_use]
    pub fn damped(self, damping: f64) -> Self {
        Self { damping, ..self }
    }

    /// A spring of `stiffness` (N/m) that is at rest where `a` and `b` now are.
    pub fn at_rest(
        nodes: &Nodes,
        a: impl Into<Point>,
        b: impl Into<Point>,
        stiffness: f64,
    ) -> Result<Self, Error> {
        let (a, b) = (a.into(), b.into());
        Ok(Self::new(a, b, stiffness, nodes.distance(a, b)?))
    }

    /// Its length beyond the rest length, in m.
    pub fn extension(&self, nodes: &Nodes) -> Result<f64, Error> {
        Ok(nodes.distance(self.ends[0], self.ends[1])? - self.rest_length)
    }

    /// Its extension as a fraction of the rest length; zero if it has no rest length.
    pub fn relative_extension(&self, nodes: &Nodes) -> Result<f64, Error> {
        let extension = self.extension(nodes)?;
        Ok(if self.rest_length > 0.0 { extension / self.rest_length } else { 0.0 })
    }

    /// Its elastic tension in N, negative in compression.
    pub fn tension(&self, nodes: &Nodes) -> Result<f64, Error> {
        Ok(self.stiffness * self.extension(nodes)?)
    }

    /// Whether its strain is a length. Without a rest length or a damper it can be a smooth one.
    #[inline]
    fn measures_length(&self) -> bool {
        self.rest_length > 0.0 || self.damping > 0.0
    }
}

impl Elastic<2, 1> for Spring {
    const NAME: &'static str = "spring";

    #[inline]
    fn points(&self) -> [Point; 2] {
        self.ends
    }

    #[inline]
    fn strain(&self) -> impl Strain<2, 1> {
        if self.measures_length() { Length::Beyond(self.rest_length) } else { Length::HalfSquare }
    }

    #[inline]
    fn law(&self) -> impl Law<1> {
        if self.measures_length() {
            Hooke::new(self.stiffness)
        } else {
            // k l² / 2 is linear in half the squared length.
            Hooke::new(0.0).with_prestress([self.stiffness])
        }
    }

    #[inline]
    fn viscosity(&self) -> Option<Matrix1<f64>> {
        (self.damping > 0.0).then(|| Matrix1::new(self.damping))
    }

    fn fusion(springs: &[Self]) -> Option<Box<dyn Fusion + '_>> {
        super::fused::fusion(springs)
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        BadValue::non_negative("damping (N s/m)", self.damping)?;
        BadValue::non_negative("stiffness (N/m)", self.stiffness)?;
        BadValue::non_negative("rest_length (m)", self.rest_length)
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
