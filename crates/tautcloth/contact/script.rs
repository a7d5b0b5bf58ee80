//! An obstacle that is in a simulation: where it is to be, and the anchors that take it there.
//!
//! Anchors are supports, so the solver moves them through its search like any other, and friction sees
//! their velocities. An obstacle has none until it first moves, four if it is rigid, and one for each vertex
//! once it deforms.

use std::sync::Arc;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion};
use tautcloth_contact::{Frame, Mount, Object, Shape};

use super::motion::check_axis;
use super::obstacle::Form;
use super::{Member, Obstacle, Source};
use crate::{BadValue, Coordinates, Error, Mesh, Nodes, Point, Result, Simulation, Vec3};

/// The most that an obstacle may turn in one step, in rad. Its vertices go in straight lines.
const MOST_TURN: f64 = 1.0;

/// Names an obstacle in the simulation that it was added to.
#[derive(Clone, Debug)]
pub struct ObstacleHandle {
    obstacle: Arc<Obstacle>,
}

pub(crate) struct Script {
    obstacle: Arc<Obstacle>,
    /// Its place among the members of the roster.
    member: usize,
    object: Object,
    /// What its handle has asked for: its vertices before the morphs, and a last motion.
    vertices: Option<Vec<Vec3>>,
    placement: Isometry3<f64>,
}

/// What a handle has asked for: the vertices, the translation, and the turn as a quaternion.
pub(super) type Orders = (Option<Vec<Vec3>>, (Vec3, (f64, Vec3)));

