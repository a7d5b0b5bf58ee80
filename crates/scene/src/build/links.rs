//! The tables that join points: `spring`, `rod`, `joint`, `slider` and `seam`.

use tautcloth_simulation::{
    Element, Elements, Joint, Joints, Nodes, NonlinearSpring, NonlinearSprings, Point, Response,
    Result, Rod, Rods, Seam, Slider, Spring, Springs,
};

use super::Builder;
use super::select::{distinct, nearest, vectors};
use crate::description::{self, Side, SpringKeys};
use crate::document::Place;

/// The most distances that are measured to pair points with their nearest.
const MOST_DISTANCES: usize = 1 << 30;

/// Springs and rods, on their way to becoming one term of each kind.
pub(super) struct Links {
    /// The metres in a unit of the lengths that are given.
    scale: f64,
    linear: Springs,
    nonlinear: NonlinearSprings,
    rods: Rods,
}

pub(super) fn spring(builder: &mut Builder, table: &description::Spring, at: Place) -> Result<()> {
    builder.refuse_in_statics(at, &["damping"])?;
    let (mut links, keys) = (Links::new(1.0), table.spring_keys());
    for ends in pairs(builder, &table.sides(), at)? {
        links.spring(&keys, at, ends, builder.nodes())?;
    }
    links.add_to(builder, "")
}

pub(super) fn rod(builder: &mut Builder, table: &description::Rod, at: Place) -> Result<()> {
    let mut links = Links::new(1.0);
    for ends in pairs(builder, &table.sides(), at)? {
        links.rod(table.length, ends, builder.nodes())?;
    }
    links.add_to(builder, "")
}

pub(super) fn joint(builder: &mut Builder, table: &description::Joint, at: Place) -> Result<()> {
    let pairs = pairs(builder, table, at)?;
    builder.add(Joints::new(pairs.into_iter().map(|[a, b]| Joint::new(a, b)))).map(drop)
}

pub(super) fn slider(builder: &mut Builder, table: &description::Slider, at: Place) -> Result<()> {
    let (points, rail) = (distinct(builder.points(&table.points(), at)?), at.key("rail"));
    let miscounted =
        |ends: Vec<_>| rail.error(format!("a rail needs 2 points, and not {}", ends.len()));
    let ends: [Point; 2] = side(builder, &table.rail, rail)?.try_into().map_err(miscounted)?;
    builder.add(Slider::on_each(points, ends)).map(drop)
}

pub(super) fn seam(builder: &mut Builder, table: &description::Seam, at: Place) -> Result<()> {
    let pairs = pairs(builder, &table.sides(), at)?;
    builder.stitch(pairs, table.stiffness, table.closing)
}

/// Each point of one side with its own of the other, with the nearest, or with the only one.
fn pairs(builder: &mut Builder, sides: &description::Joint, at: Place) -> Result<Vec<[Point; 2]>> {
    let (from, to) =
        (side(builder, &sides.from, at.key("from"))?, side(builder, &sides.to, at.key("to"))?);
    let position = |point: Point| builder.nodes().position(point).unwrap_or_default();
    let pairs = match (from.len(), to.len()) {
        (a, b) if sides.nearest == Some(true) => {
            if a.saturating_mul(b) > MOST_DISTANCES {
                return Err(at.error(format!(
                    "{a} and {b} points are too many to pair by distance; select fewer"
                )));
            }
            let pair = |&own| Some([own, nearest(to.iter().copied(), position(own), position)?]);
            from.iter().filter_map(pair).collect()
        }
        (1, _) => to.iter().map(|&other| [from[0], other]).collect(),
        (_, 1) => from.iter().map(|&own| [own, to[0]]).collect(),
        (a, b) if a == b => from.into_iter().zip(to).map(Into::into).collect(),
        (a, b) => {
            let remedy = "select as many, or add nearest = true";
            return Err(at.error(format!("\"from\" has {a} points and \"to\" has {b}; {remedy}")));
        }
    };
    Ok(distinct(pairs))
}

