//! The tables `body` and `obstacle`.

use tautcloth_mesh::Skipped;

use super::builder::Builder;
use super::keys::KEYS;
use super::object::{Kind, SceneObject};
use super::select::ball;
use super::shapes::{PLACEMENT, Placement};
use super::table::Table;
use super::value::Value;
use crate::contact::cuboid;
use crate::memory::Footprint;
use crate::{Body, Obstacle, Repairs, Result, Vec3};

const FORMS: &str = "sphere plane floor capsule cuboid mesh";

pub(super) fn body(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[
        "name write cuboid sphere mesh part weld mass density velocity angular_velocity fixed skin",
        PLACEMENT,
    ])?;
    let (name, placement) = (builder.name(table, "body")?, Placement::of(table)?);
    let (shape, mut file) = (table.one_of("cuboid sphere mesh")?, None);
    let body = if shape.key == "mesh" {
        let mesh = builder.mesh(table, shape)?.transformed(|at| placement.scaled(at))?;
        builder.reserve(shape, Footprint::of_solid(mesh.triangle_count()))?;
        builder.doubt_size(&name, table, &mesh);
        let repaired = builder.repair(&name, table, &mesh)?;
        file = Some((mesh, repaired.vertices));
        Body::from_mesh(repaired.mesh)
    } else {
        table.refuse("part weld", "is only for a mesh")?;
        match shape.key {
            "cuboid" => Body::cuboid(
                placement
                    .scaled(shape.read()?)
                    .component_mul(&placement.upright(Vec3::repeat(1.0)))
                    .into(),
            ),
            _ => Body::sphere(placement.scale * shape.positive()?),
        }
    };
    table.either("mass density")?;
    let body =
        body.named(&name).rotate(placement.rotation.scaled_axis()).translate(placement.translation);
    let body = table.apply("mass", body, Body::mass)?;
    let body = table.apply("density", body, Body::density)?;
    let body = table.apply("velocity", body, |body, velocity: Vec3| body.velocity(velocity))?;
    let body =
        table.apply("angular_velocity", body, |body, spin: Vec3| body.angular_velocity(spin))?;
    let handle = builder.sim().add_body(table.apply("skin", body, Body::skin)?)?;
    if table.or("fixed", false)? {
        builder.refuse_idle(true, table, "velocity angular_velocity", "on a fixed body")?;
        handle.nodes().try_for_each(|node| builder.sim().state.nodes.fix(node))?;
    }
    let own = &handle.placed.mesh;
    let (mesh, vertices) =
        file.unwrap_or_else(|| (own.clone(), (0..own.positions().len()).collect()));
    let object = SceneObject::new(name, Kind::Body(handle), &mesh, vertices, builder.sim())?;
    builder.add_object(table, object)
}

pub(super) fn obstacle(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&["name write part motion skin", FORMS, PLACEMENT])?;
    let (form, placement) = (table.one_of(FORMS)?, Placement::of(table)?);
    let name = builder.name(table, form.key)?;
    let obstacle = if form.key == "mesh" {
        let mesh = builder.mesh(table, form)?.transformed(|at| placement.placed(at))?;
        builder.reserve(form, Footprint::of_solid(mesh.triangle_count()))?;
        builder.doubt_size(&name, table, &mesh);
        if mesh.skipped() != Skipped::default() {
            builder.warn(&name, Repairs::from(mesh.skipped()));
        }
        Obstacle::mesh(mesh)
    } else {
        table.refuse("part", "is only for a mesh")?;
        primitive(form, &placement)?
    };
    let mut obstacle = table.apply("skin", obstacle.named(&name), Obstacle::skin)?;
    let (morphs, rigid): (Vec<_>, Vec<_>) =
        table.list("motion").into_iter().partition(|it| it.entry("morph").is_some());
    obstacle.motions = builder.motions(rigid)?;
    for morph in morphs {
        let morph = morph.table(&["morph", KEYS])?;
        let positions: Vec<Vec3> = goal(builder, table, morph.need("morph")?)?
            .into_iter()
            .map(|at| placement.placed(at))
            .collect();
        obstacle = obstacle.morph(&positions, builder.needed_keys(morph)?);
    }
    let handle = builder.sim().add_obstacle(obstacle)?;
    let object = SceneObject::of_obstacle(name, handle, builder.sim())?;
    builder.add_object(table, object)
}

fn primitive(form: Value, placement: &Placement) -> Result<Obstacle> {
    let plane = |point, normal| {
        Obstacle::plane(placement.placed(point), placement.rotation * placement.upright(normal))
    };
    Ok(match form.key {
        "sphere" => {
            let (centre, radius) = ball(form)?;
            Obstacle::sphere(placement.placed(centre), placement.scale * radius)
        }
        "plane" => {
            let table = form.table(&["point normal"])?;
            plane(table.need("point")?, table.need("normal")?)
        }
        "floor" => {
            let up = Vec3::ith(form.dimension() - 1, 1.0);
            plane(form.read::<f64>()? * up, up)
        }
        "capsule" => {
            let table = form.table(&["from to radius"])?;
            let radius = placement.scale * table.need::<f64>("radius")?;
            Obstacle::capsule(
                placement.placed(table.need("from")?),
                placement.placed(table.need("to")?),
                radius,
            )
        }
        _ => {
            let table = form.table(&["centre sides"])?;
            let mesh =
                cuboid(table.or("centre", Vec3::zeros())?, table.need("sides")?, form.dimension());
            Obstacle::mesh(
                mesh.map_err(|error| form.blame(error))?.transformed(|at| placement.placed(at))?,
            )
        }
    })
}

/// The vertices that a morph leads to: those of a file, or a list.
fn goal(builder: &mut Builder, obstacle: Table, value: Value) -> Result<Vec<Vec3>> {
    if value.item.is_str() {
        Ok(builder.mesh(obstacle, value)?.positions().to_vec())
    } else {
        value.read()
    }
}
