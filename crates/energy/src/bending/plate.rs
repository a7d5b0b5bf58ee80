//! Kirchhoff bending of one triangle: `E = A D ((1 - ν) κ:κ + ν (tr κ)²) / 2`, with `D` in N m.
//!
//! Its curvature `κ` is linear in the angles of the hinges around it, by the weights of a
//! [`Patch`]. So it shares their singular cases, and is exact under rigid motion.

use nalgebra::{SMatrix, Vector1};
use tautcloth_core::{
    Blocks, ByLaw, Corners, Elastic, Elements, Error, Fields, Kernel, Law, Mat3, Nodes, Number,
    Point, Stage, Strain, Triple, Vec3,
};

use super::dihedral::{Dihedral, angle, angle_slopes};
use super::patch::{HINGES, Patch};

/// A term of plate triangles.
pub type Plates<const N: usize> = Elements<Plate<N>, ByLaw<N, 3>>;

/// A triangle that resists curvature as a thin plate does. It has 6 points if its patch is compact,
/// and otherwise 12.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plate<const N: usize> {
    points: [Point; N],
    /// For each hinge, whether it is there.
    joined: [bool; 9],
    shares: SMatrix<f64, 3, 9>,
    stiffness: Mat3,
    damping: f64,
    rest_angles: [f64; 9],
    last_angles: [f64; 9],
}

impl<const N: usize> Plate<N> {
    /// A triangle of `bending` stiffness (N m) and `damping` time (s), at rest in its present shape.
    ///
    /// The points of an element must all differ, so this adds a place for each that is missing or
    /// met twice.
    pub fn at_rest(
        nodes: &mut Nodes,
        patch: &Patch,
        bending: f64,
        damping: f64,
    ) -> Result<Self, Error> {
        let mut points = [Point::Node(0); N];
        for (at, &point) in patch.points[..N].iter().enumerate() {
            points[at] = match point.unwrap_or(points[0]) {
                Point::Node(node) if points[..at].contains(&node.into()) => {
                    nodes.add_blend(&[(node, 1.0)])?
                }
                anchor if points[..at].contains(&anchor) => {
                    nodes.add_anchor(nodes.position(anchor)?)?
                }
                new => new,
            };
        }
        let joined = HINGES.map(|[.., outer]| outer < N && patch.points[outer].is_some());
        let shares =
            patch.shares.map_with_location(|_, hinge, share| f64::from(joined[hinge]) * share);
        let (stiffness, flat) = (bending * patch.shape, [0.0; 9]);
        let plate = Self {
            points,
            joined,
            shares,
            stiffness,
            damping,
            rest_angles: flat,
            last_angles: flat,
        };
        let angles = plate.angles(&nodes.corners(points)?);
        Ok(Self { rest_angles: angles, last_angles: angles, ..plate })
    }

    /// Makes it rest flat.
    pub fn flatten(&mut self) {
        self.rest_angles = [0.0; 9];
    }

    fn angles(&self, at: &Corners<N>) -> [f64; 9] {
        let mut angles = [0.0; 9];
        self.hinges(at).for_each(|(index, hinge, at)| angles[index] = hinge.angle(&at));
        angles
    }

    fn hinges(&self, at: &Corners<N>) -> impl Iterator<Item = (usize, Dihedral, Corners<4>)> {
        let joined = (0..9).filter(|&index| self.joined[index]);
        joined.map(|index| (index, self.hinge(index), at.pick(HINGES[index])))
    }

    #[inline(always)]
    fn hinge(&self, index: usize) -> Dihedral {
        Dihedral::after(self.last_angles[index], self.rest_angles[index])
    }
}

/// The angles `φ` at the three sides, less those at rest.
struct Tilts<'a, const N: usize>(&'a Plate<N>);

