//! Writing a file of a run whole or not at all. The scratch file's name must be in the ledger before the file exists, so that
//! a run which was killed can be cleaned up. That rules out a library that chooses the name itself.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use tautcloth_simulation::Result;
use tautcloth_simulation::internal::file_error;

/// A name for a file that is still being written. It is random, so that no file of the user's has it.
pub(super) fn scratch_name() -> String {
    format!("tautcloth-{:016x}.partial", RandomState::new().hash_one(()))
}

pub(super) fn is_scratch(name: &str) -> bool {
    name.ends_with(".partial")
}

/// Has `write` fill a `scratch` file, and if it is then `approved`, renames it to `path`.
pub(super) fn replace_through(
    scratch: &Path,
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    approved: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let written = File::create(scratch).map(BufWriter::new).and_then(|mut file| {
        write(&mut file)?;
        file.flush()
    });
    (written.map_err(file_error("write", path)).and_then(|()| approved()))
        .and_then(|()| fs::rename(scratch, path).map_err(file_error("write", path)))
        .inspect_err(|_| drop(fs::remove_file(scratch)))
}

/// Writes `bytes`, and waits until they are on the disk.
pub(super) fn write_lasting(out: &mut BufWriter<File>, bytes: &[u8]) -> io::Result<()> {
    out.write_all(bytes)?;
    out.flush()?;
    out.get_ref().sync_data()
}

/// Waits until the names in a `folder` are on the disk. Windows, and some network file systems, have no such call.
pub(super) fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    match File::open(folder.join(".")).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput) => {
            Ok(())
        }
        outcome => outcome.map_err(file_error("write", folder)),
    }
}
