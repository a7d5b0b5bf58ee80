//! Choosing the vertices of an object, and the points that a term acts on.

use std::collections::HashSet;

use tautcloth_simulation::{MAX_NODES, Mesh, ObstacleHandle, Point, Result, Vec3};

use super::Builder;
use crate::description::{
    Channel, NamedNodes, Points, Region, Selection, Selector, Vector, Vectors,
};
use crate::document::Place;
use crate::scene::{Kind, SceneObject};

/// A region reaches this share of the size of the object further, so that rounding leaves out nothing on its edge.
const MARGIN: f64 = 1e-9;

/// The vertices of `mesh` that a `selection` names, in the order given.
pub(super) fn select(selection: &[Selector], at: Place, mesh: &Mesh) -> Result<Vec<usize>> {
    let mut vertices = Vec::new();
    for (item, at) in at.each(selection) {
        match item {
            &Selector::Node(number) => vertices.push(vertex(number, at, mesh)?),
            Selector::Named(NamedNodes::All) => {
                vertices.extend(without_strays((0..mesh.positions().len()).collect(), mesh))
            }
            Selector::Named(NamedNodes::Border) => vertices.extend(mesh.border()),
            Selector::Region(conditions) => vertices.extend(region(conditions, at, mesh)?),
        }
        if vertices.len() > MAX_NODES {
            return Err(at.error(format!("this selects more than the limit of {MAX_NODES} nodes")));
        }
    }
    Ok(vertices)
}

pub(super) fn vertex(vertex: usize, at: Place, mesh: &Mesh) -> Result<usize> {
    let count = mesh.positions().len();
    let problem =
        || format!("node {vertex} does not exist; the object has {count}, numbered from 0");
    (vertex < count).then_some(vertex).ok_or_else(|| at.error(problem()))
}

/// The vertices that meet every condition of a `region`.
fn region(region: &Region, at: Place, mesh: &Mesh) -> Result<Vec<usize>> {
    let (positions, [low, high]) = (mesh.positions(), mesh.bounds());
    let (margin, mut chosen) =
        (MARGIN * (high - low).norm(), without_strays(range(region, at, mesh)?, mesh));
    if let Some(name) = &region.group {
        let group = mesh.group(name);
        if group.is_empty() {
            return Err(at.key("group").unknown(name, mesh.groups()));
        }
        chosen.retain(|vertex| group.binary_search(vertex).is_ok());
    }
    if let Some(channel) = region.colour {
        let weights = weights(channel, at.key("colour"), mesh)?;
        chosen.retain(|&vertex| weights[vertex] > 0.5);
    }
    if let Some(wanted) = region.border {
        let border = mesh.border();
        chosen.retain(|vertex| border.binary_search(vertex).is_ok() == wanted);
    }
    if let Some([a, b]) = region.r#box.map(|corners| corners.map(Vector::get)) {
        chosen.retain(|&vertex| {
            (a.inf(&b) - positions[vertex]).sup(&(positions[vertex] - a.sup(&b))).max() <= margin
        });
    }
    if let Some(sphere) = &region.sphere {
        chosen.retain(|&vertex| {
            (positions[vertex] - sphere.centre.get()).norm() <= sphere.radius + margin
        });
    }
    if let Some(depth) = region.top {
        let height = |vertex: usize| positions[vertex][at.dimension() - 1];
        let top = chosen.iter().map(|&vertex| height(vertex)).fold(f64::MIN, f64::max);
        chosen.retain(|&vertex| height(vertex) >= top - depth - margin);
    }
    if let Some(place) = region.near {
        chosen = nearest(chosen, place.get(), |vertex| positions[vertex]).into_iter().collect();
    }
    if chosen.is_empty() {
        let (low, high) = (low.as_slice(), high.as_slice());
        return Err(at.error(format!(
            "this selects no node; the object reaches from {low:.4?} to {high:.4?} m"
        )));
    }
    Ok(chosen)
}

/// One `channel` of the colour of each vertex of a `mesh`.
pub(super) fn weights(channel: Channel, at: Place, mesh: &Mesh) -> Result<Vec<f64>> {
    let colours = mesh.colours().ok_or_else(|| {
        at.error("the mesh has no vertex colours; export it with them, as OBJ, PLY or glTF")
    })?;
    Ok(colours.iter().map(|colour| colour[channel as usize].into()).collect())
}

