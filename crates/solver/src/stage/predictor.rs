//! The starting point of a stage: the inertial predictor, and then a coarse correction of each free component.
//!
//! The predictor saves about a tenth of the iterations. The correction is a matter of the answer: only inertia resists the
//! translation of a free component, and in a long step that is lost in the rounding of the matrix's stiff entries. The
//! factorisation alone would let free cloth fall too slowly.

use tautcloth_core::{Safeguard, Vec3, extent};

use super::{Minimiser, continuation};
use crate::{Error, NEGLIGIBLE};

/// The share of its size by which a component can be deformed and stay near enough to its shape to start from.
pub(super) const LARGE_DEFORMATION: f64 = 0.25;

pub(super) fn predict(newton: &mut Minimiser) -> Result<(), Error> {
    let Minimiser { objective, x, gradient, direction, .. } = newton;
    let (pose, inertia) = (objective.energy.pose(x), objective.inertia);
    direction
        .iter_mut()
        .zip(continuation::of_supports(pose.nodes(), x))
        .for_each(|(part, left)| *part = -left);
    for component in
        objective.components.iter().filter(|component| component.sum(&inertia.stiffness) > 0.0)
    {
        let anchor = component.is_anchored(pose.nodes()).then(Vec3::zeros);
        let moves = component.nodes.iter().map(|&node| inertia.aim[node] - x[node]);
        if extent(moves.chain(anchor)) <= LARGE_DEFORMATION * component.size(&pose)
            || !pose.fire(Safeguard::PredictorLimit)
        {
            for &node in &component.nodes {
                direction[node] += pose.nodes().free_part(node, inertia.aim[node] - x[node]);
            }
        }
    }
    direction.follow_nodes(pose.nodes());
    let size = objective.limit_along(x, direction);
    // A new active set has a gradient of its own.
    if !objective.try_move(x, size, direction, gradient) || objective.energy.contact.is_some() {
        objective.evaluate(x, None, gradient)?;
    }
    translate_free_components(newton);
    Ok(())
}

/// Translates each component until its inertia balances its net force, if that shows that nothing else resists the move.
fn translate_free_components(
    Minimiser { objective, x, gradient, direction, options, .. }: &mut Minimiser,
) {
    let (nodes, mut loaded) = (objective.energy.nodes, Vec::new());
    direction.fill(Vec3::zeros());
    for component in objective.components {
        let (net, stiffness) =
            (component.free_sum(nodes, gradient), component.sum(&objective.inertia.stiffness));
        if stiffness > 0.0 && net != Vec3::zeros() {
            component.nodes.iter().for_each(|&node| direction[node] = -net / stiffness);
            loaded.push((component, net.norm()));
        }
    }
    direction.follow_nodes(nodes);
    if loaded.is_empty() || objective.limit_along(x, direction) < 1.0 {
        return;
    }
    let mut trial = x.clone();
    trial.axpby(1.0, 1.0, direction);
    if objective.evaluate(&trial, None, gradient).is_err() {
        // A component that would leave the domain of a term is not free.
        let undefined =
            objective.assembly.undefined_points().flat_map(|point| nodes.weights(point));
        undefined.for_each(|(node, _)| gradient[node] = Vec3::repeat(f64::NAN));
    }
    let mut is_any_free = false;
    for (component, net) in loaded {
        let is_free = component.free_sum(nodes, gradient).norm() <= NEGLIGIBLE * net;
        component
            .nodes
            .iter()
            .filter(|_| !is_free)
            .for_each(|&node| direction[node] = Vec3::zeros());
        is_any_free |= is_free;
    }
    direction.follow_nodes(nodes);
    if is_any_free
        && objective.limit_along(x, direction) == 1.0
        && options.safeguards.fire(Safeguard::CoarseCorrection)
    {
        x.axpby(1.0, 1.0, direction);
        objective.update_active_set(x, 1.0);
    }
}
