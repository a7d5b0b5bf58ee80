//! Whether explicit steps are cheaper than implicit ones. Work is counted in steps of one triangle, and never timed, so the choice is
//! the same on every run.

use tautcloth_core::{
    ContactSet, Convexity, DofVector, Mutability, NEGLIGIBLE, Nodes, Vec3, Version,
};

use super::pace::Pace;
use super::region::Fused;
use super::spectrum::Spectrum;
use super::team::Team;
use crate::integrator::{Drive, Step, combine};
use crate::plan::Plan;
use crate::transaction::Transaction;
use crate::{Error, State};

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

/// How many times less work soft terms must take in the inner steps, to act there. Accuracy and contact often keep the outer steps
/// short all the same.
const CLEAR_GAIN: f64 = 3.0;

/// The fewest nodes for which explicit steps are considered. Implicit steps of fewer cost little, and damp nothing that they resolve.
const FEWEST_NODES: usize = 64;

/// What follows from the fused terms and the masses. It is kept until one of those changes.
pub(crate) struct Fast {
    versions: Vec<Option<Version>>,
    masses: Vec<f64>,
    spectrum: Spectrum,
    /// Whether the team has the soft terms in its inner steps.
    has_soft_inside: bool,
    pub(super) team: Option<Team>,
}

/// How a term acts in explicit steps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// In each inner step, by its kernels.
    Stiff,
    /// In each inner step, as a load that never changes.
    Steady,
    /// By its kernels: at the ends of each outer step, or in each inner one if that is cheaper.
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

/// How to take a `drive` by explicit steps from the share that has been `reached`, if they can be taken and are cheaper. The plan then has its team.
pub(super) fn choose(
    transaction: &mut Transaction,
    (drive, reached): (&Drive, f64),
    loads: &DofVector,
) -> Result<Option<Split>, Error> {
    let seconds = drive.dt;
    if !is_possible(transaction, drive) || is_poised(&transaction.planned()?, loads) {
        return Ok(None);
    }
    let Transaction { model, state, plan, contact, .. } = transaction.planned()?;
    let (nodes, Plan { assembly, fast, .. }) = (&state.nodes, plan);
    let count = nodes.len() as f64;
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
        has_soft_inside: false,
        team: None,
    });

    let implicit = |touching: f64| {
        let usual = ITERATIONS[0].max(ITERATIONS[1] / seconds) * touching;
        let iterations = usual.max(TRUSTED * state.controller.effort);
        iterations * ITERATION_COST * count * (count / MANY_NODES).max(1.0).powf(0.25)
    };
    let (apart, touching) =
        (implicit(1.0), implicit(if contact.is_some() { TOUCHING } else { 1.0 }));
    let (Spectrum { frequency, cost, .. }, soft_cost) =
        (&fast.spectrum, soft.iter().map(Fused::cost).sum::<f64>());
    let mut pace = Pace::new(*frequency, [*cost, outer_cost + soft_cost], seconds);
    if !(pace.shortest(touching) > 0.0 && pace.inner.is_finite()) {
        return Ok(None);
    }

    let mut kicks = |slow: &[Role], pace: &mut Pace| {
        let terms =
            model.terms().zip(&roles).map(|((_, term), role)| slow.contains(role).then_some(term));
        pace.limit_kicks(assembly, nodes, &Vec::from_iter(terms.chain([None])))
    };
    // Bending is not soft beside stretch in a stiff plate or across a sliver, and may then as well act in the inner steps.
    let slow = kicks(&[Role::Soft, Role::Plain], &mut pace)?;
    let mut hasty = Pace::new(frequency.hypot(slow), [cost + soft_cost, outer_cost], seconds);
    let mut has_soft_inside = !soft.is_empty() && CLEAR_GAIN * hasty.work() < pace.work();
    if has_soft_inside {
        kicks(&[Role::Plain], &mut hasty)?;
        has_soft_inside = CLEAR_GAIN * hasty.work() < pace.work();
    }
    let pace = if has_soft_inside { hasty } else { pace };
    let Pace { inner, outer, .. } = pace;
    let pays = |implicit: f64| (0.0..=outer).contains(&pace.shortest(implicit));
    let is_touching = contact.is_some_and(|contact| {
        contact.is_touching()
            || (pays(touching)
                && !pays(apart)
                && is_about_to_touch(contact, state, (drive, reached)))
    });
    let implicit = if is_touching { touching } else { apart };
    let shortest = pace.shortest(implicit);
    if !pays(implicit) {
        return Ok(None);
    }
    if has_soft_inside {
        stiff.append(&mut soft);
    }
    fast.team.take_if(|_| fast.has_soft_inside != has_soft_inside);
    fast.has_soft_inside = has_soft_inside;
    fast.team.get_or_insert_with(|| Team::new(nodes, [&stiff, &soft], &fast.spectrum));
    let has_limits = model.terms().any(|(_, term)| term.has_barrier());
    Ok(Some(Split { roles, inner, outer, shortest, has_limits }))
}

/// Whether anything would hit at the present velocities, in what is left of a `drive`.
fn is_about_to_touch(
    contact: &mut dyn ContactSet,
    state: &State,
    (drive, reached): (&Drive, f64),
) -> bool {
    let (step, nodes) = (Step::new(state, drive, [reached, 1.0]), &state.nodes);
    let [from, to] = step.ends(nodes, &combine([(step.dt, &step.velocity)]));
    contact.time_of_impact(&from.pose(nodes), &to.pose(nodes)) < 1.0 && contact.begin_impulses()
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
