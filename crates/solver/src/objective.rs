//! The function that a stage minimises over the displacements of the nodes: inertia plus every term.

use tautcloth_core::{DofVector, Nodes, Pose, Roving, StageContext, Term};

use crate::inertia::Inertia;

pub(crate) struct Objective<'a> {
    pub nodes: &'a Nodes,
    pub inertia: &'a Inertia,
    /// The terms in their order, then the inertia.
    members: Vec<Member<'a>>,
    /// For each of them, whether it reads the lagged configuration.
    pub lagging: Vec<bool>,
    pub context: &'a mut StageContext,
}

/// A term, with the right to change it if it must follow the search.
pub(crate) enum Member<'a> {
    Lasting(&'a dyn Term),
    Roving(&'a mut dyn Roving),
}

impl<'a> Member<'a> {
    pub fn of(term: &'a mut dyn Term) -> Option<Self> {
        if term.roves() { term.roving().map(Self::Roving) } else { Some(Self::Lasting(term)) }
    }

    fn term(&self) -> &dyn Term {
        match self {
            Self::Lasting(term) => *term,
            Self::Roving(term) => &**term,
        }
    }
}

impl<'a> Objective<'a> {
    pub fn new(
        nodes: &'a Nodes,
        context: &'a mut StageContext,
        inertia: &'a Inertia,
        members: impl IntoIterator<Item = Member<'a>>,
    ) -> Self {
        let members: Vec<_> = members.into_iter().chain([Member::Lasting(inertia)]).collect();
        let lagging =
            members.iter().map(|member| member.term().lags(&context.pose(nodes))).collect();
        Self { nodes, inertia, members, lagging, context }
    }

    pub fn term(&self, index: usize) -> &dyn Term {
        self.members[index].term()
    }

    pub fn terms(&self) -> impl Iterator<Item = &dyn Term> {
        self.members.iter().map(Member::term)
    }

    pub fn lags(&self) -> bool {
        self.lagging.contains(&true)
    }

    pub fn roves(&self) -> bool {
        self.terms().any(Term::roves)
    }

    pub fn pose<'b>(&'b self, displacement: &'b DofVector) -> Pose<'b> {
        Pose::new(self.nodes, self.context, displacement)
    }

    /// The fraction of the straight move between two displacements that every term allows.
    pub fn step_limit(&mut self, from: &DofVector, to: &DofVector) -> f64 {
        let [from, to] =
            [from, to].map(|displacement| Pose::new(self.nodes, self.context, displacement));
        let limits = self.members.iter_mut().map(|member| match member {
            Member::Lasting(term) => term.step_limit(&from, &to),
            Member::Roving(term) => term.sweep(&from, &to),
        });
        // `max` turns a NaN into zero: no move is known to be safe.
        limits.map(|limit| limit.max(0.0)).fold(1.0, f64::min)
    }

    /// The answers of the roving terms to a `question` about the pose at `displacement`.
    pub fn ask_roving<T>(
        &mut self,
        displacement: &DofVector,
        mut question: impl FnMut(&mut dyn Roving, &Pose) -> T,
    ) -> Vec<T> {
        let pose = Pose::new(self.nodes, self.context, displacement);
        let answers = self.members.iter_mut().filter_map(|member| match member {
            Member::Lasting(_) => None,
            Member::Roving(term) => Some(question(*term, &pose)),
        });
        answers.collect()
    }
}