pub(super) fn add(sim: &mut Simulation, obstacle: Obstacle) -> Result<ObstacleHandle> {
    let object = Object {
        name: obstacle.name.as_str().into(),
        skin: obstacle.skin.clone(),
        shape: obstacle.shape(sim.nodes.dimension())?.into(),
        mount: Mount::Still,
        is_solid: true,
    };
    let (obstacle, member) = (Arc::new(obstacle), sim.roster.members.len());
    let placement = Isometry3::identity();
    let mut script =
        Script { obstacle: Arc::clone(&obstacle), member, object, vertices: None, placement };
    obstacle.morphs.iter().try_for_each(|(positions, _)| script.check(positions, &sim.nodes))?;
    let time = sim.time();
    sim.nodes.all_or_none(|nodes| {
        if !obstacle.morphs.is_empty() {
            script.loosen(nodes)?;
        } else if !obstacle.motions.0.is_empty() {
            script.carry(nodes)?;
        }
        script.put(nodes, time)
    })?;
    sim.roster.members.push(script.member());
    sim.roster.scripts.push(script);
    Ok(ObstacleHandle { obstacle })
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
            script.carry(nodes)?;
            script.placement = Isometry3::new(translation, turn);
            Ok(())
        })
    }

    /// Has its vertices travel to `positions` (m) during the next step. Any morphs, slides and turns apply
    /// on top of those.
    pub fn deform(&self, sim: &mut Simulation, positions: &[Vec3]) -> Result<()> {
        self.change(sim, |script, nodes| {
            script.check(positions, nodes)?;
            script.loosen(nodes)?;
            script.vertices = Some(positions.to_vec());
            Ok(())
        })
    }

    /// Takes it out.
    pub fn remove(&self, sim: &mut Simulation) -> Result<()> {
        let mut script = sim.roster.scripts.remove(self.find(sim)?);
        // The others keep their numbers.
        (script.object.shape, script.object.mount) = (Shape::default().into(), Mount::Still);
        sim.roster.members[script.member] = script.member();
        Ok(())
    }

    /// Its surface where the last step really had it. That of a plane is a triangle in it.
    pub fn mesh(&self, sim: &Simulation) -> Result<Mesh> {
        sim.roster.scripts[self.find(sim)?].surface(&sim.nodes)
    }

    pub(crate) fn name(&self) -> &str {
        &self.obstacle.name
    }

    pub(crate) fn is_moving_surface(&self, sim: &Simulation) -> Result<bool> {
        let script = &sim.roster.scripts[self.find(sim)?];
        Ok(script.object.mount != Mount::Still && !script.is_plane())
    }

    fn find(&self, sim: &Simulation) -> Result<usize> {
        let is_own = |script: &Script| Arc::ptr_eq(&script.obstacle, &self.obstacle);
        sim.roster.scripts.iter().position(is_own).ok_or(Error::StaleHandle { what: "obstacle" })
    }

    fn change(
        &self,
        sim: &mut Simulation,
        change: impl FnOnce(&mut Script, &mut Nodes) -> Result<()>,
    ) -> Result<()> {
        let index = self.find(sim)?;
        let script = &mut sim.roster.scripts[index];
        sim.nodes.all_or_none(|nodes| change(script, nodes))?;
        sim.roster.members[script.member] = script.member();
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
        let fits = vertices.as_ref().is_none_or(|it| it.len() == self.object.shape.rest().len());
        fits.then(|| {
            (self.vertices, self.placement) =
                (vertices, Isometry3::from_parts(translation.into(), turn))
        })
    }

    pub fn is_plane(&self) -> bool {
        matches!(self.obstacle.form, Form::Plane { .. } | Form::Floor(_))
    }

    pub fn surface(&self, nodes: &Nodes) -> Result<Mesh> {
        self.obstacle.surface(&self.positions(nodes), nodes.dimension())
    }

    /// The same as [`put`](Self::put), for a step between two times that contact must follow.
    pub(super) fn send(&self, nodes: &mut Nodes, [now, then]: [f64; 2]) -> Result<()> {
        let before = self.arms(nodes)?;
        self.put(nodes, then)?;
        let keyed = self.obstacle.motions.turning([now, then]);
        let turns =
            before.iter().zip(self.arms(nodes)?).map(|(before, after)| before.angle(&after));
        let turn = turns.fold(keyed, f64::max);
        let allowed = "at most 1: take shorter steps";
        BadValue::require(turn <= MOST_TURN, "its turn in one step (rad)", turn, allowed)
            .map_err(|problem| problem.of(self.obstacle.subject()).into())
    }

    /// Moves its anchors to where they are to be at `time`.
    pub(super) fn put(&self, nodes: &mut Nodes, time: f64) -> Result<()> {
        let (rest, placement) =
            (self.object.shape.rest(), self.placement * self.obstacle.motions.at(time));
        let mut positions = match self.object.mount {
            Mount::Still => return Ok(()),
            Mount::Frame(_) => self.frame(nodes),
            Mount::Points(_) => self.vertices.as_deref().unwrap_or(rest).to_vec(),
        };
        for (goals, keys) in &self.obstacle.morphs {
            let (share, ways) =
                (keys.at(time), goals.iter().zip(rest).map(|(goal, rest)| goal - rest));
            positions.iter_mut().zip(ways).for_each(|(position, way)| *position += share * way);
        }
        for (&anchor, position) in self.object.mount.points().iter().zip(positions) {
            nodes.move_anchor(anchor, placement.transform_point(&position.into()).coords)?;
        }
        Ok(())
    }

    /// Where the anchors of its frame are at rest.
    fn frame(&self, nodes: &Nodes) -> Vec<Vec3> {
        let origin = self.object.shape.rest().first().copied().unwrap_or_default();
        let arms = (0..nodes.dimension()).map(|axis| origin + Vec3::ith(axis, 1.0));
        [origin].into_iter().chain(arms).collect()
    }

    /// From the first anchor of its frame to the others, if it has one.
    fn arms(&self, nodes: &Nodes) -> Result<Vec<Vec3>> {
        let is_rigid = matches!(self.object.mount, Mount::Frame(_));
        let anchors = if is_rigid { self.object.mount.points() } else { &[] };
        anchors
            .iter()
            .skip(1)
            .map(|&at| Ok(nodes.position(at)? - nodes.position(anchors[0])?))
            .collect()
    }

    /// Gives it a frame, if it has no anchors yet.
    fn carry(&mut self, nodes: &mut Nodes) -> Result<()> {
        if self.object.mount == Mount::Still {
            let rest = self.frame(nodes);
            self.object.mount = Mount::Frame(Frame::new(anchors(nodes, &rest)?, &rest));
        }
        Ok(())
    }

    /// Gives each vertex an anchor, if it has none.
    fn loosen(&mut self, nodes: &mut Nodes) -> Result<()> {
        if !matches!(self.object.mount, Mount::Points(_)) {
            let positions = self.positions(nodes);
            self.object.mount = Mount::Points(anchors(nodes, &positions)?.into());
        }
        Ok(())
    }

    /// Checks `positions` for its vertices.
    fn check(&self, positions: &[Vec3], nodes: &Nodes) -> Result<()> {
        let fits = !self.is_plane() && positions.len() == self.object.shape.rest().len();
        let allowed = "that of its vertices; a plane has none to deform";
        BadValue::require(fits, "the number of positions", positions.len() as f64, allowed)
            .and(
                positions
                    .iter()
                    .try_for_each(|&at| BadValue::place("position (m)", at, nodes.dimension())),
            )
            .map_err(|problem| problem.of(self.obstacle.subject()).into())
    }

    fn positions(&self, nodes: &Nodes) -> Vec<Vec3> {
        let vertices = 0..self.object.shape.rest().len() as u32;
        nodes.at_present(|pose| vertices.map(|vertex| self.object.position(vertex, pose)).collect())
    }

    fn member(&self) -> Member {
        Member::new(
            &self.obstacle.name,
            self.obstacle.skin.clone(),
            Source::Ready(self.object.clone()),
        )
    }
}

fn anchors(nodes: &mut Nodes, positions: &[Vec3]) -> Result<Vec<Point>> {
    positions.iter().map(|&position| Ok(nodes.add_anchor(position)?)).collect()
}
