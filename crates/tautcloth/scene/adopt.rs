//! The objects of a simulation that was built in code.

use std::sync::Arc;

use super::Names;
use super::object::{Kind, SceneObject, links, wire};
use crate::contact::Source;
use crate::{BodyHandle, Point, Result, Simulation};

pub(super) fn objects_of(sim: &Simulation) -> Result<Vec<SceneObject>> {
    let (mut names, mut objects, mut loose) =
        (Names::default(), Vec::new(), vec![true; sim.state.nodes.len()]);
    for member in &sim.roster.members {
        let (kind, mesh, first) = match &member.source {
            Source::Cloth(cloth, _) => {
                loose[cloth.nodes()].fill(false);
                (Kind::Cloth(Arc::clone(cloth), Vec::new()), &cloth.mesh, cloth.first_node)
            }
            Source::Body(placed) => {
                let body = BodyHandle { placed: Arc::clone(placed) };
                loose[body.nodes()].fill(false);
                (Kind::Body(body), &placed.mesh, 0)
            }
            Source::Ready(_) => continue,
        };
        objects.push(SceneObject::new(
            names.unique(&member.name),
            kind,
            mesh,
            (first..).take(mesh.positions().len()),
            sim,
        )?);
    }
    let nodes: Vec<usize> = (0..loose.len()).filter(|&node| loose[node]).collect();
    if !nodes.is_empty() {
        let vertex =
            |end| if let Point::Node(node) = end { nodes.binary_search(&node).ok() } else { None };
        let threads = links(sim).flatten().filter_map(|([a, b], _)| Some([vertex(a)?, vertex(b)?]));
        let mesh = wire(nodes.iter().map(|&node| sim.state.nodes.positions()[node]), threads)?;
        objects.push(SceneObject::new(names.unique("nodes"), Kind::Network, &mesh, nodes, sim)?);
    }
    for handle in sim.roster.scripts.iter().map(|script| script.handle()) {
        objects.push(SceneObject::of_obstacle(names.unique(handle.name()), handle, sim)?);
    }
    Ok(objects)
}
