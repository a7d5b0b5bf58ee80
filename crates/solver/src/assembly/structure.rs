//! What the plan of an assembly depends on, for one term.

use std::any::{Any, TypeId};

use tautcloth_core::{Convexity, Nodes, Point, Term};

/// Which points of an element the matrix couples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coupling {
    /// No points, since the term is treated explicitly.
    None,
    /// As few as its batch [can do with](tautcloth_core::Batch::narrow_pairs), which makes the factor cheaper.
    Narrow,
    /// All points, as a matrix needs that is to tell a minimum from a saddle.
    Whole,
}

impl Coupling {
    pub fn is_implicit(self) -> bool {
        self != Self::None
    }
}

/// A term without its parameters.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub name: String,
    /// The type of the term, which its batches rely on.
    kind: TypeId,
    pub arity: usize,
    pub convexity: Convexity,
    pub coupling: Coupling,
    /// The components of stress that each element carries, or zero for a term that is not a law on a strain.
    pub components: usize,
    /// The stencils, one after another.
    pub points: Vec<Point>,
}

impl Shape {
    pub fn of(term: &dyn Term, nodes: &Nodes, coupling: Coupling) -> Self {
        let mut shape =
            Self::stored(term.name().into(), term.arity(), term.strain_components(), Vec::new());
        term.stencils(nodes, &mut shape.points);
        Self { kind: (term as &dyn Any).type_id(), convexity: term.convexity(), coupling, ..shape }
    }

    /// As much of a shape as a checkpoint keeps with its stresses.
    pub fn stored(name: String, arity: usize, components: usize, points: Vec<Point>) -> Self {
        Self {
            name,
            kind: TypeId::of::<()>(),
            arity,
            convexity: Convexity::Unknown,
            coupling: Coupling::None,
            components,
            points,
        }
    }
}
