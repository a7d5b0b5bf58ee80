//! The meshes that a scene names, and how they are placed in it.

use std::collections::BTreeSet;
use std::path::Path;

use nalgebra::Rotation3;
use tautcloth_core::Rounded;
use tautcloth_simulation::{
    CreasePattern, Mesh, MeshError, Repaired, Repairs, Result, SewingPattern, Vec3,
};

use super::Builder;
use super::select::vector;
use crate::description::{
    Faces, List, ObjectKeys, Paper, Part, Rotation, Shape, Unit, Up, Vector, Weld,
};
use crate::document::Place;
use crate::scene::{Axes, tag_of_mesh};

/// From the coordinates of a shape to those of the world, in the order of the fields.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    is_y_up: bool,
    pub scale: f64,
    pub rotation: Rotation3<f64>,
    pub translation: Vec3,
}

impl ObjectKeys {
    /// These keys for a `mesh`. glTF has y up, unless they say otherwise.
    pub(super) fn of_file(self, mesh: &Option<Shape>) -> Self {
        Self {
            up: self.up.or(mesh
                .as_ref()
                .and_then(Shape::path)
                .filter(|path| is_gltf(path))
                .map(|_| Up::Y)),
            ..self
        }
    }
}

pub(super) fn is_gltf(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    ["glb", "gltf"].iter().any(|own| extension.eq_ignore_ascii_case(own))
}

impl Placement {
    pub fn of(keys: &ObjectKeys, at: Place) -> Result<Self> {
        let rotation = keys.rotate.as_ref().map(|turn| rotation(turn, at.key("rotate")));
        Ok(Self {
            is_y_up: keys.up == Some(Up::Y),
            scale: keys.unit.map_or(1.0, Unit::meaning)
                * at.key("scale").positive(keys.scale.unwrap_or(1.0))?,
            rotation: rotation.transpose()?.unwrap_or_default(),
            translation: keys.translate.map_or(Vec3::zeros(), Vector::get),
        })
    }

    /// The axes of the shape's file, whose reader may have converted it from a `stated` unit.
    pub fn axes_of_input(&self, stated: Option<f64>) -> Axes {
        Axes { is_y_up: self.is_y_up, unit: self.scale * stated.unwrap_or(1.0) }
    }

    pub fn upright(&self, at: Vec3) -> Vec3 {
        if self.is_y_up { Vec3::new(at.x, 0.0 - at.z, at.y) } else { at }
    }

    pub fn scaled(&self, at: Vec3) -> Vec3 {
        self.scale * self.upright(at)
    }

    pub fn turned(&self, at: Vec3) -> Vec3 {
        self.rotation * self.scaled(at)
    }

    pub fn placed(&self, at: Vec3) -> Vec3 {
        self.turned(at) + self.translation
    }

    /// A `mesh` that has been [turned](Self::turned), in its place.
    pub fn moved(&self, mesh: &Mesh) -> Result<Mesh> {
        Ok(mesh.transformed(|at| at + self.translation)?)
    }
}

fn rotation(turn: &Rotation, at: Place) -> Result<Rotation3<f64>> {
    Ok(Rotation3::new(match turn {
        &Rotation::Vector(turn) => vector(turn, at)?,
        Rotation::Degrees(turn) => {
            let axis = turn.axis.map_or(Vec3::z(), Vector::get).try_normalize(0.0);
            turn.degrees.to_radians() * axis.ok_or_else(|| at.error("the axis has no length"))?
        }
    }))
}

