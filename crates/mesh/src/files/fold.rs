//! FOLD files, of versions 1.0 to 1.2: what one frame says, before anything is derived from it.

use std::f64::consts::PI;
use std::path::Path;

use serde_json::{Map, Value};

use super::text::quote;
use super::{json, read_all};
use crate::{Assignment, Error, Vec3};

const MAX_BYTES: u64 = 1 << 28;

#[derive(Default)]
pub(crate) struct Frame {
    /// In m, if the file has a unit.
    pub positions: Vec<Vec3>,
    /// That unit, in m.
    pub unit: Option<f64>,
    /// The name of a unit that is not known.
    pub unknown_unit: Option<String>,
    pub edges: Vec<[usize; 2]>,
    /// In step with the edges. The angles are in rad.
    pub assignments: Vec<Option<Assignment>>,
    pub angles: Vec<Option<f64>>,
    pub faces: Option<Vec<Vec<usize>>>,
}

pub(crate) fn load(path: &Path) -> Result<Vec<u8>, Error> {
    read_all(path, MAX_BYTES)
}

/// The frame of this `number`, or else the first that has coordinates.
pub(crate) fn read(bytes: &[u8], number: Option<usize>, path: &Path) -> Result<Frame, Error> {
    let root: Value = json(bytes, path, "FOLD")?;
    let frame = Lineage::of(&root, number).and_then(|lineage| lineage.frame());
    frame.map_err(|problem| Error::invalid(path.display(), problem))
}

/// A frame, and then each that it inherits from.
struct Lineage<'a>(Vec<&'a Map<String, Value>>);

impl<'a> Lineage<'a> {
    fn of(root: &'a Value, number: Option<usize>) -> Result<Self, String> {
        let all = [root].into_iter().chain(root["file_frames"].as_array().into_iter().flatten());
        let frames: Vec<_> = all
            .map(Value::as_object)
            .collect::<Option<_>>()
            .ok_or("a frame is not a JSON object; is this FOLD?")?;
        let first = frames.iter().position(|frame| frame.contains_key("vertices_coords"));
        let (mut number, mut lineage) = (number.or(first).unwrap_or(0), Vec::new());
        for _ in 0..=frames.len() {
            let frame = *frames.get(number).ok_or(format!(
                "frame {number} does not exist; the {} count from 0",
                frames.len()
            ))?;
            lineage.push(frame);
            let parent = frame.get("frame_parent").filter(|it| !it.is_null());
            if frame.get("frame_inherit") != Some(&Value::Bool(true))
                || (number == 0 && parent.is_none())
            {
                return Ok(Self(lineage));
            }
            number = parent
                .map_or(Ok(0), index)
                .map_err(|problem| format!("frame_parent: {problem}"))?;
        }
        Err(format!("frame {number} inherits from itself; correct its frame_parent"))
    }

