//! Reads OBJ text, one statement at a time. Topology comes from position indices alone, so a
//! seam in the texture is no cut in the cloth.

use std::io::BufRead;
use std::path::Path;

use crate::files::text::{Lines, check_length, check_vertex_count, finite_numbers, quote};
use crate::groups::Group;
use crate::mesh::check_corner_count;
use crate::{Error, Mesh};

/// Keywords that say nothing about the shape of cloth.
const IGNORED: [&str; 6] = ["vn", "vp", "s", "p", "mtllib", "usemtl"];

pub(in crate::files) fn read(input: impl BufRead, path: &Path) -> Result<Mesh, Error> {
    let (mut lines, mut reader, mut statement) =
        (Lines::new(input, path), Reader::default(), String::new());
    while let Some(line) = lines.next()?.or_else(|| (!statement.is_empty()).then(String::new)) {
        if statement.is_empty() {
            reader.line = lines.number;
        }
        let code = line.split('#').next().unwrap_or("").trim_end();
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
    reader.finish().map_err(|(line, problem)| lines.error_at(line, problem))
}

#[derive(Default)]
struct Reader {
    mesh: Mesh,
    /// Where the statement in hand began.
    line: usize,
    vertices: Highest,
    uvs: Highest,
    /// The object and the group that are being read.
    open: [Option<Group>; 2],
}

impl Reader {
    fn read_statement(&mut self, statement: &str) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        let Some(keyword) = words.next() else { return Ok(()) };
        match keyword.to_ascii_lowercase().as_str() {
            // A weight or a colour may follow the position.
            "v" => match finite_numbers(words)?[..] {
                [x, y, z, ..] => {
                    check_vertex_count(self.mesh.positions.len() as u64 + 1)?;
                    self.mesh.positions.push([x, y, z].into());
                }
                ref few => return Err(format!("the vertex has {} numbers; give 3", few.len())),
            },
            "vt" => match finite_numbers(words)?[..] {
                [] => return Err("the texture coordinate has no numbers; give 2".into()),
                [u] => self.mesh.uvs.push([u, 0.0]),
                [u, v, ..] => self.mesh.uvs.push([u, v]),
            },
            "f" => {
                let corners = self.corners(words)?;
                check_corner_count(corners.len())?;
                self.mesh.push_face(corners);
            }
            "l" => {
                let corners = self.corners(words)?;
                self.mesh.threads.extend(corners.windows(2).map(|pair| [pair[0].0, pair[1].0]));
            }
            kind @ ("o" | "g") => {
                self.begin_group(usize::from(kind == "g"), words.collect::<Vec<_>>().join(" "))
            }
            known if IGNORED.contains(&known) => {}
            // Skipping a damaged vertex would renumber all that follow.
            damaged if damaged.strip_prefix(['v', 'f']).is_some_and(starts_with_no_letter) => {
                return Err(format!(
                    "{} is not a keyword; put spaces between the items",
                    quote(keyword)
                ));
            }
            _ => self.mesh.skipped_lines += 1,
        }
        Ok(())
    }

    /// Ends the open object or group, and begins one with this `label`.
    fn begin_group(&mut self, kind: usize, label: String) {
        let (corners, threads) = (self.mesh.corners.len(), self.mesh.threads.len());
        let next = (!label.is_empty()).then_some(Group {
            label,
            corners: corners..corners,
            threads: threads..threads,
        });
        if let Some(mut group) = std::mem::replace(&mut self.open[kind], next) {
            (group.corners.end, group.threads.end) = (corners, threads);
            self.mesh
                .groups
                .extend(Some(group).filter(|it| it.corners.len() + it.threads.len() > 0));
        }
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn` into a vertex and a texture coordinate.
    fn corners<'a>(
        &mut self,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<(usize, Option<usize>)>, String> {
        let corner = |word: &str| {
            let mut indices = word.split('/');
            let vertex = indices.next().unwrap_or("");
            let vertex = self.vertices.resolve(vertex, self.mesh.positions.len(), self.line)?;
            let uv = indices.next().filter(|uv| !uv.is_empty());
            let uv = uv.map(|uv| self.uvs.resolve(uv, self.mesh.uvs.len(), self.line));
            Ok((vertex, uv.transpose()?))
        };
        words.map(corner).collect()
    }

    fn finish(mut self) -> Result<Mesh, (usize, String)> {
        (0..2).for_each(|kind| self.begin_group(kind, String::new()));
        if self.mesh.positions.is_empty() {
            return Err((1, "there are no vertices; is this an OBJ file?".into()));
        }
        self.vertices.check("vertex", self.mesh.positions.len())?;
        self.uvs.check("texture coordinate", self.mesh.uvs.len())?;
        Ok(self.mesh)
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

fn starts_with_no_letter(text: &str) -> bool {
    !text.starts_with(char::is_alphabetic)
}
