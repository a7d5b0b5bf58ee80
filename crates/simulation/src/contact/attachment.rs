//! Nodes and anchors that follow a place on an obstacle.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tautcloth_contact::Placement;
use tautcloth_core::{DofVector, record};

use super::ObstacleHandle;
use super::script::Script;
use crate::internal::Internals;
use crate::{Handle, Mat3, ModelError, Nodes, Point, Result, Simulation, Spring, Springs, Vec3};

/// A point that keeps its place beside an obstacle.
#[derive(Clone)]
pub(crate) struct Attachment {
    point: Point,
    /// The obstacle's index among the members of the roster.
    pub(super) member: usize,
    /// The point is the mean of the places that these give it. With one alone, neighbours would part where the obstacle bends.
    ties: Arc<Vec<Tie>>,
    /// The point's velocity in the last step, in m/s.
    velocity: Vec3,
}

/// A place beside one cell.
#[derive(Clone)]
struct Tie {
    /// The vertices of the cell, and the weights of its point that was nearest.
    corners: [u32; 3],
    weights: Vec3,
    /// From there to the place along the cell's axes, in m.
    offset: Vec3,
    share: f64,
}

record!(Attachment { point, member, ties, velocity });
record!(Tie { corners, weights, offset, share });

/// # Attaching
impl ObstacleHandle {
    /// Makes nodes or anchors follow the nearest places on the obstacle exactly, as it moves and deforms, at the distances that
    /// they have now. The nodes are fixed, and each follows until it is [released](Nodes::release).
    pub fn attach(
        &self,
        sim: &mut Simulation,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<()> {
        let (script, nodes) = (&sim.roster.scripts[self.find(sim)?], &sim.state.nodes);
        let (positions, turn) = (script.positions(), script.turn_at(sim.time()));
        let mut attachments = Vec::new();
        for point in points.into_iter().take(crate::MAX_NODES).map(Into::into) {
            let position = nodes.position(point)?;
            if !matches!(point, Point::Node(_)) {
                nodes.is_anchor(point).then_some(()).ok_or(ModelError::not_an_anchor(point))?;
            }
            let tie = |(corners, weights, share): ([u32; 3], Vec3, f64)| {
                let cell = corners.map(|at| positions[at as usize]);
                let offset =
                    axes(cell, turn).transpose() * (position - Mat3::from_columns(&cell) * weights);
                Tie { corners, weights, offset, share }
            };
            let ties = Vec::from_iter(
                script.shape.cells_beside(&positions, position).into_iter().map(tie),
            );
            attachments.push(Attachment {
                point,
                member: script.member,
                ties: ties.into(),
                velocity: Vec3::zeros(),
            });
        }
        for attachment in &attachments {
            if let Point::Node(node) = attachment.point {
                sim.state.nodes.fix(node)?;
            }
        }
        let points = HashSet::<Point>::from_iter(attachments.iter().map(|it| it.point));
        sim.roster.attachments.retain(|earlier| !points.contains(&earlier.point));
        sim.roster.attachments.extend(attachments);
        sim.set_out();
        sim.roster.is_new = true;
        Ok(())
    }

    /// Draws each of some `nodes` to such a place by a spring of no length, with its own stiffness in N/m.
    pub fn attach_by_springs(
        &self,
        sim: &mut Simulation,
        nodes: impl IntoIterator<Item = (usize, f64)>,
    ) -> Result<Handle<Springs>> {
        self.find(sim)?;
        let springs: Springs = sim.state.nodes.all_or_none(|all| {
            let spring = |(node, stiffness): (usize, f64)| -> Result<Spring> {
                Ok(Spring::new(node, all.add_anchor(all.position(node)?)?, stiffness, 0.0))
            };
            let springs = nodes
                .into_iter()
                .take(crate::MAX_NODES)
                .map(spring)
                .collect::<Result<Springs>>()?;
            tautcloth_core::validate(&springs, all)?;
            Result::<_>::Ok(springs.named("attachment"))
        })?;
        self.attach(sim, springs.iter().map(|spring| spring.ends[1]))?;
        sim.add(springs)
    }
}

/// The axes of a triangle, or of the obstacle's `turn` for a cell that has no area.
fn axes([a, b, c]: [Vec3; 3], turn: Mat3) -> Mat3 {
    let of_triangle = (b - a).try_normalize(0.0).zip((b - a).cross(&(c - a)).try_normalize(0.0));
    of_triangle.filter(|_| b != c).map_or(turn, |(x, z)| Mat3::from_columns(&[x, z.cross(&x), z]))
}

impl Attachment {
    /// The obstacle of the one among `all` that is nearest to a `place` at the `departure` of a step, and its move in that step.
    pub(super) fn nearest(
        all: &[Self],
        (nodes, departure): (&Nodes, &DofVector),
        place: Vec3,
    ) -> Option<(usize, Vec3)> {
        let start = |it: &Self| departure[DofVector::index_of(nodes, it.point)];
        let own = all
            .iter()
            .min_by(|a, b| (start(a) - place).norm().total_cmp(&(start(b) - place).norm()))?;
        Some((own.member, nodes.position(own.point).ok()? - start(own)))
    }

