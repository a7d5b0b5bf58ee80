//! The folder of a run: files that are replaced whole, and files that grow and can be wound back. Every change goes
//! through here, and none touches a file that the [`Ledger`] does not have.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use tautcloth_core::record;
use tautcloth_simulation::internal::{errors, file_error};
use tautcloth_simulation::{Error, Result};

use super::ledger::{Ledger, Stamp};
use super::names::{LEDGER, LOCK};
use super::scratch::{replace_through, scratch_name, sync_folder, write_lasting};

/// How many bytes of a growing file it is known by.
const STEADY_BYTES: u64 = 4096;

#[derive(Debug)]
pub(super) struct Folder {
    path: PathBuf,
    ledger: Ledger,
    /// The name that each file has until it is whole, once that is on record.
    scratch: Option<PathBuf>,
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

/// # Looking
impl Folder {
    /// Makes it if need be, and locks it. Some file systems have no locks, and there it adds to `warnings`.
    pub fn open(path: &Path, warnings: &mut Vec<String>) -> Result<Self> {
        let refusal = |problem| errors::recording(path, problem);
        fs::create_dir_all(path).map_err(file_error("create", path))?;
        // Windows locks only a file that is open to read or to write, and not one that is open to append.
        let lock = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path.join(LOCK));
        let lock = lock.map_err(file_error("write", &path.join(LOCK)))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                return Err(refusal(
                    "another run is writing there; wait for it, or choose another folder".into(),
                ));
            }
            Err(TryLockError::Error(error)) => warnings.push(format!(
                "{} cannot be locked ({error}); start no second run there",
                path.display()
            )),
        }
        let ledger = Ledger::open(path).map_err(file_error("read", &path.join(LEDGER)))?;
        Ok(Self {
            path: path.into(),
            ledger: ledger.ok_or_else(|| refusal(in_the_way(&[LEDGER])))?,
            scratch: None,
            marks: BTreeMap::new(),
            unsynced: BTreeSet::new(),
            _lock: lock,
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn refusal(&self, problem: String) -> Error {
        errors::recording(&self.path, problem)
    }

    /// The names of its files, in order.
    pub fn files(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(file_error("read", &self.path))? {
            let name = entry.map_err(file_error("read", &self.path))?.file_name();
            names.extend(name.into_string().ok());
        }
        names.sort();
        Ok(names)
    }

    pub fn has_ledger(&self) -> bool {
        self.ledger.is_saved()
    }

    /// Takes a file for a run's, in a folder that has no ledger.
    pub fn adopt(&mut self, name: &str) -> Result<()> {
        self.ledger.adopt(name).map_err(file_error("read", &self.path(name)))
    }

    /// Whether the file of this `name` is as a run left it.
    pub fn is_own(&mut self, name: &str) -> Result<bool> {
        self.ledger.has(name).map_err(file_error("read", &self.path(LEDGER)))
    }

    pub fn marks(&self) -> Marks {
        self.marks.clone().into_iter().collect()
    }

    /// Whether a growing file has been begun.
    pub fn is_growing(&self, name: &str) -> bool {
        self.marks.contains_key(name)
    }

    /// Refuses `marks` if a file has lost what it had then.
    pub fn require_whole(&self, marks: &Marks) -> Result<()> {
        let is_short = |(name, mark): &&(String, Mark)| {
            fs::metadata(self.path(name)).map_or(true, |file| file.len() < mark.end)
        };
        marks.iter().find(is_short).map_or(Ok(()), |(name, _)| Err(self.lost_frames(name)))
    }

    pub fn lost_frames(&self, name: &str) -> Error {
        self.refusal(format!(
            "{name:?} has lost frames that the checkpoint counts on; put it back, or remove it and overwrite the run"
        ))
    }

    fn require_own(&mut self, name: &str) -> Result<()> {
        let is_free = fs::symlink_metadata(self.path(name)).is_err();
        if is_free || self.is_own(name)? { Ok(()) } else { Err(self.refusal(in_the_way(&[name]))) }
    }
}

/// # Changing
impl Folder {
    /// Makes sure that the ledger is on the disk, with what it has adopted, before anything else changes.
    pub fn save_ledger(&mut self) -> Result<()> {
        self.scratch().map(drop)
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.require_own(name)?;
        fs::remove_file(self.path(name)).map_err(file_error("remove", &self.path(name)))
    }

    /// Writes a file whole or not at all.
    pub fn write(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let scratch = self.scratch()?;
        replace_through(&scratch, &self.path(name), write, || {
            self.require_own(name)?;
            let stamp = Stamp::finished(name, &scratch);
            stamp
                .and_then(|stamp| self.ledger.note(name, stamp))
                .map_err(file_error("write", &self.path(LEDGER)))
        })?;
        self.unsynced.insert(name.into());
        Ok(())
    }

    /// Changes a file in place, but for its `steady` bytes.
    pub fn edit(
        &mut self,
        name: &str,
        steady: Range<u64>,
        edit: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.path(name);
        let mut file = File::options()
            .read(true)
            .write(true)
            .open(&path)
            .map_err(file_error("write", &path))?;
        if !self
            .ledger
            .has_changing(name, steady)
            .map_err(file_error("write", &self.path(LEDGER)))?
        {
            return Err(self.refusal(in_the_way(&[name])));
        }
        self.unsynced.insert(name.into());
        edit(&mut file).map_err(file_error("write", &path))
    }

    /// Adds to the `body` of a growing file, and replaces its `tail` and its `head`, which keeps its length.
    pub fn append(&mut self, name: &str, head: &[u8], body: &[u8], tail: &str) -> Result<()> {
        let before = self.marks.get(name).cloned();
        let start = before.as_ref().map_or(head.len() as u64, |mark| mark.end);
        let mark = Mark { head: head.into(), end: start + body.len() as u64, tail: tail.into() };
        match before {
            Some(before) => self.edit(name, before.steady(), |file| mark.put(file, body))?,
            None => self.write(name, |out| out.write_all(&[head, body, &mark.tail].concat()))?,
        }
        self.marks.insert(name.into(), mark);
        Ok(())
    }

    /// Takes the growing files back to their `marks`.
    pub fn rewind(&mut self, marks: Marks) -> Result<()> {
        let later = std::mem::replace(&mut self.marks, marks.iter().cloned().collect());
        let begun = Vec::from_iter(later.into_keys().filter(|name| !self.is_growing(name)));
        let removed = begun.iter().map(|name| self.remove(name)).fold(Ok(()), Result::and);
        let each = marks
            .iter()
            .map(|(name, mark)| self.edit(name, mark.steady(), |file| mark.put(file, &[])));
        each.fold(removed, Result::and)
    }

    /// Waits until all that was written is on the disk. A file that the user has moved away needs nothing.
    pub fn sync(&mut self) -> Result<()> {
        while let Some(path) = self.unsynced.pop_first().map(|name| self.path(&name)) {
            if let Ok(file) = File::options().write(true).open(&path) {
                file.sync_data().map_err(file_error("write", &path))?;
            }
        }
        sync_folder(&self.path)
    }

    /// Puts each file on record in its finished form, so that any later change to it makes it the user's.
    pub fn close(mut self) -> Result<()> {
        self.sync()?;
        let (scratch, path) = (self.scratch()?, self.path(LEDGER));
        let text = self.ledger.summary(&self.files()?).map_err(file_error("read", &path))?;
        replace_through(&scratch, &path, |out| write_lasting(out, text.as_bytes()), || Ok(()))?;
        sync_folder(&self.path)
    }

    fn scratch(&mut self) -> Result<PathBuf> {
        if let Some(path) = &self.scratch {
            return Ok(path.clone());
        }
        let name = scratch_name();
        self.ledger.note(&name, Stamp::ANY).map_err(file_error("write", &self.path(LEDGER)))?;
        Ok(self.scratch.insert(self.path(&name)).clone())
    }
}

/// Why a run cannot write files of these `names`: one or more.
pub(super) fn in_the_way(names: &[impl AsRef<str>]) -> String {
    let (first, remedy) = (names[0].as_ref(), "or choose another folder");
    match names.len() - 1 {
        0 => format!("{first:?} is in the way, and is not as a run wrote it; move it, {remedy}"),
        more => format!(
            "{first:?} and {more} more are in the way, and are not as a run wrote them; move them, {remedy}"
        ),
    }
}

impl Mark {
    /// Bytes that later frames leave as they are.
    fn steady(&self) -> Range<u64> {
        let start = self.head.len() as u64;
        start..self.end.min(start + STEADY_BYTES)
    }

    /// Makes a `file` end with `body` and the tail. The head comes last, since it counts what follows.
    fn put(&self, file: &mut File, body: &[u8]) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.end - body.len() as u64))?;
        file.write_all(&[body, &self.tail].concat())?;
        file.set_len(self.end + self.tail.len() as u64)?;
        file.rewind()?;
        file.write_all(&self.head)
    }
}
