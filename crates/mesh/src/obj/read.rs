//! Reads OBJ text, one statement at a time. Topology comes from position indices alone, so a
//! seam in the texture is no cut in the cloth.

use std::io::{BufRead, Read};
use std::path::Path;

use super::file_error;
use crate::mesh::check_corner_count;
use crate::{Error, MAX_VERTICES, Mesh};

const MAX_STATEMENT_BYTES: usize = 1 << 20;
const MAX_FILE_BYTES: u64 = 1 << 32;

/// Keywords that say nothing about the shape of cloth.
const IGNORED: [&str; 8] = ["vn", "vp", "o", "g", "s", "p", "mtllib", "usemtl"];

pub(super) fn read(mut input: impl BufRead, path: &Path) -> Result<Mesh, Error> {
    let syntax = |line, problem| Error::Syntax { file: path.display().to_string(), line, problem };
    let mut reader = Reader::default();
    let (mut bytes, mut statement, mut total) = (Vec::new(), String::new(), 0);
    for line in 1.. {
        bytes.clear();
        let mut limited = Read::take(&mut input, MAX_STATEMENT_BYTES as u64 + 1);
        total += limited.read_until(b'\n', &mut bytes).map_err(file_error("read", path))? as u64;
        check_bytes(&bytes, statement.len(), total).map_err(|problem| syntax(line, problem))?;
        if statement.is_empty() {
            reader.line = line;
        }

        // Names and comments come in any encoding, and neither is kept.
        let text = String::from_utf8_lossy(&bytes);
        let code = text.trim_start_matches('\u{feff}').split('#').next().unwrap_or("").trim();
        statement.push_str(code.trim_end_matches('\\'));
        if code.ends_with('\\') {
            statement.push(' ');
            continue;
        }
        reader.read_statement(&statement).map_err(|problem| syntax(reader.line, problem))?;
        statement.clear();
        if bytes.is_empty() {
            break;
        }
    }
    reader.finish().map_err(|(line, problem)| syntax(line, problem))
}

fn check_bytes(line: &[u8], joined: usize, total: u64) -> Result<(), String> {
    if line.contains(&0) {
        Err("this is binary or UTF-16, not OBJ text; save it as OBJ in UTF-8".into())
    } else if line.trim_ascii().contains(&b'\r') {
        Err("lines end in a bare carriage return; save the file with LF or CRLF".into())
    } else if joined + line.len() > MAX_STATEMENT_BYTES {
        Err(format!("the line is longer than the limit of {MAX_STATEMENT_BYTES} bytes; split it"))
    } else if total > MAX_FILE_BYTES {
        Err(format!("the file is longer than the limit of {MAX_FILE_BYTES} bytes; split it"))
    } else {
        Ok(())
    }
}

#[derive(Default)]
struct Reader {
    mesh: Mesh,
    /// Where the statement in hand began.
    line: usize,
    vertices: Highest,
    uvs: Highest,
}

impl Reader {
    fn read_statement(&mut self, statement: &str) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        let Some(keyword) = words.next() else { return Ok(()) };
        match keyword.to_ascii_lowercase().as_str() {
            "v" if self.mesh.positions.len() == MAX_VERTICES => {
                return Err(format!("there are more than {MAX_VERTICES} vertices; use fewer"));
            }
            // A weight or a colour may follow the position.
            "v" => match numbers(words)?[..] {
                [x, y, z, ..] => self.mesh.positions.push([x, y, z].into()),
                ref few => return Err(format!("the vertex has {} numbers; give 3", few.len())),
            },
            "vt" => match numbers(words)?[..] {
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

    fn finish(self) -> Result<Mesh, (usize, String)> {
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

fn numbers<'a>(words: impl Iterator<Item = &'a str>) -> Result<Vec<f64>, String> {
    let number = |word: &str| match word.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ if word.contains(',') => Err(format!(
            "{} has a comma; write decimals with a point, and put only spaces between numbers",
            quote(word)
        )),
        _ => Err(format!("{} is not a finite number; correct it", quote(word))),
    };
    words.map(number).collect()
}

fn starts_with_no_letter(text: &str) -> bool {
    !text.starts_with(char::is_alphabetic)
}

/// The start of a word from the file, escaped so that it cannot disturb a terminal.
fn quote(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}
