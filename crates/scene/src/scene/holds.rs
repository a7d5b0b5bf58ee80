//! Which coordinates of which nodes the tables `fix` hold, from when and until when, and how they move them.

use std::collections::BTreeMap;
use std::sync::Arc;

use tautcloth_simulation::internal::{Internals, Motion, Motions};
use tautcloth_simulation::{Axis, Keys, Nodes, ObstacleHandle, Point, Result, Simulation, Vec3};

#[derive(Clone, Default)]
pub(crate) struct Holds {
    /// Those that hold from the start, with where each node starts.
    nodes: BTreeMap<usize, (Vec3, [Hold; 3])>,
    /// The anchors of clamps that move along.
    anchors: Vec<(Point, Vec3, Hold)>,
    pub grabs: Vec<Grab>,
}

#[derive(Clone)]
pub(crate) struct Hold {
    /// When it lets go, in s.
    pub until: f64,
    pub path: Option<Arc<Route>>,
}

/// How held points move: by morphs, and then by slides and turns.
#[derive(Default)]
pub(crate) struct Route {
    /// The move of each point at a value of 1, in m.
    pub morphs: Vec<(BTreeMap<usize, Vec3>, Keys)>,
    pub motions: Motions,
}

/// A support that takes hold of some points where they are at a time, or that follows an obstacle. All that it needs is in the
/// nodes, so a checkpoint has nothing of it.
#[derive(Clone)]
pub(crate) struct Grab {
    /// Each point, and the support that holds it: the node itself, or the anchor of its spring.
    pub points: Vec<[Point; 2]>,
    pub axes: Vec<Axis>,
    /// When it takes hold, in s.
    pub from: f64,
    pub hold: Hold,
    pub obstacle: Option<ObstacleHandle>,
}

/// Whether a step that ends at `time` is past a `moment`, by more than the rounding of a sum of steps.
pub(crate) fn is_past(time: f64, moment: f64) -> bool {
    time > moment * (1.0 + 1e-9)
}

/// Whether a step between two times is the first that is past a `moment`.
fn passes([now, then]: [f64; 2], moment: f64) -> bool {
    is_past(then, moment) && !is_past(now, moment)
}

impl Route {
    /// Where it has taken a `point` from its `start` by a `time`.
    pub fn place(&self, point: Point, start: Vec3, time: f64) -> Vec3 {
        self.motions.carry(self.morphs(point, time).fold(start, |sum, way| sum + way), time)
    }

    /// The start from which it would have taken a `point` to a `position` by a `time`.
    fn start_of(&self, point: Point, position: Vec3, time: f64) -> Vec3 {
        self.motions.at(time).inverse_transform_point(&position.into()).coords
            - self.morphs(point, time).sum::<Vec3>()
    }

    fn morphs(&self, point: Point, time: f64) -> impl Iterator<Item = Vec3> {
        self.morphs.iter().filter_map(move |(ways, keys)| match point {
            Point::Node(node) => Some(keys.at(time) * ways.get(&node)?),
            _ => None,
        })
    }
}

impl Hold {
    fn place(&self, point: Point, start: Vec3, time: f64) -> Vec3 {
        self.path.as_ref().map_or(start, |path| path.place(point, start, time.min(self.until)))
    }

    /// Over the step of `dt` that ends at `time`.
    fn velocity(&self, point: Point, start: Vec3, time: f64, dt: f64) -> Vec3 {
        (self.place(point, start, time) - self.place(point, start, (time - dt).max(0.0))) / dt
    }
}

impl Grab {
    pub fn take_hold(&self, sim: &mut Simulation) -> Result<()> {
        for &[point, support] in &self.points {
            let nodes = sim.nodes_mut();
            match support {
                Point::Node(node) => {
                    self.axes.iter().try_for_each(|&axis| nodes.fix_axis(node, axis))?
                }
                anchor => nodes.move_anchor(anchor, nodes.position(point)?)?,
            }
        }
        // The anchors are to be there at once, and not to travel there in the step.
        sim.set_out();
        let supports = self.points.iter().map(|it| it[1]);
        self.obstacle.iter().try_for_each(|obstacle| obstacle.attach(sim, supports.clone()))
    }

