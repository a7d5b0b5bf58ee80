//! What differs from face to face of a fabric: its shape at rest, its grain, its material, and what is painted on it.

use std::sync::Arc;

use super::faces::{Face, has_area};
use super::{Cloth, Shell};
use crate::{BadValue, Fabric, Mesh, ModelError, Result, Vec3};

/// What paint does to a fabric at its full weight, for [`Cloth::paint`]. At a lesser weight each factor is raised to that power.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Paint {
    stretch: f64,
    bending: f64,
    shrink: f64,
    damping: f64,
}

impl Default for Paint {
    fn default() -> Self {
        Self { stretch: 1.0, bending: 1.0, shrink: 1.0, damping: 0.0 }
    }
}

impl Paint {
    /// Paint that changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Multiplies the stiffness in stretch and shear by a `factor`.
    pub fn stretch(self, factor: f64) -> Self {
        Self { stretch: factor, ..self }
    }

    /// Multiplies the stiffness in bending by a `factor`.
    pub fn bending(self, factor: f64) -> Self {
        Self { bending: factor, ..self }
    }

    /// Multiplies the lengths at rest by a `factor`, as elastic does.
    pub fn shrink(self, factor: f64) -> Self {
        Self { shrink: factor, ..self }
    }

    /// Adds this `time` (s), times the weight, to the [damping of stretch](Cloth::stretch_damping).
    pub fn damping(self, time: f64) -> Self {
        Self { damping: time, ..self }
    }

    fn validate(&self) -> Result<(), BadValue> {
        BadValue::positive("stretch", self.stretch)
            .and(BadValue::positive("bending", self.bending))
            .and(BadValue::positive("shrink", self.shrink))
            .and(BadValue::non_negative("damping (s)", self.damping))
    }

