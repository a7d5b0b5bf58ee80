//! The tables of loads.

use tautcloth_simulation::internal::Internals;
use tautcloth_simulation::{
    Attraction, Drag, Floor, Force, Gas, Liquid, Moment, Moments, Pressure, Pressures, Result,
    Vec3, Wind,
};

use super::keys::keys;
use super::select::distinct;
use super::{Builder, set};
use crate::description::{self, Sealed, Vector};
use crate::document::Place;

pub(super) fn force(builder: &mut Builder, table: &description::Force, at: Place) -> Result<()> {
    let points = distinct(builder.points(&table.points(), at)?);
    let force = match (table.force, table.total) {
        (Some(each), None) => each.get(),
        (None, Some(total)) => total.get() / points.len().max(1) as f64,
        _ => return Err(at.not_one_of(&["force", "total"])),
    };
    builder.add_keyed(
        keys(&table.keys, table.eased, at)?,
        Force::on_each(points, force),
        move |forces, share| {
            forces.iter_mut().for_each(|it| it.force = share * force);
        },
    )
}

pub(super) fn moment(builder: &mut Builder, table: &description::Moment, at: Place) -> Result<()> {
    let (object, moment) = (builder.object(&table.object, at)?, table.moment);
    let (edge, [tip]) = (
        object.select_exactly(&table.edge, at, "edge")?,
        object.select_exactly(&table.tip, at, "tip")?,
    );
    let moments = Moments::new([Moment::new(edge, tip, moment)]);
    builder.add_keyed(keys(&table.keys, table.eased, at)?, moments, move |moments, share| {
        moments.iter_mut().for_each(|it| it.moment = share * moment);
    })
}

pub(super) fn wind(builder: &mut Builder, table: &description::Wind, at: Place) -> Result<()> {
    let velocity = table.velocity.map_or(Vec3::zeros(), Vector::get);
    let mut winds =
        Wind::on(builder.object(&table.object, at)?.triangles(&table.nodes, at)?, velocity);
    for wind in winds.iter_mut() {
        set(&mut wind.density, table.density);
        set(&mut wind.drag, table.drag);
        set(&mut wind.friction, table.friction);
    }
    builder.add_keyed(keys(&table.keys, table.eased, at)?, winds, move |winds, share| {
        winds.iter_mut().for_each(|it| it.velocity = share * velocity);
    })
}

pub(super) fn pressure(
    builder: &mut Builder,
    table: &description::Pressure,
    at: Place,
) -> Result<()> {
    let (triangles, pressure) =
        (builder.object(&table.object, at)?.triangles(&table.nodes, at)?, table.pressure);
    let encloses = tautcloth_mesh::envelope(builder.nodes().positions(), &triangles);
    let sealing = match table.sealed {
        None | Some(Sealed::FromStart(false)) => None,
        Some(Sealed::FromStart(true)) => Some(0.0),
        Some(Sealed::At(time)) => Some(time),
    };
    let keys = keys(&table.keys, table.eased, at)?;
    if let Some(sealing) = sealing {
        let envelope =
            triangles.into_iter().zip(encloses).filter_map(|(it, encloses)| encloses.then_some(it));
        let mut gas = at.key("sealed").check(Gas::sealed(builder.nodes(), envelope, pressure))?;
        gas.sealing = sealing;
        set(&mut gas.ambient, table.ambient);
        builder.stop_at(sealing);
        return builder.add_keyed(keys, gas, move |gas, share| gas.pressure = share * pressure);
    }
    at.refuse(&["ambient"], "is only for a bag that is sealed")?;
    // An inner wall has the same pressure on both sides.
    let scale = move |pressures: &mut Pressures, share: f64| {
        for (it, &encloses) in pressures.iter_mut().zip(&encloses) {
            it.pressure = if encloses { share * pressure } else { 0.0 };
        }
    };
    let mut pressures = Pressure::on(triangles, pressure);
    scale(&mut pressures, 1.0);
    builder.add_keyed(keys, pressures, scale)
}

pub(super) fn liquid(builder: &mut Builder, table: &description::Liquid, at: Place) -> Result<()> {
    let (object, mut liquid) = (builder.object(&table.object, at)?, Liquid::water(table.level));
    set(&mut liquid.density, table.density);
    liquid.gravity = -builder.gravity[at.dimension() - 1];
    if at.dimension() == 2 {
        at.need("outline", table.outline.is_given().then_some(()))?;
        let (outline, thickness) = (
            object.select(&table.outline, at.key("outline"))?,
            at.need("thickness", table.thickness)?,
        );
        return builder.add(liquid.around_outline(builder.nodes(), &outline, thickness)?).map(drop);
    }
    at.refuse(&["outline", "thickness"], "is only for a planar scene")?;
    match object.body() {
        Some(body) => builder.add(body.buoyancy(liquid)).map(drop),
        None => builder
            .add(
                liquid
                    .around_surface(builder.nodes(), object.triangles(&Default::default(), at)?)?,
            )
            .map(drop),
    }
}

pub(super) fn floor(builder: &mut Builder, table: &description::Floor, at: Place) -> Result<()> {
    let points = distinct(builder.points(&table.points(), at)?);
    builder
        .add(Floor::under(builder.nodes(), points, table.level.unwrap_or(0.0), table.stiffness))
        .map(drop)
}

pub(super) fn attraction(
    builder: &mut Builder,
    table: &description::Attraction,
    at: Place,
) -> Result<()> {
    let (target, strength) = (table.target.get(), table.strength);
    let handle = builder.add(Attraction::new(target, strength, table.radius))?;
    let (motions, keys) = (
        builder.motions(at.key("motion").each(&table.motion))?,
        keys(&table.keys, table.eased, at)?,
    );
    keys.iter()
        .chain(motions.0.iter().map(|(_, keys)| keys))
        .for_each(|keys| builder.scene.timeline.add_keys(keys));
    builder.sim().schedule(handle, move |attraction, time| {
        attraction.move_to(motions.carry(target, time));
        attraction.strength = strength * keys.as_ref().map_or(1.0, |keys| keys.at(time));
    })
}

pub(super) fn drag(builder: &mut Builder, table: &description::Drag, at: Place) -> Result<()> {
    builder.refuse_in_statics(at, &["rate", "linear", "angular"])?;
    if let Some(rate) = table.rate {
        at.refuse(
            &["object", "linear", "angular"],
            "is for the drag on one body, and a rate slows everything",
        )?;
        return builder.add(Drag::new(rate)).map(drop);
    }
    let body = builder.object(&table.object, at)?.body();
    let body = body.ok_or_else(|| at.error("drag needs a rate, or an object that is a body"))?;
    builder.add(body.drag(table.linear.unwrap_or(0.0), table.angular.unwrap_or(0.0))).map(drop)
}
