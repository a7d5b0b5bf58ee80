//! A bound on the cloth that the wrinkles of a triangle take up. The rest has to go into folds that the mesh shows.
//!
//! The shortening that no tension explains is `-N E`, for Green's strain `E`. `N` is the stiffness with the warp and the weft both
//! scaled to 1, so it passes over Poisson's contraction and the shear of a weave. Each principal value past a bound meets a modulus
//! `k`. That energy is convex in `E`, and has a continuous stress.

use nalgebra::{Matrix3, Vector3};

use super::green::{Derivatives, sum_over_principal};
use crate::Stretch;

/// The shortening that wrinkles take up freely. Each is then a tenth as deep as it is wide.
pub(super) const HIDDEN: f64 = 0.025;

#[derive(Clone, Copy, Default)]
pub(super) struct Folding {
    /// `k`, in N/m.
    pub modulus: f64,
    /// The entries of `N` between the warp and the weft, and in shear.
    pub coupling: f64,
    pub shear: f64,
}

impl Folding {
    /// That of a `material`, with at most this `modulus`. It is never stiffer than the material is when taut.
    #[inline(always)]
    pub fn of(&Stretch { warp, weft, coupling, shear, .. }: &Stretch, modulus: f64) -> Self {
        let mean = (warp * weft).sqrt();
        let (coupling, shear) = (coupling / mean, (2.0 * shear / mean).min(1.0));
        let taut = warp.min(weft) / (1.0 + coupling * coupling);
        Self { modulus: modulus.min(taut), coupling, shear }
    }

    /// The energy per area, and its derivatives by the `strain`.
    pub fn derivatives(&self, strain: Vector3<f64>) -> Derivatives {
        let Self { modulus, coupling, shear } = *self;
        let scaled = Matrix3::new(1.0, coupling, 0.0, coupling, 1.0, 0.0, 0.0, 0.0, shear);
        let (energy, stress, stiffness) = sum_over_principal(scaled * strain, HIDDEN, |value| {
            let excess = (value + HIDDEN).min(0.0);
            modulus * Vector3::new(0.5 * excess * excess, excess, f64::from(excess < 0.0))
        });
        (energy, scaled * stress, scaled * stiffness * scaled)
    }
}
