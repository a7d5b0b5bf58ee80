//! Selective mass scaling (Olovsson, Simonsson and Unosson 2005), so that a few tiny triangles do not set the step of a garment.
//!
//! Their Laplacian `L`, over the square of the highest frequency that is allowed, is added to the masses. `M + L / ω²` resists only
//! the motion of their corners against each other, so momentum, free fall and every equilibrium stay exact. It is constant, and is
//! factorised once.

use std::collections::{BTreeMap, BTreeSet};

use tautcloth_core::Vec3;
use tautcloth_core::fused::{Quad, narrow};

/// The factors of `M + L / ω² = U D Uᵀ`, for each axis.
pub(super) struct Inertia {
    /// `1 / D` of each node in 1/kg, and zero along a fixed axis.
    inverses: Vec<Quad>,
    /// The entries of `U` under its diagonal, in the order of elimination: a pivot, a later node and the entry.
    entries: Vec<(u32, u32, Quad)>,
}

impl Inertia {
    /// Factorises in the order of minimum degree. `free` has 1 for each free axis of each node, and `added` each entry of `L / ω²`.
    pub fn new(
        masses: &[f64],
        free: &[Vec3],
        added: impl IntoIterator<Item = ([u32; 2], f64)>,
    ) -> Self {
        let mut diagonal = Vec::from_iter(masses.iter().map(|&mass| Vec3::repeat(mass)));
        let mut rows = BTreeMap::<u32, BTreeMap<u32, Vec3>>::new();
        for ([row, column], weight) in added {
            let entry = if row == column {
                &mut diagonal[row as usize]
            } else {
                rows.entry(row).or_default().entry(column).or_default()
            };
            *entry += weight * free[row as usize].component_mul(&free[column as usize]);
        }
        let inverse = |diagonal: Vec3, free: Vec3| {
            free.zip_map(&diagonal, |free, mass| if free > 0.0 { mass.recip() } else { 0.0 })
        };
        let (mut queue, mut entries) =
            (BTreeSet::from_iter(rows.iter().map(|(&node, row)| (row.len(), node))), Vec::new());
        while let Some((_, pivot)) = queue.pop_first() {
            let (column, over_pivot) = (
                rows.remove(&pivot).unwrap_or_default(),
                inverse(diagonal[pivot as usize], free[pivot as usize]),
            );
            for (&node, entry) in &column {
                let (ratio, row) =
                    (entry.component_mul(&over_pivot), rows.entry(node).or_default());
                queue.remove(&(row.len(), node));
                row.remove(&pivot);
                for (&other, coupling) in &column {
                    let entry = if other == node {
                        &mut diagonal[node as usize]
                    } else {
                        row.entry(other).or_default()
                    };
                    *entry -= ratio.component_mul(coupling);
                }
                queue.insert((row.len(), node));
                entries.push((pivot, node, narrow(ratio)));
            }
        }
        let inverses =
            diagonal.into_iter().zip(free).map(|(diagonal, &free)| narrow(inverse(diagonal, free)));
        Self { inverses: inverses.collect(), entries }
    }

    /// Replaces `forces` by the accelerations that they give.
    #[inline(always)]
    pub fn solve(&self, forces: &mut [Quad]) {
        for &(pivot, node, ratio) in &self.entries {
            subtract(forces, node, ratio, pivot);
        }
        for (force, inverse) in
            forces.as_flattened_mut().iter_mut().zip(self.inverses.as_flattened())
        {
            *force *= inverse;
        }
        for &(pivot, node, ratio) in self.entries.iter().rev() {
            subtract(forces, pivot, ratio, node);
        }
    }
}

/// Takes a `ratio` of the `source` among some `vectors` from the `target`.
#[inline(always)]
fn subtract(vectors: &mut [Quad], target: u32, ratio: Quad, source: u32) {
    let (own, other) = (vectors[target as usize], vectors[source as usize]);
    vectors[target as usize] = std::array::from_fn(|axis| own[axis] - ratio[axis] * other[axis]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scaled_pair_falls_freely_and_resists_only_its_own_vibration() {
        let added = [([0, 0], 3.0), ([0, 1], -3.0), ([1, 0], -3.0), ([1, 1], 3.0)];
        let inertia =
            Inertia::new(&[2.0, 2.0], &[Vec3::repeat(1.0), Vec3::new(1.0, 1.0, 0.0)], added);
        let mut forces = [[2.0, 8.0, 5.0, 0.0], [2.0, -8.0, 5.0, 0.0]];
        inertia.solve(&mut forces);
        // Together each has 2 kg, against the other 2 + 6, and against a support 2 + 3.
        let expected = [1.0, 1.0, 1.0, 0.0, 1.0, -1.0, 0.0, 0.0];
        assert!(forces.as_flattened().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
