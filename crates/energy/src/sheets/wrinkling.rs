//! A cap on compression: tension-field theory (Pipkin 1986) about the stress that buckles one triangle.
//!
//! A flat triangle cannot wrinkle, so a mesh of stiff ones locks. Here each may take up a wrinkle strain `W` in place
//! of the wrinkles that are too fine for it. With Green's strain `E`, the stiffness `C` and the cap `σ`,
//!
//! ```text
//! S = C (E + W),    T = S + σ I,    T ⪰ 0,    W ⪰ 0,    T W = 0.
//! ```
//!
//! The energy is the least of `(E + W) C (E + W) / 2 + σ tr W` over `W ⪰ 0`. It is convex in `E`, has a continuous
//! stress, and is that of the plain law while no principal stress is under `-σ`.
//!
//! One tensor `Z = T - κ W` gives both `T` and `W`, as its positive and its negative part. Newton's method linearises
//! the law at the `Z` of the carried stress, with the slopes of those parts smoothed as by Chen, Harker, Kanzow and Smale.
//! Far from a solution the slopes are also softened, as in the proximal method of multipliers (Rockafellar 1976). Else a stiff triangle
//! that one move has overstretched would be given a stress that no later move can explain. Only the slopes change, so a solution is one of the law itself.
//!
//! Tensors here are (mean, half difference, off-diagonal), so their eigenvalues are the first entry plus and minus the
//! length of the rest.

use nalgebra::{Matrix3, Vector2, Vector3};

use super::bowing::BOW;
use super::green::Principal;
use crate::Stretch;

type Tensor = Vector3<f64>;

/// `κ` over the residual modulus. The work changes by about a third from a fifth of this to five times.
const MINTY_RATIO: f64 = 150.0;

/// The smoothing is scaled to the cap, or for a sheet with hardly any, to this share of `κ`.
const LEAST_SMOOTHED: f64 = 1e-3;

/// The slopes gain the compliance `1 / κ` times the cube of the smoothing over this strain, which is soon gone near a solution.
const PROXIMAL: f64 = 9e-3;

/// A stiffness under this share of the largest counts as none.
const SOFTEST: f64 = 1e-12;

pub(super) const MOST_ITERATIONS: usize = 50;

/// When a triangle wrinkles, and what is left of its stiffness then. All are in N/m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wrinkling {
    /// The compression at which it starts to give way, `σ`.
    pub onset: f64,
    /// The compression that it then approaches, as it [bows](super::bowing).
    pub cap: f64,
    /// A modulus that is exempt from the cap, so that the triangle is not crushed.
    pub residual: f64,
    /// The modulus that it regains once it has to [fold](super::folding).
    pub folding: f64,
}

/// The parts of a [`Stretch`] that wrinkles, which act side by side.
pub(crate) struct Parts {
    pub capped: Capped,
    /// The modulus that bows, and the stiffness along each strain that stays as it is, in N/m.
    pub bowing: f64,
    pub plain: Vector3<f64>,
}

/// The part of a [`Stretch`] that is capped, per area.
#[derive(Clone, Copy)]
pub(crate) struct Capped {
    /// Its stiffnesses along the warp and the weft, between them, and in shear.
    pub(super) moduli: [f64; 4],
    pub(super) cap: f64,
    kappa: f64,
}

/// The tangent to the law at one of its points: a stress at a strain, and its slope.
pub(crate) struct Line {
    pub stress: Vector3<f64>,
    pub stiffness: Matrix3<f64>,
}

impl Wrinkling {
    /// The parts of a `material`. One that can shrink or shear freely needs no cap.
    #[inline(always)]
    pub fn split(self, material: &Stretch) -> Option<Parts> {
        let Stretch { warp, weft, coupling, shear, .. } = *material;
        let (softest, floor) =
            (Principal::of(warp, weft, coupling).values[1], SOFTEST * warp.max(weft).max(shear));
        let normal = self.residual.max(floor).min(0.5 * softest);
        let plain = Vector3::new(normal, normal, 0.5 * normal.min(shear));
        // A soft material cannot spare the whole modulus for bowing, and gives way later instead.
        let bowing = ((self.cap - self.onset) / BOW).min(0.25 * softest).min(0.5 * shear);
        let moduli = [
            warp - normal - bowing,
            weft - normal - bowing,
            coupling,
            shear - plain.z - 0.5 * bowing,
        ];
        let capped = Capped {
            moduli,
            cap: self.onset.max(self.cap - bowing * BOW),
            kappa: MINTY_RATIO * normal,
        };
        (softest.min(shear) > floor).then_some(Parts { capped, bowing, plain })
    }
}

impl Capped {
    /// The scale of stress, in N/m, at which wrinkles and tension weigh alike.
    pub fn kappa(&self) -> f64 {
        self.kappa
    }

    /// The same law where `inertia` (N/m) holds the corners. A false stress then moves them less, so it weighs less.
    pub fn beside(self, inertia: f64) -> Self {
        Self { kappa: self.kappa.max(inertia), ..self }
    }

