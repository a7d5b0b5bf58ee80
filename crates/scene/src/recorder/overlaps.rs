//! The mesh that shows why a scene cannot start. It carries its own record, a checksum in its first line, so that a
//! run which is refused changes nothing else in its folder.

use std::fs;
use std::path::{Path, PathBuf};

use tautcloth_simulation::internal::{errors, file_error, replace};
use tautcloth_simulation::{Overlaps, Result};

use super::folder::in_the_way;
use super::names::OVERLAPS;
use crate::Scene;

impl Scene {
    /// Saves the mesh of some `overlaps` as `overlaps.obj` in the `folder` of its run, and returns that path.
    #[doc(hidden)]
    pub fn save_overlaps(&self, overlaps: &Overlaps, folder: &Path) -> Result<PathBuf> {
        let (path, mut body) = (folder.join(OVERLAPS), Vec::new());
        if path.symlink_metadata().is_ok() && !is_spare(&path, self) {
            return Err(errors::recording(folder, in_the_way(&[OVERLAPS])));
        }
        overlaps.mesh()?.write_obj(&mut body)?;
        replace(&path, &[heading(&body).into_bytes(), body].concat()).map(|()| path)
    }
}

/// Removes the file at `path` if it shows the overlaps of an earlier attempt.
pub(super) fn discard(path: &Path, scene: &Scene) -> Result<()> {
    if is_spare(path, scene) {
        fs::remove_file(path).map_err(file_error("remove", path))
    } else {
        Ok(())
    }
}

/// Whether a file is as `save_overlaps` wrote it, and no input of the `scene`.
fn is_spare(path: &Path, scene: &Scene) -> bool {
    let is_sound = |bytes: Vec<u8>| {
        let parts = bytes.split_at_checked(heading(&[]).len());
        parts.is_some_and(|(first, body)| first == heading(body).as_bytes())
    };
    path.symlink_metadata().is_ok_and(|file| file.is_file())
        && !scene.reads(path)
        && fs::read(path).is_ok_and(is_sound)
}

fn heading(body: &[u8]) -> String {
    format!(
        "# Where things overlap. tautcloth replaces this file while its CRC-32 is {:08x}.\n",
        crc32fast::hash(body)
    )
}
