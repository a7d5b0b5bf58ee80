//! The files that meshes come from.

pub(crate) mod fold;
pub(crate) mod gltf;
mod obj;
mod ply;
mod stl;
pub(crate) mod text;

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use crate::{CreasePattern, Error, Mesh};
pub use obj::{Material, MaterialLibrary, Texture};

/// The longest mesh file, in bytes.
const MAX_FILE_BYTES: u64 = 1 << 32;

/// The colour of a vertex that has none, in a file where others have.
const UNPAINTED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// How much of a file its reader left out, of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    /// Lines with an unknown keyword.
    pub lines: usize,
    /// Faces with fewer than three corners.
    pub faces: usize,
    /// Texture coordinates that are not finite.
    pub uvs: usize,
    /// Edges that are no loose threads.
    pub edges: usize,
}

impl Mesh {
    /// Reads an OBJ, PLY, STL, glTF or FOLD file, as its extension says in either case. It keeps the vertex order,
    /// the polygons and the texture coordinates, and mends nothing: see [`repaired`](Self::repaired).
    ///
    /// Only FOLD has a unit, so other numbers are taken as they are; see [`transformed`](Self::transformed).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match &*extension(path) {
            "obj" => Self::load_obj(path),
            "ply" => ply::read(open(path, MAX_FILE_BYTES)?.0, path),
            "stl" => open(path, MAX_FILE_BYTES)
                .and_then(|(input, length)| stl::read(input, length, path)),
            "glb" | "gltf" => Ok(gltf::load(path)?.0),
            "fold" => Ok(CreasePattern::load(path)?.mesh().clone()),
            other => Err(Error::invalid(
                path.display(),
                format!(
                    "{other:?} is not the extension of a mesh; use obj, ply, stl, glb, gltf or fold"
                ),
            )),
        }
    }

    /// Reads an OBJ file, whatever its extension. All its objects and groups make one mesh.
    pub fn load_obj(path: impl AsRef<Path>) -> Result<Self, Error> {
        obj::read(open(path.as_ref(), MAX_FILE_BYTES)?.0, path.as_ref())
    }

    /// Reads OBJ text; see [`load_obj`](Self::load_obj).
    pub fn parse_obj(text: &str) -> Result<Self, Error> {
        obj::read(text.as_bytes(), Path::new("OBJ text"))
    }

    /// Reads the bytes of a PLY file, as text or binary.
    pub fn parse_ply(bytes: &[u8]) -> Result<Self, Error> {
        ply::read(bytes, Path::new("PLY data"))
    }

    /// Reads the bytes of an STL file, as text or binary. Each triangle has three vertices of its own.
    pub fn parse_stl(bytes: &[u8]) -> Result<Self, Error> {
        stl::read(bytes, bytes.len() as u64, Path::new("STL data"))
    }

    /// Writes an OBJ file, with digits that read back to the same bits, and with its groups, materials and smoothing.
    pub fn save_obj(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let libraries = self.libraries.iter().map(|it| it.name_from(path.parent().unwrap_or(path)));
        let libraries: Vec<String> = libraries.collect();
        (File::create(path).and_then(|file| self.write_obj_with(file, &libraries, None)))
            .map_err(file_error("write", path))
    }

    /// Gives every vertex a colour from 0 to 1, if any has one. Some exporters write them up to 255.
    fn complete_colours(&mut self) {
        if !self.colours.is_empty() {
            self.colours.resize(self.positions.len(), UNPAINTED);
            let is_in_bytes = self.colours.iter().any(|it| it[..3].iter().any(|&part| part > 2.0));
            for colour in &mut self.colours {
                colour[..3].iter_mut().filter(|_| is_in_bytes).for_each(|part| *part /= 255.0);
                *colour = colour.map(|part| if part > 0.0 { part.min(1.0) } else { 0.0 });
            }
        }
    }

    /// Takes the texture coordinates from each face that has one which is not finite, and counts those.
    fn drop_broken_uvs(&mut self) {
        let is_broken = |uv: &[f64; 2]| !uv.iter().all(|part| part.is_finite());
        for face in 0..self.face_ends.len() {
            let corners = self.corner_range(face);
            if self.corner_uvs[corners.clone()].iter().flatten().any(|&at| is_broken(&self.uvs[at]))
            {
                self.corner_uvs[corners].fill(None);
            }
        }
        for uv in self.uvs.iter_mut().filter(|uv| is_broken(uv)) {
            *uv = [0.0; 2];
            self.skipped.uvs += 1;
        }
    }
}

/// The extension of a `path`, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// All of a file of at most `limit` bytes.
pub(crate) fn read_all(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    open(path, limit)?.0.take(limit).read_to_end(&mut bytes).map_err(file_error("read", path))?;
    Ok(bytes)
}

/// Reads the `bytes` of a JSON file in some `format`.
pub(crate) fn json<T: serde::de::DeserializeOwned>(
    bytes: &[u8],
    path: &Path,
    format: &str,
) -> Result<T, Error> {
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
    serde_json::from_str(&text).map_err(|error| {
        let remedy = match bytes.contains(&0) {
            true => "save it in UTF-8".into(),
            false => format!("{format} is JSON, with decimal points"),
        };
        let (file, line) = (path.display().to_string(), error.line());
        Error::Syntax { file, line, problem: format!("{error}; {remedy}") }
    })
}

/// Opens a file of at most `limit` bytes, and gives its length.
pub(crate) fn open(path: &Path, limit: u64) -> Result<(BufReader<File>, u64), Error> {
    let file = File::open(path).map_err(file_error("read", path))?;
    let length = file.metadata().map_err(file_error("read", path))?.len();
    if length > limit {
        let problem = format!("its {length} bytes are more than the limit of {limit}; split it");
        return Err(Error::invalid(path.display(), problem));
    }
    Ok((BufReader::new(file), length))
}

pub(crate) fn file_error(
    action: &'static str,
    path: &Path,
) -> impl FnOnce(std::io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}
