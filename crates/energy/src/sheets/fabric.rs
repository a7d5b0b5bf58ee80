//! A sheet material in physical units, and presets of it.

use tautcloth_core::BadValue;

use crate::Stretch;

/// What a sheet is made of. None of it depends on the mesh.
///
/// The presets are the isotropic materials of Codim-IPC (Li, Kaufman and Jiang, 2021), from
/// `Python/Drivers/FEMDiscreteShellBase.py` at commit 9c6cbe3, read as SI. Their bending
/// stiffnesses follow from plate theory and are not measurements, and their stretch limits are
/// not applied.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fabric {
    /// Mass per area, in kg/m².
    pub area_density: f64,
    /// Its resistance to stretching and shearing.
    pub stretch: Stretch,
    /// Bending moment per width and per curvature, in N m.
    pub bending: f64,
}

/// The woven materials of the same source as the presets of [`Fabric`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Woven {
    /// 0.18 mm thick. Its density is listed as 103.6.
    Cotton,
    /// 1.28 mm thick. Its density is listed as 480.6.
    Wool,
    /// 0.53 mm thick. Its density is listed as 294.
    Canvas,
    /// 0.18 mm thick. Its density is listed as 83.
    Silk,
    /// 0.66 mm thick. Its density is listed as 400.
    Denim,
}

impl Fabric {
    /// 150 g/m², 0.32 mm thick.
    pub const COTTON: Self = Self::plate(472.641509, 0.318e-3, 821e3, 0.243);
    /// 235 g/m², 0.57 mm thick.
    pub const WOOL: Self = Self::plate(413.380282, 0.568e-3, 170e3, 0.277);
    /// 178 g/m², 0.33 mm thick.
    pub const WOOL_LYCRA: Self = Self::plate(543.292683, 0.328e-3, 76e3, 0.071);
    /// 165 g/m², 0.25 mm thick.
    pub const POLYESTER: Self = Self::plate(653.174603, 0.252e-3, 478e3, 0.381);
    /// 240 g/m², 0.3 mm thick: nominal values for card.
    pub const PAPER: Self = Self::plate(800.0, 0.3e-3, 3e9, 0.3);

    /// A fabric of `area_density` (kg/m²) and `bending` stiffness (N m).
    pub fn new(area_density: f64, stretch: Stretch, bending: f64) -> Self {
        Self { area_density, stretch, bending }
    }

    /// A woven preset of `area_density` (kg/m²).
    ///
    /// That is left to you because the source's densities have no unit: they look like g/m², but it
    /// uses them as kg/m³. The stiffnesses are those at small strain.
    pub fn woven(kind: Woven, area_density: f64) -> Self {
        // The thickness in mm, and the moduli in MPa of E₁₁²/2, E₁₁E₂₂, E₂₂²/2 and E₁₂². The last
        // also serves for bending.
        let (thickness, moduli) = match kind {
            Woven::Cotton => (0.18, [15.557, 7.779, 25.004, 1.076]),
            Woven::Wool => (1.28, [2.29, 1.145, 2.219, 0.371]),
            Woven::Canvas => (0.53, [5.366, 2.683, 19.804, 2.009]),
            Woven::Silk => (0.18, [4.3, 4.971, 9.942, 0.57]),
            Woven::Denim => (0.66, [4.793, 4.515, 9.029, 2.448]),
        };
        let thickness: f64 = 1e-3 * thickness;
        let [warp, coupling, weft, last] = moduli.map(|modulus: f64| 1e6 * modulus * thickness);
        let stretch = Stretch { warp, weft, coupling, shear: 0.5 * last, limit: None };
        Self { area_density, stretch, bending: last * thickness * thickness / 12.0 }
    }

    /// A solid plate, from density (kg/m³), thickness (m), Young's modulus (Pa) and Poisson ratio.
    const fn plate(density: f64, thickness: f64, modulus: f64, poisson: f64) -> Self {
        let stretch = Stretch::of_solid(modulus * thickness, poisson);
        let bending = stretch.warp * thickness * thickness / 12.0;
        Self { area_density: density * thickness, stretch, bending }
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), BadValue> {
        BadValue::non_negative("area_density (kg/m²)", self.area_density)?;
        BadValue::non_negative("bending (N m)", self.bending)?;
        self.stretch.validate()
    }
}
