//! What scenes and recorders need of this crate beyond its public face. `tautcloth` exports none of it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use tautcloth_solver::{Model, Observer, Pass};

pub use crate::checkpoint::{SIGNATURE, malformed, refusal};
pub use crate::cloth::{Clamp, Placed, raise};
use crate::contact::Source;
pub use crate::contact::{Motion, Motions, cuboid};
pub use crate::dressing::DressingObserver;
pub use crate::files::{file_error, replace};
pub use crate::memory::{Footprint, Weave, require as require_memory};
pub use crate::timeline::Timeline;
use crate::{
    BodyHandle, Element, Error, Handle, ObstacleHandle, Point, Result, Simulation, StepReport,
    Term, Vec3,
};

/// An object that was added to a simulation.
pub enum Object {
    /// A cloth.
    Cloth(Arc<Placed>),
    /// A rigid body.
    Body(BodyHandle),
    /// An obstacle.
    Obstacle(ObstacleHandle),
}

/// The methods of a [`Simulation`] that only a scene calls.
pub trait Internals {
    /// The cloths and bodies in the order in which they were added, and then the obstacles, each with its name.
    fn objects(&self) -> Vec<(String, Object)>;

    /// The elements of every term of `E`s.
    fn elements<E: Element<Kind>, Kind: 'static>(&self) -> impl Iterator<Item = &E>;

    /// Has IMEX treat the terms of a `name` explicitly, and returns whether there are any.
    fn make_explicit(&mut self, name: &str) -> bool;

    /// The memory of the cloths.
    fn footprint(&self) -> Footprint;

    /// Whether contact is on.
    fn collides(&self) -> bool;

    /// Turns contact on or off, with the rules that it has.
    fn set_collides(&mut self, collides: bool);

    /// Mends the overlaps that the first step would, so that the start can be shown without them.
    fn mend_overlaps(&mut self);

    /// The names in the rules of contact that no object has.
    fn unknown_contact_names(&self) -> Vec<String>;

    /// Has the first step move supports from where they are now, as later steps do from where the last left them.
    fn set_out(&mut self);

    /// Has `set` give a term its value at a time in s. `Integrator::Auto` does that for each stage of its steps.
    fn schedule<T: Term>(
        &mut self,
        handle: Handle<T>,
        set: impl Fn(&mut T, f64) + Send + Sync + 'static,
    ) -> Result<()>;

    /// Gives each term that has a schedule its value at a `time`, in s.
    fn set_loads(&mut self, time: f64) -> Result<()>;

    /// Lets `seconds` pass under the integrator of the settings, in the parts that the keys need. Before each, `drive` is given the
    /// time at which it ends.
    fn follow_keys(
        &mut self,
        timeline: &Timeline,
        seconds: f64,
        observer: Observer,
        drive: impl FnMut(&mut Simulation, f64) -> Result<()>,
    ) -> Result<StepReport>;

    /// The velocity in the last step of each point that is attached to an obstacle, in m/s.
    fn attached_velocities(&self) -> HashMap<Point, Vec3>;

    /// Dresses only the nodes of some `garments`, and returns the positions that all nodes had before any obstacle eased.
    fn dress_only(
        &mut self,
        garments: &[Range<usize>],
        observer: DressingObserver,
    ) -> Result<Vec<Vec3>>;

    /// The same for [`Simulation::relax`].
    fn relax_only(&mut self, garments: &[Range<usize>], observer: DressingObserver) -> Result<()>;

    /// Frees the solver's plan and factor, which the next step makes again.
    fn drop_plan(&mut self);

    /// The journal that steps are written to or read from.
    fn pass(&mut self) -> &mut Option<Pass>;

    /// All the terms.
    fn model(&self) -> &Model;

    /// Puts a `term` in the place of that of a `handle`, which need not be able to copy itself, and returns its index in the model.
    fn replace<T: Term>(&mut self, handle: Handle<T>, term: T) -> Result<usize>;

    /// Adds to the position and the velocity of each node, as if the last step had left them so.
    fn shift(&mut self, changes: [&[Vec3]; 2]);
}

impl Internals for Simulation {
    fn objects(&self) -> Vec<(String, Object)> {
        let moving = self.roster.members.iter().filter_map(|member| {
            let object = match &member.source {
                Source::Cloth(cloth, _) => Object::Cloth(Arc::clone(cloth)),
                Source::Body(placed) => Object::Body(BodyHandle { placed: Arc::clone(placed) }),
                Source::Ready(_) => return None,
            };
            Some((member.name.to_string(), object))
        });
        let obstacles = self.roster.scripts.iter().map(|script| script.handle());
        moving
            .chain(obstacles.map(|handle| (handle.name().into(), Object::Obstacle(handle))))
            .collect()
    }

