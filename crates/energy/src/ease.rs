//! Eases in a parameter that was changed between steps, so that every stage sees it move steadily.

use tautcloth_core::Stage;

/// Updates `memory` for a stage: how far each of `values` is still behind, then each at the end of
/// the last step, then 1 if there has been a step.
pub(crate) fn ease(memory: &mut [f64], values: &[f64], stage: &Stage) {
    let (behind, rest) = memory.split_at_mut(values.len());
    let (last, known) = rest.split_at_mut(values.len());
    for ((behind, last), value) in behind.iter_mut().zip(&*last).zip(values) {
        *behind = known[0] * (1.0 - stage.progress) * (value - last);
    }
    if stage.progress == 1.0 {
        last.copy_from_slice(values);
        known[0] = 1.0;
    }
}
