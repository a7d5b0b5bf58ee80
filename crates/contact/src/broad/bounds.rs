//! Boxes that move.
//!
//! A box has slabs along seven directions, at the start of a move and at its end. Whatever moves straight
//! stays within the blend of the two, so things are apart if one direction parts them at both ends. Unlike a
//! box round the whole move, this does not grow with motion that they share.

use std::array::from_fn;

use tautcloth_core::Vec3;

/// The slabs of one end. The last is spare, and fills a vector register.
const SLABS: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Bounds {
    low: [f32; 2 * SLABS],
    high: [f32; 2 * SLABS],
}

impl Bounds {
    /// The box round a ball of radius `reach` that moves between `ends`.
    #[inline]
    pub fn around(ends: [Vec3; 2], reach: f64) -> Self {
        let mut bounds = Self::default();
        for (end, at) in ends.iter().enumerate() {
            let (x, y, z) = (at.x as f32, at.y as f32, at.z as f32);
            let [p, q, r] = [x, y, z].map(|part| part * 3.0_f32.sqrt().recip());
            let heights = [x, y, z, p + q + r, p + q - r, p - q + r, p - q - r, z];
            let reach = reach as f32 + 8.0 * f32::EPSILON * (at.amax() + reach) as f32;
            for (slab, height) in (end * SLABS..).zip(heights) {
                (bounds.low[slab], bounds.high[slab]) = (height - reach, height + reach);
            }
        }
        bounds
    }

    #[inline(always)]
    pub fn with(&self, other: &Self) -> Self {
        let pick = |first: bool, a: f32, b: f32| if first { a } else { b };
        Self {
            low: from_fn(|at| pick(self.low[at] < other.low[at], self.low[at], other.low[at])),
            high: from_fn(|at| pick(self.high[at] > other.high[at], self.high[at], other.high[at])),
        }
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        let beyond = |a: &Self, b: &Self, slab: usize| {
            (a.low[slab] > b.high[slab]) & (a.low[slab + SLABS] > b.high[slab + SLABS])
        };
        let parts = (0..SLABS).map(|slab| beyond(self, other, slab) | beyond(other, self, slab));
        parts.fold(0, |parted, parts| parted | -i32::from(parts)) == 0
    }

    /// The range of x that it covers.
    pub fn span(&self) -> [f32; 2] {
        [self.low[0].min(self.low[SLABS]), self.high[0].max(self.high[SLABS])]
    }
}
