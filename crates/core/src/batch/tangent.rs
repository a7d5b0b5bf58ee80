//! The linear model of eight elements, and the chain rule on it.
//!
//! Each operation is a [`WithSimd`], which is compiled for each set of instructions.

use pulp::{Arch, Simd, WithSimd};

use super::group::first_group;
use super::{GroupPose, Jacobian, Stencils, Vectors};
use crate::lanes::{LANES, Lanes, Triple, Wide};
use crate::{GeometricStiffness, Mat3, Pose, Vec3};

/// For eight elements, each component of a strain or a stress, and each entry of a stiffness.
pub(super) type Components<const M: usize> = [Lanes; M];
pub(super) type Stiffness<const M: usize> = [Components<M>; M];

pub(super) struct Tangent<const N: usize, const M: usize> {
    /// The place of the first element in its chunk.
    pub first: usize,
    pub jacobian: Jacobian<N, M>,
    /// Its positive semidefinite part, and whether that is not the whole.
    pub stiffness: Stiffness<M>,
    pub softens: bool,
}

impl<const N: usize, const M: usize> Tangent<N, M> {
    pub fn new(first: usize) -> Self {
        let (jacobian, stiffness) = ([[Triple::default(); M]; N], [[Lanes::default(); M]; M]);
        Self { first, jacobian, stiffness, softens: false }
    }

    /// `J d`, where `d` is the displacement of `direction`.
    #[inline(always)]
    pub fn rate(&self, stencils: &Stencils, direction: &Pose) -> Components<M> {
        let direction = GroupPose::new(direction, stencils, self.first);
        Arch::new().dispatch(Rate { jacobian: &self.jacobian, direction })
    }

    /// Adds `Jᵀ stress` to the `parts` at each point of each element.
    #[inline(always)]
    pub fn spread(&self, stress: &Components<M>, parts: &mut Vectors<N>) {
        Arch::new().dispatch(Spread { jacobian: &self.jacobian, stress, forces: parts });
    }

    /// Adds `Jᵀ stress` to the chunk's `forces`.
    #[inline(always)]
    pub fn add_forces(&self, stencils: &Stencils, stress: &Components<M>, forces: &mut [Vec3]) {
        let mut parts = [Triple::default(); N];
        self.spread(stress, &mut parts);
        self.scatter(stencils, &parts, |point, part| forces[point] += part);
    }

    /// Hands each of `parts` to `add`, with the place of its point in the chunk.
    #[inline(always)]
    pub fn scatter(
        &self,
        stencils: &Stencils,
        parts: &Vectors<N>,
        mut add: impl FnMut(usize, Vec3),
    ) {
        let elements = first_group(&stencils.corners.as_chunks::<N>().0[self.first..]);
        for (lane, corners) in elements.iter().enumerate() {
            corners.iter().zip(parts).for_each(|(&point, part)| add(point.into(), part.get(lane)));
        }
    }

    /// Adds `Jᵀ stiffness J` and the `geometric_stiffness` to the chunk's `blocks`.
    #[inline(always)]
    pub fn add_blocks(
        &self,
        stencils: &Stencils,
        stiffness: &Stiffness<M>,
        geometric_stiffness: Option<&GeometricStiffness<Lanes, N, M>>,
        blocks: &mut [Mat3],
    ) {
        let Self { first, ref jacobian, .. } = *self;
        Arch::new().dispatch(Stiffen {
            jacobian,
            stiffness,
            geometric_stiffness,
            stencils,
            first,
            blocks,
        });
    }
}

/// `stiffness` times `strain`.
#[inline(always)]
pub(super) fn respond<const M: usize>(
    stiffness: &Stiffness<M>,
    strain: &Components<M>,
) -> Components<M> {
    Arch::new().dispatch(Respond { stiffness, strain })
}

struct Rate<'a, const N: usize, const M: usize> {
    jacobian: &'a Jacobian<N, M>,
    direction: GroupPose<'a, N>,
}

