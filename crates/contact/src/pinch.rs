//! Obstacles yield where they would leave no room for the cloth between them.
//!
//! Before a step, a ray goes from each place at which a scripted obstacle would hit cloth, the way that the cloth would be pushed.
//! If it meets another obstacle, or another part of the same, each may advance only by its share of the room that the layers on the
//! ray leave. The vertices of the feature are held back to that. The next step aims at the script again, so the obstacle comes back
//! to it as soon as there is room. In explicit steps, an obstacle that deforms yields by [another rule](Deforming).

use std::array::from_fn;
use std::sync::Arc;

use nalgebra::Rotation3;
use rayon::prelude::*;
use tautcloth_core::{DofVector, Nodes, Point, Vec3};

use crate::Contacts;
use crate::broad::{Forest, Move};
use crate::force::Deforming;
use crate::geometry::{Kind, Nearest, time_of_impact};
use crate::scene::{Feature, Mount, Object, Pair, Placement};

/// Cloth is pressed to this share of its thickness, where a barrier has 15 times its usual force, before an obstacle yields.
pub(crate) const PRESSED: f64 = 0.7;

/// Cloth slides out from between surfaces whose normals oppose with a cosine less than this.
const OPPOSED: f64 = 0.7;

/// A ray is long enough for so many layers of cloth.
const MOST_LAYERS: f64 = 16.0;

/// An obstacle that is held back goes another way, on which it may pinch anew.
const MOST_PASSES: usize = 4;

/// A place where an obstacle has yielded, since it would have left no room for what it presses on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pinch {
    /// The names of the obstacle that yields, of what it presses on, and of what lies behind that if it is known.
    pub objects: Vec<String>,
    /// The end of the step, in s.
    pub time: f64,
    /// Where it yields most, in m.
    pub position: Vec3,
    /// How far it stays short of its place there, in m.
    pub depth: f64,
}

impl Pinch {
    pub(crate) fn new(objects: Vec<String>, time: f64, position: Vec3, depth: f64) -> Self {
        Self { objects, time, position, depth }
    }
}

/// A feature of an obstacle that holds cloth against another.
struct Grip {
    feature: Feature,
    /// The cloth and the obstacle behind it.
    others: [u32; 2],
    position: Vec3,
    /// The unit vector into the obstacle behind, at the end of the step.
    direction: Vec3,
    /// How much too far that way it is scripted to go, in m.
    excess: f64,
}

/// Where a ray meets a cell.
struct Hit {
    object: u32,
    distance: f64,
    /// The cell's normal toward the ray's origin, and its move over the step in m.
    normal: Vec3,
    way: Vec3,
    /// That normal at the end of the step.
    last_normal: Vec3,
}

impl Contacts {
    /// Shortens the paths of the obstacles where they would pinch the `nodes`, if they yield. If the step `may_be_explicit`,
    /// those that deform are left until they do.
    pub fn make_room(&mut self, nodes: &Nodes, may_be_explicit: bool) {
        (self.is_gripping, self.pinches) = (false, Vec::new());
        self.deforming = if may_be_explicit { Deforming::all(&self.world) } else { Vec::new() };
        self.make_room_for(false, nodes, 1.0);
    }

    /// The deepest pinch of each obstacle in a step that ended at a `time`.
    pub fn pinches(&self, time: f64) -> Vec<Pinch> {
        let beforehand = self.pinches.iter().map(|it| Pinch { time, ..it.clone() });
        beforehand
            .chain(self.deforming.iter().filter_map(|it| it.pinch(&self.world, time)))
            .collect()
    }

    /// Notes that an obstacle among some `objects` has been given a path that ends this `depth` (m) off its own, at a `position`.
    pub fn add_pinch(&mut self, objects: &[String], position: Vec3, depth: f64) {
        self.pinches
            .extend((depth > 0.0).then(|| Pinch::new(objects.into(), 0.0, position, depth)));
    }

    /// Makes room for the obstacles that are `deforming`, or else for the others, in the share of the step that is `left`.
    pub(crate) fn make_room_for(&mut self, deforming: bool, nodes: &Nodes, left: f64) {
        let mut deepest: Vec<Grip> = Vec::new();
        let pushes = |(index, object): (u32, &Object)| {
            object.mount == Mount::Scripted
                && self.deforming.iter().any(|it| it.object == index) == deforming
        };
        let pushers = Vec::from_iter((0..).zip(&self.world.objects).map(pushes));
        for _ in (0..MOST_PASSES).filter(|_| pushers.contains(&true)) {
            let mut grips = self.grips(nodes, &pushers, left);
            self.is_gripping |= !grips.is_empty();
            grips.retain(|grip| {
                self.world.yields()
                    && grip.excess
                        > crate::NEGLIGIBLE * self.world.spacing_of(grip.others).thickness
            });
            if grips.is_empty() {
                break;
            }
            grips.sort_by(|a, b| b.excess.total_cmp(&a.excess));
            self.hold_back(&grips, left);
            for grip in grips {
                if deepest.iter().all(|known| known.feature.0 != grip.feature.0) {
                    deepest.push(grip);
                }
            }
        }
        let pinch = |Grip { feature, others: [cloth, behind], position, excess, .. }| {
            let objects =
                [feature.0, cloth, behind].map(|at| self.world.object(at).name.to_string());
            Pinch { objects: objects.into(), time: 0.0, position, depth: excess }
        };
        self.pinches.extend(deepest.into_iter().map(pinch));
    }

