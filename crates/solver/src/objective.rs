//! The function that a stage minimises over the shifts of the nodes: inertia plus every term.

use tautcloth_core::{Basis, Nodes, Pose, Slots, Term};

use crate::inertia::Inertia;

pub(crate) struct Objective<'a> {
    pub nodes: &'a Nodes,
    pub inertia: &'a Inertia,
    /// The terms in their order, then the inertia.
    pub terms: Vec<&'a dyn Term>,
    /// For each of them, whether it reads the held pose.
    pub lagging: Vec<bool>,
    pub basis: &'a mut Basis,
}

impl<'a> Objective<'a> {
    pub fn new(
        nodes: &'a Nodes,
        basis: &'a mut Basis,
        inertia: &'a Inertia,
        terms: impl IntoIterator<Item = &'a dyn Term>,
    ) -> Self {
        let terms: Vec<_> = terms.into_iter().chain([inertia as &dyn Term]).collect();
        let lagging = terms.iter().map(|term| term.lags(&basis.pose(nodes))).collect();
        Self { nodes, inertia, terms, lagging, basis }
    }

    pub fn lags(&self) -> bool {
        self.lagging.contains(&true)
    }

    pub fn pose<'b>(&'b self, shift: &'b Slots) -> Pose<'b> {
        Pose::new(self.nodes, self.basis, shift)
    }

    /// The fraction of the straight move between two shifts that every term allows.
    pub fn step_limit(&self, from: &Slots, to: &Slots) -> f64 {
        let (from, to) = (self.pose(from), self.pose(to));
        // `max` turns a NaN into zero: no move is known to be safe.
        self.terms.iter().map(|term| term.step_limit(&from, &to).max(0.0)).fold(1.0, f64::min)
    }
}
