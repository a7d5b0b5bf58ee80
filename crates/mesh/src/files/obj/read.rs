//! Reads OBJ text, one statement at a time. Topology comes from position indices alone, so a
//! seam in the texture is no cut in the cloth.

use std::array::from_fn;
use std::io::BufRead;
use std::path::Path;

use nalgebra::Vector3;

use super::{MaterialLibrary, without_comment};
use crate::files::UNPAINTED;
use crate::files::text::{Lines, check_length, check_vertex_count, finite_numbers, number, quote};
use crate::groups::{Group, Kind};
use crate::mesh::check_corner_count;
use crate::{Error, Mesh};

/// Keywords that say nothing about the shape of cloth.
const IGNORED: [&str; 2] = ["vp", "p"];

/// The most `mtllib` statements that are followed.
const MOST_LIBRARIES: usize = 1024;

pub(in crate::files) fn read(input: impl BufRead, path: &Path) -> Result<Mesh, Error> {
    let (mut lines, mut reader, mut statement) =
        (Lines::new(input, path), Reader::default(), String::new());
    while let Some(line) = lines.next()?.or_else(|| (!statement.is_empty()).then(String::new)) {
        if statement.is_empty() {
            reader.line = lines.number;
        }
        let code = without_comment(&line);
        statement.push_str(code.trim_end_matches('\\'));
        check_length(statement.len()).map_err(|problem| lines.error(problem))?;
        if code.ends_with('\\') {
            statement.push(' ');
            continue;
        }
        reader
            .read_statement(&statement)
            .map_err(|problem| lines.error_at(reader.line, problem))?;
        statement.clear();
    }
    reader
        .finish(path.parent().unwrap_or(path))
        .map_err(|(line, problem)| lines.error_at(line, problem))
}

#[derive(Default)]
struct Reader {
    mesh: Mesh,
    /// Where the statement in hand began.
    line: usize,
    vertices: Highest,
    uvs: Highest,
    normals: Vec<Vector3<f32>>,
    libraries: Vec<String>,
    /// The group of each `Kind` that is being read.
    open: [Option<Group>; 4],
}

/// A corner of a face or of a line.
struct Corner {
    vertex: usize,
    uv: Option<usize>,
    normal: Option<Vector3<f32>>,
}

