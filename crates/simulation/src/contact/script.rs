//! An obstacle that is in a simulation: its placement as a function of time, and of what its handle has asked for.

use std::sync::Arc;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion};
use tautcloth_contact::{Mount, Object, Placement, Shape};

use super::motion::check_axis;
use super::obstacle::Form;
use super::{Member, Motions, Obstacle, Source};
use crate::dressing::DRESSING_TIME;
use crate::{
    Animation, BadValue, Coordinates, Error, Keys, Mat3, Mesh, Nodes, Result, Simulation, Vec3,
};

/// The most that an obstacle may turn in one step, in rad. Its vertices go in straight lines.
const MOST_TURN: f64 = 1.0;

/// Names an obstacle in the simulation that it was added to.
#[derive(Clone, Debug)]
pub struct ObstacleHandle {
    obstacle: Arc<Obstacle>,
}

#[derive(Clone)]
pub(crate) struct Script {
    obstacle: Arc<Obstacle>,
    /// The obstacle's index among the members of the roster.
    pub(super) member: usize,
    pub(super) shape: Arc<Shape>,
    /// What the handle has asked for: the vertices before the morphs, and a last motion.
    vertices: Option<Vec<Vec3>>,
    placement: Isometry3<f64>,
    /// Where the last step left the obstacle, unless nothing has ever moved it.
    pub(super) present: Option<Placement>,
    /// While it is being dressed, its share of the way from the pose of its mesh to the first of its animation.
    pub ease: f64,
}

/// The anchors by which a checkpoint of format 1 carried an obstacle: a frame of unit arms, or one for each vertex.
#[derive(Clone, Copy)]
pub(crate) struct FormerAnchors {
    pub member: usize,
    pub is_frame: bool,
    pub count: usize,
    /// How many places and cloths the scene had when they would have been added.
    pub places: usize,
    pub cloths: usize,
}

/// The positions that a morph leads to, and its share over time.
type Morph = (Vec<Vec3>, Keys);

/// What a handle has asked for: the vertices, the translation, and the turn as a quaternion.
pub(super) type Orders = (Option<Vec<Vec3>>, (Vec3, (f64, Vec3)));

/// A placement in a checkpoint: whether it is rigid, and then the columns of its turn with its translation, or else its vertices.
pub(super) type Placed = Option<(bool, Vec<Vec3>)>;

pub(super) fn add(sim: &mut Simulation, obstacle: Obstacle) -> Result<ObstacleHandle> {
    let obstacle = obstacle.with_twins()?;
    let (shape, obstacle) = (obstacle.shape(sim.nodes().dimension())?.into(), Arc::new(obstacle));
    let (member, placement) = (sim.roster.members.len(), Isometry3::identity());
    let mut script = Script {
        obstacle: Arc::clone(&obstacle),
        member,
        shape,
        vertices: None,
        placement,
        present: None,
        ease: f64::from(!obstacle.waits_at_rest),
    };
    obstacle.morphs.iter().try_for_each(|(positions, _)| script.check(positions, sim.nodes()))?;
    if !(script.is_rigid() && obstacle.motions.0.is_empty()) {
        script.present = Some(Placement::default());
        script.present =
            script.placement_at(if obstacle.waits_at_rest { DRESSING_TIME } else { sim.time() })?;
    }
    sim.roster.members.push(script.member());
    sim.roster.scripts.push(script);
    note_former_anchors(sim, sim.roster.scripts.len() - 1);
    Ok(ObstacleHandle { obstacle })
}

fn note_former_anchors(sim: &mut Simulation, script: usize) {
    let (script, nodes) = (&sim.roster.scripts[script], &sim.state.nodes);
    let (member, is_frame) = (script.member, script.is_rigid());
    if script.present.is_some()
        && !sim
            .roster
            .former_anchors
            .iter()
            .any(|it| (it.member, it.is_frame) == (member, is_frame))
    {
        let count = if is_frame { nodes.dimension() + 1 } else { script.shape.rest().len() };
        sim.roster.former_anchors.push(FormerAnchors {
            member,
            is_frame,
            count,
            places: nodes.places().len(),
            cloths: sim.cloths.len(),
        });
    }
}