/// The vertices from the first of a region's range to its last, up or down, or else all.
fn range(region: &Region, at: Place, mesh: &Mesh) -> Result<Vec<usize>> {
    let step = at.key("step").within(region.step.unwrap_or(1), 1..=MAX_NODES)?;
    let Some([first, last]) = region.range else {
        return Ok((0..mesh.positions().len()).step_by(step).collect());
    };
    let at = at.key("range");
    let (first, last) = (vertex(first, at.item(0), mesh)?, vertex(last, at.item(1), mesh)?);
    Ok(if first <= last {
        (first..=last).step_by(step).collect()
    } else {
        (last..=first).rev().step_by(step).collect()
    })
}

/// A vertex that belongs to no face or thread of a sheet is chosen only by its number.
fn without_strays(mut vertices: Vec<usize>, mesh: &Mesh) -> Vec<usize> {
    let strays = if mesh.faces().len() > 0 { mesh.lone_vertices() } else { Vec::new() };
    vertices.retain(|vertex| strays.binary_search(vertex).is_err());
    vertices
}

pub(super) fn nearest<T: Copy>(
    among: impl IntoIterator<Item = T>,
    place: Vec3,
    position: impl Fn(T) -> Vec3,
) -> Option<T> {
    let distance = |it: &T| (position(*it) - place).norm_squared();
    among.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

pub(super) fn distinct<T: Copy + Eq + std::hash::Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.retain(|&item| seen.insert(item));
    items
}

/// A vector that was one of several forms, so that its length is still to be compared with the scene's dimension.
pub(super) fn vector(vector: Vector, at: Place) -> Result<Vec3> {
    match vector {
        Vector::Planar(_) if at.dimension() == 3 => Err(at.miscounted(3)),
        _ => Ok(vector.get()),
    }
}

pub(super) fn vectors(vectors: &Vectors, at: Place) -> Result<Vec<Vec3>> {
    match vectors {
        &Vectors::One(one) => Ok(vec![vector(one, at)?]),
        Vectors::Each(none) if none.is_empty() => Err(at.miscounted(at.dimension())),
        Vectors::Each(each) => at.each(each).map(|(&one, at)| vector(one, at)).collect(),
    }
}

impl SceneObject {
    /// The nodes of a `selection`.
    pub(super) fn select(&self, selection: &[Selector], at: Place) -> Result<Vec<usize>> {
        if self.body().is_some() {
            return Err(at.error("a body has no nodes to select; name a place on it with \"at\""));
        }
        Ok(select(selection, at, &self.start)?
            .into_iter()
            .map(|vertex| self.places[vertex])
            .collect())
    }

    /// The `N` nodes of the `selection` that a `table` must have under a `key`.
    pub(super) fn select_exactly<const N: usize>(
        &self,
        selection: &Selection,
        table: Place,
        key: &str,
    ) -> Result<[usize; N]> {
        let at = table.need(key, table.written(key))?;
        let miscounted =
            |nodes: Vec<usize>| at.error(format!("{key} needs {N} nodes, and not {}", nodes.len()));
        self.select(selection, at)?.try_into().map_err(miscounted)
    }

    /// The nodes of each of its triangles that lies within the `nodes` of a `table`, which are all by default.
    pub(super) fn triangles(&self, nodes: &Selection, table: Place) -> Result<Vec<[usize; 3]>> {
        let (Kind::Cloth(cloth, _), at) = (&self.kind, table.key("nodes")) else {
            return Err(table.error(format!(
                "{} acts on cloth or paper, and {:?} is neither",
                table.name,
                self.name()
            )));
        };
        let mut triangles = Vec::from_iter(
            cloth.triangles.iter().map(|corners| corners.map(|vertex| cloth.first_node + vertex)),
        );
        if nodes.is_given() {
            let within: HashSet<usize> = HashSet::from_iter(self.select(nodes, at)?);
            triangles.retain(|corners| corners.iter().all(|node| within.contains(node)));
        }
        if triangles.is_empty() {
            return Err(at.error("this has no whole triangle to act on; select more nodes"));
        }
        Ok(triangles)
    }
}

