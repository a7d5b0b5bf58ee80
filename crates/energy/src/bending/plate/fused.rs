//! The fused kernel of an undamped plate. Its energy is a quadratic form in the turns of its hinges, so the kernel measures those,
//! multiplies them by that constant matrix, and spreads the torques.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use tautcloth_core::fused::{Eight, Findings, Fusion, Group, Job, Kernel, Octet, Quad, dispatch};
use tautcloth_core::{Point, Triple};

use super::Plates;
use super::facet::POINTS;
use crate::bending::dihedral::Dihedral;

/// How far a hinge may be from the middle of its range before its term must count turns. A count leaves it within `π / 2`.
const STALE: f64 = 0.6 * PI;

struct Fused<'a>(&'a Plates);

pub(super) fn fusion(plates: &Plates) -> Option<Box<dyn Fusion + '_>> {
    let mut points = plates.facets.iter().flat_map(|facet| &facet.points);
    (plates.damping == 0.0 && points.all(|point| matches!(point, Point::Node(_))))
        .then(|| Box::new(Fused(plates)) as _)
}

impl Fusion for Fused<'_> {
    fn cost(&self) -> f64 {
        4.0
    }

    fn is_soft(&self) -> bool {
        true
    }

    fn kernel(&self, elements: &[usize], corners: &[u32]) -> Box<dyn Kernel> {
        let (mut places, mut hinges, mut stencils) = (HashMap::new(), Vec::new(), Vec::new());
        let mut rows: Vec<Vec<(u32, f64)>> = Vec::new();
        for (&element, points) in elements.iter().zip(corners.as_chunks::<POINTS>().0) {
            let facet = &self.0.facets[element];
            for link in &facet.links {
                places.entry(link.hinge).or_insert_with(|| {
                    hinges.push((link.hinge as usize, self.0.hinge(link.hinge).rest_angle));
                    stencils.extend(link.corners.map(|corner| points[usize::from(corner)]));
                    rows.push(Vec::new());
                    rows.len() as u32 - 1
                });
            }
            let links =
                Vec::from_iter(facet.links.iter().map(|link| (places[&link.hinge], link.shares)));
            for &(row, shares) in &links {
                for &(column, others) in &links {
                    let weight = shares.dot(&(facet.stiffness * others));
                    let row = &mut rows[row as usize];
                    match row.iter_mut().find(|entry| entry.0 == column) {
                        Some(entry) => entry.1 += weight,
                        None => row.push((column, weight)),
                    }
                }
            }
        }
        let groups = Group::all(&stencils, |at, _| [hinges[at].1, 0.0]);
        let count = groups.len();
        let couplings = rows.chunks(8).map(couplings).collect();
        Box::new(Bending {
            groups,
            couplings,
            hinges,
            turns: vec![[0.0; 8]; count],
            levers: vec![Default::default(); count],
        })
    }
}

/// For each lane of a group, the place of a turn and its stiffness in N m.
type Coupling = ([u32; 8], Octet);

/// The `rows` of the matrix for one group, side by side.
fn couplings(rows: &[Vec<(u32, f64)>]) -> Vec<Coupling> {
    let mut couplings = vec![Coupling::default(); rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (lane, row) in rows.iter().enumerate() {
        for ((places, weights), &(place, weight)) in couplings.iter_mut().zip(row) {
            (places[lane], weights.0[lane]) = (place, weight as f32);
        }
    }
    couplings
}

/// The parameters of a group are the angle at rest and the middle of the range, as in a [`Dihedral`].
struct Bending {
    groups: Vec<Group<3, 2>>,
    couplings: Vec<Vec<Coupling>>,
    /// The number of each hinge in the plate, and its angle at rest.
    hinges: Vec<(usize, f64)>,
    turns: Vec<[f32; 8]>,
    /// For each wing, the slope of the angle at its tip, and the share of the reaction that the end of the edge takes.
    levers: Vec<[[Octet; 4]; 2]>,
}

impl Kernel for Bending {
    fn set_bases(&mut self, bases: &[Quad]) {
        Group::set_bases(&mut self.groups, bases);
    }

    fn recall(&mut self, last_angles: &[f64]) {
        // Spare lanes repeat the last hinge.
        let hinges = self.hinges.iter().chain(self.hinges.last().into_iter().cycle());
        let middles = self.groups.iter_mut().flat_map(|group| &mut group.parameters[1].0);
        for (middle, &(number, rest)) in middles.zip(hinges) {
            *middle = Dihedral::after(last_angles[number], rest).near as f32;
        }
    }

    fn add_forces(&mut self, shifts: &[Quad], forces: &mut [Quad]) -> Findings {
        Findings {
            is_memory_stale: dispatch(Turning(self, shifts, forces)) > STALE,
            ..Findings::default()
        }
    }
}

struct Turning<'a>(&'a mut Bending, &'a [Quad], &'a mut [Quad]);

impl Job for Turning<'_> {
    /// The furthest that a hinge is from the middle of its range, in rad.
    type Output = f64;

    #[inline(always)]
    fn run<T: Eight>(self, zero: T) -> f64 {
        let Self(Bending { groups, couplings, turns, levers, .. }, shifts, forces) = self;
        let mut furthest = zero;
        for ((group, turn), levers) in groups.iter().zip(turns.iter_mut()).zip(levers.iter_mut()) {
            let [edge, left, right] = group.arms(zero, shifts);
            let square = edge.square();
            let over_length = zero.like(1.0) / square.sqrt();
            let along = edge * over_length;
            let normals = [along.cross(left), right.cross(along)];
            let angle =
                normals[1].cross(normals[0]).dot(along).angle_over(normals[0].dot(normals[1]));
            let (rest, near) = (zero.load(&group.parameters[0]), zero.load(&group.parameters[1]));
            let angle = angle + (near - angle).times(TAU.recip()).nearest_whole().times(TAU);
            (*turn, furthest) =
                ((angle - rest).octet().0, (angle - near).max(near - angle).max(furthest));
            for (wing, arm) in [left, right].into_iter().enumerate() {
                // A wing that lies on the edge's line has no slope.
                let Triple([x, y, z]) = normals[wing]
                    * (zero.like(1.0) / (normals[wing].square() + square.times(1e-12)));
                levers[wing] =
                    [x.octet(), y.octet(), z.octet(), (arm.dot(along) * over_length).octet()];
            }
        }
        let turns = turns.as_flattened();
        for ((group, couplings), [left, right]) in
            groups.iter().zip(couplings.iter()).zip(levers.iter())
        {
            let mut torque = zero;
            for (places, weights) in couplings {
                let mut others = Octet::default();
                for (other, &place) in others.0.iter_mut().zip(places) {
                    *other = turns[place as usize];
                }
                torque = torque - zero.load(weights) * zero.load(&others);
            }
            let tips = [slope(zero, left) * torque, slope(zero, right) * torque];
            let end = -(tips[0] * zero.load(&left[3]) + tips[1] * zero.load(&right[3]));
            group.add(zero, [end, tips[0], tips[1]], forces);
        }
        furthest.largest()
    }
}

#[inline(always)]
fn slope<T: Eight>(zero: T, [x, y, z, _]: &[Octet; 4]) -> Triple<T> {
    Triple([zero.load(x), zero.load(y), zero.load(z)])
}
