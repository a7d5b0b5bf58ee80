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

use std::array::from_fn;

use nalgebra::{Matrix2, Matrix3x2, Matrix4x3, Matrix6, Vector2, Vector4, Vector6};
use tautcloth_core::{Blocks, Corners, Mat3, Strain, Vec3};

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
    #[inline(always)]
    pub fn tangents(&self, at: &Corners<3>) -> [Vec3; 2] {
        let (first, second) = (at.span(0, 1), at.span(0, 2));
        [0, 1].map(|axis| self.shape[(1, axis)] * first + self.shape[(2, axis)] * second)
    }

    /// The curvature of Green's strain alone, under the stress `tensor`.
    #[inline(always)]
    fn isotropic_blocks(&self, tensor: Matrix2<f64>) -> Blocks<3> {
        let weights = self.shape * tensor * self.shape.transpose();
        from_fn(|i| from_fn(|j| Mat3::from_diagonal_element(weights[(i, j)])))
    }
}

impl Strain<3, 4> for Green {
    #[inline(always)]
    fn measure(&self, at: &Corners<3>) -> Vector4<f64> {
        let [u, v] = self.tangents(at);
        let (uu, vv, area) = (u.norm_squared(), v.norm_squared(), u.cross(&v).norm());
        let plumpness = if area > 0.0 { area / (uu + vv + 2.0 * area).sqrt() } else { 0.0 };
        let plumpness = side(u.cross(&v), self.facing) * plumpness;
        Vector4::new(0.5 * (uu - 1.0), 0.5 * (vv - 1.0), u.dot(&v), plumpness)
    }

    #[inline(always)]
    fn jacobian(&self, at: &Corners<3>) -> [Matrix4x3<f64>; 3] {
        let [u, v] = self.tangents(at);
        let plumpness = Plumpness::new([u, v], self.facing);
        let slope = plumpness.side * plumpness.slope;
        let (by_u, by_v) = (slope.fixed_rows::<3>(0), slope.fixed_rows::<3>(3));
        from_fn(|corner| {
            let (a, b) = (self.shape[(corner, 0)], self.shape[(corner, 1)]);
            let rows = [a * u, b * v, a * v + b * u, a * by_u + b * by_v];
            Matrix4x3::from_rows(&rows.map(|row| row.transpose()))
        })
    }

    fn curvature(&self, at: &Corners<3>, stress: &Vector4<f64>) -> Blocks<3> {
        let mut blocks =
            self.isotropic_blocks(Matrix2::new(stress.x, stress.z, stress.z, stress.y));
        if stress.w != 0.0 {
            let plumpness = Plumpness::new(self.tangents(at), self.facing);
            let hessian = stress.w * plumpness.side * plumpness.hessian();
            let spread = |corner: usize| self.shape.row(corner).kronecker(&Mat3::identity());
            for (i, row) in blocks.iter_mut().enumerate() {
                for (j, block) in row.iter_mut().enumerate() {
                    *block += spread(i) * hessian * spread(j).transpose();
                }
            }
        }
        blocks
    }

    /// The principal stresses that are tensions.
    #[inline(always)]
    fn convex_curvature(&self, _: &Corners<3>, stress: &Vector4<f64>) -> Blocks<3> {
        let Principal { values: [major, minor], turn } =
            Principal::of(stress.x, stress.y, stress.z);
        let (major, minor) = (major.max(0.0), minor.max(0.0));
        let (mean, deviator) = (0.5 * (major + minor), 0.5 * (major - minor) * turn);
        self.isotropic_blocks(Matrix2::new(
            mean + deviator.x,
            deviator.y,
            deviator.y,
            mean - deviator.x,
        ))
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
fn side(normal: Vec3, facing: f64) -> f64 {
    if facing * normal.z < 0.0 { -1.0 } else { 1.0 }
}

/// `h = A / S` and its derivatives by `(u, v)`, without the sign of its `side`.
struct Plumpness {
    side: f64,
    tangents: [Vec3; 2],
    normal: Vec3,
    area: f64,
    sum: f64,
    sum_slope: Vector6<f64>,
    slope: Vector6<f64>,
}

impl Plumpness {
    #[inline(always)]
    fn new([mut u, mut v]: [Vec3; 2], facing: f64) -> Self {
        let squares = u.norm_squared() + v.norm_squared();
        if u.cross(&v).norm() <= 1e-12 * squares {
            // At the cusp, take the derivatives of a triangle that has just begun to open.
            let nudge = 1e-9 * if squares > 1e-100 { squares.sqrt() } else { 1.0 };
            let in_plane = [Vec3::new(0.6, 0.8, 0.0), facing * Vec3::new(-0.8, 0.6, 0.0)];
            let opening = if facing == 0.0 { OPENING } else { in_plane };
            (u, v) = (u + nudge * opening[0], v + nudge * opening[1]);
        }
        let area = u.cross(&v).norm();
        let normal = u.cross(&v) / area;
        let sum = (u.norm_squared() + v.norm_squared() + 2.0 * area).sqrt();
        let stack = |a: Vec3, b: Vec3| Vector6::new(a.x, a.y, a.z, b.x, b.y, b.z);
        let area_slope = stack(v.cross(&normal), normal.cross(&u));
        let sum_slope = (stack(u, v) + area_slope) / sum;
        let slope = (area_slope - area / sum * sum_slope) / sum;
        Self { side: side(normal, facing), tangents: [u, v], normal, area, sum, sum_slope, slope }
    }

    fn hessian(&self) -> Matrix6<f64> {
        let Self { tangents: [u, v], normal, area, sum, sum_slope, slope, .. } = *self;
        let mut turning = nalgebra::Matrix3x6::zeros();
        turning.fixed_columns_mut::<3>(0).copy_from(&-v.cross_matrix());
        turning.fixed_columns_mut::<3>(3).copy_from(&u.cross_matrix());
        let in_plane = Mat3::identity() - normal * normal.transpose();
        let twist = Matrix2::new(0.0, -1.0, 1.0, 0.0).kronecker(&normal.cross_matrix());
        let of_area = turning.transpose() * in_plane * turning / area + twist;
        let of_sum = (Matrix6::identity() + of_area - sum_slope * sum_slope.transpose()) / sum;
        let mixed = slope * sum_slope.transpose();
        (of_area - area / sum * of_sum - mixed - mixed.transpose()) / sum
    }
}
