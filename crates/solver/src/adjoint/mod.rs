//! The derivative of a loss by the parameters of a run, by the discrete adjoint method (Huang et al. 2024).
//!
//! The unknowns are the displacements `u` of all stages, and each stage has solved `R(u, θ) = 0` for its own. The multipliers `λ`
//! that make `loss + Σ λ · R` stationary in every `u` follow from one linear solve a stage, the last first. The derivative of the
//! loss by `θ` is then that of this Lagrangian at fixed `u`, which takes no solve.

mod differences;
mod gmres;
mod jacobian;
mod journal;
mod pass;

use std::collections::BTreeMap;

use tautcloth_core::{DofVector, Input, Nodes, Vec3};

use crate::integrator::{combine, over_masses};
use crate::plan::Plan;
use crate::{Error, Settings};
use jacobian::{Derivatives, Jacobian};
pub use journal::Journal;
pub(crate) use journal::{Role, Taken};
pub use pass::{Pass, Snapshot, Task};

/// The derivatives of the loss by the state between two steps.
pub struct Adjoint {
    /// By the position of each node, along its fixed axes too, in 1/m times the unit of the loss.
    pub positions: DofVector,
    /// By the velocity of each node, in s/m times that unit.
    pub velocities: DofVector,
    /// By what the next step reads of the last one's [history](crate::integrator::History).
    last: Motion,
    /// By the [hold](tautcloth_core::Settled) of each pair of contact.
    holds: BTreeMap<[u32; 7], Vec3>,
    settings: Settings,
    plan: Option<Plan>,
}

/// The derivatives by where a step or a stage ends. For a history, the velocity is its kick.
struct Motion {
    displacement: DofVector,
    velocity: DofVector,
    acceleration: DofVector,
}

/// The derivatives by the coefficients of an [implicit stage](crate::integrator::Implicit).
struct Coefficients {
    origin: DofVector,
    velocity: DofVector,
    earlier: DofVector,
}

impl Motion {
    fn zeros(nodes: &Nodes) -> Self {
        let [displacement, velocity, acceleration] = [(); 3].map(|()| DofVector::zeros(nodes));
        Self { displacement, velocity, acceleration }
    }
}

impl Adjoint {
    /// That of a loss which is zero, for a run of some `nodes` under these `settings`.
    pub fn new(nodes: &Nodes, settings: &Settings) -> Self {
        Self {
            positions: DofVector::zeros(nodes),
            velocities: DofVector::zeros(nodes),
            last: Motion::zeros(nodes),
            holds: BTreeMap::new(),
            settings: settings.clone(),
            plan: None,
        }
    }

    /// Goes back through the `stages` of some whole steps, and returns their multipliers in the same order.
    pub fn take_back(&mut self, mut stages: Vec<Snapshot>) -> Result<Vec<DofVector>, Error> {
        let mut multipliers = Vec::new();
        while let Some(last) = stages.pop() {
            self.step_back(&last, &mut stages, &mut multipliers)?;
        }
        multipliers.reverse();
        Ok(multipliers)
    }

    /// The transpose of one step of `integrator::implicit`, which has this `last` stage and takes its others from the `earlier` ones.
    fn step_back(
        &mut self,
        last: &Snapshot,
        earlier: &mut Vec<Snapshot>,
        found: &mut Vec<DofVector>,
    ) -> Result<(), Error> {
        let nodes = &last.nodes;
        let history = std::mem::replace(&mut self.last, Motion::zeros(nodes));
        let mut end = Motion {
            displacement: free(
                nodes,
                &combine([(1.0, &self.positions), (1.0, &history.displacement)]),
            ),
            velocity: free(nodes, &combine([(1.0, &self.velocities), (1.0, &history.velocity)])),
            acceleration: free(nodes, &history.acceleration),
        };
        let mut velocities = combine([(-1.0, &history.velocity)]);
        if last.role == Role::Midpoint {
            velocities.axpby(1.0, -1.0, &end.velocity);
            end.displacement
                .iter_mut()
                .chain(end.velocity.iter_mut())
                .for_each(|part| *part *= 2.0);
        }
        let stage = self.stage_back(last, end, found)?;
        velocities.axpby(1.0, 1.0, &stage.velocity);
        if let Role::Bdf2 { carry } = last.role {
            self.last.velocity = combine([(carry, &stage.velocity)]);
            self.last.displacement = combine([(carry, &stage.origin), (-1.0, &stage.earlier)]);
        } else if let Role::Closing { reach } = last.role
            && let Some(first) = earlier.pop()
        {
            let middle = Motion {
                displacement: free(
                    nodes,
                    &combine([(reach, &stage.origin), (1.0, &stage.earlier)]),
                ),
                velocity: combine([(reach, &stage.velocity)]),
                ..Motion::zeros(nodes)
            };
            let (h, opening) =
                (first.context.rate.recip(), self.stage_back(&first, middle, found)?);
            velocities = combine([
                (1.0, &velocities),
                (-reach, &stage.velocity),
                (h, &opening.origin),
                (1.0, &opening.velocity),
            ]);
            self.last.displacement = combine([(-1.0, &opening.earlier)]);
            let acceleration = combine([(h, &opening.velocity)]);
            match earlier.pop_if(|it| matches!(it.role, Role::Start | Role::Probe)) {
                Some(start) => {
                    velocities.axpby(1.0, 1.0, &self.start_back(&start, acceleration, found)?)
                }
                None => self.last.acceleration = acceleration,
            }
        }
        self.velocities = free(nodes, &velocities);
        Ok(())
    }

