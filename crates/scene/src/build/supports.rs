//! The tables that hold points, and move them: `fix` exactly, and `pin` with a stiffness.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use tautcloth_simulation::internal::Motion::Slide;
use tautcloth_simulation::internal::Motions;
use tautcloth_simulation::{
    Axis, BadValue, Pin, Pins, Point, Result, Simulation, Spring, Springs, Vec3,
};

use super::Builder;
use super::select::{distinct, weights};
use crate::description::{self, Fix, Motion, Vector};
use crate::document::Place;
use crate::scene::{Grab, Hold, Kind, Route, Scene, is_past};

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

    let (axes, points) = (axes(table, at)?, Vec::from_iter(nodes.iter().copied().map(Point::Node)));
    let starts = Vec::from_iter(nodes.iter().map(|&node| builder.nodes().positions()[node]));
    let hold = Hold {
        until: time(builder, table.release, "release", at)?.unwrap_or(f64::INFINITY),
        path: path(builder, &table.object, &table.motion, at, starts)?,
    };
    if !anchors.is_empty() {
        at.refuse(&["release"], "cannot let go of a clamp")?;
    }
    let grab = grab(builder, (&table.on, table.start), hold.clone(), at)?;
    let Scene { sim, holds, .. } = &mut builder.scene;
    let coordinates = || nodes.iter().flat_map(|&node| axes.iter().map(move |&axis| (node, axis)));
    let from = grab.as_ref().map_or(0.0, |grab| grab.from);
    let is_taken = |(node, axis)| {
        holds.is_grabbed(node, axis, [from, hold.until])
            || (grab.is_some() && holds.held_until(sim.nodes(), node, axis) > from)
    };
    if let Some((node, _)) = coordinates().find(|&it| is_taken(it)) {
        return Err(at.error(format!(
            "something else holds {} at that time too; release it first",
            builder.scene.name_node(node)
        )));
    } else if let Some(grab) = grab {
        return add_grab(
            builder,
            Grab { points: points.iter().map(|&it| [it; 2]).collect(), axes, ..grab },
        );
    }
    for (node, axis) in coordinates() {
        if !holds.add(sim.nodes_mut(), node, axis, &hold)? {
            return Err(at.error(
                "an earlier fix moves some of these nodes too; put both motions in one list",
            ));
        }
    }
    anchors
        .into_iter()
        .filter(|_| hold.path.is_some())
        .try_for_each(|anchor| holds.add_anchor(sim.nodes(), anchor, &hold))
}

/// The path of some `motions` of the points of an `object` that have these `starts`, if there are any.
fn path(
    builder: &mut Builder,
    object: &Option<String>,
    motions: &[Motion],
    at: Place,
    starts: Vec<Vec3>,
) -> Result<Option<Arc<Route>>> {
    let each = || at.key("motion").each(motions);
    let mut path = Route {
        motions: builder.motions(each().filter(|it| it.0.morph.is_none()))?,
        ..Route::default()
    };
    builder.scene.timeline.add_path(&path.motions, starts);
    let index = builder.named[builder.object(object, at)?.name()];
    for (positions, keys) in
        builder.morphs(each(), &builder.keys[index].clone(), &Default::default(), at)?
    {
        let (object, count) = (&builder.scene.objects[index], positions.len());
        if count != object.nodes().len() {
            let problem = format!(
                "the morph has {count} vertices, and {:?} has {} nodes",
                object.name(),
                object.nodes().len()
            );
            return Err(at.key("motion").error(format!("{problem}; give one for each")));
        }
        let ways = positions.iter().zip(object.start.positions()).map(|(goal, start)| goal - start);
        let ways = BTreeMap::from_iter(object.nodes().iter().copied().zip(ways));
        let longest =
            ways.values().copied().max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default();
        let slide = Motions(vec![(Slide(longest), keys.clone())]);
        builder.scene.timeline.add_path(&slide, object.start.positions().iter().copied());
        path.morphs.push((ways, keys));
    }
    Ok((!motions.is_empty()).then(|| path.into()))
}

/// The grab of a support that is `on` an obstacle or has a `start`, with no points yet.
fn grab(
    builder: &mut Builder,
    (on, start): (&Option<String>, Option<f64>),
    hold: Hold,
    at: Place,
) -> Result<Option<Grab>> {
    let obstacle =
        on.as_ref().map(|name| builder.obstacle(name, at.key("on"))).transpose()?.map(|it| it.1);
    if obstacle.is_some() {
        at.refuse(&["motion", "axes", "target"], "does not go with \"on\"")?;
    }
    let from = time(builder, start, "start", at)?.unwrap_or(0.0);
    if from > 0.0 && from >= hold.until {
        return Err(at.key("start").error(format!(
            "start is {from}, but must be before the release at {} s",
            hold.until
        )));
    }
    Ok((obstacle.is_some() || from > 0.0).then(|| Grab {
        points: Vec::new(),
        axes: Vec::new(),
        from,
        hold,
        obstacle,
    }))
}

