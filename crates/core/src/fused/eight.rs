//! Eight numbers in single precision, side by side: one of each of eight elements, or the coordinates of two nodes.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::Number;

/// A vector in single precision, with zero in the last place.
pub type Quad = [f32; 4];

/// Eight numbers in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(32))]
pub struct Octet(pub [f32; 8]);

/// Eight numbers in a register. Any value serves to make others, as in [`Number::like`].
pub trait Eight: Number {
    /// An `octet` as a number of the same kind.
    fn load(self, octet: &Octet) -> Self;

    /// Two vectors as a number of the same kind.
    fn pair(self, first: &Quad, second: &Quad) -> Self;

    /// The eight numbers.
    fn octet(self) -> Octet;

    /// Adds its `half` 0 or 1 to a `vector`.
    fn add_half(self, half: usize, vector: &mut Quad);

    /// The larger of each pair, or `other` at a NaN.
    fn max(self, other: Self) -> Self;

    /// The smaller of each pair, or `other` at a NaN.
    fn min(self, other: Self) -> Self;

    /// Whether any number is less than its own of `other`.
    fn any_less(self, other: Self) -> bool;

    /// The columns of four `rows`, in each half.
    fn transpose(rows: [Self; 4]) -> [Self; 4];

    /// The largest of the eight, or zero.
    #[inline(always)]
    fn largest(self) -> f64 {
        self.octet().0.into_iter().fold(0.0, f32::max).into()
    }
}

/// Work that is written once for any [`Eight`]. All of it must be inlined, as the module of lanes explains.
pub trait Job {
    /// What the work gives.
    type Output;

    /// Does the work in numbers like `zero`.
    fn run<T: Eight>(self, zero: T) -> Self::Output;
}

/// Runs a `job` in AVX2 if the CPU has it. It rounds alike either way.
#[inline(always)]
pub fn dispatch<J: Job>(job: J) -> J::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(
            #[inline(always)]
            || job.run(avx2::Register(simd, simd.avx._mm256_setzero_ps())),
        );
    }
    job.run(Octet::default())
}

/// From this size on, every number in single precision is whole.
const WHOLE: f64 = 1.5 * (1 << 23) as f64;

macro_rules! operators {
    ($kind:ty, |$a:ident, $b:ident| { $($name:ident $method:ident $result:expr;)* }) => {
        $(impl $name for $kind {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self, other);
                $result
            }
        })*

        impl Neg for $kind {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                self.times(-1.0)
            }
        }
    };
}

operators!(Octet, |a, b| {
    Add add Self(from_fn(|lane| a.0[lane] + b.0[lane]));
    Sub sub Self(from_fn(|lane| a.0[lane] - b.0[lane]));
    Mul mul Self(from_fn(|lane| a.0[lane] * b.0[lane]));
    Div div Self(from_fn(|lane| a.0[lane] / b.0[lane]));
});

impl Number for Octet {
    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Self([value as f32; 8])
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.map(f32::sqrt))
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(from_fn(
            |lane| if self.0[lane] < other.0[lane] { then.0[lane] } else { otherwise.0[lane] },
        ))
    }

    #[inline(always)]
    fn nearest_whole(self) -> Self {
        (self + self.like(WHOLE)) - self.like(WHOLE)
    }
}

impl Eight for Octet {
    #[inline(always)]
    fn load(self, octet: &Octet) -> Self {
        *octet
    }

    #[inline(always)]
    fn pair(self, first: &Quad, second: &Quad) -> Self {
        Self(from_fn(|lane| if lane < 4 { first[lane] } else { second[lane - 4] }))
    }

    #[inline(always)]
    fn octet(self) -> Octet {
        self
    }

    #[inline(always)]
    fn add_half(self, half: usize, vector: &mut Quad) {
        *vector = from_fn(|axis| vector[axis] + self.0[4 * half + axis]);
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        other.if_less(self, self, other)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.if_less(other, self, other)
    }

    #[inline(always)]
    fn any_less(self, other: Self) -> bool {
        (0..8).any(|lane| self.0[lane] < other.0[lane])
    }

    #[inline(always)]
    fn transpose(rows: [Self; 4]) -> [Self; 4] {
        from_fn(|column| Self(from_fn(|lane| rows[lane % 4].0[lane / 4 * 4 + column])))
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256, _CMP_LT_OQ};

    use pulp::bytemuck::cast;
    use pulp::x86::V3;

    use super::{Add, Div, Eight, Mul, Neg, Number, Octet, Quad, Sub, WHOLE};

    #[derive(Clone, Copy)]
    pub struct Register(pub V3, pub __m256);

