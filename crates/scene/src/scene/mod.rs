//! Scenes: a simulation with named objects, keyframes and a number of frames.

mod adopt;
mod examples;
mod holds;
mod names;
mod object;
mod running;
pub(crate) mod saved;
mod words;

use std::path::{Path, PathBuf};

use tautcloth_simulation::internal::{Footprint, Internals, Timeline, errors, require_memory};
use tautcloth_simulation::{
    BadValue, Checkpoint, Creases, Handle, Mesh, Result, Simulation, Vec3, View,
};
use tautcloth_solver::validate_step;

use crate::SceneFile;
use crate::build::Sewn;
use crate::description::Description;
use crate::document::Source;
pub use examples::Example;
pub(crate) use holds::{Grab, Hold, Route, is_past};
pub(crate) use names::Names;
pub use object::SceneObject;
pub(crate) use object::{Axes, Kind, wire};
pub(crate) use saved::tag_of_mesh;

const MAX_FRAMES: usize = 10_000_000;

/// Sets what follows keys to its value at a time. It depends on nothing else, so a checkpoint needs nothing of it.
type Driver = std::sync::Arc<dyn Fn(&mut Simulation, f64) -> Result<()> + Send + Sync>;

/// A simulation that is run frame by frame, with the objects that a [`Recorder`](crate::Recorder) writes.
///
/// ```
/// # use tautcloth_scene as tautcloth;
/// let mut scene = tautcloth::Scene::parse(
///     "time = { dt = 0.1, frames = 3 }
///      [[cloth]]
///      name = 'sheet'
///      grid = { nodes = [8, 8], size = [1, 1] }
///      fixed = [0, 7]",
///     ".",
/// )?;
/// while !scene.is_finished() {
///     scene.step()?;
/// }
/// assert!(scene.object("sheet")?.positions(scene.simulation())?[63].z < -0.4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A clone goes on with the same bits.
#[derive(Clone, Default)]
pub struct Scene {
    pub(crate) sim: Simulation,
    pub(crate) objects: Vec<SceneObject>,
    pub(crate) drivers: Vec<Driver>,
    pub(crate) timeline: Timeline,
    pub(crate) holds: holds::Holds,
    /// Its creases with the full angle of each, and the fraction of that which replaces their keys.
    pub(crate) folds: Vec<(Handle<Creases>, Vec<f64>)>,
    pub(crate) fold: Option<f64>,
    pub(crate) dt: f64,
    pub(crate) frames: usize,
    /// The steps of a frame: none in statics.
    pub(crate) substeps: usize,
    pub(crate) view: View,
    pub(crate) warnings: Vec<String>,
    pub(crate) progress: Progress,
    /// A checksum of each part of what it was made from.
    pub(crate) tags: Vec<(String, u32)>,
    /// The files that it was made from.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) footprint: Footprint,
    /// Whether it was made with contact on.
    pub(crate) collides: bool,
    /// Whether its default contact is off, since the integrator has been changed to one that cannot have any.
    pub(crate) is_contact_suspended: bool,
    /// The shape that sewing gave its garments.
    pub(crate) sewn: Sewn,
    /// What it can be built from again, in another such shape or with another value of a key.
    pub(crate) origin: Option<SceneFile>,
    pub(crate) dressed: Vec<(String, Mesh)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    frame: usize,
    unconverged: usize,
    factorisations: usize,
}

