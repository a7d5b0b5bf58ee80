//! Restitution by Poisson's hypothesis: an impact takes the impulse that stops it, and then a share of that again.
//!
//! It is an event between two steps, just before the barriers would act. Bodies answer as rigid ones.

use std::collections::BTreeMap;

use tautcloth_core::{DofVector, Mat3, Nodes, Point, Pose, Vec3};

use super::Contacts;
use super::pair::{ContactPair, Slip};
use crate::geometry::{Nearest, time_of_impact};
use crate::scene::{Mount, Pair, World};

/// A step ends with a pair at the first of these distances, in thicknesses, and the pairs within the second then bounce.
const ARRIVED: [f64; 2] = [1.5, 2.0];

/// The parts of a sheet that will hit within this time in s bounce together, so that each does not take a step of its own.
const TOGETHER: f64 = 5e-4;

/// A pair that would rise no further than its thickness under this acceleration, in m/s², comes to rest instead.
const SETTLING: f64 = 20.0;

const MOST_SWEEPS: usize = 200;

/// A pair in an impact.
struct Impact {
    contact: ContactPair,
    /// The coefficient of restitution, and once the pair has been stopped, the impulse that this gives back, in N s.
    restitution: f64,
    friction: f64,
    /// The velocity that each point gains for an impulse on the first feature, and that the feature gains against the second.
    responses: Vec<(usize, Mat3)>,
    lightness: Mat3,
    impulse: Vec3,
}

/// The restitution of a `pair` that closes at this `speed`.
fn restitution(world: &World, pair: &Pair, speed: f64) -> f64 {
    let is_fast = speed > (2.0 * SETTLING * world.spacing_of(pair.objects).thickness).sqrt();
    if is_fast { world.restitution(pair.objects) } else { 0.0 }
}

impl Contacts {
    pub(super) fn first_bounce(&mut self, poses: [&Pose; 2], dt: f64) -> f64 {
        self.along.set(&self.world, poses);
        if !self.along.is_finite() {
            return 1.0;
        }
        let share = self.broad.cover(&self.world, &self.excused, &mut self.along);
        let times = self.broad.candidates.iter().filter_map(|pair| {
            let ([from, to], spacing) =
                (self.along.corners(&self.world, pair), self.world.spacing(pair));
            let [arrived, within] = ARRIVED.map(|it| spacing.radii + it * spacing.thickness);
            let time = time_of_impact(pair.kind, [&from, &to], arrived, 0.5 * (within - arrived));
            let moves = std::array::from_fn(|corner| to[corner] - from[corner]);
            let speed =
                -Nearest::of(pair.kind, &std::array::from_fn(|at| from[at] + time * moves[at]))
                    .opening(&moves)
                    / (share * dt);
            (Nearest::of(pair.kind, &from).distance > within
                && restitution(&self.world, pair, speed) > 0.0)
                .then_some(time)
        });
        share * times.fold(1.0, f64::min)
    }

    pub(super) fn bounced(&mut self, pose: &Pose) -> Option<DofVector> {
        let mut velocities = DofVector::from_iter(
            pose.nodes().points().chain([Point::Clock]).map(|point| pose.velocity(point)),
        );
        let ahead = DofVector::from_iter(velocities.iter().map(|velocity| TOGETHER * velocity));
        self.broad.reset();
        self.along.set(&self.world, [pose, &pose.with_displacement(&ahead)]);
        self.along
            .is_finite()
            .then(|| self.broad.cover(&self.world, &self.excused, &mut self.along))?;
        let mut impacts = Vec::from_iter(
            self.broad.candidates.iter().filter_map(|&pair| self.impact(pair, pose)),
        );
        impacts.iter().any(|impact| impact.restitution > 0.0).then_some(())?;

        stop(&mut impacts, pose.nodes(), &mut velocities, |_| 0.0);
        for impact in &mut impacts {
            impact.restitution *=
                impact.contact.friction.normal.dot(&std::mem::take(&mut impact.impulse));
        }
        stop(&mut impacts, pose.nodes(), &mut velocities, |impact| impact.restitution);
        Some(velocities)
    }

