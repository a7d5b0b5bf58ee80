//! Explicit steps at two rates, as in r-RESPA (Tuckerman, Berne and Martyna 1992).
//!
//! Stretch is stiff and cheap, so its fused kernels take short inner steps, near the limit of stability. Every other term, such as
//! bending, wind or a user's own, is slow, and acts by a kick at each end of a far longer outer step. Constant loads act throughout.
//! A plate that would make the outer steps too short joins the inner ones.
//! Contact acts by impulses in each inner step, and an outer step counts only if its straight move is free of collisions.

mod choice;
mod collisions;
mod inertia;
mod pace;
mod partition;
mod region;
mod spectrum;
mod team;
mod tile;

use std::ops::ControlFlow;

use tautcloth_core::fused::Findings;
use tautcloth_core::{ContactSet, DofVector, Impulses, StageContext, Vec3};

use crate::integrator::{
    Allowance, Drive, Motion, Step, combine, finish, forces_of, is_path_clear, is_within_limits,
};
use crate::transaction::Transaction;
use crate::{Error, Iteration, pool};
pub(crate) use choice::Fast;
use choice::{Role, Split, choose};
use team::{Contacts, Team};
use tile::Run;

/// How far ahead forces are taken, as a share of the stable step. That damps only the vibrations of a few cells.
const DAMPING: f64 = 0.1;

/// The inner step times the highest frequency. With that damping, the limit is 1.83.
const STABLE: f64 = 1.75;

/// The fewest inner steps of an outer one, so that they shrink with it when the accuracy asks, and the most at the rest size, so
/// that the shifts stay small.
const INNER_STEPS: [usize; 2] = [8, 256];

/// How many times shorter than stability asks contact may make the inner steps.
const MOST_HASTE: f64 = 32.0;

/// By how much an outer step may outgrow one whose move was not clear, and each later one the last.
const CAUTIOUS_GROWTH: f64 = 1.2;

/// The outer steps after which the observer is due.
const UNOBSERVED: usize = 32;

/// Goes on from the share of a `drive` that has been `reached` for as long as explicit steps are the cheaper way, and returns the
/// share after them. `loads` are the constant loads at its start, and the estimated errors are added to the `totals`.
pub(crate) fn advance(
    transaction: &mut Transaction,
    (drive, reached): (&Drive, f64),
    loads: &DofVector,
    totals: &mut Vec<f64>,
) -> Result<f64, Error> {
    let Some(split) = choose(transaction, (drive, reached), loads)? else { return Ok(reached) };
    // An error loses the team, and the next advance makes another.
    let Some(mut team) = place_of_team(transaction).and_then(Option::take) else {
        return Ok(reached);
    };
    // The forces of the terms are taken without the barriers of contact.
    let mut contact = transaction.contact.take();
    let motion =
        Outer::new(transaction, (drive, reached), split, &mut team, contact.as_deref_mut());
    let end = motion.and_then(|motion| motion.follow(transaction, totals));
    transaction.contact = contact;
    let end = end?;
    if let Some(place) = place_of_team(transaction) {
        *place = Some(team);
    }
    let Some((reached, velocity)) = end else { return Ok(reached) };
    // The run ends as any other step does.
    let (step, displacement) = (
        Step::new(transaction.state, drive, [reached; 2]),
        DofVector::zeros(&transaction.state.nodes),
    );
    transaction.report.steps -= 1;
    finish(transaction, &step, Motion { displacement, velocity, ..Motion::default() })
        .map(|()| reached)
}

fn place_of_team<'a>(transaction: &'a mut Transaction) -> Option<&'a mut Option<Team>> {
    Some(&mut transaction.plan.as_mut()?.fast.as_mut()?.team)
}

/// The motion between two outer steps.
struct Outer<'a> {
    split: Split,
    team: &'a mut Team,
    contact: Option<&'a mut dyn ContactSet>,
    drive: &'a Drive,
    allowance: Allowance,
    /// The forces of the steady terms, and for each node one over its mass along each free axis.
    loads: DofVector,
    inverses: DofVector,
    /// The velocities of the nodes and supports, without the kick that ends the last step.
    velocities: DofVector,
    /// The forces of the slow terms, and how long they have yet to act for the last step, in s.
    forces: DofVector,
    owed: f64,
    /// The mean acceleration in the last step.
    acceleration: Option<DofVector>,
    /// By what share stretch makes any element stiffer than at rest.
    stiffening: f64,
    /// The length of the next step in s, and the share of the drive that lies behind.
    length: f64,
    reached: f64,
    /// The longest step whose straight move is expected to be clear, in s.
    clear: f64,
}