/// # Making one
impl Scene {
    /// Reads a scene file of up to 32 MiB. The paths in it are relative to it. Any garments are sewn and dressed, which may take minutes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        SceneFile::load(path)?.scene()
    }

    /// The same for a scene that is to go on from a `checkpoint`, which is restored, so that no garment is dressed again.
    /// Otherwise it is as [`load_begun`](Self::load_begun).
    pub fn load_at(path: impl AsRef<Path>, checkpoint: &Checkpoint) -> Result<Self> {
        SceneFile::load(path)?.scene_at(checkpoint)
    }

    /// The same for a scene whose run has begun, and is to be resumed. A key that has no effect is then only a
    /// warning, since the checkpoint needs the scene as it was.
    pub fn load_begun(path: impl AsRef<Path>) -> Result<Self> {
        SceneFile::load(path)?.begun_scene()
    }

    /// Reads a file as [`load`](Self::load) does, or if there is none, gives the [`Example`] of that name.
    pub fn find(path: impl AsRef<Path>) -> Result<Self> {
        SceneFile::find(path)?.scene()
    }

    /// Reads the `text` of a scene file. The paths in it are relative to `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        SceneFile::parse(text, folder)?.scene()
    }

    /// Makes the scene of a `description`, whose paths are relative to `folder`. It is the scene of the
    /// [text](Description::to_toml) of that, so the two share their checkpoints, and an error shows a line of the text.
    pub fn from_description(description: &Description, folder: impl AsRef<Path>) -> Result<Self> {
        SceneFile::new(
            Source::new("the description", description.to_toml()?.as_bytes())?,
            folder.as_ref(),
        )
        .scene()
    }

    /// A scene of so many `frames`, each `dt` seconds under the integrator of its settings. Its objects are the cloths, the bodies and the
    /// obstacles that `sim` has now, and one named `nodes` of any other nodes. Only an obstacle that moves is written.
    pub fn new(sim: Simulation, dt: f64, frames: usize) -> Result<Self> {
        validate_step(dt)?;
        let (objects, footprint, collides) =
            (adopt::objects_of(&sim)?, sim.footprint(), sim.collides());
        let mut scene =
            Self { objects, sim, dt, substeps: 1, footprint, collides, ..Self::default() };
        scene.set_frames(frames).map(|()| scene)
    }

    /// Sets how many frames follow the start, up to ten million. Statics has at most one.
    pub fn set_frames(&mut self, frames: usize) -> Result<()> {
        BadValue::require(frames <= MAX_FRAMES, "frames", frames as f64, "at most ten million")
            .map_err(|problem| problem.of("scene"))?;
        self.frames = if self.is_static() { frames.min(1) } else { frames };
        Ok(())
    }

    /// Sets the length of its next frames, in s. A [`Recorder`](crate::Recorder) takes frames of one length only.
    pub fn set_dt(&mut self, dt: f64) -> Result<()> {
        Ok(validate_step(dt).map(|()| self.dt = dt)?)
    }

    /// Folds every crease of its file to a `fraction` of its full angle, in place of any keys. That angle is the
    /// pattern's for paper, and otherwise half a turn, the way that the file folds the crease.
    pub fn set_fold(&mut self, fraction: f64) -> Result<()> {
        Ok(BadValue::finite("fraction", fraction)
            .map(|()| self.fold = Some(fraction))
            .map_err(|bad| bad.of("fold"))?)
    }

    /// Sets how its pictures are taken.
    pub fn set_view(&mut self, view: View) -> Result<()> {
        Ok(view.validate().map(|()| self.view = view)?)
    }
}

/// # What it holds
impl Scene {
    /// Its simulation.
    pub fn simulation(&self) -> &Simulation {
        &self.sim
    }

    /// Its simulation, to change between frames.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.sim
    }

    /// Its cloths, papers, networks, bodies and obstacles, in that order.
    pub fn objects(&self) -> &[SceneObject] {
        &self.objects
    }

    /// The object of this `name`.
    pub fn object(&self, name: &str) -> Result<&SceneObject> {
        let names = || self.objects.iter().map(|object| object.name().into()).collect();
        (self.objects.iter().find(|object| object.name() == name))
            .ok_or_else(|| errors::no_such_object(name, names()))
    }

    /// The velocity of each vertex of the object of this `name` in m/s, unless it is an obstacle. Supports that follow keys have theirs.
    pub fn velocities(&self, name: &str) -> Result<Option<Vec<Vec3>>> {
        self.object(name)?.velocities(&self.sim, &self.nodes_in_motion()?)
    }

    /// The name and the shape of each garment that has been dressed, as it hung on the obstacles in the poses of their meshes.
    /// Saved as a mesh, that is the `start` of the garment in any other shot.
    pub fn dressed(&self) -> &[(String, Mesh)] {
        &self.dressed
    }

    /// How many frames follow the start.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The length of a frame, in s.
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// Whether its one frame is an equilibrium.
    pub fn is_static(&self) -> bool {
        self.substeps == 0
    }

    /// Whether it has creases for [`set_fold`](Self::set_fold).
    pub fn has_folds(&self) -> bool {
        self.folds.iter().any(|(_, angles)| !angles.is_empty())
    }

    /// An estimate of the peak memory of a process that runs it, in bytes. A scene file is refused if that passes its
    /// `memory_limit`, or what the process may have.
    pub fn estimated_bytes(&self) -> u64 {
        let footprint = if self.is_static() { self.footprint.in_statics() } else { self.footprint };
        footprint.to_run(self.sim.settings(), self.collides)
    }

    /// Refuses to go on unless the process has room for so many bytes `more`.
    pub(crate) fn require_memory(&self, more: u64) -> Result<()> {
        require_memory(self.estimated_bytes().saturating_add(more), None)
    }

    /// Whether it was made from the file at `path`.
    pub(crate) fn reads(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    /// How its pictures are taken.
    pub fn view(&self) -> View {
        self.view
    }

    /// What was repaired or is in doubt, a line each. Those of contact come last, and the first step may add some.
    pub fn warnings(&self) -> Vec<String> {
        let suspended = || format!("nothing collides under {}", self.sim.settings().integrator);
        (self.warnings.iter().cloned())
            .chain(self.is_contact_suspended.then(suspended))
            .chain(self.sim.contact_warnings().iter().map(ToString::to_string))
            .collect()
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene")
            .field("frame", &self.frame())
            .field("simulation", &self.sim)
            .finish_non_exhaustive()
    }
}