    fn elements<E: Element<Kind>, Kind: 'static>(&self) -> impl Iterator<Item = &E> {
        self.terms.elements()
    }

    fn make_explicit(&mut self, name: &str) -> bool {
        let named = Vec::from_iter(
            (0..)
                .zip(self.terms.iter().map(|term| term.name()))
                .filter(|it| it.1 == name)
                .map(|it| it.0),
        );
        named.iter().for_each(|&index| self.terms.model.set_explicit(index, true));
        !named.is_empty()
    }

    fn footprint(&self) -> Footprint {
        self.footprint
    }

    fn collides(&self) -> bool {
        self.roster.is_on
    }

    fn set_collides(&mut self, collides: bool) {
        if collides { self.roster.is_on = true } else { self.disable_contact() }
    }

    fn mend_overlaps(&mut self) {
        self.mend_start();
    }

    fn unknown_contact_names(&self) -> Vec<String> {
        self.present_contacts().map(|term| term.world().unknown_names()).unwrap_or_default()
    }

    fn set_out(&mut self) {
        self.state.mark_supports();
        self.roster.left = Some(self.state.nodes.state());
    }

    fn schedule<T: Term>(
        &mut self,
        handle: Handle<T>,
        set: impl Fn(&mut T, f64) + Send + Sync + 'static,
    ) -> Result<()> {
        self.terms.schedule(handle, set)
    }

    fn set_loads(&mut self, time: f64) -> Result<()> {
        Ok(self.terms.model.set_time(time)?)
    }

    fn follow_keys(
        &mut self,
        timeline: &Timeline,
        seconds: f64,
        observer: Observer,
        drive: impl FnMut(&mut Simulation, f64) -> Result<()>,
    ) -> Result<StepReport> {
        self.follow(timeline, self.settings().integrator, seconds, observer, drive)
    }

    fn relax_only(&mut self, garments: &[Range<usize>], observer: DressingObserver) -> Result<()> {
        self.relax_nodes(garments, observer)
    }

    fn dress_only(
        &mut self,
        garments: &[Range<usize>],
        observer: DressingObserver,
    ) -> Result<Vec<Vec3>> {
        self.dress_nodes(garments, observer)
    }

    fn attached_velocities(&self) -> HashMap<Point, Vec3> {
        self.velocities_of_attachments()
    }

    fn drop_plan(&mut self) {
        self.stepper.drop_plan();
    }

    fn pass(&mut self) -> &mut Option<Pass> {
        &mut self.stepper.pass
    }

    fn model(&self) -> &Model {
        &self.terms.model
    }

    fn replace<T: Term>(&mut self, handle: Handle<T>, term: T) -> Result<usize> {
        tautcloth_core::validate(&term, self.nodes())?;
        self.terms.replace(handle, term)
    }

    fn shift(&mut self, changes: [&[Vec3]; 2]) {
        self.state.shift(changes);
        self.roster.left.iter_mut().for_each(|left| left.shift(changes[0]));
    }
}

/// Makes the variants of [`Error`] that only scenes and recorders raise.
pub mod errors {
    use super::{Error, PathBuf};

    /// An [`Error::Recording`].
    pub fn recording(folder: impl Into<PathBuf>, problem: String) -> Error {
        Error::Recording { folder: folder.into(), problem }
    }

    /// An [`Error::NoSuchObject`].
    pub fn no_such_object(name: &str, names: Vec<String>) -> Error {
        Error::NoSuchObject { name: name.into(), names }
    }

    /// A `path` is refused for a `problem`.
    pub fn parameter(path: &str, problem: String) -> Error {
        Error::Parameter { path: path.into(), problem }
    }

    /// There is no gradient, for a `cause`.
    pub fn not_differentiable(cause: impl Into<String>) -> Error {
        crate::StepError::not_differentiable(cause).into()
    }

    /// An [`Error::WrongGradient`].
    pub fn wrong_gradient(name: &str, [adjoint, difference]: [f64; 2]) -> Error {
        Error::WrongGradient { name: name.into(), adjoint, difference }
    }

    /// An [`Error::Loss`].
    pub fn loss(problem: String) -> Error {
        Error::Loss { problem }
    }

    /// An [`Error::NoSuchScene`].
    pub fn no_such_scene(name: PathBuf, built_in: Vec<&'static str>) -> Error {
        Error::NoSuchScene { name, built_in }
    }

    /// The [`Error::StaleHandle`] of a scene's object.
    pub fn stale_object() -> Error {
        Error::StaleHandle { what: "object" }
    }

    /// The [`Error::TooLarge`] of a scene's own limit.
    pub fn over_memory_limit(needed: u64, allowed: u64) -> Error {
        Error::TooLarge { needed, allowed, limit: "memory_limit under [solver]" }
    }
}
