//! Fabrics, by name or by their parameters.

use serde::Deserialize;
use tautcloth_core::Rounded;
use tautcloth_simulation::{Fabric, Result, Stretch};

use super::set;
use crate::Scene;
use crate::description::{self, Bending, CustomMaterial, Material, WovenBending, WovenStretch};
use crate::document::{Place, Source};

/// # Materials
impl Scene {
    /// Reads the `text` of a material as a scene file has it: the name of a preset, or a table such as
    /// `{ preset = "denim", area_density = 0.35 }`. The quotes round a name, and `material =` before either, are optional.
    pub fn parse_material(text: &str) -> Result<Fabric> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Only {
            material: Option<Material>,
        }

        let text = text.trim();
        let is_name = text.chars().all(|letter| letter.is_alphanumeric() || "-_ ".contains(letter));
        let text = match text {
            _ if is_name => format!("material = \"{text}\""),
            _ if text.starts_with("material") => text.into(),
            _ => format!("material = {text}"),
        };
        let source = Source::new("the material", text.as_bytes())?;
        let document = source.parse()?;
        material(&document.root().read::<Only>()?.material, document.root(), Fabric::COTTON)
    }

    /// The table that gives a `fabric` in a scene file, to nine digits.
    pub fn material_text(fabric: &Fabric) -> String {
        let Stretch { warp, weft, coupling, shear, limit, .. } = fabric.stretch;
        let stretch = if fabric.stretch.is_isotropic() && fabric.stretch.poisson().abs() < 1.0 {
            let poisson = fabric.stretch.poisson();
            format!("{}, poisson = {}", Rounded(warp * (1.0 - poisson * poisson)), Rounded(poisson))
        } else {
            let [warp, weft, shear, coupling] = [warp, weft, shear, coupling].map(Rounded);
            format!("{{ warp = {warp}, weft = {weft}, shear = {shear}, coupling = {coupling} }}")
        };
        let bending = match fabric.bending_by_direction().map(Rounded) {
            [warp, weft, bias] if warp.0 == weft.0 && warp.0 == bias.0 => warp.to_string(),
            [warp, weft, bias] => format!("{{ warp = {warp}, weft = {weft}, bias = {bias} }}"),
        };
        let limit = limit.map_or(String::new(), |limit| format!(", limit = {}", Rounded(limit)));
        format!(
            "{{ area_density = {}, stretch = {stretch}, bending = {bending}{limit} }}",
            Rounded(fabric.area_density)
        )
    }
}

/// The material of the `sheet` at a place. What it leaves out is as in the `default`.
pub(super) fn material(
    material: &Option<Material>,
    sheet: Place,
    default: Fabric,
) -> Result<Fabric> {
    let (table, at) = match material {
        None => return Ok(default),
        Some(Material::Preset(preset)) => return Ok(preset.meaning()),
        Some(Material::Custom(table)) => (table, sheet.key("material")),
    };
    at.at_most_one(&["preset", "woven"])?;
    let woven = table.woven.map(|weave| weave.meaning().into());
    let mut fabric = table.preset.map(|preset| preset.meaning()).or(woven).unwrap_or(default);
    set(&mut fabric.area_density, table.area_density);
    fabric = match table.bending {
        None => fabric,
        Some(Bending::Isotropic(all)) => fabric.with_bending(all, all, all),
        Some(Bending::Woven(WovenBending { warp, weft, bias })) => {
            fabric.with_bending(warp, weft, bias.unwrap_or(Fabric::usual_bias(warp, weft)))
        }
    };
    fabric.stretch = stretch(table, at, fabric.stretch)?;
    fabric.stretch.limit = table.limit.or(fabric.stretch.limit);
    at.check(fabric.validate().map_err(|problem| problem.of("material"))).map(|()| fabric)
}

fn stretch(table: &CustomMaterial, at: Place, base: Stretch) -> Result<Stretch> {
    let stiffness = match table.stretch {
        Some(description::Stretch::Woven(WovenStretch { warp, weft, shear, coupling })) => {
            at.refuse(&["poisson"], "is only for a stretch that is one number")?;
            let mut stretch = Stretch::woven(warp, weft, shear);
            set(&mut stretch.coupling, coupling);
            return Ok(stretch);
        }
        Some(description::Stretch::Isotropic(stiffness)) => stiffness,
        None if table.poisson.is_none() => return Ok(base),
        None => base.warp * (1.0 - base.poisson().powi(2)),
    };
    at.key("stretch").check(Stretch::isotropic(stiffness, 0.0))?;
    at.check(Stretch::isotropic(stiffness, table.poisson.unwrap_or(0.3)))
}
