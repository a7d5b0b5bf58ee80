//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// The end of the name of a file that is still being written.
pub(crate) const PARTIAL: &str = ".partial";

/// Writes a file beside `path`, and then gives it that name. A `lasting` one is on the disk by then.
pub(crate) fn replace(
    path: &Path,
    lasting: bool,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(PARTIAL);
    let outcome = File::create(&partial).map(BufWriter::new).and_then(|mut file| {
        write(&mut file)?;
        file.flush()?;
        if lasting {
            file.get_ref().sync_data()?;
        }
        fs::rename(&partial, path)
    });
    outcome.inspect_err(|_| drop(fs::remove_file(&partial))).map_err(file_error("write", path))
}

pub(crate) fn file_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}
