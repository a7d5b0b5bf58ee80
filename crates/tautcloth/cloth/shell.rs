//! Cloth made of a fabric: membrane triangles, with a hinge between each pair of neighbours.

use std::borrow::Cow;

use super::warning::FLAT;
use super::weave::distinct;
use super::{Build, Cloth, ClothHandle, Site, sealed};
use crate::{
    BadValue, Coordinates, Fabric, Handle, Hinge, Hinges, Membrane, Membranes, Mesh, Result, Vec3,
};

/// The kind of [`Cloth`] that is made of a [`Fabric`], in physical units.
///
/// Each triangle is a [`Membrane`]. Each edge between two has a [`Hinge`] of stiffness
/// `bending · length² / (sum of their areas)`. Each thread of the mesh is a spring, as stiff as a
/// square of the fabric along its warp.
#[derive(Clone, Copy, Debug)]
pub struct Shell {
    fabric: Fabric,
    warp: Option<Vec3>,
    flat_at_rest: bool,
}

impl Shell {
    pub(super) fn of(fabric: Fabric) -> Self {
        Self { fabric, warp: None, flat_at_rest: false }
    }
}

/// # Fabric
impl Cloth<Shell> {
    /// Lays the warp along the part of `direction` that lies in each triangle. Otherwise it follows
    /// the u axis of the texture coordinates, or x where there are none.
    pub fn warp_along(self, direction: impl Coordinates) -> Self {
        Self { build: Shell { warp: Some(direction.into_vec3()), ..self.build }, ..self }
    }

    /// Makes every hinge rest flat, as in cloth that was cut flat and then bent into the shape of
    /// the mesh. Otherwise each rests at the angle that it is given.
    pub fn flat_at_rest(self) -> Self {
        Self { build: Shell { flat_at_rest: true, ..self.build }, ..self }
    }
}

/// # Fabric
impl ClothHandle<Shell> {
    /// Its triangles.
    pub fn membrane(&self) -> Handle<Membranes> {
        self.terms.0
    }

    /// Its hinges.
    pub fn hinges(&self) -> Handle<Hinges> {
        self.terms.1
    }
}

impl Build for Shell {}

impl sealed::Build for Shell {
    type Terms = (Handle<Membranes>, Handle<Hinges>);

    fn validate(&self) -> Result<(), BadValue> {
        self.warp
            .map_or(Ok(()), |warp| BadValue::positive("the length of warp_along", warp.norm()))?;
        self.fabric.validate()
    }

    fn heavy_faces(mesh: &Mesh) -> Result<Cow<'_, Mesh>> {
        let triangles = mesh.triangles().into_iter().filter(|&corners| has_area(mesh, corners));
        Ok(Cow::Owned(Mesh::new(mesh.positions().iter().copied(), triangles)?))
    }

    fn add_terms(&self, site: &mut Site) -> Result<Self::Terms> {
        let membrane = self.membrane(site)?;
        let hinges = self.hinges(site)?;
        let threads = distinct(site.mesh.threads().iter().copied(), &[]);
        let threads = site.springs("threads", &threads, self.fabric.stretch.warp)?;
        let handles = (site.terms.insert(membrane), site.terms.insert(hinges));
        site.membrane = Some(handles.0);
        if !threads.is_empty() {
            site.springs.push(site.terms.insert(threads));
        }
        Ok(handles)
    }
}

impl Shell {
    fn membrane(&self, site: &Site) -> Result<Membranes> {
        let triangles = site.mesh.triangles().into_iter().zip(site.mesh.texture_directions());
        let sound = triangles.filter(|&(corners, _)| has_area(site.mesh, corners));
        let elements = sound.map(|(corners, texture)| {
            let warp = self.warp.or(texture).unwrap_or_else(Vec3::x);
            Membrane::at_rest(
                site.nodes,
                corners.map(|at| site.first + at),
                self.fabric.stretch,
                warp,
            )
        });
        site.term("membrane", elements)
    }

    fn hinges(&self, site: &Site) -> Result<Hinges> {
        let mesh = site.heavy_faces;
        let edges = mesh.edges();
        let folds = edges.iter().flat_map(|edge| {
            edge.sides.windows(2).map(|pair| (edge.ends, [pair[0].beyond[0], pair[1].beyond[0]]))
        });
        // A doubled face would fold against itself.
        let folds = folds.filter(|(_, wings)| wings[0] != wings[1] && self.fabric.bending > 0.0);
        let elements = folds.map(|([a, b], wings)| {
            let length = (mesh.positions()[b] - mesh.positions()[a]).norm();
            let areas: f64 = wings.iter().map(|&wing| area(mesh, [a, b, wing])).sum();
            let stiffness = self.fabric.bending * length * length / areas;
            let [edge, wings] = [[a, b], wings].map(|pair| pair.map(|at| site.first + at));
            let mut hinge = Hinge::at_rest(site.nodes, edge, wings, stiffness)?;
            if self.flat_at_rest {
                hinge.rest_angle = 0.0;
            }
            Ok(hinge)
        });
        site.term("hinges", elements)
    }
}

fn area(mesh: &Mesh, corners: [usize; 3]) -> f64 {
    let [a, b, c] = corners.map(|vertex| mesh.positions()[vertex]);
    0.5 * (b - a).cross(&(c - a)).norm()
}

fn has_area(mesh: &Mesh, corners: [usize; 3]) -> bool {
    let [a, b, c] = corners.map(|vertex| mesh.positions()[vertex]);
    area(mesh, corners) > FLAT * (b - a).norm_squared().max((c - b).norm_squared())
}
