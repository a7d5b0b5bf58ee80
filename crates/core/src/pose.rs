//! Where the points are while a step is being solved.
//!
//! A position is kept as two numbers, a start and a displacement, and differences are taken part by
//! part. A tiny step, or a scene far from the origin, then keeps all its digits.

use crate::{DofVector, Error, Nodes, Point, StageContext, StrainRate, Triple, Vec3};

/// The positions at which a term is evaluated.
///
/// Ask it only about the points of the term's stencils, which are known to exist. Like a slice,
/// it panics on an index that is out of range.
#[derive(Clone, Copy, Debug)]
pub struct Pose<'a> {
    nodes: &'a Nodes,
    pub(crate) context: &'a StageContext,
    pub(crate) start: &'a [Vec3],
    pub(crate) displacement: &'a [Vec3],
}

impl<'a> Pose<'a> {
    #[doc(hidden)]
    pub fn new(nodes: &'a Nodes, context: &'a StageContext, displacement: &'a DofVector) -> Self {
        Self { nodes, context, start: &context.start, displacement }
    }

    /// The pose with the same start and another displacement.
    #[doc(hidden)]
    pub fn with_displacement<'b>(&self, displacement: &'b DofVector) -> Pose<'b>
    where
        'a: 'b,
    {
        Pose { displacement, ..*self }
    }

    /// The nodes as they were at the start of the step, with their masses and velocities.
    #[inline(always)]
    pub fn nodes(&self) -> &'a Nodes {
        self.nodes
    }

    /// Where `point` is, in m.
    #[inline(always)]
    pub fn position(&self, point: Point) -> Vec3 {
        let index = DofVector::index_of(self.nodes, point);
        self.start[index] + self.displacement[index]
    }

    /// How far `point` has moved since the start of the step, in m.
    #[inline(always)]
    pub fn displacement(&self, point: Point) -> Vec3 {
        self.displacement[DofVector::index_of(self.nodes, point)]
    }

    /// The velocity of `point` if it were here, in m/s. It is zero in statics.
    #[inline(always)]
    pub fn velocity(&self, point: Point) -> Vec3 {
        self.context.velocity[DofVector::index_of(self.nodes, point)]
            + self.rate() * self.displacement(point)
    }

    /// The velocity of `point` as the step begins, in m/s. That of a support is the one that it has throughout the step.
    #[doc(hidden)]
    pub fn initial_velocity(&self, point: Point) -> Vec3 {
        let given = self.context.velocity[DofVector::index_of(self.nodes, point)];
        match point {
            Point::Node(node) => {
                self.nodes.velocities()[node] + given - self.nodes.free_part(node, given)
            }
            _ => given,
        }
    }

    /// See [`SafeguardLog::fire`](crate::SafeguardLog::fire).
    #[doc(hidden)]
    pub fn fire(&self, safeguard: crate::Safeguard) -> bool {
        self.context.safeguards.fire(safeguard)
    }

    /// How much the velocity of a point grows with its position, in 1/s. It is zero outside an
    /// implicit step.
    #[inline(always)]
    pub fn rate(&self) -> f64 {
        self.context.rate
    }

    /// How much the rate of a strain grows with that strain, in 1/s.
    #[doc(hidden)]
    #[inline(always)]
    pub fn rate_of_strain(&self) -> f64 {
        match self.context.strain_rate {
            StrainRate::Differenced { rate, .. } => rate,
            _ => self.rate(),
        }
    }

    /// The lagged configuration: the pose at which forces with no potential are taken, which a line search does not move.
    ///
    /// A term that reads it says so in [`Term::lags`](crate::Term::lags). The solver then moves it
    /// at every iteration, so that it ends at the solution.
    #[inline(always)]
    #[must_use]
    pub fn lagged(&self) -> Self {
        Self { displacement: &self.context.lagged, ..*self }
    }

    /// The corners once they have gone on at their velocities for as long again as the stage.
    pub(crate) fn doubled<const N: usize>(&self, points: [Point; N]) -> Corners<N> {
        let displacement =
            points.map(|point| self.displacement(point) + self.velocity(point) / self.rate());
        Corners { displacement, ..self.corners(points) }
    }

    /// The positions of one element's points.
    #[inline(always)]
    pub fn corners<const N: usize>(&self, points: [Point; N]) -> Corners<N> {
        self.corners_in(points.map(|point| DofVector::index_of(self.nodes, point)))
    }

    #[inline(always)]
    pub(crate) fn corners_in<const N: usize>(&self, indices: [usize; N]) -> Corners<N> {
        Corners {
            start: std::array::from_fn(|corner| self.start[indices[corner]]),
            displacement: std::array::from_fn(|corner| self.displacement[indices[corner]]),
        }
    }
}

/// The positions of the `N` points of one element, numbered from 0.
///
/// [`span`](Self::span) and [`offset`](Self::offset) are more exact than subtracting positions.
#[derive(Clone, Copy, Debug)]
pub struct Corners<const N: usize> {
    start: [Vec3; N],
    displacement: [Vec3; N],
}

impl Nodes {
    /// The present positions of the points of one element, to measure a strain from.
    pub fn corners<const N: usize>(&self, points: [Point; N]) -> Result<Corners<N>, Error> {
        let mut corners = Corners { start: [Vec3::zeros(); N], displacement: [Vec3::zeros(); N] };
        for (start, point) in corners.start.iter_mut().zip(points) {
            *start = self.position(point)?;
        }
        Ok(corners)
    }
}

impl<const N: usize> Corners<N> {
    /// Some of the corners, in any order.
    #[inline(always)]
    pub fn pick<const K: usize>(&self, corners: [usize; K]) -> Corners<K> {
        Corners {
            start: corners.map(|at| self.start[at]),
            displacement: corners.map(|at| self.displacement[at]),
        }
    }

    #[inline(always)]
    pub(crate) fn at_start(&self) -> Self {
        Self { start: self.start, displacement: [Vec3::zeros(); N] }
    }

    /// Every corner's position, in m.
    #[inline(always)]
    pub fn positions(&self) -> [Vec3; N] {
        std::array::from_fn(|corner| self.start[corner] + self.displacement[corner])
    }

    /// The vector from corner `from` to corner `to`, in m.
    #[inline(always)]
    pub fn span(&self, from: usize, to: usize) -> Vec3 {
        (self.start[to] - self.start[from]) + (self.displacement[to] - self.displacement[from])
    }

    /// The vector from the first corner to each, in m.
    #[doc(hidden)]
    #[inline(always)]
    pub fn arms(&self) -> [Triple<f64>; N] {
        std::array::from_fn(|corner| self.span(0, corner).into())
    }

    #[inline(always)]
    pub(crate) fn displacements(&self) -> &[Vec3; N] {
        &self.displacement
    }

    /// The vector from `origin` to a corner, in m.
    #[inline(always)]
    pub fn offset(&self, corner: usize, origin: Vec3) -> Vec3 {
        (self.start[corner] - origin) + self.displacement[corner]
    }
}
