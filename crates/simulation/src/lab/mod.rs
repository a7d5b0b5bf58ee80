//! The two standard tests of how a fabric hangs, and the way back from their results to a fabric.

mod cusick;
mod disc;
mod peirce;

pub use cusick::Cusick;
pub use peirce::Peirce;

use crate::{BadValue, Cloth, Fabric, Gravity, Result, Shell, Simulation};

/// A `specimen` of fabric under the Earth's gravity.
fn hang(specimen: Cloth<Shell>) -> Result<(Simulation, crate::ClothHandle<Shell>)> {
    let mut sim = Simulation::new();
    let cloth = sim.add_cloth(specimen)?;
    sim.add(Gravity::earth())?;
    Ok((sim, cloth))
}

/// The weight per area of a `fabric` that a `test` is to take, in N/m².
fn weight(fabric: &Fabric, test: &str) -> Result<f64> {
    let checks =
        fabric.validate().and(BadValue::positive("area_density (kg/m²)", fabric.area_density));
    checks.map_err(|problem| problem.of(test))?;
    Ok(fabric.area_density * Gravity::EARTH)
}
