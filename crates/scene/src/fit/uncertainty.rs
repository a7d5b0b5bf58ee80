//! How closely the data fix each parameter: the diagonal of `σ² (JᵀJ)⁻¹`, where `J` is the Jacobian of the residuals.
//!
//! The adjoint gives only products `Jᵀz`. For random signs `z`, the mean of `Jᵀz zᵀJ` is `JᵀJ` (Hutchinson 1989).

use std::ops::ControlFlow;

use nalgebra::{DMatrix, DVector};
use tautcloth_simulation::{Result, Vec3};

use super::{Fit, Run};

/// The products beyond one for each parameter. They leave each standard error about a quarter uncertain.
const SPARE_PRODUCTS: usize = 8;

/// No run is taken to match the truth more closely than this share of the scene's size.
const LEAST_NOISE: f64 = 1e-6;

/// The standard error of the place of each parameter, which is at most the width of its range.
pub(super) fn standard_errors(
    fit: &Fit,
    run: &Run,
    mut observer: impl FnMut() -> ControlFlow<()>,
) -> Result<Vec<f64>> {
    let (count, mut random) = (fit.ranges.len(), fastrand::Rng::with_seed(0));
    let size = tautcloth_core::extent(run.tape.start().sim.nodes().positions().iter().copied());
    let variance = (run.squares / fit.seen.coordinates().saturating_sub(count).max(1) as f64)
        .max((LEAST_NOISE * size).powi(2));
    let widths =
        fit.ranges.iter().map(|range| (range.place(range.high) - range.place(range.low)).powi(-2));
    let mut information = DMatrix::from_diagonal(&DVector::from_iterator(count, widths));
    for _ in 0..count + SPARE_PRODUCTS {
        let signs = Vec::from_iter(
            run.residuals
                .iter()
                .map(|_| Vec3::from_fn(|_, _| if random.bool() { 1.0 } else { -1.0 })),
        );
        let product = DVector::from(fit.slopes(run, &signs, &mut observer)?);
        // With this divisor the inverse has no bias, by the mean of the inverse Wishart distribution.
        information.ger((variance * (SPARE_PRODUCTS - 1) as f64).recip(), &product, &product, 1.0);
    }
    let variances = information
        .cholesky()
        .map_or(DVector::repeat(count, f64::INFINITY), |it| it.inverse().diagonal());
    Ok(variances.iter().map(|variance| variance.sqrt()).collect())
}
