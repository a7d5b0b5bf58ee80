//! The record of what runs have written in a folder. Only a file that is as the record has it may be changed.
//!
//! Each line has a name and a [`Stamp`]. It is on the disk before the file takes that form, so the record holds
//! after a kill. A finished run leaves one line for each file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use tautcloth_simulation::internal::SIGNATURE;

use super::names::{CHECKPOINT, LEDGER, TIMINGS};

const HEADING: &str =
    "The files that tautcloth has written here, version 1: name, length, span, CRC-32";

/// How much of `timings.csv` is the same in every run: it is all in the names of the columns.
const TIMINGS_HEADING: u64 = 64;

/// What a file is known by.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Stamp {
    /// Its length, unless it is still changing.
    length: Option<u64>,
    /// Bytes that do not change, and their CRC-32.
    span: Range<u64>,
    sum: u32,
}

#[derive(Debug)]
pub(super) struct Ledger {
    folder: PathBuf,
    /// Stamps that have been read. New names are not added, so memory does not grow with the frames.
    known: BTreeMap<String, Vec<Stamp>>,
    /// Whether the file has no more than that.
    is_read: bool,
    is_saved: bool,
}

impl Stamp {
    /// Every file fits it. That suits only a name that nobody else could choose.
    pub const ANY: Self = Self { length: None, span: 0..0, sum: 0 };

    /// That of a finished file at `path`, which has or will have this `name`. The record must be the same for equal
    /// runs, so it leaves out timings. A checkpoint has a checksum of its own, and is a run's even if that is wrong.
    pub fn finished(name: &str, path: &Path) -> io::Result<Self> {
        let length = fs::metadata(path)?.len();
        match name {
            CHECKPOINT => Self::of(path, None, 0..SIGNATURE.len() as u64),
            TIMINGS => Self::of(path, Some(length), 0..length.min(TIMINGS_HEADING)),
            _ => Self::of(path, Some(length), 0..length),
        }
    }

    fn of(path: &Path, length: Option<u64>, span: Range<u64>) -> io::Result<Self> {
        let (mut file, mut sum) = (File::open(path)?, crc32fast::Hasher::new());
        file.seek(SeekFrom::Start(span.start))?;
        let mut bytes = BufReader::new(file.take(span.end.saturating_sub(span.start)));
        while let chunk @ [_, ..] = bytes.fill_buf()? {
            let count = chunk.len();
            sum.update(chunk);
            bytes.consume(count);
        }
        Ok(Self { length, span, sum: sum.finalize() })
    }

    /// An empty file fits too: that is what a power cut leaves of a new one, and it holds nothing to lose.
    fn fits(&self, path: &Path) -> bool {
        let Some(file) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) else {
            return false;
        };
        file.len() == 0
            || (self.length.is_none_or(|length| length == file.len())
                && Self::of(path, self.length, self.span.clone()).is_ok_and(|now| now == *self))
    }

    /// It starts a new line, so that one which was cut short spoils no other.
    fn line(&self, name: &str) -> String {
        let length = self.length.map_or("*".into(), |length| length.to_string());
        format!("\n{name}\t{length}\t{}\t{}\t{:08x}", self.span.start, self.span.end, self.sum)
    }

    fn parse(line: &str) -> Option<(&str, Self)> {
        let [name, length, start, end, sum] = Vec::from_iter(line.split('\t'))[..] else {
            return None;
        };
        let length = if length == "*" { None } else { Some(length.parse().ok()?) };
        let sum = u32::from_str_radix(sum, 16).ok().filter(|_| sum.len() == 8)?;
        Some((name, Self { length, span: start.parse().ok()?..end.parse().ok()?, sum }))
    }
}

