//! A pass of the stepper over a journal: it writes that, or takes its steps again.
//!
//! A replay runs all the code of a step but the solves, whose results it reads. So keys, supports, obstacles and terms are as
//! they would be in any run, under whatever parameters the scene now has.

use rayon::prelude::*;
use tautcloth_core::{Buffers, DofVector, Nodes, Pose, Settled, StageContext, Term, Want};

use super::journal::{Journal, Role, Solution, Taken};
use crate::assembly::Sum;
use crate::pool::GRAIN;
use crate::stage::{Inertia, Problem};
use crate::transaction::Transaction;
use crate::{Error, Integrator, Model};

/// What a pass is for.
pub enum Task {
    /// To solve as usual, and write the journal.
    Write,
    /// To take the same steps, and solve them anew.
    Repeat,
    /// To replay, and keep each stage.
    Keep(Vec<Snapshot>),
    /// To replay, and add up `λ · R` for the multipliers of each stage. After those of the points come those of the holds of contact.
    Sum(std::vec::IntoIter<DofVector>, f64),
    /// The same for each element of some terms. A term is given by its index, and the inertia by the one after the last.
    Share(std::vec::IntoIter<DofVector>, Vec<(usize, Vec<f64>)>),
}

/// A solved stage, with all that its residual depends on. The solution is the lagged configuration of the context.
pub struct Snapshot {
    pub(super) role: Role,
    pub(super) time: f64,
    pub(super) model: Model,
    pub(super) nodes: Nodes,
    pub(super) context: StageContext,
    pub(super) inertia: Inertia,
    pub(super) contact: Option<Box<dyn Settled>>,
}

/// A journal that is being written or read.
pub struct Pass {
    /// The journal.
    pub journal: Journal,
    /// The task, with its results so far.
    pub task: Task,
    /// The first thing that was written and cannot be differentiated, with the remedy.
    pub refusal: Option<String>,
    /// The numbers of steps and of solutions that have been read.
    read: [usize; 2],
    /// Those of the last stage that was written, and of its last minimisation.
    integrator: Integrator,
    multipliers: Vec<Vec<f64>>,
}

impl Pass {
    /// A pass from the start of a `journal`.
    pub fn new(journal: Journal, task: Task) -> Self {
        Self {
            journal,
            task,
            refusal: None,
            read: [0; 2],
            integrator: Integrator::default(),
            multipliers: Vec::new(),
        }
    }

    /// Notes a `cause` for which the run has no derivative, if the journal is being written.
    pub fn refuse(&mut self, cause: impl FnOnce() -> String) {
        if matches!(self.task, Task::Write) {
            self.refusal.get_or_insert_with(cause);
        }
    }

    /// Refuses a pass that has left steps out.
    pub fn require_end(&self) -> Result<(), Error> {
        if self.read[0] == self.journal.steps.len() { Ok(()) } else { Err(astray()) }
    }

    pub(crate) fn lengths(&self) -> [usize; 2] {
        [self.journal.steps.len(), self.journal.solutions.len()]
    }

    /// Forgets what has been written since it had these `lengths`.
    pub(crate) fn truncate(&mut self, lengths: [usize; 2]) {
        self.journal.steps.truncate(lengths[0]);
        self.journal.solutions.truncate(lengths[1]);
    }
}

fn astray() -> Error {
    Error::not_differentiable(
        "by a time that divides a frame into other steps when it moves; vary the values of keys, and not their times",
    )
}

/// The multipliers of each rigid term, which head the memory of each element.
fn multipliers_of(model: &Model, nodes: &Nodes) -> Vec<Vec<f64>> {
    let of_term = |term: &dyn Term| {
        let memory = term.save();
        let each = memory.chunks_exact(memory.len() / term.element_count(nodes));
        each.flat_map(|memory| &memory[..term.strain_components()]).copied().collect()
    };
    model.terms().map(|(_, term)| term).filter(|term| term.is_rigid()).map(of_term).collect()
}

