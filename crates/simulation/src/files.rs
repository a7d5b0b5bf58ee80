//! Writing a file whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Result};

/// Writes a file whole, and waits until it is on the disk under its name.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = |mut file: AtomicWriteFile| file.write_all(bytes).and_then(|()| file.commit());
    AtomicWriteFile::open(path).and_then(write).map_err(file_error("write", path))
}

/// Makes the error of an `action` on the file at a `path`.
pub fn file_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}
