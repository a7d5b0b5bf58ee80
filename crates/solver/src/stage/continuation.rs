//! Dirichlet continuation: supports that have been moved must reach their places without passing through anything.
//!
//! With contact they start the stage at a displacement that puts them where they were, and have arrived when it is zero. For the
//! rest of the way `r`, the tangent predictor moves the free nodes by `-H⁻¹ H_s r`, as far as the terms allow. Newton's
//! method then corrects them.

use tautcloth_core::{DofVector, Nodes, Vec3};

use super::Minimiser;
use crate::linear::LinearSolver;
use crate::newton::{Callback, THRESHOLDS};
use crate::objective::Objective;
use crate::{Error, NEGLIGIBLE, Stop, pool};

/// For each point, the part of the displacement `x` that belongs to supports.
pub(super) fn of_supports(nodes: &Nodes, x: &DofVector) -> impl Iterator<Item = Vec3> {
    nodes.points().zip(x.iter()).enumerate().map(|(index, (point, &part))| {
        match index < nodes.len() {
            true => part - nodes.free_part(index, part),
            false if nodes.is_anchor(point) => part,
            false => Vec3::zeros(),
        }
    })
}

/// Whether some support has not arrived at `x`.
pub(super) fn is_unfinished(nodes: &Nodes, x: &DofVector) -> bool {
    of_supports(nodes, x).any(|left| left != Vec3::zeros())
}

/// Takes the supports to their places, or returns the reason why they cannot go there.
pub(super) fn bring_supports(
    newton: &mut Minimiser,
    max_iterations: usize,
    callback: Callback,
) -> Result<Option<Stop>, Error> {
    let (nodes, mut stalls) = (newton.objective.energy.nodes, 0);
    while is_unfinished(nodes, &newton.x) {
        let Some(size) = pool::run(newton.options.is_parallel, || predict(newton))? else {
            return Ok(Some(Stop::Singular));
        };
        newton.monitor.restart();
        stalls = if size < NEGLIGIBLE { stalls + 1 } else { 0 };
        if stalls == THRESHOLDS.patience || newton.monitor.iterations >= max_iterations {
            return Ok(Some(Stop::Blocked));
        }
        if size < 1.0 && !correct(newton, callback)? {
            return Ok(Some(Stop::Singular));
        }
    }
    Ok(None)
}

/// Iterates until the line search takes most of a step, and returns false if the matrix is singular. Until then the point is far
/// from the path of equilibria, and each further prediction would close the tightest gaps more, until the scene jams.
fn correct(newton: &mut Minimiser, callback: Callback) -> Result<bool, Error> {
    for _ in 0..THRESHOLDS.patience {
        if newton.minimise(newton.monitor.iterations + 1, callback)? == Stop::Singular {
            return Ok(false);
        } else if newton.monitor.last.step_size >= 0.5 {
            break;
        }
    }
    Ok(true)
}

/// Makes one move of the tangent predictor, and returns its share of the way that was left, unless the matrix is singular.
fn predict(newton: &mut Minimiser) -> Result<Option<f64>, Error> {
    if !newton.factorise()? {
        return Ok(None);
    }
    let Minimiser { objective, linear, x, direction, .. } = newton;
    let mut rest = DofVector::from_iter(of_supports(objective.energy.nodes, x).map(|left| -left));
    rest.follow_nodes(objective.energy.nodes);
    direction.fill(Vec3::zeros());
    objective.predict(direction);
    objective.multiply(x, &rest, direction);
    linear.solve(direction);
    direction.axpby(1.0, 1.0, &rest);
    let mut size = newton.feasible_step();
    while size > f64::EPSILON
        && !newton.objective.try_move(&mut newton.x, size, &newton.direction, &mut newton.gradient)
    {
        size /= 2.0;
    }
    Ok(Some(size))
}
