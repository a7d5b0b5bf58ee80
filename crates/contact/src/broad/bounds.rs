//! Boxes that move.
//!
//! A box has slabs along seven directions, at the start of a move and at its end. Whatever moves straight
//! stays within the blend of the two, so things are apart if one direction parts them at both ends. Unlike a
//! box round the whole move, this does not grow with motion that they share.

use std::array::from_fn;

use tautcloth_core::Vec3;
use tautcloth_core::fused::{Eight, Octet};

/// The slabs at each end. The eighth runs from 0 to 1, or is inside out if all in the box is [known](Bounds::known).
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Bounds<T = Octet> {
    low: [T; 2],
    high: [T; 2],
}

impl Bounds {
    /// The box round a ball of radius `reach` that moves between `ends`.
    #[inline]
    pub fn around(ends: [Vec3; 2], reach: f64) -> Self {
        let mut bounds = Self::default();
        for (end, at) in ends.iter().enumerate() {
            let (x, y, z) = (at.x as f32, at.y as f32, at.z as f32);
            let [p, q, r] = [x, y, z].map(|part| part * 3.0_f32.sqrt().recip());
            let heights = [x, y, z, p + q + r, p + q - r, p - q + r, p - q - r];
            let reach = reach as f32 + 8.0 * f32::EPSILON * (at.amax() + reach) as f32;
            (bounds.low[end], bounds.high[end]) = (
                Octet(from_fn(|slab| if slab < 7 { heights[slab] - reach } else { 0.0 })),
                Octet(from_fn(|slab| if slab < 7 { heights[slab] + reach } else { 1.0 })),
            );
        }
        bounds
    }

    /// The same round something whose pairs are known. Two such boxes never meet, so a search passes over them.
    #[inline]
    pub fn known(mut self) -> Self {
        for end in 0..2 {
            (self.low[end].0[7], self.high[end].0[7]) = (1.0, 0.0);
        }
        self
    }

    /// The same box in registers like `zero`.
    #[inline(always)]
    pub fn load<T: Eight>(&self, zero: T) -> Bounds<T> {
        let Self { low: [a, b], high: [c, d] } = self;
        Bounds { low: [zero.load(a), zero.load(b)], high: [zero.load(c), zero.load(d)] }
    }

    /// The range of x that it covers.
    pub fn span(&self) -> [f32; 2] {
        [self.low[0].0[0].min(self.low[1].0[0]), self.high[0].0[0].max(self.high[1].0[0])]
    }
}

impl<T: Eight> Bounds<T> {
    #[inline(always)]
    pub fn with(&self, other: &Self) -> Self {
        Self {
            low: [self.low[0].min(other.low[0]), self.low[1].min(other.low[1])],
            high: [self.high[0].max(other.high[0]), self.high[1].max(other.high[1])],
        }
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        !self.low[0].like(0.0).any_less(self.beyond(other).max(other.beyond(self)))
    }

    /// How far it is beyond an `other` along each direction, at the end where that is less.
    #[inline(always)]
    fn beyond(&self, other: &Self) -> T {
        (self.low[0] - other.high[0]).min(self.low[1] - other.high[1])
    }
}