impl<const N: usize, const M: usize> WithSimd for Rate<'_, N, M> {
    type Output = [Lanes; M];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [Lanes; M] {
        let (displacements, mut rates) =
            (self.direction.displacements(simd), [Lanes::default(); M]);
        for (m, rate) in rates.iter_mut().enumerate() {
            let mut sum = Wide::new(simd, *rate);
            for (slopes, displacement) in self.jacobian.iter().zip(displacements) {
                sum = sum + Triple::load(simd, &slopes[m]).dot(displacement);
            }
            *rate = sum.lanes;
        }
        rates
    }
}

struct Respond<'a, const M: usize> {
    stiffness: &'a Stiffness<M>,
    strain: &'a [Lanes; M],
}

impl<const M: usize> WithSimd for Respond<'_, M> {
    type Output = [Lanes; M];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [Lanes; M] {
        let (strain, mut stress) = (Wide::all(simd, self.strain), [Lanes::default(); M]);
        for (stress, row) in stress.iter_mut().zip(self.stiffness) {
            let mut sum = Wide::new(simd, *stress);
            for m in 0..M {
                sum = sum + Wide::new(simd, row[m]) * strain[m];
            }
            *stress = sum.lanes;
        }
        stress
    }
}

struct Spread<'a, const N: usize, const M: usize> {
    jacobian: &'a Jacobian<N, M>,
    stress: &'a [Lanes; M],
    forces: &'a mut Vectors<N>,
}

impl<const N: usize, const M: usize> WithSimd for Spread<'_, N, M> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for (force, slopes) in self.forces.iter_mut().zip(self.jacobian) {
            *force = (Triple::load(simd, force) + combine(simd, slopes, self.stress)).lanes();
        }
    }
}

struct Stiffen<'a, const N: usize, const M: usize> {
    jacobian: &'a Jacobian<N, M>,
    stiffness: &'a Stiffness<M>,
    geometric_stiffness: Option<&'a GeometricStiffness<Lanes, N, M>>,
    stencils: &'a Stencils,
    first: usize,
    blocks: &'a mut [Mat3],
}

impl<const N: usize, const M: usize> WithSimd for Stiffen<'_, N, M> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (count, each) = (LANES.min(self.stencils.elements() - self.first), N * (N + 1) / 2);
        let targets = &self.stencils.targets_from(self.first)[..count * each];
        for (i, left) in self.jacobian.iter().enumerate() {
            // For each axis, a row of `Jᵢᵀ K`.
            let mut weighted = [[Lanes::default(); M]; 3];
            for (m, row) in self.stiffness.iter().enumerate() {
                let mut sum = combine(simd, left, row);
                if let Some(GeometricStiffness { along, .. }) = self.geometric_stiffness {
                    sum = sum - Triple::load(simd, &left[m]) * Wide::new(simd, along[m]);
                }
                let Triple([x, y, z]) = sum.lanes();
                (weighted[0][m], weighted[1][m], weighted[2][m]) = (x, y, z);
            }
            for (j, right) in self.jacobian[..=i].iter().enumerate() {
                let mut rows = [Triple::default(); 3];
                for (axis, (row, weights)) in rows.iter_mut().zip(&weighted).enumerate() {
                    let mut sum = combine(simd, right, weights);
                    if let Some(GeometricStiffness { weights, .. }) = self.geometric_stiffness {
                        sum.0[axis] = sum.0[axis] + Wide::new(simd, weights[i][j]);
                    }
                    *row = sum.lanes();
                }
                for lane in 0..count {
                    let target = targets[lane * each + i * (i + 1) / 2 + j];
                    target.add(self.blocks, |row, column| rows[row].0[column].0[lane]);
                }
            }
        }
    }
}

/// The sum of `vectors`, each times its weight.
#[inline(always)]
fn combine<S: Simd, const M: usize>(
    simd: S,
    vectors: &Vectors<M>,
    weights: &[Lanes; M],
) -> Triple<Wide<S>> {
    let mut sum = Triple::load(simd, &Triple::default());
    for (m, (vector, &weight)) in vectors.iter().zip(weights).enumerate() {
        let part = Triple::load(simd, vector) * Wide::new(simd, weight);
        sum = if m == 0 { part } else { sum + part };
    }
    sum
}