    /// Frees its own among some `nodes`, with the velocities that they had in `sim` over the last step of `dt`.
    fn let_go(&self, sim: &Simulation, dt: f64, nodes: &mut Nodes) -> Result<()> {
        let (attached, time) = (sim.attached_velocities(), sim.time());
        for &[point, support] in &self.points {
            let (Point::Node(node), position) = (support, nodes.position(support)?) else {
                continue;
            };
            let start = self
                .hold
                .path
                .as_ref()
                .map_or(position, |path| path.start_of(point, position, time));
            let velocity = attached
                .get(&point)
                .copied()
                .unwrap_or_else(|| self.hold.velocity(point, start, time, dt));
            self.axes
                .iter()
                .try_for_each(|&axis| release(nodes, node, axis, velocity[axis as usize]))?;
        }
        Ok(())
    }

    fn carry(&self, nodes: &mut Nodes, [now, then]: [f64; 2]) -> Result<()> {
        let Some(path) = &self.hold.path else { return Ok(()) };
        for &[point, support] in &self.points {
            let position = nodes.position(support)?;
            let goal = path.place(point, path.start_of(point, position, now), then);
            match support {
                Point::Node(node) => {
                    nodes.set_position(node, goal - nodes.free_part(node, goal - position))?
                }
                anchor => nodes.move_anchor(anchor, goal)?,
            }
        }
        Ok(())
    }
}

/// Frees one `axis` of a `node`, which goes on at a `speed` along that.
fn release(nodes: &mut Nodes, node: usize, axis: Axis, speed: f64) -> Result<()> {
    let (mut velocity, free) = (nodes.velocity(node)?, nodes.free_axes()[node]);
    if !free[axis as usize] {
        velocity[axis as usize] = speed;
        nodes.release(node)?;
        let mut held =
            Axis::ALL.into_iter().filter(|&other| other != axis && !free[other as usize]);
        held.try_for_each(|other| nodes.fix_axis(node, other))?;
        nodes.set_velocity(node, velocity)?;
    }
    Ok(())
}

impl Holds {
    /// Holds a coordinate from the start, on top of what holds it already. It says false if both would move it.
    pub fn add(&mut self, nodes: &mut Nodes, node: usize, axis: Axis, hold: &Hold) -> Result<bool> {
        let own = |is_free| Hold {
            until: if is_free { f64::NEG_INFINITY } else { f64::INFINITY },
            path: None,
        };
        let (start, free) = (nodes.position(node)?, nodes.free_axes()[node]);
        let held =
            &mut self.nodes.entry(node).or_insert_with(|| (start, free.map(own))).1[axis as usize];
        let clashes = held.path.is_some() && hold.path.is_some();
        *held = Hold {
            until: held.until.max(hold.until),
            path: held.path.take().or(hold.path.clone()),
        };
        Ok(nodes.fix_axis(node, axis).map(|()| !clashes)?)
    }

    pub fn add_anchor(&mut self, nodes: &Nodes, anchor: Point, hold: &Hold) -> Result<()> {
        self.anchors.push((anchor, nodes.position(anchor)?, hold.clone()));
        Ok(())
    }

    /// Whether a grab holds an `axis` of a `node` between two times.
    pub fn is_grabbed(&self, node: usize, axis: Axis, [from, until]: [f64; 2]) -> bool {
        let mut meanwhile = self
            .grabs
            .iter()
            .filter(|it| it.from < until && from < it.hold.until && it.axes.contains(&axis));
        meanwhile.any(|grab| grab.points.contains(&[Point::Node(node); 2]))
    }

    /// Until when something holds an `axis` of one of the `nodes` from the start, in s.
    pub fn held_until(&self, nodes: &Nodes, node: usize, axis: Axis) -> f64 {
        let is_own = nodes.free_axes()[node][axis as usize]
            || self.is_grabbed(node, axis, [0.0, f64::MIN_POSITIVE]);
        self.nodes
            .get(&node)
            .map_or(if is_own { 0.0 } else { f64::INFINITY }, |it| it.1[axis as usize].until)
    }

