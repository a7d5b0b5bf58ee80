//! The implicit integrators. Each stage of each is `x = x̂ + h v`, `v = v̂ + h a(x, v)`, which is the minimum of
//! `|x - x̂ - h v̂|²_M / (2 h²) + U(x)`. They differ only in `h`, `x̂` and `v̂`.

use std::f64::consts::SQRT_2;

use tautcloth_core::{DofVector, Nodes, Rigidity, Safeguard, Sets, StageContext, StrainRate};

use super::explicit::{forces_of, over_masses};
use super::{Accuracy, History, Motion, Step, balance, combine, is_path_clear, is_within_limits};
use crate::adjoint::Role;
use crate::stage::{self, Inertia, Problem, Tolerance};
use crate::transaction::{Setback, Transaction};
use crate::{Error, Settings};

/// The share of their kinetic energy that an impact may return to the objects in it, in a stage too long to resolve it. More
/// would be seen as a bounce that gains height.
const MOST_REBOUND: f64 = 0.1;

/// The share of its size by which inertia may carry an object into another within a stage. Where steps are chosen for accuracy,
/// it is the square of that.
const DEEPEST: f64 = 0.25;

/// The coefficients of one stage.
pub(crate) struct Implicit {
    role: Role,
    h: f64,
    /// `x̂`, from the start of the step.
    origin: DofVector,
    /// `v̂`.
    velocity: DofVector,
    strain_rate: StrainRate,
    rigidity: Rigidity,
}

impl Implicit {
    pub fn backward_euler(nodes: &Nodes, step: &Step) -> Self {
        Self {
            strain_rate: StrainRate::SinceStart,
            ..Self::new(
                Role::BackwardEuler,
                step.dt,
                DofVector::zeros(nodes),
                step.velocity.clone(),
            )
        }
    }

    fn new(role: Role, h: f64, origin: DofVector, velocity: DofVector) -> Self {
        Self {
            role,
            h,
            origin,
            velocity,
            strain_rate: StrainRate::Lagged,
            rigidity: Rigidity::AtStage,
        }
    }

    /// The problem of this stage, at a `fraction` of a `step`.
    pub fn problem(
        &self,
        nodes: &Nodes,
        settings: &Settings,
        step: &Step,
        fraction: f64,
    ) -> Problem {
        let (&Self { h, rigidity, .. }, strain_rate) = (self, self.strain_rate.clone());
        let context = step.moved(
            nodes,
            fraction,
            [&DofVector::zeros(nodes), &combine([(-1.0 / h, &self.origin)])],
        );
        let stiffness = nodes.masses().iter().map(|mass| mass / (h * h)).collect();
        Problem {
            role: self.role,
            stage: step.stage(fraction),
            constraint_stage: step.stage(if rigidity == Rigidity::AtDouble {
                1.0
            } else {
                fraction
            }),
            context: StageContext { rate: 1.0 / h, strain_rate, rigidity, ..context },
            inertia: Inertia {
                aim: combine([(1.0, &self.origin), (h, &self.velocity)]),
                ..Inertia::new(nodes, stiffness)
            },
            tolerance: Tolerance::of_step(settings, h),
            deepest: None,
            may_be_shortened: step.may_be_shortened,
        }
    }

    /// Solves this stage at a `fraction` of a `step`, from the fraction and displacement of the stage `before`, or from the start.
    fn solve(
        &self,
        transaction: &mut Transaction,
        step: &Step,
        fraction: f64,
        before: Option<(f64, DofVector)>,
    ) -> Result<Motion, Setback> {
        let mut problem =
            self.problem(&transaction.state.nodes, transaction.settings, step, fraction);
        // An adjoint takes each residual for zero.
        problem.tolerance.has_adjoint =
            transaction.pass.is_some() && self.rigidity == Rigidity::AtStage;
        problem.tolerance.accuracy = (transaction.is_auto() && transaction.pass.is_none())
            .then(|| Accuracy::of(transaction))
            .transpose()?;
        problem.deepest = step.may_be_shortened.then_some(if transaction.is_auto() {
            DEEPEST * DEEPEST
        } else {
            DEEPEST
        });
        let (reached, mut displacement) =
            before.unwrap_or_else(|| (0.0, DofVector::zeros(&transaction.state.nodes)));
        if transaction.contact.is_some() {
            step.rewind_supports(fraction - reached, &mut displacement);
        }
        stage::solve(transaction, problem, &mut displacement)?;
        Ok(self.motion(displacement))
    }

