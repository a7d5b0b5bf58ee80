//! A pair of features that press on each other or are about to, and what it remembers.

use tautcloth_core::{Nodes, Pose, Safeguard, Stage, Vec3};

use super::barrier::Barrier;
use super::friction::Friction;
use super::local::Mollifier;
use super::stencil::Stencil;
use super::stiffness::TOLERATED;
use crate::RESOLUTION;
use crate::geometry::{Kind, Nearest};
use crate::scene::{Pair, Spacing, World};

/// The mollifier of two edges acts once the square of the sine between them is below this, as in Li et al. 2020.
const NEARLY_PARALLEL: f64 = 1e-3;

/// Beyond this gap a force is only a prediction, and has no friction yet.
const RUBBING_GAP: f64 = 1.5;

/// What friction opposes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slip {
    Velocity,
    /// The move within an increment of statics.
    Displacement,
}

impl Slip {
    pub fn of(stage: &Stage) -> Self {
        if stage.provisional { Self::Displacement } else { Self::Velocity }
    }

    /// The slip at which friction reaches its limit.
    pub fn creep(self, world: &World) -> f64 {
        match self {
            Self::Velocity => world.rules.creep,
            Self::Displacement => RESOLUTION * world.rules.thickness,
        }
    }
}

/// All that a contact pair keeps from one iteration or step to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Duals {
    pub pair: Pair,
    /// The share of its thickness that it has. One that started too close regains the rest as it opens.
    pub share: f64,
    /// The barrier's force at one thickness, in N.
    pub barrier_stiffness: f64,
    /// What the last linear model predicted: the barrier's force in N, and friction over its limit.
    pub force: f64,
    pub drag: Vec3,
    /// The normal force that limits friction, in N.
    pub friction_load: f64,
    /// The drag at the start of the stage, which the pair keeps for as long as it does not slip.
    pub hold: Vec3,
}

impl Duals {
    pub const NUMBERS: usize = 15;

    pub fn barrier(&self, world: &World) -> Barrier {
        let Spacing { radii, thickness } = world.spacing(&self.pair);
        Barrier::new(Spacing { radii, thickness: self.share * thickness }, self.barrier_stiffness)
    }

    /// As much of the force as makes friction, in N, where the largest load from `outside` is this.
    ///
    /// Coulomb's law lets a flat wedge lock under any force, and the step then has no solution. So a force far beyond any load
    /// makes no more friction, and the wedge slips out.
    pub fn capped_force(&self, outside: f64, pose: &Pose) -> f64 {
        let cap = TOLERATED * TOLERATED * self.barrier_stiffness.max(outside);
        if self.force > cap && pose.fire(Safeguard::FrictionCap) { cap } else { self.force }
    }

    /// Takes on a `share` of what is predicted.
    pub fn approach(&mut self, goal: &Self, share: f64) {
        self.force += share * (goal.force - self.force);
        self.drag += share * (goal.drag - self.drag);
    }

    /// The numbers in a checkpoint, of which the last is spare.
    pub fn save(&self) -> [f64; Self::NUMBERS] {
        let Self { pair, share, barrier_stiffness, force, drag, friction_load, .. } = *self;
        let ([a, b], [p, q, r, s]) = (pair.objects.map(f64::from), pair.vertices.map(f64::from));
        let (kind, [x, y, z]) = (f64::from(pair.kind as u8), drag.into());
        [a, b, p, q, r, s, kind, share, barrier_stiffness, force, x, y, z, friction_load, 0.0]
    }

    pub fn restore(numbers: &[f64; Self::NUMBERS]) -> Option<Self> {
        let [a, b, p, q, r, s, kind, share, barrier_stiffness, force, x, y, z, friction_load, _] =
            *numbers;
        let (objects, vertices) = ([a as u32, b as u32], [p, q, r, s].map(|vertex| vertex as u32));
        let pair = Pair { objects, vertices, kind: *Kind::ALL.get(kind as usize)? };
        Some(Self {
            pair,
            share,
            barrier_stiffness,
            force,
            drag: Vec3::new(x, y, z),
            friction_load,
            hold: Vec3::new(x, y, z),
        })
    }
}

