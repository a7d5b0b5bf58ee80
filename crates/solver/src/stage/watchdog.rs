//! Sees one minimisation through, when its objective changes between iterations and so need not fall.
//!
//! Smoothed laws, friction and forces with no potential all change it. The first two have a fixed objective to fall back on, on
//! which a line search must converge: the laws as they are, and friction frozen at its present limits and normals, as Incremental
//! Potential Contact (Li et al. 2020) always has it.

use tautcloth_core::Safeguard;

use super::{Minimiser, continuation, stability};
use crate::newton::{Callback, THRESHOLDS};
use crate::objective::Hessian;
use crate::{Error, Stop};

/// How many stalls are borne before the step is halved instead, which is by then the cheaper way.
const MOST_STALLS: usize = 5;

pub(super) fn minimise(
    newton: &mut Minimiser,
    max_iterations: usize,
    callback: Callback,
) -> Result<Stop, Error> {
    if let Some(stop) = continuation::bring_supports(newton, max_iterations, callback)? {
        return Ok(stop);
    }
    let (mut freezes, mut is_frozen) = (0, false);
    // The loop ends, since every pass takes an iteration or turns smoothing off.
    while newton.monitor.iterations < max_iterations {
        let is_smoothed = newton.objective.energy.context.smoothing.is_some();
        let stop = newton
            .minimise(if is_smoothed { max_iterations / 2 } else { max_iterations }, callback)?;
        let may_be_saddle =
            newton.options.tries_exact_hessian && newton.factorised != Hessian::Exact;
        match stop {
            Stop::IterationLimit
                if is_smoothed && newton.objective.assembly.cap_misfit().is_none() =>
            {
                newton.objective.energy.context.smoothing = None;
            }
            Stop::IterationLimit
                if is_smoothed && newton.options.safeguards.fire(Safeguard::UnsmoothedLaw) =>
            {
                newton.objective.energy.context.smoothing = None;
                newton.monitor.restart();
            }
            Stop::Circling
                if newton.objective.lags()
                    && newton.monitor.stalls >= MOST_STALLS * THRESHOLDS.patience =>
            {
                return Ok(stop);
            }
            Stop::Circling if !is_frozen => {
                let contact = newton.objective.energy.contact.as_deref_mut();
                is_frozen = contact
                    .is_some_and(|contact| contact.freeze_friction(&newton.options.safeguards));
                freezes += usize::from(is_frozen);
            }
            Stop::Circling => {}
            _ if !stop.is_solved() => return Ok(stop),
            _ if may_be_saddle && stability::leave_saddle(newton)? => newton.monitor.restart(),
            _ if is_frozen => {
                // The first solution under frozen friction is only a better start. A later one is the answer, if it is faithful.
                let contact = newton.objective.energy.contact_at(&newton.x);
                if contact.is_some_and(|(contact, pose)| contact.thaw_friction(&pose))
                    && freezes > 1
                {
                    newton.objective.work.lagged += 1;
                    return Ok(stop);
                } else if freezes == MOST_STALLS {
                    return Ok(Stop::Circling);
                }
                is_frozen = false;
                newton.objective.update_active_set(&newton.x, 1.0);
                newton.monitor.restart();
            }
            _ => return Ok(stop),
        }
    }
    Ok(Stop::IterationLimit)
}
