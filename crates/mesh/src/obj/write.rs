//! Writes one mesh as OBJ text.

use std::io::{self, BufWriter, Write};

use crate::Mesh;

pub(super) fn write(mesh: &Mesh, writer: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(writer);
    for position in &mesh.positions {
        writeln!(out, "v {:?} {:?} {:?}", position.x, position.y, position.z)?;
    }
    for [u, v] in &mesh.uvs {
        writeln!(out, "vt {u:?} {v:?}")?;
    }
    for face in 0..mesh.face_ends.len() {
        write!(out, "f")?;
        for corner in mesh.corner_range(face) {
            write!(out, " {}", mesh.corners[corner] + 1)?;
            if let Some(uv) = mesh.corner_uvs[corner] {
                write!(out, "/{}", uv + 1)?;
            }
        }
        writeln!(out)?;
    }
    for [a, b] in &mesh.threads {
        writeln!(out, "l {} {}", a + 1, b + 1)?;
    }
    out.flush()
}