    /// The energy in J/m², and the [stress](Self::stress). `strain` is `(E₁₁, E₂₂, 2 E₁₂)`.
    #[inline(always)]
    pub fn energy_and_stress(&self, strain: Vector3<f64>) -> (f64, Vector3<f64>) {
        let ([warp, weft, coupling, shear], stress) = (self.moduli, self.stress(strain));
        // The complementary energy `S C⁻¹ S / 2`, by completing the square.
        let ratio = coupling / warp;
        let across = stress.y - ratio * stress.x;
        let twice = stress.x * (stress.x / warp)
            + across * (across / (weft - ratio * coupling))
            + stress.z * (stress.z / shear);
        (stress.dot(&strain) - 0.5 * twice, stress)
    }

    /// `(S₁₁, S₂₂, S₁₂)` in N/m.
    #[inline(always)]
    pub fn stress(&self, strain: Vector3<f64>) -> Vector3<f64> {
        let [warp, weft, coupling, shear] = self.moduli;
        let taut = Vector3::new(
            warp * strain.x + coupling * strain.y,
            coupling * strain.x + weft * strain.y,
            shear * strain.z,
        );
        let cap = Vector3::new(self.cap, self.cap, 0.0);
        if taut.x + self.cap >= 0.0 && (taut.x + self.cap) * (taut.y + self.cap) > taut.z * taut.z {
            return taut;
        }
        // Scaling the two axes to equal stiffness keeps `T ⪰ 0` as it is, and makes the stiffness diagonal.
        let ratio = if warp == weft { 1.0 } else { (warp / weft).sqrt() };
        let (mean, root) = (
            ratio * weft,
            if warp == weft { [1.0; 2] } else { [ratio.sqrt(), ratio.sqrt().recip()] },
        );
        let scale = Vector3::new(root[0], root[1], 1.0);
        let trial = of_stress((taut + cap).component_mul(&scale.yxz()));
        if trial.x >= trial.yz().norm() {
            return taut;
        }
        let tension =
            nearest_tension(trial, Tensor::new(mean + coupling, mean - coupling, 2.0 * shear));
        to_stress(tension).component_mul(&scale) - cap
    }

    /// The strain of the fabric itself, without that of its wrinkles.
    pub fn elastic_strain(&self, strain: Vector3<f64>) -> Vector3<f64> {
        let elastic = self.compliance() * of_stress(self.stress(strain));
        Vector3::new(elastic.x + elastic.y, elastic.x - elastic.y, 2.0 * elastic.z)
    }

    /// The slope of the stress. At the cap it is the slope on the taut side.
    pub fn stiffness(&self, strain: Vector3<f64>) -> Matrix3<f64> {
        self.line(strain, self.stress(strain), 0.0).stiffness
    }

    /// The tangent at the point of the law that is nearest to a `strain` with a `carried` stress, given at that strain.
    /// `slack` is the wrinkle strain that the smoothing would give to cloth under no stress.
    pub fn line(&self, strain: Vector3<f64>, carried: Vector3<f64>, slack: f64) -> Line {
        let (strain, compliance) = (of_strain(strain), self.compliance());
        let z = self.minty(strain, of_stress(carried));
        let Principal { values, turn } = z;
        let stress = positive_part(values, turn) - self.cap * Tensor::x();
        let wrinkle = positive_part(values.map(|value| -value), turn) / self.kappa;

        // In the axes of `Z`, each of its three changes goes into `T` by some share, and the rest into `-κ W`.
        let smoothing = self.kappa * slack * self.cap.max(LEAST_SMOOTHED * self.kappa);
        let [major, minor] = values.map(|value| {
            Vector2::new(smooth_plus(value, smoothing), smooth_plus(-value, smoothing))
        });
        let shares = [major, minor, major + minor]
            .map(|it| if it.y > 0.0 { it / it.sum() } else { Vector2::x() });
        let half = std::f64::consts::FRAC_1_SQRT_2;
        let axes = [
            half * Tensor::new(1.0, turn.x, turn.y),
            half * Tensor::new(1.0, -turn.x, -turn.y),
            Tensor::new(0.0, -turn.y, turn.x),
        ];
        let taut = Matrix3::from_columns(&[0, 1, 2].map(|at| shares[at].x.sqrt() * axes[at]));
        let give = Matrix3::from_diagonal(&Vector3::from(shares.map(|share| share.y / self.kappa)));
        // `taut (tautᵀ A taut + give)⁻¹ tautᵀ` is `(A + dW/dT)⁻¹`, also where `dW/dT` is infinite.
        let proximal = Matrix3::from_diagonal_element((slack / PROXIMAL).powi(3) / self.kappa);
        let inner = taut.tr_mul(&(compliance + proximal)) * taut + give;
        let size = inner.trace();
        let stiffness =
            taut * (inner / size).try_inverse().unwrap_or_default() * taut.transpose() / size;

        let misfit = strain + wrinkle - compliance * stress;
        let to_stresses = Matrix3::new(1.0, 1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 0.0, 1.0);
        Line {
            stress: to_stress(stress + stiffness * misfit),
            stiffness: 0.5 * to_stresses * stiffness * to_stresses,
        }
    }

