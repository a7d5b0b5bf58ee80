//! STL files. Their triangles share no vertices, and their normals are not read.
//!
//! The crate `stl_io` will not do: it drops every solid after the first, and takes a binary file that begins with `solid` for
//! text. It also rounds text to single precision, which would change the checksum of a mesh in stored checkpoints.

use std::io::{BufRead, Read};
use std::path::Path;

use super::file_error;
use super::text::{Lines, check_vertex_count, finite_numbers, quote};
use crate::mesh::check_corner_count;
use crate::{Error, Mesh, Vec3};

/// The bytes of a binary file's header with its count, and of each triangle.
const HEADER: usize = 84;
const TRIANGLE: usize = 50;

/// A binary file may begin with `solid` too, so its `length` decides.
pub(super) fn read(mut input: impl BufRead, length: u64, path: &Path) -> Result<Mesh, Error> {
    let mut header = Vec::new();
    input
        .by_ref()
        .take(HEADER as u64)
        .read_to_end(&mut header)
        .map_err(file_error("read", path))?;
    let count = header
        .last_chunk()
        .filter(|_| header.len() == HEADER)
        .map(|it| u64::from(u32::from_le_bytes(*it)));
    let needed = count.map(|count| HEADER as u64 + TRIANGLE as u64 * count);
    let (start, _) = encoding_rs::UTF_8.decode_with_bom_removal(&header);
    let is_text =
        !header.contains(&0) && start.trim_start().to_ascii_lowercase().starts_with("solid");
    match count.zip(needed) {
        Some((count, needed)) if needed == length || (needed < length && count > 0 && !is_text) => {
            binary(input, count, path)
        }
        Some((count, needed)) if !is_text => Err(Error::invalid(
            path.display(),
            format!(
                "its header claims {count} triangles in {needed} bytes, but it has {length}; \
                 it is cut short, or is not STL in binary or UTF-8"
            ),
        )),
        _ => text(Lines::new(header.chain(input), path)),
    }
}

fn binary(mut input: impl Read, count: u64, path: &Path) -> Result<Mesh, Error> {
    let invalid = |problem: String| Error::invalid(path.display(), problem);
    check_vertex_count(3 * count).map_err(invalid)?;
    let (mut positions, mut bytes) = (Vec::new(), [0; TRIANGLE]);
    for _ in 0..count {
        input.read_exact(&mut bytes).map_err(file_error("read", path))?;
        let corners = bytes.as_chunks::<4>().0.as_chunks::<3>().0[1..].iter();
        positions.extend(
            corners.map(|parts| Vec3::from(parts.map(|it| f64::from(f32::from_le_bytes(it))))),
        );
    }
    if positions.is_empty() {
        return Err(invalid("it has no triangles".into()));
    }
    let faces = (0..positions.len()).step_by(3).map(|first| [first, first + 1, first + 2]);
    Mesh::new(positions, faces).map_err(|error| invalid(error.to_string()))
}

fn text(mut lines: Lines<impl BufRead>) -> Result<Mesh, Error> {
    let (mut mesh, mut is_ended) = (Mesh::default(), false);
    while let Some(line) = lines.next_filled()? {
        let line = line.to_ascii_lowercase();
        read_line(&mut mesh, &line).map_err(|problem| lines.error(problem))?;
        is_ended = line.starts_with("endsolid");
    }
    if !is_ended || mesh.corners.is_empty() || mesh.corners.len() < mesh.positions.len() {
        return Err(lines
            .error("the file ends with no whole solid; is it STL, and is it cut short?".into()));
    }
    Ok(mesh)
}

fn read_line(mesh: &mut Mesh, line: &str) -> Result<(), String> {
    let mut words = line.split_whitespace();
    match words.next().unwrap_or("") {
        "solid" | "endsolid" | "facet" | "endfacet" | "outer" | "color" => {}
        "vertex" => match finite_numbers(words)?[..] {
            [x, y, z] => {
                check_vertex_count(mesh.positions.len() as u64 + 1)?;
                mesh.positions.push([x, y, z].into());
            }
            ref other => return Err(format!("the vertex has {} numbers; give 3", other.len())),
        },
        "endloop" => {
            let corners = mesh.corners.len()..mesh.positions.len();
            check_corner_count(corners.len())?;
            mesh.push_face(corners.map(|vertex| (vertex, None)));
        }
        other => return Err(format!("{} is not a keyword of STL; correct it", quote(other))),
    }
    Ok(())
}