impl ObstacleHandle {
    /// Has it travel during the next step to where it was described, turned about the origin of the world by
    /// `turn` (about its direction, by its length in rad) and then moved by `translation` (m).
    pub fn place(
        &self,
        sim: &mut Simulation,
        translation: impl Coordinates,
        turn: impl Coordinates,
    ) -> Result<()> {
        let (translation, turn) = (translation.into_vec3(), turn.into_vec3());
        self.change(sim, |script, nodes| {
            BadValue::place("translation (m)", translation, nodes.dimension())
                .and(BadValue::place("turn (rad)", turn, 3))
                .and(check_axis(turn, nodes.dimension()))
                .map_err(|problem| problem.of(script.obstacle.subject()))?;
            script.placement = Isometry3::new(translation, turn);
            Ok(())
        })
    }

    /// Has its vertices travel to `positions` (m) during the next step. Any morphs, slides and turns apply
    /// on top of those.
    pub fn deform(&self, sim: &mut Simulation, positions: &[Vec3]) -> Result<()> {
        self.change(sim, |script, nodes| {
            script.check(positions, nodes)?;
            script.vertices = Some(positions.to_vec());
            Ok(())
        })
    }

    /// Takes it out.
    pub fn remove(&self, sim: &mut Simulation) -> Result<()> {
        let mut script = sim.roster.scripts.remove(self.find(sim)?);
        sim.roster.attachments.retain(|attachment| attachment.member != script.member);
        // The others keep their numbers.
        (script.shape, script.present) = (Shape::default().into(), None);
        sim.roster.revise();
        sim.roster.members[script.member] = script.member();
        Ok(())
    }

    /// Its surface where the last step really had it. That of a plane is a triangle in it.
    pub fn mesh(&self, sim: &Simulation) -> Result<Mesh> {
        sim.roster.scripts[self.find(sim)?].surface(&sim.state.nodes)
    }

    pub(crate) fn name(&self) -> &str {
        &self.obstacle.name
    }

    #[doc(hidden)]
    pub fn is_moving_surface(&self, sim: &Simulation) -> Result<bool> {
        let script = &sim.roster.scripts[self.find(sim)?];
        Ok(script.present.is_some() && !script.is_plane())
    }

    pub(super) fn find(&self, sim: &Simulation) -> Result<usize> {
        let is_own = |script: &Script| Arc::ptr_eq(&script.obstacle, &self.obstacle);
        sim.roster.scripts.iter().position(is_own).ok_or(Error::StaleHandle { what: "obstacle" })
    }

    fn change(
        &self,
        sim: &mut Simulation,
        change: impl FnOnce(&mut Script, &Nodes) -> Result<()>,
    ) -> Result<()> {
        let index = self.find(sim)?;
        let script = &mut sim.roster.scripts[index];
        change(script, &sim.state.nodes)?;
        if script.present.is_none() {
            script.present = Some(Placement::default());
            sim.roster.members[script.member] = script.member();
            sim.roster.revise();
        }
        note_former_anchors(sim, index);
        Ok(())
    }
}

impl Script {
    pub fn handle(&self) -> ObstacleHandle {
        ObstacleHandle { obstacle: Arc::clone(&self.obstacle) }
    }

    pub(super) fn orders(&self) -> Orders {
        let Isometry3 { translation, rotation } = self.placement;
        (self.vertices.clone(), (translation.vector, (rotation.w, rotation.imag())))
    }

    pub(super) fn set_orders(
        &mut self,
        (vertices, (translation, (real, imaginary))): Orders,
    ) -> Option<()> {
        let turn = UnitQuaternion::new_unchecked(Quaternion::from_parts(real, imaginary));
        let fits = vertices.as_ref().is_none_or(|it| it.len() == self.shape.rest().len());
        fits.then(|| {
            (self.vertices, self.placement) =
                (vertices, Isometry3::from_parts(translation.into(), turn))
        })
    }

