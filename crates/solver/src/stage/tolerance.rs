//! What a stage counts as converged, or as at rest. Each connected component is judged on its own scale.

use tautcloth_core::{DofVector, Misfit, Safeguard};

use super::{Minimiser, Problem, StageObjective, constraints};
use crate::component::Component;
use crate::integrator::Accuracy;
use crate::newton::THRESHOLDS;
use crate::objective::{Distance, Hessian, Objective};
use crate::transaction::Setback;
use crate::{Error, ROUNDING, Settings, Stop};

/// The share of a step's accuracy that Newton's method may leave as its own error, and how many times that at any one node.
const INEXACT: f64 = 0.5;
const AT_ONE_NODE: f64 = 30.0;

/// A stage shorter than this, in s, is solved more closely, so that its error of acceleration grows no further.
const SHORT_STAGE: f64 = 5e-4;

/// For an adjoint, the last move of Newton's method may change the force on a node by this many times what a node bears where a
/// sheet hangs from one side. That move is taken too, so far less remains. With no load, this acceleration in m/s² stands for one.
const RESOLVED: f64 = 2.0;
const LEAST_ACCELERATION: f64 = 1.0;

#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    /// The longest move that may remain: in m, and as a share of the size of the node's component.
    distance: f64,
    share: f64,
    /// The share of a component's load that may be unbalanced at rest.
    imbalance: f64,
    /// Whether the inertia is only the tether of statics.
    pub is_static: bool,
    /// Whether the stage is recorded for its adjoint.
    pub has_adjoint: bool,
    /// The error of the step itself, if that is known. Newton's method then stops once its own is small beside that.
    pub accuracy: Option<Accuracy>,
}

impl Tolerance {
    /// For a stage in which a move changes the velocity by itself over `h`.
    pub fn of_step(settings: &Settings, h: f64) -> Self {
        Self {
            distance: settings.tolerance * h,
            share: settings.size_tolerance,
            imbalance: settings.static_tolerance,
            is_static: false,
            has_adjoint: false,
            accuracy: None,
        }
    }

    /// For an increment of load. Only one that may be the `last` needs the full accuracy.
    pub fn of_statics(settings: &Settings, last: bool) -> Self {
        let share = if last { settings.static_tolerance } else { settings.size_tolerance };
        Self {
            distance: f64::INFINITY,
            share,
            imbalance: 0.0,
            is_static: true,
            has_adjoint: false,
            accuracy: None,
        }
    }
}

/// The scale of one connected component.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    /// The diagonal of its bounding box, in m.
    pub size: f64,
    /// The sum of the constant loads on its nodes, in N.
    load: f64,
    /// The least stiffness that inertia and loads give its motions, for each node, in N/m.
    pub softness: f64,
}

