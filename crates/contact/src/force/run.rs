//! A run of explicit steps: which pairs get [impulses](super::impulses), and the collision test that keeps the guarantee.

use std::any::Any;

use rayon::prelude::*;
use tautcloth_core::{Impulses, Point, Pose, Vec3};

use super::impulses::{Group, Touch};
use super::local::Mollifier;
use super::pair::parallel_limit;
use super::{Contacts, GRAIN, REACH};
use crate::geometry::{Corners, Kind, Nearest, least_separation, time_of_impact};
use crate::scene::{Mount, Pair};

/// A run may close a gap to this share of its thickness, or of what it was if that is less.
const TIGHTEST: [f64; 2] = [0.3, 0.7];

/// The share of their distance by which features may slide in one step. Further, the edge of the next cell would be a ramp.
const MOST_SLIP: f64 = 0.3;

impl Contacts {
    /// The groups for a run of `dt` seconds between two `poses`; see [`ContactSet::impulses`](tautcloth_core::ContactSet::impulses).
    pub(super) fn groups(
        &mut self,
        poses: [&Pose; 2],
        dt: f64,
        homes: &[usize],
        count: usize,
    ) -> Option<Vec<Group>> {
        // The test of the last run has listed the pairs for its continuation.
        self.along.set(&self.world, poses);
        (self.broad.has_list() || self.cover_run(poses)).then_some(())?;
        let (this, longest) = (&*self, self.along.longest());
        let touches = this
            .broad
            .candidates
            .par_iter()
            .zip(&this.broad.normals)
            .with_min_len(GRAIN)
            .filter_map(|(&pair, &normal)| {
                let spacing = this.world.spacing_of(pair.objects);
                let within = spacing.radii
                    + REACH * spacing.thickness
                    + 0.5 * this.broad.margin(pair.objects).min(longest);
                let ends = this.along.corners(&this.world, &pair);
                (least_separation(pair.kind, normal, &ends) <= within).then_some(())?;
                let (touch, longest_step) = this.touch(pair, &ends, within, poses[0], dt)?;
                let mut home = None;
                for (object, vertex) in pair.objects_of_corners().into_iter().zip(pair.vertices) {
                    if let Some(node) = this.world.object(object).node(vertex) {
                        home = Some(if home.is_none_or(|home| home == homes[node]) {
                            homes[node]
                        } else {
                            count
                        });
                    }
                }
                Some((home?, touch, longest_step))
            });
        let mut groups = Vec::from_iter((0..=count).map(|_| Group::new()));
        for (home, touch, longest_step) in touches.collect::<Vec<_>>() {
            groups[home].touches.push(touch);
            groups[home].longest_step = groups[home].longest_step.min(longest_step);
        }
        groups.par_iter_mut().for_each(|group| this.number_corners(group, poses[0], dt));
        Some(groups)
    }

    fn cover_run(&mut self, poses: [&Pose; 2]) -> bool {
        self.along.set(&self.world, poses);
        self.along.is_finite() && self.broad.cover_ahead(&self.world, &self.excused, &self.along)
    }

    /// A `pair` with its longest step, if it may come `within` a distance as it goes between two `ends`.
    fn touch(
        &self,
        pair: Pair,
        ends: &[Corners; 2],
        within: f64,
        start: &Pose,
        dt: f64,
    ) -> Option<(Touch, f64)> {
        let (world, full, [from, to]) = (&self.world, self.world.spacing_of(pair.objects), *ends);
        let nearest = Nearest::of(pair.kind, &from);
        let least = least_separation(pair.kind, nearest.normal, ends);
        let reach = full.radii + REACH * full.thickness;
        // The ends of parallel edges are in other pairs.
        if least > within || Mollifier::of(&from, parallel_limit(world, &pair)).0 < 1.0 {
            return None;
        }
        let (spacing, friction) = (world.spacing(&pair), world.friction(pair.objects));
        let carried =
            self.duals.binary_search_by_key(&pair, |dual| dual.pair).map(|at| self.duals[at]);
        let force = carried
            .map_or(Vec3::zeros(), |dual| dual.force * (nearest.normal - friction * dual.drag));
        let (distance, thickness) = (spacing.radii + spacing.thickness, spacing.thickness);
        let slip: Vec3 =
            (0..4).map(|corner| nearest.weights[corner] * (to[corner] - from[corner])).sum();
        let is_bumpy = pair.kind != Kind::PointPlane && least < reach;
        let longest_step = if is_bumpy {
            MOST_SLIP * (full.radii + full.thickness) * dt / slip.norm()
        } else {
            f64::INFINITY
        };
        let spin = self.spin(&pair, &nearest, &from, start);
        Some((
            Touch { pair, corners: [0; 4], distance, thickness, friction, spin, force },
            longest_step,
        ))
    }

