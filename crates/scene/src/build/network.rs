//! The table `network`: point masses, springs and rods.

use tautcloth_simulation::internal::Footprint;
use tautcloth_simulation::{Collider, Mesh, Point, Result, Vec3};

use super::Builder;
use super::contact::skin;
use super::links::Links;
use super::select::{select, vectors, vertex};
use super::shapes::Placement;
use crate::description::{Collide, Network, NetworkRod, SizedRod};
use crate::document::Place;
use crate::scene::{Kind, SceneObject, wire};

pub(super) fn network(builder: &mut Builder, table: &Network, at: Place) -> Result<()> {
    let keys = table.object_keys();
    let (name, placement) = (builder.name(&keys, at, "network")?, Placement::of(&keys, at)?);
    let points = wire(table.nodes.iter().map(|node| placement.placed(node.get())), [])?;
    builder.reserve(
        at,
        Footprint::of_network(table.nodes.len() + table.springs.len() + table.rods.len()),
    )?;
    let first = add_nodes(builder, table, at, &points)?;

    let (mut links, mut threads) = (Links::new(placement.scale), Vec::new());
    let mut ends = |[a, b]: [usize; 2], at: Place| -> Result<[Point; 2]> {
        let ends = [vertex(a, at.item(0), &points)?, vertex(b, at.item(1), &points)?];
        threads.push(ends);
        Ok(ends.map(|vertex| Point::Node(first + vertex)))
    };
    for (spring, at) in at.key("springs").each(&table.springs) {
        builder.refuse_in_statics(at, &["damping"])?;
        at.check(links.spring(
            &spring.spring_keys(),
            at,
            ends(spring.nodes, at.key("nodes"))?,
            builder.nodes(),
        ))?;
    }
    for (rod, at) in at.key("rods").each(&table.rods) {
        let (nodes, length) = match *rod {
            NetworkRod::Between(nodes) => (nodes, None),
            NetworkRod::Sized(SizedRod { nodes, length }) => (nodes, length),
        };
        at.check(links.rod(length, ends(nodes, at.key("nodes"))?, builder.nodes()))?;
    }
    links.add_to(builder, &format!("{name} "))?;

    let mesh = points.with_threads(threads)?;
    if builder.scene.collides {
        add_colliders(builder, table, &name, &mesh, first)?;
    }
    let object =
        SceneObject::new(name, Kind::Network, &mesh, first..builder.nodes().len(), builder.sim())?;
    builder.add_object(&keys, at, object)
}

/// Returns the number of the first node.
fn add_nodes(builder: &mut Builder, table: &Network, at: Place, points: &Mesh) -> Result<usize> {
    let (count, nodes) = (points.positions().len(), builder.sim().nodes_mut());
    at.need("masses", table.masses.is_given().then_some(()))?;
    let masses =
        table.masses.bare().map_or_else(|| table.masses.to_vec(), |&mass| vec![mass; count]);
    let velocities = table
        .velocity
        .as_ref()
        .map_or(Ok(vec![Vec3::zeros()]), |given| vectors(given, at.key("velocity")))?;
    let velocities = if velocities.len() == 1 { velocities.repeat(count) } else { velocities };
    for (key, length) in [("masses", masses.len()), ("velocity", velocities.len())] {
        if length != count {
            return Err(at.key(key).miscounted(count));
        }
    }
    let first = nodes.len();
    for (index, &position) in points.positions().iter().enumerate() {
        let node = at.key("nodes").item(index).check(nodes.add(position, 0.0))?;
        at.key("masses").item(index).check(nodes.set_mass(node, masses[index]))?;
        at.key("velocity").check(nodes.set_velocity(node, velocities[index]))?;
    }
    select(&table.fixed, at.key("fixed"), points)?
        .into_iter()
        .try_for_each(|vertex| nodes.fix(first + vertex))?;
    Ok(first)
}

/// The links collide as edges, unless the table says otherwise, and the other nodes as beads.
fn add_colliders(
    builder: &mut Builder,
    table: &Network,
    name: &str,
    mesh: &Mesh,
    first: usize,
) -> Result<()> {
    let edges = if table.collide == Some(Collide::Nodes) { &[] } else { mesh.threads() };
    let (radius, mut is_bead) = (table.radius.unwrap_or(0.0), vec![true; mesh.positions().len()]);
    edges.as_flattened().iter().for_each(|&vertex| is_bead[vertex] = false);
    let beads = Vec::from_iter(
        (0..is_bead.len()).filter(|&vertex| is_bead[vertex]).map(|vertex| first + vertex),
    );
    let colliders = [
        (edges.len(), Collider::edges(edges.iter().map(|ends| ends.map(|vertex| first + vertex)))),
        (beads.len(), Collider::beads(beads, radius)),
    ];
    let mut colliders = colliders.into_iter().filter(|&(count, _)| count > 0);
    colliders.try_for_each(|(_, collider)| {
        builder.sim().add_collider(collider.named(name).radius(radius).skin(skin(&table.skin)))
    })
}
