//! Eight elements side by side, and how they read positions and add forces.

use std::array::from_fn;

use super::indices::Indices;
use super::{Eight, Job, Octet, Quad, dispatch};
use crate::Triple;

/// Eight elements side by side, each with `P` parameters, a first point, and `M` arms to other points.
#[derive(Clone, Copy)]
pub struct Group<const M: usize, const P: usize> {
    /// Each parameter of each element.
    pub parameters: [Octet; P],
    /// The arms between the bases.
    bases: [[Octet; 3]; M],
    /// The first point of each element, and the point at the end of each arm.
    first: Indices,
    ends: [Indices; M],
}

impl<const M: usize, const P: usize> Group<M, P> {
    /// The groups of the elements with these `corners`. `parameters` is given the place of one in that list, and a weight that is
    /// zero in spare lanes.
    ///
    /// A group has eight elements in a row. Lanes that were far apart would often be a multiple of 4 KiB apart, and stall.
    pub fn all(corners: &[u32], parameters: impl Fn(usize, f64) -> [f64; P]) -> Vec<Self> {
        let elements = corners.len() / (M + 1);
        let group = |group: usize| {
            let places: [_; 8] = from_fn(|lane| 8 * group + lane);
            let own = places.map(|at| parameters(at.min(elements - 1), f64::from(at < elements)));
            let points = |corner: usize| {
                Indices::new(places.map(|at| corners[(M + 1) * at.min(elements - 1) + corner]))
            };
            Self {
                parameters: from_fn(|parameter| Octet(own.map(|own| own[parameter] as f32))),
                bases: [[Octet::default(); 3]; M],
                first: points(0),
                ends: from_fn(|arm| points(arm + 1)),
            }
        };
        (0..elements.div_ceil(8)).map(group).collect()
    }

    /// The index of a `corner` of the element in a `lane`.
    pub fn point(&self, lane: usize, corner: usize) -> usize {
        corner.checked_sub(1).map_or(&self.first, |arm| &self.ends[arm]).get(lane)
    }

    /// See [`Kernel::set_bases`](super::Kernel::set_bases).
    pub fn set_bases(groups: &mut [Self], bases: &[Quad]) {
        dispatch(Basing(groups, bases));
    }

    /// The arms at these `shifts`.
    #[inline(always)]
    pub fn arms<T: Eight>(&self, zero: T, shifts: &[Quad]) -> [Triple<T>; M] {
        let mut arms = self.differences(zero, shifts);
        for (arm, [x, y, z]) in arms.iter_mut().zip(&self.bases) {
            *arm = *arm + Triple([zero.load(x), zero.load(y), zero.load(z)]);
        }
        arms
    }

    #[inline(always)]
    fn differences<T: Eight>(&self, zero: T, vectors: &[Quad]) -> [Triple<T>; M] {
        let ([p, q, r, s], mut differences) =
            (self.first.rows(zero, vectors), [Triple([zero; 3]); M]);
        for (difference, ends) in differences.iter_mut().zip(&self.ends) {
            let [a, b, c, d] = ends.rows(zero, vectors);
            let [x, y, z, _] = T::transpose([a - p, b - q, c - r, d - s]);
            *difference = Triple([x, y, z]);
        }
        differences
    }

    /// Adds to `forces` the `pulls` on the ends of the arms, and their reactions on the first points.
    #[inline(always)]
    pub fn add<T: Eight>(&self, zero: T, pulls: [Triple<T>; M], forces: &mut [Quad]) {
        let mut reactions = [zero; 4];
        for (ends, Triple([x, y, z])) in self.ends.iter().zip(pulls) {
            let rows = T::transpose([x, y, z, zero]);
            ends.add(rows, forces);
            for (reaction, row) in reactions.iter_mut().zip(rows) {
                *reaction = *reaction - row;
            }
        }
        self.first.add(reactions, forces);
    }
}

struct Basing<'a, const M: usize, const P: usize>(&'a mut [Group<M, P>], &'a [Quad]);

impl<const M: usize, const P: usize> Job for Basing<'_, M, P> {
    type Output = ();

    #[inline(always)]
    fn run<T: Eight>(self, zero: T) {
        for group in self.0 {
            for (arm, Triple([x, y, z])) in group.differences(zero, self.1).into_iter().enumerate()
            {
                group.bases[arm] = [x.octet(), y.octet(), z.octet()];
            }
        }
    }
}
