//! What a run is differentiated by, and how each such thing is moved.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use tautcloth_simulation::internal::{Internals, errors};
use tautcloth_simulation::{
    Element, Elements, Handle, Parameter, Plates, Point, Result, Simulation, Spring, Springs, Term,
    Vec3,
};

use super::keys::Keys;
use crate::{Scene, SceneObject};

/// A number or an array by which a run is differentiated. A path converts to one.
///
/// | Path | Numbers |
/// |---|---|
/// | `cloth.sheet.material.bending`, `contact.friction` | Any of [`Simulation::parameters`] |
/// | `wind.velocity`, `pin.0.stiffness`, `fix.motion.keys.*.1` | Any number or list in the scene's file; `*` takes each item of a list |
/// | `cloth.sheet.positions`, `cloth.sheet.velocities` | The start of each vertex of a cloth, paper or network |
/// | `cloth.sheet.material.bending.*`, `cloth.sheet.masses.*` | A parameter of a cloth, or the mass, at each vertex |
/// | `network.chain.springs.*.stiffness` | The `stiffness`, `rest_length` or `damping` of each spring |
#[derive(Clone)]
pub struct Variable {
    name: String,
    /// It is a path, unless it has this.
    own: Option<Resolver>,
}

type Resolver = Arc<dyn for<'a> Fn(&'a Scene) -> Result<Resolved<'a>> + Send + Sync>;

/// A variable of one scene.
pub(super) struct Resolved<'a> {
    pub name: String,
    pub shape: Vec<usize>,
    /// Together they move each of its numbers once, in order.
    pub directions: Vec<Direction<'a>>,
    pub method: Method<'a>,
    /// The scene as its file gives it, if the directions start from that.
    pub rebuilt: Option<Rc<Scene>>,
}

/// A line through the space of scenes.
pub(super) struct Direction<'a> {
    /// How far each of its numbers moves in a step of 1.
    pub scales: Vec<f64>,
    /// The scene after a step.
    pub moved: Box<dyn Fn(f64) -> Result<Scene> + 'a>,
}

/// How the derivative by each number of a direction is found.
pub(super) enum Method<'a> {
    /// It has only one.
    Whole,
    /// Each acts through elements of its own among these `terms`, whose shares `gather` adds up.
    ByElement { terms: Vec<usize>, gather: Box<Gather<'a, f64>> },
    /// The adjoint has it, by node.
    State { is_velocity: bool, gather: Box<Gather<'a, Vec3>> },
}

type Gather<'a, T> = dyn Fn(&[T]) -> Vec<f64> + 'a;

impl Variable {
    /// A number of your own with this `value`, which `set` gives to a simulation.
    pub fn new(
        name: &str,
        value: f64,
        set: impl Fn(&mut Simulation, f64) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let set = Arc::new(set);
        Self::own(name, move |scene| {
            let set = Arc::clone(&set);
            Ok(Resolved::number(scene, value, scale(value, 0.0), move |sim, value| set(sim, value)))
        })
    }

    /// A `field` of each element of a term, such as `|spring| &mut spring.stiffness`. All of them cost as much as one.
    pub fn by_element<E: Element<Kind> + Clone, Kind: 'static>(
        name: &str,
        term: Handle<Elements<E, Kind>>,
        field: fn(&mut E) -> &mut f64,
    ) -> Self {
        Self::own(name, move |scene| Resolved::by_element(scene, term, field))
    }

    fn own(
        name: &str,
        resolve: impl for<'a> Fn(&'a Scene) -> Result<Resolved<'a>> + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), own: Some(Arc::new(resolve)) }
    }

    /// Its path or its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn resolve_all<'a>(all: &[Self], scene: &'a Scene) -> Result<Vec<Resolved<'a>>> {
        let mut keys = None;
        let resolve = |Self { name, own }: &Self| {
            let resolved = match own
                .as_ref()
                .map_or_else(|| in_simulation(scene, name), |own| own(scene).map(Some))?
            {
                Some(resolved) => resolved,
                None => Keys::of(scene, name, &mut keys)?.resolve(name)?,
            };
            Ok(Resolved { name: name.clone(), ..resolved })
        };
        all.iter().map(resolve).collect()
    }
}

impl<T: AsRef<str> + ?Sized> From<&T> for Variable {
    fn from(path: &T) -> Self {
        Self { name: path.as_ref().into(), own: None }
    }
}

impl From<String> for Variable {
    fn from(name: String) -> Self {
        Self { name, own: None }
    }
}

impl std::fmt::Debug for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Variable").field(&self.name).finish()
    }
}

/// The scale of a `value`, which is at `least` that of others like it. A zero among zeros has the scale of its SI unit.
pub(super) fn scale(value: f64, least: f64) -> f64 {
    Some(value.abs().max(least)).filter(|&size| size > 0.0).unwrap_or(1.0)
}