    /// What follows keys: its slides and turns, its morphs, and the vertices that those move.
    pub fn keyed(&self) -> (&Motions, &[Morph], &[Vec3]) {
        (&self.obstacle.motions, &self.obstacle.morphs, self.shape.rest())
    }

    pub fn animation(&self) -> Option<&Animation> {
        self.obstacle.animation.as_ref()
    }

    /// The furthest that any vertex has yet to go to the first pose of its animation, in m.
    pub fn way_to_ease(&self) -> Result<f64> {
        let Some(animation) = self.animation().filter(|_| self.ease < 1.0) else { return Ok(0.0) };
        let ways = animation.positions_at(0.0)?.into_iter().zip(self.shape.rest());
        Ok(ways.map(|(first, rest)| (first - rest).norm()).fold(0.0, f64::max))
    }

    /// An obstacle that stands where this one is now, unless it is a plane.
    pub fn frozen(&self) -> Result<Option<Obstacle>> {
        self.obstacle.frozen(&self.positions())
    }

    /// The turn that its keys and its handle give it at a `time`.
    pub(super) fn turn_at(&self, time: f64) -> Mat3 {
        (self.placement * self.obstacle.motions.at(time)).rotation.to_rotation_matrix().into_inner()
    }

    pub fn is_plane(&self) -> bool {
        matches!(self.obstacle.form, Form::Plane { .. } | Form::Floor(_))
    }

    pub fn surface(&self, nodes: &Nodes) -> Result<Mesh> {
        self.obstacle.surface(&self.positions(), nodes.dimension())
    }

    pub(super) fn placed(&self) -> Placed {
        self.present.as_ref().map(|placement| match placement {
            Placement::Rigid(turn, translation) => {
                (true, turn.column_iter().map(Into::into).chain([*translation]).collect())
            }
            Placement::Vertices(positions) => (false, positions.to_vec()),
        })
    }

    /// Takes the placement of a checkpoint, if it fits.
    pub(super) fn set_placed(&mut self, placed: Placed) -> Option<()> {
        placed.iter().flat_map(|it| &it.1).flatten().all(|part| part.is_finite()).then_some(())?;
        self.present = match placed.as_ref().map(|(is_rigid, vectors)| (*is_rigid, &vectors[..])) {
            None => None,
            Some((true, &[x, y, z, translation])) => {
                Some(Placement::Rigid(Mat3::from_columns(&[x, y, z]), translation))
            }
            Some((false, positions)) if positions.len() == self.shape.rest().len() => {
                Some(Placement::Vertices(positions.into()))
            }
            Some(_) => return None,
        };
        Some(())
    }

    /// The placement that the `anchors` of a checkpoint of format 1 stood for.
    pub(super) fn placed_by(&self, is_frame: bool, anchors: &[Vec3]) -> Placed {
        if !is_frame {
            return Some((false, anchors.to_vec()));
        }
        let arms =
            [1, 2, 3].map(|axis| anchors.get(axis).map_or(Vec3::z(), |tip| tip - anchors[0]));
        let translation = anchors[0] - Mat3::from_columns(&arms) * self.shape.rest().first()?;
        Some((true, arms.into_iter().chain([translation]).collect()))
    }

    fn is_rigid(&self) -> bool {
        self.vertices.is_none() && self.obstacle.morphs.is_empty() && self.animation().is_none()
    }

    /// A `path` on which its vertices within a `radius` of a `place` go this `way` instead. The radius is a share of its size, and
    /// the change fades out at twice that. A ball has no size, and keeps its path. It also returns how far that takes any
    /// vertex from its place, in m.
    pub(super) fn carried(
        &self,
        path: &[Placement; 2],
        (place, radius): (Vec3, f64),
        way: Vec3,
    ) -> ([Placement; 2], f64) {
        let [from, to] = path.each_ref().map(|end| end.positions(&self.shape));
        let [low, high] = tautcloth_core::bounds(from.iter().copied());
        let own_share = |from: &Vec3| {
            ((from - place).norm() / (radius * (high - low).norm())).clamp(1.0, 2.0) - 1.0
        };
        let ends =
            from.iter().zip(&to).map(|(from, to)| (from + way).lerp(to, own_share(from).min(1.0)));
        let depth = ends.clone().zip(&to).map(|(end, to)| (end - to).norm()).fold(0.0, f64::max);
        ([path[0].clone(), Placement::Vertices(ends.collect())], depth)
    }

