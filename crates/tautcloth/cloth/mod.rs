//! Spring cloth from a grid or any mesh.

mod handle;
mod weave;

use std::borrow::Cow;

use crate::terms::Terms;
use crate::{BadValue, Coordinates, Mesh, ModelError, Nodes, Result, Spring, Springs, Vec3};
pub use handle::ClothHandle;
pub use weave::Warning;
use weave::Weave;

/// A description of a piece of spring cloth, for [`Simulation::add_cloth`](crate::Simulation::add_cloth).
///
/// Each vertex becomes a node, and the cloth is at rest in the shape that it is given. It has
/// three families of springs:
///
/// | Family | Joins | Default |
/// |---|---|---|
/// | structural | the ends of each edge of a face, and of each thread | 1e4 N/m |
/// | shear | both diagonals of a quad, and those that cut up a larger polygon | 100 N/m |
/// | bend | vertices on the two sides of an edge: two cells apart in a grid | 0.1 N/m |
#[derive(Clone, Debug)]
#[must_use]
pub struct Cloth {
    name: String,
    shape: Shape,
    area_density: f64,
    equal_masses: bool,
    stiffness: f64,
    shear_stiffness: f64,
    bend_stiffness: f64,
    fixed: Vec<usize>,
    translation: Vec3,
    velocity: Vec3,
}

#[derive(Clone, Debug)]
enum Shape {
    Grid { nodes: [usize; 2], size: [f64; 2] },
    Mesh(Mesh),
}

impl Cloth {
    /// A level rectangle of `nodes` along x and y, from the origin to `size` (m). Vertex
    /// `j * nodes[0] + i` is in column `i` and row `j`.
    pub fn grid(nodes: [usize; 2], size: [f64; 2]) -> Self {
        Self::new(Shape::Grid { nodes, size })
    }

    /// Cloth in the shape of `mesh`, whose positions are in m.
    pub fn from_mesh(mesh: Mesh) -> Self {
        Self::new(Shape::Mesh(mesh))
    }

    fn new(shape: Shape) -> Self {
        Self {
            name: "cloth".into(),
            shape,
            area_density: 0.2,
            equal_masses: false,
            stiffness: 1e4,
            shear_stiffness: 100.0,
            bend_stiffness: 0.1,
            fixed: Vec::new(),
            translation: Vec3::zeros(),
            velocity: Vec3::zeros(),
        }
    }

    /// Sets the name that its terms start with in reports and errors. The default is `cloth`.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets the mass per area in kg/m². The default is 0.2.
    pub fn area_density(self, area_density: f64) -> Self {
        Self { area_density, ..self }
    }

    /// Shares the mass equally among the vertices of the faces, and not by the area around each.
    pub fn equal_masses(self) -> Self {
        Self { equal_masses: true, ..self }
    }

    /// Sets the stiffness of each structural spring, in N/m.
    pub fn stiffness(self, stiffness: f64) -> Self {
        Self { stiffness, ..self }
    }

    /// Sets the stiffness of each shear spring, in N/m. With zero there are none.
    pub fn shear_stiffness(self, shear_stiffness: f64) -> Self {
        Self { shear_stiffness, ..self }
    }

    /// Sets the stiffness of each bend spring, in N/m. With zero there are none.
    pub fn bend_stiffness(self, bend_stiffness: f64) -> Self {
        Self { bend_stiffness, ..self }
    }

    /// Holds these vertices, numbered from 0 within this cloth, exactly where they start.
    pub fn fixed(mut self, vertices: impl IntoIterator<Item = usize>) -> Self {
        self.fixed.extend(vertices.into_iter().take(crate::MAX_NODES + 1));
        self
    }

    /// Moves the whole cloth by `translation` (m).
    pub fn translate(self, translation: impl Coordinates) -> Self {
        Self { translation: self.translation + translation.into_vec3(), ..self }
    }

    /// Sets the velocity that its free vertices start with, in m/s.
    pub fn velocity(self, velocity: impl Coordinates) -> Self {
        Self { velocity: velocity.into_vec3(), ..self }
    }

    /// Adds the cloth to a scene, or changes nothing.
    pub(crate) fn build(&self, scene: &mut Nodes, terms: &mut Terms) -> Result<ClothHandle> {
        let subject = format!("cloth \"{}\"", self.name);
        self.validate(scene.dimension()).map_err(|problem| problem.of(&subject))?;
        let mesh = match &self.shape {
            Shape::Grid { nodes, size } => Cow::Owned(Mesh::grid(*nodes, *size)?),
            Shape::Mesh(mesh) => Cow::Borrowed(mesh),
        };
        let count = mesh.positions().len();
        if let Some(&vertex) = self.fixed.iter().find(|&&vertex| vertex >= count) {
            let subject = format!("{subject}, fixed vertices");
            return Err(ModelError::NoSuchPoint { subject, point: vertex.into(), count }.into());
        }

        let (mut nodes, first) = (scene.clone(), scene.len());
        for (position, mass) in mesh.positions().iter().zip(self.masses(&mesh)) {
            let node = nodes.add(position + self.translation, mass)?;
            nodes.set_velocity(node, self.velocity)?;
        }
        self.fixed.iter().try_for_each(|vertex| nodes.fix(first + vertex))?;

        let weave = Weave::of(&mesh);
        let family = |name: &str, pairs: &[[usize; 2]], stiffness: f64| -> Result<Springs> {
            let pairs = pairs.iter().filter(|_| stiffness > 0.0);
            let springs =
                pairs.map(|[a, b]| Spring::at_rest(&nodes, first + a, first + b, stiffness));
            let springs = springs.collect::<Result<Springs, _>>()?;
            let springs = springs.named(format!("{} {name}", self.name));
            tautcloth_core::validate(&springs, &nodes)?;
            Ok(springs)
        };
        let families = [
            family("structural", &weave.structural, self.stiffness)?,
            family("shear", &weave.shear, self.shear_stiffness)?,
            family("bend", &weave.bend, self.bend_stiffness)?,
        ];
        *scene = nodes;
        let springs = families.map(|springs| terms.insert(springs));
        Ok(ClothHandle::new(first, mesh.into_owned(), springs, weave.warnings))
    }

    fn validate(&self, dimension: usize) -> Result<(), BadValue> {
        BadValue::non_negative("area_density (kg/m²)", self.area_density)?;
        BadValue::non_negative("stiffness (N/m)", self.stiffness)?;
        BadValue::non_negative("shear_stiffness (N/m)", self.shear_stiffness)?;
        BadValue::non_negative("bend_stiffness (N/m)", self.bend_stiffness)?;
        BadValue::vector("translation (m)", self.translation, dimension)?;
        BadValue::vector("velocity (m/s)", self.velocity, dimension)
    }

    /// Each face shares its mass equally among its corners. A vertex in no face has none.
    fn masses(&self, mesh: &Mesh) -> Vec<f64> {
        let mut masses = vec![0.0; mesh.positions().len()];
        for (face, area) in mesh.faces().zip(mesh.face_areas()) {
            let share = self.area_density * area / face.len() as f64;
            face.iter().for_each(|&vertex| masses[vertex] += share);
        }
        if !self.equal_masses {
            return masses;
        }
        let in_faces = mesh.in_faces();
        let count = in_faces.iter().filter(|&&used| used).count();
        let each = masses.iter().sum::<f64>() / count as f64;
        in_faces.into_iter().map(|used| if used { each } else { 0.0 }).collect()
    }
}
