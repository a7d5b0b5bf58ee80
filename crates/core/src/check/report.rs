//! What the derivative checker found.

use std::fmt;
use std::iter::Sum;

use crate::{Axis, Point};

/// The extent of a derivative check that found no mistake.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CheckReport {
    /// The number of elements checked.
    pub elements: usize,
    /// How many of those had no force and no stiffness wherever they were tried, such as a wall that nothing is
    /// near. Their formulas are untested.
    pub idle: usize,
    /// The number of derivatives that a difference confirmed.
    pub confirmed: usize,
    /// The number that differences could neither confirm nor refute, because the energy has a
    /// kink there or rounding hides its change.
    pub undecided: usize,
    /// The number of times that one element was evaluated.
    pub evaluations: usize,
}

impl Sum for CheckReport {
    fn sum<I: Iterator<Item = Self>>(reports: I) -> Self {
        reports.fold(Self::default(), |total, report| Self {
            elements: total.elements + report.elements,
            idle: total.idle + report.idle,
            confirmed: total.confirmed + report.confirmed,
            undecided: total.undecided + report.undecided,
            evaluations: total.evaluations + report.evaluations,
        })
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} derivatives of {} elements confirmed", self.confirmed, self.elements)?;
        if self.undecided > 0 {
            write!(f, "; {} undecided, at a kink or hidden by rounding", self.undecided)?;
        }
        if self.idle > 0 {
            write!(f, "; {} of the elements were idle, and so are untested", self.idle)?;
        }
        Ok(())
    }
}

/// The kind of a mistake in a derivative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The gradient is not the derivative of the value.
    Gradient,
    /// The Hessian is not the derivative of the gradient.
    Hessian,
    /// The Hessian differs from its transpose.
    Asymmetry,
    /// A whole block of the Hessian is zero, and should not be.
    MissingBlock,
    /// The element depends on a point that its stencil does not list.
    MissingPoint,
    /// The term says that it is [`Linear`](crate::Convexity::Linear), but has a Hessian.
    NotLinear,
}

/// A derivative that is wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// What is wrong.
    pub fault: Fault,
    /// The name of the term.
    pub term: String,
    /// The number of the element.
    pub element: usize,
    /// The point that was moved: for a Hessian, that of the column.
    pub point: Point,
    /// The axis that it was moved along.
    pub axis: Axis,
    /// For a Hessian, the point and axis of the row.
    pub row: Option<(Point, Axis)>,
    /// What the term gave, in N for a gradient and N/m for a Hessian.
    pub given: f64,
    /// What differences give; for an asymmetry, the entry across the diagonal.
    pub expected: f64,
    /// Whether the mistake showed only after the element's points were moved a little.
    pub displaced: bool,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { term, element, point, axis, given, expected, .. } = self;
        write!(f, "term \"{term}\", element {element}: ")?;
        let unit = if let Some((row, row_axis)) = self.row {
            write!(f, "the Hessian at ({row} {row_axis}, {point} {axis})")?;
            "N/m"
        } else {
            write!(f, "the gradient at {point} {axis}")?;
            "N"
        };
        let (source, remedy) = match self.fault {
            Fault::Gradient => ("differences of the value give", "correct the gradient"),
            Fault::Hessian => ("differences of the gradient give", "correct the Hessian"),
            Fault::Asymmetry => ("its mirror entry is", "make the Hessian symmetric"),
            Fault::MissingBlock => ("differences of the gradient give", "fill in that block"),
            Fault::NotLinear => ("a linear term has", "do not declare the term linear"),
            Fault::MissingPoint => ("differences give", "add that point to the stencil"),
        };
        write!(f, " is {given:.6e} {unit}, but {source} {expected:.6e} {unit}")?;
        if self.displaced {
            f.write_str(" (with the element's points moved slightly)")?;
        }
        write!(f, "; {remedy}")
    }
}

impl std::error::Error for Mismatch {}
