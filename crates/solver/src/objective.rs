//! The function that a stage minimises over the shifts of the nodes: inertia plus every term.

use tautcloth_core::{Nodes, Pose, Slots, Term};

use crate::inertia::Inertia;

pub(crate) struct Objective<'a> {
    pub nodes: &'a Nodes,
    pub inertia: &'a Inertia,
    /// The scene's terms in their order, then the inertia.
    pub terms: Vec<&'a dyn Term>,
    start: &'a Slots,
}

impl<'a> Objective<'a> {
    pub fn new(
        nodes: &'a Nodes,
        start: &'a Slots,
        inertia: &'a Inertia,
        terms: &'a [Box<dyn Term>],
    ) -> Self {
        let terms = terms.iter().map(Box::as_ref).chain([inertia as &dyn Term]).collect();
        Self { nodes, inertia, terms, start }
    }

    pub fn pose<'b>(&'b self, shift: &'b Slots) -> Pose<'b> {
        Pose::new(self.nodes, self.start, shift)
    }

    /// The fraction of the straight move between two shifts that every term allows.
    pub fn step_limit(&self, from: &Slots, to: &Slots) -> f64 {
        let (from, to) = (self.pose(from), self.pose(to));
        // `max` turns a NaN into zero: no move is known to be safe.
        self.terms.iter().map(|term| term.step_limit(&from, &to).max(0.0)).fold(1.0, f64::min)
    }
}