    fn put(&self, nodes: &mut Nodes, position: Vec3) -> Result<()> {
        Ok(match self.point {
            Point::Node(node) => nodes.set_position(node, position),
            anchor => nodes.move_anchor(anchor, position),
        }?)
    }

    /// Whether it fits some `nodes` and `scripts`, as one from a file may not.
    pub(super) fn fits(&self, nodes: &Nodes, scripts: &[Script]) -> bool {
        let vertices = scripts
            .iter()
            .find(|it| it.member == self.member)
            .map_or(0, |it| it.shape.rest().len());
        self.ties.iter().flat_map(|tie| tie.corners).all(|at| (at as usize) < vertices)
            && nodes.position(self.point).is_ok()
    }
}

impl Simulation {
    /// The velocity in the last step of each point that is attached, in m/s.
    pub(crate) fn velocities_of_attachments(&self) -> HashMap<Point, Vec3> {
        self.roster.attachments.iter().map(|it| (it.point, it.velocity)).collect()
    }

    /// Takes what is attached back to where it was at the `departure` of a step.
    pub(super) fn recall_attachments(&mut self, departure: &DofVector) -> Result<()> {
        let nodes = &mut self.state.nodes;
        self.roster.attachments.iter().try_for_each(|it| {
            let position = departure[DofVector::index_of(nodes, it.point)];
            it.put(nodes, position)
        })
    }

    /// Sends what is attached to where the obstacles will have it at their `ends`, after a step of `dt`.
    pub(super) fn carry_attachments(&mut self, ends: &[Option<Placement>], dt: f64) -> Result<()> {
        let (time, nodes, attachments) =
            (self.time() + dt, &mut self.state.nodes, &mut self.roster.attachments);
        attachments.retain(
            |it| !matches!(it.point, Point::Node(node) if nodes.free_axes()[node].contains(&true)),
        );
        for (script, end) in self.roster.scripts.iter().zip(ends) {
            let (Some(end), turn) = (end, script.turn_at(time)) else { continue };
            for attachment in attachments.iter_mut().filter(|it| it.member == script.member) {
                let place = |tie: &Tie| {
                    let cell = tie.corners.map(|at| end.position(&script.shape, at as usize));
                    tie.share
                        * (Mat3::from_columns(&cell) * tie.weights + axes(cell, turn) * tie.offset)
                };
                let position: Vec3 = attachment.ties.iter().map(place).sum();
                attachment.velocity = (position - nodes.position(attachment.point)?)
                    * if dt > 0.0 { dt.recip() } else { 0.0 };
                attachment.put(nodes, position)?;
            }
        }
        Ok(())
    }
}