impl StageObjective<'_> {
    /// Measures each component, and regularises the nodes without mass. The assembly must have been linearised at `x`.
    pub(super) fn measure_scales(&mut self, x: &DofVector) {
        let (pose, [loads, _]) = (self.energy.pose(x), &mut self.scratch);
        self.assembly.loads(pose.nodes(), loads);
        self.scales.clear();
        for component in self.components {
            let (size, load) = (
                component.size(&pose),
                component.nodes.iter().map(|&node| loads[node].norm()).sum(),
            );
            // A load restores its component as gravity does a pendulum, with its force over the length. The tethers of statics
            // do not count, since the equilibrium does not depend on them.
            let inertia =
                if self.tolerance.is_static { 0.0 } else { component.sum(&self.inertia.stiffness) };
            let restoring = inertia + if size > 0.0 { load / size } else { 0.0 };
            let softness = if restoring > 0.0 {
                restoring / component.nodes.len() as f64
            } else {
                f64::INFINITY
            };
            self.scales.push(Scale { size, load, softness });
            let diagonal = &mut self.assembly.matrix_mut().diagonal;
            component.nodes.iter().for_each(|&node| diagonal[node].regularise());
        }
        if self.tolerance.has_adjoint && self.assembly.cap_misfit().is_some() {
            let each = self.components.iter().zip(&self.scales);
            self.tolerance.distance = each
                .map(|(it, scale)| self.resolving_move(it, scale))
                .fold(self.tolerance.distance, f64::min);
        }
    }

    /// The move in m that changes the stresses of a `component` by little beside those of its load. An adjoint takes from the strain
    /// of each element whether that is taut or wrinkled, which in stiff cloth the usual tolerance leaves open.
    fn resolving_move(&self, component: &Component, scale: &Scale) -> f64 {
        let (diagonal, count) = (&self.assembly.matrix().diagonal, component.nodes.len());
        let mut stiffnesses =
            Vec::from_iter(component.nodes.iter().map(|&node| diagonal[node].stiffness));
        let median = *stiffnesses.select_nth_unstable_by(count / 2, f64::total_cmp).1;
        let load = scale.load.max(LEAST_ACCELERATION * component.sum(self.energy.nodes.masses()));
        if load > 0.0 { RESOLVED * load / ((count as f64).sqrt() * median) } else { f64::INFINITY }
    }

    /// A `misfit` in multiples of its tolerance. Those of neighbours add up, so each must leave a margin. In stiff cloth, a length
    /// that an inexact solve allows can still hold much energy.
    pub(super) fn measure_misfit(&self, misfit: Misfit) -> f64 {
        let by_length = THRESHOLDS.margin * misfit.length / self.least_tolerance();
        let Some(accuracy) = self.tolerance.accuracy else { return by_length };
        let of_moves = self.components.iter().zip(&self.scales).filter_map(|(it, scale)| {
            Some(it.sum(&self.inertia.stiffness) * self.inexact_tolerance(it, scale)?.powi(2))
        });
        by_length.max((misfit.energy / accuracy.energy.max(of_moves.sum())).sqrt())
    }

    /// The least move in m that the tolerances allow to a node of any component with a size.
    fn least_tolerance(&self) -> f64 {
        let sizes = self.scales.iter().map(|scale| scale.size).filter(|&size| size > 0.0);
        let strict = sizes
            .map(|size| self.tolerance.share.max(ROUNDING) * size)
            .fold(self.tolerance.distance, f64::min);
        let loose = self
            .components
            .iter()
            .zip(&self.scales)
            .filter_map(|(it, scale)| self.inexact_tolerance(it, scale));
        // An inexact solve needs no margin on its misfits.
        strict.max(THRESHOLDS.margin * loose.reduce(f64::min).unwrap_or(0.0))
    }

    /// The root mean square move in m that may remain of a `component`, if the step's accuracy is known.
    fn inexact_tolerance(&self, component: &Component, scale: &Scale) -> Option<f64> {
        let shortness = (SHORT_STAGE * self.energy.context.rate).powi(-2).min(1.0);
        Some(INEXACT * shortness * self.tolerance.accuracy?.for_object(component, scale.size))
    }

    pub(super) fn measure_move(
        &self,
        x: &DofVector,
        gradient: &DofVector,
        direction: &DofVector,
    ) -> Distance {
        let (Tolerance { distance, share, is_static, .. }, pose) =
            (self.tolerance, self.energy.pose(x));
        let matrix = self.assembly.matrix();
        let mut worst = Distance {
            is_rounding: true,
            is_inexact: self.tolerance.accuracy.is_some(),
            ..Distance::default()
        };
        for (component, scale) in self.components.iter().zip(&self.scales) {
            // The energy of the move, over the inertia, is the square of a length that counts false stress as well as false motion.
            let energy: f64 =
                component.nodes.iter().map(|&node| gradient[node].dot(&direction[node])).sum();
            let spread = (energy.abs() / component.sum(&self.inertia.stiffness)).sqrt();
            let mut inexact =
                self.inexact_tolerance(component, scale).filter(|_| spread.is_finite());
            for &node in &component.nodes {
                // The square of a move under 1e-154 m is zero, and a huge stiffness makes such moves.
                let (mut length, moved) =
                    (direction[node].norm().max(direction[node].amax()), x[node].norm());
                worst.length = worst.length.max(length);
                worst.reach =
                    worst.reach.max(if scale.size > 0.0 { length / scale.size } else { 0.0 });

                // Where rounding in the matrix outweighs the node's softest stiffness, it has shortened the move by as much.
                // Its energy then says nothing.
                let stiffness = matrix.diagonal[node].stiffness;
                let shortening = (f64::EPSILON + matrix.shift) * stiffness / scale.softness;
                if shortening > 1.0 && pose.fire(Safeguard::ConditionScaling) {
                    (length, inexact, worst.is_inexact) = (length * shortening, None, false);
                }

                // A lone point has no size, so how far it has moved stands in.
                let size = if scale.size > 0.0 {
                    scale.size
                } else {
                    moved + if is_static { 0.0 } else { share * distance }
                };
                let rounding = ROUNDING * (pose.position(node.into()).amax() + moved + size);
                let error = length / distance.min((share * size).max(rounding));
                let error = inexact
                    .map_or(error, |allowed| error.min(spread.max(length / AT_ONE_NODE) / allowed));
                if error > worst.error {
                    (worst.error, worst.worst) = (error, node);
                }
                worst.is_rounding &= gradient[node].amax() <= stiffness * rounding
                    && length <= rounding + f64::EPSILON.sqrt() * size;
            }
        }
        worst
    }

    /// The setback of a minimisation that ended in `stop`, with this `node` furthest from converging.
    pub(super) fn setback(&self, stop: Stop, node: usize) -> Setback {
        let stiffness =
            self.assembly.matrix().diagonal.get(node).map_or(0.0, |diagonal| diagonal.stiffness);
        let mut scales = self.components.iter().zip(&self.scales);
        let is_unresolved = scales.any(|(it, scale)| {
            it.nodes.contains(&node) && f64::EPSILON * stiffness > scale.softness
        });
        Setback::Unsolved {
            stop: if is_unresolved { Stop::TooStiff } else { stop },
            node,
            stiffness,
        }
    }
}

