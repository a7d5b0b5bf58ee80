//! Eight numbers in vector registers.

use std::ops::{Add, Div, Mul, Neg, Sub};

use pulp::Simd;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use super::{LANES, Lanes, Number, Triple};

#[derive(Clone, Copy)]
pub(crate) struct Wide<S> {
    simd: S,
    pub lanes: Lanes,
}

impl<S: Simd> Wide<S> {
    const VECTORS: usize = LANES / S::F64_LANES;

    #[inline(always)]
    pub fn new(simd: S, lanes: Lanes) -> Self {
        Self { simd, lanes }
    }

    #[inline(always)]
    pub fn all<const M: usize>(simd: S, rows: &[Lanes; M]) -> [Self; M] {
        let mut all = [Self::new(simd, Lanes::default()); M];
        for m in 0..M {
            all[m].lanes = rows[m];
        }
        all
    }

    #[inline(always)]
    pub fn lanes_of<const M: usize>(all: &[Self; M]) -> [Lanes; M] {
        let mut rows = [Lanes::default(); M];
        for m in 0..M {
            rows[m] = all[m].lanes;
        }
        rows
    }

    #[inline(always)]
    fn vector(&self, index: usize) -> S::f64s {
        cast_slice(&self.lanes.0)[index]
    }

    #[inline(always)]
    fn set_vector(&mut self, index: usize, vector: S::f64s) {
        cast_slice_mut(&mut self.lanes.0)[index] = vector;
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $instruction:ident),*) => {$(
        impl<S: Simd> $name for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                // With no vectors, eight inlined copies of every operation would take minutes to compile.
                #[inline(never)]
                fn one_by_one(a: &Lanes, b: &Lanes) -> Lanes {
                    Lanes(std::array::from_fn(|lane| a.0[lane].$method(b.0[lane])))
                }
                if S::F64_LANES == 1 {
                    return Self::new(self.simd, one_by_one(&self.lanes, &other.lanes));
                }
                for at in 0..Self::VECTORS {
                    self.set_vector(at, self.simd.$instruction(self.vector(at), other.vector(at)));
                }
                self
            }
        }
    )*};
}

operators!(Add add add_f64s, Sub sub sub_f64s, Mul mul mul_f64s, Div div div_f64s);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.times(-1.0)
    }
}

impl<S: Simd> Number for Wide<S> {
    #[inline(always)]
    fn like(mut self, value: f64) -> Self {
        for at in 0..Self::VECTORS {
            self.set_vector(at, self.simd.splat_f64s(value));
        }
        self
    }

    #[inline(always)]
    fn sqrt(mut self) -> Self {
        for at in 0..Self::VECTORS {
            self.set_vector(at, self.simd.sqrt_f64s(self.vector(at)));
        }
        self
    }

    #[inline(always)]
    fn if_less(mut self, other: Self, then: Self, otherwise: Self) -> Self {
        for at in 0..Self::VECTORS {
            let less = self.simd.less_than_f64s(self.vector(at), other.vector(at));
            self.set_vector(at, self.simd.select_f64s(less, then.vector(at), otherwise.vector(at)));
        }
        self
    }
}

impl<S: Simd> Triple<Wide<S>> {
    #[inline(always)]
    pub(crate) fn load(simd: S, vectors: &Triple<Lanes>) -> Self {
        Self(Wide::all(simd, &vectors.0))
    }

    #[inline(always)]
    pub(crate) fn lanes(self) -> Triple<Lanes> {
        let [x, y, z] = self.0;
        Triple([x.lanes, y.lanes, z.lanes])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpu_with_no_vectors_rounds_as_plain_numbers_do() {
        fn formula<T: Number>(a: T, b: T) -> T {
            (a * b + a / b).sqrt() - b
        }
        let [a, b] =
            [0.3, 1.7].map(|step| Lanes(std::array::from_fn(|lane| step * (lane + 1) as f64)));
        let wide = formula(Wide::new(pulp::Scalar::new(), a), Wide::new(pulp::Scalar::new(), b));
        assert_eq!(wide.lanes.0, std::array::from_fn(|lane| formula(a.0[lane], b.0[lane])));
    }
}
