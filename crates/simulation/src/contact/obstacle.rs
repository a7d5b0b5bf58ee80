//! Things that push and are not pushed: how one is described.

use std::collections::HashMap;

use nalgebra::Rotation3;
use tautcloth_contact::Shape;

use super::roster::cells;
use super::{Motion, Motions};
use crate::{Animation, BadValue, Coordinates, Keys, Mesh, Result, Skin, Vec3};

/// How finely a ball or a capsule is drawn. It collides as the true one.
const SPHERE_SUBDIVISIONS: usize = 4;

/// A description of an obstacle, for [`Simulation::add_obstacle`](crate::Simulation::add_obstacle).
///
/// It stands still unless it is told to [`slide`](Self::slide), [`turn`](Self::turn),
/// [`morph`](Self::morph) or [`play`](Self::play) an animation, or is moved through its handle. In a planar scene a plane is a line, a sphere is a
/// disc, and a box or a mesh is its outline.
#[derive(Clone, Debug)]
#[must_use]
pub struct Obstacle {
    pub(super) name: String,
    pub(super) skin: Skin,
    pub(super) form: Form,
    pub(super) motions: Motions,
    pub(super) morphs: Vec<(Vec<Vec3>, Keys)>,
    pub(super) animation: Option<Animation>,
    pub(super) waits_at_rest: bool,
    /// For each vertex of an animated mesh, the first that always lies where it does.
    twins: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Plane {
        point: Vec3,
        normal: Vec3,
    },
    /// A level plane at this height.
    Floor(f64),
    /// All within a radius of one or two points.
    Round(Vec<Vec3>, f64),
    Cuboid {
        centre: Vec3,
        sides: Vec3,
    },
    Mesh(Box<Mesh>),
}

impl Obstacle {
    /// All that lies behind the plane through `point` (m). Its `normal` points into the open.
    pub fn plane(point: impl Coordinates, normal: impl Coordinates) -> Self {
        Self::new("plane", Form::Plane { point: point.into_vec3(), normal: normal.into_vec3() })
    }

    /// All that lies below `height` (m) along z, or along y in a planar scene.
    pub fn floor(height: f64) -> Self {
        Self::new("floor", Form::Floor(height))
    }

    /// A solid ball, with its `centre` and `radius` in m.
    pub fn sphere(centre: impl Coordinates, radius: f64) -> Self {
        Self::new("sphere", Form::Round(vec![centre.into_vec3()], radius))
    }

    /// All within `radius` of the line between two points, in m.
    pub fn capsule(from: impl Coordinates, to: impl Coordinates, radius: f64) -> Self {
        Self::new("capsule", Form::Round(vec![from.into_vec3(), to.into_vec3()], radius))
    }

    /// The surface of a box about `centre` with these `sides` along the axes, in m.
    pub fn cuboid(centre: impl Coordinates, sides: impl Coordinates) -> Self {
        Self::new("cuboid", Form::Cuboid { centre: centre.into_vec3(), sides: sides.into_vec3() })
    }

    /// The faces and threads of `mesh`, from both sides. It may be open, and may pass through itself.
    pub fn mesh(mesh: Mesh) -> Self {
        Self::new("mesh", Form::Mesh(mesh.into()))
    }

    fn new(name: &str, form: Form) -> Self {
        Self {
            name: name.into(),
            skin: Skin::new(),
            form,
            motions: Motions::default(),
            morphs: Vec::new(),
            animation: None,
            waits_at_rest: false,
            twins: Vec::new(),
        }
    }

    /// Sets its name in rules, reports and errors. The default is that of its constructor.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives it a material, a group or a thickness of its own.
    pub fn skin(self, skin: Skin) -> Self {
        Self { skin, ..self }
    }

    /// Moves it by `direction` (m) times the value of `keys`. Slides and turns apply in the order given.
    pub fn slide(mut self, direction: impl Coordinates, keys: Keys) -> Self {
        self.motions.0.push((Motion::Slide(direction.into_vec3()), keys));
        self
    }

    /// Turns it about the line through `pivot` (m) along `axis`, by the value of `keys` in rad.
    pub fn turn(mut self, pivot: impl Coordinates, axis: impl Coordinates, keys: Keys) -> Self {
        self.motions
            .0
            .push((Motion::Turn { pivot: pivot.into_vec3(), axis: axis.into_vec3() }, keys));
        self
    }

    /// Moves its vertices toward `positions` (m) by the share that `keys` give, before it slides or turns.
    /// A capsule's vertices are its ends. Several morphs add up.
    pub fn morph(mut self, positions: &[Vec3], keys: Keys) -> Self {
        self.morphs.push((positions.to_vec(), keys));
        self
    }

    /// Has the vertices of its mesh follow an `animation`, before it morphs, slides or turns.
    pub fn play(self, animation: Animation) -> Self {
        Self { animation: Some(animation), ..self }
    }

    /// Has it wait in the pose of its mesh, until [`Simulation::dress`](crate::Simulation::dress) eases it into the first pose of
    /// its animation.
    pub fn waiting_at_rest(self) -> Self {
        Self { waits_at_rest: true, ..self }
    }

