//! The numbers of a scene's file as variables. The scene is built again for each move of one.

use std::rc::Rc;

use tautcloth_simulation::internal::{Internals, errors};
use tautcloth_simulation::{Checkpoint, Parameter, Result};
use toml::{Table, Value};

use super::variable::{Direction, Method, Resolved, scale};
use crate::file::value_at;
use crate::{Scene, SceneFile};

/// The most numbers of the file under one path. Each costs two replays.
const MOST_NUMBERS: usize = 10_000;

/// The file of a scene, and how far that has come from it.
pub(super) struct Keys<'a> {
    scene: &'a Scene,
    file: &'a SceneFile,
    tables: Table,
    checkpoint: Checkpoint,
    /// What the file gives as it is, and whether that is the state of the scene.
    built: Scene,
    is_at_start: bool,
}

impl<'a> Keys<'a> {
    /// Those of a `scene`, which are `known` after the first call. Without a file, the `path` is none of its parameters.
    pub fn of(scene: &'a Scene, path: &str, known: &mut Option<Rc<Self>>) -> Result<Rc<Self>> {
        let Some(file) = &scene.origin else {
            let problem = || errors::parameter(path, "the scene has no file".into());
            return Err(scene.sim.parameter(path).err().unwrap_or_else(problem));
        };
        if let Some(keys) = known {
            return Ok(Rc::clone(keys));
        }
        let (checkpoint, tables) = (scene.checkpoint(), file.tables()?);
        let built = file.scene_for(&checkpoint)?;
        let mut set = built.clone();
        copy_parameters(scene, &built, &mut set)?;
        let is_at_start = scene.frame() == 0
            && layout(&set) == layout(scene)
            && set.sim.model().terms().count() == scene.sim.model().terms().count();
        Ok(Rc::clone(known.insert(Rc::new(Self {
            scene,
            file,
            tables,
            checkpoint,
            built,
            is_at_start,
        }))))
    }

    pub fn resolve(self: Rc<Self>, path: &str) -> Result<Resolved<'a>> {
        let (mut numbers, mut shape) = (Vec::new(), Vec::new());
        let found = find_numbers(&mut self.tables.clone(), path, 0, &mut numbers, &mut shape);
        found.map_err(|problem| {
            let distance = |it: &Parameter| {
                strsim::levenshtein(&it.path, &String::from_iter(path.chars().take(1000)))
            };
            let nearest = self
                .scene
                .sim
                .parameters()
                .into_iter()
                .filter(|it| distance(it) <= 3)
                .min_by_key(distance);
            errors::parameter(
                path,
                nearest.map_or(problem, |it| format!("there is none; did you mean {:?}?", it.path)),
            )
        })?;
        if shape.iter().product::<usize>() != numbers.len() {
            shape = vec![numbers.len()];
        }
        let direction = |(path, value, scale): Number| {
            let keys = Rc::clone(&self);
            Direction {
                scales: vec![scale],
                moved: Box::new(move |step| keys.with(&path, value + step * scale)),
            }
        };
        let (directions, rebuilt) = (
            numbers.into_iter().map(direction).collect(),
            self.bring_up(self.built.clone(), path)?,
        );
        Ok(Resolved {
            rebuilt: Some(rebuilt.into()),
            ..Resolved::new(shape, directions, Method::Whole)
        })
    }

    /// The scene with a `value` at a `path` of its file.
    fn with(&self, path: &str, value: f64) -> Result<Scene> {
        let mut tables = self.tables.clone();
        *value_at(&mut tables, path).map_err(|problem| errors::parameter(path, problem))? =
            value.into();
        let refusal = |error| {
            errors::not_differentiable(format!(
                "by {path:?}, which takes no value near its own: {error}"
            ))
        };
        self.bring_up(
            self.file.with_tables(&tables)?.scene_for(&self.checkpoint).map_err(refusal)?,
            path,
        )
    }

    /// Does to a `new` scene, which differs at a `path`, what has been done to the recorded one since it was built.
    fn bring_up(&self, mut new: Scene, path: &str) -> Result<Scene> {
        let (scene, refusal) = (self.scene, |reason: &str| {
            errors::not_differentiable(format!("by {path:?}, {reason}"))
        });
        let [own, built, recorded] =
            [&new, &self.built, scene].map(|it| it.sim.nodes().velocities().to_vec());
        let keeps_velocities = self.is_at_start && built == recorded;
        if (!self.is_at_start && layout(&new) != layout(&self.built))
            || (!keeps_velocities && own != built)
        {
            return Err(refusal(
                "which sets a start that the scene has left, by running, by an edit or by being dressed; vary its \
                positions, velocities or masses.* instead, or give the cloth dress = false",
            ));
        }
        copy_parameters(scene, &self.built, &mut new)?;
        for (node, &velocity) in
            recorded.iter().enumerate().filter(|_| self.is_at_start && !keeps_velocities)
        {
            new.sim.nodes_mut().set_velocity(node, velocity)?;
        }
        new.sim.set_collides(scene.sim.collides());
        new.sim.settings_mut().clone_from(scene.sim.settings());
        if !self.is_at_start {
            new.sim.restore(&self.checkpoint).map_err(|_| refusal("since the scene has terms or masses that its file has not; put them in the file"))?;
        }
        let Scene { dt, fold, progress, collides, is_contact_suspended, .. } = *scene;
        Ok(Scene {
            dt,
            fold,
            progress,
            collides,
            is_contact_suspended,
            tags: scene.tags.clone(),
            ..new
        })
    }
}

