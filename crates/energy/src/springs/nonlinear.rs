//! Springs whose tension is not in proportion to their extension `e = l - l₀`.
//!
//! Each is its own law on the strain [`Length`], and shares its cusp at `l = 0`.

use nalgebra::{Matrix1, Vector1};
use tautcloth_core::{BadValue, ByLaw, Elastic, Elements, Error, Law, Nodes, Point, Pose, Strain};

use crate::Length;

/// The least share of its length that one move may leave a rubber band at any time on the way.
const MOST_CRUSHED: f64 = 0.1;

/// A term of nonlinear springs.
pub type NonlinearSprings = Elements<NonlinearSpring, ByLaw<2, 1>>;

/// How the tension of a [`NonlinearSpring`] follows from its extension `e`, in m.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Response {
    /// A spring that stiffens: the tension is `linear e + cubic e³`.
    Cubic {
        /// In N/m, zero or more.
        linear: f64,
        /// In N/m³, zero or more.
        cubic: f64,
    },
    /// A band of incompressible Mooney-Rivlin rubber. At a stretch `s`, its length over its rest
    /// length, the tension is `2 area (s - 1/s²) (c1 + c2/s)`. It cannot be crushed to a point.
    Rubber {
        /// In Pa, zero or more.
        c1: f64,
        /// In Pa, zero or more.
        c2: f64,
        /// Its cross-section at rest in m², zero or more.
        area: f64,
    },
    /// A cord that pulls with `stiffness e`, and goes slack when it is short.
    TensionOnly {
        /// In N/m, zero or more.
        stiffness: f64,
    },
}

/// A spring between two points with a nonlinear [`Response`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NonlinearSpring {
    /// The points that it joins.
    pub ends: [Point; 2],
    /// How its tension follows from its extension.
    pub response: Response,
    /// The length at which it has no tension in m, more than zero.
    pub rest_length: f64,
}

impl NonlinearSpring {
    /// A spring of `rest_length` (m) from `a` to `b`.
    pub fn new(
        a: impl Into<Point>,
        b: impl Into<Point>,
        response: Response,
        rest_length: f64,
    ) -> Self {
        Self { ends: [a.into(), b.into()], response, rest_length }
    }

    /// Its tension in N, negative in compression.
    pub fn tension(&self, nodes: &Nodes) -> Result<f64, Error> {
        Ok(self.respond(nodes.distance(self.ends[0], self.ends[1])? - self.rest_length)[1])
    }

    /// The energy, tension and stiffness at extension `e`.
    #[inline]
    fn respond(&self, e: f64) -> [f64; 3] {
        match self.response {
            Response::Cubic { linear, cubic } => {
                let added = cubic * e * e;
                [(0.5 * linear + 0.25 * added) * e * e, (linear + added) * e, linear + 3.0 * added]
            }
            // The invariants less 3 are written with their double root at rest factored out, so
            // that a small extension keeps its digits.
            Response::Rubber { c1, c2, area } => {
                let strain = e / self.rest_length;
                let s = 1.0 + strain;
                let density =
                    strain * strain * (c1 * (s + 2.0) / s + c2 * (2.0 * s + 1.0) / (s * s));
                let stress = 2.0 * strain * (s * s + s + 1.0) / (s * s) * (c1 + c2 / s);
                let modulus = 2.0 * (c1 * (1.0 + 2.0 / s.powi(3)) + 3.0 * c2 / s.powi(4));
                [
                    area * self.rest_length * density,
                    area * stress,
                    area * modulus / self.rest_length,
                ]
            }
            Response::TensionOnly { .. } if e < 0.0 => [0.0; 3],
            Response::TensionOnly { stiffness } => {
                [0.5 * stiffness * e * e, stiffness * e, stiffness]
            }
        }
    }
}

/// A spring as a law on its extension.
struct Responding<'a>(&'a NonlinearSpring);

impl Law<1> for Responding<'_> {
    fn energy(&self, extension: &Vector1<f64>) -> f64 {
        self.0.respond(extension.x)[0]
    }

    fn stress(&self, extension: &Vector1<f64>) -> Vector1<f64> {
        Vector1::new(self.0.respond(extension.x)[1])
    }

    fn stiffness(&self, extension: &Vector1<f64>) -> Matrix1<f64> {
        Matrix1::new(self.0.respond(extension.x)[2])
    }
}

impl Elastic<2, 1> for NonlinearSpring {
    const NAME: &'static str = "nonlinear spring";

    fn points(&self) -> [Point; 2] {
        self.ends
    }

    fn strain(&self) -> impl Strain<2, 1> {
        Length::Beyond(self.rest_length)
    }

    fn law(&self) -> impl Law<1> {
        Responding(self)
    }

    /// The energy of rubber is finite again once its ends have passed through each other.
    fn step_limit(&self, from: &Pose, to: &Pose) -> f64 {
        let Response::Rubber { .. } = self.response else { return 1.0 };
        let span = from.corners(self.ends).span(0, 1);
        let change = to.corners(self.ends).span(0, 1) - span;
        // The first root of `|span + t change| = MOST_CRUSHED |span|`.
        let (closing, spare) =
            (-span.dot(&change), (1.0 - MOST_CRUSHED.powi(2)) * span.norm_squared());
        let discriminant = closing * closing - change.norm_squared() * spare;
        if closing > 0.0 && discriminant > 0.0 {
            (spare / (closing + discriminant.sqrt())).min(1.0)
        } else {
            1.0
        }
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        let parameters: &[_] = match self.response {
            Response::Cubic { linear, cubic } => {
                &[("linear (N/m)", linear), ("cubic (N/m³)", cubic)]
            }
            Response::Rubber { c1, c2, area } => {
                &[("c1 (Pa)", c1), ("c2 (Pa)", c2), ("area (m²)", area)]
            }
            Response::TensionOnly { stiffness } => &[("stiffness (N/m)", stiffness)],
        };
        parameters.iter().try_for_each(|&(name, value)| BadValue::non_negative(name, value))?;
        BadValue::positive("rest_length (m)", self.rest_length)
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
