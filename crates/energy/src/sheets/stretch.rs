//! The law of a sheet in its plane: St Venant-Kirchhoff, with a guard against collapse and an
//! optional limit. A triangle that [wrinkles](super::wrinkling) has a cap on the compression of the first.
//!
//! Per area at rest, with Green's strain `e = (E₁₁, E₂₂, 2 E₁₂)` and a stiffness matrix `C` in N/m,
//! the energy is `eᵀ C e / 2`, plus two parts that scale with the largest entry `c` of `C`:
//!
//! - `c (1/4 - h)³` where the plumpness `h` is under 1/4, which takes a crushing to half or less.
//! - For each principal strain past half the limit, `c w² t³ / (1 - t)`, where `w` is half the
//!   limit and `t` runs from 0 there to 1 at the limit. The largest stretch is convex in the
//!   positions, so a straight move between two allowed states never passes the limit. A logarithm
//!   would let a heavy load press so close to the limit that Newton's method jams there.

use nalgebra::{Matrix3, Matrix4, Vector3, Vector4};
use tautcloth_core::{BadValue, Law, Linear, Misfit};

use super::bowing::bowing;
use super::folding::Folding;
use super::green::{Derivatives, Principal, sum_over_principal};
use super::wrinkling::{Capped, Line, Parts, Wrinkling};

/// The plumpness under which the guard against collapse acts.
pub(super) const CRUSHED: f64 = 0.25;

/// In a triangle that wrinkles the guard is at most this many times `κ`, or it would be a second kink.
const GUARD_RATIO: f64 = 10.0;

/// How a sheet resists stretching and shearing in its plane. Stiffnesses are in N/m: a modulus
/// times the thickness.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stretch {
    /// Along the warp, with the weft held.
    pub warp: f64,
    /// Along the weft, with the warp held.
    pub weft: f64,
    /// The tension along one that a strain along the other causes.
    pub coupling: f64,
    /// Against a change of the angle between them.
    pub shear: f64,
    /// The relative extension that no direction ever reaches: 0.05 is 5%.
    pub limit: Option<f64>,
}

impl Stretch {
    /// Alike in all directions, with Young's modulus times thickness of `stiffness` (N/m) and a
    /// `poisson` ratio between -1 and 1.
    pub fn isotropic(stiffness: f64, poisson: f64) -> Result<Self, tautcloth_core::Error> {
        BadValue::non_negative("stiffness (N/m)", stiffness)
            .and(BadValue::require(poisson.abs() < 1.0, "poisson", poisson, "between -1 and 1"))
            .map_err(|problem| problem.of("stretch"))?;
        Ok(Self::of_solid(stiffness, poisson))
    }

    /// Woven, with stiffnesses (N/m) along the `warp` and the `weft`, in `shear`, and no coupling.
    pub const fn woven(warp: f64, weft: f64, shear: f64) -> Self {
        Self { warp, weft, coupling: 0.0, shear, limit: None }
    }

    /// Keeps the relative extension under `limit`. The sheet starts to stiffen at about half of it.
    #[must_use]
    pub fn limited_to(self, limit: f64) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Its Poisson ratio: of a woven one, the geometric mean of its two.
    pub fn poisson(&self) -> f64 {
        if self.coupling == 0.0 {
            0.0
        } else {
            self.coupling / (self.warp.sqrt() * self.weft.sqrt())
        }
    }

    /// Whether it is alike in all directions.
    pub fn is_isotropic(&self) -> bool {
        self.warp == self.weft
            && (self.warp - self.coupling - 2.0 * self.shear).abs() <= 1e-12 * self.warp
    }

    pub(crate) const fn of_solid(stiffness: f64, poisson: f64) -> Self {
        let held = stiffness / (1.0 - poisson * poisson);
        let shear = 0.5 * stiffness / (1.0 + poisson);
        Self { warp: held, weft: held, coupling: poisson * held, shear, limit: None }
    }

    pub(crate) fn validate(&self) -> Result<(), BadValue> {
        BadValue::non_negative("warp (N/m)", self.warp)?;
        BadValue::non_negative("weft (N/m)", self.weft)?;
        BadValue::non_negative("shear (N/m)", self.shear)?;
        let stable = self.coupling.abs() <= self.warp.sqrt() * self.weft.sqrt();
        BadValue::require(stable, "coupling (N/m)", self.coupling, "at most √(warp weft) in size")?;
        self.limit.map_or(Ok(()), |limit| BadValue::positive("limit", limit))
    }
}

/// [`Stretch`] over a triangle of `area` (m²).
pub(crate) struct StretchLaw<'a> {
    material: &'a Stretch,
    area: f64,
    /// The stiffness that has no cap and the modulus that bows, in N/m, and the rest.
    plain: Matrix3<f64>,
    bowing: f64,
    capped: Option<Capped>,
    folding: Option<Folding>,
    /// The stiffness of the guard against collapse, in N/m.
    guard: f64,
}

impl<'a> StretchLaw<'a> {
    #[inline(always)]
    pub fn new(material: &'a Stretch, area: f64, wrinkling: Option<Wrinkling>) -> Self {
        let Stretch { warp, weft, coupling, shear, .. } = *material;
        let plain = Matrix3::new(warp, coupling, 0.0, coupling, weft, 0.0, 0.0, 0.0, shear);
        let whole = Self {
            material,
            area,
            plain,
            bowing: 0.0,
            capped: None,
            folding: None,
            guard: warp.max(weft).max(shear),
        };
        let Some(Parts { capped, bowing, plain }) = wrinkling.and_then(|it| it.split(material))
        else {
            return whole;
        };
        let guard = whole.guard.min(GUARD_RATIO * capped.kappa());
        let folding =
            wrinkling.filter(|it| it.folding > 0.0).map(|it| Folding::of(material, it.folding));
        Self {
            plain: Matrix3::from_diagonal(&plain),
            bowing,
            capped: Some(capped),
            folding,
            guard,
            ..whole
        }
    }