impl<const N: usize> Tilts<'_, N> {
    /// Its own three hinges, and unless it is compact the six beyond them.
    const HINGES: usize = N - 3;

    /// How much of the angle of `hinge` is in the tilt of `side`.
    #[inline(always)]
    fn share<T>(of: impl Fields<Self, T>, side: usize, hinge: usize) -> T {
        of.get(|tilts| tilts.0.shares[(side, hinge)])
    }

    #[inline(always)]
    fn arms_of<T: Number>(hinge: usize, arms: &[Triple<T>; N]) -> [Triple<T>; 4] {
        let [start, end, inner, outer] = HINGES[hinge];
        [arms[0], arms[end] - arms[start], arms[inner] - arms[start], arms[outer] - arms[start]]
    }
}

impl<const N: usize> Kernel<N, 3> for Tilts<'_, N> {
    #[inline(always)]
    fn value<T: Number>(of: impl Fields<Self, T>, arms: &[Triple<T>; N]) -> [T; 3] {
        let Triple(mut tilts) = arms[0].zero();
        for hinge in 0..Self::HINGES {
            let near = of.get(|tilts| tilts.0.hinge(hinge).near);
            let turn = angle(&Self::arms_of(hinge, arms), near)
                - of.get(|tilts| tilts.0.rest_angles[hinge]);
            for (side, tilt) in tilts.iter_mut().enumerate() {
                *tilt = *tilt + Self::share(of, side, hinge) * turn;
            }
        }
        tilts
    }

    #[inline(always)]
    fn slopes<T: Number>(of: impl Fields<Self, T>, arms: &[Triple<T>; N]) -> [[Triple<T>; 3]; N] {
        let mut sums = [[arms[0].zero(); 3]; N];
        for (hinge, points) in HINGES[..Self::HINGES].iter().enumerate() {
            let slopes = angle_slopes(&Self::arms_of(hinge, arms));
            for (&point, &slope) in points.iter().zip(&slopes) {
                for (side, sum) in sums[point].iter_mut().enumerate() {
                    *sum = *sum + slope * Self::share(of, side, hinge);
                }
            }
        }
        sums
    }

    /// Hinge by hinge, since each has only four of the points.
    fn exact_curvature(&self, at: &Corners<N>, stress: &Vec3) -> Blocks<N> {
        let mut blocks = [[Mat3::zeros(); N]; N];
        for (index, hinge, at) in self.0.hinges(at) {
            let torque = Vector1::new(self.0.shares.column(index).dot(stress));
            for (i, row) in HINGES[index].into_iter().zip(hinge.curvature(&at, &torque)) {
                HINGES[index].into_iter().zip(row).for_each(|(j, block)| blocks[i][j] += block);
            }
        }
        blocks
    }
}

/// `φᵀ K φ / 2`.
struct Quadratic(Mat3);

impl Law<3> for Quadratic {
    fn energy(&self, tilts: &Vec3) -> f64 {
        0.5 * tilts.dot(&self.stress(tilts))
    }

    fn stress(&self, tilts: &Vec3) -> Vec3 {
        self.0 * tilts
    }

    fn stiffness(&self, _: &Vec3) -> Mat3 {
        self.0
    }

    fn convex_stiffness(&self, _: &Vec3) -> Mat3 {
        self.0
    }
}

impl<const N: usize> Elastic<N, 3> for Plate<N> {
    const NAME: &'static str = "plate";

    fn points(&self) -> [Point; N] {
        self.points
    }

    fn strain(&self) -> impl Strain<N, 3> {
        Tilts(self)
    }

    fn law(&self) -> impl Law<3> {
        Quadratic(self.stiffness)
    }

    fn viscosity(&self) -> Option<Mat3> {
        (self.damping > 0.0).then(|| self.damping * self.stiffness)
    }

    fn accept(&mut self, _: &Stage, at: &Corners<N>) {
        self.last_angles = self.angles(at);
    }

    fn memory(&self) -> &[f64] {
        &self.last_angles
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.last_angles
    }
}
