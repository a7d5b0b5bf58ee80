//! The objective of a stage: inertia, plus the energy of every implicit term and of contact, as a function of the displacements.
//!
//! Its dual variables are the stresses that elements carry, and the forces of contact. Contact is a potential like any other, and
//! a limit on each move.

use tautcloth_core::{
    ContactSet, Curvature, DofVector, Nodes, Pose, RankOne, Safeguard, Solve, StageContext, Term,
    Vec3, extent,
};

use super::anderson::Anderson;
use super::tolerance::Scale;
use super::{Inertia, Problem, Tolerance, continuation};
use crate::assembly::{Assembly, Sum};
use crate::component::Component;
use crate::newton::THRESHOLDS;
use crate::objective::{Distance, Hessian, Objective, StepSize};
use crate::report::timed;
use crate::{Error, Method, Model, State, StepReport};

/// The most that the kink of a capped law is smoothed, as a strain. A tenth of it, or ten times, takes more iterations.
const MOST_SMOOTHING: f64 = 1e-3;

/// The terms of a stage, and what their poses share.
pub(crate) struct Energy<'a> {
    pub nodes: &'a Nodes,
    pub context: &'a mut StageContext,
    /// The model's terms, without the explicit ones, and then the inertia.
    pub terms: Vec<Option<&'a dyn Term>>,
    pub contact: Option<&'a mut dyn ContactSet>,
}

impl Energy<'_> {
    pub fn at<'b>(&'b self, x: &'b DofVector) -> Sum<'b> {
        Sum {
            terms: &self.terms,
            contact: self.contact.as_deref().map(|it| it as _),
            pose: self.pose(x),
        }
    }

    pub fn pose<'b>(&'b self, x: &'b DofVector) -> Pose<'b> {
        Pose::new(self.nodes, self.context, x)
    }

    fn rank_ones(&self) -> impl Iterator<Item = &dyn RankOne> {
        self.terms.iter().flatten().filter_map(|term| term.rank_one())
    }

    /// Contact with the pose at `x`, if contact is on.
    pub fn contact_at<'b>(
        &'b mut self,
        x: &'b DofVector,
    ) -> Option<(&'b mut dyn ContactSet, Pose<'b>)> {
        Some((self.contact.as_deref_mut()?, Pose::new(self.nodes, self.context, x)))
    }
}

pub(crate) struct StageObjective<'a> {
    pub energy: Energy<'a>,
    pub inertia: &'a Inertia,
    pub assembly: &'a mut Assembly,
    pub components: &'a [Component],
    /// The scale of each component at the last linearisation.
    pub scales: Vec<Scale>,
    pub tolerance: Tolerance,
    pub method: Method,
    /// For each term, whether it reads the lagged configuration.
    pub lagging: Vec<bool>,
    pub anderson: Anderson,
    /// The time that has been spent.
    pub work: StepReport,
    pub scratch: [DofVector; 2],
}

impl<'a> StageObjective<'a> {
    pub fn new(
        (model, state): (&'a Model, &'a State),
        contact: Option<&'a mut dyn ContactSet>,
        (assembly, components): (&'a mut Assembly, &'a [Component]),
        Problem { context, inertia, tolerance, .. }: &'a mut Problem,
        method: Method,
    ) -> Self {
        let (nodes, inertia) = (&state.nodes, &*inertia);
        let terms =
            model.terms().map(|(_, term)| term).chain([inertia as &dyn Term]).zip(&assembly.shapes);
        let terms =
            Vec::from_iter(terms.map(|(term, shape)| shape.coupling.is_implicit().then_some(term)));
        let lagging = terms
            .iter()
            .map(|term| term.is_some_and(|term| term.lags(&context.pose(nodes))))
            .collect();
        let mut work = StepReport::default();
        timed(&mut work.timings.analysis, || assembly.plan_matrix(nodes, &inertia.stiffness));
        timed(&mut work.timings.collision, || {
            assembly.set_contact(nodes, contact.as_deref().map(|it| it as _))
        });
        assembly.load_stress(&state.warm_start);
        Self {
            energy: Energy { nodes, context, terms, contact },
            inertia,
            assembly,
            components,
            scales: Vec::new(),
            tolerance: *tolerance,
            method,
            lagging,
            anderson: Anderson::default(),
            work,
            scratch: [DofVector::zeros(nodes), DofVector::zeros(nodes)],
        }
    }

    /// Whether any force has no potential.
    pub fn lags(&self) -> bool {
        self.lagging.contains(&true)
    }

    /// Makes `x` the base, and writes the `gradient` there. With a `curvature` it sums the matrix too.
    pub fn evaluate(
        &mut self,
        x: &DofVector,
        curvature: Option<Curvature>,
        gradient: &mut DofVector,
    ) -> Result<(), Error> {
        if self.energy.rank_ones().next().is_some() {
            self.energy.context.lagged.copy_from_slice(x);
        }
        let linearise =
            || self.assembly.linearise(self.energy.at(x), |_| true, curvature, gradient);
        Ok(timed(&mut self.work.timings.assembly, linearise)?)
    }