/// The variable at a `path`, if a running simulation has it.
fn in_simulation<'a>(scene: &'a Scene, path: &str) -> Result<Option<Resolved<'a>>> {
    let fixed = ["time.", "solver.", "view."].iter().any(|table| path.starts_with(table));
    if fixed
        || ["restitution", "creep"]
            .iter()
            .any(|key| path.starts_with("contact.") && path.contains(key))
    {
        return Err(errors::not_differentiable(format!(
            "by {path:?}, which the gradient holds fixed; choose another parameter"
        )));
    }
    let number = |path: &str| {
        scene
            .sim
            .parameters()
            .into_iter()
            .find(|it| it.path == path)
            .map(|it| Resolved::parameter(scene, it))
    };
    let within = |object: &'a SceneObject| {
        let (kind, rest) = path.split_once('.')?;
        let key = rest.strip_prefix(object.name())?.strip_prefix('.')?;
        (["cloth", "paper", "network"].contains(&kind) && !object.nodes().is_empty())
            .then_some((object, key))
    };
    let Some((object, key)) = scene.objects.iter().filter_map(within).min_by_key(|it| it.1.len())
    else {
        return Ok(number(path));
    };
    let springs =
        |name: String| scene.sim.terms::<Springs>().find(|it| it.1.name() == name).map(|it| it.0);
    let is_linear =
        !scene.sim.term_names().contains(&format!("{} nonlinear spring", object.name()));
    let by_spring = |field: fn(&mut Spring) -> &mut f64| {
        let term = springs(format!("{} spring", object.name())).filter(|_| is_linear);
        term.map(|term| Resolved::by_element(scene, term, field)).transpose()
    };
    Ok(match key {
        "positions" | "velocities" => Some(Resolved::state(scene, object, key == "velocities")),
        "masses.*" => Some(Resolved::masses(scene, object)),
        "springs.*.stiffness" => by_spring(|spring| &mut spring.stiffness)?,
        "springs.*.rest_length" => by_spring(|spring| &mut spring.rest_length)?,
        "springs.*.damping" => by_spring(|spring| &mut spring.damping)?,
        _ => path
            .strip_suffix(".*")
            .map_or_else(|| number(path), |path| Some(number(path)?.by_vertex(scene, object))),
    })
}

impl<'a> Direction<'a> {
    /// The line on which `change` moves the simulation of a `scene` by a step.
    fn new(
        scene: &'a Scene,
        scales: Vec<f64>,
        change: impl Fn(&mut Simulation, f64) -> Result<()> + 'a,
    ) -> Self {
        let moved = move |step| {
            let mut scene = scene.clone();
            change(&mut scene.sim, step).map(|()| scene)
        };
        Self { scales, moved: Box::new(moved) }
    }

    /// The scenes a `step` before and after the present one, and how far apart they are. At the end of its range, such as a
    /// damping of zero, one of them is the present one.
    pub fn ends(&self, step: f64) -> Result<([Scene; 2], f64)> {
        Ok(match [-step, step].map(&self.moved) {
            [Ok(below), Ok(above)] => ([below, above], 2.0 * step),
            [Err(_), above] => ([(self.moved)(0.0)?, above?], step),
            [Ok(below), Err(_)] => ([below, (self.moved)(0.0)?], step),
        })
    }
}

impl<'a> Resolved<'a> {
    pub fn new(shape: Vec<usize>, directions: Vec<Direction<'a>>, method: Method<'a>) -> Self {
        Self { name: String::new(), shape, directions, method, rebuilt: None }
    }

    fn number(
        scene: &'a Scene,
        value: f64,
        scale: f64,
        set: impl Fn(&mut Simulation, f64) -> Result<()> + 'a,
    ) -> Self {
        let direction =
            Direction::new(scene, vec![scale], move |sim, step| set(sim, value + step * scale));
        Self::new(Vec::new(), vec![direction], Method::Whole)
    }

    fn parameter(scene: &'a Scene, Parameter { path, value, unit, .. }: Parameter) -> Self {
        // A parameter may be as near to zero as it likes. These are slight values in each unit.
        let least = match unit {
            "m/s²" | "1/s" => 1.0,
            "" => 0.1,
            "s" => 1e-3,
            "N/m" => 1e-3,
            _ => 1e-9,
        };
        Self::number(scene, value, scale(value, least), move |sim, value| {
            sim.set_parameter(&path, value)
        })
    }