    /// Takes the derivative by a first `acceleration` back to the positions, and returns that by the velocities.
    fn start_back(
        &mut self,
        start: &Snapshot,
        acceleration: DofVector,
        found: &mut Vec<DofVector>,
    ) -> Result<DofVector, Error> {
        if start.role == Role::Probe {
            let end = Motion { acceleration, ..Motion::zeros(&start.nodes) };
            return Ok(self.stage_back(start, end, found)?.velocity);
        }
        let multipliers = combine([(-1.0, &over_masses(&start.nodes, &acceleration))]);
        let mut jacobian = Jacobian::new(start, &mut self.plan, &self.settings)?;
        let by = jacobian.pull_back(&multipliers);
        self.positions.axpby(1.0, 1.0, &by[Input::Start]);
        found.push(multipliers);
        Ok(by[Input::Velocity].clone())
    }

    /// The transpose of `v = (u - x̂) / h` and `a = (v - v̂) / h`, with `u` the solution of a `stage`.
    fn stage_back(
        &mut self,
        stage: &Snapshot,
        end: Motion,
        found: &mut Vec<DofVector>,
    ) -> Result<Coefficients, Error> {
        let (nodes, rate) = (&stage.nodes, stage.context.rate);
        let velocity = combine([(1.0, &end.velocity), (rate, &end.acceleration)]);
        // A probe is taken back, so it leaves no holds.
        let later = if stage.role == Role::Probe {
            BTreeMap::new()
        } else {
            std::mem::take(&mut self.holds)
        };
        let pairs = Vec::from_iter(
            stage
                .contact
                .iter()
                .flat_map(|it| (0..it.element_count(nodes)).map(move |pair| (it, pair))),
        );
        let holds = Vec::from_iter(
            pairs.iter().map(|(it, pair)| later.get(&it.key(*pair)).copied().unwrap_or_default()),
        );
        let held = Derivatives::of_holds(stage, &holds);
        let load = combine([
            (-1.0, &end.displacement),
            (-rate, &velocity),
            (-1.0, &held[Input::Displacement]),
        ]);
        let mut jacobian = Jacobian::new(stage, &mut self.plan, &self.settings)?;
        let load = jacobian.borne(load);
        let multipliers = jacobian.solve_transposed(&load)?;
        let (by, pose) = (jacobian.pull_back(&multipliers), stage.context.pose(nodes));
        for ((contact, pair), &weights) in pairs.into_iter().zip(&holds) {
            let slope =
                contact.by_hold(pair, [&pose, &pose.with_displacement(&multipliers)], weights);
            *self.holds.entry(contact.key(pair)).or_default() += slope;
        }

        // Stiff elements magnify what is left of the solve, and alike by the start and by the displacement.
        let error = free(nodes, &combine([(1.0, &by[Input::Displacement]), (-1.0, &load)]));
        let pull =
            DofVector::from_fn(nodes, |node| stage.inertia.stiffness[node] * multipliers[node]);
        let momenta = DofVector::from_fn(nodes, |node| nodes.masses()[node] * multipliers[node]);
        self.positions = combine([
            (1.0, &self.positions),
            (1.0, &by[Input::Start]),
            (1.0, &held[Input::Start]),
            (-1.0, &error),
            (-1.0, &pull),
        ]);
        found.push(multipliers.iter().copied().chain(holds).collect());
        Ok(Coefficients {
            origin: free(
                nodes,
                &combine([
                    (-rate, &velocity),
                    (-1.0, &pull),
                    (-rate, &by[Input::Velocity]),
                    (-rate, &held[Input::Velocity]),
                ]),
            ),
            velocity: combine([(-rate, &end.acceleration), (-rate, &momenta)]),
            earlier: by[Input::Earlier].clone(),
        })
    }
}

/// The part of a `vector` along the free axes of the `nodes`.
fn free(nodes: &Nodes, vector: &[Vec3]) -> DofVector {
    DofVector::from_fn(nodes, |node| nodes.free_part(node, vector[node]))
}
