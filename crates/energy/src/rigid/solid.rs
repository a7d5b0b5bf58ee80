//! A uniform solid: its volume, centre and principal axes, and its surface about them.

use std::f64::consts::PI;

use tautcloth_core::{BadValue, Error, Mat3, Vec3};

use super::closed::{cone, facing_outward};

/// The least ratio of a solid's shortest spread to its longest.
const THINNEST: f64 = 1e-6;

/// The shape of a rigid body.
#[derive(Clone, Debug)]
pub struct Solid {
    /// In m³.
    pub volume: f64,
    /// The centroid, in the coordinates that the shape was given in.
    pub centre: Vec3,
    /// The principal axes in those coordinates, as the columns of a rotation.
    pub axes: Mat3,
    /// The root mean square distance of the volume from the centre along each axis, in m.
    pub radii: Vec3,
    /// The furthest that any part is from the centre, in m.
    pub(crate) reach: f64,
    pub(crate) hull: Hull,
}

#[derive(Clone, Debug)]
pub(crate) enum Hull {
    Sphere,
    /// Facing outward, from the centre along the principal axes.
    Faces(Vec<[Vec3; 3]>),
}

impl Solid {
    /// A ball about the origin.
    pub fn sphere(radius: f64) -> Self {
        Self {
            volume: 4.0 / 3.0 * PI * radius.powi(3),
            centre: Vec3::zeros(),
            axes: Mat3::identity(),
            radii: Vec3::repeat(radius / 5.0_f64.sqrt()),
            reach: radius,
            hull: Hull::Sphere,
        }
    }

    /// What a closed surface encloses. Its triangles must name only vertices that exist.
    pub fn within(positions: &[Vec3], triangles: Vec<[usize; 3]>) -> Result<Self, Error> {
        let triangles = facing_outward(positions, triangles)?;
        let near = positions[triangles[0][0]];
        let from = |origin: Vec3| {
            triangles.iter().map(move |corners| corners.map(|at| positions[at] - origin))
        };
        let volume: f64 = from(near).map(cone).sum();
        let moment: Vec3 =
            from(near).map(|face| cone(face) / 4.0 * face.iter().sum::<Vec3>()).sum();
        let centre = near + moment / volume;
        let spread = from(centre).map(|face @ [a, b, c]| {
            cone(face) / (20.0 * volume)
                * [a, b, c, a + b + c].map(|x| x * x.transpose()).iter().sum::<Mat3>()
        });
        let spread: Mat3 = spread.sum();
        let mut axes = spread
            .try_symmetric_eigen(f64::EPSILON, 100)
            .map_or(Mat3::zeros(), |eigen| eigen.eigenvectors);
        axes *= axes.determinant().signum();
        let radii =
            (axes.transpose() * spread * axes).diagonal().map(|square| square.max(0.0).sqrt());
        let ratio = radii.min() / radii.max();
        BadValue::require(
            ratio >= THINNEST,
            "its thickness over its length",
            ratio,
            "at least 1e-6",
        )
        .map_err(|problem| problem.of("surface"))?;

        let faces: Vec<[Vec3; 3]> =
            from(centre).map(|face| face.map(|corner| axes.tr_mul(&corner))).collect();
        let reach = faces.iter().flatten().map(Vec3::norm).fold(0.0, f64::max);
        Ok(Self { volume, centre, axes, radii, reach, hull: Hull::Faces(faces) })
    }
}