    /// After a step of the `nodes` has failed at a `position`, has the obstacles of some `names` go only a `share` of their way, or
    /// all obstacles if none of those moves. Returns whether that changes anything.
    pub fn shorten_paths(
        &mut self,
        nodes: &Nodes,
        (names, position): (&[String], Vec3),
        share: f64,
    ) -> bool {
        if !self.deforming.is_empty() {
            for Deforming { object, script, .. } in std::mem::take(&mut self.deforming) {
                self.set_path(object as usize, script);
            }
            self.make_room(nodes, false);
        }
        let moves = |object: &Object| object.path[0] != object.path[1];
        let is_named = |object: &Object| names.iter().any(|name| **name == *object.name);
        let (is_any_named, mut depth) =
            (self.world.objects.iter().any(|it| moves(it) && is_named(it)), 0.0_f64);
        for object in
            self.world.objects.iter_mut().filter(|it| moves(it) && (is_named(it) || !is_any_named))
        {
            let [from, to] = object.path.each_ref().map(|end| end.positions(&object.shape));
            depth = from
                .iter()
                .zip(&to)
                .map(|(from, to)| (1.0 - share) * (to - from).norm())
                .fold(depth, f64::max);
            object.path[1] = Placement::Vertices(
                from.iter().zip(&to).map(|(from, to)| from + share * (to - from)).collect(),
            );
        }
        self.add_pinch(names, position, depth);
        depth > 0.0
    }

    /// Where the `pushers` among the objects, on what is `left` of their paths, press the `nodes` as those stand against obstacles.
    fn grips(&mut self, nodes: &Nodes, pushers: &[bool], left: f64) -> Vec<Grip> {
        let (mut rewound, mut now) = (DofVector::zeros(nodes), Move::default());
        rewound[DofVector::index_of(nodes, Point::Clock)].x = -left;
        nodes.at_present(|end| {
            let start = end.with_displacement(&rewound);
            self.along.set(&self.world, [&start, end]);
            now.set(&self.world, [&start, &start]);
        });
        let mut along = self.along.clone();
        self.broad.reset();
        along.is_finite().then(|| self.broad.cover(&self.world, &self.excused, &mut along));
        let (forest, longest) = (self.broad.forest_at(&self.world, &now), self.along.longest());
        self.broad
            .candidates
            .par_iter()
            .filter_map(|pair| self.grip(pair, pushers, &forest, longest))
            .collect()
    }

    /// The grip of a `pair`, in a step in which no obstacle goes further than the `longest`.
    fn grip(&self, pair: &Pair, pushers: &[bool], forest: &Forest, longest: f64) -> Option<Grip> {
        let (world, objects) = (&self.world, pair.objects.map(|at| self.world.object(at)));
        let pusher = (0..2)
            .find(|&side| pushers[pair.objects[side] as usize] && !objects[1 - side].is_solid)?;
        let ([from, to], spacing) = (self.along.corners(world, pair), world.spacing(pair));
        let time = time_of_impact(
            pair.kind,
            [&from, &to],
            spacing.radii + spacing.thickness,
            0.01 * spacing.thickness,
        );
        (time < 1.0).then_some(())?;
        let nearest =
            Nearest::of(pair.kind, &from_fn(|corner| from[corner].lerp(&to[corner], time)));
        let point = |side: usize, x: &[Vec3; 4]| -> Vec3 {
            pair.kind.sides()[side]
                .clone()
                .map(|corner| [1.0, -1.0][side] * nearest.weights[corner] * x[corner])
                .sum()
        };
        let (direction, position, cloth) = (
            [-1.0, 1.0][pusher] * nearest.normal,
            point(1 - pusher, &from),
            pair.objects[1 - pusher],
        );
        let way = point(pusher, &to) - point(pusher, &from);

        let length =
            2.0 * longest + MOST_LAYERS * world.thickness(objects[1 - pusher]) + spacing.radii;
        let (mut needed, mut last) = (spacing.thickness, (cloth, 0.0));
        for hit in self.hits(forest, cloth, [position, position + length * direction]) {
            let (between, cosine) =
                (world.spacing_of([last.0, hit.object]).thickness, -hit.normal.dot(&direction));
            if !world.object(hit.object).is_solid {
                // The ray meets its own cell, and both cells of an edge.
                if hit.distance - last.1 > 0.25 * between {
                    (needed, last) = (needed + between, (hit.object, hit.distance));
                }
                continue;
            }
            (world.object(hit.object).is_obstacle() && cosine > OPPOSED).then_some(())?;
            // Heights are measured from the surface behind, to the lowest point of a pusher that is round.
            let (needed, advance, counter) =
                (needed + between, -hit.normal.dot(&way), hit.normal.dot(&hit.way));
            let apart = way - hit.way - (nearest.distance + hit.distance) * direction - time * way;
            let left = hit.last_normal.dot(&apart) - spacing.radii;
            // Two that carry the cloth along yield alike, or each would yield in full wherever it happens to lead.
            let carries =
                hit.distance < needed && pushers[hit.object as usize] && hit.way != Vec3::zeros();
            let share = match advance.max(0.0) + counter.max(0.0) {
                _ if carries => 0.5,
                0.0 if world.object(hit.object).mount == Mount::Scripted => 0.5,
                0.0 => 1.0,
                both => advance.max(0.0) / both,
            };
            let (feature, excess) = (pair.features()[pusher], share * (PRESSED * needed - left));
            let grip = Grip {
                feature,
                others: [cloth, hit.object],
                position,
                direction: -hit.last_normal,
                excess,
            };
            return (left < needed).then_some(grip);
        }
        None
    }