impl Builder<'_> {
    /// The object that a `table` gives the `name` of, or the only one.
    pub fn object(&self, name: &Option<String>, table: Place) -> Result<&SceneObject> {
        let objects = &self.scene.objects[..self.named.len()];
        if let (None, [only]) = (name, objects) {
            return Ok(only);
        }
        let name = table.need("object", name.as_ref())?;
        let unknown = || {
            match self.obstacle(name, table) {
            Ok(_) => table.key("object").error(format!(
                "{name:?} is an obstacle, which no force moves; to attach nodes to it, give a [[fix]] or a [[pin]] on = {name:?}"
            )),
            Err(_) => table.key("object").unknown(name, objects.iter().map(SceneObject::name)),
        }
        };
        self.named.get(name).map(|&index| &objects[index]).ok_or_else(unknown)
    }

    /// The obstacle whose `name` is `at` a place, and its handle.
    pub fn obstacle(&self, name: &str, at: Place) -> Result<(&SceneObject, ObstacleHandle)> {
        let obstacles = self.scene.objects.iter().filter_map(|object| match &object.kind {
            Kind::Obstacle(handle) => Some((object, handle.clone())),
            _ => None,
        });
        let unknown = || at.unknown(name, obstacles.clone().map(|it| it.0.name()));
        obstacles.clone().find(|it| it.0.name() == name).ok_or_else(unknown)
    }

    /// Anchors that follow the vertices or the places of an `obstacle` that a `table` names.
    fn anchors_on(&mut self, obstacle: &str, table: &Points, at: Place) -> Result<Vec<Point>> {
        at.at_most_one(&["nodes", "at"])?;
        let (object, handle) = self.obstacle(obstacle, at.key("object"))?;
        let places = match &table.at {
            Some(places) => vectors(places, at.key("at"))?,
            None => {
                let all = [NamedNodes::All.into()];
                let vertices = select(
                    if table.nodes.is_given() { &table.nodes } else { &all },
                    at.key("nodes"),
                    &object.start,
                )?;
                vertices.into_iter().map(|vertex| object.start.positions()[vertex]).collect()
            }
        };
        let anchors = places.into_iter().map(|place| self.scene.sim.nodes_mut().add_anchor(place));
        let anchors: Vec<Point> = anchors.collect::<Result<_, _>>()?;
        handle.attach(self.sim(), anchors.iter().copied()).map(|()| anchors)
    }

    /// The points of one side of a link, which may be on an obstacle.
    pub fn ends(&mut self, table: &Points, at: Place) -> Result<Vec<Point>> {
        match table.object.as_deref().filter(|name| self.obstacle(name, at).is_ok()) {
            Some(obstacle) => self.anchors_on(obstacle, table, at),
            None => self.points(table, at),
        }
    }

    /// The nodes or the places on a body that a table names. By default they are all nodes, or the body's centre.
    pub fn points(&mut self, table: &Points, at: Place) -> Result<Vec<Point>> {
        if table.nodes.is_given() && table.nodes.is_empty() {
            self.idle(
                at.key("nodes"),
                format!("an empty \"nodes\" has no effect; select some, or remove the {}", at.name),
            )?;
        }
        let object = self.object(&table.object, at)?;
        at.at_most_one(&["nodes", "at"])?;
        let nodes = match (&table.at, object.body().cloned()) {
            _ if table.nodes.is_given() => object.select(&table.nodes, at.key("nodes"))?,
            (Some(places), Some(body)) => {
                let at = at.key("at");
                return vectors(places, at)?
                    .into_iter()
                    .map(|place| at.check(body.point_at(self.sim(), place)))
                    .collect();
            }
            (Some(_), None) => {
                return Err(at
                    .key("at")
                    .error("\"at\" is for a body; use nodes = { near = [...] }"));
            }
            (None, Some(body)) => return Ok(vec![body.centre()]),
            (None, None) => object.select(&[NamedNodes::All.into()], at)?,
        };
        Ok(nodes.into_iter().map(Point::Node).collect())
    }
}