fn add_grab(builder: &mut Builder, grab: Grab) -> Result<()> {
    if grab.from == 0.0 {
        grab.take_hold(builder.sim())?;
    }
    builder.scene.holds.grabs.push(grab);
    Ok(())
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

/// The time in s under a `key` of a support, at which a step then ends.
fn time(builder: &mut Builder, time: Option<f64>, key: &str, at: Place) -> Result<Option<f64>> {
    let Some(time) = time else { return Ok(None) };
    if builder.scene.is_static() {
        at.refuse(&[key], "needs time, and statics has none")?;
    }
    at.key(key).check(
        BadValue::require(time >= 0.0, "time (s)", time, "zero or more")
            .map_err(|bad| bad.of(at.name)),
    )?;
    builder.stop_at(time);
    Ok(Some(time))
}

pub(super) fn pin(builder: &mut Builder, table: &description::Pin, at: Place) -> Result<()> {
    let (mut points, mut shares) = (distinct(builder.points(&table.points(), at)?), HashMap::new());
    if let Some(channel) = table.weight {
        let object = builder.object(&table.object, at)?;
        shares.extend(object.nodes().iter().copied().map(Point::Node).zip(weights(
            channel,
            at.key("weight"),
            &object.start,
        )?));
        points.retain(|point| shares.get(point) != Some(&0.0));
    }
    let stiffnesses = Vec::from_iter(
        points.iter().map(|point| shares.get(point).unwrap_or(&1.0) * table.stiffness),
    );
    let target =
        |&point: &Point| Ok(table.target.map_or(builder.nodes().position(point)?, Vector::get));
    let targets: Vec<Vec3> = points.iter().map(target).collect::<Result<_>>()?;
    let path = path(builder, &table.object, &table.motion, at, targets.clone())?;
    let hold =
        Hold { until: time(builder, table.release, "release", at)?.unwrap_or(f64::INFINITY), path };
    if let Some(grab) = grab(builder, (&table.on, table.start), hold.clone(), at)? {
        at.refuse(&["target"], "does not go with \"start\"")?;
        return grab_by_springs(builder, grab, points, stiffnesses);
    }
    let pins = (0..points.len()).map(|at| Pin::new(points[at], targets[at], stiffnesses[at]));
    let handle = builder.add(Pins::new(pins))?;
    if hold.until.is_finite() || hold.path.is_some() {
        builder.drive(move |sim, time| {
            for ((pin, &start), &stiffness) in
                sim.term_mut(handle)?.iter_mut().zip(&targets).zip(&stiffnesses)
            {
                pin.move_to(
                    hold.path.as_ref().map_or(start, |path| path.place(pin.point, start, time)),
                );
                pin.stiffness = if is_past(time, hold.until) { 0.0 } else { stiffness };
            }
            Ok(())
        });
    }
    Ok(())
}

/// Joins some `points` to anchors that a `grab` holds, by springs that have their `stiffnesses` while it does.
fn grab_by_springs(
    builder: &mut Builder,
    mut grab: Grab,
    points: Vec<Point>,
    stiffnesses: Vec<f64>,
) -> Result<()> {
    for point in points {
        let nodes = builder.sim().nodes_mut();
        grab.points.push([point, nodes.add_anchor(nodes.position(point)?)?]);
    }
    let springs = grab
        .points
        .iter()
        .zip(&stiffnesses)
        .map(|(&[point, anchor], &it)| Spring::new(point, anchor, it, 0.0));
    let (handle, from, until) =
        (builder.add(Springs::new(springs).named("pin"))?, grab.from, grab.hold.until);
    if from > 0.0 || until.is_finite() {
        let drive = move |sim: &mut Simulation, time: f64| {
            let share = f64::from((from == 0.0 || is_past(time, from)) && !is_past(time, until));
            sim.term_mut(handle)?
                .iter_mut()
                .zip(&stiffnesses)
                .for_each(|(spring, it)| spring.stiffness = share * it);
            Ok(())
        };
        drive(builder.sim(), 0.0)?;
        builder.drive(drive);
    }
    add_grab(builder, grab)
}