/// Points of an object, or anchors in the world.
fn side(builder: &mut Builder, side: &Side, at: Place) -> Result<Vec<Point>> {
    match side {
        Side::Points(points) => builder.ends(points, at),
        Side::World(places) => {
            let nodes = builder.sim().nodes_mut();
            vectors(places, at)?
                .into_iter()
                .map(|place| at.check(nodes.add_anchor(place)))
                .collect()
        }
    }
}

impl Builder<'_> {
    /// Sews `pairs` together. Those that were welded need no stitch.
    pub fn stitch(
        &mut self,
        pairs: Vec<[Point; 2]>,
        stiffness: Option<f64>,
        closing: Option<[f64; 2]>,
    ) -> Result<()> {
        let closing =
            closing.unwrap_or(if self.scene.is_static() { [-1.0, 0.0] } else { [0.0, 1.0] });
        let apart = pairs.into_iter().filter(|[a, b]| a != b);
        self.add(Seam::between(self.nodes(), apart, stiffness.unwrap_or(1e4), closing)?).map(drop)
    }

    fn add_any<E: Element<Kind>, Kind: 'static>(
        &mut self,
        term: Elements<E, Kind>,
        name: String,
    ) -> Result<()> {
        if term.is_empty() { Ok(()) } else { self.add(term.named(name)).map(drop) }
    }
}

impl Links {
    pub fn new(scale: f64) -> Self {
        Self {
            scale,
            linear: Springs::default(),
            nonlinear: NonlinearSprings::default(),
            rods: Rods::default(),
        }
    }

    pub fn spring(
        &mut self,
        keys: &SpringKeys,
        at: Place,
        [a, b]: [Point; 2],
        nodes: &Nodes,
    ) -> Result<()> {
        let rest_length =
            keys.rest_length.map_or(nodes.distance(a, b)?, |length| self.scale * length);
        let linear = |stiffness| {
            Spring::new(a, b, stiffness, rest_length).damped(keys.damping.unwrap_or(0.0))
        };
        if let Some(response) = response(keys, at)? {
            self.nonlinear.push(NonlinearSpring::new(a, b, response, rest_length));
            if keys.damping.is_some_and(|damping| damping != 0.0) {
                self.linear.push(linear(0.0));
            }
        } else {
            self.linear.push(linear(at.need("stiffness", keys.stiffness)?));
        }
        Ok(())
    }

    pub fn rod(&mut self, length: Option<f64>, [a, b]: [Point; 2], nodes: &Nodes) -> Result<()> {
        self.rods.push(Rod::new(
            a,
            b,
            length.map_or(nodes.distance(a, b)?, |length| self.scale * length),
        ));
        Ok(())
    }

    /// Adds a term of each kind that there are any of, with a `prefix` to its name.
    pub fn add_to(self, builder: &mut Builder, prefix: &str) -> Result<()> {
        builder.add_any(self.linear, format!("{prefix}spring"))?;
        builder.add_any(self.nonlinear, format!("{prefix}nonlinear spring"))?;
        builder.add_any(self.rods, format!("{prefix}rod"))
    }
}

/// The response of a spring that is not linear.
fn response(keys: &SpringKeys, at: Place) -> Result<Option<Response>> {
    at.at_most_one(&["cubic", "tension_only", "rubber"])?;
    let stiffness = || at.need("stiffness", keys.stiffness);
    Ok(if let Some(cubic) = keys.cubic {
        Some(Response::Cubic { linear: stiffness()?, cubic })
    } else if let Some(description::Rubber { c1, c2, area }) = keys.rubber {
        at.refuse(&["stiffness"], "does not go with rubber")?;
        Some(Response::Rubber { c1, c2: c2.unwrap_or(0.0), area })
    } else if keys.tension_only == Some(true) {
        Some(Response::TensionOnly { stiffness: stiffness()? })
    } else {
        None
    })
}