impl Ledger {
    /// That of a `folder`, unless another file has its name.
    pub fn open(folder: &Path) -> io::Result<Option<Self>> {
        let (path, mut heading) = (folder.join(LEDGER), Vec::new());
        match fs::symlink_metadata(&path) {
            Ok(file) if !file.is_file() => return Ok(None),
            Ok(_) => _ = File::open(&path)?.take(HEADING.len() as u64).read_to_end(&mut heading)?,
            Err(_) => {}
        }
        let is_saved = !heading.is_empty();
        let ledger =
            Self { folder: folder.into(), known: BTreeMap::new(), is_read: !is_saved, is_saved };
        Ok((!is_saved || heading == HEADING.as_bytes()).then_some(ledger))
    }

    /// Whether the folder has its file yet.
    pub fn is_saved(&self) -> bool {
        self.is_saved
    }

    /// Takes a file as it is for a run's, in a ledger that is not saved yet.
    pub fn adopt(&mut self, name: &str) -> io::Result<()> {
        let stamp = Stamp::finished(name, &self.folder.join(name))?;
        self.known.insert(name.into(), vec![stamp]);
        Ok(())
    }

    /// Whether the file of this `name` is as a run left it.
    pub fn has(&mut self, name: &str) -> io::Result<bool> {
        if self.fitting(name).next().is_some() {
            return Ok(true);
        }
        Ok(self.read()? && self.fitting(name).next().is_some())
    }

    /// The same for a file that is about to change in all but its `steady` bytes. It is known by those from then on.
    pub fn has_changing(&mut self, name: &str, steady: Range<u64>) -> io::Result<bool> {
        if self.fitting(name).any(|it| it.length.is_none() && it.span.end <= steady.end) {
            return Ok(true);
        } else if !self.has(name)? {
            return Ok(false);
        }
        self.note(name, Stamp::of(&self.folder.join(name), None, steady)?).map(|()| true)
    }

    /// Puts on record that the file of this `name` is about to get a `stamp`.
    pub fn note(&mut self, name: &str, stamp: Stamp) -> io::Result<()> {
        if self.known.get(name).is_some_and(|stamps| stamps.contains(&stamp)) {
            return Ok(());
        }
        let text =
            if self.is_saved { String::new() } else { text(&self.known) } + &stamp.line(name);
        let mut file = File::options().append(true).create(true).open(self.folder.join(LEDGER))?;
        file.write_all(text.as_bytes())?;
        file.sync_data()?;
        (self.is_saved, self.is_read) = (true, false);
        self.known.entry(name.into()).and_modify(|stamps| *stamps = vec![stamp]);
        Ok(())
    }

    /// The text of a ledger that has only the finished form of the `present` files.
    pub fn summary(&mut self, present: &[String]) -> io::Result<String> {
        self.read()?;
        let mut finished = BTreeMap::new();
        for name in present {
            let stamp = match self.known.get(name).map(Vec::as_slice) {
                Some([only]) if only.length.is_some() => only.clone(),
                _ if self.fitting(name).next().is_some() => {
                    Stamp::finished(name, &self.folder.join(name))?
                }
                _ => continue,
            };
            finished.insert(name.clone(), vec![stamp]);
        }
        Ok(text(&finished))
    }

    fn fitting(&self, name: &str) -> impl Iterator<Item = &Stamp> {
        let path = self.folder.join(name);
        self.known.get(name).into_iter().flatten().rev().filter(move |stamp| stamp.fits(&path))
    }

    /// Reads the file, and says whether it may have had more than was known.
    fn read(&mut self) -> io::Result<bool> {
        if self.is_read {
            return Ok(false);
        }
        let bytes = fs::read(self.folder.join(LEDGER))?;
        self.known.clear();
        for (name, stamp) in String::from_utf8_lossy(&bytes).lines().filter_map(Stamp::parse) {
            self.known.entry(name.into()).or_default().push(stamp);
        }
        self.is_read = true;
        Ok(true)
    }
}

fn text(files: &BTreeMap<String, Vec<Stamp>>) -> String {
    let lines = files.iter().flat_map(|(name, stamps)| stamps.iter().map(|stamp| stamp.line(name)));
    lines.fold(HEADING.into(), |text, line| text + &line)
}
