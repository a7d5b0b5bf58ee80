//! Builds a scene from its description. Each table comes with its [`Place`], which only errors and warnings use.

mod animation;
mod bends;
mod budget;
mod cloth;
mod contact;
mod garments;
mod idle;
mod keys;
mod links;
mod loads;
mod material;
mod network;
mod paper;
mod select;
mod settings;
mod shapes;
mod solids;
mod supports;
mod tailoring;

use std::collections::HashMap;

use tautcloth_simulation::internal::Internals;
use tautcloth_simulation::{Gravity, Handle, Nodes, Result, Simulation, Term, Vec3};

use crate::SceneFile;
use crate::description::{Collisions, Description, ObjectKeys, Vector};
use crate::document::Place;
use crate::scene::{Names, Scene, SceneObject};
use garments::Wardrobe;
pub(crate) use garments::{Fitting, Sewn};
use shapes::Placement;
pub(crate) use solids::OBSTACLE_SHAPES;

const LONGEST_NAME: usize = 200;

struct Builder<'a> {
    scene: Scene,
    file: &'a SceneFile,
    gravity: Vec3,
    /// Whether the scene is read to resume its run.
    has_begun: bool,
    names: Names,
    /// The index of each object that is no obstacle.
    named: HashMap<String, usize>,
    /// The keys of each object.
    keys: Vec<ObjectKeys>,
    wardrobe: Wardrobe<'a>,
}

/// The scene of a `file`, with its garments sewn and dressed as the `fitting` says.
pub(crate) fn build(file: &SceneFile, has_begun: bool, fitting: Fitting) -> Result<Scene> {
    let document = file.source.parse()?;
    let (description, root) = (document.description()?, document.root());
    let mut builder =
        begin(&description, root, (file, has_begun), Wardrobe::new(&description, fitting))?;
    builder.sew_garments(&description, root)?;
    builder.add_tables(&description, root)?;
    if !builder.scene.holds.is_empty() {
        builder.scene.sim.set_out();
    }
    builder.dress_garments(root)?;

    let mut scene = builder.scene;
    if scene.sim.nodes().is_empty() {
        scene
            .warnings
            .push("the scene has nothing to simulate; add a cloth, paper, network or body".into());
    }
    Ok(scene)
}

/// A builder with the defaults and the gravity of a `description`.
fn begin<'a>(
    description: &Description,
    root: Place,
    (file, has_begun): (&'a SceneFile, bool),
    wardrobe: Wardrobe<'a>,
) -> Result<Builder<'a>> {
    let mut scene = Scene {
        sim: if root.dimension() == 2 { Simulation::planar() } else { Simulation::new() },
        dt: 1.0 / 30.0,
        frames: 30,
        substeps: 1,
        tags: tags(root),
        collides: description.contact != Some(Collisions::Switch(false)),
        ..Scene::default()
    };
    if description.time.as_ref().is_none_or(|time| time.integrator.is_none()) {
        scene.begin_under_auto();
    }
    if description.contact.is_none() && description.obstacle.is_empty() {
        let integrator = description.time.as_ref().and_then(|time| time.integrator?.meaning());
        scene.collide_by_default(integrator);
    }
    let gravity =
        description.gravity.map_or(Vec3::ith(root.dimension() - 1, -Gravity::EARTH), Vector::get);
    let mut builder = Builder {
        scene,
        file,
        gravity,
        has_begun,
        names: Names::default(),
        named: HashMap::new(),
        keys: Vec::new(),
        wardrobe,
    };
    root.key("gravity").check(builder.add(Gravity::new(gravity))).map(|_| builder)
}

/// A checksum of each entry at the `root` that has a bearing on the results.
fn tags(root: Place) -> Vec<(String, u32)> {
    let parts = root.entries().flat_map(|entry| {
        if entry.name == "time" { entry.entries().collect() } else { vec![entry] }
    });
    let parts = parts.filter(|entry| !["version", "view", "frames"].contains(&entry.name));
    parts.map(|entry| (entry.name.into(), entry.checksum())).collect()
}

