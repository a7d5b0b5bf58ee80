//! The tables `hinge` and `angle_spring`, and the creases of cloth.

use std::f64::consts::{PI, TAU};

use super::builder::Builder;
use super::keys::{keys, values};
use super::table::Table;
use super::value::Value;
use crate::{AngleSpring, AngleSprings, Crease, Creases, Handle, Result};

/// The keys of a crease, besides its place and its stiffness.
pub(super) const CREASE: &str = "rest_angle keys eased yield_angle";

pub(super) fn hinge(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["object edge wings stiffness damping", CREASE])?;
    builder.refuse_in_statics(table, "damping")?;
    let object = builder.object(table)?;
    let (edge, wings) =
        (object.select_exactly(table.need("edge")?)?, object.select_exactly(table.need("wings")?)?);
    let mut crease =
        Crease::at_rest(&builder.scene.sim.state.nodes, edge, wings, table.need("stiffness")?)?;
    table.set("damping", &mut crease.damping)?;
    let handle = builder.add(Creases::new([crease]).named("hinge"))?;
    adjust_creases(builder, table, handle)
}

pub(super) fn adjust_creases(
    builder: &mut Builder,
    table: Table,
    creases: Handle<Creases>,
) -> Result<()> {
    table.either("rest_angle keys")?;
    let (angle, keys) = (table.get("rest_angle")?, keys(table)?);
    builder.doubt(values(table).chain(table.value("rest_angle")), TAU, "an angle in rad");
    let yield_angle = table.value("yield_angle").map(Value::positive).transpose()?;
    let furthest = values(table)
        .filter_map(Value::number)
        .chain(angle)
        .max_by(|a, b| a.abs().total_cmp(&b.abs()));
    let count = builder.sim().term(creases)?.len();
    builder.scene.folds.push((creases, vec![PI.copysign(furthest.unwrap_or(1.0)); count]));
    for crease in builder.sim().term_mut(creases)?.iter_mut() {
        crease.yield_angle = yield_angle;
        match (angle, &keys) {
            (Some(angle), _) => crease.set_rest_angle(angle),
            (None, Some(keys)) => crease.key_rest_angle(keys.clone()),
            (None, None) => {}
        }
    }
    Ok(())
}

/// One at each inner node of a path.
pub(super) fn angle_spring(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["object nodes stiffness rest_angle damping"])?;
    builder.refuse_in_statics(table, "damping")?;
    let object = builder.object(table)?;
    let path =
        table.value("nodes").map_or(Ok(object.nodes().to_vec()), |nodes| object.select(nodes))?;
    if path.len() < 3 {
        return Err(value.error(format!(
            "an angle spring needs a path of 3 nodes or more, and not {}",
            path.len()
        )));
    }
    let springs = path.array_windows().map(|&points| {
        let mut spring =
            AngleSpring::at_rest(&builder.scene.sim.state.nodes, points, table.need("stiffness")?)?;
        table.set("rest_angle", &mut spring.rest_angle)?;
        table.set("damping", &mut spring.damping).map(|()| spring)
    });
    let springs: AngleSprings = springs.collect::<Result<_>>()?;
    builder.add(springs).map(drop)
}
