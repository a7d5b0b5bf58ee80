//! Cloth from a grid or any mesh: what its kinds have in common.

mod bending;
mod diagonals;
mod faces;
mod handle;
mod net;
mod paper;
mod recipe;
mod shell;
mod site;
mod tailoring;
mod warning;
mod wrinkles;

use nalgebra::Rotation3;

use crate::memory::{Footprint, Weave};
use crate::terms::Terms;
use crate::{BadValue, Coordinates, Mesh, ModelError, Nodes, Result, Skin, Vec3};
pub use handle::ClothHandle;
pub use handle::{Placed, raise};
pub use net::SpringNet;
pub(crate) use recipe::Recipe;
pub use shell::Clamp;
pub use shell::Shell;
use site::Site;
pub use tailoring::Paint;
pub use warning::ClothWarning;

/// How a [`Cloth`] is built: as a [`SpringNet`] of springs, or as a [`Shell`] of fabric.
pub trait Build: sealed::Build {}

mod sealed {
    use std::sync::Arc;

    use super::{BadValue, Mesh, Result, Site, Weave};

    pub trait Build: Clone + Send + Sync + 'static {
        /// The handles of the cloth's terms.
        type Terms: Clone + std::fmt::Debug;

        fn validate(&self) -> Result<(), BadValue>;

        fn weave(&self) -> Weave;

        /// The path, the unit and the value of each parameter, in a cloth of this `area_density`.
        fn parameters(&self, area_density: f64) -> Vec<(&'static str, &'static str, f64)>;

        /// Sets the parameter at one of those paths.
        fn set(&mut self, key: &str, value: f64) -> Result<()>;

        /// The faces that share out the mass of a cloth with this `area_density`, each with its own in kg.
        fn heavy_faces(&self, mesh: &Mesh, area_density: f64) -> Result<Vec<(Vec<usize>, f64)>>;

        /// The cloth's shape at rest, if that is not the one which it is given in.
        fn rest_shape(&self) -> Option<Arc<Mesh>> {
            None
        }

        /// Adds all the cloth's terms, or none.
        fn add_terms(&self, site: &mut Site) -> Result<Self::Terms>;
    }
}

/// A description of a piece of cloth, for [`Simulation::add_cloth`](crate::Simulation::add_cloth).
///
/// Each vertex becomes a node, and the cloth is at rest in the shape that it is given. It is made
/// of springs, unless it is given a [`fabric`](Self::fabric).
#[derive(Clone, Debug)]
#[must_use]
pub struct Cloth<B = SpringNet> {
    pub(crate) name: String,
    pub(crate) skin: Skin,
    shape: Shape,
    area_density: f64,
    equal_masses: bool,
    damping: Damping,
    build: B,
    fixed: Vec<usize>,
    rotation: Rotation3<f64>,
    pub(crate) translation: Vec3,
    velocity: Vec3,
}

/// The viscosity over the stiffness, in s.
#[derive(Clone, Copy, Debug, Default)]
pub struct Damping {
    pub stretch: f64,
    pub bend: f64,
}

#[derive(Clone, Debug)]
enum Shape {
    Grid { nodes: [usize; 2], size: [f64; 2] },
    Mesh(std::sync::Arc<Mesh>),
}

impl Cloth {
    /// A level rectangle of `nodes` along x and y, from the origin to `size` (m). Vertex
    /// `j * nodes[0] + i` is in column `i` and row `j`.
    pub fn grid(nodes: [usize; 2], size: [f64; 2]) -> Self {
        Self::new(Shape::Grid { nodes, size })
    }

    /// Cloth in the shape of `mesh`, whose positions are in m.
    pub fn from_mesh(mesh: Mesh) -> Self {
        Self::new(Shape::Mesh(mesh.into()))
    }

    fn new(shape: Shape) -> Self {
        Self {
            name: "cloth".into(),
            skin: Skin::new(),
            shape,
            area_density: 0.2,
            equal_masses: false,
            damping: Damping::default(),
            build: SpringNet::DEFAULT,
            fixed: Vec::new(),
            rotation: Rotation3::identity(),
            translation: Vec3::zeros(),
            velocity: Vec3::zeros(),
        }
    }

    /// Makes the cloth of `fabric`, in place of springs, and sets its area density.
    pub fn fabric(self, fabric: crate::Fabric) -> Cloth<Shell> {
        let Self {
            name,
            skin,
            shape,
            equal_masses,
            damping,
            fixed,
            rotation,
            translation,
            velocity,
            ..
        } = self;
        let (area_density, build) = (fabric.area_density, Shell::of(fabric));
        Cloth {
            name,
            skin,
            shape,
            area_density,
            equal_masses,
            damping,
            build,
            fixed,
            rotation,
            translation,
            velocity,
        }
    }
}

impl<B: Build> Cloth<B> {
    /// Sets the name that its terms start with in reports and errors. The default is `cloth`.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives it a material, a group or a thickness of its own, for contact.
    pub fn skin(self, skin: Skin) -> Self {
        Self { skin, ..self }
    }

    /// Sets the mass per area in kg/m². The default is 0.2.
    pub fn area_density(self, area_density: f64) -> Self {
        Self { area_density, ..self }
    }

    /// Shares the mass equally among the vertices of the faces, and not by the area around each.
    pub fn equal_masses(self) -> Self {
        Self { equal_masses: true, ..self }
    }

