//! The buoyancy of a rigid body.
//!
//! At `ξ` in the body the depth is `d = d₀ - u·ξ`, where `d₀` is that of its centre and `u` holds
//! the heights of its unit axes. So `E = ρ g ∫ d₊ dξ` is convex in `(d₀, u)`, which are linear in
//! the nodes. With `q = (1, -ξ)`, its gradient is `∫ q` over the wet volume, and its Hessian is
//! `∫ q qᵀ / |u|` over the waterplane.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::Arc;

use nalgebra::{Matrix4, Vector4};
use tautcloth_core::{
    BadValue, Blocks, ByHand, Convexity, Elements, Energy, Mat3, Nodes, Point, Vec3,
};

use crate::rigid::solid::Hull;
use crate::{Frame, Liquid, Solid};

/// The buoyancy of rigid bodies.
pub type WetBodies = Elements<WetBody, ByHand<4>>;

/// The buoyancy of one rigid body.
#[derive(Clone, Debug)]
pub struct WetBody {
    /// What it is in.
    pub liquid: Liquid,
    frame: Frame,
    solid: Arc<Solid>,
}

/// The integrals of `q` and `q qᵀ / |u|`.
#[derive(Default)]
struct Immersion {
    volume: Vector4<f64>,
    waterplane: Matrix4<f64>,
}

fn lift(point: Vec3) -> Vector4<f64> {
    (-point).insert_row(0, 1.0)
}

impl WetBody {
    #[doc(hidden)]
    pub fn new(frame: Frame, solid: Arc<Solid>, liquid: Liquid) -> Self {
        Self { liquid, frame, solid }
    }

    /// The derivative of `(d₀, u)` by the height of a node.
    fn slope(&self, node: usize) -> Vector4<f64> {
        0.25 * Frame::SIGNS[node].component_div(&self.frame.radii).insert_row(0, -1.0)
    }

    fn immerse(&self, x: &[Vec3; 4]) -> (Vector4<f64>, Immersion) {
        let plane: Vector4<f64> =
            (0..4).map(|node| (x[node].z - self.liquid.level) * self.slope(node)).sum();
        let up = plane.remove_row(0);
        // The point of the surface that is nearest the centre.
        let nearest = plane.x / up.norm_squared() * up;
        let mut immersion = match &self.solid.hull {
            _ if nearest.norm().is_nan() || nearest.norm() >= self.solid.reach => {
                let volume = if plane.x > 0.0 { self.solid.volume } else { 0.0 };
                return (
                    plane,
                    Immersion { volume: volume * Vector4::x(), ..Immersion::default() },
                );
            }
            Hull::Sphere => cap(self.solid.reach, up.normalize(), nearest),
            Hull::Faces(faces) => clip(faces, &plane, nearest),
        };
        immersion.waterplane /= up.norm();
        (plane, immersion)
    }
}

fn cap(radius: f64, up: Vec3, centre: Vec3) -> Immersion {
    let draft = radius + centre.dot(&up);
    let square = draft * (2.0 * radius - draft);
    let volume = PI * draft * draft * (radius - draft / 3.0);
    let spread = 0.25 * square * (Mat3::identity() - up * up.transpose());
    let disc =
        lift(centre) * lift(centre).transpose() + spread.insert_row(0, 0.0).insert_column(0, 0.0);
    Immersion {
        volume: (0.25 * PI * square * square * up).insert_row(0, volume),
        waterplane: PI * square * disc,
    }
}

/// Sums tetrahedra from `apex` to the wet parts of the faces, and triangles from it to the waterline.
fn clip(faces: &[[Vec3; 3]], plane: &Vector4<f64>, apex: Vec3) -> Immersion {
    let (mut sum, up) = (Immersion::default(), plane.remove_row(0).normalize());
    for face in faces {
        let depths = face.map(|corner| plane.dot(&lift(corner)));
        let (mut wet, mut count) = ([Vec3::zeros(); 4], 0);
        let mut waterline = [apex; 2];
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            if depths[from] > 0.0 {
                (wet[count], count) = (face[from], count + 1);
            }
            if (depths[from] > 0.0) != (depths[to] > 0.0) {
                let cut = face[from].lerp(&face[to], depths[from] / (depths[from] - depths[to]));
                (wet[count], count) = (cut, count + 1);
                waterline[usize::from(depths[from] > 0.0)] = cut;
            }
        }
        for [a, b, c] in (2..count).map(|last| [wet[0], wet[last - 1], wet[last]]) {
            let volume = (a - apex).cross(&(b - apex)).dot(&(c - apex)) / 6.0;
            sum.volume += volume * lift((apex + a + b + c) / 4.0);
        }
        let area = 0.5 * (waterline[0] - apex).cross(&(waterline[1] - apex)).dot(&up);
        let [a, b, c] = [apex, waterline[0], waterline[1]].map(lift);
        let squares: Matrix4<f64> = [a, b, c, a + b + c].map(|q| q * q.transpose()).iter().sum();
        sum.waterplane += area / 12.0 * squares;
    }
    sum
}

impl Energy<4> for WetBody {
    const NAME: &'static str = "buoyancy";
    const CONVEXITY: Convexity = Convexity::Convex;

    fn points(&self) -> [Point; 4] {
        self.frame.points()
    }

    fn value(&self, x: &[Vec3; 4]) -> f64 {
        let (plane, immersion) = self.immerse(x);
        self.liquid.weight() * plane.dot(&immersion.volume)
    }

    fn gradient(&self, x: &[Vec3; 4]) -> [Vec3; 4] {
        let by_plane = self.liquid.weight() * self.immerse(x).1.volume;
        from_fn(|node| by_plane.dot(&self.slope(node)) * Vec3::z())
    }

    fn hessian(&self, x: &[Vec3; 4]) -> Blocks<4> {
        let by_plane = self.liquid.weight() * self.immerse(x).1.waterplane;
        let entry = |i, j| self.slope(i).dot(&(by_plane * self.slope(j)));
        from_fn(|i| from_fn(|j| Mat3::from_diagonal(&(entry(i, j) * Vec3::z()))))
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        self.liquid.validate()
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }
}
