//! The tables that hold points, and move them: `fix` exactly, and `pin` with a stiffness.

use std::collections::HashSet;

use super::builder::Builder;
use super::object::Kind;
use super::select::{POINTS, distinct};
use super::value::Value;
use crate::{Axis, Pin, Pins, Point, Result, Vec3};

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
    let (motions, release) =
        (builder.motions(table.list("motion"))?, table.or("release", f64::INFINITY)?);
    let sim = builder.sim();
    for &node in &nodes {
        axes.iter().try_for_each(|&axis| sim.nodes.fix_axis(node, axis))?;
    }
    if release.is_finite() && !anchors.is_empty() {
        table.refuse("release", "cannot let go of a clamp")?;
    } else if release.is_infinite() && motions.0.is_empty() {
        return Ok(());
    }

    let nodes: Vec<(usize, Vec3)> =
        nodes.into_iter().map(|node| (node, sim.nodes.positions()[node])).collect();
    let anchors: Vec<(Point, Vec3)> =
        anchors.into_iter().map(|at| Ok((at, sim.nodes.position(at)?))).collect::<Result<_>>()?;
    builder.moves_supports = true;
    builder.drive(move |sim, time| {
        if time > release {
            return Ok(nodes.iter().try_for_each(|&(node, _)| sim.nodes.release(node))?);
        }
        let pose = motions.at(time);
        let moved = |start: Vec3| pose.transform_point(&start.into()).coords;
        for &(node, start) in &nodes {
            let (mut position, goal) = (sim.nodes.position(node)?, moved(start));
            axes.iter().for_each(|&axis| position[axis as usize] = goal[axis as usize]);
            sim.nodes.set_position(node, position)?;
        }
        Ok(anchors
            .iter()
            .try_for_each(|&(anchor, start)| sim.nodes.move_anchor(anchor, moved(start)))?)
    });
    Ok(())
}

pub(super) fn pin(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[POINTS, "stiffness target motion release"])?;
    let (points, stiffness) = (distinct(builder.points(table)?), table.need("stiffness")?);
    let pin = |point| {
        Ok(Pin::new(
            point,
            table.or("target", builder.scene.sim.nodes.position(point)?)?,
            stiffness,
        ))
    };
    let pins: Pins = points.into_iter().map(pin).collect::<Result<_>>()?;
    let targets: Vec<Vec3> = pins.iter().map(|pin| pin.target).collect();
    let (motions, release) =
        (builder.motions(table.list("motion"))?, table.or("release", f64::INFINITY)?);
    let handle = builder.add(pins)?;
    if release.is_finite() || !motions.0.is_empty() {
        builder.drive(move |sim, time| {
            let pose = motions.at(time);
            for (pin, &start) in sim.term_mut(handle)?.iter_mut().zip(&targets) {
                pin.move_to(pose.transform_point(&start.into()).coords);
                pin.stiffness = if time > release { 0.0 } else { stiffness };
            }
            Ok(())
        });
    }
    Ok(())
}