    /// Checks its animation, and finds the vertices that an exporter has split. Apart, they would open a crack as it yields.
    pub(super) fn with_twins(self) -> Result<Self> {
        let Some(animation) = &self.animation else { return Ok(self) };
        let Form::Mesh(mesh) = &self.form else {
            let problem =
                BadValue::new("the number of its mesh's vertices", 0.0, "that of its animation");
            return Err(problem.of(self.subject()).into());
        };
        animation.require_fit(mesh)?;
        let at = |share: f64| animation.positions_at(share * animation.duration());
        let (poses, mut firsts) =
            ([mesh.positions().into(), at(0.0)?, at(0.4)?, at(0.7)?], HashMap::new());
        let twin = |vertex: usize| {
            *firsts
                .entry(poses.each_ref().map(|it: &Vec<Vec3>| it[vertex].map(f64::to_bits)))
                .or_insert(vertex)
        };
        Ok(Self { twins: (0..mesh.positions().len()).map(twin).collect(), ..self })
    }

    fn twin(&self, vertex: usize) -> usize {
        self.twins.get(vertex).copied().unwrap_or(vertex)
    }

    /// The same shape standing still at these `vertices`, unless it is a plane.
    pub(super) fn frozen(&self, vertices: &[Vec3]) -> Result<Option<Self>> {
        Ok(match self.form {
            Form::Plane { .. } | Form::Floor(_) => None,
            Form::Round(_, radius) => {
                Some(Self::new(&self.name, Form::Round(vertices.into(), radius)))
            }
            _ => Some(Self {
                twins: self.twins.clone(),
                ..Self::mesh(self.surface(vertices, 3)?).named(&self.name)
            }),
        })
    }

    /// Checks all but the morphs, and makes the shape.
    pub(super) fn shape(&self, dimension: usize) -> Result<Shape> {
        self.validate(dimension).map_err(|problem| problem.of(self.subject()))?;
        let of_mesh = |mesh: &Mesh| {
            let mut cells = cells(mesh, dimension == 2);
            cells.iter_mut().flatten().for_each(|vertex| *vertex = self.twin(*vertex));
            Shape::new(mesh.positions().to_vec(), cells, 0.0)
        };
        Ok(match &self.form {
            Form::Plane { point, normal } => Shape::plane(*point, normal.normalize()),
            Form::Floor(height) => {
                Shape::plane(Vec3::ith(dimension - 1, *height), Vec3::ith(dimension - 1, 1.0))
            }
            Form::Round(ends, radius) => Shape::new(ends.clone(), [[0, ends.len() - 1]], *radius),
            Form::Cuboid { centre, sides } => of_mesh(&cuboid(*centre, *sides, dimension)?),
            Form::Mesh(mesh) => of_mesh(mesh),
        })
    }

    fn validate(&self, dimension: usize) -> Result<(), BadValue> {
        let place = |name, at: &Vec3| BadValue::place(name, *at, dimension);
        match &self.form {
            Form::Plane { point, normal } => place("point (m)", point)
                .and(place("normal", normal))
                .and(BadValue::positive("the length of its normal", normal.norm())),
            Form::Floor(height) => place("height (m)", &(*height * Vec3::x())),
            Form::Round(ends, radius) => {
                (ends.iter().try_for_each(|end| place("position (m)", end)))
                    .and(BadValue::length("radius (m)", *radius))
            }
            Form::Cuboid { centre, sides } => place("centre (m)", centre)
                .and((0..dimension).try_for_each(|axis| BadValue::length("side (m)", sides[axis]))),
            Form::Mesh(mesh) => {
                mesh.positions().iter().try_for_each(|at| place("position (m)", at))
            }
        }?;
        self.motions.0.iter().try_for_each(|(motion, _)| motion.validate(dimension))?;
        self.skin.validate()
    }

    pub(super) fn subject(&self) -> String {
        format!("obstacle \"{}\"", self.name)
    }

    /// Its surface over these `vertices`. That of a plane is the triangle that stands for it.
    pub(super) fn surface(&self, vertices: &[Vec3], dimension: usize) -> Result<Mesh> {
        Ok(match &self.form {
            Form::Plane { .. } | Form::Floor(_) => {
                Mesh::new(vertices.iter().copied(), [[0, 1, 2]])?
            }
            Form::Round(_, radius) => {
                let (from, to) = (vertices[0], vertices[vertices.len() - 1]);
                let upright =
                    Rotation3::rotation_between(&Vec3::z(), &(to - from)).unwrap_or_default();
                let ball = Mesh::sphere(*radius, SPHERE_SUBDIVISIONS)?;
                ball.transformed(|at| {
                    upright * at
                        + if (upright * at).dot(&(to - from)) > 1e-9 * radius { to } else { from }
                })?
            }
            Form::Cuboid { centre, sides } => {
                cuboid(*centre, *sides, dimension)?.with_positions(vertices)?
            }
            Form::Mesh(mesh) => mesh.with_positions(&Vec::from_iter(
                (0..vertices.len()).map(|at| vertices[self.twin(at)]),
            ))?,
        })
    }
}

/// The surface of a box along the axes, or in a planar scene its outline.
pub fn cuboid(centre: Vec3, sides: Vec3, dimension: usize) -> Result<Mesh> {
    Ok(if dimension == 2 {
        Mesh::grid([2, 2], sides.xy().into())?
            .transformed(|at| at + centre - 0.5 * sides.xy().push(0.0))?
    } else {
        Mesh::cuboid(sides.into())?.transformed(|at| at + centre)?
    })
}

impl Obstacle {
    /// Replaces its slides and turns.
    #[doc(hidden)]
    pub fn moved_by(self, motions: Motions) -> Self {
        Self { motions, ..self }
    }
}