impl<'a> Outer<'a> {
    fn new(
        transaction: &mut Transaction,
        (drive, reached): (&'a Drive, f64),
        split: Split,
        team: &'a mut Team,
        contact: Option<&'a mut dyn ContactSet>,
    ) -> Result<Self, Error> {
        let (step, still) = (
            Step::new(transaction.state, drive, [reached; 2]),
            DofVector::zeros(&transaction.state.nodes),
        );
        let loads = forces_of(
            transaction,
            |term| split.roles[term] == Role::Steady,
            &step,
            0.0,
            [&still, &step.velocity],
        )?;
        let (allowance, nodes) = (Allowance::of(transaction)?, &transaction.state.nodes);
        let mut outer = Self {
            loads: loads.on_nodes.clone(),
            inverses: DofVector::from_fn(nodes, |node| {
                nodes.free_part(node, Vec3::repeat(nodes.masses()[node].recip()))
            }),
            velocities: step.moved(nodes, 0.0, [&still, &step.velocity]).velocity,
            forces: still.clone(),
            owed: 0.0,
            acceleration: None,
            stiffening: transaction.state.controller.stiffening.max(0.0),
            length: split.outer,
            reached,
            clear: f64::INFINITY,
            split,
            team,
            contact,
            drive,
            allowance,
        };
        outer.recall(transaction);
        outer.forces = outer.slow_forces(transaction, &step, [&still, &step.velocity])?.0;
        Ok(outer)
    }

    /// Takes steps for as long as they pay. Returns the share of the drive that then lies behind and the velocities, if it took any.
    fn follow(
        mut self,
        transaction: &mut Transaction,
        totals: &mut Vec<f64>,
    ) -> Result<Option<(f64, DofVector)>, Error> {
        let start = self.reached;
        // The loop ends, since each pass takes an outer step or shortens the next.
        while self.may_go_on() {
            let Transaction { model, state, settings, couplings, plan, report, safeguards, .. } =
                transaction;
            pool::run(self.team.is_parallel(), || {
                let (plan, observer) =
                    (&mut **plan, &mut |_: &Iteration| ControlFlow::Continue(()));
                let mut own = Transaction {
                    pass: &mut None,
                    model,
                    state,
                    contact: None,
                    settings,
                    couplings,
                    plan,
                    observer,
                    report,
                    safeguards,
                };
                self.take_steps(&mut own, totals)
            })?;
            if (transaction.observer)(&Iteration { dt: self.length, ..Iteration::default() })
                .is_break()
            {
                return Err(Error::Cancelled);
            }
        }
        (self.reached > start).then(|| Ok((self.reached, self.end(transaction)?))).transpose()
    }

    fn may_go_on(&self) -> bool {
        self.reached < 1.0 && self.length >= self.split.shortest
    }

    fn take_steps(
        &mut self,
        transaction: &mut Transaction,
        totals: &mut Vec<f64>,
    ) -> Result<(), Error> {
        for _ in 0..UNOBSERVED {
            if self.may_go_on() && !self.try_step(transaction, totals)? {
                transaction.report.rejections += 1;
            }
        }
        Ok(())
    }

    /// Takes an outer step, unless it proves unstable or inaccurate. Either way it prepares the next.
    fn try_step(
        &mut self,
        transaction: &mut Transaction,
        totals: &mut Vec<f64>,
    ) -> Result<bool, Error> {
        let step = Step::new(
            transaction.state,
            self.drive,
            self.drive.next_span(self.reached, self.length),
        );
        let stable = self.split.inner / (1.0 + self.stiffening).sqrt();
        let planned = std::mem::replace(&mut self.length, 0.5 * step.dt);
        let Some(contacts) = self.contacts(transaction, &step) else { return Ok(false) };
        let longest = contacts.longest_step().clamp(stable / MOST_HASTE, stable);
        let steps = ((step.dt / longest).ceil() as usize).max(INNER_STEPS[0]);
        let dt = step.dt / steps as f64;
        let lead = DAMPING * dt * (dt / stable);
        let (displacement, velocities, Findings { stiffening, is_at_limit, is_memory_stale }) =
            self.run(transaction, &step, &contacts, (steps, dt, lead));
        // The bound on the frequency has about this much to spare.
        let is_stable = (1.0 + stiffening) * (dt / self.split.inner).powi(2) < 1.0 + 2.0 * DAMPING
            && velocities.dot(&velocities).is_finite();
        self.stiffening = if is_stable { stiffening } else { 2.0 * self.stiffening + 1.0 };
        // The kernels have not seen the last half of an inner step.
        let end = || step.moved(&transaction.state.nodes, 1.0, [&displacement, &step.velocity]);
        let has_passed = || {
            self.split.has_limits
                && !is_within_limits(transaction, &end().pose(&transaction.state.nodes))
        };
        if is_stable && (is_at_limit || has_passed()) {
            self.length = 0.0;
            return Ok(false);
        }
        let (impulses, ends) = (
            contacts.into_impulses(),
            self.contact.iter().flat_map(|_| step.ends(&transaction.state.nodes, &displacement)),
        );
        let ends = Vec::from_iter(ends);
        // In a long run, a hinge could turn on until its angle wraps.
        let may_have_wrapped = is_memory_stale && steps > 2 * INNER_STEPS[0];
        if !(is_stable
            && !may_have_wrapped
            && self.is_clear(transaction, (&ends, step.dt), &impulses)
            && is_path_clear(transaction, &displacement))
        {
            return Ok(false);
        }

        // Dampers at the end see the velocity under the forces of the start.
        let nodes = &transaction.state.nodes;
        let guess = DofVector::from_fn(nodes, |node| {
            nodes.free_part(node, velocities[node])
                + 0.5 * step.dt * self.forces[node].component_mul(&self.inverses[node])
        });
        let (forces, is_stale_at_end) =
            match self.slow_forces(transaction, &step, [&displacement, &guess]) {
                Err(Error::Model(tautcloth_core::Error::NotFinite { .. })) => return Ok(false),
                outcome => outcome?,
            };
        // The errors of Verlet's method at both rates, and that of the damping.
        let (outer, inner, rate) =
            (step.dt * step.dt / 6.0, lead * step.dt + dt * dt / 6.0, step.dt.recip());
        let acceleration = DofVector::from_iter(
            guess.iter().zip(step.velocity.iter()).map(|(end, start)| rate * (end - start)),
        );
        let before = self.acceleration.as_ref().unwrap_or(&acceleration);
        let estimate = self.allowance.judge(&transaction.planned()?, |node| {
            outer * (forces[node] - self.forces[node]).component_mul(&self.inverses[node])
                + inner * (acceleration[node] - before[node])
        });
        self.length = estimate.next_length(step.dt, planned).min(self.split.outer).min(self.clear);
        if estimate.ratio > 1.0 {
            return Ok(false);
        }
        estimate.add_to(totals);
        if let Some(contact) = &mut self.contact {
            contact.accept_impulses(&impulses, &ends[1].pose(&transaction.state.nodes), step.dt);
        }
        self.accept(
            transaction,
            &step,
            [&displacement, &guess],
            is_memory_stale || is_stale_at_end,
        );
        transaction.state.controller.stiffening = stiffening;
        transaction.report.steps += steps;
        transaction.report.explicit_steps += steps;
        (self.velocities, self.forces, self.acceleration) =
            (velocities, forces, Some(acceleration));
        (self.owed, self.reached) = (0.5 * step.dt, step.span[1]);
        Ok(true)
    }

    /// The contact of a `step`, in which the nodes are expected to keep their velocities, unless they would go too far.
    fn contacts(&mut self, transaction: &Transaction, step: &Step) -> Option<Contacts> {
        let Some(contact) = &mut self.contact else { return Some(Contacts::default()) };
        let (nodes, way) = (&transaction.state.nodes, combine([(step.dt, &step.velocity)]));
        let [from, to] = step.ends(nodes, &way);
        self.team.contacts(*contact, [&from.pose(nodes), &to.pose(nodes)], step.dt)
    }

    /// Whether contact allows the straight move between the `ends` of a step of `dt` that had these `impulses`.
    fn is_clear(
        &mut self,
        transaction: &Transaction,
        (ends, dt): (&[StageContext], f64),
        impulses: &[Box<dyn Impulses>],
    ) -> bool {
        let pose = |end: usize| ends[end].pose(&transaction.state.nodes);
        let is_clear =
            self.contact.as_mut().is_none_or(|it| it.is_clear([&pose(0), &pose(1)], impulses));
        self.clear = if is_clear { CAUTIOUS_GROWTH * self.clear } else { 0.5 * dt };
        is_clear
    }

    /// Kicks the nodes, and takes so many inner steps of `dt` with this `lead`. Returns the displacement of the free nodes, all
    /// velocities and what the kernels have noticed.
    fn run(
        &self,
        transaction: &Transaction,
        step: &Step,
        contacts: &Contacts,
        (steps, dt, lead): (usize, f64, f64),
    ) -> (DofVector, DofVector, Findings) {
        let nodes = &transaction.state.nodes;
        let (positions, mut displacement, mut velocities) =
            (step.positions_at(nodes, 0.0), DofVector::zeros(nodes), self.velocities.clone());
        let kick = (&self.forces[..], self.owed + 0.5 * step.dt);
        let run = Run {
            positions: &positions,
            velocities: &self.velocities,
            kick,
            loads: &self.loads,
            steps,
            dt,
            lead,
        };
        let findings = self.team.run(&run, contacts, |node, moved, velocity| {
            (displacement[node], velocities[node]) = (nodes.free_part(node, moved), velocity)
        });
        displacement.follow_nodes(nodes);
        (displacement, velocities, findings)
    }

    /// The forces of the soft and the plain terms at the end of a `step` with this displacement and velocity, and whether the
    /// soft ones must accept that.
    fn slow_forces(
        &mut self,
        transaction: &mut Transaction,
        step: &Step,
        motion: [&DofVector; 2],
    ) -> Result<(DofVector, bool), Error> {
        let mut forces = match self.split.roles.contains(&Role::Plain) {
            true => forces_of(
                transaction,
                |term| self.split.roles[term] == Role::Plain,
                step,
                1.0,
                motion,
            )?
            .on_nodes
            .clone(),
            false => DofVector::zeros(&transaction.state.nodes),
        };
        let positions = step.positions_at(&transaction.state.nodes, 1.0);
        let findings =
            self.team.add_soft_forces(|node| positions[node] + motion[0][node], &mut forces);
        Ok((forces, findings.is_memory_stale))
    }

    /// Moves the nodes and the clock to the end of a `step`. The soft terms are left alone until their memory is stale.
    fn accept(
        &mut self,
        transaction: &mut Transaction,
        step: &Step,
        motion: [&DofVector; 2],
        is_memory_stale: bool,
    ) {
        let (stage, mut end) = (step.stage(1.0), None);
        for (index, term) in transaction.model.stateful() {
            if is_memory_stale || self.split.roles[index] == Role::Plain {
                let nodes = &transaction.state.nodes;
                term.accept(
                    &stage,
                    &end.get_or_insert_with(|| step.moved(nodes, 1.0, motion)).pose(nodes),
                );
            }
        }
        if is_memory_stale {
            self.recall(transaction);
        }
        transaction.state.nodes.advance(motion[0], motion[1]);
        transaction.state.time = stage.time;
    }

    fn recall(&mut self, transaction: &Transaction) {
        for (index, _) in
            self.split.roles.iter().enumerate().filter(|(_, role)| **role == Role::Soft)
        {
            self.team.recall(index, &transaction.model.get(index).save());
        }
    }

    /// Gives the kick that is owed, finds the reactions, and returns the velocities.
    fn end(&self, transaction: &mut Transaction) -> Result<DofVector, Error> {
        let step = Step::new(transaction.state, self.drive, [self.reached; 2]);
        let (_, velocities, _) = self.run(transaction, &step, &Contacts::default(), (0, 0.0, 0.0));
        let (nodes, still) = (&transaction.state.nodes, DofVector::zeros(&transaction.state.nodes));
        let velocity = DofVector::from_fn(nodes, |node| nodes.free_part(node, velocities[node]));
        let forces = forces_of(transaction, |_| true, &step, 0.0, [&still, &velocity])?;
        transaction.state.set_reactions(&forces.on_nodes);
        Ok(velocity)
    }
}
