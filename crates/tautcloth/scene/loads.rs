//! The tables of loads.

use super::builder::Builder;
use super::keys::{KEYS, keys};
use super::select::{POINTS, distinct};
use super::value::Value;
use crate::{
    Attraction, Drag, Floor, Force, Liquid, Moment, Moments, Pressure, Result, Vec3, Wind,
};

pub(super) fn force(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[POINTS, "force total", KEYS])?;
    let (points, given) = (distinct(builder.points(table)?), table.one_of("force total")?);
    let force =
        given.read::<Vec3>()? / if given.key == "total" { points.len().max(1) as f64 } else { 1.0 };
    builder.add_keyed(table, Force::on_each(points, force), move |forces, share| {
        forces.iter_mut().for_each(|it| it.force = share * force);
    })
}

pub(super) fn moment(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["object edge tip moment", KEYS])?;
    let (object, moment) = (builder.object(table)?, table.need("moment")?);
    let (edge, [tip]) =
        (object.select_exactly(table.need("edge")?)?, object.select_exactly(table.need("tip")?)?);
    builder.add_keyed(
        table,
        Moments::new([Moment::new(edge, tip, moment)]),
        move |moments, share| {
            moments.iter_mut().for_each(|it| it.moment = share * moment);
        },
    )
}

pub(super) fn wind(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["object nodes velocity density drag friction", KEYS])?;
    let velocity = table.or("velocity", Vec3::zeros())?;
    let mut winds = Wind::on(builder.triangles(table)?, velocity);
    for wind in winds.iter_mut() {
        table.set("density", &mut wind.density)?;
        table.set("drag", &mut wind.drag)?;
        table.set("friction", &mut wind.friction)?;
    }
    builder.add_keyed(table, winds, move |winds, share| {
        winds.iter_mut().for_each(|it| it.velocity = share * velocity)
    })
}

pub(super) fn pressure(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["object nodes pressure", KEYS])?;
    let pressure = table.need("pressure")?;
    builder.add_keyed(
        table,
        Pressure::on(builder.triangles(table)?, pressure),
        move |pressures, share| {
            pressures.iter_mut().for_each(|it| it.pressure = share * pressure);
        },
    )
}

pub(super) fn liquid(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["object level density outline thickness"])?;
    let (object, mut liquid) = (builder.object(table)?, Liquid::water(table.need("level")?));
    table.set("density", &mut liquid.density)?;
    liquid.gravity = -builder.gravity[value.dimension() - 1];
    let nodes = &builder.scene.sim.state.nodes;
    if value.dimension() == 2 {
        let outline = object.select(table.need("outline")?)?;
        return builder
            .add(liquid.around_outline(nodes, &outline, table.need("thickness")?)?)
            .map(drop);
    }
    table.refuse("outline thickness", "is only for a planar scene")?;
    match object.body() {
        Some(body) => builder.add(body.buoyancy(liquid)).map(drop),
        None => builder.add(liquid.around_surface(nodes, builder.triangles(table)?)?).map(drop),
    }
}

pub(super) fn floor(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[POINTS, "level stiffness"])?;
    let points = distinct(builder.points(table)?);
    let floor = Floor::under(
        &builder.scene.sim.state.nodes,
        points,
        table.or("level", 0.0)?,
        table.need("stiffness")?,
    );
    builder.add(floor).map(drop)
}

pub(super) fn attraction(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["target strength radius motion", KEYS])?;
    let (target, strength): (Vec3, f64) = (table.need("target")?, table.need("strength")?);
    let handle = builder.add(Attraction::new(target, strength, table.need("radius")?))?;
    let (motions, keys) = (builder.motions(table.list("motion"))?, keys(table)?);
    builder.drive(move |sim, time| {
        let attraction = sim.term_mut(handle)?;
        attraction.move_to(motions.carry(target, time));
        attraction.strength = strength * keys.as_ref().map_or(1.0, |keys| keys.at(time));
        Ok(())
    });
    Ok(())
}

pub(super) fn drag(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["rate object linear angular"])?;
    builder.refuse_in_statics(table, "rate linear angular")?;
    if let Some(rate) = table.get("rate")? {
        table.refuse(
            "object linear angular",
            "is for the drag on one body, and a rate slows everything",
        )?;
        return builder.add(Drag::new(rate)).map(drop);
    }
    let body = builder
        .object(table)?
        .body()
        .ok_or_else(|| value.error("drag needs a rate, or an object that is a body".into()))?;
    builder.add(body.drag(table.or("linear", 0.0)?, table.or("angular", 0.0)?)).map(drop)
}
