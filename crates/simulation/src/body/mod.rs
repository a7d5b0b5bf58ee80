//! Rigid bodies: how one is described and added.

mod handle;

use std::sync::Arc;

use nalgebra::Rotation3;
use tautcloth_energy::{Frame, Rigid, Rigids, Solid};

use crate::terms::Terms;
use crate::{BadValue, Coordinates, Mat3, Mesh, Nodes, Result, Skin, Vec3};
pub use handle::BodyHandle;
pub(crate) use handle::PlacedBody;

/// How finely a sphere is drawn. Its mass, buoyancy and contact are those of the true sphere.
const SPHERE_SUBDIVISIONS: usize = 3;

/// A description of a uniform rigid body, for [`Simulation::add_body`](crate::Simulation::add_body).
///
/// Its own coordinates are those of its mesh, or have their origin at the centre of a box or a
/// sphere. They start on those of the world.
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    pub(crate) name: String,
    pub(crate) skin: Skin,
    shape: Shape,
    amount: Amount,
    translation: Vec3,
    rotation: Rotation3<f64>,
    velocity: Vec3,
    spin: Vec3,
}

#[derive(Clone, Debug)]
enum Shape {
    Cuboid([f64; 3]),
    Sphere(f64),
    Mesh(Box<Mesh>),
}

#[derive(Clone, Copy, Debug)]
enum Amount {
    Mass(f64),
    Density(f64),
}

impl Body {
    /// A box with these `sides` (m) along x, y and z.
    pub fn cuboid(sides: [f64; 3]) -> Self {
        Self::new(Shape::Cuboid(sides))
    }

    /// A ball of `radius` (m).
    pub fn sphere(radius: f64) -> Self {
        Self::new(Shape::Sphere(radius))
    }

    /// What `mesh` encloses. It must be closed, with all its faces wound the same way.
    pub fn from_mesh(mesh: Mesh) -> Self {
        Self::new(Shape::Mesh(mesh.into()))
    }

    fn new(shape: Shape) -> Self {
        Self {
            name: "body".into(),
            skin: Skin::new(),
            shape,
            amount: Amount::Density(1000.0),
            translation: Vec3::zeros(),
            rotation: Rotation3::identity(),
            velocity: Vec3::zeros(),
            spin: Vec3::zeros(),
        }
    }

    /// Sets its name in reports and errors. The default is `body`.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives it a material, a group or a thickness of its own, for contact.
    pub fn skin(self, skin: Skin) -> Self {
        Self { skin, ..self }
    }

    /// Sets its mass in kg, in place of a density.
    pub fn mass(self, mass: f64) -> Self {
        Self { amount: Amount::Mass(mass), ..self }
    }

    /// Sets its density in kg/m³, in place of a mass. The default is 1000.
    pub fn density(self, density: f64) -> Self {
        Self { amount: Amount::Density(density), ..self }
    }

    /// Moves it by `translation` (m).
    pub fn translate(self, translation: impl Coordinates) -> Self {
        Self { translation: self.translation + translation.into_vec3(), ..self }
    }

    /// Turns it about its own origin, about the direction of `turn` by its length in rad.
    pub fn rotate(self, turn: impl Coordinates) -> Self {
        Self { rotation: Rotation3::new(turn.into_vec3()) * self.rotation, ..self }
    }

    /// Sets the velocity that its centre of mass starts with, in m/s.
    pub fn velocity(self, velocity: impl Coordinates) -> Self {
        Self { velocity: velocity.into_vec3(), ..self }
    }

    /// Sets the angular velocity that it starts with, in rad/s about the axes of the world.
    pub fn angular_velocity(self, spin: impl Coordinates) -> Self {
        Self { spin: spin.into_vec3(), ..self }
    }

    /// Adds the body to a scene, or on an error nothing but some of its points.
    pub(crate) fn add_to(&self, nodes: &mut Nodes, terms: &mut Terms) -> Result<BodyHandle> {
        let subject = format!("body \"{}\"", self.name);
        self.validate(nodes).map_err(|problem| problem.of(&subject))?;
        let mesh = match &self.shape {
            Shape::Cuboid(sides) => Mesh::cuboid(*sides)?,
            Shape::Sphere(radius) => Mesh::sphere(*radius, SPHERE_SUBDIVISIONS)?,
            Shape::Mesh(mesh) => Mesh::clone(mesh),
        };
        let triangles = mesh.triangles();
        let solid = match self.shape {
            Shape::Sphere(radius) => Solid::sphere(radius),
            _ => Solid::within(mesh.positions(), triangles.clone())?,
        };
        let mass = match self.amount {
            Amount::Mass(mass) => mass,
            Amount::Density(density) => density * solid.volume,
        };
        BadValue::positive("mass (kg)", mass).map_err(|problem| problem.of(&subject))?;

        let frame = Frame { first: nodes.len(), radii: solid.radii };
        let centre = self.translation + self.rotation * solid.centre;
        let arms = self.rotation * solid.axes * Mat3::from_diagonal(&solid.radii);
        for offset in Frame::SIGNS.map(|signs| arms * signs) {
            let node = nodes.add(centre + offset, 0.25 * mass)?;
            nodes.set_velocity(node, self.velocity + self.spin.cross(&offset))?;
        }
        let centre = nodes.add_blend(&frame.weights(Vec3::zeros()))?;
        let term = terms.insert(Rigids::new([Rigid::new(frame)]).named(self.name.clone()));
        let placed = PlacedBody {
            frame,
            centre,
            term,
            solid: Arc::new(solid),
            mesh,
            ball: if let Shape::Sphere(radius) = self.shape { Some(radius) } else { None },
            triangles: triangles.into(),
        };
        Ok(BodyHandle { placed: Arc::new(placed) })
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), BadValue> {
        BadValue::in_space(nodes)?;
        self.skin.validate()?;
        if let Amount::Density(density) = self.amount {
            BadValue::positive("density (kg/m³)", density)?;
        }
        BadValue::vector("translation (m)", self.translation, 3)?;
        BadValue::finite("rotation (rad)", self.rotation.matrix().sum())?;
        BadValue::vector("velocity (m/s)", self.velocity, 3)?;
        BadValue::vector("angular_velocity (rad/s)", self.spin, 3)
    }
}
