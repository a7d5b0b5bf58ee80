//! How a triangle's curvature follows from the angles of the hinges around it, worked out at rest.
//!
//! Morley's triangle takes a constant curvature `κ` from the three angles `φ` between its plane and
//! the tangents at the middles of its sides. On a quadratic surface
//! `φ = q·κ = (κₙₙ h + κₙₜ (2s - l) + κₜₜ s (s - l) / h) / 2`, for a side of length `l` with the tip
//! at `s` along it and `h` from it.
//!
//! Only the sum `θ = φ + φ'` of two neighbours can be measured. Sharing it by their heights,
//! `φ = w θ`, is exact where they make a parallelogram, but elsewhere is too stiff however fine the
//! mesh. So `((1 - w) q - w q')·κ` is added, with `κ` fitted to the five hinges of the pair. Both
//! then see one tangent, which is exact for every quadratic, and the plate converges on any mesh.
//!
//! At a clamp `φ` is the whole angle. At a free side it is whatever makes the energy least.

use std::f64::consts::SQRT_2;

use nalgebra::{RowVector3, SMatrix, Vector2};
use tautcloth_core::{BadValue, Error, Mat3, Point, Vec3};

use super::Flexure;
use crate::sheets::membrane::material_axes;

/// Among the twelve points of a patch: the ends of each hinge, its inner tip and its outer tip.
/// The triangle's own come first, then the other two of each neighbour.
pub(super) const HINGES: [[usize; 4]; 9] = [
    [0, 1, 2, 3],
    [1, 2, 0, 4],
    [2, 0, 1, 5],
    [0, 3, 1, 6],
    [3, 1, 0, 7],
    [1, 4, 2, 8],
    [4, 2, 1, 9],
    [2, 5, 0, 10],
    [5, 0, 2, 11],
];

/// The fit leaves out a part of the curvature that its hinges show less than this squared share of.
const OBSERVABLE: f64 = 1e-2;

/// An outer hinge that adds less than this share of its angle is left out.
const NEGLIGIBLE: f64 = 1e-3;

/// A form in three angles is at most three times its diagonal. At half of that, a step by the lumped stiffness never
/// overshoots by more than it had to go.
const LUMPING: f64 = 1.5;

/// What lies beyond one side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    /// Nothing that takes a moment: an edge of the sheet, or a crease.
    Free,
    /// Another triangle of the sheet, with this tip.
    Neighbour(usize),
    /// A rigid clamp, whose plane goes through the side and this point.
    Clamp(Point),
}

/// A triangle, its neighbours, and theirs.
pub struct Patch {
    /// Those beyond a free side are missing.
    pub(super) points: [Option<Point>; 12],
    /// `φ` from the angles of the hinges.
    pub(super) shares: SMatrix<f64, 3, 9>,
    /// The energy is `φᵀ stiffness φ / 2`, in N m.
    pub(super) stiffness: Mat3,
    /// The stiffnesses of independent hinges on its own three sides that resemble that, in N m.
    pub(super) lumped: Vec3,
}

impl Patch {
    /// The patch of the triangle of `corners`, where `beyond(side, tip)` tells what lies across a
    /// side from a tip, and `sides` gives the sides of any triangle at rest, from its first corner. The fabric's `warp` is the
    /// part of that direction which lies in the triangle.
    pub fn new(
        sides: impl Fn([Point; 3]) -> Result<[Vec3; 2], Error>,
        corners: [usize; 3],
        beyond: impl Fn([usize; 2], usize) -> Border,
        flexure: Flexure,
        warp: Vec3,
    ) -> Result<Self, Error> {
        let (mut points, mut borders) = ([None; 12], [Border::Free; 9]);
        points[..3].copy_from_slice(&corners.map(|node| Some(Point::Node(node))));
        for (hinge, [start, end, inner, outer]) in HINGES.into_iter().enumerate() {
            if let [Some(Point::Node(a)), Some(Point::Node(b)), Some(Point::Node(tip))] =
                [start, end, inner].map(|at| points[at])
            {
                borders[hinge] = beyond([a, b], tip);
            }
            points[outer] = match borders[hinge] {
                Border::Free => None,
                Border::Neighbour(tip) => Some(tip.into()),
                Border::Clamp(anchor) => Some(anchor),
            };
        }
        let flat = Unfolded::new(&sides, &points)?;
        let shares =
            SMatrix::<f64, 3, 9>::from_rows(&[0, 1, 2].map(|side| flat.shares(&borders, side)));
        for (hinge, [.., outer]) in HINGES.into_iter().enumerate().skip(3) {
            points[outer] = points[outer].filter(|_| shares.column(hinge).amax() > NEGLIGIBLE);
        }
        let sides = sides(corners.map(Point::Node))?;
        let first_side = sides[0].normalize();
        let [warp, weft] = material_axes(sides, warp);
        let flexure = flexure.turned([warp.dot(&first_side), -weft.dot(&first_side)]);
        let stiffness = flat.stiffness(&borders, flexure);
        let lumped = Vec3::from_fn(|side, _| {
            LUMPING * flat.weight(&borders, side).powi(2) * stiffness[(side, side)]
        });
        Ok(Self { points, shares, stiffness, lumped })
    }
}

