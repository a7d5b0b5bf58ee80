//! The forces and energies of a scene outside any minimisation, for explicit integrators and for reports.

use std::sync::Arc;

use tautcloth_core::{DofVector, StageContext};

use crate::Error;
use crate::assembly::Sum;
use crate::model::Fingerprint;
use crate::report::timed;
use crate::transaction::Transaction;

pub(crate) struct Forces {
    /// The force on each node, along its fixed axes too, in N.
    pub on_nodes: DofVector,
    /// The energy of each term of the model, and at the end that of contact, in J.
    pub energies: Vec<f64>,
}

/// The last forces with all that they depend on: the model, the chosen terms, the positions, and the velocities if any term reads
/// them. One step ends where the next begins, so this saves a velocity Verlet step all but one evaluation.
pub(crate) struct Memo((Fingerprint, Vec<bool>, DofVector, Option<DofVector>), Arc<Forces>);

/// The forces of contact and of the terms that are `chosen`, at the lagged configuration of a `context`.
pub(crate) fn evaluate(
    transaction: &mut Transaction,
    chosen: impl Fn(usize) -> bool,
    mut context: StageContext,
) -> Result<Arc<Forces>, Error> {
    let mut parts = transaction.planned()?;
    let (nodes, contact) = (&parts.state.nodes, parts.contact.take().map(|contact| &*contact as _));
    let chosen = Vec::from_iter((0..parts.model.entries.len()).map(chosen));
    let terms = parts.model.terms().zip(&chosen).map(|((_, term), chosen)| chosen.then_some(term));
    let terms = Vec::from_iter(terms.chain([None]));
    let fingerprint = parts.model.fingerprint(nodes).filter(|_| contact.is_none());
    let reads_velocity =
        terms.iter().flatten().any(|term| term.reads_velocity(&context.pose(nodes)));
    if let Some(fingerprint) = &fingerprint {
        // The positions are rounded as the nodes will be, so that the memo changes no bit.
        context.start.axpby(1.0, 1.0, &context.lagged);
        context.start.follow_nodes(nodes);
        context.lagged.fill(Default::default());
        if let Some(Memo(key, forces)) = &parts.plan.last_forces
            && (&key.0, &key.1, &key.2) == (fingerprint, &chosen, &context.start)
            && key.3.as_ref() == reads_velocity.then_some(&context.velocity)
        {
            return Ok(Arc::clone(forces));
        }
    }
    let (mut on_nodes, assembly) = (DofVector::zeros(nodes), &mut parts.plan.assembly);
    let energies = timed(&mut parts.report.timings.assembly, || {
        assembly.set_contact(nodes, contact);
        assembly.evaluate(Sum { terms: &terms, contact, pose: context.pose(nodes) }, &mut on_nodes)
    })?;
    let forces = Arc::new(Forces { on_nodes, energies });
    let key = fingerprint
        .map(|it| (it, chosen, context.start, reads_velocity.then_some(context.velocity)));
    parts.plan.last_forces = key.map(|key| Memo(key, Arc::clone(&forces)));
    Ok(forces)
}
