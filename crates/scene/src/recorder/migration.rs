//! Folders that version 0.1 wrote have no ledger. Their record is the checkpoint, which has the formats and the
//! objects, and `steps.csv`, which gains a row when the files of a frame are written.

use std::fs::{self, File};
use std::io::Read;

use tautcloth_simulation::Result;

use super::names::{Outputs, STEPS, numbered};
use super::{Folder, Saved};

/// Puts the files of the `saved` run in the ledger.
pub(super) fn adopt(folder: &mut Folder, saved: &Saved) -> Result<()> {
    let outputs = Outputs::new(&saved.formats, &saved.stems);
    let written = lines(folder, STEPS).unwrap_or(0).max(saved.count).max(1);
    // A run that went past its checkpoint was killed, and may have written a part of one more frame.
    let is_cut_off = |folder: &Folder, name: &str| {
        let before =
            numbered(name).map(|(stem, _, end)| format!("{stem}_{:04}.{end}", written - 1));
        written > saved.count
            && before.is_some_and(|before| lines(folder, &before) == lines(folder, name))
    };
    for name in folder.files()? {
        let Some(frame) = outputs.frame_of(&name).filter(|_| folder.path(&name).is_file()) else {
            continue;
        };
        let is_written = match name.rsplit('.').next() {
            Some("png") => frame < saved.count,
            _ if name.ends_with(".normals.usda") => saved.marks.iter().any(|mark| mark.0 == name),
            _ => frame < written || (frame == written && is_cut_off(folder, &name)),
        };
        if is_written {
            adopt_if_alike(folder, &name)?;
        }
    }
    Ok(())
}

/// Puts a file in the ledger, unless it shows that no run wrote it. The OBJ frames of version 0.1 have four kinds of
/// line, and any other tool adds more.
pub(super) fn adopt_if_alike(folder: &mut Folder, name: &str) -> Result<()> {
    let (path, extension) = (folder.path(name), name.rsplit('.').next().unwrap_or_default());
    let signature: &[u8] = match extension {
        "gif" => b"GIF89a",
        "png" => b"\x89PNG",
        "glb" => b"glTF",
        "pc2" => b"POINTCACHE2",
        "usda" => b"#usda 1.0",
        "vtu" | "pvd" => b"<?xml",
        "csv" => b"frame,",
        _ => b"",
    };
    let (length, mut bytes) =
        (if extension == "obj" { u64::MAX } else { signature.len() as u64 }, Vec::new());
    let is_read = path.is_file()
        && File::open(&path).and_then(|it| it.take(length).read_to_end(&mut bytes)).is_ok();
    let is_frame =
        |line: &str| ["v ", "vt ", "f ", "l "].iter().any(|keyword| line.starts_with(keyword));
    let is_alike = bytes.starts_with(signature)
        && (extension != "obj" || String::from_utf8_lossy(&bytes).lines().all(is_frame));
    if is_read && is_alike { folder.adopt(name) } else { Ok(()) }
}

fn lines(folder: &Folder, name: &str) -> Option<usize> {
    let bytes = fs::read(Some(folder.path(name)).filter(|path| path.is_file())?).ok()?;
    Some(bytes.into_iter().filter(|&byte| byte == b'\n').count())
}
