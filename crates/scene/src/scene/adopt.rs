//! The objects of a simulation that was built in code.

use std::sync::Arc;

use tautcloth_simulation::internal::{Internals, Object};
use tautcloth_simulation::{Point, Result, Simulation};

use super::Names;
use super::object::{Kind, SceneObject, links, wire};

pub(super) fn objects_of(sim: &Simulation) -> Result<Vec<SceneObject>> {
    let (mut names, mut loose) = (Names::default(), vec![true; sim.nodes().len()]);
    let (mut objects, mut obstacles) = (Vec::new(), Vec::new());
    for (name, object) in sim.objects() {
        let (kind, mesh, first, nodes) = match &object {
            Object::Cloth(cloth) => (
                Kind::Cloth(Arc::clone(cloth), Vec::new()),
                &cloth.mesh,
                cloth.first_node,
                cloth.nodes(),
            ),
            Object::Body(body) => (Kind::Body(body.clone()), body.own_mesh(), 0, body.nodes()),
            Object::Obstacle(handle) => {
                obstacles.push((name, handle.clone()));
                continue;
            }
        };
        loose[nodes].fill(false);
        objects.push(SceneObject::new(
            names.unique(&name),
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
        let mesh = wire(nodes.iter().map(|&node| sim.nodes().positions()[node]), threads)?;
        objects.push(SceneObject::new(names.unique("nodes"), Kind::Network, &mesh, nodes, sim)?);
    }
    for (name, handle) in obstacles {
        objects.push(SceneObject::of_obstacle(names.unique(&name), handle, sim)?);
    }
    Ok(objects)
}
