//! Where the points are while a step is being solved.
//!
//! A position is kept as two numbers, a start and a shift, and differences are taken part by
//! part. A tiny step, or a scene far from the origin, then keeps all its digits.

use std::ops::{Deref, DerefMut};

use crate::{Error, Nodes, Point, Vec3};

/// One vector for every point: the nodes first, then the places.
#[derive(Clone, Debug, Default)]
pub struct Slots(Vec<Vec3>);

impl Slots {
    /// A zero for every point of `nodes`.
    pub fn zeros(nodes: &Nodes) -> Self {
        Self(nodes.points().map(|_| Vec3::zeros()).collect())
    }

    /// The position of every point of `nodes`.
    pub fn positions(nodes: &Nodes) -> Self {
        Self(nodes.points().map(|point| nodes.locate(point)).collect())
    }

    /// Given the nodes' shifts, fills in those of the places.
    pub fn follow_nodes(&mut self, nodes: &Nodes) {
        let (of_nodes, of_places) = self.0.split_at_mut(nodes.len());
        for (place, shift) in of_places.iter_mut().enumerate() {
            *shift = nodes.blend(Point::Place(place), of_nodes);
        }
    }

    /// The sum of the dot products, point by point.
    pub fn dot(&self, other: &Self) -> f64 {
        self.iter().zip(other.iter()).map(|(a, b)| a.dot(b)).sum()
    }

    /// Sets this to `own · self + weight · other`.
    pub fn mix(&mut self, own: f64, weight: f64, other: &Self) {
        self.iter_mut().zip(other.iter()).for_each(|(a, b)| *a = own * *a + weight * b);
    }

    /// Where the vector of `point` is kept.
    #[inline]
    pub fn index_of(nodes: &Nodes, point: Point) -> usize {
        match point {
            Point::Node(node) => node,
            Point::Place(place) => nodes.len() + place,
        }
    }
}

impl Deref for Slots {
    type Target = [Vec3];

    fn deref(&self) -> &[Vec3] {
        &self.0
    }
}

impl DerefMut for Slots {
    fn deref_mut(&mut self) -> &mut [Vec3] {
        &mut self.0
    }
}

/// The positions at which a term is evaluated.
///
/// Ask it only about the points of the term's stencils, which are known to exist. Like a slice,
/// it panics on an index that is out of range.
#[derive(Clone, Copy, Debug)]
pub struct Pose<'a> {
    nodes: &'a Nodes,
    start: &'a [Vec3],
    shift: &'a [Vec3],
}

impl<'a> Pose<'a> {
    #[doc(hidden)]
    pub fn new(nodes: &'a Nodes, start: &'a Slots, shift: &'a Slots) -> Self {
        Self { nodes, start, shift }
    }

    /// The same start with another shift.
    #[doc(hidden)]
    pub fn with_shift<'b>(&self, shift: &'b Slots) -> Pose<'b>
    where
        'a: 'b,
    {
        Pose { shift, ..*self }
    }

    /// The nodes as they were at the start of the step, with their masses and velocities.
    #[inline]
    pub fn nodes(&self) -> &'a Nodes {
        self.nodes
    }

    /// Where `point` is, in m.
    #[inline]
    pub fn position(&self, point: Point) -> Vec3 {
        let slot = Slots::index_of(self.nodes, point);
        self.start[slot] + self.shift[slot]
    }

    /// How far `point` has moved since the start of the step, in m.
    #[inline]
    pub fn shift(&self, point: Point) -> Vec3 {
        self.shift[Slots::index_of(self.nodes, point)]
    }

    /// The positions of one element's points.
    #[inline]
    pub fn corners<const N: usize>(&self, points: [Point; N]) -> Corners<N> {
        let slots = points.map(|point| Slots::index_of(self.nodes, point));
        Corners {
            start: std::array::from_fn(|corner| self.start[slots[corner]]),
            shift: std::array::from_fn(|corner| self.shift[slots[corner]]),
        }
    }
}

/// The positions of the `N` points of one element, numbered from 0.
///
/// [`span`](Self::span) and [`offset`](Self::offset) are more exact than subtracting positions.
#[derive(Clone, Copy, Debug)]
pub struct Corners<const N: usize> {
    start: [Vec3; N],
    shift: [Vec3; N],
}

impl Nodes {
    /// The present positions of the points of one element, to measure a strain from.
    pub fn corners<const N: usize>(&self, points: [Point; N]) -> Result<Corners<N>, Error> {
        let mut corners = Corners { start: [Vec3::zeros(); N], shift: [Vec3::zeros(); N] };
        for (start, point) in corners.start.iter_mut().zip(points) {
            *start = self.position(point)?;
        }
        Ok(corners)
    }
}

impl<const N: usize> Corners<N> {
    /// Every corner's position, in m.
    #[inline]
    pub fn positions(&self) -> [Vec3; N] {
        std::array::from_fn(|corner| self.start[corner] + self.shift[corner])
    }

    /// The vector from corner `from` to corner `to`, in m.
    #[inline]
    pub fn span(&self, from: usize, to: usize) -> Vec3 {
        (self.start[to] - self.start[from]) + (self.shift[to] - self.shift[from])
    }

    /// The vector from `origin` to a corner, in m.
    #[inline]
    pub fn offset(&self, corner: usize, origin: Vec3) -> Vec3 {
        (self.start[corner] - origin) + self.shift[corner]
    }
}
