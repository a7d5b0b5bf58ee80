//! Fabrics, by name or by their parameters.

use super::table::Table;
use crate::{Fabric, Result, Stretch, Woven};

const PRESETS: [(&str, Fabric); 5] = [
    ("cotton", Fabric::COTTON),
    ("wool", Fabric::WOOL),
    ("wool-lycra", Fabric::WOOL_LYCRA),
    ("polyester", Fabric::POLYESTER),
    ("paper", Fabric::PAPER),
];

const WOVEN: [(&str, Woven); 5] = [
    ("cotton", Woven::Cotton),
    ("wool", Woven::Wool),
    ("canvas", Woven::Canvas),
    ("silk", Woven::Silk),
    ("denim", Woven::Denim),
];

/// The `material` of the `table` of a sheet. What that leaves out is as in the `default`.
pub(super) fn material(table: Table, default: Fabric) -> Result<Fabric> {
    let Some(value) = table.value("material") else { return Ok(default) };
    if value.item.is_str() {
        return value.choose(&PRESETS);
    }
    let table = value.table(&["preset woven area_density stretch poisson bending limit"])?;
    let mut fabric = match table.either("preset woven")? {
        Some(name) if name.key == "preset" => name.choose(&PRESETS)?,
        Some(name) => Fabric::woven(name.choose(&WOVEN)?, table.need("area_density")?),
        None => default,
    };
    table.set("area_density", &mut fabric.area_density)?;
    table.set("bending", &mut fabric.bending)?;
    fabric.stretch = stretch(table, fabric.stretch)?;
    table.set("limit", &mut fabric.stretch.limit)?;
    Ok(fabric)
}

fn stretch(table: Table, base: Stretch) -> Result<Stretch> {
    match table.value("stretch") {
        Some(value) if value.item.is_table() => {
            table.refuse("poisson", "is only for a stretch that is one number")?;
            let table = value.table(&["warp weft shear coupling"])?;
            let mut stretch =
                Stretch::woven(table.need("warp")?, table.need("weft")?, table.need("shear")?);
            table.set("coupling", &mut stretch.coupling).map(|()| stretch)
        }
        None if table.value("poisson").is_none() => Ok(base),
        _ => {
            let stiffness = table.or("stretch", base.warp * (1.0 - poisson(&base).powi(2)))?;
            Ok(Stretch::isotropic(stiffness, table.or("poisson", 0.3)?)?)
        }
    }
}

/// The Poisson ratio of a sheet: of a woven one, the geometric mean of its two.
pub(super) fn poisson(stretch: &Stretch) -> f64 {
    if stretch.coupling == 0.0 {
        0.0
    } else {
        stretch.coupling / (stretch.warp * stretch.weft).sqrt()
    }
}
