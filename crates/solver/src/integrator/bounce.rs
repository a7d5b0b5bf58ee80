//! Impacts with restitution are events: a step ends just before one, and the velocities then change at once.

use tautcloth_core::{DofVector, Rounded};

use super::{Drive, Step, combine};
use crate::transaction::Transaction;

/// The shortest share of a drive that lies between two impacts.
const SOONEST: f64 = 1e-5;

/// Lets what is about to hit at the start of a `span` bounce, and returns the share of the `drive` at which the next impact is due,
/// or else the end of the span.
pub(crate) fn until_bounce(transaction: &mut Transaction, drive: &Drive, span: [f64; 2]) -> f64 {
    let Transaction { state, contact, pass, .. } = transaction;
    let Some(contact) = contact.as_mut().filter(|contact| contact.is_elastic()) else {
        return span[1];
    };
    let (step, still) = (Step::new(state, drive, span), DofVector::zeros(&state.nodes));
    let last = step.last.as_ref().and_then(|last| last.if_unbroken(&state.nodes));
    if let Some(velocities) =
        contact.bounce(&step.moved(&state.nodes, 0.0, [&still, &step.velocity]).pose(&state.nodes))
    {
        state.nodes.advance(&still, &velocities);
        let cause =
            || format!("the bounce at {} s; set the restitution to zero", Rounded(state.time));
        pass.iter_mut().for_each(|pass| pass.refuse(cause));
    }

    // The true path lies between that of inertia alone and that of backward Euler, so it arrives no sooner than both.
    let (step, nodes) = (Step::new(state, drive, span), &state.nodes);
    let acceleration = last.and_then(|last| last.acceleration);
    let fractions =
        [Some(&still), acceleration.as_ref()].into_iter().flatten().map(|acceleration| {
            let way = combine([(step.dt, &step.velocity), (step.dt * step.dt, acceleration)]);
            let [from, to] = step.ends(nodes, &way);
            contact.time_of_bounce(&from.pose(nodes), &to.pose(nodes), step.dt)
        });
    match fractions.fold(1.0, f64::min) {
        1.0.. => span[1],
        fraction => (span[0] + (fraction * (span[1] - span[0])).max(SOONEST)).min(span[1]),
    }
}
