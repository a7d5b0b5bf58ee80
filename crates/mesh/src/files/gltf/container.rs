//! The document and the buffers of a glTF file, in a GLB container or as JSON with files and data URIs.

use std::path::{Component, Path, PathBuf};

use base64::Engine;
use gltf_json::Root;

use crate::Error;
use crate::files::text::quote;
use crate::files::{json, read_all};

/// The most bytes of a file and its buffers together.
const MAX_BYTES: u64 = 1 << 30;

pub(super) struct Contents {
    pub root: Root,
    pub buffers: Vec<Vec<u8>>,
    /// The files that were read, and a checksum of them.
    pub files: Vec<PathBuf>,
    pub checksum: u32,
}

pub(super) fn load(path: &Path) -> Result<Contents, Error> {
    let (bytes, invalid) =
        (read_all(path, MAX_BYTES)?, |problem| Error::invalid(path.display(), problem));
    let (text, mut binary) = if bytes.starts_with(b"glTF") {
        chunks(&bytes).map_err(invalid)?
    } else {
        (&bytes[..], None)
    };
    let root: Root = json(text, path, "glTF 2.0")?;
    let (mut files, mut sum, mut room) =
        (vec![path.into()], crc32fast::Hasher::new(), MAX_BYTES - bytes.len() as u64);
    sum.update(&bytes);
    let mut buffers = Vec::new();
    for (index, buffer) in root.buffers.iter().enumerate() {
        let invalid = |problem: String| invalid(format!("buffer {index}: {problem}"));
        buffers.push(match buffer.uri.as_deref().map(|uri| (uri, uri.strip_prefix("data:"))) {
            None => binary.take().unwrap_or_default().to_vec(),
            Some((_, Some(data))) => {
                let digits = data.split_once(";base64,").map_or(data, |it| it.1);
                (base64::engine::general_purpose::STANDARD.decode(digits))
                    .map_err(|error| invalid(format!("its data is not base64: {error}")))?
            }
            Some((uri, None)) => {
                let file = path.with_file_name("").join(beside(uri).map_err(invalid)?);
                let bytes = read_all(&file, room)?;
                sum.update(&bytes);
                room -= bytes.len() as u64;
                files.push(file);
                bytes
            }
        });
    }
    Ok(Contents { root, buffers, files, checksum: sum.finalize() })
}

/// The path of a `uri`, which must lie in the folder of its document or under that.
fn beside(uri: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    let is_within =
        path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    (is_within && !uri.contains(':')).then_some(path).ok_or_else(|| {
        format!(
            "{} is outside the folder of the file; put it there, or export one GLB file",
            quote(uri)
        )
    })
}

/// The JSON chunk of a GLB file, and its binary one.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |start: usize, name: &str| {
        (word(start).and_then(|length| bytes.get(start + 8..)?.get(..length)))
            .ok_or_else(|| format!("it ends within its {name} chunk; is it cut short?"))
    };
    if let Some(version) = word(4).filter(|&version| version != 2) {
        return Err(format!("it has version {version}; export it as glTF 2.0"));
    }
    let text = chunk(12, "JSON")?;
    let next = 20 + text.len();
    Ok((text, (next < bytes.len()).then(|| chunk(next, "binary")).transpose()?))
}
