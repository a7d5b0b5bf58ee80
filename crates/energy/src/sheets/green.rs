//! The strain of a triangle, from its tangents `u` and `v`: the images of two orthonormal
//! directions of the material at rest.
//!
//! The first three components are Green's strain, `((u·u - 1)/2, (v·v - 1)/2, u·v)`. It is blind to
//! collapse: its gradient vanishes along a direction that has been crushed flat. So the fourth is
//! the plumpness `h = σ₁σ₂ / (σ₁ + σ₂)` of the principal stretches, which is 1/2 at rest and falls
//! to zero with a slope that does not. With `A = |u × v|` and `S = √(u·u + v·v + 2A)`, `h = A / S`.
//! At `h = 0` it has a cusp, and the triangle opens in a fixed direction.
//!
//! In a planar scene `A` takes the sign of the area, so an inverted triangle turns back.

use nalgebra::{Matrix3, Matrix3x2, Vector2, Vector3};
use tautcloth_core::{Fields, GeometricStiffness, Kernel, Number, Triple, Vec3};

/// An orthonormal pair with parts along every axis, to open a collapsed triangle along.
const OPENING: [Vec3; 2] =
    [Vec3::new(6.0 / 7.0, 2.0 / 7.0, -3.0 / 7.0), Vec3::new(-3.0 / 7.0, 6.0 / 7.0, -2.0 / 7.0)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Green {
    /// Row `i` is the gradient, in 1/m, of the shape function of corner `i`.
    pub shape: Matrix3x2<f64>,
    /// The z of the unit normal at rest in a planar scene, and zero in space.
    pub facing: f64,
}

impl Green {
    /// Its `u` and `v`.
    #[inline(always)]
    pub fn tangents<T: Number>(
        of: impl Fields<Self, T>,
        &[_, first, second]: &[Triple<T>; 3],
    ) -> [Triple<T>; 2] {
        let ([a, b], [c, d]) = (Self::gradient(of, 1), Self::gradient(of, 2));
        [first * a + second * c, first * b + second * d]
    }

    #[inline(always)]
    fn gradient<T>(of: impl Fields<Self, T>, corner: usize) -> [T; 2] {
        [of.get(|green| green.shape[(corner, 0)]), of.get(|green| green.shape[(corner, 1)])]
    }
}

impl Kernel<3, 4> for Green {
    #[inline(always)]
    fn value<T: Number>(of: impl Fields<Self, T>, arms: &[Triple<T>; 3]) -> [T; 4] {
        let [u, v] = Self::tangents(of, arms);
        let (uu, vv, normal) = (u.square(), v.square(), u.cross(v));
        let (area, one) = (normal.square().sqrt(), uu.like(1.0));
        let plumpness = area.if_positive(area / (uu + vv + area + area).sqrt(), area);
        let side = side(normal, of.get(|green| green.facing));
        [(uu - one).times(0.5), (vv - one).times(0.5), u.dot(v), side * plumpness]
    }

    #[inline(always)]
    fn slopes<T: Number>(of: impl Fields<Self, T>, arms: &[Triple<T>; 3]) -> [[Triple<T>; 4]; 3] {
        let [u, v] = Self::tangents(of, arms);
        let [by_u, by_v] = plumpness_slopes([u, v], of.get(|green| green.facing));
        let mut slopes = [[u; 4]; 3];
        for (corner, rows) in slopes.iter_mut().enumerate() {
            let [a, b] = Self::gradient(of, corner);
            *rows = [u * a, v * b, v * a + u * b, by_u * a + by_v * b];
        }
        slopes
    }

    /// The principal stresses that are tensions.
    #[inline(always)]
    fn geometric_stiffness<T: Number>(
        of: impl Fields<Self, T>,
        _: &[Triple<T>; 3],
        [xx, yy, xy, _]: [T; 4],
    ) -> GeometricStiffness<T, 3, 4> {
        let (mean, half_difference, zero) =
            ((xx + yy).times(0.5), (xx - yy).times(0.5), xx.like(0.0));
        let radius = (half_difference * half_difference + xy * xy).sqrt();
        let (major, minor) = (mean + radius, mean - radius);
        let (major, minor) = (major.if_positive(major, zero), minor.if_positive(minor, zero));
        let (mean, kept) = (
            (major + minor).times(0.5),
            radius.if_positive((major - minor).times(0.5) / radius, zero),
        );
        let (xx, yy, xy) =
            (mean + kept * half_difference, mean - kept * half_difference, kept * xy);
        let mut weights = [[zero; 3]; 3];
        for (i, row) in weights.iter_mut().enumerate() {
            let [a, b] = Self::gradient(of, i);
            for (j, weight) in row.iter_mut().enumerate() {
                let [c, d] = Self::gradient(of, j);
                *weight = (a * xx + b * xy) * c + (a * xy + b * yy) * d;
            }
        }
        GeometricStiffness { weights, along: [zero; 4] }
    }
}

/// The eigenvalues of a symmetric 2 x 2 tensor, the larger first.
pub(crate) struct Principal {
    pub values: [f64; 2],
    /// The cosine and sine of twice the angle of the first eigenvector.
    pub turn: Vector2<f64>,
}

impl Principal {
    #[inline(always)]
    pub fn of(xx: f64, yy: f64, xy: f64) -> Self {
        let (mean, deviator) = (0.5 * (xx + yy), Vector2::new(0.5 * (xx - yy), xy));
        let radius = deviator.norm();
        let turn = if radius > 0.0 { deviator / radius } else { Vector2::x() };
        Self { values: [mean + radius, mean - radius], turn }
    }
}

/// -1 for a planar triangle that is inverted, and otherwise 1.
#[inline(always)]
fn side<T: Number>(Triple([.., z]): Triple<T>, facing: T) -> T {
    (facing * z).if_less(z.like(0.0), z.like(-1.0), z.like(1.0))
}

/// The derivatives of the plumpness by `u` and by `v`.
#[inline(always)]
fn plumpness_slopes<T: Number>([u, v]: [Triple<T>; 2], facing: T) -> [Triple<T>; 2] {
    // At the cusp, take the derivatives of a triangle that has just begun to open.
    let (squares, one) = (u.square() + v.square(), facing.like(1.0));
    let open = u.cross(v).square() - (squares * squares).times(1e-24);
    let nudge = one.like(1e-100).if_less(squares, squares.sqrt(), one).times(1e-9);
    let (nudge, planar) = (open.if_positive(one.like(0.0), nudge), facing * facing);
    let u = u + u.like(Vec3::new(0.6, 0.8, 0.0)).where_positive(planar, u.like(OPENING[0])) * nudge;
    let across = v.like(Vec3::new(-0.8, 0.6, 0.0)) * facing;
    let v = v + across.where_positive(planar, v.like(OPENING[1])) * nudge;

    let area = u.cross(v).square().sqrt();
    let normal = u.cross(v) * (one / area);
    let over_sum = one / (u.square() + v.square() + area + area).sqrt();
    let (by_u, by_v) = (v.cross(normal), normal.cross(u));
    let (ratio, scale) = (area * over_sum * over_sum, side(normal, facing) * over_sum);
    [(by_u - (u + by_u) * ratio) * scale, (by_v - (v + by_v) * ratio) * scale]
}

/// An energy, and its first and second derivatives by Green's strain `(E₁₁, E₂₂, 2 E₁₂)`.
pub(crate) type Derivatives = (f64, Vector3<f64>, Matrix3<f64>);

/// The sum of a `function` of each principal value of a `strain`. That gives its value and two derivatives, and changes
/// little within a small part of the `scale`.
#[inline(always)]
pub(crate) fn sum_over_principal(
    strain: Vector3<f64>,
    scale: f64,
    function: impl Fn(f64) -> Vector3<f64>,
) -> Derivatives {
    let Principal { values, turn } = Principal::of(strain.x, strain.y, 0.5 * strain.z);
    let (major, minor) = (function(values[0]), function(values[1]));
    // The slopes of the two principal strains, and the direction that turns their axes.
    let (mean, spread) = (Vector3::new(0.5, 0.5, 0.0), 0.5 * Vector3::new(turn.x, -turn.x, turn.y));
    let (first, second) = (mean + spread, mean - spread);
    let turning = 0.5 * Vector3::new(-turn.y, turn.y, turn.x);
    let radius = 0.5 * (values[0] - values[1]);
    let against_turning =
        if radius > 1e-8 * scale { (major.y - minor.y) / radius } else { major.z + minor.z };
    let stiffness = major.z * first * first.transpose()
        + minor.z * second * second.transpose()
        + against_turning * turning * turning.transpose();
    (major.x + minor.x, major.y * first + minor.y * second, stiffness)
}
