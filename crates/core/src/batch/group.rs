//! Eight elements side by side, and the chain rule on them.
//!
//! Each operation is a [`WithSimd`], compiled for each set of instructions.

use nalgebra::SMatrix;
use pulp::{Simd, WithSimd};

use super::Stencils;
use crate::lanes::{LANES, Lanes, Triple, Wide};
use crate::{Corners, Mat3, Pose, Tautness, Vec3};

/// For each point of eight elements, a vector.
pub type Vectors<const N: usize> = [Triple<Lanes>; N];

/// For each point of eight elements, the gradient of each component of the strain.
pub type Jacobian<const N: usize, const M: usize> = [Vectors<M>; N];

pub(super) type Stiffness<const M: usize> = [[Lanes; M]; M];

/// The points of up to eight elements at a pose. Spare lanes repeat the last element.
#[derive(Clone, Copy)]
pub struct GroupPose<'a, const N: usize> {
    pose: &'a Pose<'a>,
    slots: &'a [[u32; N]],
}

impl<'a, const N: usize> GroupPose<'a, N> {
    /// The elements from `first` on.
    #[inline(always)]
    pub(super) fn new(pose: &'a Pose<'a>, stencils: &'a Stencils, first: usize) -> Self {
        Self { pose, slots: first_group(&stencils.slots.as_chunks().0[first..]) }
    }

    /// The corners of each element.
    pub(crate) fn each(self) -> impl Iterator<Item = Corners<N>> {
        self.slots.iter().map(|slots| self.pose.corners_in(slots.map(|slot| slot as usize)))
    }

    /// See [`Corners::arms`].
    #[inline(always)]
    pub(crate) fn arms<S: Simd>(self, simd: S) -> [Triple<Wide<S>>; N] {
        let (starts, shifts) = (self.gather(simd, self.pose.start), self.shifts(simd));
        let mut arms = [starts[0].zero(); N];
        for i in 1..N {
            arms[i] = (starts[i] - starts[0]) + (shifts[i] - shifts[0]);
        }
        arms
    }

    #[inline(always)]
    pub(crate) fn shifts<S: Simd>(self, simd: S) -> [Triple<Wide<S>>; N] {
        self.gather(simd, self.pose.shift)
    }

    #[inline(always)]
    fn gather<S: Simd>(self, simd: S, vectors: &[Vec3]) -> [Triple<Wide<S>>; N] {
        let mut gathered = [Triple::load(simd, &Triple::default()); N];
        for (i, gathered) in gathered.iter_mut().enumerate() {
            let mut lanes = Triple::default();
            for lane in 0..LANES {
                lanes.set(lane, vectors[self.slots[lane.min(self.slots.len() - 1)][i] as usize]);
            }
            *gathered = Triple::load(simd, &lanes);
        }
        gathered
    }
}

impl Triple<Lanes> {
    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Vec3 {
        let [x, y, z] = &self.0;
        Vec3::new(x.0[lane], y.0[lane], z.0[lane])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, vector: Vec3) {
        let [x, y, z] = &mut self.0;
        (x.0[lane], y.0[lane], z.0[lane]) = (vector.x, vector.y, vector.z);
    }
}

#[inline(always)]
fn first_group<T>(items: &[T]) -> &[T] {
    &items[..items.len().min(LANES)]
}

/// Calls `add(point, i, lane)` for point `i` of each element of the group that starts at `first`.
#[inline(always)]
pub(super) fn scatter<const N: usize>(
    stencils: &Stencils,
    first: usize,
    mut add: impl FnMut(usize, usize, usize),
) {
    let elements = first_group(&stencils.corners.as_chunks::<N>().0[first..]);
    for (lane, corners) in elements.iter().enumerate() {
        corners.iter().enumerate().for_each(|(i, &point)| add(point.into(), i, lane));
    }
}

/// `J d`, where `d` is the shift of `direction`.
pub(super) struct Rate<'a, const N: usize, const M: usize> {
    pub jacobian: &'a Jacobian<N, M>,
    pub direction: GroupPose<'a, N>,
}

impl<const N: usize, const M: usize> WithSimd for Rate<'_, N, M> {
    type Output = [Lanes; M];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [Lanes; M] {
        let (shifts, mut rates) = (self.direction.shifts(simd), [Lanes::default(); M]);
        for (m, rate) in rates.iter_mut().enumerate() {
            let mut sum = Wide::new(simd, *rate);
            for (slopes, shift) in self.jacobian.iter().zip(shifts) {
                sum = sum + Triple::load(simd, &slopes[m]).dot(shift);
            }
            *rate = sum.lanes;
        }
        rates
    }
}

/// `K strain`.
pub(super) struct Respond<'a, const M: usize> {
    pub stiffness: &'a Stiffness<M>,
    pub strain: &'a [Lanes; M],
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

/// Adds `Jᵀ stress` to `forces`.
pub(super) struct Spread<'a, const N: usize, const M: usize> {
    pub jacobian: &'a Jacobian<N, M>,
    pub stress: &'a [Lanes; M],
    pub forces: &'a mut Vectors<N>,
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

/// Adds `JᵀKJ` and the tautness of the group that starts at `first` to the run's `blocks`.
pub(super) struct Stiffen<'a, const N: usize, const M: usize> {
    pub jacobian: &'a Jacobian<N, M>,
    pub stiffness: &'a Stiffness<M>,
    pub tautness: Option<&'a Tautness<Lanes, N, M>>,
    pub stencils: &'a Stencils,
    pub first: usize,
    pub blocks: &'a mut [Mat3],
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
                if let Some(Tautness { along, .. }) = self.tautness {
                    sum = sum - Triple::load(simd, &left[m]) * Wide::new(simd, along[m]);
                }
                let Triple([x, y, z]) = sum.lanes();
                (weighted[0][m], weighted[1][m], weighted[2][m]) = (x, y, z);
            }
            for (j, right) in self.jacobian[..=i].iter().enumerate() {
                let mut rows = [Triple::default(); 3];
                for (axis, (row, weights)) in rows.iter_mut().zip(&weighted).enumerate() {
                    let mut sum = combine(simd, right, weights);
                    if let Some(Tautness { weights, .. }) = self.tautness {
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

#[inline(always)]
pub(crate) fn set_jacobian<const N: usize, const M: usize>(
    jacobians: &mut Jacobian<N, M>,
    lane: usize,
    jacobian: &[SMatrix<f64, M, 3>; N],
) {
    for (rows, slopes) in jacobians.iter_mut().zip(jacobian) {
        rows.iter_mut().enumerate().for_each(|(m, row)| row.set(lane, slopes.row(m).transpose()));
    }
}