    /// Whether keys put an `axis` of a `node` in its place, wherever that was before.
    pub fn is_keyed(&self, node: usize, axis: usize) -> bool {
        self.nodes.get(&node).is_some_and(|(_, holds)| holds[axis].path.is_some())
    }

    /// When a grab takes hold between two `times` that does more than keep and slide its nodes, if one does.
    pub fn curved_grab(&self, times: [f64; 2]) -> Option<f64> {
        let turns =
            |path: &Arc<Route>| path.motions.0.iter().any(|it| matches!(it.0, Motion::Turn { .. }));
        let is_curved = |grab: &&Grab| {
            grab.obstacle.is_some()
                || grab.hold.path.iter().any(turns)
                || grab.points.iter().any(|[point, support]| point != support)
        };
        self.grabs
            .iter()
            .filter(is_curved)
            .map(|grab| grab.from)
            .find(|&from| from > 0.0 && passes(times, from))
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.grabs.is_empty()
    }

    /// Makes ready for a step between two `times`. A node that is let go keeps the velocity that it had.
    pub fn drive(&self, sim: &mut Simulation, times @ [now, then]: [f64; 2]) -> Result<()> {
        let holds = || {
            self.nodes.iter().flat_map(|(&node, (start, holds))| {
                Axis::ALL.into_iter().zip(holds).map(move |it| (node, *start, it))
            })
        };
        for (node, start, (axis, hold)) in
            holds().filter(|(.., (_, hold))| passes(times, hold.until))
        {
            release(
                sim.nodes_mut(),
                node,
                axis,
                hold.velocity(node.into(), start, now, then - now)[axis as usize],
            )?;
        }
        let is_late = |grab: &&Grab| {
            grab.from > 0.0 && passes(times, grab.from) && !is_past(then, grab.hold.until)
        };
        for grab in self.grabs.iter().filter(|grab| passes(times, grab.hold.until)) {
            let mut nodes = sim.nodes().clone();
            grab.let_go(sim, then - now, &mut nodes)?;
            *sim.nodes_mut() = nodes;
        }
        self.grabs.iter().filter(is_late).try_for_each(|grab| grab.take_hold(sim))?;

        let nodes = sim.nodes_mut();
        for (node, start, (axis, hold)) in
            holds().filter(|(.., (_, hold))| !is_past(then, hold.until))
        {
            if hold.path.is_some() && !nodes.free_axes()[node][axis as usize] {
                let mut position = nodes.position(node)?;
                position[axis as usize] = hold.place(node.into(), start, then)[axis as usize];
                nodes.set_position(node, position)?;
            }
        }
        let mut holding =
            self.grabs.iter().filter(|it| is_past(then, it.from) && !is_past(then, it.hold.until));
        holding.try_for_each(|grab| grab.carry(nodes, times))?;
        Ok(self.anchors.iter().try_for_each(|(anchor, start, hold)| {
            nodes.move_anchor(*anchor, hold.place(*anchor, *start, then))
        })?)
    }

    /// A copy of the nodes of `sim` in which those that are moved have their velocities, over the last step of `dt`.
    pub fn in_motion(&self, sim: &Simulation, dt: f64) -> Result<Nodes> {
        let (mut moving, time) = (sim.nodes().clone(), sim.time());
        for grab in
            self.grabs.iter().filter(|it| is_past(time, it.from) && !is_past(time, it.hold.until))
        {
            grab.let_go(sim, dt, &mut moving)?;
        }
        for (&node, (start, holds)) in &self.nodes {
            for (&axis, hold) in Axis::ALL[..moving.dimension()].iter().zip(holds) {
                release(
                    &mut moving,
                    node,
                    axis,
                    hold.velocity(node.into(), *start, time, dt)[axis as usize],
                )?;
            }
        }
        Ok(moving)
    }
}
