//! Equilibrium, by pseudo-transient continuation (Kelley and Keyes 1998): the load is taken on in increments.
//!
//! In each increment a tether ties every node to where it is, and carries the part of the load that the scene has not yet taken.
//! The tethers weaken as increments succeed and stiffen when one fails. Unlike a factor on the loads, this needs nothing from the
//! terms, also eases in changed rest shapes, and gives a floating or slack scene a matrix that can be factorised.
//!
//! At a weight of 1, a component's tethers carry its whole load once it has moved by its own size.

use tautcloth_core::{
    Convexity, DofVector, Nodes, Stage, StageContext, StrainRate, extent, for_each_force,
};

use crate::adjoint::{Role, Taken};
use crate::component::Component;
use crate::integrator::{Drive, History};
use crate::newton::THRESHOLDS;
use crate::stage::{self, Inertia, Problem, Tolerance};
use crate::transaction::{Setback, Transaction};
use crate::{Error, NEGLIGIBLE, State, Stop};

/// The weight of the last tethers. It still keeps rounding from moving a component along directions that nothing resists.
const LEAST_WEIGHT: f64 = 1e-5;

/// The most by which the weight falls after a success. It falls by the share of its size that a component moved, so an easy scene
/// is done in three increments.
const BOLDEST_RELEASE: f64 = 1e-3;

/// The share of inner forces that counts as load, so that a component without loads has some.
const INNER_SHARE: f64 = 1e-3;

/// How far an increment moved the component that it moved most.
#[derive(Default)]
struct Increment {
    /// The longest move of a node, as a share of the component's size.
    share: f64,
    node: usize,
    /// The force that the component's tethers carry, in N.
    force: f64,
}

pub(crate) fn find_equilibrium(transaction: &mut Transaction, drive: &Drive) -> Result<(), Error> {
    let (mildest, still) = (THRESHOLDS.margin.recip(), DofVector::zeros(&transaction.state.nodes));
    let (mut weight, mut boldest, mut last_share, mut stalls) =
        (1.0, BOLDEST_RELEASE, f64::INFINITY, 0);
    transaction.state.nodes.advance(&still, &still);
    let steps = if transaction.is_led() { transaction.read_steps() } else { Vec::new() };
    if transaction.is_replay() {
        for Taken { span: [weight, _], .. } in steps {
            take_increment(transaction, drive, weight)
                .map_err(|it| transaction.give_up(it, 0.0))?;
        }
        return come_to_rest(transaction);
    }
    for _ in 0..transaction.settings.max_iterations {
        let may_retreat =
            transaction.report.halvings.len() < 4 * transaction.settings.max_halvings as usize;
        let may_retry = |&stop: &Stop| may_retreat && stop != Stop::Violated;
        let Some(increment) = transaction.attempt(
            0.0,
            |transaction| take_increment(transaction, drive, weight),
            may_retry,
        )?
        else {
            // For a while after a failure, only the milder releases are made.
            (weight, boldest) = (weight / (mildest * mildest), mildest);
            continue;
        };
        transaction.report.increments += 1;
        if weight == LEAST_WEIGHT {
            if weight * increment.share <= transaction.settings.static_tolerance {
                return come_to_rest(transaction);
            }
            // A load that the weakest tethers carry again and again is balanced by nothing.
            stalls = if increment.share > (1.0 - NEGLIGIBLE) * last_share { stalls + 1 } else { 0 };
            last_share = increment.share;
        }
        if stalls == 3 {
            return Err(Error::NoEquilibrium { node: increment.node, force: increment.force });
        }
        weight = (weight * increment.share.clamp(boldest, mildest)).max(LEAST_WEIGHT);
        boldest = (0.5 * boldest).max(BOLDEST_RELEASE);
    }
    Err(transaction.give_up(transaction.unsolved(Stop::IterationLimit), 0.0))
}

