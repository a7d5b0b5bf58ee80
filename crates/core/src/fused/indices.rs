//! Eight indices into a list of vectors, whose bounds are checked once. With a check for each, and the shift that scales it, the
//! kernel of a membrane has half as many instructions again.
#![allow(unsafe_code)]

use super::{Eight, Quad};

#[derive(Clone, Copy)]
pub(super) struct Indices {
    /// In bytes. Each is a whole number of vectors, and that number is less than `reach`.
    offsets: [u32; 8],
    reach: u32,
}

impl Indices {
    const SIZE: u32 = size_of::<Quad>() as u32;

    /// An index whose offset has no room in 32 bits is a fault of the caller. A region has some thousands of nodes.
    pub fn new(indices: [u32; 8]) -> Self {
        let offsets = indices.map(|index| index.strict_mul(Self::SIZE));
        Self { offsets, reach: 1 + indices.into_iter().fold(0, u32::max) }
    }

    pub fn get(&self, lane: usize) -> usize {
        (self.offsets[lane] / Self::SIZE) as usize
    }

    /// The `vectors` at the indices: row `i` has those of lanes `i` and `i + 4`.
    #[inline(always)]
    pub fn rows<T: Eight>(&self, zero: T, vectors: &[Quad]) -> [T; 4] {
        let (start, mut rows) = (vectors[..self.reach as usize].as_ptr(), [zero; 4]);
        for (lane, row) in rows.iter_mut().enumerate() {
            let (first, second) = (self.offsets[lane] as usize, self.offsets[lane + 4] as usize);
            // SAFETY: each offset is that of one of the first `reach` vectors, which the slicing above has shown to exist.
            *row = unsafe { zero.pair(&*start.byte_add(first), &*start.byte_add(second)) };
        }
        rows
    }

    /// Adds such `rows` to the `vectors`.
    #[inline(always)]
    pub fn add<T: Eight>(&self, rows: [T; 4], vectors: &mut [Quad]) {
        let start = vectors[..self.reach as usize].as_mut_ptr();
        for (lane, row) in rows.into_iter().enumerate() {
            for half in 0..2 {
                // SAFETY: the offset is in bounds as in `rows`. Each borrow ends before the next, so indices may repeat.
                row.add_half(half, unsafe {
                    &mut *start.byte_add(self.offsets[lane + 4 * half] as usize)
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Octet;
    use super::*;

    #[test]
    fn repeated_indices_sum_and_a_short_list_is_refused() {
        let (indices, mut vectors) =
            (Indices::new([2, 0, 2, 2, 1, 2, 0, 2]), [[1.0; 4], [2.0; 4], [3.0; 4]]);
        indices.add(indices.rows(Octet::default(), &vectors), &mut vectors);
        assert_eq!(vectors, [[3.0; 4], [4.0; 4], [18.0; 4]]);
        assert!(
            std::panic::catch_unwind(|| indices.rows(Octet::default(), &vectors[..2])).is_err()
        );
    }
}
