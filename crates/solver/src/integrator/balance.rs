//! The balance of energy under the second-order implicit schemes.
//!
//! They extrapolate through an impulse that a step does not resolve, be it an impact or wrinkled cloth that snaps taut, and can
//! return more than it took. The faster motion makes harder impulses, so that feeds on itself. Each step is therefore charged with
//! the energy that it has gained beyond the most work that can have been done on it.

use tautcloth_core::{DofVector, Nodes, StageContext, record};

use super::{Motion, Step};
use crate::transaction::Transaction;
use crate::{Error, NEGLIGIBLE, forces};

/// The share of the highest kinetic energy so far that the steps may have created.
const MOST_SURPLUS: f64 = 0.01;

/// All are in J.
#[derive(Clone, Copy, Default)]
pub(crate) struct Balance {
    /// What the steps have created, and not lost since. A negative one is a credit.
    surplus: f64,
    /// The highest kinetic energy at the end of a step.
    peak: f64,
    /// What the barriers of contact held after the last step, and the terms with no strain.
    barriers: f64,
    potential: f64,
}

record!(Balance { surplus, peak, barriers, potential });

impl Balance {
    /// The surplus at the start of a step of a named scheme, with this `potential` and `kinetic` energy. If a load has been changed,
    /// the scheme still owes a third of the old one's last impulse, which can more than double the kinetic energy.
    fn surplus_after_changes(&self, potential: f64, kinetic: f64) -> f64 {
        let is_changed = (potential - self.potential).abs() > NEGLIGIBLE * self.peak;
        if is_changed && self.peak > 0.0 { -2.0 * kinetic } else { self.surplus }
    }

    /// The energy that is too little to matter, in J.
    pub fn leeway(&self) -> f64 {
        MOST_SURPLUS * self.peak
    }
}

/// What the value of a term is.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Strain,
    Potential,
    /// Nothing that is kept: it has no potential, as wind has, or it follows the clock.
    Load,
}

/// Enters a `step` that has been solved for its `end`, and returns whether that can be afforded.
pub(super) fn enter(
    transaction: &mut Transaction,
    step: &Step,
    end: &Motion,
) -> Result<bool, Error> {
    let (nodes, before) = (&transaction.state.nodes, transaction.state.balance);
    // The start has the supports of the end. That credits the step with their work, and with more if what they hold is stiff.
    let [start, finish] =
        [[&DofVector::zeros(nodes), &step.velocity], [&end.displacement, &end.velocity]]
            .map(|motion| step.moved(nodes, 1.0, motion));
    let [first_kinetic, kinetic] =
        [&step.velocity, &end.velocity].map(|it| kinetic_energy(nodes, it));
    let noise = 0.5 * nodes.masses().iter().sum::<f64>() * transaction.settings.tolerance.powi(2);
    let power = transaction.contact.as_ref().map_or(0.0, |it| it.most_power(&finish.pose(nodes)));
    let kinds = kinds(transaction, &finish)?;

    let contact = transaction.contact.take();
    let work = most_work_of_loads(transaction, &kinds, step, [&start, &finish]) + power * step.dt;
    let at_start = forces::evaluate(transaction, |_| true, start);
    transaction.contact = contact;
    let at_end = &forces::evaluate(transaction, |_| true, finish)?.energies;

    let sum = |energies: &[f64], kind: Kind| -> f64 {
        energies.iter().zip(&kinds).filter(|(_, own)| **own == kind).map(|(energy, _)| energy).sum()
    };
    let kept = |energies: &[f64]| [Kind::Strain, Kind::Potential].map(|kind| sum(energies, kind));
    // Supports that have moved may put the start beyond a limit.
    let [first_strain, first_potential] =
        at_start.map_or([f64::INFINITY; 2], |it| kept(&it.energies));
    let ([strain, potential], barriers) = (kept(at_end), at_end[kinds.len()..].iter().sum::<f64>());
    let created = (kinetic + strain + potential + barriers)
        - (first_kinetic + first_strain + first_potential + before.barriers)
        - work;
    let first_surplus = match transaction.is_auto() {
        true => before.surplus,
        false => before.surplus_after_changes(first_potential, first_kinetic),
    };
    let surplus = (first_surplus + created).max(first_surplus.min(0.0));
    transaction.state.balance =
        Balance { surplus, peak: before.peak.max(kinetic), barriers, potential };

    // An inexact solve leaves some false strain, which the next step takes back. A first step has no scale to bound that by.
    let leeway = transaction.state.balance.leeway();
    let doubt = if before.peak > 0.0 { strain.min(2.0 * leeway) } else { strain };
    Ok(created <= 0.0 || (surplus - doubt).min(kinetic) <= leeway + noise)
}

fn kinetic_energy(nodes: &Nodes, velocities: &DofVector) -> f64 {
    let each = nodes.masses().iter().zip(velocities.iter()).enumerate();
    each.map(|(node, (mass, &own))| 0.5 * mass * nodes.free_part(node, own).norm_squared()).sum()
}

fn kinds(transaction: &mut Transaction, context: &StageContext) -> Result<Vec<Kind>, Error> {
    let is_auto = transaction.is_auto();
    let Transaction { model, state, plan, .. } = transaction.planned()?;
    let kinds = model.entries.iter().zip(&plan.assembly.shapes).map(|(entry, shape)| {
        match shape.components {
            _ if is_auto && entry.schedule.is_some() => Kind::Load,
            0 if entry.term.lags(&context.pose(&state.nodes)) => Kind::Load,
            0 => Kind::Potential,
            _ => Kind::Strain,
        }
    });
    Ok(kinds.collect())
}

/// The work in J of the loads between the two `ends` of a `step`, with their forces at the end where they do more.
fn most_work_of_loads(
    transaction: &mut Transaction,
    kinds: &[Kind],
    step: &Step,
    ends: [&StageContext; 2],
) -> f64 {
    let work = |(context, fraction): (&StageContext, f64)| {
        let loads = transaction.set_time(step.stage(fraction).time).and_then(|()| {
            forces::evaluate(transaction, |term| kinds[term] == Kind::Load, context.clone())
        });
        loads.map_or(f64::INFINITY, |it| it.on_nodes.dot(&ends[1].lagged))
    };
    let ends = ends.into_iter().zip([0.0, 1.0]).filter(|_| kinds.contains(&Kind::Load));
    ends.map(work).reduce(f64::max).unwrap_or(0.0)
}