fn come_to_rest(transaction: &mut Transaction) -> Result<(), Error> {
    let State { nodes, history, time, .. } = &mut *transaction.state;
    *history = Some(History::at_rest(nodes).into());
    let (stage, end) = (Stage::new(*time, 0.0, 1.0), StageContext::present(nodes));
    transaction.commit(stage, end)
}

fn take_increment(
    transaction: &mut Transaction,
    drive: &Drive,
    weight: f64,
) -> Result<Increment, Setback> {
    let mut stage = Stage::new(transaction.state.time, 0.0, 1.0);
    stage.provisional = true;
    let mut tethers = loads(transaction, &stage)?;
    let Transaction { state, plan, settings, report, .. } = transaction.planned()?;
    let (nodes, components) = (&state.nodes, plan.components.clone());
    let sizes = sizes(nodes, &components);
    for (component, size) in components.iter().zip(&sizes) {
        // Each node is tethered by its own load and by a share of the mean. That share fades with the weight, so that in the end a
        // light part of a heavy object is as free to move as the rest.
        let even = (weight * weight).clamp(INNER_SHARE * INNER_SHARE, 1.0)
            * component.sum(&tethers)
            / component.nodes.len() as f64;
        component
            .nodes
            .iter()
            .for_each(|&node| tethers[node] = weight * (tethers[node] + even) / size);
    }
    let problem = Problem {
        role: Role::Increment,
        stage,
        constraint_stage: stage,
        context: StageContext {
            strain_rate: StrainRate::SinceStart,
            ..StageContext::present(nodes)
        },
        inertia: Inertia::new(nodes, tethers.clone()),
        tolerance: Tolerance::of_statics(settings, weight == LEAST_WEIGHT),
        deepest: None,
        may_be_shortened: true,
    };
    let mut end = StageContext::present(nodes);
    drive
        .moves
        .iter()
        .filter(|_| report.increments == 0)
        .for_each(|moves| end.lagged.axpby(0.0, -1.0, moves));
    stage::solve(transaction, problem, &mut end.lagged)?;

    let increments = components.iter().zip(sizes).map(|(component, size)| {
        let distances = || component.nodes.iter().map(|&node| (node, end.lagged[node].norm()));
        let (node, longest) = distances().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        Increment {
            share: longest / size,
            node,
            force: distances().map(|(node, distance)| tethers[node] * distance).sum(),
        }
    });
    let increment = increments.max_by(|a, b| a.share.total_cmp(&b.share)).unwrap_or_default();
    transaction.write_step([weight; 2]);
    transaction.commit(stage, end)?;
    Ok(increment)
}

/// The size of the load on each node, in N.
fn loads(transaction: &mut Transaction, stage: &Stage) -> Result<Vec<f64>, Error> {
    let (nodes, context) =
        (&transaction.state.nodes, StageContext::present(&transaction.state.nodes));
    let (pose, mut loads) = (context.pose(nodes), vec![0.0; nodes.len()]);
    transaction.model.stateful().for_each(|(_, term)| term.begin(stage, &pose));
    transaction.model.validate(nodes)?;
    for (_, term) in transaction.model.terms() {
        let is_load = term.convexity() == Convexity::Linear
            || (term.lags(&pose) && term.strain_components() == 0);
        let weight = if is_load { 1.0 } else { INNER_SHARE };
        for_each_force(term, &pose, |node, force| {
            loads[node] += weight * nodes.free_part(node, force).norm()
        })?;
    }
    Ok(loads)
}

/// The size of each component, in m. A lone point has none, and the answer does not depend on the one that it is given.
fn sizes(nodes: &Nodes, components: &[Component]) -> Vec<f64> {
    let lone = extent(nodes.positions().iter().copied()).max(1.0);
    nodes.at_present(|pose| {
        components
            .iter()
            .map(|it| Some(it.size(pose)).filter(|&size| size > 0.0).unwrap_or(lone))
            .collect()
    })
}
