//! The pictures of materials, which a binary glTF file holds within it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::recorder::Shot;

const MAX_BYTES: u64 = 1 << 27;

/// The media type and the bytes of each picture.
pub(super) type Textures = BTreeMap<PathBuf, (&'static str, Vec<u8>)>;

/// Those of a `shot` that glTF can hold: PNG and JPEG files of up to 128 MiB. Other materials keep their colour.
pub(super) fn load(shot: &Shot) -> Textures {
    let mut textures = Textures::new();
    for path in shot
        .looks
        .iter()
        .flat_map(|look| &look.materials)
        .filter_map(|it| Some(&it.texture.as_ref()?.path))
    {
        if !textures.contains_key(path) {
            textures.extend(read(path).map(|picture| (path.clone(), picture)));
        }
    }
    textures
}

fn read(path: &Path) -> Option<(&'static str, Vec<u8>)> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MAX_BYTES + 1).read_to_end(&mut bytes).ok()?;
    match bytes[..] {
        _ if bytes.len() as u64 > MAX_BYTES => None,
        [0x89, b'P', b'N', b'G', ..] => Some(("image/png", bytes)),
        [0xff, 0xd8, 0xff, ..] => Some(("image/jpeg", bytes)),
        _ => None,
    }
}