    fn by_element<E: Element<Kind> + Clone, Kind: 'static>(
        scene: &'a Scene,
        handle: Handle<Elements<E, Kind>>,
        field: fn(&mut E) -> &mut f64,
    ) -> Result<Self> {
        let mut term = scene.sim.term(handle)?.clone();
        let values = Vec::from_iter(term.iter_mut().map(|element| *field(element)));
        let mean = values.iter().map(|value| value.abs() / values.len() as f64).sum::<f64>();
        let scales = Vec::from_iter(values.iter().map(|&value| scale(value, 1e-3 * mean)));
        let terms = vec![scene.sim.clone().replace(handle, term.clone())?];
        let direction = Direction::new(scene, scales.clone(), move |sim, step| {
            let mut term = term.clone();
            term.iter_mut()
                .zip(&scales)
                .for_each(|(element, scale)| *field(element) += step * scale);
            sim.replace(handle, term).map(drop)
        });
        Ok(Self::new(
            vec![values.len()],
            vec![direction],
            Method::ByElement { terms, gather: Box::new(<[f64]>::to_vec) },
        ))
    }

    fn masses(scene: &'a Scene, object: &'a SceneObject) -> Self {
        let masses = scene.sim.nodes().masses();
        let scales = Vec::from_iter(object.nodes().iter().map(|&node| scale(masses[node], 0.0)));
        let direction = Direction::new(scene, scales, move |sim, step| {
            let set = |&node: &usize| {
                sim.nodes_mut().set_mass(node, masses[node] + step * scale(masses[node], 0.0))
            };
            Ok(object.nodes().iter().try_for_each(set)?)
        });
        Self::new(Vec::new(), vec![direction], Method::Whole).by_vertex(scene, object)
    }

    /// The same direction, with the share of each element spread evenly over its corners among the vertices of an `object`.
    fn by_vertex(mut self, scene: &'a Scene, object: &'a SceneObject) -> Self {
        let (model, count) = (scene.sim.model(), object.nodes().len());
        self.directions.iter_mut().for_each(|it| it.scales.resize(count, it.scales[0]));
        let gather = move |shares: &[f64]| {
            let nodes = scene.sim.nodes();
            let elements = model.terms().flat_map(|(_, term)| {
                (0..term.element_count(nodes)).map(move |e| corners(term, e))
            });
            let mut on_nodes = vec![0.0; nodes.len()];
            for (corners, share) in
                elements.chain((0..nodes.len()).map(|node| vec![node])).zip(shares)
            {
                corners.iter().for_each(|&node| on_nodes[node] += share / corners.len() as f64);
            }
            object
                .nodes()
                .iter()
                .zip(weld_shares(object))
                .map(|(&node, share)| share * on_nodes[node])
                .collect()
        };
        let terms = (0..=model.terms().count()).collect();
        Self::new(
            vec![count],
            self.directions,
            Method::ByElement { terms, gather: Box::new(gather) },
        )
    }

    /// Its one direction is seeded, and serves only to check the derivatives.
    fn state(scene: &'a Scene, object: &'a SceneObject, is_velocity: bool) -> Self {
        let (nodes, attached) = (scene.sim.nodes(), scene.sim.attached_velocities());
        let counts = move |node: usize, axis: usize| match is_velocity {
            true => nodes.free_axes()[node][axis],
            false => !(scene.holds.is_keyed(node, axis) || attached.contains_key(&node.into())),
        };
        let (mut random, mut changes) =
            (fastrand::Rng::with_seed(0), [(); 2].map(|()| vec![Vec3::zeros(); nodes.len()]));
        let coordinates = || {
            object
                .nodes()
                .iter()
                .flat_map(|&node| (0..nodes.dimension()).map(move |axis| (node, axis)))
        };
        let size =
            1e-2 * scale(tautcloth_core::extent(object.start.positions().iter().copied()), 0.0);
        for (node, axis) in coordinates().filter(|&(node, axis)| counts(node, axis)) {
            changes[usize::from(is_velocity)][node][axis] = size * (random.f64() - 0.5);
        }
        let scales = Vec::from_iter(
            coordinates().map(|(node, axis)| changes[usize::from(is_velocity)][node][axis]),
        );
        let direction = Direction::new(scene, scales, move |sim, step| {
            let [ways, kicks] =
                changes.each_ref().map(|it| Vec::from_iter(it.iter().map(|change| step * change)));
            sim.shift([&ways, &kicks]);
            Ok(())
        });
        let gather = move |by_node: &[Vec3]| {
            let (vertices, counts) = (object.nodes().iter().zip(weld_shares(object)), &counts);
            let row = |(&node, share): (&usize, f64)| {
                (0..nodes.dimension()).map(move |axis| {
                    if counts(node, axis) { share * by_node[node][axis] } else { 0.0 }
                })
            };
            vertices.flat_map(row).collect()
        };
        let shape = vec![object.nodes().len(), nodes.dimension()];
        Self::new(shape, vec![direction], Method::State { is_velocity, gather: Box::new(gather) })
    }
}

/// The nodes that an `element` belongs to. A triangle of a plate reads those of its neighbours too.
fn corners(term: &dyn Term, element: usize) -> Vec<usize> {
    let plates = (term as &dyn std::any::Any).downcast_ref::<Plates>();
    let points =
        plates.map_or_else(|| term.points_of(element), |plates| plates.triangle(element).into());
    points
        .into_iter()
        .filter_map(|point| if let Point::Node(node) = point { Some(node) } else { None })
        .collect()
}

/// The share that each vertex of an `object` has in its node. Welded vertices have one together.
fn weld_shares(object: &SceneObject) -> impl Iterator<Item = f64> {
    let mut counts = HashMap::<usize, f64>::new();
    object.nodes().iter().for_each(|&node| *counts.entry(node).or_default() += 1.0);
    object.nodes().iter().map(move |node| counts[node].recip())
}