/// # Writing a journal
impl Transaction<'_> {
    /// Notes the multipliers of constraints, before they are updated.
    pub fn write_multipliers(&mut self) {
        if let Some(pass) = self.pass.as_mut().filter(|pass| matches!(pass.task, Task::Write)) {
            pass.multipliers = multipliers_of(self.model, &self.state.nodes);
        }
    }

    /// Writes the `unknowns` that solve a `problem`.
    pub fn write_stage(&mut self, problem: &Problem, unknowns: &DofVector) {
        let Some(pass) = self.pass.as_mut().filter(|pass| matches!(pass.task, Task::Write)) else {
            return;
        };
        if let Some((_, term)) = self.model.terms().find(|(_, term)| term.remembers_motion()) {
            pass.refuse(|| format!(
                "term {:?}, whose forces depend on what it remembers of the motion, as after a crease has yielded or until a bag \
                 is sealed; record without that", term.name()));
        }
        let (is_start, pose) =
            (problem.role == Role::Start, Pose::new(&self.state.nodes, &problem.context, unknowns));
        pass.integrator = problem.role.integrator();
        pass.journal.solutions.push(Solution {
            unknowns: unknowns.clone(),
            is_start,
            tethers: if problem.role == Role::Increment {
                problem.inertia.stiffness.clone()
            } else {
                Vec::new()
            },
            penalties: problem.context.penalties.clone(),
            multipliers: std::mem::take(&mut pass.multipliers),
            contact: self
                .contact
                .as_ref()
                .filter(|_| !is_start)
                .map_or_else(Vec::new, |it| it.solution(&pose)),
        });
    }

    /// Forgets the last stage, which is to be no part of its step.
    pub fn erase_stage(&mut self) {
        if let Some(Pass { journal, task: Task::Write, .. }) = self.pass {
            journal.solutions.pop();
        }
    }

    /// Ends a step over a `span`.
    pub fn write_step(&mut self, span: [f64; 2]) {
        if let Some(Pass { journal, task: Task::Write, integrator, .. }) = self.pass {
            journal.steps.push(Taken { span, integrator: *integrator });
        }
    }
}

