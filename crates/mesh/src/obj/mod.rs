//! Wavefront OBJ files.

mod read;
mod write;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use crate::{Error, Mesh};

impl Mesh {
    /// Reads an OBJ file, keeping its vertex order, polygons and texture coordinates.
    ///
    /// All its objects and groups make one mesh. The format has no unit and no up axis, so the
    /// numbers are taken as they are; see [`transformed`](Self::transformed).
    pub fn load_obj(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = File::open(path).map_err(file_error("read", path))?;
        read::read(BufReader::new(file), path)
    }

    /// Reads OBJ text; see [`load_obj`](Self::load_obj).
    pub fn parse_obj(text: &str) -> Result<Self, Error> {
        read::read(text.as_bytes(), Path::new("OBJ text"))
    }

    /// Writes an OBJ file, with digits that read back to the same bits.
    pub fn save_obj(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        File::create(path)
            .and_then(|file| write::write(self, file))
            .map_err(file_error("write", path))
    }
}

fn file_error(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}
