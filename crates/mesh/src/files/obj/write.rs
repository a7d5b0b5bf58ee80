//! Writes one mesh as OBJ text.

use std::io::{self, BufWriter, Write};

use crate::Mesh;

impl Mesh {
    /// Writes OBJ text; see [`save_obj`](Self::save_obj).
    pub fn write_obj(&self, writer: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(writer);
        for position in &self.positions {
            writeln!(out, "v {:?} {:?} {:?}", position.x, position.y, position.z)?;
        }
        for [u, v] in &self.uvs {
            writeln!(out, "vt {u:?} {v:?}")?;
        }
        for face in 0..self.face_ends.len() {
            write!(out, "f")?;
            for corner in self.corner_range(face) {
                write!(out, " {}", self.corners[corner] + 1)?;
                if let Some(uv) = self.corner_uvs[corner] {
                    write!(out, "/{}", uv + 1)?;
                }
            }
            writeln!(out)?;
        }
        for [a, b] in &self.threads {
            writeln!(out, "l {} {}", a + 1, b + 1)?;
        }
        out.flush()
    }
}