impl Builder<'_> {
    /// The order numbers the nodes and the terms, which checkpoints rely on.
    fn add_tables(&mut self, description: &Description, root: Place) -> Result<()> {
        macro_rules! add {
            ($($module:ident::$key:ident),*) => {$(
                for (table, at) in root.key(stringify!($key)).each(description.$key.as_slice()) {
                    at.check($module::$key(self, table, at))?;
                }
            )*};
        }
        // The settings decide how much memory the rest will take, and may.
        add!(settings::time, settings::solver, settings::view);
        self.reserve_grids(&description.cloth, root.key("cloth"))?;
        add!(cloth::cloth, paper::paper, network::network, solids::body, solids::obstacle);
        add!(supports::fix, supports::pin);
        add!(
            links::spring,
            links::rod,
            links::joint,
            links::slider,
            links::seam,
            bends::hinge,
            bends::angle_spring
        );
        add!(
            loads::force,
            loads::moment,
            loads::wind,
            loads::pressure,
            loads::liquid,
            loads::floor,
            loads::attraction,
            loads::drag
        );
        contact::contact(self, description.contact.as_ref(), root.key("contact"))?;
        description
            .solver
            .iter()
            .try_for_each(|solver| settings::explicit(self, solver, root.key("solver")))
    }

    fn sim(&mut self) -> &mut Simulation {
        &mut self.scene.sim
    }

    fn nodes(&self) -> &Nodes {
        self.scene.sim.nodes()
    }

    fn add<T: Term>(&mut self, term: T) -> Result<Handle<T>> {
        self.scene.sim.add(term)
    }

    /// The name that its `keys` give an object, or else its `kind`, with a number if that is taken.
    fn name(&mut self, keys: &ObjectKeys, at: Place, kind: &str) -> Result<String> {
        let Some(name) = &keys.name else { return Ok(self.names.unique(kind)) };
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
            Err(at.key("name").error(format!(
                "a name must have from 1 to {LONGEST_NAME} bytes, and no control characters"
            )))
        } else if self.names.unique(name) != *name {
            Err(at.key("name").error(format!(
                "another object is named {name:?}, in these or other capitals; rename one"
            )))
        } else {
            Ok(name.clone())
        }
    }

    fn add_object(&mut self, keys: &ObjectKeys, at: Place, mut object: SceneObject) -> Result<()> {
        set(&mut object.is_written, keys.write);
        if keys.write_as_input == Some(true) {
            let stated = object.start.unit().filter(|_| keys.unit.is_none());
            object.axes = Placement::of(keys, at)?.axes_of_input(stated);
        }
        self.refuse_idle(
            !object.is_written,
            at,
            &["write_as_input"],
            "on an object that is not written",
        )?;
        self.refuse_idle(
            !self.scene.collides,
            at,
            &["skin", "collide", "radius"],
            "where nothing collides",
        )?;
        self.refuse_in_statics(
            at,
            &["velocity", "angular_velocity", "stretch_damping", "bend_damping"],
        )?;
        if !object.is_obstacle() {
            self.named.insert(object.name().into(), self.scene.objects.len());
        }
        self.scene.objects.push(object);
        self.keys.push(keys.clone());
        Ok(())
    }

    fn warn(&mut self, name: &str, warning: impl std::fmt::Display) {
        self.scene.warnings.push(format!("{name:?}: {warning}"));
    }
}

/// Changes a `field`, if a `value` is given.
fn set<T>(field: &mut T, value: Option<T>) {
    value.into_iter().for_each(|value| *field = value);
}

trait Given: Sized {
    /// Calls a `method` of this builder, if a `value` is given.
    fn given<T>(self, value: Option<T>, method: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => method(self, value),
            None => self,
        }
    }
}

impl<B> Given for B {}