    /// How far a `stress` at a `strain` is from the law, as a strain, and the most stretch that the stress does not account for.
    pub fn misfit(&self, strain: Vector3<f64>, stress: Vector3<f64>) -> (f64, f64) {
        let (strain, stress) = (of_strain(strain), of_stress(stress));
        let Principal { values, turn } = self.minty(strain, stress);
        let misfit =
            (positive_part(values, turn) - self.cap * Tensor::x() - stress).norm() / self.kappa;
        let excess = strain - self.compliance() * stress;
        (misfit, (excess.x + excess.yz().norm()).max(0.0))
    }

    /// `Z`, for the wrinkle strain that makes up the difference between a `strain` and that of a `stress`.
    fn minty(&self, strain: Tensor, stress: Tensor) -> Principal {
        let z =
            stress + self.cap * Tensor::x() - self.kappa * (self.compliance() * stress - strain);
        Principal::of(z.x + z.y, z.x - z.y, z.z)
    }

    fn compliance(&self) -> Matrix3<f64> {
        let [warp, weft, coupling, shear] = self.moduli;
        let (mean, half_difference) = (0.5 * (warp + weft), 0.5 * (warp - weft));
        let over = |entry: f64| entry / warp / (weft - coupling * (coupling / warp));
        let (a, b, c) = (over(mean - coupling), over(-half_difference), over(mean + coupling));
        Matrix3::new(a, b, 0.0, b, c, 0.0, 0.0, 0.0, 0.5 / shear)
    }
}

/// The tension `T ⪰ 0` that is nearest in energy to a `trial` one that is none, under a diagonal `stiffness`.
#[inline(always)]
fn nearest_tension(trial: Tensor, stiffness: Tensor) -> Tensor {
    if (stiffness.y - stiffness.z).abs() <= 1e-14 * stiffness.y {
        // In an isotropic sheet the tension keeps the axes of the trial, and its size is the weighted mean of the trial's two parts.
        let spread = trial.yz().norm();
        let size = (trial.x / stiffness.x + spread / stiffness.y)
            * (stiffness.x / (1.0 + stiffness.x / stiffness.y));
        return if size > 0.0 {
            Tensor::new(spread, trial.y, trial.z) * (size / spread)
        } else {
            Tensor::zeros()
        };
    }
    nearest_woven_tension(trial, stiffness)
}

/// The tension is zero, or else of rank one with `W = λ adj T`. Then `Tᵢ = trialᵢ / (1 + λ kᵢ)` across, and their length `n` must
/// solve `trial₀ / n - 1 + λ k₀ = 0`. As in a trust region, `1 / n` is concave and nearly straight, so Newton's method
/// from the root of its asymptote is monotonic.
fn nearest_woven_tension(trial: Tensor, stiffness: Tensor) -> Tensor {
    let (strain, across) = (trial.component_div(&stiffness), stiffness.yz() / stiffness.x);
    let spread = strain.yz().norm();
    if strain.x + spread <= 0.0 {
        return Tensor::zeros();
    }
    // With `l = λ k₀`, and stresses over `k₀`.
    let (along, trial) = (strain.x, strain.yz().component_mul(&across));
    let tension = |l: f64| trial.zip_map(&across, |trial, k| trial / (1.0 + l * k));
    let intercept = (strain.yz() / spread).zip_map(&across, |part, k| part * part / k).sum();
    let mut l = ((spread - along * intercept) / (spread + along)).max(0.0);
    for _ in 0..MOST_ITERATIONS {
        let (parts, length) = (tension(l), tension(l).norm());
        let growth =
            (parts / length).zip_map(&across, |part, k| part * part * k / (1.0 + l * k)).sum();
        let step = (along + (l - 1.0) * length) / (along * growth + length);
        l -= step;
        if step.abs() <= 1e-12 * (1.0 + l) {
            break;
        }
    }
    let parts = stiffness.x * tension(l);
    Tensor::new(parts.norm(), parts.x, parts.y)
}

/// `(z + √(z² + 4 smoothing)) / 2`, without cancellation.
fn smooth_plus(z: f64, smoothing: f64) -> f64 {
    let large = 0.5 * (z.abs() + (z * z + 4.0 * smoothing).sqrt());
    if z >= 0.0 { large } else { smoothing / large }
}

/// The tensor with the positive ones of these eigenvalues.
fn positive_part(values: [f64; 2], turn: Vector2<f64>) -> Tensor {
    let [major, minor] = values.map(|value| 0.5 * value.max(0.0));
    Tensor::new(major + minor, (major - minor) * turn.x, (major - minor) * turn.y)
}

fn of_strain(strain: Vector3<f64>) -> Tensor {
    0.5 * Tensor::new(strain.x + strain.y, strain.x - strain.y, strain.z)
}

fn of_stress(stress: Vector3<f64>) -> Tensor {
    Tensor::new(0.5 * (stress.x + stress.y), 0.5 * (stress.x - stress.y), stress.z)
}

fn to_stress(tensor: Tensor) -> Vector3<f64> {
    Vector3::new(tensor.x + tensor.y, tensor.x - tensor.y, tensor.z)
}