    fn apply(&self, weight: f64, face: &mut Face) {
        let (Fabric { stretch: own, bending, .. }, factor) =
            (&mut face.fabric, self.stretch.powf(weight));
        [&mut own.warp, &mut own.weft, &mut own.coupling, &mut own.shear]
            .into_iter()
            .for_each(|it| *it *= factor);
        *bending *= self.bending.powf(weight);
        face.scale *= self.shrink.powf(weight);
        face.damping += weight * self.damping;
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tailoring {
    pub rest: Option<Arc<Mesh>>,
    /// The angle of the warp from the u axis of the texture, in rad.
    grain: f64,
    /// Faces of the mesh, with their own fabric.
    regions: Vec<(Vec<usize>, Fabric)>,
    /// With the weight of each vertex, unless that is 1 for all.
    paints: Vec<(Option<Vec<f64>>, Paint)>,
}

/// # Tailoring
impl Cloth<Shell> {
    /// Makes it rest in the shape of another mesh, in m, which has the same faces corner for corner over any vertices. That is
    /// its unsewn panels, or its [flat pattern](Mesh::flattened). Faces that do not join there rest flat against each other.
    pub fn rest_shape(mut self, rest: Mesh) -> Self {
        self.build.tailoring.rest = Some(rest.into());
        self
    }

    /// Multiplies all its lengths at rest by a `factor`. Under 1, it clings as elastic does.
    pub fn shrink(mut self, factor: f64) -> Self {
        self.build.tailoring.paints.push((None, Paint::new().shrink(factor)));
        self
    }

    /// Turns the warp from the u axis of the texture toward its v axis by an `angle` in rad. The grain of a sewing pattern runs
    /// up its panels, which is a quarter turn.
    pub fn grain(mut self, angle: f64) -> Self {
        self.build.tailoring.grain = angle;
        self
    }

    /// Makes some `faces` of its mesh of another `fabric`, such as those of [`Mesh::group_faces`].
    pub fn fabric_in(mut self, faces: impl IntoIterator<Item = usize>, fabric: Fabric) -> Self {
        self.build
            .tailoring
            .regions
            .push((faces.into_iter().take(4 * crate::MAX_NODES).collect(), fabric));
        self
    }

    /// Applies `paint` with these `weights`, one from 0 to 1 for each vertex, such as a channel of [`Mesh::colours`].
    pub fn paint(mut self, weights: impl IntoIterator<Item = f64>, paint: Paint) -> Self {
        let weights = weights.into_iter().take(crate::MAX_NODES + 1).collect();
        self.build.tailoring.paints.push((Some(weights), paint));
        self
    }
}

impl Tailoring {
    /// Whether all faces are alike, and rest as they are given.
    pub fn is_plain(&self) -> bool {
        self.rest.is_none() && self.regions.is_empty() && self.paints.is_empty()
    }

    pub fn validate(&self) -> Result<(), BadValue> {
        let weights = self.paints.iter().flat_map(|(weights, _)| weights.iter().flatten());
        BadValue::finite("grain (rad)", self.grain)?;
        self.regions.iter().try_for_each(|(_, fabric)| fabric.validate())?;
        self.paints.iter().try_for_each(|(_, paint)| paint.validate())?;
        weights.copied().try_for_each(|it| {
            BadValue::require((0.0..=1.0).contains(&it), "the weight of paint", it, "from 0 to 1")
        })
    }

    /// The triangles of a `mesh` that have an area, made like a `plain` one. Their warp is the one given in the world, or else
    /// follows the texture, or else is that of the plain one.
    pub fn faces(&self, mesh: &Mesh, plain: Face, warp: Option<Vec3>) -> Result<Vec<Face>> {
        let (rest, fabrics) = (self.rest.as_deref().unwrap_or(mesh), self.fabrics(mesh)?);
        let mut faces = Vec::new();
        for ((corners, uvs), (number, at_rest)) in
            mesh.textured_triangles().zip(mesh.triangles_in(rest))
        {
            if !has_area(mesh, corners) {
                continue;
            } else if !has_area(rest, at_rest) {
                let problem = BadValue::new(
                    "its area at rest (m²)",
                    0.0,
                    "more than zero: unwrap it, or mend the rest shape",
                );
                return Err(problem.of(format_args!("face {number}")).into());
            }
            let [worn, flat] = [(mesh, corners), (rest, at_rest)]
                .map(|(mesh, it)| it.map(|at| mesh.positions()[at]));
            let in_rest = |direction| {
                if self.rest.is_some() { carried(direction, worn, flat) } else { direction }
            };
            let warp = warp
                .map(in_rest)
                .or_else(|| self.along_grain(uvs, flat))
                .unwrap_or_else(|| in_rest(plain.warp));
            let fabric = fabrics.get(number).copied().flatten().copied().unwrap_or(plain.fabric);
            let mut face =
                Face { corners, warp, rest: (!self.is_plain()).then_some(flat), fabric, ..plain };
            for (weights, paint) in &self.paints {
                paint.apply(
                    weights
                        .as_ref()
                        .map_or(1.0, |it| corners.map(|at| it[at]).iter().sum::<f64>() / 3.0),
                    &mut face,
                );
            }
            faces.push(face);
        }
        Ok(faces)
    }

    /// Checks that it fits a `mesh`, and gives the fabric of each face that has its own.
    fn fabrics(&self, mesh: &Mesh) -> Result<Vec<Option<&Fabric>>> {
        let (count, vertices) = (mesh.faces().len(), mesh.positions().len());
        self.rest.iter().try_for_each(|rest| mesh.require_faces_of(rest))?;
        for weights in self.paints.iter().filter_map(|it| it.0.as_ref()) {
            BadValue::require(
                weights.len() == vertices,
                "the number of its weights",
                weights.len() as f64,
                "that of the vertices",
            )
            .map_err(|problem| problem.of("paint"))?;
        }
        let mut fabrics = vec![None; if self.regions.is_empty() { 0 } else { count }];
        for (faces, fabric) in &self.regions {
            for &face in faces {
                let missing = || -> ModelError {
                    BadValue::new("a face", face as f64, "less than their number").of("fabric_in")
                };
                *fabrics.get_mut(face).ok_or_else(missing)? = Some(fabric);
            }
        }
        Ok(fabrics)
    }

    /// A unit vector along the grain of a triangle with these `uvs` and `corners`, one way or the other.
    fn along_grain(&self, uvs: [Option<[f64; 2]>; 3], [a, b, c]: [Vec3; 3]) -> Option<Vec3> {
        let (sine, cosine) = self.grain.sin_cos();
        let across = |corner: usize| uvs[corner].map(|[u, v]| cosine * v - sine * u);
        ((across(2)? - across(0)?) * (b - a) - (across(1)? - across(0)?) * (c - a))
            .try_normalize(0.0)
    }
}

/// What the part of a `direction` that lies in one triangle is in another.
fn carried(direction: Vec3, [a, b, c]: [Vec3; 3], [p, q, r]: [Vec3; 3]) -> Vec3 {
    let normal = (b - a).cross(&(c - a)).normalize();
    direction.cross(&(c - a)).dot(&normal) * (q - p)
        + (b - a).cross(&direction).dot(&normal) * (r - p)
}