    /// The force that holds each node along its fixed axes at the solution `x`. It also writes the `gradient` there.
    pub fn reactions(
        &mut self,
        x: &DofVector,
        gradient: &mut DofVector,
    ) -> Result<Vec<Vec3>, Error> {
        self.evaluate(x, None, gradient)?;
        Ok(self.assembly.reactions(self.energy.at(x)))
    }

    /// Moves `x` by `size` times a `direction`, unless an energy is not defined there, and returns whether it did. The move must
    /// lie on the safe part of the last [`step_limit`](Objective::step_limit). It overwrites the `gradient` either way.
    pub fn try_move(
        &mut self,
        x: &mut DofVector,
        size: f64,
        direction: &DofVector,
        gradient: &mut DofVector,
    ) -> bool {
        let mut trial = std::mem::take(&mut self.scratch[0]);
        trial.set_along(x, size, direction);
        let is_defined = self.evaluate(&trial, None, gradient).is_ok()
            && self.inactive_energy(&trial).is_finite();
        if is_defined {
            std::mem::swap(x, &mut trial);
            self.update_active_set(x, 1.0);
        }
        self.scratch[0] = trial;
        is_defined
    }

    /// The largest safe multiple of a straight `direction` from `x`, up to 1.
    pub fn limit_along(&mut self, x: &DofVector, direction: &DofVector) -> f64 {
        let mut trial = std::mem::take(&mut self.scratch[0]);
        trial.set_along(x, 1.0, direction);
        let limit = self.step_limit(x, &trial);
        self.scratch[0] = trial;
        limit
    }

    /// See [`ContactSet::update_active_set`].
    pub fn update_active_set(&mut self, x: &DofVector, share: f64) -> f64 {
        let Some((contact, pose)) = self.energy.contact_at(x) else { return 0.0 };
        timed(&mut self.work.timings.collision, || {
            let error = contact.update_active_set(&pose, share);
            self.assembly.set_contact(pose.nodes(), Some(&*contact));
            error
        })
    }

    fn inactive_energy(&mut self, x: &DofVector) -> f64 {
        let energy = || {
            self.energy.contact_at(x).map_or(0.0, |(contact, pose)| contact.inactive_energy(&pose))
        };
        timed(&mut self.work.timings.collision, energy)
    }

    /// Has capped laws linearised at their carried stress, as in a smoothing Newton method (Qi, Sun and Zhou 2000), since a line
    /// search on such a law crawls from kink to kink. The first smoothing follows from how far the velocities deform an object.
    /// Only the `first` round has that far to go.
    pub fn start_smoothing(&mut self, x: &DofVector, first: bool) {
        let (pose, aim) = (self.energy.pose(x), &self.inertia.aim);
        let reach = |component: &Component| {
            extent(component.nodes.iter().map(|&node| aim[node])) / component.size(&pose)
        };
        let reach = self.components.iter().filter(|_| first).map(reach).fold(0.0, f64::max);
        self.energy.context.smoothing = (self.method != Method::Textbook).then(|| smoothing(reach));
    }
}

/// The smoothing after a move by this share of an object's size: the strain if its two ends had moved apart by that much.
fn smoothing(reach: f64) -> f64 {
    (2.0 * reach).min(MOST_SMOOTHING)
}

