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

    /// A solid plate, from density (kg/m³), thickness (m), Young's modulus (Pa) and Poisson ratio.
    const fn plate(density: f64, thickness: f64, modulus: f64, poisson: f64) -> Self {
        let stretch = Stretch::of_solid(modulus * thickness, poisson);
        let bending = stretch.warp * thickness * thickness / 12.0;
        Self { area_density: density * thickness, stretch, bending }
    }

    /// Checks every parameter.
    pub fn validate(&self) -> Result<(), BadValue> {
        BadValue::non_negative("area_density (kg/m²)", self.area_density)?;
        BadValue::non_negative("bending (N m)", self.bending)?;
        self.stretch.validate()
    }
}
