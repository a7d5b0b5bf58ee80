//! The inside of a closed solid, which is that of a mesh whose faces look outward. One whose faces look inward is a container.

use rayon::prelude::*;
use tautcloth_core::{Nodes, Vec3, bounds};

use crate::Contacts;
use crate::broad::{Forest, Move};
use crate::geometry::{Kind, Nearest};
use crate::scene::Mount;

/// The direction of the rays that count windings. No mesh is likely to have an edge across it.
const RAY: Vec3 = Vec3::new(0.013_7, 0.029_3, 0.999_477);

/// The slope of the lift round a vertex that is moved out. The layers above it go along, and keep their order.
const SLOPE: f64 = 0.25;

/// A free vertex inside a solid.
pub(super) struct Buried {
    /// The vertex's object and the solid.
    pub objects: [u32; 2],
    pub vertex: u32,
    pub position: Vec3,
    /// The number of a cell of the solid, and the way to that in m. It is the nearest, unless the vertex is too deep to be moved out.
    pub cell: u32,
    pub way_out: Vec3,
}

/// The vertices that are inside solids, of the pairs of objects that are `wanted`. Ways out are looked for to a `depth` in m.
pub(super) fn buried(
    contacts: &Contacts,
    nodes: &Nodes,
    depth: f64,
    wanted: impl Fn([u32; 2]) -> bool,
) -> Vec<Buried> {
    let (world, mut now, mut found) = (&contacts.world, Move::default(), Vec::new());
    let objects = || (0..).zip(&world.objects);
    let mut solids = objects()
        .filter(|(_, it)| it.is_solid && it.shape.outward > 0.0 && !it.shape.is_plane)
        .peekable();
    if solids.peek().is_none() {
        return found;
    }
    nodes.at_present(|pose| now.set(world, [pose, pose]));
    let forest = contacts.broad.forest_at(world, &now);
    for (solid, _) in solids {
        let surface = now.of(world, solid as usize)[0];
        let [low, high] = bounds(surface.iter().copied());
        for (index, object) in
            objects().filter(|it| world.collide([it.0, solid]) && wanted([it.0, solid]))
        {
            let vertices = (0..object.shape.rest.len() as u32)
                .into_par_iter()
                .filter(|&vertex| object.is_free(vertex, nodes));
            found.par_extend(vertices.filter_map(|vertex| {
                let position = now.of(world, index as usize)[0][vertex as usize];
                (position > low
                    && position < high
                    && !world.are_joined([(index, [vertex; 3]), (solid, [0; 3])]))
                .then_some(())?;
                let (cell, way_out) =
                    way_out(&forest, (solid, surface), position, [depth, 2.0 * (high.z - low.z)])?;
                Some(Buried { objects: [index, solid], vertex, position, cell, way_out })
            }));
        }
    }
    found
}

/// A cell of a `solid` and the way to it, if the solid's `surface` winds round a `position`. The cell is the nearest, if that is
/// within a `depth`. A ray of this `length` leaves the solid.
fn way_out(
    forest: &Forest,
    (solid, surface): (u32, &[Vec3]),
    position: Vec3,
    [depth, length]: [f64; 2],
) -> Option<(u32, Vec3)> {
    let mut winding = 0.0;
    let crossings = forest.near(solid, [position, position + length * RAY], 0.0).filter_map(
        |(number, cell)| {
            let [a, b, c] = cell.corners.map(|vertex| surface[vertex as usize] - position);
            let turns = [a.cross(&b), b.cross(&c), c.cross(&a)].map(|across| across.dot(&RAY));
            let distance = a.cross(&b).dot(&c) / turns.iter().sum::<f64>();
            let is_crossed = distance > 0.0 && turns.iter().all(|turn| turn * turns[0] > 0.0);
            winding += if is_crossed { turns[0].signum() } else { 0.0 };
            is_crossed.then_some((number, distance * RAY))
        },
    );
    let crossings = Vec::from_iter(crossings);
    (winding > 0.0).then_some(())?;
    let nearest = forest.near(solid, [position; 2], depth).map(|(number, cell)| {
        let [a, b, c] = cell.corners.map(|vertex| surface[vertex as usize]);
        let Nearest { distance, normal, .. } = Nearest::of(Kind::PointFace, &[position, a, b, c]);
        (number, -distance * normal)
    });
    nearest.chain(crossings).min_by(|a, b| a.1.norm().total_cmp(&b.1.norm()))
}

/// Moves the cloth out of each solid that it is in by no more than a `depth`, in m.
pub(super) fn lift_out(contacts: &Contacts, nodes: &mut Nodes, depth: f64) {
    let world = &contacts.world;
    let found = buried(contacts, nodes, depth, |objects| {
        !world.object(objects[0]).is_solid && !contacts.excused.covers(objects)
    });
    let groups = found
        .chunk_by(|a, b| a.objects == b.objects)
        .filter(|group| group.iter().all(|it| it.way_out.norm() <= depth));
    // Each lift has a place, a direction and a height.
    let mut lifts = Vec::from_iter(groups.flatten().filter_map(
        |Buried { objects, position, way_out, .. }| {
            let spacing = world.spacing_of(*objects);
            Some((
                *position,
                way_out.try_normalize(0.0)?,
                way_out.norm() + spacing.radii + spacing.thickness,
            ))
        },
    ));
    lifts.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let reach = lifts.iter().map(|lift| lift.2 / SLOPE).fold(0.0, f64::max);
    let sheets = world.objects.iter().filter(|object| matches!(object.mount, Mount::Points(_)));
    let mut movers = Vec::from_iter(
        sheets.flat_map(|object| object.vertices().flat_map(|vertex| object.nodes(vertex))),
    );
    movers.sort_unstable();
    movers.dedup();
    for node in movers {
        let at = nodes.positions()[node];
        let [first, last] =
            [-reach, reach].map(|aside| lifts.partition_point(|lift| lift.0.x < at.x + aside));
        let moves = lifts[first..last]
            .iter()
            .map(|(place, direction, height)| (height - SLOPE * (at - place).norm(), direction));
        if let Some((height @ 0.0.., direction)) = moves.max_by(|a, b| a.0.total_cmp(&b.0)) {
            let _ = nodes.set_position(node, at + nodes.free_part(node, height * direction));
        }
    }
}
