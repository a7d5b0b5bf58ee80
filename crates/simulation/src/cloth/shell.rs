//! Cloth made of a fabric: membrane triangles, and the choices of how they bend.

use std::sync::Arc;

use super::bending::{Bending, Folds};
use super::diagonals::follow_supports;
use super::faces::{Face, RestShapes};
use super::handle::Bends;
use super::net::distinct;
use super::paper::PaperFold;
use super::tailoring::Tailoring;
use super::{Build, Cloth, ClothHandle, Site, Weave, sealed, wrinkles};
use crate::parameters::Entry;
use crate::{
    BadValue, Coordinates, Creases, Fabric, Handle, Hinges, MAX_NODES, Membrane, Membranes, Mesh,
    Plates, Point, Result, Stretch, Vec3,
};

/// The kind of [`Cloth`] that is made of a [`Fabric`], in physical units.
///
/// Each triangle is a [`Membrane`] that [wrinkles](Membrane::wrinkling). It bends as a thin plate, with a curvature
/// that it takes from the angles of the edges around it. Each thread of the mesh is a spring, as stiff as a square of the fabric
/// along its warp.
#[derive(Clone, Debug)]
pub struct Shell {
    fabric: Fabric,
    warp: Option<Vec3>,
    pub(super) bending: Bending,
    pub(super) tailoring: Tailoring,
    /// The mountains and valleys of paper, which are its first fold line.
    pub(super) folds: Vec<PaperFold>,
}

/// The anchor of a clamped edge, and the nodes of that edge.
pub type Clamp = (Point, [usize; 2]);

/// The handles of a shell's terms.
#[derive(Clone, Debug)]
pub struct ShellTerms {
    membrane: Handle<Membranes>,
    bends: Bends,
    creases: Vec<Handle<Creases>>,
    clamps: (Vec<Point>, Vec<[usize; 2]>),
    pub(super) folds: Vec<PaperFold>,
}

impl Shell {
    pub(super) fn of(fabric: Fabric) -> Self {
        Self {
            fabric,
            warp: None,
            bending: Bending::default(),
            tailoring: Tailoring::default(),
            folds: Vec::new(),
        }
    }
}

/// # Fabric
impl Cloth<Shell> {
    /// Lays the warp along the part of `direction`, in the world, that lies in each triangle. Otherwise it follows
    /// the u axis of the texture coordinates, or where there are none, the x axis of its shape.
    pub fn warp_along(self, direction: impl Coordinates) -> Self {
        Self { build: Shell { warp: Some(direction.into_vec3()), ..self.build }, ..self }
    }

    /// Makes it rest flat, as cloth does that was cut flat and then bent into the shape of the
    /// mesh. Otherwise it rests in that shape. Creases keep the angles of the mesh.
    pub fn flat_at_rest(mut self) -> Self {
        self.build.bending.flat_at_rest = true;
        self
    }

    /// Sets the `poisson` ratio of its bending, between -1 and 1. Otherwise that is the ratio of its stretch if that is
    /// isotropic, and zero if it is woven.
    pub fn plate(mut self, poisson: f64) -> Self {
        self.build.bending.poisson = Some(poisson);
        self
    }

    /// Fixes these vertices, and holds the slope along each border edge between two of them.
    pub fn clamped(mut self, vertices: impl IntoIterator<Item = usize>) -> Self {
        let vertices: Vec<usize> = vertices.into_iter().take(MAX_NODES + 1).collect();
        self.build.bending.clamped.extend(&vertices);
        self.fixed(vertices)
    }

    /// Makes a fold line of the edges from each of `vertices` to the next. It bends there with this
    /// `stiffness` per length (N m/rad per m), in place of the fabric's.
    pub fn crease(mut self, vertices: impl IntoIterator<Item = usize>, stiffness: f64) -> Self {
        let vertices: Vec<usize> = vertices.into_iter().take(MAX_NODES + 1).collect();
        let edges = vertices.windows(2).map(|pair| [pair[0], pair[1]]);
        self.build.bending.creases.push((edges.collect(), stiffness));
        self
    }
}

/// # Fabric
impl ClothHandle<Shell> {
    /// Its triangles.
    pub fn membrane(&self) -> Handle<Membranes> {
        self.terms.membrane
    }

    /// Its bending.
    pub fn plates(&self) -> Handle<Plates> {
        self.terms.bends.plates
    }

    /// Its hinges, which join the faces where three or more meet in an edge.
    pub fn hinges(&self) -> Handle<Hinges> {
        self.terms.bends.hinges
    }

    /// A term for each fold line, in the order they were given, with its creases in order along it.
    /// Their angles are positive in a valley, seen from the front of the cloth.
    pub fn creases(&self) -> &[Handle<Creases>] {
        &self.terms.creases
    }

    /// The anchors that give its clamped edges their slope. To move a clamp, move them with it.
    pub fn clamp_anchors(&self) -> &[Point] {
        &self.terms.clamps.0
    }

    #[doc(hidden)]
    pub fn clamps(&self) -> Vec<Clamp> {
        self.clamp_anchors().iter().copied().zip(self.terms.clamps.1.iter().copied()).collect()
    }
}

impl Build for Shell {}

impl sealed::Build for Shell {
    type Terms = ShellTerms;

