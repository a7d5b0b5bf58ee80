//! The tables that hold points, and move them: `fix` exactly, and `pin` with a stiffness.

use std::collections::HashSet;
use std::sync::Arc;

use tautcloth_simulation::{Axis, BadValue, Pin, Pins, Point, Result, Vec3};

use super::Builder;
use super::select::distinct;
use crate::description::{self, Fix, Vector};
use crate::document::Place;
use crate::scene::{Hold, Kind, Scene, is_past};

pub(super) fn fix(builder: &mut Builder, table: &Fix, at: Place) -> Result<()> {
    let object = builder.object(&table.object, at)?;
    let nodes = match object.body() {
        _ if table.nodes.is_given() => distinct(object.select(&table.nodes, at.key("nodes"))?),
        Some(body) => body.nodes().collect(),
        None => distinct(object.nodes().to_vec()),
    };
    let held: HashSet<usize> = nodes.iter().copied().collect();
    let clamps = if let Kind::Cloth(_, clamps) = &object.kind { &clamps[..] } else { &[] };
    let anchors = clamps.iter().filter(|(_, edge)| edge.iter().all(|end| held.contains(end)));
    let anchors: Vec<Point> = anchors.map(|&(anchor, _)| anchor).collect();

    let axes = axes(table, at)?;
    let motions =
        Some(builder.motions(at.key("motion").each(&table.motion))?).filter(|it| !it.0.is_empty());
    let hold = Hold { until: release(builder, table.release, at)?, motions: motions.map(Arc::new) };
    if !anchors.is_empty() {
        at.refuse(&["release"], "cannot let go of a clamp")?;
    }
    builder.stop_at(hold.until);
    let Scene { sim, holds, timeline, .. } = &mut builder.scene;
    hold.motions.iter().for_each(|motions| {
        timeline.add_path(motions, nodes.iter().map(|&node| sim.nodes().positions()[node]))
    });
    for (&node, &axis) in nodes.iter().flat_map(|node| axes.iter().map(move |axis| (node, axis))) {
        if !holds.add(sim.nodes_mut(), node, axis, &hold)? {
            return Err(at.error(
                "an earlier fix moves some of these nodes too; put both motions in one list",
            ));
        }
    }
    anchors
        .into_iter()
        .filter(|_| hold.motions.is_some())
        .try_for_each(|anchor| holds.add_anchor(sim.nodes(), anchor, &hold))
}

fn axes(table: &Fix, at: Place) -> Result<Vec<Axis>> {
    let (all, axes) = (
        &Axis::ALL[..at.dimension()],
        Vec::from_iter(table.axes.iter().map(|name| name.meaning())),
    );
    if !table.axes.is_given() {
        Ok(all.to_vec())
    } else if axes.is_empty() {
        Err(at.key("axes").error("axes is empty; name one, or leave the key out"))
    } else if axes.iter().all(|axis| all.contains(axis)) {
        Ok(axes)
    } else {
        Err(at.key("axes").error("a planar scene has no axis \"z\"; name \"x\" or \"y\""))
    }
}

/// When a support lets go, in s.
fn release(builder: &Builder, time: Option<f64>, at: Place) -> Result<f64> {
    if builder.scene.is_static() {
        at.refuse(&["release"], "needs time, and statics has none")?;
    }
    let time = time.unwrap_or(f64::INFINITY);
    BadValue::require(time >= 0.0, "release (s)", time, "zero or more")
        .map_err(|bad| bad.of(at.name))?;
    Ok(time)
}

pub(super) fn pin(builder: &mut Builder, table: &description::Pin, at: Place) -> Result<()> {
    let (points, stiffness) = (distinct(builder.points(&table.points(), at)?), table.stiffness);
    let pin = |point| {
        Ok(Pin::new(
            point,
            table.target.map_or(builder.nodes().position(point)?, Vector::get),
            stiffness,
        ))
    };
    let pins: Pins = points.into_iter().map(pin).collect::<Result<_>>()?;
    let targets: Vec<Vec3> = pins.iter().map(|pin| pin.target).collect();
    let motions = builder.motions(at.key("motion").each(&table.motion))?;
    let (release, handle) = (release(builder, table.release, at)?, builder.add(pins)?);
    builder.stop_at(release);
    builder.scene.timeline.add_path(&motions, targets.iter().copied());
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