/// # Reading one
impl Transaction<'_> {
    /// Whether the steps are those of a journal.
    pub fn is_led(&self) -> bool {
        self.pass.as_ref().is_some_and(|pass| !matches!(pass.task, Task::Write))
    }

    /// Whether the solutions are too.
    pub fn is_replay(&self) -> bool {
        self.pass.as_ref().is_some_and(|pass| !matches!(pass.task, Task::Write | Task::Repeat))
    }

    pub fn read_step(&mut self) -> Result<Taken, Error> {
        let Pass { journal, read: [read, _], .. } = self.pass.as_mut().ok_or_else(astray)?;
        *read += 1;
        journal.steps.get(*read - 1).copied().ok_or_else(astray)
    }

    /// The steps that are left, which this reads.
    pub fn read_steps(&mut self) -> Vec<Taken> {
        let left = self.pass.as_ref().map_or(0, |pass| pass.journal.steps.len() - pass.read[0]);
        (0..left).map_while(|_| self.read_step().ok()).collect()
    }

    /// Whether the next stage of a replay is a [`Role::Start`].
    pub fn is_start_next(&self) -> bool {
        self.pass
            .as_ref()
            .and_then(|pass| pass.journal.solutions.get(pass.read[1]))
            .is_some_and(|it| it.is_start)
    }

    /// Returns the unknowns that solved a `problem`, and does the task of the pass there. The terms must have begun.
    pub fn read_stage(&mut self, problem: Problem) -> Result<DofVector, Error> {
        let Problem { role, stage, mut context, mut inertia, .. } = problem;
        let Pass { journal, read: [_, read], .. } = self.pass.as_mut().ok_or_else(astray)?;
        let solution = std::mem::take(journal.solutions.get_mut(*read).ok_or_else(astray)?);
        *read += 1;
        let (nodes, mut unknowns) = (&self.state.nodes, solution.unknowns);
        if unknowns.len() != context.start.len() || solution.is_start != (role == Role::Start) {
            return Err(astray());
        }
        // The weights of a blend may be among the parameters.
        unknowns.follow_nodes(nodes);
        if role == Role::Start {
            inertia.push = DofVector::from_fn(nodes, |node| -nodes.masses()[node] * unknowns[node]);
        } else {
            context.lagged.clone_from(&unknowns);
        }
        if role == Role::Increment {
            inertia.stiffness = solution.tethers;
        }
        context.penalties = solution.penalties;
        let (pose, rigid) =
            (context.pose(nodes), self.model.stateful().filter(|(_, term)| term.is_rigid()));
        rigid
            .zip(&solution.multipliers)
            .for_each(|((_, term), stress)| _ = term.update_multipliers(&pose, stress));
        let contact = self.contact.as_ref().filter(|_| !solution.contact.is_empty());
        let contact = contact.map(|contact| contact.settled(&solution.contact, &stage, &pose));
        let (model, nodes) = (self.model.clone(), nodes.clone());
        self.visit(Snapshot { role, time: stage.time, model, nodes, context, inertia, contact })?;
        Ok(unknowns)
    }

    fn visit(&mut self, stage: Snapshot) -> Result<(), Error> {
        let (pose, terms) = (stage.context.pose(&stage.nodes), stage.terms());
        match self.pass.as_mut().map(|pass| &mut pass.task) {
            Some(Task::Keep(stages)) => {
                stages.push(stage);
                self.model.unshare_state()?;
            }
            Some(Task::Share(multipliers, shares)) => {
                let multipliers = multipliers.next().ok_or_else(astray)?;
                for (index, shares) in shares {
                    terms[*index]
                        .iter()
                        .for_each(|&term| add_shares(term, &pose, &multipliers, shares));
                }
            }
            _ => {
                let (contact, mut forces) =
                    (stage.contact.as_deref().map(|it| it as _), DofVector::zeros(&stage.nodes));
                let Transaction { plan, pass, .. } = self.planned()?;
                plan.assembly.set_contact(&stage.nodes, contact);
                plan.assembly.evaluate(Sum { terms: &terms, contact, pose }, &mut forces)?;
                if let Some(Pass { task: Task::Sum(multipliers, sum), .. }) = pass {
                    let multipliers = multipliers.next().ok_or_else(astray)?;
                    let holds = stage.contact.iter().flat_map(|contact| {
                        let each = multipliers[forces.len()..]
                            .iter()
                            .take(contact.element_count(&stage.nodes))
                            .enumerate();
                        each.map(|(element, weights)| {
                            weights.dot(&contact.next_hold(element, &pose))
                        })
                    });
                    *sum += holds.sum::<f64>() - multipliers.dot(&forces);
                }
            }
        }
        Ok(())
    }
}

impl Snapshot {
    /// The terms of the model, and then the inertia.
    pub(super) fn terms(&self) -> Vec<Option<&dyn Term>> {
        self.model
            .terms()
            .map(|(_, term)| term)
            .chain([&self.inertia as &dyn Term])
            .map(Some)
            .collect()
    }
}

/// Adds the gradient of each element of a `term`, times the `multipliers`, to its own among the `shares`.
fn add_shares(term: &dyn Term, pose: &Pose, multipliers: &DofVector, shares: &mut Vec<f64>) {
    let (nodes, arity) = (pose.nodes(), term.arity());
    shares.resize(term.element_count(nodes), 0.0);
    shares.par_chunks_mut(GRAIN).enumerate().for_each(|(chunk, shares)| {
        let (first, mut buffers, mut points) =
            (chunk * GRAIN, Buffers::default(), vec![0.into(); arity]);
        buffers.evaluate(term, pose, first..first + shares.len(), Want::GRADIENT);
        for ((element, share), gradient) in
            (first..).zip(shares).zip(buffers.gradients.chunks_exact(arity))
        {
            term.stencil(element, &mut points);
            let parts = points.iter().zip(gradient);
            *share += parts
                .map(|(&point, part)| part.dot(&multipliers[DofVector::index_of(nodes, point)]))
                .sum::<f64>();
        }
    });
}
