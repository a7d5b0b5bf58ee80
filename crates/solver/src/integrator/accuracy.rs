//! The error that a step may have, and the length of step that follows from the one it has. Each connected component is judged
//! alone, so that a heavy one hides nothing.

use tautcloth_core::Vec3;

use crate::Error;
use crate::component::Component;
use crate::plan::Plan;
use crate::transaction::Transaction;

/// The default accuracy of an object of one node, as a share of its size.
const SHARE: f64 = 1e-5;

/// The default grows with the square root of the nodes, up to this many. A sheet moves chaotically, so that its mesh leaves a far
/// larger error than a few bodies have, and its steps cost more.
const MANY_NODES: usize = 4096;

/// The share of the accuracy that the next step aims for, and the most that the step shrinks or grows at once.
const AIM: f64 = 0.6;
const MOST_CHANGE: [f64; 2] = [0.2, 2.0];

/// Things that collide pass their errors on, so none needs a finer default than the coarsest has, up to this share of the thickness
/// of contact.
const SHARED: f64 = 0.25;

/// How far a step may misplace an object.
#[derive(Clone, Copy)]
pub(crate) struct Accuracy {
    /// The setting, and the least default, in m.
    given: Option<f64>,
    least: f64,
    /// The false energy that a step may leave, in J.
    pub energy: f64,
}

impl Accuracy {
    pub fn of(transaction: &mut Transaction) -> Result<Self, Error> {
        let Transaction { state, plan, settings, contact, .. } = transaction.planned()?;
        let alone = Self { given: settings.accuracy, least: 0.0, energy: state.balance.leeway() };
        let Some(contact) = contact else { return Ok(alone) };
        let coarsest = state.nodes.at_present(|pose| {
            plan.components.iter().map(|it| alone.for_object(it, it.size(pose))).fold(0.0, f64::max)
        });
        Ok(Self { least: coarsest.min(SHARED * contact.thickness()), ..alone })
    }

    /// The root mean square error in m that a `component` of this `size` may have. A lone point counts as 1 m.
    pub fn for_object(self, component: &Component, size: f64) -> f64 {
        let nodes = component.nodes.len().min(MANY_NODES) as f64;
        let own = SHARE * nodes.sqrt() * if size > 0.0 { size } else { 1.0 };
        self.given.unwrap_or(own.max(self.least))
    }
}

/// The error that each component may have, in m.
pub(crate) struct Allowance(Vec<f64>);

impl Allowance {
    /// For the components at their present sizes.
    pub fn of(transaction: &mut Transaction) -> Result<Self, Error> {
        let accuracy = Accuracy::of(transaction)?;
        let Transaction { state, plan, .. } = transaction.planned()?;
        Ok(Self(state.nodes.at_present(|pose| {
            plan.components.iter().map(|it| accuracy.for_object(it, it.size(pose))).collect()
        })))
    }

    /// The same, with a `least` error for each component.
    pub fn at_least(self, least: impl Iterator<Item = f64>) -> Self {
        Self(self.0.into_iter().zip(least).map(|(own, least)| own.max(least)).collect())
    }

    /// Judges the `error` of each node. An error that is not a number is too large.
    pub fn judge(
        &self,
        Transaction { state, plan, .. }: &Transaction<Plan>,
        error: impl Fn(usize) -> Vec3,
    ) -> Estimate {
        let (masses, free) = (state.nodes.masses(), state.nodes.free_axes());
        let errors = Vec::from_iter(plan.components.iter().map(|component| {
            let moving = component.nodes.iter().filter(|&&node| free[node] != [false; 3]);
            let (sum, mass) = moving.fold((0.0, 0.0), |(sum, mass), &node| {
                (sum + masses[node] * error(node).norm_squared(), mass + masses[node])
            });
            if mass > 0.0 { (sum / mass).sqrt().min(f64::INFINITY) } else { 0.0 }
        }));
        let ratio =
            errors.iter().zip(&self.0).map(|(error, allowed)| error / allowed).fold(0.0, f64::max);
        Estimate { errors, ratio }
    }
}

/// The estimated error of a step.
pub(crate) struct Estimate {
    /// The root mean square error of each component over its mass, in m.
    errors: Vec<f64>,
    /// The largest of those over what its component is allowed.
    pub ratio: f64,
}

impl Estimate {
    /// The length of the next step after one that was `taken`, whose error goes with its cube. One that was cut short to end the
    /// drive says little against the longer one that was `planned`.
    pub fn next_length(&self, taken: f64, planned: f64) -> f64 {
        let change = (AIM / self.ratio).cbrt().clamp(MOST_CHANGE[0], MOST_CHANGE[1]);
        (change * taken).max(if change >= 1.0 { planned } else { 0.0 })
    }

    /// Adds the errors to the `totals` of the components.
    pub fn add_to(&self, totals: &mut Vec<f64>) {
        totals.resize(totals.len().max(self.errors.len()), 0.0);
        totals.iter_mut().zip(&self.errors).for_each(|(total, error)| *total += error);
    }
}