/// The points of a patch laid flat, with each hinge's inner tip on its left.
struct Unfolded([Vector2<f64>; 12]);

impl Unfolded {
    fn new(
        sides: impl Fn([Point; 3]) -> Result<[Vec3; 2], Error>,
        points: &[Option<Point>; 12],
    ) -> Result<Self, Error> {
        let mut flat = [Vector2::zeros(); 12];
        // The first row places the triangle's own tip, as if from beyond its first side.
        for [start, end, _, tip] in [[1, 0, 0, 2]].into_iter().chain(HINGES) {
            let [Some(a), Some(b), Some(c)] = [start, end, tip].map(|at| points[at]) else {
                continue;
            };
            let [edge, arm] = sides([a, b, c])?;
            let area = 0.5 * edge.cross(&arm).norm();
            BadValue::positive("area at rest (m²)", area)
                .map_err(|bad| bad.of(format_args!("plate ({a}, {b}, {c})")))?;
            if tip == 2 {
                flat[1].x = edge.norm();
            }
            let along = (flat[end] - flat[start]) / edge.norm_squared();
            flat[tip] =
                flat[start] + arm.dot(&edge) * along + 2.0 * area * Vector2::new(along.y, -along.x);
        }
        Ok(Self(flat))
    }

    /// `q` over `(κxx, κyy, √2 κxy)` and the height, for the inner or the outer triangle of a hinge.
    fn half(&self, hinge: usize, outer: bool) -> (RowVector3<f64>, f64) {
        let [start, end, inner_tip, outer_tip] = HINGES[hinge].map(|at| self.0[at]);
        let (arm, length) =
            (if outer { outer_tip } else { inner_tip } - start, (end - start).norm());
        let t = (end - start) / length;
        let (foot, height) = (arm.dot(&t), arm.perp(&t).abs());
        let n = (arm - foot * t) / height;
        let part = |a: Vector2<f64>, b: Vector2<f64>| {
            RowVector3::new(a.x * b.x, a.y * b.y, (a.x * b.y + a.y * b.x) / SQRT_2)
        };
        let q = height * part(n, n)
            + (2.0 * foot - length) * part(n, t)
            + foot * (foot - length) / height * part(t, t);
        (0.5 * q, height)
    }

    /// `w`: the triangle's share of the angle at a `side`, by its height.
    fn weight(&self, borders: &[Border; 9], side: usize) -> f64 {
        match borders[side] {
            Border::Free => 0.0,
            Border::Clamp(_) => 1.0,
            Border::Neighbour(_) => {
                let [height, other] = [false, true].map(|outer| self.half(side, outer).1);
                height / (height + other)
            }
        }
    }

    /// One `φ`, from the angles of the hinges.
    fn shares(&self, borders: &[Border; 9], side: usize) -> SMatrix<f64, 1, 9> {
        let mut shares = SMatrix::<f64, 1, 9>::zeros();
        let weight = self.weight(borders, side);
        let Border::Neighbour(_) = borders[side] else {
            shares[side] = weight;
            return shares;
        };
        let (mut normal, mut readings) = (Mat3::zeros(), SMatrix::<f64, 3, 9>::zeros());
        for hinge in [0, 1, 2, 3 + 2 * side, 4 + 2 * side] {
            let row = match borders[hinge] {
                Border::Free => continue,
                Border::Clamp(_) => self.half(hinge, false).0,
                Border::Neighbour(_) => self.half(hinge, false).0 + self.half(hinge, true).0,
            };
            let reading = row.transpose() / row.norm_squared();
            readings.set_column(hinge, &reading);
            normal += reading * row;
        }
        let inverse = normal.try_symmetric_eigen(f64::EPSILON, 100).map(|mut eigen| {
            eigen
                .eigenvalues
                .apply(|value| *value = if *value > OBSERVABLE { value.recip() } else { 0.0 });
            eigen.recompose()
        });
        let [own, other] = [false, true].map(|outer| self.half(side, outer).0);
        shares = ((1.0 - weight) * own - weight * other) * inverse.unwrap_or_default() * readings;
        shares[side] += weight;
        shares
    }

    /// `A κᵀ D κ` as a form in `φ`.
    fn stiffness(&self, borders: &[Border; 9], Flexure(law): Flexure) -> Mat3 {
        let angles = Mat3::from_rows(&[0, 1, 2].map(|side| self.half(side, false).0));
        let curvatures = angles.try_inverse().unwrap_or_default();
        let mut form = 0.5 * self.0[1].perp(&self.0[2]) * curvatures.transpose() * law * curvatures;
        // A fabric that is limp in one direction can leave a free side with nothing but rounding to relax.
        let rounding = 1e-12 * form.trace();
        for side in (0..3).filter(|&side| borders[side] == Border::Free) {
            let column = form.column(side).into_owned();
            if column[side] > rounding {
                form -= column / column[side] * column.transpose();
            }
        }
        0.5 * (form + form.transpose())
    }
}