    /// The stiffness at a `strain`, without the guard and the limit.
    #[inline(always)]
    pub fn elasticity(&self, strain: &Vector4<f64>) -> Matrix3<f64> {
        let uncapped = self.plain + self.crumpling(strain).2;
        self.area * self.capped.map_or(uncapped, |capped| uncapped + capped.stiffness(strain.xyz()))
    }

    /// What bowing and folding add to the law.
    #[inline(always)]
    fn crumpling(&self, strain: &Vector4<f64>) -> Derivatives {
        let (energy, stress, stiffness) = if self.bowing > 0.0 {
            bowing(self.bowing, strain.xyz())
        } else {
            Derivatives::default()
        };
        match self.folding.map(|it| it.derivatives(strain.xyz())) {
            Some(folding) => (energy + folding.0, stress + folding.1, stiffness + folding.2),
            None => (energy, stress, stiffness),
        }
    }

    #[inline(always)]
    fn scale(&self) -> f64 {
        self.area * self.material.warp.max(self.material.weft).max(self.material.shear)
    }

    /// The limit's energy with its first and second derivatives, if it is active.
    #[inline(always)]
    fn barrier(&self, strain: &Vector4<f64>) -> Option<Derivatives> {
        let width = onset_of_limit(self.material)?;
        if Principal::of(strain.x, strain.y, 0.5 * strain.z).values[0] <= width {
            return None;
        }
        Some(sum_over_principal(strain.xyz(), width, |value| {
            let t = (value / width - 1.0).max(0.0);
            let pole = if t < 1.0 { (1.0 - t).recip() } else { f64::INFINITY };
            let ratio = t * pole;
            let derivatives = [
                t * t * ratio,
                ratio * ratio * (3.0 - 2.0 * t),
                2.0 * ratio * pole * pole * (3.0 + t * (t - 3.0)),
            ];
            self.scale()
                * Vector3::from(derivatives).component_mul(&Vector3::new(width * width, width, 1.0))
        }))
    }
}

/// The principal Green strain at which the barrier of a `material`'s limit sets in. It has its pole at twice that.
#[inline(always)]
pub(super) fn onset_of_limit(material: &Stretch) -> Option<f64> {
    material.limit.map(|limit| 0.5 * limit * (1.0 + 0.5 * limit))
}

#[inline(always)]
fn crushing(strain: &Vector4<f64>) -> f64 {
    (CRUSHED - strain.w).max(0.0)
}

impl Law<4> for StretchLaw<'_> {
    #[inline(always)]
    fn energy(&self, strain: &Vector4<f64>) -> f64 {
        self.energy_and_stress(strain).0
    }

    #[inline(always)]
    fn stress(&self, strain: &Vector4<f64>) -> Vector4<f64> {
        self.energy_and_stress(strain).1
    }

    #[inline(always)]
    fn energy_and_stress(&self, strain: &Vector4<f64>) -> (f64, Vector4<f64>) {
        let (green, crushing) = (strain.xyz(), crushing(strain));
        let (barrier, barrier_stress, _) = self.barrier(strain).unwrap_or_default();
        let (plain, (crumpling, crumpling_stress, _)) =
            (self.plain * green, self.crumpling(strain));
        let (capped, capped_stress) =
            self.capped.map(|it| it.energy_and_stress(green)).unwrap_or_default();
        let energy = 0.5 * green.dot(&plain) + crumpling + capped + self.guard * crushing.powi(3);
        let stress = self.area * (plain + crumpling_stress + capped_stress) + barrier_stress;
        (
            self.area * energy + barrier,
            stress.push(-3.0 * self.area * self.guard * crushing.powi(2)),
        )
    }

    #[inline(always)]
    fn stiffness(&self, strain: &Vector4<f64>) -> Matrix4<f64> {
        let barrier = self.barrier(strain).map_or(Matrix3::zeros(), |(.., stiffness)| stiffness);
        let [[a, b, c], [d, e, f], [g, h, i]] = (self.elasticity(strain) + barrier).into();
        let guard = 6.0 * self.area * self.guard * crushing(strain);
        [[a, b, c, 0.0], [d, e, f, 0.0], [g, h, i, 0.0], [0.0, 0.0, 0.0, guard]].into()
    }

    #[inline(always)]
    fn convex_stiffness(&self, strain: &Vector4<f64>) -> Matrix4<f64> {
        self.stiffness(strain)
    }

    #[inline(always)]
    fn without_cap(self) -> Self {
        Self { capped: None, ..self }
    }

    fn linearise_cap(
        &self,
        strain: &Vector4<f64>,
        carried: &Vector4<f64>,
        slack: f64,
        inertia: f64,
    ) -> Option<Linear<4>> {
        let Line { stress, stiffness } =
            self.capped?.beside(inertia).line(strain.xyz(), carried.xyz() / self.area, slack);
        let (stress, stiffness) =
            ((self.area * stress).push(0.0), (self.area * stiffness).fixed_resize(0.0));
        Some(Linear { origin: *strain, stress, stiffness })
    }

    fn cap_misfit(&self, strain: &Vector4<f64>, stress: &Vector4<f64>, inertia: f64) -> Misfit {
        let Some(capped) = self.capped else { return Misfit::default() };
        let (misfit, overstretch) =
            capped.beside(inertia).misfit(strain.xyz(), stress.xyz() / self.area);
        Misfit {
            length: (2.0 * self.area).sqrt() * misfit,
            energy: 0.5 * self.scale() * overstretch.powi(2),
        }
    }
}
