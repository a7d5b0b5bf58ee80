//! A run of explicit steps: which pairs get [impulses](super::impulses), and the collision test that keeps the guarantee.

use std::cmp::Reverse;

use rayon::prelude::*;
use tautcloth_core::{Point, Pose, Vec3};

use super::impulses::{Group, Touch};
use super::local::Mollifier;
use super::pair::parallel_limit;
use super::yielding::Follower;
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
        (self.broad.has_list() || self.cover_run()).then_some(())?;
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
                // A vertex that may yield has one state, so all its pairs are in one group.
                Some((if this.deforming.is_empty() { home? } else { count }, touch, longest_step))
            });
        let mut groups = Vec::from_iter((0..=count).map(|_| Group::new()));
        for (home, touch, longest_step) in touches.collect::<Vec<_>>() {
            groups[home].touches.push(touch);
            groups[home].longest_step = groups[home].longest_step.min(longest_step);
        }
        if !self.deforming.is_empty() {
            // What impulses cannot reconcile shows in the pairs that come first. Those are to be the fastest to close.
            groups[count]
                .touches
                .sort_by_cached_key(|touch| Reverse(self.advance(touch).map(f64::to_bits)));
        }
        groups.par_iter_mut().for_each(|group| this.number_corners(group, poses[0], dt));
        Some(groups)
    }

    /// How far the script of a deforming obstacle takes its feature of a `touch` over the whole step, squared, in m².
    fn advance(&self, touch: &Touch) -> Option<f64> {
        let (object, [vertex, ..]) = touch.pair.features()[usize::from(touch.yielding?)];
        Some(self.deforming(object)?.way(&self.world, vertex).norm_squared())
    }

    fn cover_run(&mut self) -> bool {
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
        let yielding =
            (0..2).find(|&side| self.deforming(pair.objects[usize::from(side)]).is_some());
        Some((
            Touch { pair, corners: [0; 4], distance, thickness, friction, spin, force, yielding },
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
        let (nodes, Group { touches, motions, lightness, moving, followers, fastest, .. }) =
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
        let mut add = |(object, vertex): (u32, u32), may_yield: bool| {
            let [from, to] = self.along.of(&self.world, object as usize);
            let (from, to) = (from[vertex as usize], to[vertex as usize]);
            moving.extend((may_yield || from != to).then_some(motions.len()));
            motions.push([from, (to - from) / dt]);
            motions.len() as u32 - 1
        };
        let is_firm =
            |object| self.world.object(object).is_obstacle() && self.deforming(object).is_none();
        for touch in &mut *touches {
            for (corner, owner) in owners(touch.pair).filter(|(_, it)| is_firm(it.0)) {
                touch.corners[corner] = add(owner, false);
            }
        }
        let rate = start.velocity(Point::Clock).x;
        for deforming in self.deforming.iter().filter(|_| !own.is_empty()) {
            let mut numbers = vec![None; self.world.object(deforming.object).vertices().len()];
            for touch in &mut *touches {
                for (corner, (object, vertex)) in
                    owners(touch.pair).filter(|(_, it)| it.0 == deforming.object)
                {
                    touch.corners[corner] = *numbers[vertex as usize].get_or_insert_with(|| {
                        let scripted = rate * deforming.way(&self.world, vertex);
                        followers.push(Follower { object, vertex, scripted, met: None });
                        add((object, vertex), true)
                    });
                }
            }
        }
        let speeds = motions[motions.len() - followers.len()..].iter().map(|it| it[1].norm());
        *fastest = speeds.fold(0.0, f64::max);
        lightness.resize(motions.len(), Vec3::zeros());
        group.nodes = own;
    }

    /// Whether the straight move between two `poses`, with what yielded in some `groups`, keeps every pair apart.
    pub(super) fn is_run_clear(&mut self, poses: [&Pose; 2], groups: &[&Group]) -> bool {
        self.along.set(&self.world, poses);
        for (follower, _, [position, _]) in groups.iter().flat_map(|group| group.strays()) {
            self.along.send(follower.object, follower.vertex, position);
        }
        self.cover_run()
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
    pub(super) fn carry_forces(&mut self, groups: &[&Group]) {
        self.duals = groups.par_iter().flat_map_iter(|group| group.duals()).collect();
        self.duals.par_sort_unstable_by_key(|dual| dual.pair);
        self.active.clear();
    }
}
