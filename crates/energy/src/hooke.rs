//! Hooke's law: `E = s₀·c + k |c|² / 2` for a strain `c`.

use nalgebra::{Matrix1, SMatrix, SVector, Vector1};
use tautcloth_core::Law;

/// Stress that grows in proportion to strain, alike in each of `M` components.
#[derive(Clone, Copy, Debug)]
pub struct Hooke<const M: usize> {
    stiffness: f64,
    prestress: SVector<f64, M>,
}

impl<const M: usize> Hooke<M> {
    /// The law with this stress per strain, zero or more: in N/m when the strain is a length.
    #[inline]
    pub fn new(stiffness: f64) -> Self {
        Self { stiffness, prestress: SVector::zeros() }
    }

    /// Adds a stress that is there at zero strain.
    #[inline]
    #[must_use]
    pub fn with_prestress(self, prestress: [f64; M]) -> Self {
        Self { prestress: prestress.into(), ..self }
    }
}

impl<const M: usize> Law<M> for Hooke<M> {
    #[inline]
    fn energy(&self, strain: &SVector<f64, M>) -> f64 {
        (self.prestress + 0.5 * self.stiffness * strain).dot(strain)
    }

    #[inline]
    fn stress(&self, strain: &SVector<f64, M>) -> SVector<f64, M> {
        self.prestress + self.stiffness * strain
    }

    #[inline]
    fn stiffness(&self, _: &SVector<f64, M>) -> SMatrix<f64, M, M> {
        SMatrix::from_diagonal_element(self.stiffness)
    }

    #[inline]
    fn convex_stiffness(&self, strain: &SVector<f64, M>) -> SMatrix<f64, M, M> {
        self.stiffness(strain)
    }
}

/// Hooke's law for a positive strain, and nothing for a negative one.
pub(crate) struct OneSided(pub Hooke<1>);

impl Law<1> for OneSided {
    fn energy(&self, strain: &Vector1<f64>) -> f64 {
        if strain.x < 0.0 { 0.0 } else { self.0.energy(strain) }
    }

    fn stress(&self, strain: &Vector1<f64>) -> Vector1<f64> {
        if strain.x < 0.0 { Vector1::zeros() } else { self.0.stress(strain) }
    }

    fn stiffness(&self, strain: &Vector1<f64>) -> Matrix1<f64> {
        if strain.x < 0.0 { Matrix1::zeros() } else { self.0.stiffness(strain) }
    }
}
