//! Strains of one component that the elements of a chunk share, such as the angles of hinges. Each is worked out once,
//! eight at a time.

use std::array::from_fn;

use super::tangent::Tangent;
use super::{GroupPose, Stencils};
use crate::lanes::{LANES, Lanes, Triple};
use crate::{Mat3, Nodes, Point, Pose, Strain, Vec3};

/// The linear model of some strains of `N` points each. Methods take the strain of each gauge by its number, and slices
/// with a number for each gauge or a vector for each of their different points, in the order of [`Stencils::points`].
pub struct Gauges<const N: usize> {
    stencils: Stencils,
    tangents: Vec<Tangent<N, 1>>,
}

impl<const N: usize> Gauges<N> {
    /// A gauge on each of `stencils`.
    pub fn new(nodes: &Nodes, stencils: &[[Point; N]]) -> Self {
        let tangents = (0..stencils.len()).step_by(LANES).map(Tangent::new).collect();
        Self { stencils: Stencils::new(nodes, stencils.as_flattened(), N, true), tangents }
    }

    /// Writes the `values` at a `pose`, and keeps the base.
    pub fn measure<S: Strain<N, 1>>(
        &self,
        strain: impl Fn(usize) -> S,
        pose: &Pose,
        values: &mut [f64],
    ) {
        for (first, values) in (0..).step_by(LANES).zip(values.chunks_mut(LANES)) {
            let (at, mut measured) =
                (GroupPose::new(pose, &self.stencils, first), [Lanes::default()]);
            S::measure_group(&group(&strain, first, values.len()), at, &mut measured, None);
            values.copy_from_slice(&measured[0].0[..values.len()]);
        }
    }

    /// Writes the `values` at a `pose`, and makes that the base.
    pub fn linearise<S: Strain<N, 1>>(
        &mut self,
        strain: impl Fn(usize) -> S,
        pose: &Pose,
        values: &mut [f64],
    ) {
        for (Tangent { first, jacobian, .. }, values) in
            self.tangents.iter_mut().zip(values.chunks_mut(LANES))
        {
            let (at, mut measured) =
                (GroupPose::new(pose, &self.stencils, *first), [Lanes::default()]);
            S::measure_group(
                &group(&strain, *first, values.len()),
                at,
                &mut measured,
                Some(jacobian),
            );
            values.copy_from_slice(&measured[0].0[..values.len()]);
        }
    }

    /// The gradient of a `gauge` at each of its points.
    #[inline(always)]
    pub fn slopes(&self, gauge: usize) -> [Vec3; N] {
        from_fn(|point| self.tangents[gauge / LANES].jacobian[point][0].get(gauge % LANES))
    }

    /// The pairs of points that the gauges couple.
    pub fn pairs(&self) -> &[[u16; 2]] {
        &self.stencils.pairs
    }

    /// Adds `Jᵀ diag(stiffnesses) J` to the `blocks` of those.
    pub fn add_blocks(&self, stiffnesses: &[f64], blocks: &mut [Mat3]) {
        for (tangent, stiffnesses) in self.tangents.iter().zip(stiffnesses.chunks(LANES)) {
            tangent.add_blocks(&self.stencils, &[lanes(stiffnesses)], None, blocks);
        }
    }

    /// Writes the `rates` `J d`, where `d` is the displacement of `direction`.
    pub fn rates(&self, direction: &Pose, rates: &mut [f64]) {
        for (tangent, rates) in self.tangents.iter().zip(rates.chunks_mut(LANES)) {
            rates.copy_from_slice(&tangent.rate(&self.stencils, direction)[0].0[..rates.len()]);
        }
    }

    /// Hands each part of `Jᵀ stresses` to `add`, with the number of its point.
    pub fn spread(&self, stresses: &[f64], mut add: impl FnMut(usize, Vec3)) {
        for (tangent, stresses) in self.tangents.iter().zip(stresses.chunks(LANES)) {
            let mut parts = [Triple::default(); N];
            tangent.spread(&lanes(stresses), &mut parts);
            tangent.scatter(&self.stencils, &parts, &mut add);
        }
    }

    /// Adds `Jᵀ stresses` at any `pose` to `forces`, and keeps the base.
    pub fn spread_at<S: Strain<N, 1>>(
        &self,
        strain: impl Fn(usize) -> S,
        pose: &Pose,
        stresses: &[f64],
        forces: &mut [Vec3],
    ) {
        for (first, stresses) in (0..).step_by(LANES).zip(stresses.chunks(LANES)) {
            let (at, mut tangent) =
                (GroupPose::new(pose, &self.stencils, first), Tangent::new(first));
            let group = group(&strain, first, stresses.len());
            S::measure_group(&group, at, &mut [Lanes::default()], Some(&mut tangent.jacobian));
            tangent.add_forces(&self.stencils, &lanes(stresses), forces);
        }
    }

    /// Adds to `forces` the curvature under `stresses` at the first pose, times the displacement of the second.
    pub fn bend<S: Strain<N, 1>>(
        &self,
        strain: impl Fn(usize) -> S,
        poses: [&Pose; 2],
        stresses: &[f64],
        forces: &mut [Vec3],
    ) {
        for (tangent, stresses) in self.tangents.iter().zip(stresses.chunks(LANES)) {
            let at = poses.map(|pose| GroupPose::new(pose, &self.stencils, tangent.first));
            let mut parts = [Triple::default(); N];
            S::bend_group(
                &group(&strain, tangent.first, stresses.len()),
                at,
                &lanes(stresses),
                &mut parts,
            );
            tangent.scatter(&self.stencils, &parts, |point, part| forces[point] += part);
        }
    }
}

/// The strains of `count` gauges from the `first` on. Spare lanes repeat the last.
#[inline(always)]
fn group<S>(strain: impl Fn(usize) -> S, first: usize, count: usize) -> [S; LANES] {
    from_fn(|lane| strain(first + lane.min(count - 1)))
}

#[inline(always)]
fn lanes(values: &[f64]) -> [Lanes; 1] {
    [Lanes(from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)))]
}