    /// [`solve`](Self::solve), with no answer if the solution has an impact that rebounds.
    fn solve_unless_it_rebounds(
        &self,
        transaction: &mut Transaction,
        step: &Step,
        fraction: f64,
        before: Option<(f64, DofVector)>,
    ) -> Result<Option<Motion>, Setback> {
        let motion = self.solve(transaction, step, fraction, before)?;
        Ok((!rebounds(
            transaction,
            step,
            fraction,
            [&motion.displacement, &motion.velocity],
            self.h,
        )?)
        .then_some(motion))
    }

    fn motion(&self, displacement: DofVector) -> Motion {
        let mut velocity = combine([(1.0, &displacement), (-1.0, &self.origin)]);
        velocity.iter_mut().for_each(|velocity| *velocity /= self.h);
        let acceleration = combine([(1.0 / self.h, &velocity), (-1.0 / self.h, &self.velocity)]);
        Motion { displacement, velocity, acceleration: Some(acceleration), error: None }
    }
}

pub(super) fn backward_euler(
    transaction: &mut Transaction,
    step: &Step,
) -> Result<Motion, Setback> {
    Implicit::backward_euler(&transaction.state.nodes, step).solve(transaction, step, 1.0, None)
}

/// The parabola through the last two states and the new one. It is unstable if steps keep growing by more than `1 + √2`, so a
/// step that more than doubles starts anew.
pub(super) fn bdf2(transaction: &mut Transaction, step: &Step) -> Result<Motion, Setback> {
    let last = step.last.as_ref().and_then(|last| last.if_unbroken(&transaction.state.nodes));
    let Some(last) = last.filter(|last| step.dt <= 2.0 * last.dt) else {
        return backward_euler(transaction, step);
    };
    let ratio = step.dt / last.dt;
    let carry = ratio * ratio / (1.0 + 2.0 * ratio);
    let nodes = &transaction.state.nodes;
    let (origin, still) = (
        DofVector::from_fn(nodes, |node| carry * nodes.free_part(node, last.displacement[node])),
        DofVector::zeros(nodes),
    );
    let (h, velocity) = (
        step.dt * (1.0 + ratio) / (1.0 + 2.0 * ratio),
        combine([(1.0, &step.velocity), (carry, &last.kick)]),
    );
    let stage = Implicit {
        strain_rate: since_last(step, 1.0, &still, Some(&last)),
        ..Implicit::new(Role::Bdf2 { carry }, h, origin, velocity)
    };
    or_backward_euler(transaction, step, |transaction| {
        // The last change of velocity may be that of an impact which is over.
        if rebounds(transaction, step, 0.0, [&still, &stage.velocity], h)? {
            return Ok(None);
        }
        stage.solve_unless_it_rebounds(transaction, step, 1.0, None)
    })
}

/// The rate of a strain at a `fraction` of a `step`, from its start and that of the `last` step, if the difference is stable.
fn since_last(step: &Step, fraction: f64, still: &DofVector, last: Option<&History>) -> StrainRate {
    let last = last.filter(|last| fraction * step.dt <= 2.0 * last.dt);
    let before = last.map(|last| (-last.dt / step.dt, combine([(-1.0, &last.displacement)])));
    step.differences(fraction, [(0.0, still.clone())].into_iter().chain(before).collect())
}

/// Half a backward Euler step, and as far again. No line search tests that second half, so where it would pass a limit, TR-BDF2
/// takes the step instead.
pub(super) fn midpoint(transaction: &mut Transaction, step: &Step) -> Result<Motion, Setback> {
    let half = Implicit::new(
        Role::Midpoint,
        0.5 * step.dt,
        DofVector::zeros(&transaction.state.nodes),
        step.velocity.clone(),
    );
    let middle =
        Implicit { rigidity: Rigidity::AtDouble, ..half }.solve(transaction, step, 0.5, None)?;
    let displacement = combine([(2.0, &middle.displacement)]);
    let velocity = combine([(2.0, &middle.velocity), (-1.0, &step.velocity)]);
    let end = step.moved(&transaction.state.nodes, 1.0, [&displacement, &velocity]);
    let pose = end.pose(&transaction.state.nodes);
    if !(is_path_clear(transaction, &displacement) && is_within_limits(transaction, &pose)) {
        transaction.report.fallbacks += 1;
        transaction.erase_stage();
        return tr_bdf2(transaction, step);
    }
    transaction.model.stateful().for_each(|(_, term)| term.begin(&step.stage(1.0), &pose));
    Ok(Motion { displacement, velocity, ..Motion::default() })
}

