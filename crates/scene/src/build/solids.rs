//! The tables `body` and `obstacle`.

use tautcloth_mesh::Skipped;
use tautcloth_simulation::internal::{Footprint, cuboid};
use tautcloth_simulation::{Body, Obstacle, Repairs, Result, Vec3};

use super::animation::mesh_obstacle;
use super::contact::skin;
use super::shapes::Placement;
use super::{Builder, Given};
use crate::description::{self, Capsule, Cuboid, Plane, Sphere, Vector};
use crate::document::Place;
use crate::scene::{Kind, SceneObject};

pub(crate) const OBSTACLE_SHAPES: [&str; 6] =
    ["sphere", "plane", "floor", "capsule", "cuboid", "mesh"];

pub(super) fn body(builder: &mut Builder, table: &description::Body, at: Place) -> Result<()> {
    let keys = table.object_keys().of_file(&table.mesh);
    let (name, placement) = (builder.name(&keys, at, "body")?, Placement::of(&keys, at)?);
    let (body, file) = match (table.cuboid, table.sphere, &table.mesh) {
        (Some(sides), None, None) => {
            let sides =
                placement.scaled(sides.get()).component_mul(&placement.upright(Vec3::repeat(1.0)));
            (Body::cuboid(sides.into()), None)
        }
        (None, Some(radius), None) => {
            (Body::sphere(placement.scale * at.key("sphere").positive(radius)?), None)
        }
        (None, None, Some(path)) => {
            let mesh = builder
                .mesh((path, at.key("mesh")), &keys, &table.part, at)?
                .transformed(|at| placement.scaled(at))?;
            builder.reserve(at.key("mesh"), Footprint::of_solid(mesh.triangle_count()))?;
            builder.doubt_size(&name, &keys, &mesh);
            let repaired = builder.repair(&name, &table.weld, &mesh)?;
            (Body::from_mesh(repaired.mesh), Some((mesh, repaired.vertices)))
        }
        _ => return Err(at.not_one_of(&["cuboid", "sphere", "mesh"])),
    };
    if file.is_none() {
        at.refuse(&["part", "weld"], "is only for a mesh")?;
    }
    at.at_most_one(&["mass", "density"])?;
    let body = body
        .named(&name)
        .rotate(placement.rotation.scaled_axis())
        .translate(placement.translation)
        .skin(skin(&keys.skin))
        .given(table.mass, Body::mass)
        .given(table.density, Body::density)
        .given(table.velocity.map(Vector::get), Body::velocity)
        .given(table.angular_velocity.map(Vector::get), Body::angular_velocity);
    let handle = builder.sim().add_body(body)?;
    if table.fixed == Some(true) {
        builder.refuse_idle(true, at, &["velocity", "angular_velocity"], "on a fixed body")?;
        handle.nodes().try_for_each(|node| builder.sim().nodes_mut().fix(node))?;
    }
    let own = handle.own_mesh();
    let (mesh, vertices) =
        file.unwrap_or_else(|| (own.clone(), (0..own.positions().len()).collect()));
    let object = SceneObject::new(name, Kind::Body(handle), &mesh, vertices, builder.sim())?;
    builder.add_object(&keys, at, object)
}

pub(super) fn obstacle(
    builder: &mut Builder,
    table: &description::Obstacle,
    at: Place,
) -> Result<()> {
    at.at_most_one(&OBSTACLE_SHAPES)?;
    let shape = OBSTACLE_SHAPES
        .iter()
        .find_map(|key| at.written(key))
        .ok_or_else(|| at.not_one_of(&OBSTACLE_SHAPES))?;
    let keys = table.object_keys().of_file(&table.mesh);
    let (name, placement) = (builder.name(&keys, at, shape.name)?, Placement::of(&keys, at)?);
    let obstacle = if let Some(path) = &table.mesh {
        let (obstacle, mesh) = mesh_obstacle(builder, (table, at), path, placement)?;
        builder.reserve(shape, Footprint::of_solid(mesh.triangle_count()))?;
        builder.doubt_size(&name, &keys, &mesh);
        if mesh.skipped() != Skipped::default() {
            builder.warn(&name, Repairs::from(mesh.skipped()));
        }
        obstacle
    } else {
        at.refuse(&["part", "cache", "fps", "animation"], "is only for a mesh")?;
        shape.check(primitive(table, &placement, at.dimension()))?
    };
    let motions = || at.key("motion").each(&table.motion);
    let rigid = builder.motions(motions().filter(|(motion, _)| motion.morph.is_none()))?;
    let mut obstacle = obstacle.named(&name).skin(skin(&keys.skin)).moved_by(rigid);
    for (positions, keys) in builder.morphs(motions(), &keys, &table.part, at)? {
        obstacle = obstacle.morph(&positions, keys);
    }
    let handle = builder.sim().add_obstacle(obstacle)?;
    let object = SceneObject::of_obstacle(name, handle, builder.sim())?;
    builder.add_object(&keys, at, object)
}

/// The obstacle of a `table` that has one shape, which is no mesh.
fn primitive(
    table: &description::Obstacle,
    placement: &Placement,
    dimension: usize,
) -> Result<Obstacle> {
    let placed = |at: Vector| placement.placed(at.get());
    let plane = |point, normal| {
        Obstacle::plane(placement.placed(point), placement.rotation * placement.upright(normal))
    };
    Ok(if let Some(Sphere { centre, radius }) = table.sphere {
        Obstacle::sphere(placed(centre), placement.scale * radius)
    } else if let Some(Capsule { from, to, radius }) = table.capsule {
        Obstacle::capsule(placed(from), placed(to), placement.scale * radius)
    } else if let Some(Cuboid { centre, sides }) = table.cuboid {
        let mesh = cuboid(centre.unwrap_or_default().get(), sides.get(), dimension)?;
        Obstacle::mesh(mesh.transformed(|at| placement.placed(at))?)
    } else if let Some(Plane { point, normal }) = table.plane {
        plane(point.get(), normal.get())
    } else {
        let up = Vec3::ith(dimension - 1, 1.0);
        plane(table.floor.unwrap_or_default() * up, up)
    })
}