/// The dual variables of a pair, and what follows from them at the pose where the pair was listed.
#[derive(Clone, Debug)]
pub(super) struct ContactPair {
    pub dual: Duals,
    pub barrier: Barrier,
    /// The limit of its [`Mollifier`].
    pub parallel: f64,
    pub friction: Friction,
    pub stencil: Stencil,
    /// Midway between the surfaces, in m.
    pub place: Vec3,
    pub distance: f64,
    pub mollifier: f64,
}

impl ContactPair {
    pub fn new(world: &World, mut dual: Duals, measure: Slip, pose: &Pose) -> Self {
        let (pair, barrier) = (&dual.pair, dual.barrier(world));
        let (x, parallel) = (world.corners(pair, pose), parallel_limit(world, pair));
        let nearest @ Nearest { distance, normal, .. } = Nearest::of(pair.kind, &x);
        let [near, far] = pair.objects.map(|object| world.object(object).shape.radius);
        let [first, _] = pair.kind.sides();
        let on_first: Vec3 = first.map(|corner| nearest.weights[corner] * x[corner]).sum();
        let place = on_first - 0.5 * (distance + near - far) * normal;

        let creep = measure.creep(world);
        let Mollifier(mollifier, ..) = Mollifier::of(&x, parallel);
        let rubs = barrier.gap(distance) < RUBBING_GAP;
        let limit =
            if rubs { world.friction(pair.objects) * mollifier * dual.friction_load } else { 0.0 };
        // Two bodies rub at one place, which keeps their angular momentum. On an obstacle a ball rubs at its own surface, so that
        // it rolls by its own radius.
        let rubbed = match pair.objects.map(|object| world.object(object).is_obstacle()) {
            [false, true] if near > 0.0 => on_first - near * normal,
            [true, false] if far > 0.0 => on_first - (distance - far) * normal,
            _ => place,
        };
        let (friction, stencil) =
            (Friction { limit, normal, creep }, Stencil::new(world, pair, &nearest, rubbed, pose));
        dual.drag = friction.slip(dual.drag);
        Self { dual, barrier, parallel, friction, stencil, place, distance, mollifier }
    }

    pub fn gap(&self) -> f64 {
        self.barrier.gap(self.distance)
    }

    /// This contact pair with the friction that it had `before`, or with none if it had none or has come away.
    pub fn with_friction_of(self, before: Option<&Self>, drag: Vec3) -> Self {
        match before.filter(|before| before.friction.limit > 0.0 && self.gap() < RUBBING_GAP) {
            Some(Self { dual, friction, stencil, .. }) => Self {
                dual: Duals { friction_load: dual.friction_load, drag, ..self.dual },
                friction: *friction,
                stencil: stencil.clone(),
                ..self
            },
            None => Self {
                dual: Duals { friction_load: 0.0, ..self.dual },
                friction: Friction { limit: 0.0, ..self.friction },
                ..self
            },
        }
    }

    /// The force along the normal and that of friction, on the first feature, as they were predicted, in N.
    pub fn forces(&self) -> (f64, Vec3) {
        (self.mollifier * self.dual.force, -self.friction.limit * self.dual.drag)
    }
}

/// The sum of the forces of some `active` pairs on each node, in N.
pub(super) fn sum_on_nodes<'a>(
    active: impl Iterator<Item = &'a ContactPair>,
    nodes: &Nodes,
) -> Vec<Vec3> {
    let mut sums = vec![Vec3::zeros(); nodes.len()];
    for contact in active {
        let (pressing, friction) = contact.forces();
        let force = pressing * contact.friction.normal + friction;
        for (&point, share) in contact.stencil.points().iter().zip(contact.stencil.rubbing) {
            nodes.weights(point).for_each(|(node, weight)| sums[node] += weight * share * force);
        }
    }
    sums
}

pub(super) fn parallel_limit(world: &World, pair: &Pair) -> f64 {
    if pair.kind != Kind::Edges {
        return 0.0;
    }
    let x = world.rest_corners(pair);
    NEARLY_PARALLEL * (x[1] - x[0]).norm_squared() * (x[3] - x[2]).norm_squared()
}