/// The trapezoidal rule over the share `2 - √2` of the step, and BDF2 over the rest (Bank et al. 1985). That share gives both
/// stages the same `h`.
pub(super) fn tr_bdf2(transaction: &mut Transaction, step: &Step) -> Result<Motion, Setback> {
    or_backward_euler(transaction, step, |transaction| {
        let (share, velocity, still) =
            (2.0 - SQRT_2, &step.velocity, DofVector::zeros(&transaction.state.nodes));
        // The last stage's acceleration is free of the noise that stiffness puts in the forces.
        let last = step.last.as_ref().and_then(|last| last.if_unbroken(&transaction.state.nodes));
        let h = 0.5 * share * step.dt;
        let acceleration = match last.as_ref().and_then(|last| last.acceleration.clone()) {
            Some(known) => known,
            None => first_acceleration(transaction, step, h)?,
        };
        let first = Implicit {
            strain_rate: since_last(step, share, &still, last.as_ref()),
            ..Implicit::new(
                Role::Trapezoid,
                h,
                combine([(h, velocity)]),
                combine([(1.0, velocity), (h, &acceleration)]),
            )
        };
        // The acceleration may be that of an impact which is over.
        if rebounds(transaction, step, 0.0, [&still, &first.velocity], h)? {
            return Ok(None);
        }
        let Some(middle) = first.solve_unless_it_rebounds(transaction, step, share, None)? else {
            return Ok(None);
        };
        let reach = 1.0 / (share * (2.0 - share));
        let second = Implicit {
            strain_rate: step
                .differences(1.0, vec![(0.0, still), (share, middle.displacement.clone())]),
            ..Implicit::new(
                Role::Closing { reach },
                h,
                combine([(reach, &middle.displacement)]),
                combine([(1.0 - reach, velocity), (reach, &middle.velocity)]),
            )
        };
        let end = second.solve_unless_it_rebounds(
            transaction,
            step,
            1.0,
            Some((share, middle.displacement)),
        )?;
        // The estimate of Hosea and Shampine (1996): the second difference of the velocities, times the error constant.
        let scale = step.dt * (3.0 * share * share - 4.0 * share + 2.0) / (6.0 * (2.0 - share));
        let weights = [share, -share * (1.0 - share), 1.0 - share].map(|part| scale / part);
        let error = |end: &Motion| {
            combine([
                (weights[0], velocity),
                (weights[1], &middle.velocity),
                (weights[2], &end.velocity),
            ])
        };
        Ok(end.map(|end| Motion { error: Some(error(&end)), ..end }))
    })
}

/// The acceleration at the start of a `step` that follows no other. The force of friction that holds is not known from the
/// positions, so where things touch, a backward Euler stage of length `h` finds it and is taken back.
fn first_acceleration(
    transaction: &mut Transaction,
    step: &Step,
    h: f64,
) -> Result<DofVector, Setback> {
    let (nodes, settings) = (&transaction.state.nodes, transaction.settings);
    let (still, probe) = (
        DofVector::zeros(nodes),
        Implicit { role: Role::Probe, h, ..Implicit::backward_euler(nodes, step) },
    );
    let start = Problem {
        role: Role::Start,
        context: step.moved(nodes, 0.0, [&still, &step.velocity]),
        inertia: Inertia::new(nodes, vec![0.0; nodes.len()]),
        ..probe.problem(nodes, settings, step, 0.0)
    };
    if transaction.is_start_next() && transaction.is_replay() {
        return Ok(stage::replay(transaction, start)?);
    } else if !transaction.is_replay() {
        let forces = forces_of(transaction, |_| true, step, 0.0, [&still, &step.velocity])?;
        if !transaction.touching().contains(&true) {
            let acceleration = over_masses(&transaction.state.nodes, &forces.on_nodes);
            transaction.write_multipliers();
            transaction.write_stage(&start, &acceleration);
            return Ok(acceleration);
        }
    }
    let mut before = transaction.save();
    let end = probe.solve(transaction, step, h / step.dt, None)?;
    before.written = None;
    transaction.restore(before);
    Ok(DofVector::from_fn(&transaction.state.nodes, |node| {
        transaction.state.nodes.free_part(node, end.velocity[node] - step.velocity[node]) / h
    }))
}

