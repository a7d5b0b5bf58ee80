//! Reads tracked points from a CSV file, with a row for each sighting.

use std::collections::hash_map::{Entry, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};
use tautcloth_simulation::internal::{errors, file_error};
use tautcloth_simulation::{Result, Vec3};

use super::observations::{
    MOST_SIGHTINGS, Observations, Sighting, Surface, checked_frame, checked_vertex, find_object,
};
use crate::Scene;

const MAX_BYTES: u64 = 1 << 29;

/// The header lies within so many line ends. What is above it is skipped.
const MOST_TITLES: usize = 64;

/// The number of each column that is read.
struct Columns {
    /// With the frames in one of its units.
    clock: (usize, f64),
    /// With whether it has the numbers of vertices, and not the names of markers.
    point: (usize, bool),
    object: Option<usize>,
    axes: [Option<usize>; 3],
    /// Whether a comma is a decimal point, as it may be where it parts no columns.
    has_decimal_commas: bool,
}

/// A row in which something was seen.
struct Row {
    line: u64,
    object: Option<String>,
    point: String,
    frame: f64,
    position: Vec3,
}

pub(super) fn load(path: &Path, scene: &Scene, name: Option<&str>) -> Result<Observations> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(file_error("read", path))?;
    let fault = |line: u64, problem: String| {
        errors::loss(format!("{}, line {line}: {problem}", path.display()))
    };
    if bytes.len() as u64 > MAX_BYTES {
        return Err(fault(
            1,
            format!("the file is longer than the limit of {MAX_BYTES} bytes; use fewer points"),
        ));
    }
    let (is_vertex, rows) = read(&encoding_rs::UTF_8.decode(&bytes).0, scene)
        .map_err(|(line, problem)| fault(line, problem))?;

    let (mut markers, mut surfaces, mut seen) =
        (HashMap::new(), HashMap::new(), Observations::default());
    let (first, later): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.frame == 0.0);
    for Row { line, object, point, frame, position } in first.into_iter().chain(later) {
        let (index, object) = find_object(scene, object.as_deref().or(name))
            .map_err(|error| fault(line, error.to_string()))?;
        let bound = if is_vertex {
            let vertex = point.parse().ok().filter(|it: &f64| *it >= 0.0 && it.fract() == 0.0);
            vertex
                .ok_or(format!("the vertex is {point:?}; give its number from 0"))
                .and_then(|it| checked_vertex(object, it as usize))
        } else if frame == 0.0 && position.iter().all(|it| !it.is_nan()) {
            if let Entry::Vacant(entry) = surfaces.entry(index) {
                entry.insert(Surface::of(object, scene)?);
            }
            let bound = surfaces[&index]
                .bind(position)
                .map_err(|problem| format!("marker {point:?} {problem}"));
            bound.inspect(|&bound| _ = markers.insert((index, point), bound))
        } else {
            let unbound = format!(
                "marker {point:?} has no whole position at the start, by which to find it on {:?}; add that row",
                object.name()
            );
            markers.get(&(index, point)).copied().ok_or(unbound)
        };
        let point = bound.map_err(|problem| fault(line, problem))?;
        // A marker is where it starts by definition.
        seen.sightings.extend((is_vertex || frame > 0.0).then_some(Sighting {
            object: index,
            point,
            frame,
            position,
        }));
    }
    Ok(seen)
}

