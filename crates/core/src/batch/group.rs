//! The points of eight elements side by side.

use nalgebra::SMatrix;
use pulp::Simd;

use super::Stencils;
use crate::lanes::{LANES, Lanes, Triple, Wide};
use crate::{Corners, Pose, Vec3};

/// For each point of eight elements, a vector.
pub type Vectors<const N: usize> = [Triple<Lanes>; N];

/// For each point of eight elements, the gradient of each component of the strain.
pub type Jacobian<const N: usize, const M: usize> = [Vectors<M>; N];

/// The points of up to eight elements at a pose. Spare lanes repeat the last element.
#[derive(Clone, Copy)]
pub struct GroupPose<'a, const N: usize> {
    pose: &'a Pose<'a>,
    indices: &'a [[u32; N]],
}

impl<'a, const N: usize> GroupPose<'a, N> {
    /// The elements from `first` on.
    #[inline(always)]
    pub(super) fn new(pose: &'a Pose<'a>, stencils: &'a Stencils, first: usize) -> Self {
        Self { pose, indices: first_group(&stencils.indices.as_chunks().0[first..]) }
    }

    /// The corners of each element.
    pub(crate) fn each(self) -> impl Iterator<Item = Corners<N>> {
        self.indices.iter().map(|indices| self.pose.corners_in(indices.map(|index| index as usize)))
    }

    /// See [`Corners::arms`].
    #[inline(always)]
    pub(crate) fn arms<S: Simd>(self, simd: S) -> [Triple<Wide<S>>; N] {
        let (starts, displacements) =
            (self.gather(simd, self.pose.start), self.displacements(simd));
        let mut arms = [starts[0].zero(); N];
        for i in 1..N {
            arms[i] = (starts[i] - starts[0]) + (displacements[i] - displacements[0]);
        }
        arms
    }

    #[inline(always)]
    pub(crate) fn displacements<S: Simd>(self, simd: S) -> [Triple<Wide<S>>; N] {
        self.gather(simd, self.pose.displacement)
    }

    #[inline(always)]
    fn gather<S: Simd>(self, simd: S, vectors: &[Vec3]) -> [Triple<Wide<S>>; N] {
        let mut gathered = [Triple::load(simd, &Triple::default()); N];
        for (i, gathered) in gathered.iter_mut().enumerate() {
            let mut lanes = Triple::default();
            for lane in 0..LANES {
                lanes
                    .set(lane, vectors[self.indices[lane.min(self.indices.len() - 1)][i] as usize]);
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
pub(super) fn first_group<T>(items: &[T]) -> &[T] {
    &items[..items.len().min(LANES)]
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