impl Objective for StageObjective<'_> {
    type Matrix = Assembly;

    fn linearise(
        &mut self,
        x: &DofVector,
        hessian: Hessian,
        gradient: &mut DofVector,
    ) -> Result<(), Error> {
        if self.lags() {
            self.energy.context.lagged.copy_from_slice(x);
        }
        let curvature =
            if hessian == Hessian::Exact { Curvature::Unclamped } else { self.method.curvature() };
        self.evaluate(x, Some(curvature), gradient)?;
        timed(&mut self.work.timings.assembly, || self.assembly.measure_diagonal());
        self.measure_scales(x);
        let linearise = |part: &dyn RankOne| {
            let mut slope = DofVector::zeros(self.energy.nodes);
            (part.linearise(&self.energy.pose(x), &mut slope), slope)
        };
        self.assembly.rank_ones = self.energy.rank_ones().map(linearise).collect();
        Ok(())
    }

    fn matrix(&mut self) -> &mut Assembly {
        self.assembly
    }

    fn multiply(&mut self, x: &DofVector, vector: &DofVector, product: &mut DofVector) {
        let (base, way) = (self.energy.at(x), self.energy.pose(vector));
        timed(&mut self.work.timings.assembly, || {
            self.assembly.sum_forces(base, product, |batch, view, forces| {
                batch.multiply(view, &way, forces)
            });
        });
        for (stiffness, slope) in &self.assembly.rank_ones {
            let (nodes, stress) = (self.energy.nodes, stiffness * slope.dot(vector));
            (0..nodes.len())
                .for_each(|node| product[node] += nodes.free_part(node, stress * slope[node]));
        }
    }

    fn change(&mut self, x: &DofVector, trial: &DofVector, resolution: f64) -> f64 {
        let mut unassembled = self.inactive_energy(trial);
        self.energy
            .rank_ones()
            .for_each(|part| unassembled += part.remainder(&self.energy.pose(trial)));
        let [halfway, _] = &mut self.scratch;
        halfway.copy_from_slice(x);
        halfway.axpby(0.5, 0.5, trial);
        unassembled
            + timed(&mut self.work.timings.search, || {
                self.assembly.change(self.energy.at(x), [halfway, trial], resolution)
            })
    }

    fn distance(&self, x: &DofVector, gradient: &DofVector, direction: &DofVector) -> Distance {
        self.measure_move(x, gradient, direction)
    }

    fn step_limit(&mut self, x: &DofVector, trial: &DofVector) -> f64 {
        let (from, to) = (self.energy.pose(x), self.energy.pose(trial));
        // `max` turns a NaN into zero: no move is known to be safe.
        let limit = self
            .energy
            .terms
            .iter()
            .flatten()
            .map(|term| term.step_limit(&from, &to).max(0.0))
            .fold(1.0, f64::min);
        let Some((contact, from)) = self.energy.contact_at(x) else { return limit };
        limit.min(timed(&mut self.work.timings.collision, || {
            contact.time_of_impact(&from, &from.with_displacement(trial))
        }))
    }

    fn direction(
        &mut self,
        x: &DofVector,
        gradient: &mut DofVector,
        direction: &mut DofVector,
        solve: Solve,
    ) {
        direction.copy_from_slice(gradient);
        solve(direction);
        if self.lags() && self.energy.pose(x).fire(Safeguard::AndersonAcceleration) {
            self.lead_lagged_configuration(x, gradient, direction, solve);
        }
    }

    /// The first gap that a direction closes would end the whole move, so the direction is projected onto the gaps.
    fn feasible_step(
        &mut self,
        x: &DofVector,
        gradient: &DofVector,
        direction: &mut DofVector,
        solve: Solve,
    ) -> f64 {
        let mut size = self.limit_along(x, direction);
        let mut projected = std::mem::take(&mut self.scratch[1]);
        if let Some((contact, from)) = self.energy.contact_at(x)
            && size < 1.0
            && from.fire(Safeguard::DirectionProjection)
        {
            projected.copy_from_slice(direction);
            contact.project(&from, &mut projected, solve, THRESHOLDS.inner_solves);
            let is_downhill =
                gradient.dot(&projected) < 0.0 || continuation::is_unfinished(from.nodes(), x);
            let further = if is_downhill { self.limit_along(x, &projected) } else { 0.0 };
            if further > size {
                std::mem::swap(direction, &mut projected);
                self.predict(direction);
                size = further;
            } else {
                // Contact predicts from its last collision test, which must be that of the direction that stays.
                self.limit_along(x, direction);
            }
        }
        if let Some((contact, from)) = self.energy.contact_at(x) {
            projected.set_along(x, 1.0, direction);
            timed(&mut self.work.timings.collision, || {
                contact.predict(&from, &from.with_displacement(&projected), gradient)
            });
        }
        self.scratch[1] = projected;
        size
    }

    fn predict(&mut self, direction: &DofVector) {
        timed(&mut self.work.timings.assembly, || {
            self.assembly.predict_stress(self.energy.at(direction))
        });
    }

    fn linearisation_error(&mut self, x: &DofVector, size: f64, error: &mut DofVector) -> bool {
        let has_strains = self.assembly.has_strains();
        if has_strains {
            timed(&mut self.work.timings.search, || {
                self.assembly.sum_forces(self.energy.at(x), error, |batch, view, forces| {
                    batch.linearisation_error(view, size, forces)
                });
            });
        }
        has_strains
    }

    /// A direction within the tolerances is the whole way to the solution, so its predictions are taken whole.
    fn accept(
        &mut self,
        x: &DofVector,
        StepSize { taken, feasible }: StepSize,
        distance: &Distance,
    ) -> f64 {
        let is_last = distance.is_within_tolerance() || (taken == 0.0 && distance.is_rounding);
        let misfit = self.assembly.cap_misfit().map_or(0.0, |misfit| self.measure_misfit(misfit));
        self.assembly.carry_stress(self.energy.at(x), if is_last { 1.0 } else { taken.min(1.0) });
        if let Some(strain) = &mut self.energy.context.smoothing {
            *strain = smoothing(distance.reach);
        }
        let contact =
            self.update_active_set(x, if is_last { 1.0 } else { (taken / feasible).min(1.0) });
        // An inexact solve needs no margin on the forces of contact.
        misfit.max(if self.tolerance.accuracy.is_some() {
            contact / THRESHOLDS.margin
        } else {
            contact
        })
    }
}
