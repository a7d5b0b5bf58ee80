//! The function that a stage minimises over the shifts of the nodes: inertia plus every term.

use tautcloth_core::{Basis, Nodes, Pose, Slots, Term};

use crate::inertia::Inertia;

#[derive(Clone)]
pub(crate) struct Objective<'a> {
    pub nodes: &'a Nodes,
    pub inertia: &'a Inertia,
    /// The terms in their order, then the inertia.
    pub terms: Vec<&'a dyn Term>,
    /// The shift at which whatever lags is held.
    pub held: &'a Slots,
    basis: &'a Basis,
}

impl<'a> Objective<'a> {
    pub fn new(
        nodes: &'a Nodes,
        basis: &'a Basis,
        inertia: &'a Inertia,
        held: &'a Slots,
        terms: impl IntoIterator<Item = &'a dyn Term>,
    ) -> Self {
        let terms = terms.into_iter().chain([inertia as &dyn Term]).collect();
        Self { nodes, inertia, terms, held, basis }
    }

    pub fn holding(&self, held: &'a Slots) -> Self {
        Self { held, ..self.clone() }
    }

    pub fn pose<'b>(&'b self, shift: &'b Slots) -> Pose<'b> {
        Pose::new(self.nodes, self.basis, shift, self.held)
    }

    /// The fraction of the straight move between two shifts that every term allows.
    pub fn step_limit(&self, from: &Slots, to: &Slots) -> f64 {
        let (from, to) = (self.pose(from), self.pose(to));
        // `max` turns a NaN into zero: no move is known to be safe.
        self.terms.iter().map(|term| term.step_limit(&from, &to).max(0.0)).fold(1.0, f64::min)
    }
}