    /// Where the segment between two `ends` meets what collides with a `cloth`, from the first end on. A point of the cloth has
    /// the radius of that.
    fn hits(&self, forest: &Forest, cloth: u32, ends: [Vec3; 2]) -> Vec<Hit> {
        let (world, mut hits) = (&self.world, Vec::new());
        for (object, shape) in (0..)
            .zip(world.objects.iter().map(|it| &it.shape))
            .filter(|it| world.collide([cloth, it.0]))
        {
            let (spacing, [now, then]) =
                (world.spacing_of([cloth, object]), self.along.of(world, object as usize));
            let plane = shape.cells.first().filter(|_| shape.is_plane).map(|&cell| (0, cell));
            let near = forest.near(object, ends, spacing.radii).filter(|_| !shape.is_plane);
            for (_, cell) in plane.into_iter().chain(near) {
                let kind = if shape.is_plane {
                    Kind::PointPlane
                } else {
                    Pair::vertex_and_cell([cloth, object], 0, cell).kind
                };
                let ([a, b, c], slack) =
                    (cell.corners.map(|at| now[at as usize]), 0.01 * spacing.thickness);
                let time = time_of_impact(
                    kind,
                    [&[ends[0], a, b, c], &[ends[1], a, b, c]],
                    spacing.radii + slack,
                    slack,
                );
                let Nearest { distance, normal, weights, .. } =
                    Nearest::of(kind, &[ends[0].lerp(&ends[1], time), a, b, c]);
                if distance <= spacing.radii + 3.0 * slack {
                    let ways = cell
                        .corners
                        .into_iter()
                        .zip(&weights[1..])
                        .map(|(at, &weight)| weight * (now[at as usize] - then[at as usize]));
                    let across = |at: &[Vec3]| {
                        let [a, b, c] = cell.corners.map(|corner| at[corner as usize]);
                        (b - a).cross(&(c - a))
                    };
                    let turn = Rotation3::rotation_between(&across(now), &across(then));
                    hits.push(Hit {
                        last_normal: turn.unwrap_or_default() * normal,
                        object,
                        distance: time * (ends[1] - ends[0]).norm() + distance - spacing.radii,
                        normal,
                        way: ways.sum(),
                    });
                }
            }
        }
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    fn hold_back(&mut self, grips: &[Grip], left: f64) {
        for (index, object) in self.world.objects.iter_mut().enumerate() {
            let mut own = grips.iter().filter(|grip| grip.feature.0 as usize == index).peekable();
            if own.peek().is_none() {
                continue;
            }
            let [mut from, mut to] = object.path.each_ref().map(|end| end.positions(&object.shape));
            let scripted = to.clone();
            for Grip { feature: (_, vertices), direction, excess, .. } in own {
                for at in vertices.map(|vertex| vertex as usize) {
                    let excess = (excess - direction.dot(&(scripted[at] - to[at]))).max(0.0);
                    // The vertex stays where it is now.
                    to[at] -= excess * direction;
                    from[at] += (1.0 - left) / left * excess * direction;
                }
            }
            object.path[1] = Placement::Vertices(Arc::from(to));
            if left < 1.0 {
                object.path[0] = Placement::Vertices(Arc::from(from));
            }
        }
    }
}
