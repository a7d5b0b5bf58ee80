//! The tables that join points: `spring`, `rod`, `joint`, `slider` and `seam`.

use super::builder::Builder;
use super::select::{POINTS, distinct, nearest, vectors};
use super::table::Table;
use super::value::Value;
use crate::{
    Element, Elements, Joint, Joints, Nodes, NonlinearSpring, NonlinearSprings, Point, Response,
    Result, Rod, Rods, Seam, Slider, Spring, Springs,
};

/// The keys of a spring, of the stitches of a seam, and of the two sides that are joined.
pub(super) const SPRING: &str = "stiffness rest_length damping cubic tension_only rubber";
pub(super) const STITCHES: &str = "stiffness closing";
const ENDS: &str = "from to nearest";

/// The most distances that are measured to pair points with their nearest.
const MOST_DISTANCES: usize = 1 << 30;

pub(super) struct Links {
    /// The metres in a unit of the lengths that are given.
    scale: f64,
    linear: Springs,
    nonlinear: NonlinearSprings,
    rods: Rods,
}

pub(super) fn spring(builder: &mut Builder, value: Value) -> Result<()> {
    link(builder, value.table(&[ENDS, SPRING])?, Links::spring)
}

pub(super) fn rod(builder: &mut Builder, value: Value) -> Result<()> {
    link(builder, value.table(&[ENDS, "length"])?, Links::rod)
}

pub(super) fn joint(builder: &mut Builder, value: Value) -> Result<()> {
    let pairs = pairs(builder, value.table(&[ENDS])?)?;
    builder.add(Joints::new(pairs.into_iter().map(|[a, b]| Joint::new(a, b)))).map(drop)
}

pub(super) fn slider(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[POINTS, "rail"])?;
    let (points, rail) = (distinct(builder.points(table)?), table.need::<Value>("rail")?);
    let ends: [Point; 2] = side(builder, rail)?.try_into().map_err(|ends: Vec<_>| {
        rail.error(format!("a rail needs 2 points, and not {}", ends.len()))
    })?;
    builder.add(Slider::on_each(points, ends)).map(drop)
}

pub(super) fn seam(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[ENDS, STITCHES])?;
    let pairs = pairs(builder, table)?;
    builder.stitch(table, pairs)
}

fn link(
    builder: &mut Builder,
    table: Table,
    push: fn(&mut Links, Table, [Point; 2], &Nodes) -> Result<()>,
) -> Result<()> {
    builder.refuse_in_statics(table, "damping")?;
    let mut links = Links::new(1.0);
    for ends in pairs(builder, table)? {
        push(&mut links, table, ends, &builder.sim().state.nodes)?;
    }
    links.add_to(builder, "")
}

/// Each point of one side with its own of the other, with the nearest, or with the only one.
fn pairs(builder: &mut Builder, table: Table) -> Result<Vec<[Point; 2]>> {
    let (from, to) = (side(builder, table.need("from")?)?, side(builder, table.need("to")?)?);
    let position = |point: Point| builder.scene.sim.state.nodes.position(point).unwrap_or_default();
    let pairs =
        match (from.len(), to.len()) {
            (a, b) if table.or("nearest", false)? => {
                if a.saturating_mul(b) > MOST_DISTANCES {
                    return Err(table.0.error(format!(
                        "{a} and {b} points are too many to pair by distance; select fewer"
                    )));
                }
                from.iter()
                    .filter_map(|&own| {
                        Some([own, nearest(to.iter().copied(), position(own), position)?])
                    })
                    .collect()
            }
            (1, _) => to.iter().map(|&other| [from[0], other]).collect(),
            (_, 1) => from.iter().map(|&own| [own, to[0]]).collect(),
            (a, b) if a == b => from.into_iter().zip(to).map(Into::into).collect(),
            (a, b) => return Err(table.0.error(format!(
                "\"from\" has {a} points and \"to\" has {b}; select as many, or add nearest = true"
            ))),
        };
    Ok(distinct(pairs))
}

/// Points of an object, or anchors in the world.
fn side(builder: &mut Builder, value: Value) -> Result<Vec<Point>> {
    if value.item.is_table() {
        return builder.points(value.table(&[POINTS])?);
    }
    vectors(value)?.into_iter().map(|at| Ok(builder.sim().state.nodes.add_anchor(at)?)).collect()
}

impl Builder<'_> {
    /// Sews `pairs` together. Those that were welded need no stitch.
    pub fn stitch(&mut self, table: Table, pairs: Vec<[Point; 2]>) -> Result<()> {
        let closing =
            table.or("closing", if self.scene.is_static() { [-1.0, 0.0] } else { [0.0, 1.0] })?;
        let apart = pairs.into_iter().filter(|[a, b]| a != b);
        let seam = Seam::between(
            &self.scene.sim.state.nodes,
            apart,
            table.or("stiffness", 1e4)?,
            closing,
        )?;
        self.add(seam).map(drop)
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

    pub fn spring(&mut self, table: Table, [a, b]: [Point; 2], nodes: &Nodes) -> Result<()> {
        let (rest_length, damping) =
            (self.length(table, "rest_length", nodes.distance(a, b)?)?, table.or("damping", 0.0)?);
        match response(table)? {
            Some(response) => {
                self.nonlinear.push(NonlinearSpring::new(a, b, response, rest_length));
                if damping != 0.0 {
                    self.linear.push(Spring::new(a, b, 0.0, rest_length).damped(damping));
                }
            }
            None => {
                _ = self
                    .linear
                    .push(Spring::new(a, b, table.need("stiffness")?, rest_length).damped(damping))
            }
        }
        Ok(())
    }

    pub fn rod(&mut self, table: Table, [a, b]: [Point; 2], nodes: &Nodes) -> Result<()> {
        self.rods.push(Rod::new(a, b, self.length(table, "length", nodes.distance(a, b)?)?));
        Ok(())
    }

    fn length(&self, table: Table, key: &str, present: f64) -> Result<f64> {
        Ok(table.get(key)?.map_or(present, |length: f64| self.scale * length))
    }

    /// Adds a term of each kind that there are any of, with a `prefix` to its name.
    pub fn add_to(self, builder: &mut Builder, prefix: &str) -> Result<()> {
        builder.add_any(self.linear, format!("{prefix}spring"))?;
        builder.add_any(self.nonlinear, format!("{prefix}nonlinear spring"))?;
        builder.add_any(self.rods, format!("{prefix}rod"))
    }
}

/// That of a spring which is not linear.
fn response(table: Table) -> Result<Option<Response>> {
    Ok(match table.either("cubic tension_only rubber")? {
        Some(cubic) if cubic.key == "cubic" => {
            Some(Response::Cubic { linear: table.need("stiffness")?, cubic: cubic.read()? })
        }
        Some(rubber) if rubber.key == "rubber" => {
            table.refuse("stiffness", "does not go with rubber")?;
            let rubber = rubber.table(&["c1 c2 area"])?;
            Some(Response::Rubber {
                c1: rubber.need("c1")?,
                c2: rubber.or("c2", 0.0)?,
                area: rubber.need("area")?,
            })
        }
        Some(slack) if slack.read()? => {
            Some(Response::TensionOnly { stiffness: table.need("stiffness")? })
        }
        _ => None,
    })
}
