//! The table `network`: point masses, springs and rods.

use super::builder::Builder;
use super::links::{Links, SPRING};
use super::object::{Kind, SceneObject, wire};
use super::select::{select, vectors, vertex};
use super::shapes::{PLACEMENT, Placement};
use super::table::Table;
use super::value::Value;
use crate::memory::Footprint;
use crate::{Collider, Mesh, Point, Result, Vec3};

pub(super) fn network(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[
        "name write nodes masses velocity springs rods fixed collide radius skin",
        PLACEMENT,
    ])?;
    let (name, placement) = (builder.name(table, "network")?, Placement::of(table)?);
    let points =
        wire(table.need::<Vec<Vec3>>("nodes")?.into_iter().map(|at| placement.placed(at)), [])?;
    let count = points.positions().len() + table.list("springs").len() + table.list("rods").len();
    builder.reserve(value, Footprint::of_network(count))?;
    let first = add_nodes(builder, table, &points)?;

    let (mut links, mut threads) = (Links::new(placement.scale), Vec::new());
    let mut ends = |value: Value| {
        let [a, b]: [Value; 2] = value.read()?;
        let ends = [vertex(a, &points)?, vertex(b, &points)?];
        threads.push(ends);
        Ok::<_, crate::Error>(ends.map(|vertex| Point::Node(first + vertex)))
    };
    for item in table.list("springs") {
        let spring = item.table(&["nodes", SPRING])?;
        builder.refuse_in_statics(spring, "damping")?;
        links
            .spring(spring, ends(spring.need("nodes")?)?, &builder.sim().state.nodes)
            .map_err(|error| item.blame(error))?;
    }
    for item in table.list("rods") {
        let rod = if item.item.is_table() { item.table(&["nodes length"])? } else { Table(item) };
        links
            .rod(
                rod,
                ends(if item.item.is_table() { rod.need("nodes")? } else { item })?,
                &builder.sim().state.nodes,
            )
            .map_err(|error| item.blame(error))?;
    }
    links.add_to(builder, &format!("{name} "))?;

    let mesh = points.with_threads(threads)?;
    add_colliders(builder, table, &name, &mesh, first)?;
    let object = SceneObject::new(
        name,
        Kind::Network,
        &mesh,
        first..builder.sim().state.nodes.len(),
        builder.sim(),
    )?;
    builder.add_object(table, object)
}

/// Returns the number of the first.
fn add_nodes(builder: &mut Builder, table: Table, points: &Mesh) -> Result<usize> {
    let (count, nodes) = (points.positions().len(), &mut builder.sim().state.nodes);
    let masses: Value = table.need("masses")?;
    let masses = match masses.items() {
        one if !masses.item.is_array() => one.repeat(count),
        each if each.len() == count => each,
        _ => return Err(masses.miscounted(count)),
    };
    let velocities = match table.value("velocity").map(|value| (value, vectors(value))) {
        None => vec![Vec3::zeros(); count],
        Some((_, Ok(one))) if one.len() == 1 => one.repeat(count),
        Some((value, each)) => {
            Some(each?).filter(|each| each.len() == count).ok_or_else(|| value.miscounted(count))?
        }
    };
    let first = nodes.len();
    for ((&position, mass), velocity) in points.positions().iter().zip(masses).zip(velocities) {
        let node = nodes.add(position, mass.read()?)?;
        nodes.set_velocity(node, velocity)?;
    }
    let fixed = table.value("fixed").map_or(Ok(Vec::new()), |fixed| select(fixed, points))?;
    fixed.into_iter().try_for_each(|vertex| nodes.fix(first + vertex))?;
    Ok(first)
}

/// Its links collide as edges, unless it is told otherwise, and its other free nodes as beads.
fn add_colliders(
    builder: &mut Builder,
    table: Table,
    name: &str,
    mesh: &Mesh,
    first: usize,
) -> Result<()> {
    let as_edges = table
        .value("collide")
        .map_or(Ok(true), |how| how.choose(&[("edges", true), ("nodes", false)]))?;
    let (radius, skin) = (table.or("radius", 0.0)?, table.or("skin", crate::Skin::new())?);
    let edges = if as_edges { mesh.threads() } else { &[] };
    let mut is_bead = vec![true; mesh.positions().len()];
    edges.as_flattened().iter().for_each(|&vertex| is_bead[vertex] = false);
    let beads: Vec<usize> =
        (0..is_bead.len()).filter(|&vertex| is_bead[vertex]).map(|vertex| first + vertex).collect();
    let colliders = [
        (edges.len(), Collider::edges(edges.iter().map(|ends| ends.map(|vertex| first + vertex)))),
        (beads.len(), Collider::beads(beads, radius)),
    ];
    let collides = builder.scene.collides;
    (colliders.into_iter().filter(|&(count, _)| collides && count > 0)).try_for_each(
        |(_, collider)| {
            builder.sim().add_collider(collider.named(name).radius(radius).skin(skin.clone()))
        },
    )
}