    /// What the turn of a scripted ball or capsule adds to the slip of a `pair` at these `corners`, in m/s.
    fn spin(&self, pair: &Pair, nearest: &Nearest, corners: &Corners, pose: &Pose) -> Vec3 {
        let sides = pair.objects.into_iter().zip(pair.kind.sides()).zip([1.0, -1.0]);
        let spins = sides.filter_map(|((object, side), sign): (_, f64)| {
            let object = Some(self.world.object(object))
                .filter(|it| it.mount == Mount::Scripted && it.shape.radius > 0.0)?;
            let centre: Vec3 =
                side.map(|corner| sign * nearest.weights[corner] * corners[corner]).sum();
            let surface = centre - sign * object.shape.radius * nearest.normal;
            Some(sign * (object.rigid_way(surface, pose)? - object.rigid_way(centre, pose)?))
        });
        pose.velocity(Point::Clock).x * spins.sum::<Vec3>()
    }

    /// Gives a `group` the points of its pairs: its nodes, and after them the corners of obstacles.
    fn number_corners(&self, group: &mut Group, start: &Pose, dt: f64) {
        let (nodes, Group { touches, motions, lightness, moving, .. }) =
            (start.nodes(), &mut *group);
        let owners =
            |pair: Pair| pair.objects_of_corners().into_iter().zip(pair.vertices).enumerate();
        let (mut numbers, mut own) =
            (vec![None; if touches.is_empty() { 0 } else { nodes.len() }], Vec::new());
        for touch in &mut *touches {
            for (corner, (object, vertex)) in owners(touch.pair) {
                if let Some(node) = self.world.object(object).node(vertex) {
                    touch.corners[corner] = *numbers[node].get_or_insert_with(|| {
                        own.push(node);
                        own.len() as u32 - 1
                    });
                }
            }
        }
        motions.resize(own.len(), Default::default());
        lightness.extend(
            own.iter()
                .map(|&node| nodes.free_part(node, Vec3::repeat(nodes.masses()[node].recip()))),
        );
        for touch in touches {
            for (corner, (object, vertex)) in
                owners(touch.pair).filter(|(_, it)| self.world.object(it.0).is_obstacle())
            {
                let [from, to] =
                    self.along.of(&self.world, object as usize).map(|end| end[vertex as usize]);
                touch.corners[corner] = motions.len() as u32;
                moving.extend((from != to).then_some((motions.len(), from)));
                motions.push([from, (to - from) / dt]);
            }
        }
        lightness.resize(motions.len(), Vec3::zeros());
        group.nodes = own;
    }

    /// Whether the straight move between two `poses` keeps every pair apart.
    pub(super) fn is_run_clear(&mut self, poses: [&Pose; 2]) -> bool {
        self.cover_run(poses)
            && self.broad.candidates.par_iter().zip(&self.broad.normals).with_min_len(GRAIN).all(
                |(pair, &normal)| {
                    let (ends, full) = (
                        self.along.corners(&self.world, pair),
                        self.world.spacing_of(pair.objects),
                    );
                    let clear = full.radii + TIGHTEST[0] * full.thickness;
                    least_separation(pair.kind, normal, &ends) > clear || {
                        let (nearest, [from, to]) = (Nearest::of(pair.kind, &ends[0]), &ends);
                        (pair.kind != Kind::PointPlane
                            && least_separation(pair.kind, nearest.normal, &ends) > clear)
                            || {
                                let spacing = self.world.spacing(pair);
                                let left = (TIGHTEST[0] * spacing.thickness)
                                    .min(TIGHTEST[1] * (nearest.distance - spacing.radii));
                                left > 0.0
                                    && time_of_impact(
                                        pair.kind,
                                        [from, to],
                                        spacing.radii + left,
                                        0.1 * left,
                                    ) >= 1.0
                            }
                    }
                },
            )
    }

    /// Makes the mean forces of some `groups` the state. No barrier acts until a stage starts.
    pub(super) fn carry_forces(&mut self, groups: &[Box<dyn Impulses>]) {
        let groups = Vec::from_iter(
            groups.iter().filter_map(|group| (&**group as &dyn Any).downcast_ref::<Group>()),
        );
        self.duals = groups.into_par_iter().flat_map_iter(Group::duals).collect();
        self.duals.par_sort_unstable_by_key(|dual| dual.pair);
        self.active.clear();
    }
}
