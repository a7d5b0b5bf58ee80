//! Which coordinates of which nodes the tables `fix` hold, until when, and how they move them.

use std::collections::BTreeMap;
use std::sync::Arc;

use tautcloth_simulation::internal::Motions;
use tautcloth_simulation::{Axis, Nodes, Point, Result, Vec3};

#[derive(Default)]
pub(crate) struct Holds {
    /// With where each node starts.
    nodes: BTreeMap<usize, (Vec3, [Hold; 3])>,
    /// The anchors of clamps that move along.
    anchors: Vec<(Point, Vec3, Hold)>,
}

#[derive(Clone)]
pub(crate) struct Hold {
    /// When it lets go, in s.
    pub until: f64,
    pub motions: Option<Arc<Motions>>,
}

/// Whether a step that ends at `time` is past a `moment`, by more than the rounding of a sum of steps.
pub(crate) fn is_past(time: f64, moment: f64) -> bool {
    time > moment * (1.0 + 1e-9)
}

impl Hold {
    fn place(&self, start: Vec3, time: f64) -> Vec3 {
        self.motions.as_ref().map_or(start, |motions| motions.carry(start, time.min(self.until)))
    }

    /// Over the step of `dt` that ends at `time`.
    fn velocity(&self, start: Vec3, time: f64, dt: f64) -> Vec3 {
        (self.place(start, time) - self.place(start, (time - dt).max(0.0))) / dt
    }
}

impl Holds {
    /// Holds a coordinate, on top of what holds it already. It says false if both would move it.
    pub fn add(&mut self, nodes: &mut Nodes, node: usize, axis: Axis, hold: &Hold) -> Result<bool> {
        let own = |is_free| Hold {
            until: if is_free { f64::NEG_INFINITY } else { f64::INFINITY },
            motions: None,
        };
        let (start, free) = (nodes.position(node)?, nodes.free_axes()[node]);
        let held =
            &mut self.nodes.entry(node).or_insert_with(|| (start, free.map(own))).1[axis as usize];
        let clashes = held.motions.is_some() && hold.motions.is_some();
        *held = Hold {
            until: held.until.max(hold.until),
            motions: held.motions.take().or(hold.motions.clone()),
        };
        Ok(nodes.fix_axis(node, axis).map(|()| !clashes)?)
    }

    pub fn add_anchor(&mut self, nodes: &Nodes, anchor: Point, hold: &Hold) -> Result<()> {
        self.anchors.push((anchor, nodes.position(anchor)?, hold.clone()));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Makes ready for a step between two times. A node that is let go keeps the velocity that it had.
    pub fn drive(&self, nodes: &mut Nodes, [now, then]: [f64; 2]) -> Result<()> {
        for (&node, (start, holds)) in &self.nodes {
            let (mut position, mut velocity, mut free) =
                (nodes.position(node)?, nodes.velocity(node)?, nodes.free_axes()[node]);
            for (axis, hold) in holds.iter().enumerate() {
                if !free[axis] && hold.until >= 0.0 && is_past(then, hold.until) {
                    (free[axis], velocity[axis]) =
                        (true, hold.velocity(*start, now, then - now)[axis]);
                } else if !free[axis] && hold.motions.is_some() {
                    position[axis] = hold.place(*start, then)[axis];
                }
            }
            nodes.set_position(node, position)?;
            if free != nodes.free_axes()[node] {
                nodes.release(node)?;
                let mut held =
                    Axis::ALL[..nodes.dimension()].iter().filter(|&&axis| !free[axis as usize]);
                held.try_for_each(|&axis| nodes.fix_axis(node, axis))?;
                nodes.set_velocity(node, velocity)?;
            }
        }
        Ok(self.anchors.iter().try_for_each(|(anchor, start, hold)| {
            nodes.move_anchor(*anchor, hold.place(*start, then))
        })?)
    }

    /// A copy of `nodes` in which those that it moves have their velocities, over the step of `dt` up to `time`.
    pub fn in_motion(&self, nodes: &Nodes, time: f64, dt: f64) -> Result<Nodes> {
        let mut moving = nodes.clone();
        for (&node, (start, holds)) in &self.nodes {
            let (own, free) = (nodes.velocity(node)?, nodes.free_axes()[node]);
            moving.release(node)?;
            moving.set_velocity(
                node,
                Vec3::from_fn(|axis, _| {
                    if free[axis] {
                        own[axis]
                    } else {
                        holds[axis].velocity(*start, time, dt)[axis]
                    }
                }),
            )?;
        }
        Ok(moving)
    }
}
