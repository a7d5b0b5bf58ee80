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

/// How many stalls are borne before the laws are taken as they are, or the step is halved.
const MOST_STALLS: usize = 5;

/// Smoothed laws that stall with moves of this share of an object's size have stresses that have run away. With contact, the laws
/// themselves would take far longer to come back from that.
const FAR: f64 = 0.002;

/// A solution under frozen friction is the answer if the limits between each two objects are within a share of the true ones. That
/// is a small one for the first solution, since friction that follows may yet converge from there.
const FAITHFUL: [f64; 2] = [0.025, 0.25];

/// `is_lagged` says whether the last round of the stage ended with frozen friction, which this one then keeps.
pub(super) fn minimise(
    newton: &mut Minimiser,
    max_iterations: usize,
    may_be_shortened: bool,
    is_lagged: &mut bool,
    callback: Callback,
) -> Result<Stop, Error> {
    if let Some(stop) = continuation::bring_supports(newton, max_iterations, callback)? {
        return Ok(stop);
    }
    let mut is_frozen = std::mem::take(is_lagged) && calm_friction(newton);
    let mut thaws = usize::from(is_frozen);
    // The loop ends, since every pass takes an iteration or turns smoothing off.
    while newton.monitor.iterations < max_iterations {
        let is_smoothed = newton.objective.energy.context.smoothing.is_some();
        let stop = newton
            .minimise(if is_smoothed { max_iterations / 2 } else { max_iterations }, callback)?;
        let may_be_saddle =
            newton.options.tries_exact_hessian && newton.factorised != Hessian::Exact;
        let has_caps = is_smoothed && newton.objective.assembly.cap_misfit().is_some();
        let has_stalled =
            stop == Stop::Circling && newton.monitor.stalls >= MOST_STALLS * THRESHOLDS.patience;
        let has_run_away = has_caps
            && newton.objective.energy.contact.is_some()
            && (stop == Stop::IterationLimit
                || (has_stalled && newton.monitor.last.distance.reach > FAR));
        let is_lost = has_run_away || (has_stalled && newton.objective.lags());
        match stop {
            _ if has_run_away && may_be_shortened => return Ok(stop),
            Stop::IterationLimit if is_smoothed && !has_caps => {
                newton.objective.energy.context.smoothing = None;
            }
            _ if (is_lost || stop == Stop::IterationLimit)
                && has_caps
                && newton.options.safeguards.fire(Safeguard::UnsmoothedLaw) =>
            {
                newton.objective.energy.context.smoothing = None;
                newton.monitor.restart();
            }
            _ if is_lost => return Ok(stop),
            Stop::Circling => is_frozen = is_frozen || calm_friction(newton),
            _ if !stop.is_solved() => return Ok(stop),
            _ if may_be_saddle && stability::leave_saddle(newton)? => newton.monitor.restart(),
            _ if is_frozen => {
                let contact = newton.objective.energy.contact_at(&newton.x);
                *is_lagged = contact.is_some_and(|(contact, pose)| {
                    contact.thaw_friction(&pose, FAITHFUL[thaws.min(1)])
                });
                thaws += 1;
                if *is_lagged {
                    return Ok(stop);
                } else if thaws == MOST_STALLS {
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

/// See [`ContactSet::calm_friction`](tautcloth_core::ContactSet::calm_friction).
fn calm_friction(Minimiser { objective, options, .. }: &mut Minimiser) -> bool {
    objective.energy.contact.as_deref_mut().is_some_and(|it| it.calm_friction(&options.safeguards))
}