    operators!(Register, |a, b| {
        Add add Self(a.0, a.0.avx._mm256_add_ps(a.1, b.1));
        Sub sub Self(a.0, a.0.avx._mm256_sub_ps(a.1, b.1));
        Mul mul Self(a.0, a.0.avx._mm256_mul_ps(a.1, b.1));
        Div div Self(a.0, a.0.avx._mm256_div_ps(a.1, b.1));
    });

    impl Number for Register {
        #[inline(always)]
        fn like(self, value: f64) -> Self {
            Self(self.0, self.0.avx._mm256_set1_ps(value as f32))
        }

        #[inline(always)]
        fn sqrt(self) -> Self {
            Self(self.0, self.0.avx._mm256_sqrt_ps(self.1))
        }

        #[inline(always)]
        fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
            let is_less = self.0.avx._mm256_cmp_ps::<_CMP_LT_OQ>(self.1, other.1);
            Self(self.0, self.0.avx._mm256_blendv_ps(otherwise.1, then.1, is_less))
        }

        #[inline(always)]
        fn nearest_whole(self) -> Self {
            (self + self.like(WHOLE)) - self.like(WHOLE)
        }
    }

    impl Eight for Register {
        #[inline(always)]
        fn load(self, octet: &Octet) -> Self {
            Self(self.0, cast(octet.0))
        }

        #[inline(always)]
        fn pair(self, first: &Quad, second: &Quad) -> Self {
            Self(self.0, self.0.avx._mm256_set_m128(cast(*second), cast(*first)))
        }

        #[inline(always)]
        fn octet(self) -> Octet {
            Octet(cast(self.1))
        }

        #[inline(always)]
        fn add_half(self, half: usize, vector: &mut Quad) {
            let Self(V3 { avx, sse, .. }, both) = self;
            let part = if half == 0 {
                avx._mm256_castps256_ps128(both)
            } else {
                avx._mm256_extractf128_ps::<1>(both)
            };
            *vector = cast(sse._mm_add_ps(cast(*vector), part));
        }

        #[inline(always)]
        fn max(self, other: Self) -> Self {
            Self(self.0, self.0.avx._mm256_max_ps(self.1, other.1))
        }

        #[inline(always)]
        fn min(self, other: Self) -> Self {
            Self(self.0, self.0.avx._mm256_min_ps(self.1, other.1))
        }

        #[inline(always)]
        fn any_less(self, other: Self) -> bool {
            self.0.avx._mm256_movemask_ps(self.0.avx._mm256_cmp_ps::<_CMP_LT_OQ>(self.1, other.1))
                != 0
        }

        #[inline(always)]
        fn transpose([Self(simd, a), Self(_, b), Self(_, c), Self(_, d)]: [Self; 4]) -> [Self; 4] {
            let avx = simd.avx;
            let (low, high) = (avx._mm256_unpacklo_ps(a, b), avx._mm256_unpackhi_ps(a, b));
            let (last_low, last_high) =
                (avx._mm256_unpacklo_ps(c, d), avx._mm256_unpackhi_ps(c, d));
            [
                Self(simd, avx._mm256_shuffle_ps::<0x44>(low, last_low)),
                Self(simd, avx._mm256_shuffle_ps::<0xee>(low, last_low)),
                Self(simd, avx._mm256_shuffle_ps::<0x44>(high, last_high)),
                Self(simd, avx._mm256_shuffle_ps::<0xee>(high, last_high)),
            ]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Formula;

    impl Job for Formula {
        type Output = [Quad; 8];

        #[inline(always)]
        fn run<T: Eight>(self, zero: T) -> [Quad; 8] {
            let a = zero.load(&Octet([0.3, 1.7, 2.0, 5.0, 0.9, 0.1, 4.0, 3.3]));
            let b = zero.pair(&[1.1, 0.2, 2.0, 7.0], &[2.6, 8.0, 0.5, 3.4]);
            let last = if a.any_less(b) && !a.any_less(a) { a.if_less(b, -a, b) } else { zero };
            let (rows, mut sums) = (
                [(a * b + a / b).sqrt() - b, a.max(b).nearest_whole(), a.min(b), last],
                [[0.0; 4]; 8],
            );
            for (lane, column) in (0..).zip(T::transpose(rows)) {
                column.add_half(0, &mut sums[lane]);
                column.add_half(1, &mut sums[lane + 4]);
            }
            sums
        }
    }

    #[test]
    fn every_cpu_rounds_as_plain_numbers_do() {
        let fifth = [(0.9_f32 * 2.6 + 0.9 / 2.6).sqrt() - 2.6, 3.0, 0.9, -0.9];
        assert_eq!(
            (dispatch(Formula), fifth),
            (Formula.run(Octet::default()), dispatch(Formula)[4])
        );
    }
}