impl Reader {
    fn read_statement(&mut self, statement: &str) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        let Some(keyword) = words.next() else { return Ok(()) };
        match keyword.to_ascii_lowercase().as_str() {
            // A weight or a colour may follow the position.
            "v" => match finite_numbers(words)?[..] {
                [x, y, z, ref more @ ..] => {
                    check_vertex_count(self.mesh.positions.len() as u64 + 1)?;
                    if more.len() >= 3 {
                        self.mesh.colours.resize(self.mesh.positions.len(), UNPAINTED);
                        self.mesh
                            .colours
                            .push(from_fn(|at| more.get(at).map_or(1.0, |&it| it as f32)));
                    }
                    self.mesh.positions.push([x, y, z].into());
                }
                ref few => return Err(format!("the vertex has {} numbers; give 3", few.len())),
            },
            "vt" => match words.map(number).collect::<Result<Vec<_>, _>>()?[..] {
                [] => return Err("the texture coordinate has no numbers; give 2".into()),
                [u] => self.mesh.uvs.push([u, 0.0]),
                [u, v, ..] => self.mesh.uvs.push([u, v]),
            },
            "vn" => {
                let mut parts = words.map(|word| word.parse().unwrap_or(f32::NAN));
                let normal = Vector3::from_fn(|_, _| parts.next().unwrap_or(0.0));
                self.normals.push(if normal.sum().is_finite() { normal } else { Vector3::zeros() });
            }
            "f" => self.corners(words).and_then(|corners| self.add_face(&corners))?,
            "l" => {
                let corners = self.corners(words)?;
                let threads = corners.array_windows().map(|[a, b]| [a.vertex, b.vertex]);
                self.mesh.threads.extend(threads.filter(|[a, b]| a != b));
            }
            "o" => self.begin_group(Kind::Object, label(words)),
            "g" => self.begin_group(Kind::Group, label(words)),
            "usemtl" => self.begin_group(Kind::Material, label(words)),
            "s" => match label(words).to_ascii_lowercase() {
                flat if flat == "0" || flat == "null" => {
                    self.begin_group(Kind::Smoothing, "off".into())
                }
                group => self.begin_group(Kind::Smoothing, group),
            },
            "mtllib" => {
                let names = statement.trim_start()[keyword.len()..].trim().to_string();
                if self.libraries.len() < MOST_LIBRARIES && !self.libraries.contains(&names) {
                    self.libraries.extend(Some(names).filter(|names| !names.is_empty()));
                }
            }
            known if IGNORED.contains(&known) => {}
            // Skipping a damaged vertex would renumber all that follow.
            damaged if damaged.strip_prefix(['v', 'f']).is_some_and(starts_with_no_letter) => {
                return Err(format!(
                    "{} is not a keyword; put spaces between the items",
                    quote(keyword)
                ));
            }
            _ => self.mesh.skipped.lines += 1,
        }
        Ok(())
    }

    fn add_face(&mut self, corners: &[Corner]) -> Result<(), String> {
        let mesh = &mut self.mesh;
        if corners.len() < 3 {
            mesh.skipped.faces += 1;
            return Ok(());
        }
        check_corner_count(corners.len())?;
        if !mesh.corner_normals.is_empty() || corners.iter().any(|it| it.normal.is_some()) {
            mesh.corner_normals.resize(mesh.corners.len(), Vector3::zeros());
            mesh.corner_normals.extend(corners.iter().map(|it| it.normal.unwrap_or_default()));
        }
        mesh.push_face(corners.iter().map(|corner| (corner.vertex, corner.uv)));
        Ok(())
    }

    /// Ends the open group of a `kind`, and begins one with this `label`.
    fn begin_group(&mut self, kind: Kind, label: String) {
        let (corners, threads) = (self.mesh.corners.len(), self.mesh.threads.len());
        let next = (!label.is_empty()).then_some(Group {
            kind,
            label,
            corners: corners..corners,
            threads: threads..threads,
        });
        if let Some(mut group) = std::mem::replace(&mut self.open[kind as usize], next) {
            (group.corners.end, group.threads.end) = (corners, threads);
            self.mesh
                .groups
                .extend(Some(group).filter(|it| it.corners.len() + it.threads.len() > 0));
        }
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`. A normal only guides shading, so a wrong one is passed over.
    fn corners<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<Vec<Corner>, String> {
        let corner = |word: &str| {
            let mut indices = word.split('/');
            let vertex = indices.next().unwrap_or("");
            let vertex = self.vertices.resolve(vertex, self.mesh.positions.len(), self.line)?;
            let uv = indices.next().filter(|uv| !uv.is_empty());
            let uv = uv.map(|uv| self.uvs.resolve(uv, self.mesh.uvs.len(), self.line));
            let normal = indices
                .next()
                .and_then(|index| Highest::default().resolve(index, self.normals.len(), 0).ok());
            let normal = normal.and_then(|index| self.normals.get(index).copied());
            Ok(Corner { vertex, uv: uv.transpose()?, normal })
        };
        words.map(corner).collect()
    }

    fn finish(mut self, folder: &Path) -> Result<Mesh, (usize, String)> {
        for kind in [Kind::Object, Kind::Group, Kind::Material, Kind::Smoothing] {
            self.begin_group(kind, String::new());
        }
        if self.mesh.positions.is_empty() {
            return Err((1, "there are no vertices; is this an OBJ file?".into()));
        }
        self.vertices.check("vertex", self.mesh.positions.len())?;
        self.uvs.check("texture coordinate", self.mesh.uvs.len())?;
        self.mesh.drop_broken_uvs();
        self.mesh.complete_colours();
        let libraries =
            self.libraries.iter().flat_map(|names| MaterialLibrary::find(names, folder));
        Ok(Mesh { libraries: libraries.collect(), ..self.mesh })
    }
}

/// The highest index of one kind so far. It may point ahead, so it is checked at the end.
#[derive(Default)]
struct Highest {
    index: usize,
    line: usize,
}

impl Highest {
    /// Turns an index that counts from 1, or back from the `count` so far, into one from 0.
    fn resolve(&mut self, word: &str, count: usize, line: usize) -> Result<usize, String> {
        let index = match word.parse::<isize>() {
            Ok(index @ 1..) => index.unsigned_abs(),
            Ok(index @ ..=-1) if index.unsigned_abs() <= count => count + 1 - index.unsigned_abs(),
            Ok(..=-1) => return Err(format!("index {word} counts back past the {count} so far")),
            _ => return Err(format!("{} is not an index; use whole numbers from 1", quote(word))),
        };
        if index > self.index {
            *self = Self { index, line };
        }
        Ok(index - 1)
    }

    fn check(&self, kind: &str, count: usize) -> Result<(), (usize, String)> {
        if self.index <= count {
            return Ok(());
        }
        let index = self.index;
        Err((
            self.line,
            format!("{kind} {index} does not exist; the file has {count}. Is it cut short?"),
        ))
    }
}

fn label<'a>(words: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(words).join(" ")
}

fn starts_with_no_letter(text: &str) -> bool {
    !text.starts_with(char::is_alphabetic)
}
