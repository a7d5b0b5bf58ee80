//! The tables that hold points, and move them: `fix` exactly, and `pin` with a stiffness.

use std::collections::HashSet;
use std::sync::Arc;

use super::builder::Builder;
use super::holds::{Hold, is_past};
use super::object::Kind;
use super::select::{POINTS, distinct};
use super::table::Table;
use super::value::Value;
use crate::{Axis, BadValue, Pin, Pins, Point, Result, Scene, Vec3};

pub(super) fn fix(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["object nodes axes motion release"])?;
    let object = builder.object(table)?;
    let nodes = match (table.value("nodes"), object.body()) {
        (Some(selection), _) => distinct(object.select(selection)?),
        (None, Some(body)) => body.nodes().collect(),
        (None, None) => distinct(object.nodes().to_vec()),
    };
    let held: HashSet<usize> = nodes.iter().copied().collect();
    let clamps = if let Kind::Cloth(_, clamps) = &object.kind { &clamps[..] } else { &[] };
    let anchors = clamps.iter().filter(|(_, edge)| edge.iter().all(|end| held.contains(end)));
    let anchors: Vec<Point> = anchors.map(|&(anchor, _)| anchor).collect();

    let choices = [("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)];
    let axes = match table.value("axes") {
        Some(names) => names
            .items()
            .into_iter()
            .map(|name| name.choose(&choices[..value.dimension()]))
            .collect::<Result<_>>()?,
        None => Axis::ALL[..value.dimension()].to_vec(),
    };
    if axes.is_empty() {
        return Err(value.error("axes is empty; name one, or leave the key out".into()));
    }
    let motions = Some(builder.motions(table.list("motion"))?).filter(|it| !it.0.is_empty());
    let hold = Hold { until: release(builder, table)?, motions: motions.map(Arc::new) };
    if !anchors.is_empty() {
        table.refuse("release", "cannot let go of a clamp")?;
    }
    let Scene { sim, holds, .. } = &mut builder.scene;
    for (&node, &axis) in nodes.iter().flat_map(|node| axes.iter().map(move |axis| (node, axis))) {
        if !holds.add(&mut sim.state.nodes, node, axis, &hold)? {
            return Err(value.error(
                "an earlier fix moves some of these nodes too; put both motions in one list".into(),
            ));
        }
    }
    anchors
        .into_iter()
        .filter(|_| hold.motions.is_some())
        .try_for_each(|anchor| holds.add_anchor(&sim.state.nodes, anchor, &hold))
}

/// When a support lets go, in s.
fn release(builder: &Builder, table: Table) -> Result<f64> {
    if builder.scene.is_static() {
        table.refuse("release", "needs time, and statics has none")?;
    }
    let time = table.or("release", f64::INFINITY)?;
    Ok(BadValue::require(time >= 0.0, "release (s)", time, "zero or more")
        .map(|()| time)
        .map_err(|bad| bad.of(table.0.key))?)
}

pub(super) fn pin(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[POINTS, "stiffness target motion release"])?;
    let (points, stiffness) = (distinct(builder.points(table)?), table.need("stiffness")?);
    let pin = |point| {
        Ok(Pin::new(
            point,
            table.or("target", builder.scene.sim.state.nodes.position(point)?)?,
            stiffness,
        ))
    };
    let pins: Pins = points.into_iter().map(pin).collect::<Result<_>>()?;
    let targets: Vec<Vec3> = pins.iter().map(|pin| pin.target).collect();
    let (motions, release) = (builder.motions(table.list("motion"))?, release(builder, table)?);
    let handle = builder.add(pins)?;
    if release.is_finite() || !motions.0.is_empty() {
        builder.drive(move |sim, time| {
            for (pin, &start) in sim.term_mut(handle)?.iter_mut().zip(&targets) {
                pin.move_to(motions.carry(start, time));
                pin.stiffness = if is_past(time, release) { 0.0 } else { stiffness };
            }
            Ok(())
        });
    }
    Ok(())
}