    /// Makes stretching and shearing viscous, with a viscosity of `time` (s) times the stiffness.
    /// A vibration of angular frequency `ω` then has the damping ratio `ω · time / 2`, and rigid
    /// motion has none.
    pub fn stretch_damping(self, time: f64) -> Self {
        Self { damping: Damping { stretch: time, ..self.damping }, ..self }
    }

    /// The same for bending and creases.
    pub fn bend_damping(self, time: f64) -> Self {
        Self { damping: Damping { bend: time, ..self.damping }, ..self }
    }

    /// Holds these vertices, numbered from 0 within this cloth, exactly where they start.
    pub fn fixed(mut self, vertices: impl IntoIterator<Item = usize>) -> Self {
        self.fixed.extend(vertices.into_iter().take(crate::MAX_NODES + 1));
        self
    }

    /// Turns it about the origin of its shape, about the direction of `turn` by its length in rad. It is moved
    /// after that. A quarter turn about x stands a grid up.
    pub fn rotate(self, turn: impl Coordinates) -> Self {
        Self { rotation: Rotation3::new(turn.into_vec3()) * self.rotation, ..self }
    }

    /// Moves the whole cloth by `translation` (m).
    pub fn translate(self, translation: impl Coordinates) -> Self {
        Self { translation: self.translation + translation.into_vec3(), ..self }
    }

    /// Sets the velocity that its free vertices start with, in m/s.
    pub fn velocity(self, velocity: impl Coordinates) -> Self {
        Self { velocity: velocity.into_vec3(), ..self }
    }

    pub(crate) fn footprint(&self, dimension: usize) -> Footprint {
        match &self.shape {
            Shape::Grid { nodes, .. } => Footprint::of_grid(*nodes, self.build.weave(), dimension),
            Shape::Mesh(mesh) => Footprint::of_sheet(
                mesh.positions().len(),
                mesh.triangle_count(),
                self.build.weave(),
                dimension,
            ),
        }
    }

    /// Adds the cloth to a scene, or on an error nothing but some of its nodes.
    pub(crate) fn add_to(&self, nodes: &mut Nodes, terms: &mut Terms) -> Result<ClothHandle<B>> {
        let subject = format!("cloth \"{}\"", self.name);
        self.validate(nodes.dimension()).map_err(|problem| problem.of(&subject))?;
        let mesh = match &self.shape {
            Shape::Grid { nodes, size } => Mesh::grid(*nodes, *size)?,
            Shape::Mesh(mesh) => Mesh::clone(mesh),
        };
        let mesh = if self.rotation == Rotation3::identity() {
            mesh
        } else {
            mesh.transformed(|at| self.rotation * at)?
        };
        let count = mesh.positions().len();
        if let Some(&vertex) = self.fixed.iter().find(|&&vertex| vertex >= count) {
            let subject = format!("{subject}, fixed or clamped vertices");
            return Err(ModelError::no_such_node(subject, vertex, count).into());
        }

        let first_place = nodes.places().len();
        let first = nodes.len();
        for (position, mass) in mesh.positions().iter().zip(self.masses(&mesh)?) {
            let node = nodes.add(position + self.translation, mass)?;
            nodes.set_velocity(node, self.velocity)?;
        }
        self.fixed.iter().try_for_each(|vertex| nodes.fix(first + vertex))?;

        let mut site = Site {
            name: &self.name,
            mesh: &mesh,
            nodes,
            first,
            own_x: self.rotation * Vec3::x(),
            terms,
            springs: Vec::new(),
            membrane: None,
            bends: None,
            is_creased: false,
            damping: self.damping,
            warnings: warning::warnings(&mesh),
        };
        let terms = self.build.add_terms(&mut site)?;
        let Site { springs, membrane, bends, is_creased, warnings, .. } = site;
        let triangles = mesh.triangles().into();
        let placed = Placed {
            first_node: first,
            first_place,
            mesh,
            rest: self.build.rest_shape(),
            triangles,
            springs,
            membrane,
            bends,
            is_creased,
            warnings,
        };
        Ok(ClothHandle { placed: placed.into(), terms })
    }

    fn validate(&self, dimension: usize) -> Result<(), BadValue> {
        BadValue::non_negative("area_density (kg/m²)", self.area_density)?;
        BadValue::non_negative("stretch_damping (s)", self.damping.stretch)?;
        BadValue::non_negative("bend_damping (s)", self.damping.bend)?;
        self.build.validate()?;
        self.skin.validate()?;
        BadValue::finite("rotation (rad)", self.rotation.matrix().sum())?;
        BadValue::vector("translation (m)", self.translation, dimension)?;
        BadValue::vector("velocity (m/s)", self.velocity, dimension)
    }

    /// Each face shares its mass equally among its corners. A vertex in no face has none.
    fn masses(&self, mesh: &Mesh) -> Result<Vec<f64>> {
        let (mut masses, mut in_faces) =
            (vec![0.0; mesh.positions().len()], vec![false; mesh.positions().len()]);
        for (face, mass) in self.build.heavy_faces(mesh, self.area_density)? {
            for &vertex in &face {
                (masses[vertex], in_faces[vertex]) =
                    (masses[vertex] + mass / face.len() as f64, true);
            }
        }
        if !self.equal_masses {
            return Ok(masses);
        }
        let count = in_faces.iter().filter(|&&used| used).count();
        let each = masses.iter().sum::<f64>() / count as f64;
        Ok(in_faces.into_iter().map(|used| if used { each } else { 0.0 }).collect())
    }
}
