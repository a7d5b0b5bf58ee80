//! The table `contact`, and the skins of objects.

use tautcloth_simulation::internal::Internals;
use tautcloth_simulation::{Contact, Result, Skin};

use super::{Builder, Given};
use crate::description::{self, Collisions, Passing};
use crate::document::Place;

/// Applies the key `contact`, whether it is `given` or not.
pub(super) fn contact(builder: &mut Builder, given: Option<&Collisions>, at: Place) -> Result<()> {
    let collides = builder.scene.collides;
    builder.sim().set_collides(collides);
    if let Some(Collisions::Rules(table)) = given {
        at.check(rules(builder, table, at))?;
    }
    builder.sim().mend_overlaps();
    Ok(())
}

/// Applies only the thickness of the key `contact`.
pub(super) fn set_thickness(
    builder: &mut Builder,
    given: Option<&Collisions>,
    at: Place,
) -> Result<()> {
    let thickness = if let Some(Collisions::Rules(table)) = given { table.thickness } else { None };
    at.check(builder.sim().set_contact(Contact::new().given(thickness, Contact::thickness)))
}

fn rules(builder: &mut Builder, table: &description::Contact, at: Place) -> Result<()> {
    let mut contact = Contact::new()
        .given(table.thickness, Contact::thickness)
        .given(table.friction, Contact::friction)
        .given(table.self_contact, Contact::self_contact)
        .given(table.restitution, Contact::restitution)
        .given(table.push_apart, Contact::push_apart)
        .given(table.stop_at_pinch, Contact::stop_at_pinch)
        .given(table.creep, Contact::creep);
    let mut names = Vec::new();
    for (pair, at) in at.key("friction_between").each(&table.friction_between) {
        contact = contact.friction_between(&pair.materials[0], &pair.materials[1], pair.friction);
        names.extend(at.key("materials").each(&pair.materials));
    }
    for (pair, at) in at.key("restitution_between").each(&table.restitution_between) {
        contact =
            contact.restitution_between(&pair.materials[0], &pair.materials[1], pair.restitution);
        names.extend(at.key("materials").each(&pair.materials));
    }
    let passing = match &table.passing {
        Some(Passing::Pair(pair)) => vec![(pair, at.key("passing"))],
        Some(Passing::Pairs(pairs)) => at.key("passing").each(pairs).collect(),
        None => Vec::new(),
    };
    for (pair, at) in passing {
        contact = contact.passing(&pair[0], &pair[1]);
        names.extend(at.each(pair));
    }
    builder.sim().set_contact(contact)?;
    let is_slick = table.friction == Some(0.0) && !table.friction_between.is_given();
    builder.refuse_idle(is_slick, at, &["creep"], "without friction")?;
    if !names.is_empty() {
        require_known(builder, &names, at)?;
    }
    clear_overlaps(builder, table, at)
}

/// A rule that names no object has no effect, and is most likely misspelt.
fn require_known(builder: &mut Builder, names: &[(&String, Place)], table: Place) -> Result<()> {
    for name in builder.scene.sim.unknown_contact_names() {
        let at = names.iter().find(|(written, _)| **written == name).map_or(table, |&(_, at)| at);
        builder.idle(at, format!("no object has the name, skin material or skin group {name:?}; correct it or remove it"))?;
    }
    Ok(())
}

fn clear_overlaps(builder: &mut Builder, table: &description::Contact, at: Place) -> Result<()> {
    let scene = &mut builder.scene;
    if let Some(depth) = table.push_apart {
        let found = scene.sim.overlaps().len();
        let left = at.key("push_apart").check(scene.sim.push_apart(depth))?.len();
        if found > 0 {
            scene.warnings.push(format!(
                "overlapping pairs: {found} at the start, {left} after pushing them apart"
            ));
        }
    }
    let ignored =
        if table.ignore_overlaps == Some(true) { scene.sim.ignore_overlaps().len() } else { 0 };
    if ignored > 0 {
        scene.warnings.push(format!("overlapping pairs ignored until they separate: {ignored}"));
    }
    Ok(())
}

pub(super) fn skin(table: &Option<description::Skin>) -> Skin {
    let description::Skin { material, group, thickness } = table.clone().unwrap_or_default();
    Skin::new()
        .given(material, |skin, name| skin.material(&name))
        .given(group, |skin, name| skin.group(&name))
        .given(thickness, Skin::thickness)
}