    /// A `pair`, if it touches or is about to at `pose`.
    fn impact(&self, pair: Pair, pose: &Pose) -> Option<Impact> {
        let (world, nearest) =
            (&self.world, Nearest::of(pair.kind, &self.world.corners(&pair, pose)));
        let contact =
            ContactPair::new(world, self.newcomer(pair, &nearest, pose), Slip::Velocity, pose);
        let speed = -nearest.normal.dot(&contact.stencil.rub(|point| pose.velocity(point)));
        let has_sheet = pair
            .objects
            .iter()
            .any(|&at| !world.object(at).is_solid && world.object(at).shape.spacing > 0.0);
        let (spacing, lead) =
            (world.spacing(&pair), if has_sheet { TOGETHER * speed.max(0.0) } else { 0.0 });
        (nearest.distance <= spacing.radii + ARRIVED[1] * spacing.thickness + lead).then_some(())?;

        let shares = || contact.stencil.points().iter().zip(contact.stencil.rubbing);
        let mut weights = BTreeMap::<usize, f64>::new();
        for (&point, share) in shares() {
            pose.nodes()
                .weights(point)
                .for_each(|(node, weight)| *weights.entry(node).or_default() += share * weight);
        }
        let responses = responses(world, &pair, pose, &weights);
        let lightness: Mat3 =
            responses.iter().map(|(node, response)| weights[node] * response).sum();
        let (restitution, friction) =
            (restitution(world, &pair, speed), world.friction(pair.objects));
        let is_free = nearest.normal.dot(&(lightness * nearest.normal)) > 0.0
            && lightness.iter().all(|it| it.is_finite());
        is_free.then(|| Impact {
            contact,
            restitution,
            friction,
            responses,
            lightness,
            impulse: Vec3::zeros(),
        })
    }
}

/// The velocity that each node of a `pair` gains for an impulse that is spread by these `weights`.
fn responses(
    world: &World,
    pair: &Pair,
    pose: &Pose,
    weights: &BTreeMap<usize, f64>,
) -> Vec<(usize, Mat3)> {
    let (nodes, masses) = (pose.nodes(), pose.nodes().masses());
    let mut responses = BTreeMap::from_iter(
        weights.iter().map(|(&node, weight)| (node, weight / masses[node] * Mat3::identity())),
    );
    for body in pair
        .objects
        .iter()
        .map(|&at| world.object(at))
        .filter(|it| matches!(it.mount, Mount::Frame(_)))
    {
        let mass: f64 = body.nodes(0).map(|node| masses[node]).sum();
        let centre =
            body.nodes(0).map(|node| masses[node] * pose.position(node.into())).sum::<Vec3>()
                / mass;
        let arms = || {
            body.nodes(0).map(|node| (node, (pose.position(node.into()) - centre).cross_matrix()))
        };
        let inertia: Mat3 = arms().map(|(node, arm)| -masses[node] * arm * arm).sum();
        let (push, moment) = arms().fold((0.0, Mat3::zeros()), |sum, (node, arm)| {
            (sum.0 + weights[&node], sum.1 + weights[&node] * arm)
        });
        let turn = inertia.try_inverse().unwrap_or_default() * moment;
        responses
            .extend(arms().map(|(node, arm)| (node, push / mass * Mat3::identity() - arm * turn)));
    }
    let free = |node: usize, response: Mat3| {
        Mat3::from_fn(
            |row, column| if nodes.free_axes()[node][row] { response[(row, column)] } else { 0.0 },
        )
    };
    responses.into_iter().map(|(node, response)| (node, free(node, response))).collect()
}

/// Changes the `velocities` by projected Gauss-Seidel until no pair closes. Each has at `least` some impulse along its normal, in N s.
fn stop(
    impacts: &mut [Impact],
    nodes: &Nodes,
    velocities: &mut DofVector,
    least: impl Fn(&Impact) -> f64,
) {
    for _ in 0..MOST_SWEEPS {
        let (mut change, mut whole) = (0.0, 0.0);
        for impact in &mut *impacts {
            let (normal, velocity) = (
                impact.contact.friction.normal,
                impact.contact.stencil.rub(|point| velocities[DofVector::index_of(nodes, point)]),
            );
            let along = normal.dot(&(impact.lightness * normal));
            let pressing =
                (normal.dot(&impact.impulse) - normal.dot(&velocity) / along).max(least(impact));
            let rubbing =
                impact.contact.friction.slip(impact.impulse - velocity / impact.lightness.trace());
            let step = pressing * normal + rubbing.cap_magnitude(impact.friction * pressing)
                - impact.impulse;
            impact
                .responses
                .iter()
                .for_each(|(node, response)| velocities[*node] += response * step);
            impact.impulse += step;
            (change, whole) = (change + step.norm(), whole + pressing);
        }
        if change <= crate::NEGLIGIBLE.powi(2) * whole {
            break;
        }
    }
}
