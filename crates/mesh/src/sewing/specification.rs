//! GarmentCode's specification files, read as its own mesher reads them.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use nalgebra::{Isometry3, Translation3, UnitQuaternion};
use serde::Deserialize;
use serde_json::Value;

use super::{Curve, Edge, Panel, Seam, SewingPattern, Vec2};
use crate::files::json;
use crate::files::text::quote;
use crate::{Error, Vec3};

/// The most edges of all panels together.
const MAX_EDGES: usize = 10_000;

/// The farthest that a point may be from the origin, in m.
const FARTHEST: f64 = 1e6;

/// Panels, edges and stitches are read one by one, so that an error can name them.
#[derive(Deserialize)]
struct File {
    pattern: Pattern,
    #[serde(default)]
    properties: Properties,
}

#[derive(Deserialize)]
struct Pattern {
    panels: BTreeMap<String, Value>,
    #[serde(default)]
    stitches: Vec<Value>,
    panel_order: Option<Vec<Option<String>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Properties {
    curvature_coords: Coordinates,
    units_in_meter: Option<f64>,
    normalize_panel_translation: bool,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Coordinates {
    /// Along the chord of the edge and to its left, in lengths of that.
    #[default]
    Relative,
    Absolute,
}

#[derive(Deserialize)]
struct FilePanel {
    vertices: Vec<[f64; 2]>,
    edges: Vec<Value>,
    translation: [f64; 3],
    /// About x, y and z in turn, in degrees.
    rotation: [f64; 3],
    label: Option<String>,
}

#[derive(Deserialize)]
struct FileEdge {
    endpoints: [usize; 2],
    curvature: Option<Value>,
    label: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "params", rename_all = "lowercase")]
enum Curvature {
    Quadratic([[f64; 2]; 1]),
    Cubic([[f64; 2]; 2]),
    /// The radius, whether it is the larger arc, and whether it bulges to the right of its chord.
    Circle(f64, Flag, Flag),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a flag of an arc must be 0, 1, true or false")]
enum Flag {
    Boolean(bool),
    Number(f64),
}

#[derive(Deserialize)]
struct Side {
    panel: String,
    edge: usize,
}

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<SewingPattern, Error> {
    let File { pattern, properties } = json(bytes, path, "a GarmentCode specification")?;
    let file = path.display().to_string();
    let panels = panels(&pattern, &properties).map_err(|problem| Error::invalid(&file, problem))?;
    let seams =
        seams(&pattern.stitches, &panels).map_err(|problem| Error::invalid(&file, problem))?;
    Ok(SewingPattern { file, panels, seams })
}

fn parse<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| format!("{:.200}; correct it", error.to_string()))
}

fn panels(pattern: &Pattern, properties: &Properties) -> Result<Vec<Panel>, String> {
    let edges = pattern.panels.values().map(|it| it["edges"].as_array().map_or(1, Vec::len).max(1));
    match (edges.sum(), properties.units_in_meter) {
        (0, _) => return Err("it has no panels; export a pattern that has some".into()),
        (count, _) if count > MAX_EDGES => {
            return Err(format!(
                "its {count} edges are more than the limit of {MAX_EDGES}; use fewer"
            ));
        }
        (_, Some(units @ ..=0.0)) => {
            return Err(format!("units_in_meter is {units}, but must be more than zero"));
        }
        _ => {}
    }
    let (ordered, mut seen) = (pattern.panel_order.iter().flatten().flatten(), HashSet::new());
    let names = ordered.chain(pattern.panels.keys()).filter(|name| seen.insert(*name));
    let known = names.filter_map(|name| pattern.panels.get_key_value(name));
    known
        .map(|(name, value)| {
            panel(name, value, properties).map_err(|it| format!("panel {}: {it}", quote(name)))
        })
        .collect()
}

