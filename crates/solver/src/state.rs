//! The state: what a step changes, besides the memory of the terms and of contact.

use std::ops::Range;
use std::sync::Arc;

use tautcloth_core::{Nodes, Record, Vec3};

use crate::assembly::Stresses;
use crate::integrator::{Audit, Balance, Controller, History};

/// The nodes, the clock, and all that the solver keeps and that affects later bits. A clone shares the large parts.
#[derive(Clone, Default)]
pub struct State {
    /// The positions and velocities.
    pub nodes: Nodes,
    /// The sum of the steps taken, in s.
    pub time: f64,
    /// The force that held each node along its fixed axes in the last step, in N.
    pub reactions: Vec<Vec3>,
    /// The stresses that the last step carried. They change the path to the next solution, and not the solution.
    pub(crate) warm_start: Arc<Stresses>,
    pub(crate) history: Option<Arc<History>>,
    pub(crate) audit: Audit,
    pub(crate) controller: Controller,
    pub(crate) balance: Balance,
}

impl State {
    /// The record of everything but the nodes.
    pub fn save(&self) -> Vec<u8> {
        let mut bytes = self.time.to_record();
        self.warm_start.write(&mut bytes);
        self.history.write(&mut bytes);
        self.audit.write(&mut bytes);
        self.reactions.write(&mut bytes);
        self.controller.write(&mut bytes);
        self.balance.write(&mut bytes);
        bytes
    }

    /// The state of `nodes` with a record that was `saved`, unless that is malformed.
    pub fn restored(nodes: Nodes, mut saved: &[u8]) -> Option<Self> {
        let (time, (warm_start, (history, (audit, reactions)))) = Record::read(&mut saved)?;
        // Format 1 ends before the controller.
        let (controller, balance) =
            if saved.is_empty() { Default::default() } else { Record::from_record(saved)? };
        let state =
            Self { nodes, time, reactions, warm_start, history, audit, controller, balance };
        (time.is_finite() && state.history.as_deref().is_none_or(History::is_whole))
            .then_some(state)
    }

    /// A record that was `saved`, for a scene that lacks some of its `places`.
    pub fn without_places(saved: &[u8], places: Range<usize>) -> Option<Vec<u8>> {
        let mut state = Self::restored(Nodes::new(), saved)?;
        state
            .history
            .iter_mut()
            .for_each(|history| Arc::make_mut(history).drop_places(places.clone()));
        Some(state.save())
    }

    /// Sets the reactions to what balances the `forces` along the fixed axes.
    pub(crate) fn set_reactions(&mut self, forces: &[Vec3]) {
        self.reactions = (0..self.nodes.len())
            .map(|node| self.nodes.free_part(node, forces[node]) - forces[node])
            .collect();
    }

    /// Changes the positions and the velocities of the nodes as if the last step had left them so.
    pub fn shift(&mut self, [displacements, changes]: [&[Vec3]; 2]) {
        let velocities = Vec::from_iter(
            self.nodes.velocities().iter().zip(changes).map(|(own, change)| own + change),
        );
        self.nodes.advance(displacements, &velocities);
        self.history
            .iter_mut()
            .for_each(|last| Arc::make_mut(last).shift(&self.nodes, [displacements, changes]));
    }

    /// Makes the present positions those from which supports start, if they are moved before the next step.
    pub fn mark_supports(&mut self) {
        self.history = Some(History::at_rest(&self.nodes).into());
    }
}
