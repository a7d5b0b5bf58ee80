//! Leaves a solution that is unstable, along a direction of negative curvature.
//!
//! A flat sheet on its edge, or a pendulum upside down, is a true solution of every step, since nothing breaks its symmetry. A time
//! step nudges it by what the tolerances allow, and later steps make that grow at its true rate. Statics searches for a lower point.

use tautcloth_core::{DofVector, Pose, Safeguard, Stage, Vec3};

use super::predictor::LARGE_DEFORMATION;
use super::{Minimiser, Problem, constraints, with_minimiser};
use crate::Error;
use crate::component::Component;
use crate::newton::Backtracking;
use crate::objective::{Hessian, Objective};
use crate::transaction::{Setback, Transaction};

/// The time between two tests, in s, each of which costs as much as a few iterations. A motion that would take more than ten of
/// them to grow by the factor e is left alone.
const INTERVAL: f64 = 0.1;

/// A component is still if it stays put within this acceleration, in m/s². A nudge would disturb one that is only slow.
const STILL: f64 = 1e-2;

/// The share of the tolerance by which a step with an error estimate is nudged. A whole one would have the step rejected.
const UNNOTICED: f64 = 0.02;

/// The rounds of conjugate gradients in such a test. A motion that grows fast enough to be seen shows in far fewer.
const ROUNDS: usize = 40;

/// A seeded push on the nodes of some `components`.
fn random_push(newton: &Minimiser, components: &[Component]) -> DofVector {
    let nodes = newton.objective.energy.nodes;
    let (mut push, mut random) = (DofVector::zeros(nodes), fastrand::Rng::with_seed(0));
    for &node in components.iter().flat_map(|component| &component.nodes) {
        push[node] = nodes.free_part(node, Vec3::from_fn(|_, _| random.f64() - 0.5));
    }
    push
}

/// Moves a stationary point of statics to a lower one if it is a saddle, and returns whether it did.
pub(super) fn leave_saddle(newton: &mut Minimiser) -> Result<bool, Error> {
    newton.objective.evaluate(
        &newton.x,
        Some(newton.objective.method.curvature()),
        &mut newton.gradient,
    )?;
    let push = random_push(newton, newton.objective.components);
    let Some(curvature) = newton.negative_curvature(&push, &[], 3 * push.len()) else {
        return Ok(false);
    };
    let reach = newton.distance().reach;
    let scale = if reach > 0.0 { LARGE_DEFORMATION / reach } else { 1.0 }
        .copysign(-newton.gradient.dot(&newton.direction));
    newton.direction.iter_mut().for_each(|part| *part *= scale);
    newton.objective.predict(&newton.direction);
    let first = newton.objective.limit_along(&newton.x, &newton.direction);
    let has_left = newton.options.safeguards.fire(Safeguard::NegativeCurvature)
        && newton.search(&Backtracking, 0.5 * scale * scale * curvature, first) > 0.0;
    newton.objective.update_active_set(&newton.x, 1.0);
    Ok(has_left)
}

/// Nudges the components that are still or flat at the solution `x`, if the potential energy curves downward along some motion of
/// theirs. A scene that `is_at_rest` has no factor to test with, so it is tested once for as long as nothing changes.
pub(super) fn nudge_if_unstable(
    transaction: &mut Transaction,
    problem: &mut Problem,
    x: &mut DofVector,
    is_at_rest: bool,
) -> Result<(), Setback> {
    let (Stage { time, dt, .. }, rate) = (problem.stage, problem.context.rate);
    // A motion that grows at the rate `s` has negative curvature under the inertia `m s²`, of the `m / h²` that the stage has.
    let share = (10.0 * INTERVAL * rate).powi(-2);
    if share >= 1.0 || (time / INTERVAL).floor() <= ((time - dt) / INTERVAL).floor() {
        return Ok(());
    }
    let mut parts = transaction.planned()?;
    let (nodes, plan) = (&parts.state.nodes, &*parts.plan);
    let (pose, aim) = (Pose::new(nodes, &problem.context, x), &problem.inertia.aim);
    let has_sheets = nodes.dimension() == 3 && plan.assembly.cap_misfit().is_some();
    let is_still = |&node: &usize| x[node].norm().max(aim[node].norm()) * rate * rate < STILL;
    let is_poised = |it: &&Component| {
        it.nodes.iter().all(is_still) || (has_sheets && it.normal_if_flat(&pose).is_some())
    };
    let poised = Vec::from_iter(plan.components.iter().filter(is_poised).cloned());

    // The test also depends on the length of the stage, and on what contact supports.
    let pairs = parts.contact.as_ref().map_or(0, |contact| contact.element_count(nodes));
    let mut fingerprint = is_at_rest.then(|| parts.model.fingerprint(nodes)).flatten();
    fingerprint.iter_mut().for_each(|(_, numbers)| numbers.push(vec![rate, pairs as f64]));
    if poised.is_empty() || (fingerprint.is_some() && fingerprint == plan.stable) {
        return Ok(());
    }
    let nudge = with_minimiser(&mut parts, problem, x, |newton, _| {
        crate::pool::run(newton.options.is_parallel, || {
            let has_factor = if is_at_rest {
                constraints::choose_penalties(newton)?;
                newton.factorise()?
            } else {
                newton.objective.linearise(&newton.x, Hessian::Projected, &mut newton.gradient)?;
                true
            };
            Ok((has_factor && topple(newton, &poised, share)).then_some(()))
        })
    })?;
    parts.plan.stable = fingerprint.filter(|_| nudge.is_none());
    Ok(())
}

/// Moves the `poised` components by one tolerance along a direction that has negative curvature under a `share` of the inertia,
/// and returns whether it did.
fn topple(newton: &mut Minimiser, poised: &[Component], share: f64) -> bool {
    let (nodes, inertia) = (newton.objective.energy.nodes, newton.objective.inertia);
    let softening =
        Vec::from_iter(inertia.stiffness.iter().map(|stiffness| (1.0 - share) * stiffness));
    if newton.negative_curvature(&random_push(newton, poised), &softening, ROUNDS).is_none() {
        return false;
    }
    let heading = std::mem::replace(&mut newton.direction, DofVector::zeros(nodes));
    let momenta = DofVector::from_fn(nodes, |node| inertia.stiffness[node] * heading[node]);
    for component in poised {
        // The nudge gives no momentum to a component that nothing holds.
        let mass = component.sum(&inertia.stiffness);
        let drift = if mass > 0.0 && !component.is_anchored(nodes) {
            component.free_sum(nodes, &momenta) / mass
        } else {
            Vec3::zeros()
        };
        component.nodes.iter().for_each(|&node| newton.direction[node] = heading[node] - drift);
    }
    newton.direction.follow_nodes(nodes);
    let distance = newton.distance();
    let error = distance.error / if distance.is_inexact { UNNOTICED } else { 1.0 };
    let Minimiser { objective, x, gradient, direction, options, .. } = newton;
    error > 0.0 && options.safeguards.fire(Safeguard::NegativeCurvature) && {
        direction.iter_mut().for_each(|part| *part /= error);
        let size = objective.limit_along(x, direction);
        objective.try_move(x, size, direction, gradient)
    }
}
