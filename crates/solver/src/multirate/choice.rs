//! Whether explicit steps are cheaper than implicit ones. Work is counted in steps of one triangle, and never timed, so the choice is
//! the same on every run.

use std::f64::consts::PI;

use tautcloth_core::{
    Convexity, DofVector, Mutability, NEGLIGIBLE, Nodes, StageContext, Vec3, Version,
};

use super::region::Fused;
use super::spectrum::Spectrum;
use super::team::Team;
use super::{DAMPING, INNER_STEPS, STABLE};
use crate::Error;
use crate::assembly::Sum;
use crate::integrator::Drive;
use crate::plan::Plan;
use crate::transaction::Transaction;

/// The work of one point of an element that is not fused. That of an outer step itself is a part for each node, and a fixed one.
const POINT_COST: f64 = 5.0;
const OUTER_COST: [f64; 2] = [10.0, 2000.0];

/// The work of a Newton iteration for each node, up to so many nodes. Beyond them it grows with their fourth root.
const ITERATION_COST: f64 = 1500.0;
const MANY_NODES: f64 = 4096.0;

/// How many times the work of implicit steps grows where things touch, and what contact adds to an outer step for each node.
const TOUCHING: f64 = 8.0;
const CONTACT_COST: f64 = 40.0;

/// A scene with contact counts as at rest under this many times the tolerance, since its barriers stir it as they take over.
const STIRRING: f64 = 30.0;

/// The iterations that a second of lively motion takes, and the fewest that any time takes.
const ITERATIONS: [f64; 2] = [270.0, 4.0];

/// The share of the iterations lately taken that counts in place of those, if that is more. Each change of method costs some too.
const TRUSTED: f64 = 0.5;

/// The fewest nodes for which explicit steps are considered. Implicit steps of fewer cost little, and damp nothing that they resolve.
const FEWEST_NODES: usize = 64;

/// What follows from the fused terms and the masses. It is kept until one of those changes.
pub(crate) struct Fast {
    versions: Vec<Option<Version>>,
    masses: Vec<f64>,
    spectrum: Spectrum,
    pub(super) team: Option<Team>,
}

/// How a term acts in explicit steps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// In each inner step, by its kernels.
    Stiff,
    /// In each inner step, as a load that never changes.
    Steady,
    /// At the ends of each outer step, by its kernels.
    Soft,
    /// At the ends of each outer step, as in any other integrator.
    Plain,
}

/// A scene that takes explicit steps.
pub(super) struct Split {
    pub roles: Vec<Role>,
    /// The longest inner step at the rest size, and the longest outer step, in s.
    pub inner: f64,
    pub outer: f64,
    /// The shortest outer step at which the whole is still cheaper than implicit steps, in s.
    pub shortest: f64,
    /// Whether any term has a strain limit.
    pub has_limits: bool,
}

