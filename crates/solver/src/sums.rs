//! Energies and forces where no matrix is needed, and so no plan of assembly.

use rayon::prelude::*;
use tautcloth_core::{Buffers, Error, Pose, Term, Vec3, Want};

use crate::TermEnergy;

/// Runs of a fixed length, summed in order, give the same bits on any number of threads.
const ELEMENTS_A_RUN: usize = 1024;

pub(crate) fn energy(term: &dyn Term, pose: &Pose) -> Result<TermEnergy, Error> {
    let runs = evaluate(term, pose, Want::VALUE)?;
    let energy = runs.iter().flat_map(|run| &run.values).fold(0.0, |sum, value| sum + value);
    Ok(TermEnergy { name: term.name().into(), energy })
}

/// Calls `add(node, force)` for the force of each element on each of its nodes.
pub(crate) fn for_each_force(
    term: &dyn Term,
    pose: &Pose,
    mut add: impl FnMut(usize, Vec3),
) -> Result<(), Error> {
    let (runs, mut points) = (evaluate(term, pose, Want::GRADIENT)?, Vec::new());
    term.stencils(pose.nodes(), &mut points);
    for (&point, gradient) in points.iter().zip(runs.iter().flat_map(|run| &run.gradients)) {
        pose.nodes().weights(point).for_each(|(node, weight)| add(node, -weight * gradient));
    }
    Ok(())
}

fn evaluate(term: &dyn Term, pose: &Pose, want: Want) -> Result<Vec<Buffers>, Error> {
    let count = term.element_count(pose.nodes());
    let runs = (0..count.div_ceil(ELEMENTS_A_RUN)).into_par_iter().map(|run| {
        let (first, mut buffers) = (run * ELEMENTS_A_RUN, Buffers::default());
        buffers.evaluate(term, pose, first..count.min(first + ELEMENTS_A_RUN), want);
        buffers.require_finite(term, first).map(|()| buffers)
    });
    // Collected whole, so that the error is the first one whichever thread finds it.
    runs.collect::<Vec<_>>().into_iter().collect()
}
