//! The buoyancy of a shape that can deform, face by face.
//!
//! By the divergence theorem `∫ d dV = -Σ A ⟨d₊²⟩ / 2`, where `A` is the upward part of a face's
//! outward area and `⟨d₊²⟩` the mean over it of the squared depth, taken as zero where it is dry.
//! That integral is the strain, and the liquid's weight its stress. Most of each face's Hessian
//! cancels with its neighbours', so the solver's matrix takes only the vertical part.

use nalgebra::Vector3;
use tautcloth_core::{
    Automatic, BadValue, Blocks, ByLaw, Elastic, Elements, Law, Mat3, Measure, Nodes, Point, Real,
    Strain, Vec3,
};

use crate::{Hooke, Liquid};

/// The buoyancy of a closed surface, from [`Liquid::around_surface`].
pub type WetFaces = Elements<WetFace, ByLaw<3, 1>>;

/// The buoyancy of a polygon in a planar scene, from [`Liquid::around_outline`].
pub type WetEdges = Elements<WetEdge, ByLaw<2, 1>>;

/// One triangle's part of the buoyancy of a closed surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WetFace {
    /// What it is in.
    pub liquid: Liquid,
    /// Anticlockwise from outside.
    pub(super) corners: [Point; 3],
}

/// One side's part of the buoyancy of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WetEdge {
    /// What it is in.
    pub liquid: Liquid,
    /// Anticlockwise round the polygon.
    pub(super) ends: [Point; 2],
    pub(super) thickness: f64,
}

/// A face's part of `∫ d dV` below a level.
struct Displaced(f64);

impl Measure<3, 1> for Displaced {
    fn measure<T: Real>(&self, origin: Vec3, x: &[Vector3<T>; 3]) -> [T; 1] {
        let [a, b, c] = deepest_first(x.map(|corner| -corner.z + (self.0 - origin.z)));
        let whole = (a * a + b * b + c * c + a * b + b * c + c * a) / 6.0;
        let tip = |own: T, [p, q]: [T; 2]| own.powi(4) / ((own - p) * (own - q) * 6.0);
        let mean = match [a, b, c].map(|depth| depth > T::zero()) {
            [false, ..] => T::zero(),
            [_, false, _] => tip(a, [b, c]),
            [_, _, false] => whole - tip(c, [a, b]),
            _ => whole,
        };
        [(x[1] - x[0]).cross(&(x[2] - x[0])).z * mean * -0.25]
    }

    fn convex_part(&self, exact: impl FnOnce() -> Blocks<3>) -> Blocks<3> {
        vertical_part(exact(), 2)
    }
}

impl Measure<2, 1> for Displaced {
    fn measure<T: Real>(&self, origin: Vec3, x: &[Vector3<T>; 2]) -> [T; 1] {
        let [a, b] = deepest_first(x.map(|end| -end.y + (self.0 - origin.y)));
        let mean = match [a, b].map(|depth| depth > T::zero()) {
            [false, _] => T::zero(),
            [_, false] => a.powi(3) / ((a - b) * 3.0),
            _ => (a * a + a * b + b * b) / 3.0,
        };
        [(x[1].x - x[0].x) * mean * 0.5]
    }

    fn convex_part(&self, exact: impl FnOnce() -> Blocks<2>) -> Blocks<2> {
        vertical_part(exact(), 1)
    }
}

fn deepest_first<T: Real, const N: usize>(mut depths: [T; N]) -> [T; N] {
    for (i, j) in (0..N).flat_map(|i| (i + 1..N).map(move |j| (i, j))) {
        if depths[j] > depths[i] {
            depths.swap(i, j);
        }
    }
    depths
}

/// The entries along `up`, which are definite, if the face looks down and they are positive.
fn vertical_part<const N: usize>(blocks: Blocks<N>, up: usize) -> Blocks<N> {
    let keep = (0..N).map(|i| blocks[i][i][(up, up)]).sum::<f64>() > 0.0;
    let part =
        |block: Mat3| Mat3::from_diagonal(&Vec3::ith(up, if keep { block[(up, up)] } else { 0.0 }));
    blocks.map(|row| row.map(part))
}

impl Elastic<3, 1> for WetFace {
    const NAME: &'static str = "buoyancy";

    fn points(&self) -> [Point; 3] {
        self.corners
    }

    fn strain(&self) -> impl Strain<3, 1> {
        Automatic(Displaced(self.liquid.level))
    }

    fn law(&self) -> impl Law<1> {
        Hooke::new(0.0).with_prestress([self.liquid.weight()])
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        self.liquid.validate()
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}

impl Elastic<2, 1> for WetEdge {
    const NAME: &'static str = "buoyancy";

    fn points(&self) -> [Point; 2] {
        self.ends
    }

    fn strain(&self) -> impl Strain<2, 1> {
        Automatic(Displaced(self.liquid.level))
    }

    fn law(&self) -> impl Law<1> {
        Hooke::new(0.0).with_prestress([self.liquid.weight() * self.thickness])
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        let dimension = nodes.dimension() as f64;
        BadValue::require(
            dimension == 2.0,
            "the dimension of the scene",
            dimension,
            "2 for an outline",
        )?;
        BadValue::positive("thickness (m)", self.thickness)?;
        self.liquid.validate()
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