    fn get(&self, key: &str) -> Option<&'a Value> {
        self.0.iter().find_map(|frame| frame.get(key)).filter(|value| !value.is_null())
    }

    /// Each item of an array, if the frame has it.
    fn list<T>(
        &self,
        key: &str,
        item: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<Option<Vec<T>>, String> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let items = value.as_array().ok_or(format!("{key} must be an array"))?.iter().enumerate();
        let items = items
            .map(|(at, value)| item(value).map_err(|problem| format!("{key}[{at}]: {problem}")));
        items.collect::<Result<_, _>>().map(Some)
    }

    /// The same for one that has an item, or `null`, for each of `count` edges.
    fn per_edge<T>(
        &self,
        key: &str,
        count: usize,
        item: fn(&Value) -> Result<T, String>,
    ) -> Result<Vec<Option<T>>, String> {
        let items = self.list(key, |value| (!value.is_null()).then(|| item(value)).transpose())?;
        match items.filter(|items| !items.is_empty()) {
            None => Ok((0..count).map(|_| None).collect()),
            Some(items) if items.len() == count => Ok(items),
            Some(items) => {
                Err(format!("{key} has {} items; give one for each of {count} edges", items.len()))
            }
        }
    }

    fn frame(&self) -> Result<Frame, String> {
        let name =
            self.get("frame_unit").and_then(Value::as_str).unwrap_or("").trim().to_lowercase();
        let unit = metres_in(&name);
        let metres = unit.unwrap_or(1.0);
        let positions = self.list("vertices_coords", |value| match *each(value, number)? {
            [x, y] => Ok(metres * Vec3::new(x, y, 0.0)),
            [x, y, z] => Ok(metres * Vec3::new(x, y, z)),
            ref other => {
                Err(format!("it has {} numbers; give 2 or 3, with decimal points", other.len()))
            }
        })?;
        let positions = positions
            .filter(|it| !it.is_empty())
            .ok_or("there are no vertices_coords; is this FOLD?")?;
        let vertex = |value: &Value| match index(value)? {
            vertex if vertex < positions.len() => Ok(vertex),
            vertex => {
                Err(format!("vertex {vertex} does not exist; the {} count from 0", positions.len()))
            }
        };
        let edges = self.list("edges_vertices", |value| match *each(value, vertex)? {
            [a, b] if a != b => Ok([a, b]),
            ref other => Err(format!("it is {other:?}; give two different vertices")),
        })?;
        let edges = edges.unwrap_or_default();
        Ok(Frame {
            assignments: self.per_edge("edges_assignment", edges.len(), assignment)?,
            angles: self.angles(edges.len())?,
            faces: self
                .list("faces_vertices", |value| each(value, vertex))?
                .filter(|it| !it.is_empty()),
            edges,
            positions,
            unit,
            unknown_unit: (unit.is_none() && !["", "unit"].contains(&&*name)).then(|| quote(&name)),
        })
    }

    /// In rad. Origami Simulator wrote radians under the key of version 1.0 until 2020, so angles that all fit
    /// either unit are ambiguous there. Under the later key, only π itself gives radians away.
    fn angles(&self, count: usize) -> Result<Vec<Option<f64>>, String> {
        let is_old = self.get("edges_foldAngle").is_none();
        let key = if is_old { "edges_foldAngles" } else { "edges_foldAngle" };
        let angles = self.per_edge(key, count, angle)?;
        let largest = angles.iter().flatten().fold(0.0, |most, it| it.abs().max(most)).to_degrees();
        if (largest - PI).abs() < 0.002 || (is_old && largest > 0.0 && largest < PI) {
            let or_else =
                if is_old { ", or if they are degrees, name the key edges_foldAngle" } else { "" };
            return Err(format!(
                "{key} are at most {largest:.4}, so they seem to be radians, as Origami Simulator wrote them \
                 until 2020; FOLD needs degrees, so multiply them by 57.29578{or_else}"
            ));
        }
        Ok(angles)
    }
}

/// The length in m of the unit of this lower-case `name`.
fn metres_in(name: &str) -> Option<f64> {
    Some(match name.trim_end_matches('s').replace("meter", "metre").as_str() {
        "m" | "metre" => 1.0,
        "cm" | "centimetre" => 1e-2,
        "mm" | "millimetre" => 1e-3,
        "um" | "µm" | "μm" | "micrometre" | "micron" => 1e-6,
        "nm" | "nanometre" => 1e-9,
        "in" | "inch" | "inche" => 0.0254,
        "ft" | "foot" | "feet" => 0.3048,
        "pt" | "point" => 0.0254 / 72.0,
        _ => return None,
    })
}

fn each<T>(value: &Value, item: impl Fn(&Value) -> Result<T, String>) -> Result<Vec<T>, String> {
    value.as_array().ok_or_else(|| unexpected(value, "an array"))?.iter().map(item).collect()
}

fn number(value: &Value) -> Result<f64, String> {
    value.as_f64().ok_or_else(|| unexpected(value, "a number, with a decimal point and no quotes"))
}

fn index(value: &Value) -> Result<usize, String> {
    let whole = value.as_f64().filter(|it| *it >= 0.0 && it.fract() == 0.0);
    whole.map(|it| it as usize).ok_or_else(|| unexpected(value, "a whole number from 0"))
}

fn angle(value: &Value) -> Result<f64, String> {
    let degrees = Some(number(value)?).filter(|degrees| degrees.abs() <= 180.0 + 1e-6);
    degrees.map(f64::to_radians).ok_or_else(|| unexpected(value, "from -180 to 180 degrees"))
}

fn assignment(value: &Value) -> Result<Assignment, String> {
    Ok(match &*value.as_str().unwrap_or("").to_ascii_uppercase() {
        "B" => Assignment::Border,
        "M" => Assignment::Mountain,
        "V" => Assignment::Valley,
        "F" => Assignment::Flat,
        "U" => Assignment::Unassigned,
        "C" => Assignment::Cut,
        "J" => Assignment::Join,
        _ => return Err(unexpected(value, "one of B, M, V, F, U, C and J")),
    })
}

fn unexpected(value: &Value, wanted: &str) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
    format!("it is {}, but must be {wanted}", quote(&text))
}
