//! The folder of a run: files that are replaced whole, and files that grow and can be wound back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tautcloth_core::record;

use super::names::LOCK;
use crate::files::{file_error, replace};
use crate::{Error, Result};

#[derive(Debug)]
pub(super) struct Folder {
    path: PathBuf,
    marks: BTreeMap<String, Mark>,
    /// The files that may not be on the disk yet.
    unsynced: BTreeSet<String>,
    _lock: File,
}

/// A growing file after one frame: its `head`, a body up to `end`, and a `tail` that makes it well-formed.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    head: Vec<u8>,
    end: u64,
    tail: Vec<u8>,
}

record!(Mark { head, end, tail });

pub(super) type Marks = Vec<(String, Mark)>;

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(file_error("create", path))?;
        let lock = File::options()
            .append(true)
            .create(true)
            .open(path.join(LOCK))
            .map_err(file_error("write", &path.join(LOCK)))?;
        // Some file systems have no locks, and a run must work there too.
        let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        let folder = Self {
            path: path.into(),
            marks: BTreeMap::new(),
            unsynced: BTreeSet::new(),
            _lock: lock,
        };
        if is_taken {
            Err(folder.refusal(
                "another run is writing there; wait for it, or choose another folder".into(),
            ))
        } else {
            Ok(folder)
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn refusal(&self, problem: String) -> Error {
        Error::Recording { folder: self.path.clone(), problem }
    }

    /// The names of its files.
    pub fn files(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(file_error("read", &self.path))? {
            let name = entry.map_err(file_error("read", &self.path))?.file_name();
            names.extend(name.into_string().ok());
        }
        Ok(names)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        fs::remove_file(self.path(name)).map_err(file_error("remove", &self.path(name)))
    }

    /// Writes a file whole or not at all.
    pub fn write(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        replace(&self.path(name), false, write)?;
        self.unsynced.insert(name.into());
        Ok(())
    }

    /// Changes a file in place. It is made if it is not there.
    pub fn edit<T>(
        &mut self,
        name: &str,
        edit: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> Result<T> {
        let path = self.path(name);
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .map_err(file_error("write", &path))?;
        self.unsynced.insert(name.into());
        edit(&mut file).map_err(file_error("write", &path))
    }

    /// Adds to the `body` of a growing file, and replaces its `tail` and its `head`, which keeps its length.
    pub fn append(&mut self, name: &str, head: &[u8], body: &[u8], tail: &str) -> Result<()> {
        let start = self.marks.get(name).map_or(head.len() as u64, |mark| mark.end);
        let mark = Mark { head: head.into(), end: start + body.len() as u64, tail: tail.into() };
        self.marks.insert(name.into(), mark.clone());
        self.edit(name, |file| mark.put(file, body))
    }

    pub fn marks(&self) -> Marks {
        self.marks.clone().into_iter().collect()
    }

    /// Takes the growing files back to their `marks`. If one has lost what it had then, none is changed.
    pub fn rewind(&mut self, marks: Marks) -> Result<()> {
        let is_short = |(name, mark): &&(String, Mark)| {
            fs::metadata(self.path(name)).map_or(true, |file| file.len() < mark.end)
        };
        if let Some((name, _)) = marks.iter().find(is_short) {
            return Err(self.refusal(format!("{name:?} has lost frames that the checkpoint counts on; put it back, or overwrite the run")));
        }
        let later = std::mem::replace(&mut self.marks, marks.iter().cloned().collect());
        later
            .keys()
            .filter(|name| !self.marks.contains_key(*name))
            .for_each(|name| drop(self.remove(name)));
        marks
            .iter()
            .map(|(name, mark)| self.edit(name, |file| mark.put(file, &[])))
            .fold(Ok(()), Result::and)
    }

    /// Waits until all that was written is on the disk. A file that the user has moved away needs nothing.
    pub fn sync(&mut self) -> Result<()> {
        while let Some(path) = self.unsynced.pop_first().map(|name| self.path(&name)) {
            if let Ok(file) = File::options().write(true).open(&path) {
                file.sync_data().map_err(file_error("write", &path))?;
            }
        }
        Ok(())
    }
}

impl Mark {
    /// Makes a `file` end with `body` and the tail. The head comes last, since it counts what follows.
    fn put(&self, file: &mut File, body: &[u8]) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.end - body.len() as u64))?;
        file.write_all(&[body, &self.tail].concat())?;
        file.set_len(self.end + self.tail.len() as u64)?;
        file.rewind()?;
        file.write_all(&self.head)
    }
}