fn layout(scene: &Scene) -> impl PartialEq {
    let nodes = scene.sim.nodes();
    (nodes.positions(), nodes.free_axes(), nodes.masses())
}

/// Gives a `new` scene the parameters that have been set in a `scene` since it was `built`.
fn copy_parameters(scene: &Scene, built: &Scene, new: &mut Scene) -> Result<()> {
    let mut changed = scene
        .sim
        .parameters()
        .into_iter()
        .filter(|it| built.sim.parameter(&it.path).is_ok_and(|own| own != it.value));
    changed.try_for_each(|parameter| new.sim.set_parameter(&parameter.path, parameter.value))
}

/// The path of a number, its value and its scale.
type Number = (String, f64, f64);

/// Adds the `numbers` under a `path`, which lies within so many lists as its `depth`, and the lengths of those to a `shape`.
fn find_numbers(
    tables: &mut Table,
    path: &str,
    depth: usize,
    numbers: &mut Vec<Number>,
    shape: &mut Vec<usize>,
) -> Result<(), String> {
    let (list, rest) = path.split_once(".*").unwrap_or((path, ""));
    let count = match value_at(tables, list)? {
        Value::Array(items) => items.len(),
        Value::Table(table) if list != path && !table.is_empty() => 1,
        value => {
            let value = number(value)
                .filter(|_| list == path)
                .ok_or("the scene's file has no number there; if the key is left at its default, write its present value in the file")?;
            // The coordinates of a vector share a scale.
            let others =
                path.rsplit_once('.').and_then(|(list, _)| value_at(tables, list).ok()?.as_array());
            let least = others
                .into_iter()
                .flatten()
                .filter_map(number)
                .fold(0.0, |most, it| it.abs().max(most));
            numbers.push((path.into(), value, scale(value, least)));
            return (numbers.len() <= MOST_NUMBERS)
                .then_some(())
                .ok_or(format!("it has over {MOST_NUMBERS} numbers; choose fewer"));
        }
    };
    shape.extend((shape.len() == depth).then_some(count));
    (0..count).try_for_each(|item| {
        find_numbers(tables, &format!("{list}.{item}{rest}"), depth + 1, numbers, shape)
    })
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|it| it as f64))
}

impl SceneFile {
    /// The number at a `path` of it, or else of a `scene` that was built from it.
    pub(crate) fn number_at(&self, path: &str, scene: &Scene) -> Result<f64> {
        let mut tables = self.tables()?;
        let own = value_at(&mut tables, path).ok().and_then(|value| number(value));
        own.map_or_else(|| scene.sim.parameter(path), Ok)
    }
}