impl Problem {
    /// Whether nothing would move by more than the tolerance with no forces, and no support moves at all from `x`.
    pub(super) fn may_be_at_rest(&self, x: &DofVector) -> bool {
        let is_slow = self.inertia.aim.iter().all(|aim| aim.amax() < self.tolerance.distance);
        !self.tolerance.is_static && is_slow && x.iter().flatten().all(|&part| part == 0.0)
    }
}

/// Whether the forces balance at the start of a stage as well as statics would have them. If so, their stresses are carried.
///
/// Stiff elements leave more than that in rounding, which is excused while it is slight beside the load.
pub(super) fn is_at_rest(
    Minimiser { objective, x, gradient, .. }: &mut Minimiser,
) -> Result<bool, Error> {
    objective.energy.context.smoothing = None;
    objective.linearise(x, Hessian::Projected, gradient)?;
    let (Tolerance { share, imbalance, .. }, diagonal) =
        (objective.tolerance, &objective.assembly.matrix().diagonal);
    let is_at_rest = objective.components.iter().zip(&objective.scales).all(
        |(component, &Scale { size, load, .. })| {
            let rounding =
                |node: usize| ROUNDING * (objective.energy.nodes.positions()[node].amax() + size);
            let excess = |&node: &usize| {
                (gradient[node].norm()
                    - (diagonal[node].stiffness - diagonal[node].inertia) * rounding(node))
                .max(0.0)
            };
            let residual: f64 = component.nodes.iter().map(|&node| gradient[node].norm()).sum();
            component.nodes.iter().map(excess).sum::<f64>() <= imbalance * load
                && (load == 0.0 || residual <= share * load)
        },
    );
    if is_at_rest {
        objective.predict(x);
        objective.assembly.carry_stress(objective.energy.at(x), 1.0);
        constraints::measure_only(objective);
    }
    Ok(is_at_rest)
}