    fn validate(&self) -> Result<(), BadValue> {
        self.warp
            .map_or(Ok(()), |warp| BadValue::positive("the length of warp_along", warp.norm()))?;
        self.bending.validate()?;
        self.tailoring.validate()?;
        self.fabric.validate()
    }

    fn weave(&self) -> Weave {
        Weave::Fabric
    }

    /// An isotropic fabric has a stretch and a Poisson ratio, and a woven one its stiffness along each direction.
    fn parameters(&self, area_density: f64) -> Vec<Entry> {
        let (stretch, poisson) = (self.fabric.stretch, self.fabric.stretch.poisson());
        let mut all = vec![
            ("material.area_density", "kg/m²", area_density),
            ("material.bending", "N m", self.fabric.bending),
        ];
        if stretch.is_isotropic() {
            all.extend([
                ("material.stretch", "N/m", 2.0 * stretch.shear * (1.0 + poisson)),
                ("material.poisson", "", poisson),
            ]);
        } else {
            all.extend([
                ("material.stretch.warp", "N/m", stretch.warp),
                ("material.stretch.weft", "N/m", stretch.weft),
                ("material.stretch.shear", "N/m", stretch.shear),
            ]);
        }
        all.extend(stretch.limit.map(|limit| ("material.limit", "", limit)));
        all
    }

    fn set(&mut self, key: &str, value: f64) -> Result<()> {
        let Fabric { area_density, stretch, bending, .. } = &mut self.fabric;
        let (limit, poisson) = (stretch.limit, stretch.poisson());
        match key {
            "material.area_density" => *area_density = value,
            "material.bending" => *bending = value,
            "material.stretch" => *stretch = Stretch::isotropic(value, poisson)?,
            "material.poisson" => {
                *stretch = Stretch::isotropic(2.0 * stretch.shear * (1.0 + poisson), value)?
            }
            "material.stretch.warp" => stretch.warp = value,
            "material.stretch.weft" => stretch.weft = value,
            "material.stretch.shear" => stretch.shear = value,
            _ => {}
        }
        stretch.limit = if key == "material.limit" { Some(value) } else { limit };
        Ok(())
    }

    fn heavy_faces(&self, mesh: &Mesh, area_density: f64) -> Result<Vec<(Vec<usize>, f64)>> {
        let mut plain = Face::plain(self.fabric, Vec3::x(), 0.0);
        plain.fabric.area_density = area_density;
        let faces = self.tailoring.faces(mesh, plain, None)?;
        Ok(faces
            .iter()
            .map(|it| (it.corners.into(), it.fabric.area_density * it.area(mesh)))
            .collect())
    }

    fn rest_shape(&self) -> Option<Arc<Mesh>> {
        self.tailoring.rest.clone()
    }

    fn add_terms(&self, site: &mut Site) -> Result<Self::Terms> {
        let plain = Face::plain(self.fabric, site.own_x, site.damping.stretch);
        let mut faces = self.tailoring.faces(site.mesh, plain, self.warp)?;
        if site.nodes.dimension() == 3 && self.tailoring.is_plain() {
            follow_supports(site, &mut faces, &self.bending);
        }
        let rest = RestShapes::of(&faces, site.first);
        let membrane = self.membrane(site, &faces, &rest)?;
        let Folds { hinges, plates, creases, clamps } =
            self.bending.build(site, &self.fabric, faces, &rest)?;
        let threads = distinct(site.mesh.threads().iter().copied(), &[]);
        let threads =
            site.springs("threads", &threads, self.fabric.stretch.warp, site.damping.stretch)?;
        let (membrane, hinges) = (site.terms.insert(membrane), site.terms.insert(hinges));
        let creases = Vec::from_iter(creases.into_iter().map(|line| site.terms.insert(line)));
        let places = site.nodes.places().len();
        let bends = Bends { hinges, plates: site.terms.insert(plates), places };
        (site.membrane, site.bends, site.is_creased) =
            (Some(membrane), Some(bends), !creases.is_empty());
        if !threads.is_empty() {
            site.springs.push(site.terms.insert(threads));
        }
        Ok(ShellTerms { membrane, bends, creases, clamps, folds: self.folds.clone() })
    }
}

impl Shell {
    fn membrane(&self, site: &Site, faces: &[Face], rest: &RestShapes) -> Result<Membranes> {
        let caps = wrinkles::caps(site.mesh, faces, &self.bending.creased());
        let residual = wrinkles::residual(site.mesh, &self.fabric);
        let folding =
            if self.tailoring.rest.is_some() { wrinkles::FOLDING * residual } else { 0.0 };
        let elements = faces.iter().zip(caps).map(|(face, [onset, cap])| {
            let corners = face.corners.map(|at| Point::Node(site.first + at));
            let sides = rest.sides(site.nodes, corners)?;
            let mut triangle =
                Membrane::with_sides(site.nodes, corners, sides, face.fabric.stretch, face.warp)?;
            triangle.damping = face.damping;
            // In the plane nothing can wrinkle.
            Ok(if site.nodes.dimension() == 3 {
                triangle.wrinkling(onset, cap, residual).folding(folding)
            } else {
                triangle
            })
        });
        site.term("membrane", elements)
    }
}