    /// The path of an obstacle that stands where it is.
    pub(super) fn still_path(&self) -> [Placement; 2] {
        [(); 2].map(|()| self.present.clone().unwrap_or_default())
    }

    /// Where the obstacle is to be at a `time`, unless nothing moves it.
    pub(super) fn placement_at(&self, time: f64) -> Result<Option<Placement>> {
        let (rest, motion) = (self.shape.rest(), self.placement * self.obstacle.motions.at(time));
        let check = |at: &Vec3| {
            BadValue::vector("position (m)", *at, 3).map_err(|bad| bad.of(self.obstacle.subject()))
        };
        check(&motion.translation.vector)?;
        if self.present.is_none() || self.is_rigid() {
            let turn = motion.rotation.to_rotation_matrix().into_inner();
            return Ok(self
                .present
                .as_ref()
                .map(|_| Placement::Rigid(turn, motion.translation.vector)));
        }
        let mut positions = match (&self.vertices, self.animation()) {
            (None, Some(animation)) if time < 0.0 && self.ease < 1.0 => {
                animation.eased(rest, self.ease)?
            }
            (None, Some(animation)) => animation.positions_at(time)?,
            (vertices, _) => vertices.as_deref().unwrap_or(rest).to_vec(),
        };
        for (goals, keys) in &self.obstacle.morphs {
            let (share, ways) =
                (keys.at(time), goals.iter().zip(rest).map(|(goal, rest)| goal - rest));
            positions.iter_mut().zip(ways).for_each(|(position, way)| *position += share * way);
        }
        positions.iter().try_for_each(check)?;
        Ok(Some(Placement::Vertices(
            positions.into_iter().map(|at| motion.transform_point(&at.into()).coords).collect(),
        )))
    }

    /// Refuses a step between two `times`, to an `end`, in which the obstacle turns too far for contact to follow.
    pub(super) fn check_turn(&self, end: &Placement, times: [f64; 2]) -> Result<()> {
        let mut turn = self.obstacle.motions.turning(times);
        if let (Some(Placement::Rigid(from, _)), Placement::Rigid(to, _)) = (&self.present, end) {
            turn =
                (0..3).map(|axis| from.column(axis).angle(&to.column(axis))).fold(turn, f64::max);
        }
        BadValue::require(
            turn <= MOST_TURN,
            "its turn in one step (rad)",
            turn,
            "at most 1: take shorter steps",
        )
        .map_err(|problem| problem.of(self.obstacle.subject()).into())
    }

    /// Checks `positions` for its vertices.
    fn check(&self, positions: &[Vec3], nodes: &Nodes) -> Result<()> {
        let fits = !self.is_plane() && positions.len() == self.shape.rest().len();
        let allowed = "that of its vertices; a plane has none to deform";
        BadValue::require(fits, "the number of positions", positions.len() as f64, allowed)
            .and(
                positions
                    .iter()
                    .try_for_each(|&at| BadValue::place("position (m)", at, nodes.dimension())),
            )
            .map_err(|problem| problem.of(self.obstacle.subject()).into())
    }

    pub(super) fn positions(&self) -> Vec<Vec3> {
        let [placement, _] = self.still_path();
        placement.positions(&self.shape)
    }

    pub(super) fn member(&self) -> Member {
        let Obstacle { name, skin, .. } = &*self.obstacle;
        let (shape, mount) = (
            Arc::clone(&self.shape),
            if self.present.is_some() { Mount::Scripted } else { Mount::Still },
        );
        let object = Object {
            name: name.as_str().into(),
            skin: skin.clone(),
            shape,
            mount,
            path: Default::default(),
            is_solid: true,
        };
        Member::new(name, skin.clone(), Source::Ready(object.into()))
    }
}