impl Builder<'_> {
    /// The mesh of a `shape`, or the `parts` of it that the `table` of an object asks for.
    pub fn mesh(
        &mut self,
        (shape, at): (&Shape, Place),
        keys: &ObjectKeys,
        parts: &List<Part>,
        table: Place,
    ) -> Result<Mesh> {
        let mut mesh = at.check(match shape {
            Shape::File(path) => self.file(path, |path| Mesh::load(path), Mesh::parse_obj),
            Shape::Polygons(own) => {
                Mesh::new(own.vertices.iter().map(|at| at.get()), &own.faces).map_err(Into::into)
            }
        })?;
        self.scene
            .tags
            .extend(shape.path().map(|path| (path.into(), tag_of_mesh(&mesh, std::iter::empty()))));
        if let Some(unit) = repeated_unit(keys.unit, table, &mesh)? {
            mesh = mesh.transformed(|at| at / unit)?;
        }
        if parts.is_given() {
            mesh = mesh.part(faces(parts, table.key("part"), &mesh)?)?;
        }
        if mesh.faces().len() + mesh.threads().len() == 0 {
            return Err(at.error("this mesh has no faces; export it with them"));
        }
        Ok(mesh)
    }

    pub fn pattern(&mut self, paper: &Paper, at: Place) -> Result<CreasePattern> {
        let load = |path: &Path| match paper.frame {
            Some(frame) => CreasePattern::load_frame(path, frame),
            None => CreasePattern::load(path),
        };
        let pattern =
            at.key("pattern").check(self.file(&paper.pattern, load, CreasePattern::parse))?;
        let angles = pattern.edges().iter().map(|edge| edge.angle);
        self.scene.tags.push((paper.pattern.clone(), tag_of_mesh(pattern.mesh(), angles)));
        match repeated_unit(paper.unit, at, pattern.mesh())? {
            Some(unit) => Ok(pattern.transformed(|at| at / unit)?),
            None => Ok(pattern),
        }
    }

    /// The panels of the sewing pattern at a `path`, as triangles of this `edge_length` or else of its own.
    pub fn panels(&mut self, path: &str, edge_length: Option<f64>, table: Place) -> Result<Mesh> {
        let pattern = self.file(path, |path| SewingPattern::load(path), SewingPattern::parse);
        let pattern = table.key("pattern").check(pattern)?;
        let mesh = pattern.panels(edge_length.unwrap_or_else(|| pattern.edge_length()));
        let mesh = table.written("edge_length").unwrap_or(table.key("pattern")).check(mesh)?;
        self.scene.tags.push((path.into(), tag_of_mesh(&mesh, std::iter::empty())));
        Ok(mesh)
    }

    fn file<T>(
        &mut self,
        name: &str,
        load: impl FnOnce(&Path) -> Result<T, MeshError>,
        parse: fn(&str) -> Result<T, MeshError>,
    ) -> Result<T> {
        let Some(path) = self.file.path_of(name) else {
            return Ok(parse(self.file.built_in(name).unwrap_or_default())?);
        };
        self.scene.inputs.extend(path.canonicalize());
        self.require_room_to_read(path.metadata().map_or(0, |file| file.len()))?;
        Ok(load(&path)?)
    }

    /// Warns if the size of a `mesh` from a file suggests a unit, and its `keys` give none.
    pub fn doubt_size(&mut self, name: &str, keys: &ObjectKeys, mesh: &Mesh) {
        if let (Some((unit, _)), None) = (mesh.likely_unit(), keys.unit) {
            let [low, high] = mesh.bounds();
            let remedy = format!(
                "if its file is in centimetres or millimetres, add a line like unit = \"{unit}\", and if not, unit = \"m\""
            );
            self.warn(name, format_args!("it is {:.1} m across; {remedy}", (high - low).max()));
        }
    }

    /// Mends a `mesh`, and warns of what that took.
    pub fn repair(&mut self, name: &str, weld: &Option<Weld>, mesh: &Mesh) -> Result<Repaired> {
        let repaired = mesh.repaired(match *weld {
            Some(Weld::Coincident(false)) => None,
            Some(Weld::Within(distance)) => Some(distance),
            _ => Some(0.0),
        })?;
        if repaired.repairs != Repairs::default() {
            self.warn(name, repaired.repairs);
        }
        Ok(repaired)
    }
}

/// The unit in m, if both a `table` and the file of its `mesh` state one. The mesh has been converted from it, and the
/// placement would do so again.
fn repeated_unit(unit: Option<Unit>, table: Place, mesh: &Mesh) -> Result<Option<f64>> {
    let (Some(unit), Some(stated)) = (unit, mesh.unit()) else { return Ok(None) };
    if unit.meaning() == stated {
        return Ok(Some(stated));
    }
    let known = Unit::ALL.iter().find(|unit| unit.meaning() == stated);
    let name = known.map_or(format!("{} m", Rounded(stated)), |unit| format!("{:?}", unit.word()));
    Err(table.key("unit").error(format!(
        "unit is {:?}, but the frame_unit of its file is {name}; remove unit, and change the size with scale",
        unit.word()
    )))
}

/// The faces of some `parts`, in the order of the file.
pub(super) fn faces(parts: &[Part], at: Place, mesh: &Mesh) -> Result<Vec<usize>> {
    let mut chosen = vec![false; mesh.faces().len()];
    for (part, at) in at.each(parts) {
        let faces = match part {
            Part::Group(name) => {
                let words =
                    mesh.groups().into_iter().flat_map(|label| label.split(' ').chain([label]));
                let names = BTreeSet::from_iter(words.filter(|word| matches(name, word)));
                if names.is_empty() {
                    return Err(at.unknown(name, mesh.groups()));
                }
                names.into_iter().flat_map(|name| mesh.group_faces(name)).collect::<Vec<_>>()
            }
            Part::Faces(_) if chosen.is_empty() => {
                return Err(at.error("this mesh has no faces; export it with them"));
            }
            &Part::Faces(Faces { faces: [first, last] }) => {
                let at = at.key("faces");
                let last = at.item(1).within(last, 0..=chosen.len() - 1)?;
                (at.item(0).within(first, 0..=last)?..=last).collect()
            }
        };
        faces.into_iter().for_each(|face| chosen[face] = true);
    }
    Ok((0..chosen.len()).filter(|&face| chosen[face]).collect())
}

/// Whether a `pattern`, in which each `*` stands for anything, matches a `name`.
fn matches(pattern: &str, name: &str) -> bool {
    let [first, middle @ .., last] = &Vec::from_iter(pattern.split('*'))[..] else {
        return pattern == name;
    };
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.iter().fold(inner, |rest, part| Some(rest?.split_once(part)?.1)).is_some()
}