/// The rows of a `text`, and whether their points are vertices. A fault has its line.
fn read(text: &str, scene: &Scene) -> Result<(bool, Vec<Row>), (u64, String)> {
    let is_header = |(line, delimiter): &(&str, u8)| {
        let cells = line.split(char::from(*delimiter)).map(|cell| cell.trim().trim_matches('"'));
        Columns::of(&cells.collect(), *delimiter, scene).is_ok()
    };
    let mut lines = text
        .split(['\r', '\n'])
        .take(MOST_TITLES)
        .flat_map(|line| b",;\t".map(|delimiter| (line, delimiter)));
    let header = lines.find(is_header);
    let delimiter = header.map_or(b',', |(_, delimiter)| delimiter);
    let mut reader = ReaderBuilder::new();
    reader
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .comment(Some(b'#'));
    let (mut columns, mut rows) = (None, Vec::new());
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record.map_err(|error| {
            (error.position().map_or(1, csv::Position::line), error.to_string())
        })?;
        let line = record.position().map_or(1, csv::Position::line);
        match &columns {
            _ if record.iter().all(str::is_empty) => {}
            None if header.is_some() && Columns::of(&record, delimiter, scene).is_err() => {}
            None => {
                columns = Some((
                    Columns::of(&record, delimiter, scene).map_err(|problem| (line, problem))?,
                    record.len(),
                ))
            }
            Some(_) if rows.len() == MOST_SIGHTINGS => {
                return Err((line, format!("there are over {MOST_SIGHTINGS} rows; use fewer")));
            }
            Some((_, count)) if record.iter().skip(*count).any(|cell| !cell.is_empty()) => {
                return Err((
                    line,
                    format!(
                        "the row has more cells than the {count} of the header; write decimals with a point"
                    ),
                ));
            }
            Some((columns, _)) => {
                rows.extend(columns.row(&record, line).map_err(|problem| (line, problem))?)
            }
        }
    }
    columns
        .map(|(columns, _)| (columns.point.1, rows))
        .ok_or((1, "the file is empty; give a header, and a row for each sighting".into()))
}

impl Columns {
    fn of(header: &StringRecord, delimiter: u8, scene: &Scene) -> Result<Self, String> {
        let find = |names: &[&str]| {
            header.iter().position(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
        };
        let time = find(&["time", "t"])
            .filter(|_| !scene.is_static())
            .map(|column| (column, scene.dt.recip()));
        let clock = time.or(find(&["frame"]).map(|column| (column, 1.0)));
        let point = find(&["vertex"])
            .map(|column| (column, true))
            .or(find(&["marker", "point"]).map(|column| (column, false)));
        let axes = ["x", "y", "z"].map(|axis| find(&[axis]));
        let (Some(clock), Some(point), true) = (clock, point, axes.iter().any(Option::is_some))
        else {
            let clock = if scene.is_static() { "frame" } else { "time or frame" };
            return Err(format!(
                "the header needs the columns {clock}, vertex or marker, and any of x, y and z, such as frame,vertex,x,y,z"
            ));
        };
        Ok(Self {
            clock,
            point,
            object: find(&["object"]),
            axes,
            has_decimal_commas: delimiter != b',',
        })
    }

    /// The row of a `record`, unless it is a gap.
    fn row(&self, record: &StringRecord, line: u64) -> Result<Option<Row>, String> {
        let cell = |column: usize| record.get(column).unwrap_or_default();
        let number = |column: usize| {
            let text = if self.has_decimal_commas {
                cell(column).replace(',', ".")
            } else {
                cell(column).into()
            };
            let is_gap =
                ["", "na", "n/a", "#n/a", "null"].iter().any(|gap| text.eq_ignore_ascii_case(gap));
            let value = if is_gap {
                Some(f64::NAN)
            } else {
                text.parse().ok().filter(|it: &f64| !it.is_infinite())
            };
            value.ok_or_else(|| {
                format!(
                    "{:?} is not a finite number; correct it, or leave the cell empty",
                    String::from_iter(text.chars().take(40))
                )
            })
        };
        let mut position = Vec3::repeat(f64::NAN);
        for (axis, column) in self.axes.iter().enumerate() {
            position[axis] = column.map_or(Ok(f64::NAN), number)?;
        }
        if position.iter().all(|it| it.is_nan()) {
            return Ok(None);
        }
        let object = self.object.map(cell).filter(|name| !name.is_empty()).map(Into::into);
        let frame = checked_frame(number(self.clock.0)? * self.clock.1)?;
        Ok(Some(Row {
            line,
            object,
            point: String::from_iter(cell(self.point.0).chars().take(200)),
            frame,
            position,
        }))
    }
}
