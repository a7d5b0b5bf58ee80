//! How a wrinkling sheet comes to its cap: gradually, as a column does that is not quite straight.
//!
//! A share `k` of the modulus has, in each principal strain `e < 0`, the stress `k e / √(1 + (e/b)²)`. It is linear in
//! tension and at small strains, and levels off at `-k b`. So the slight compression that a passing wave leaves in flat cloth
//! meets little resistance, and does not buckle it between every pair of nodes, while a fold can still bear the whole cap.

use nalgebra::Vector3;

use super::green::{Derivatives, sum_over_principal};

/// `b`: the compression by which most of the stress has built up.
pub(super) const BOW: f64 = 0.02;

/// The energy of a `modulus` `k`, and its derivatives by the `strain`. They are per area if that is in N/m.
#[inline(always)]
pub(super) fn bowing(modulus: f64, strain: Vector3<f64>) -> Derivatives {
    sum_over_principal(strain, BOW, |strain| {
        let root = (1.0 + (strain.min(0.0) * BOW.recip()).powi(2)).sqrt();
        let give = root.recip();
        modulus * Vector3::new(strain * strain / (1.0 + root), strain * give, give * give * give)
    })
}
