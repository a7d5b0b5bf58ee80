//! Obstacles yield where they would leave no room for the cloth between them.
//!
//! Before a step, a ray goes from each place at which a scripted obstacle would hit cloth, the way that the cloth would be pushed.
//! If it meets another obstacle, or another part of the same, each may advance only by its share of the room that the layers on the
//! ray leave. The vertices of the feature are held back to that. The next step aims at the script again, so the obstacle comes back
//! to it as soon as there is room.

use std::array::from_fn;
use std::sync::Arc;

use rayon::prelude::*;
use tautcloth_core::{DofVector, Nodes, Point, Vec3};

use crate::Contacts;
use crate::broad::{Forest, Move};
use crate::geometry::{Kind, Nearest, time_of_impact};
use crate::scene::{Feature, Mount, Object, Pair, Placement};

/// Cloth is pressed to this share of its thickness, where a barrier has 15 times its usual force, before an obstacle yields.
const PRESSED: f64 = 0.7;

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
    /// The names of the obstacle that yields, and of what it presses on and against.
    pub objects: Vec<String>,
    /// The end of the step, in s.
    pub time: f64,
    /// Where it yields most, in m.
    pub position: Vec3,
    /// How far it stays short of its place there, in m.
    pub depth: f64,
}

impl Pinch {
    #[doc(hidden)]
    pub fn new(objects: Vec<String>, time: f64, position: Vec3, depth: f64) -> Self {
        Self { objects, time, position, depth }
    }
}

/// A feature of an obstacle that holds cloth against another.
struct Grip {
    feature: Feature,
    /// The cloth and the obstacle behind it.
    others: [u32; 2],
    position: Vec3,
    /// The unit vector into the obstacle behind, and how far it may go that way in this step, in m.
    direction: Vec3,
    allowed: f64,
    /// How much further it is scripted to go, in m.
    excess: f64,
}

/// Where a ray meets a cell.
struct Hit {
    object: u32,
    distance: f64,
    /// The cell's normal toward the ray's origin, and its move over the step in m.
    normal: Vec3,
    way: Vec3,
}

impl Contacts {
    /// Shortens the paths of the obstacles where they would pinch the `nodes` by a `time`, if they yield. Returns the deepest
    /// pinch of each.
    pub fn make_room(&mut self, nodes: &Nodes, time: f64) -> Vec<Pinch> {
        let mut deepest: Vec<Grip> = Vec::new();
        self.is_gripping = false;
        let is_scripted = self.world.objects.iter().any(|object| object.mount == Mount::Scripted);
        for _ in (0..MOST_PASSES).filter(|_| is_scripted) {
            let mut grips = self.grips(nodes);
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
            self.hold_back(&grips);
            for grip in grips {
                if deepest.iter().all(|known| known.feature.0 != grip.feature.0) {
                    deepest.push(grip);
                }
            }
        }
        let pinch = |Grip { feature, others: [cloth, behind], position, excess, .. }| {
            let objects =
                [feature.0, cloth, behind].map(|at| self.world.object(at).name.to_string());
            Pinch { objects: objects.into(), time, position, depth: excess }
        };
        deepest.into_iter().map(pinch).collect()
    }

    /// Has the obstacles of some `names` go only a `share` of their way, or all obstacles if none of those moves. Returns the most
    /// that any vertex stays short, in m.
    pub fn shorten_paths(&mut self, names: &[String], share: f64) -> f64 {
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
        depth
    }

    /// Where the obstacles, on their present paths, press the `nodes` as those stand against other obstacles.
    fn grips(&mut self, nodes: &Nodes) -> Vec<Grip> {
        let (mut rewound, mut now) = (DofVector::zeros(nodes), Move::default());
        rewound[DofVector::index_of(nodes, Point::Clock)].x = -1.0;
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
            .filter_map(|pair| self.grip(pair, &forest, longest))
            .collect()
    }

    /// The grip of a `pair`, in a step in which no obstacle goes further than the `longest`.
    fn grip(&self, pair: &Pair, forest: &Forest, longest: f64) -> Option<Grip> {
        let (world, objects) = (&self.world, pair.objects.map(|at| self.world.object(at)));
        let pusher = (0..2)
            .find(|&side| objects[side].mount == Mount::Scripted && !objects[1 - side].is_solid)?;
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
            let left = (nearest.distance + hit.distance) * cosine
                - spacing.radii
                - (1.0 - time) * advance
                - counter;
            let share = match advance.max(0.0) + counter.max(0.0) {
                0.0 if world.object(hit.object).mount == Mount::Scripted => 0.5,
                0.0 => 1.0,
                both => advance.max(0.0) / both,
            };
            let (feature, excess) = (pair.features()[pusher], share * (PRESSED * needed - left));
            let grip = Grip {
                feature,
                others: [cloth, hit.object],
                position,
                direction: -hit.normal,
                allowed: advance - excess,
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
                    hits.push(Hit {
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

    fn hold_back(&mut self, grips: &[Grip]) {
        for (index, object) in self.world.objects.iter_mut().enumerate() {
            let mut own = grips.iter().filter(|grip| grip.feature.0 as usize == index).peekable();
            if own.peek().is_none() {
                continue;
            }
            let [from, mut to] = object.path.each_ref().map(|end| end.positions(&object.shape));
            for Grip { feature: (_, vertices), direction, allowed, .. } in own {
                for at in vertices.map(|vertex| vertex as usize) {
                    let excess = direction.dot(&(to[at] - from[at])) - allowed;
                    to[at] -= excess.max(0.0) * direction;
                }
            }
            object.path[1] = Placement::Vertices(Arc::from(to));
        }
    }
}