/// A second-order `scheme` extrapolates through an impact that it does not resolve, and can return twice the energy. Backward
/// Euler takes a step for which the scheme has no answer for that reason, or one that the [`balance`] cannot afford.
fn or_backward_euler(
    transaction: &mut Transaction,
    step: &Step,
    scheme: impl FnOnce(&mut Transaction) -> Result<Option<Motion>, Setback>,
) -> Result<Motion, Setback> {
    let before = transaction.save();
    let error = match scheme(transaction)? {
        Some(motion) if transaction.is_led() || balance::enter(transaction, step, &motion)? => {
            return Ok(motion);
        }
        Some(motion) if !transaction.safeguards.fire(Safeguard::EnergyFallback) => {
            return Ok(motion);
        }
        // The estimate of the scheme still tells whether the step has the right length.
        refused => refused.and_then(|motion| motion.error),
    };
    transaction.restore(before);
    transaction.report.fallbacks += 1;
    let motion = backward_euler(transaction, step)?;
    balance::enter(transaction, step, &motion)?;
    Ok(Motion { error, ..motion })
}

/// Whether the last forces of contact, acting for `h` on this displacement and velocity, would do too much work. Each group of
/// components that throw each other apart is judged alone, so that no other object can mask it.
fn rebounds(
    transaction: &mut Transaction,
    step: &Step,
    fraction: f64,
    motion: [&DofVector; 2],
    h: f64,
) -> Result<bool, Error> {
    if transaction.is_led() {
        return Ok(false);
    }
    let Transaction { state, contact: Some(contact), plan, safeguards, .. } =
        transaction.planned()?
    else {
        return Ok(false);
    };
    let (nodes, mut groups) = (&state.nodes, Sets::new(state.nodes.len()));
    let mut excess = vec![0.0; nodes.len()];
    for (points, work) in contact.rebounds(&step.moved(nodes, fraction, motion).pose(nodes), h) {
        let mut touched = points.iter().flat_map(|&point| nodes.weights(point));
        let Some((first, _)) = touched.next() else { continue };
        touched.for_each(|(node, _)| groups.join(first, node));
        excess[first] += work;
    }
    for component in &plan.components {
        component.nodes.iter().for_each(|&node| groups.join(component.nodes[0], node));
    }
    for (node, (mass, velocity)) in nodes.masses().iter().zip(nodes.velocities()).enumerate() {
        let own =
            std::mem::take(&mut excess[node]) - MOST_REBOUND * 0.5 * mass * velocity.norm_squared();
        excess[groups.first(node)] += own;
    }
    Ok(excess.iter().any(|&excess| excess > 0.0) && safeguards.fire(Safeguard::ReboundFallback))
}

/// Backward Euler under the constant `forces` of the explicit terms.
pub(super) fn imex(
    transaction: &mut Transaction,
    step: &Step,
    forces: &DofVector,
) -> Result<Motion, Setback> {
    pushed(transaction, step, forces, Rigidity::AtStage)
}

/// A backward Euler stage under constant `forces`, with constraints enforced by this `rigidity`.
pub(super) fn pushed(
    transaction: &mut Transaction,
    step: &Step,
    forces: &DofVector,
    rigidity: Rigidity,
) -> Result<Motion, Setback> {
    let nodes = &transaction.state.nodes;
    let (stage, mut displacement) =
        (Implicit { rigidity, ..Implicit::backward_euler(nodes, step) }, DofVector::zeros(nodes));
    let mut problem = stage.problem(nodes, transaction.settings, step, 1.0);
    problem.inertia.push.copy_from_slice(forces);
    stage::solve(transaction, problem, &mut displacement)?;
    Ok(stage.motion(displacement))
}
