//! What can be wrong with nodes and terms.

use std::fmt;

use crate::{Mismatch, Nodes, Point, Rounded, Vec3};

/// A fault in the nodes or terms of a scene.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range.
    #[error("{subject}: {problem}")]
    #[non_exhaustive]
    InvalidValue {
        /// The node, term or element that has the parameter.
        subject: String,
        /// The parameter, its value and its range.
        problem: BadValue,
    },
    /// An index names no node or place.
    #[error(
        "{subject}: {point} does not exist; there are {count}, numbered from 0, \
         so add it first or correct the index"
    )]
    #[non_exhaustive]
    NoSuchPoint {
        /// The element or the call that gave the index.
        subject: String,
        /// The missing point.
        point: Point,
        /// How many points of that kind there are.
        count: usize,
    },
    /// An element lists one point twice.
    #[error("{subject}: {point} is listed twice; give each corner its own point")]
    #[non_exhaustive]
    RepeatedPoint {
        /// The element.
        subject: String,
        /// The repeated point.
        point: Point,
    },
    /// An element was removed, or never added.
    #[error("term \"{term}\" has no element {element}; it was removed or belongs to another term")]
    #[non_exhaustive]
    NoSuchElement {
        /// The term's name.
        term: String,
        /// The number of the element asked for.
        element: usize,
    },
    /// A place that follows nodes cannot be put somewhere.
    #[error("{point} is not an anchor, so it cannot be moved as one; move its nodes instead")]
    #[non_exhaustive]
    NotAnAnchor {
        /// The point that was given.
        point: Point,
    },
    /// A count is past a stated limit.
    #[error("{count} {what} are more than the limit of {limit}; use fewer")]
    #[non_exhaustive]
    TooMany {
        /// What was counted.
        what: String,
        /// How many were asked for.
        count: usize,
        /// The most allowed.
        limit: usize,
    },
    /// An element's energy or one of its derivatives is NaN or infinite.
    #[error(
        "{subject}: its {quantity} is not finite; \
         move its points to where the energy is defined, as within a strain limit, or use less \
         extreme values"
    )]
    #[non_exhaustive]
    NotFinite {
        /// The term, the element and its points.
        subject: String,
        /// `"energy"`, `"gradient"` or `"Hessian"`.
        quantity: &'static str,
    },
    /// A term must change, and cannot be copied from the clone that shares it.
    #[error(
        "term \"{term}\" must change, but a clone of the simulation shares it; give its type \
         `fn duplicate(&self) -> Option<Self> {{ Some(self.clone()) }}`, or drop the clone"
    )]
    #[non_exhaustive]
    SharedTerm {
        /// The term's name.
        term: String,
    },
    /// The derivative checker found a mistake.
    #[error(transparent)]
    WrongDerivative(#[from] Box<Mismatch>),
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// The wrong derivative, if the derivative checker raised this error.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        if let Self::WrongDerivative(mismatch) = self { Some(mismatch) } else { None }
    }

    /// [`SharedTerm`](Self::SharedTerm), for other crates, which cannot write the variant.
    #[doc(hidden)]
    pub fn not_an_anchor(point: Point) -> Self {
        Self::NotAnAnchor { point }
    }

    #[doc(hidden)]
    pub fn shared_term(term: &str) -> Self {
        Self::SharedTerm { term: term.into() }
    }

    /// [`NoSuchPoint`](Self::NoSuchPoint), likewise.
    #[doc(hidden)]
    pub fn no_such_node(subject: String, node: usize, count: usize) -> Self {
        Self::NoSuchPoint { subject, point: Point::Node(node), count }
    }
}

/// A parameter with a value outside its range. Its functions are the checks that terms call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{parameter} is {}, but must be {allowed}", Rounded(*value))]
#[non_exhaustive]
pub struct BadValue {
    /// The parameter's name, with its unit.
    pub parameter: &'static str,
    /// The value that was given.
    pub value: f64,
    /// The range in words, to follow "must be".
    pub allowed: &'static str,
}

impl BadValue {
    /// A `parameter` whose `value` is not what is `allowed`.
    pub fn new(parameter: &'static str, value: f64, allowed: &'static str) -> Self {
        Self { parameter, value, allowed }
    }

    /// Fails unless `holds`; `allowed` completes the sentence "it must be".
    pub fn require(
        holds: bool,
        parameter: &'static str,
        value: f64,
        allowed: &'static str,
    ) -> Result<(), Self> {
        holds.then_some(()).ok_or(Self { parameter, value, allowed })
    }

    /// Refuses NaN and infinity.
    pub fn finite(parameter: &'static str, value: f64) -> Result<(), Self> {
        Self::require(value.is_finite(), parameter, value, "finite")
    }

    /// Refuses NaN, infinity and negative values.
    pub fn non_negative(parameter: &'static str, value: f64) -> Result<(), Self> {
        let holds = value.is_finite() && value >= 0.0;
        Self::require(holds, parameter, value, "finite and zero or more")
    }

    /// Refuses NaN, infinity, zero and negative values.
    pub fn positive(parameter: &'static str, value: f64) -> Result<(), Self> {
        let holds = value.is_finite() && value > 0.0;
        Self::require(holds, parameter, value, "finite and more than zero")
    }

    /// Refuses a vector that is not finite, or that leaves the plane when `dimension` is 2.
    pub fn vector(parameter: &'static str, vector: Vec3, dimension: usize) -> Result<(), Self> {
        vector.iter().try_for_each(|&value| Self::finite(parameter, value))?;
        let allowed = "zero along z: a planar scene has only x and y, with y up";
        Self::require(dimension == 3 || vector.z == 0.0, parameter, vector.z, allowed)
    }

    /// Refuses what [`positive`](Self::positive) does, and a length in m that is beyond any scene.
    pub fn length(parameter: &'static str, value: f64) -> Result<(), Self> {
        Self::positive(parameter, value).and(Self::place(parameter, value * Vec3::x(), 3))
    }

    /// Refuses what [`vector`](Self::vector) does, and coordinates beyond 1e12.
    pub fn place(parameter: &'static str, vector: Vec3, dimension: usize) -> Result<(), Self> {
        let largest = vector.amax();
        Self::vector(parameter, vector, dimension).and(Self::require(
            largest <= 1e12,
            parameter,
            largest,
            "at most 1e12 in size",
        ))
    }

    /// Refuses a planar scene.
    pub fn in_space(nodes: &Nodes) -> Result<(), Self> {
        let dimension = nodes.dimension() as f64;
        Self::require(dimension == 3.0, "the dimension of the scene", dimension, "3 for this")
    }

    /// The error that names `subject` as the owner of this parameter.
    pub fn of(self, subject: impl ToString) -> Error {
        Error::InvalidValue { subject: subject.to_string(), problem: self }
    }
}