/// How to take what is left of a `drive` by explicit steps, if they can be taken and are cheaper. The plan then has its team.
pub(super) fn choose(
    transaction: &mut Transaction,
    drive: &Drive,
    loads: &DofVector,
) -> Result<Option<Split>, Error> {
    let seconds = drive.dt;
    if !is_possible(transaction, drive) || is_poised(&transaction.planned()?, loads) {
        return Ok(None);
    }
    let Transaction { model, state, plan, contact, .. } = transaction.planned()?;
    let (nodes, Plan { assembly, fast, .. }) = (&state.nodes, plan);
    let (count, is_touching) =
        (nodes.len() as f64, contact.as_ref().is_some_and(|contact| contact.is_touching()));
    let node_cost = OUTER_COST[0] + if contact.is_some() { CONTACT_COST } else { 0.0 };
    assembly.set_contact(nodes, None);
    let (mut roles, mut versions) = (Vec::new(), Vec::new());
    let (mut stiff, mut soft, mut outer_cost) =
        (Vec::new(), Vec::new(), node_cost * count + OUTER_COST[1]);
    for (index, (entry, shape)) in model.entries.iter().zip(&assembly.shapes).enumerate() {
        let fused =
            entry.term.fusion().map(|fusion| Fused::new(index, fusion, shape.arity, &shape.points));
        let is_constant =
            entry.term.mutability() == Mutability::Nothing && entry.schedule.is_none();
        versions.push(fused.as_ref().map(|_| entry.version));
        roles.push(match fused {
            Some(term) if term.fusion.is_soft() => {
                outer_cost += term.cost();
                soft.push(term);
                Role::Soft
            }
            Some(term) => {
                stiff.push(term);
                Role::Stiff
            }
            None if entry.term.has_barrier() => return Ok(None),
            None if shape.points.is_empty()
                || (is_constant && shape.convexity == Convexity::Linear) =>
            {
                Role::Steady
            }
            None => {
                outer_cost += POINT_COST * shape.points.len() as f64;
                Role::Plain
            }
        });
    }
    fast.take_if(|fast| fast.versions != versions || fast.masses != nodes.masses());
    let fast = fast.get_or_insert_with(|| Fast {
        versions,
        masses: nodes.masses().into(),
        spectrum: Spectrum::of(nodes, &stiff),
        team: None,
    });

    let inner = STABLE / fast.spectrum.frequency;
    let usual =
        ITERATIONS[0].max(ITERATIONS[1] / seconds) * if is_touching { TOUCHING } else { 1.0 };
    let iterations = usual.max(TRUSTED * state.controller.effort);
    let spare = iterations * ITERATION_COST * count * (count / MANY_NODES).max(1.0).powf(0.25)
        - fast.spectrum.cost / inner;
    let shortest = (outer_cost + INNER_STEPS[0] as f64 * fast.spectrum.cost) / spare;
    if !(spare > 0.0 && inner.is_finite()) {
        return Ok(None);
    }

    let slow = model
        .terms()
        .zip(&roles)
        .map(|((_, term), role)| matches!(role, Role::Soft | Role::Plain).then_some(term));
    let slow = Vec::from_iter(slow.chain([None]));
    let mut square_at = |rate: f64| {
        let context = StageContext { rate, ..StageContext::present(nodes) };
        assembly
            .highest_frequency(Sum { terms: &slow, contact: None, pose: context.pose(nodes) })
            .map(|frequency| frequency.powi(2))
    };
    // A kick every `H` pumps the vibration of period `2 H` at the rate `ω² H / 2π`, where `ω` is the frequency under the slow terms
    // alone. The damping of the inner steps must take that out again. Nor may a kick overshoot under a slow stiffness or damper.
    let square = square_at(0.0)?;
    let mut outer = (PI * (DAMPING * inner / square).cbrt())
        .min(square.sqrt().recip())
        .min(INNER_STEPS[1] as f64 * inner)
        .min(seconds);
    if nodes.at_present(|pose| slow.iter().flatten().any(|term| term.reads_velocity(pose))) {
        let decay = (square_at(outer.recip())? - square).max(0.0) * outer;
        outer = outer.min(0.5 / decay);
    }
    if outer < shortest {
        return Ok(None);
    }
    fast.team.get_or_insert_with(|| Team::new(nodes, [&stiff, &soft], &fast.spectrum));
    let has_limits = model.terms().any(|(_, term)| term.has_barrier());
    Ok(Some(Split { roles, inner, outer, shortest, has_limits }))
}

/// Whether a sheet is flat, with no `loads` across it. Only implicit steps test whether it is stable so.
fn is_poised(Transaction { state, plan, .. }: &Transaction<Plan>, loads: &DofVector) -> bool {
    let is_along = |normal: Vec3, nodes: &[usize]| {
        let load: Vec3 = nodes.iter().map(|&node| loads[node]).sum();
        normal.dot(&load).abs() <= NEGLIGIBLE * load.norm()
    };
    state.nodes.dimension() == 3
        && state.nodes.at_present(|pose| {
            plan.components
                .iter()
                .any(|it| it.normal_if_flat(pose).is_some_and(|normal| is_along(normal, &it.nodes)))
        })
}

/// Constraints and nodes without mass need implicit steps. So does a scene that has come to rest, which then
/// costs nothing.
fn is_possible(
    Transaction { model, state, contact, settings, .. }: &mut Transaction,
    drive: &Drive,
) -> bool {
    let nodes: &Nodes = &state.nodes;
    let slowest = settings.tolerance
        * if contact.as_ref().is_some_and(|it| it.is_touching()) { STIRRING } else { 1.0 };
    let is_at_rest = state.time > 0.0
        && nodes.velocities().iter().all(|velocity| velocity.amax() < slowest)
        && drive.moves.iter().all(|moves| moves.iter().all(|way| way.amax() < slowest * drive.dt));
    settings.explicit_steps
        && !settings.check_derivatives
        && nodes.len() >= FEWEST_NODES
        && contact.as_mut().is_none_or(|contact| contact.begin_impulses())
        && !is_at_rest
        && model.terms().all(|(_, term)| !term.is_rigid())
        && nodes
            .masses()
            .iter()
            .zip(nodes.free_axes())
            .all(|(&mass, free)| mass > 0.0 || !free.contains(&true))
}
