//! The tables `hinge` and `angle_spring`, and the creases of cloth.

use std::f64::consts::{PI, TAU};

use tautcloth_simulation::{AngleSpring, AngleSprings, Crease, Creases, Handle, Result};

use super::keys::{keys, values};
use super::{Builder, set};
use crate::description::{self, CreaseKeys};
use crate::document::Place;

pub(super) fn hinge(builder: &mut Builder, table: &description::Hinge, at: Place) -> Result<()> {
    builder.refuse_in_statics(at, &["damping"])?;
    let object = builder.object(&table.object, at)?;
    let edge = object.select_exactly(&table.edge, at, "edge")?;
    let wings = object.select_exactly(&table.wings, at, "wings")?;
    let mut crease = Crease::at_rest(builder.nodes(), edge, wings, table.stiffness)?;
    set(&mut crease.damping, table.damping);
    let handle = builder.add(Creases::new([crease]).named("hinge"))?;
    adjust_creases(builder, &table.crease_keys(), at, handle)
}

pub(super) fn adjust_creases(
    builder: &mut Builder,
    table: &CreaseKeys,
    at: Place,
    creases: Handle<Creases>,
) -> Result<()> {
    at.at_most_one(&["rest_angle", "keys"])?;
    let keys = keys(&table.keys, table.eased, at)?;
    let angles = || {
        values(&table.keys, at).chain(table.rest_angle.map(|angle| (angle, at.key("rest_angle"))))
    };
    builder.doubt(angles(), TAU, "an angle in rad");
    let yield_angle =
        table.yield_angle.map(|angle| at.key("yield_angle").positive(angle)).transpose()?;
    let furthest = angles().map(|(angle, _)| angle).max_by(|a, b| a.abs().total_cmp(&b.abs()));
    let count = builder.sim().term(creases)?.len();
    builder.scene.folds.push((creases, vec![PI.copysign(furthest.unwrap_or(1.0)); count]));
    for crease in builder.sim().term_mut(creases)?.iter_mut() {
        crease.yield_angle = yield_angle;
        match (table.rest_angle, &keys) {
            (Some(angle), _) => crease.set_rest_angle(angle),
            (None, Some(keys)) => crease.key_rest_angle(keys.clone()),
            (None, None) => {}
        }
    }
    Ok(())
}

pub(super) fn angle_spring(
    builder: &mut Builder,
    table: &description::AngleSpring,
    at: Place,
) -> Result<()> {
    builder.refuse_in_statics(at, &["damping"])?;
    let object = builder.object(&table.object, at)?;
    let path = if table.nodes.is_given() {
        object.select(&table.nodes, at.key("nodes"))?
    } else {
        object.nodes().to_vec()
    };
    if path.len() < 3 {
        return Err(at.error(format!(
            "an angle spring needs a path of 3 nodes or more, and not {}",
            path.len()
        )));
    }
    let springs = path.array_windows().map(|&points| {
        let mut spring = AngleSpring::at_rest(builder.nodes(), points, table.stiffness)?;
        set(&mut spring.rest_angle, table.rest_angle);
        set(&mut spring.damping, table.damping);
        Ok(spring)
    });
    let springs: AngleSprings = springs.collect::<Result<_>>()?;
    builder.add(springs).map(drop)
}
