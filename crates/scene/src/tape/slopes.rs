//! The derivatives of a loss by the frames of a run.

use tautcloth_simulation::internal::{Internals, errors};
use tautcloth_simulation::{Result, Vec3};
use tautcloth_solver::Adjoint;

use super::Tape;
use crate::Scene;

/// The share of its size by which a node of a body is moved, to see how the vertices follow.
const STEP: f64 = 1e-6;

/// The derivatives of a loss by the positions and velocities of any objects in any frames of a [`Tape`]. Repeated ones add up.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Slopes(Vec<Slope>);

#[derive(Clone, Debug)]
struct Slope {
    frame: usize,
    object: String,
    is_velocity: bool,
    values: Vec<Vec3>,
}

impl Slopes {
    /// Those of a loss that depends on nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the derivative by the position of each vertex of an `object` in a `frame`, in the unit of the loss per m.
    pub fn positions(self, frame: usize, object: &str, slopes: impl Into<Vec<Vec3>>) -> Self {
        self.with(Slope { frame, object: object.into(), is_velocity: false, values: slopes.into() })
    }

    /// The same for the velocities, per m/s.
    pub fn velocities(self, frame: usize, object: &str, slopes: impl Into<Vec<Vec3>>) -> Self {
        self.with(Slope { frame, object: object.into(), is_velocity: true, values: slopes.into() })
    }

    fn with(mut self, slope: Slope) -> Self {
        self.0.insert(self.0.partition_point(|it| it.frame <= slope.frame), slope);
        self
    }

    /// The last frame that the loss depends on, if the slopes fit a `tape`.
    pub(super) fn last_frame(&self, tape: &Tape) -> Result<usize> {
        for Slope { frame, object, is_velocity, values } in &self.0 {
            let (count, given) = (tape.motion(*frame, object, *is_velocity)?.len(), values.len());
            if given != count {
                return Err(errors::loss(format!(
                    "it has {given} slopes for {object:?} in frame {frame}; give one for each of the {count} vertices"
                )));
            } else if let Some(vertex) =
                values.iter().position(|slope| !slope.iter().all(|it| it.is_finite()))
            {
                return Err(errors::loss(format!(
                    "its slope at vertex {vertex} of {object:?} in frame {frame} is {:?}; make it finite",
                    values[vertex].as_slice()
                )));
            }
        }
        Ok(self.0.last().map_or(0, |slope| slope.frame))
    }

    fn of_frame(&self, frame: usize) -> &[Slope] {
        let [first, end] =
            [frame, frame + 1].map(|frame| self.0.partition_point(|it| it.frame < frame));
        &self.0[first..end]
    }

    /// How much greater the part of the loss in a `frame` is for a `scene` than for a `tape`, to first order.
    pub(super) fn change(&self, tape: &Tape, frame: usize, scene: &Scene) -> Result<f64> {
        self.of_frame(frame)
            .iter()
            .map(|slope| {
                slope.change(scene, &tape.motion(frame, &slope.object, slope.is_velocity)?)
            })
            .sum()
    }

    /// The derivatives of that part by the nodes of a `scene`.
    pub(super) fn on_nodes(&self, frame: usize, scene: &Scene) -> Result<NodeSlopes> {
        let mut all = NodeSlopes(Vec::new());
        for slope in self.of_frame(frame) {
            let object = scene.object(&slope.object)?;
            all.0.extend(
                object
                    .nodes()
                    .iter()
                    .zip(&slope.values)
                    .map(|(&node, &value)| (slope.is_velocity, node, value)),
            );
            let Some(body) = object.body() else { continue };
            let (own, nodes) = (slope.observe(scene)?, scene.sim.nodes());
            let (step, mut moved) = (
                STEP * tautcloth_core::extent(body.nodes().map(|node| nodes.positions()[node])),
                scene.clone(),
            );
            for (is_velocity, node) in body.nodes().flat_map(|node| [(false, node), (true, node)]) {
                let mut value = Vec3::zeros();
                for (axis, step) in
                    (0..nodes.dimension()).flat_map(|axis| [(axis, step), (axis, -step)])
                {
                    let mut changes = [(); 2].map(|()| vec![Vec3::zeros(); nodes.len()]);
                    changes[usize::from(is_velocity)][node][axis] = step;
                    moved.sim.nodes_mut().clone_from(nodes);
                    moved.sim.shift([&changes[0], &changes[1]]);
                    value[axis] += 0.5 * slope.change(&moved, &own)? / step;
                }
                all.0.push((is_velocity, node, value));
            }
        }
        Ok(all)
    }
}

impl Slope {
    fn observe(&self, scene: &Scene) -> Result<Vec<Vec3>> {
        match self.is_velocity {
            true => Ok(scene.velocities(&self.object)?.unwrap_or_default()),
            false => scene.object(&self.object)?.positions(&scene.sim),
        }
    }

    fn change(&self, scene: &Scene, before: &[Vec3]) -> Result<f64> {
        let changes =
            self.observe(scene)?.into_iter().zip(before).map(|(now, before)| now - before);
        Ok(changes.zip(&self.values).map(|(change, slope)| change.dot(slope)).sum())
    }
}

/// Derivatives by nodes, each with whether it is by the velocity.
pub(super) struct NodeSlopes(Vec<(bool, usize, Vec3)>);

impl NodeSlopes {
    pub fn add_to(self, Adjoint { positions, velocities, .. }: &mut Adjoint) {
        for (is_velocity, node, value) in self.0 {
            *if is_velocity { &mut velocities[node] } else { &mut positions[node] } += value;
        }
    }
}
