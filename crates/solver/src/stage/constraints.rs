//! Constraints by the augmented Lagrangian method (Nocedal and Wright 2006): a penalty within each minimisation, and an update of
//! the multipliers after it.

use tautcloth_core::{DofVector, Penalty, Pose, Safeguard, StageContext};

use super::{Minimiser, Problem, StageObjective, Tolerance};
use crate::Error;
use crate::objective::{Hessian, Objective};
use crate::transaction::{Setback, Transaction};

/// How many times stiffer a penalty is than the inertia and loads of its whole component. Each round gains about as many digits.
const OVER_SOFT: f64 = 1e5;

/// The same where an adjoint takes the penalty for the constraint itself. What it gives and what it rounds are then both near 1e-6.
const OVER_SOFT_FOR_ADJOINT: f64 = 1e6;

/// How many times stiffer a penalty is than the stiffest node, and how much it is raised when it does too little. Much more would
/// cost the factor its digits.
const OVER_STIFF: f64 = 1e3;

/// Chooses the penalty on each node, if there are constraints.
pub(super) fn choose_penalties(
    Minimiser { objective, x, gradient, .. }: &mut Minimiser,
) -> Result<(), Error> {
    if !objective.energy.terms.iter().flatten().any(|term| term.is_rigid()) {
        return Ok(());
    }
    objective.energy.context.penalties.clear();
    objective.linearise(x, Hessian::Projected, gradient)?;
    measure_only(objective);
    // A penalty that gives way makes a neutral turn slightly unstable. In statics only the weakest tether resists that.
    let over_soft = match objective.tolerance {
        Tolerance { is_static: true, .. } => OVER_SOFT * OVER_STIFF,
        Tolerance { has_adjoint: true, .. } => OVER_SOFT_FOR_ADJOINT,
        _ => OVER_SOFT,
    };
    for (component, scale) in objective.components.iter().zip(&objective.scales) {
        let soft = if scale.softness.is_finite() {
            scale.softness * component.nodes.len() as f64
        } else {
            0.0
        };
        let stiff = component
            .nodes
            .iter()
            .map(|&node| objective.assembly.matrix().diagonal[node].stiffness)
            .fold(0.0, f64::max);
        let stiffness =
            over_soft * soft.max(component.sum(&objective.inertia.stiffness)) + OVER_STIFF * stiff;
        // With nothing to work against, any penalty is exact.
        let stiffness = if stiffness > 0.0 { stiffness } else { 1.0 };
        component
            .nodes
            .iter()
            .for_each(|&node| objective.energy.context.penalties[node].stiffness = stiffness);
    }
    Ok(())
}

/// Gives each node a penalty with no stiffness, which only has the size that the errors of constraints are measured by.
pub(super) fn measure_only(StageObjective { energy, components, scales, .. }: &mut StageObjective) {
    energy.context.penalties.resize(energy.nodes.len(), Penalty::default());
    for (component, scale) in components.iter().zip(scales) {
        component.nodes.iter().for_each(|&node| {
            energy.context.penalties[node] =
                Penalty { stiffness: 0.0, size: scale.size, is_in_contact: false }
        });
    }
}

/// Marks the `penalties` of each component that has a node in the active set of contact.
fn mark_contact(transaction: &Transaction, penalties: &mut [Penalty]) {
    let components = transaction.plan.iter().flat_map(|plan| &plan.components);
    for (component, is_in_contact) in components.zip(transaction.touching()) {
        component.nodes.iter().for_each(|&node| penalties[node].is_in_contact = is_in_contact);
    }
}

/// Follows the constraints through the rounds of a stage, and finds out those that cannot be met.
#[derive(Default)]
pub(super) struct Multipliers {
    /// How far the penalties gave way in the last round, and in the one before if that had the same penalties.
    give: f64,
    give_before: f64,
    raises: usize,
    /// The element that gave way most, and its error in m.
    worst: Option<(String, f64)>,
}

impl Multipliers {
    /// Updates the multipliers from the stresses at the solution `x`, and returns whether every constraint has converged.
    pub fn update(
        &mut self,
        transaction: &mut Transaction,
        problem: &mut Problem,
        x: &DofVector,
    ) -> bool {
        if !problem.context.penalties.is_empty() {
            mark_contact(transaction, &mut problem.context.penalties);
        }
        (self.give_before, self.give, self.worst) = (self.give, 0.0, None);
        let pose = Pose::new(&transaction.state.nodes, &problem.context, x);
        for (index, term) in transaction.model.stateful().filter(|(_, term)| term.is_rigid()) {
            let residual =
                term.update_multipliers(&pose, transaction.state.warm_start.of_term(index));
            if residual.unsettled && residual.give >= self.give {
                (self.give, self.worst) =
                    (residual.give, Some((term.describe(residual.element), residual.error)));
            }
        }
        self.worst.is_none()
    }

    /// Raises the penalties if the last round did not halve their give. If two raises have not helped, no multiplier will do.
    pub fn raise_penalties_if_slow(&mut self, context: &mut StageContext) -> Result<(), Setback> {
        if self.give_before == 0.0 || 2.0 * self.give <= self.give_before {
            return Ok(());
        } else if self.raises == 2 || !context.safeguards.fire(Safeguard::PenaltyIncrease) {
            return self.violation().map_or(Ok(()), |error| Err(error.into()));
        }
        context.penalties.iter_mut().for_each(|penalty| penalty.stiffness *= OVER_STIFF);
        (self.raises, self.give) = (self.raises + 1, 0.0);
        Ok(())
    }

    /// The better reason for a `setback`, if the constraints were already in trouble.
    pub fn blame(&self, setback: Setback) -> Setback {
        let is_theirs = self.raises > 0 && matches!(setback, Setback::Unsolved { .. });
        self.violation().filter(|_| is_theirs).map_or(setback, Setback::from)
    }

    fn violation(&self) -> Option<Error> {
        self.worst.clone().map(|(subject, error)| Error::Violated { subject, error })
    }
}