fn panel(name: &str, value: &Value, properties: &Properties) -> Result<Panel, String> {
    let FilePanel { vertices, edges, translation, rotation, label } = parse(value)?;
    let unit = properties.units_in_meter.unwrap_or(100.0).recip();
    let vertices = Vec::from_iter(vertices.into_iter().map(|at| unit * Vec2::from(at)));
    let mut previous = None;
    let mut edge = |value: &Value| {
        let FileEdge { endpoints: [from, to], curvature, label } = parse(value)?;
        let (count, start) = (vertices.len(), previous.replace(to).unwrap_or(from));
        if let Some(vertex) = [from, to].into_iter().find(|&vertex| vertex >= count) {
            return Err(format!("vertex {vertex} does not exist; the {count} count from 0"));
        } else if vertices[start] != vertices[from] {
            return Err(format!(
                "it starts at vertex {from}, and the last edge ends at {start}; list the edges in a loop"
            ));
        }
        let curve = curve([vertices[from], vertices[to]], curvature, unit, properties)?;
        (curve.length() + curve.at(0.0).norm() < FARTHEST)
            .then_some(Edge { curve, label: label.unwrap_or_default() })
            .ok_or(format!(
                "it reaches past the limit of {FARTHEST} m; check its numbers and units_in_meter"
            ))
    };
    let edges =
        edges.iter().enumerate().map(|(at, it)| edge(it).map_err(|it| format!("edge {at}: {it}")));
    let edges: Vec<Edge> = edges.collect::<Result<_, _>>()?;
    let [first, .., last] = &edges[..] else {
        return Err(format!("it has {} edges; give it a loop of them", edges.len()));
    };
    if (last.curve.at(1.0) - first.curve.at(0.0)).norm() > 1e-9 * (1.0 + first.curve.at(0.0).norm())
    {
        return Err(format!(
            "edge {}: it does not end where edge 0 starts; close the loop",
            edges.len() - 1
        ));
    }

    // A panel that asks for it is turned about the mean of its vertices.
    let mean = vertices.iter().sum::<Vec2>().push(0.0) / vertices.len() as f64;
    let pivot = if properties.normalize_panel_translation { mean } else { Vec3::zeros() };
    let [x, y, z] = rotation.map(f64::to_radians);
    let shift = Translation3::from(unit * Vec3::from(translation) + pivot);
    let placement = Isometry3::from_parts(shift, UnitQuaternion::from_euler_angles(x, y, z))
        * Translation3::from(-pivot);
    Ok(Panel { name: name.into(), label: label.unwrap_or_default(), placement, edges })
}

fn curve(
    ends @ [from, to]: [Vec2; 2],
    curvature: Option<Value>,
    unit: f64,
    properties: &Properties,
) -> Result<Curve, String> {
    let (chord, is_set) =
        (to - from, |flag| !matches!(flag, Flag::Boolean(false) | Flag::Number(0.0)));
    let control = |[x, y]: [f64; 2]| match properties.curvature_coords {
        Coordinates::Relative => from + x * chord + y * Vec2::new(-chord.y, chord.x),
        Coordinates::Absolute => unit * Vec2::new(x, y),
    };
    let curvature = match &curvature {
        None => return Ok(Curve::bezier(&ends)),
        // Early files give the one control point of a quadratic curve alone.
        Some(point) if point.is_array() => Curvature::Quadratic([parse(point)?]),
        Some(table) => parse(table)?,
    };
    Ok(match curvature {
        Curvature::Quadratic([only]) => Curve::bezier(&[from, control(only), to]),
        Curvature::Cubic([first, second]) => {
            Curve::bezier(&[from, control(first), control(second), to])
        }
        Curvature::Circle(radius @ ..=0.0, ..) => {
            return Err(format!("its radius is {radius}, but must be more than zero"));
        }
        Curvature::Circle(radius, large, right) => {
            Curve::arc(ends, unit * radius, is_set(large), is_set(right))
        }
    })
}

fn seams(stitches: &[Value], panels: &[Panel]) -> Result<Vec<Seam>, String> {
    let mut sewn = HashSet::new();
    let mut side = |value: &Value| {
        let Side { panel: name, edge } = parse(value)?;
        let panel = (panels.iter().position(|it| it.name == name))
            .ok_or_else(|| format!("there is no panel {}; correct the name", quote(&name)))?;
        let (name, count) = (quote(&name), panels[panel].edges.len());
        match edge < count {
            false => Err(format!("panel {name} has no edge {edge}; its {count} count from 0")),
            true if sewn.insert([panel, edge]) => Ok([panel, edge]),
            true => Err(format!("edge {edge} of panel {name} is sewn twice; keep one stitch")),
        }
    };
    let mut seam = |stitch: &Value| match stitch.as_array().map(Vec::as_slice) {
        Some([one, other, flags @ ..]) if flags.iter().all(|flag| flag == "right_wrong") => {
            Ok(Seam { sides: [side(one)?, side(other)?], is_parallel: !flags.is_empty() })
        }
        _ => Err("it must list two sides, and after them at most \"right_wrong\"".to_string()),
    };
    stitches
        .iter()
        .enumerate()
        .map(|(at, it)| seam(it).map_err(|it| format!("stitch {at}: {it}")))
        .collect()
}
