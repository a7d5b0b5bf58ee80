//! The top level of a scene file.

use std::collections::HashMap;

use super::object::SceneObject;
use super::shapes::{Files, Placement};
use super::table::Table;
use super::value::{Source, Value, parse};
use super::{MAX_FILE_BYTES, Names, Scene, SceneError, saved};
use crate::{Gravity, Handle, Result, Simulation, Term, Vec3};

const VERSION: usize = 1;
const LONGEST_NAME: usize = 200;

pub(super) struct Builder<'a> {
    pub scene: Scene,
    pub files: Files<'a>,
    pub gravity: Vec3,
    /// Whether the scene is read to resume its run.
    pub has_begun: bool,
    names: Names,
    /// The place of each object that is no obstacle.
    pub named: HashMap<String, usize>,
}

type Reader = fn(&mut Builder, Value) -> Result<()>;

/// The tables that are read first, since they decide how much memory the rest will take, and may.
const SETTINGS: [(&str, Reader); 3] = [
    ("time", super::settings::time),
    ("solver", super::settings::solver),
    ("view", super::settings::view),
];

/// The other keys that hold tables, in the order in which they are read. That numbers the nodes and the terms.
const PARTS: [(&str, Reader); 23] = [
    ("cloth", super::cloth::cloth),
    ("paper", super::paper::paper),
    ("network", super::network::network),
    ("body", super::solids::body),
    ("obstacle", super::solids::obstacle),
    ("fix", super::supports::fix),
    ("pin", super::supports::pin),
    ("spring", super::links::spring),
    ("rod", super::links::rod),
    ("joint", super::links::joint),
    ("slider", super::links::slider),
    ("seam", super::links::seam),
    ("hinge", super::bends::hinge),
    ("angle_spring", super::bends::angle_spring),
    ("force", super::loads::force),
    ("moment", super::loads::moment),
    ("wind", super::loads::wind),
    ("pressure", super::loads::pressure),
    ("liquid", super::loads::liquid),
    ("floor", super::loads::floor),
    ("attraction", super::loads::attraction),
    ("drag", super::loads::drag),
    ("contact", super::contact::contact),
];

/// The tables that can be given only once.
const SINGLE: [&str; 4] = ["time", "view", "solver", "contact"];

pub(super) fn build(file: &str, bytes: &[u8], files: Files, has_begun: bool) -> Result<Scene> {
    let text = text_of(file, bytes)?;
    let (document, in_space) = (parse(file, text)?, Source { file, text, dimension: 3 });
    let planar = Table(Value::root(&in_space, &document)).or("planar", false)?;
    let source = Source { dimension: if planar { 2 } else { 3 }, ..in_space };
    let root = Value::root(&source, &document);
    check_version(root)?;
    let root = root.table(
        &[&["version gravity planar"][..], &SETTINGS.map(|part| part.0), &PARTS.map(|part| part.0)]
            .concat(),
    )?;

    let sim = if planar { Simulation::planar() } else { Simulation::new() };
    let tags = saved::tags_of_text(root.0);
    let collides = root.value("contact").is_some() || !root.list("obstacle").is_empty();
    let mut builder = Builder {
        scene: Scene {
            sim,
            dt: 1.0 / 30.0,
            frames: 30,
            substeps: 1,
            tags,
            collides,
            ..Scene::default()
        },
        files,
        gravity: root.or("gravity", Vec3::ith(source.dimension - 1, -Gravity::EARTH))?,
        has_begun,
        names: Names::default(),
        named: HashMap::new(),
    };
    let weight = builder.scene.sim.add(Gravity::new(builder.gravity));
    weight.map_err(|error| root.value("gravity").unwrap_or(root.0).blame(error))?;
    builder.read(root, &SETTINGS)?;
    builder.reserve_grids(root.list("cloth"))?;
    builder.read(root, &PARTS)?;
    root.value("solver")
        .map_or(Ok(()), |solver| super::settings::explicit(&mut builder, Table(solver)))?;
    if !builder.scene.holds.is_empty() {
        builder.sim().set_out();
    }
    if builder.scene.sim.state.nodes.is_empty() {
        builder
            .scene
            .warnings
            .push("the scene has nothing to simulate; add a cloth, paper, network or body".into());
    }
    Ok(builder.scene)
}

fn text_of<'a>(file: &str, bytes: &'a [u8]) -> Result<&'a str> {
    if bytes.len() > MAX_FILE_BYTES {
        let problem = format!(
            "the file is longer than the limit of {MAX_FILE_BYTES} bytes; keep large shapes in mesh files"
        );
        return Err(SceneError::new(file, "", 0, problem).into());
    }
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    match text.find('\0').unwrap_or(text.len()) {
        end if end == bytes.len() => Ok(text.trim_start_matches('\u{feff}')),
        end => Err(SceneError::new(
            file,
            text,
            end,
            "this is not UTF-8; save the file in that encoding".into(),
        )
        .into()),
    }
}

/// Before all else, since the keys of a later version are unknown.
fn check_version(root: Value) -> Result<()> {
    let Some(value) = root.entry("version") else { return Ok(()) };
    match value.read()? {
        VERSION => Ok(()),
        other => Err(value.error(format!("the scene has version {other}, and this tautcloth reads {VERSION}; correct it, or use a newer one"))),
    }
}

impl Builder<'_> {
    fn read(&mut self, root: Table, parts: &[(&str, Reader)]) -> Result<()> {
        for &(key, read) in parts {
            let tables = if SINGLE.contains(&key) {
                Vec::from_iter(root.value(key))
            } else {
                root.list(key)
            };
            for table in tables {
                read(self, table).map_err(|error| table.blame(error))?;
            }
        }
        Ok(())
    }

    pub fn sim(&mut self) -> &mut Simulation {
        &mut self.scene.sim
    }

    pub fn add<T: Term>(&mut self, term: T) -> Result<Handle<T>> {
        self.scene.sim.add(term)
    }

    /// The name that a `table` gives its object, or else its `kind`, with a number if that is taken.
    pub fn name(&mut self, table: Table, kind: &str) -> Result<String> {
        let Some(value) = table.value("name") else { return Ok(self.names.unique(kind)) };
        let name: &str = value.read()?;
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
            Err(value.error(format!(
                "a name must have from 1 to {LONGEST_NAME} bytes, and no control characters"
            )))
        } else if self.names.unique(name) != name {
            Err(value.error(format!(
                "another object is named {name:?}, in these or other capitals; rename one"
            )))
        } else {
            Ok(name.into())
        }
    }

    pub fn add_object(&mut self, table: Table, mut object: SceneObject) -> Result<()> {
        table.set("write", &mut object.is_written)?;
        if table.or("write_as_input", false)? {
            object.axes = Placement::of(table)?.of_input(table, object.start.unit());
        }
        self.refuse_idle(
            !object.is_written,
            table,
            "write_as_input",
            "on an object that is not written",
        )?;
        self.refuse_idle(
            !self.scene.collides,
            table,
            "skin collide radius",
            "without [contact] or an obstacle",
        )?;
        self.refuse_in_statics(table, "velocity angular_velocity stretch_damping bend_damping")?;
        if !object.is_obstacle() {
            self.named.insert(object.name().into(), self.scene.objects.len());
        }
        self.scene.objects.push(object);
        Ok(())
    }

    pub fn warn(&mut self, name: &str, warning: impl std::fmt::Display) {
        self.scene.warnings.push(format!("{name:?}: {warning}"));
    }
}
