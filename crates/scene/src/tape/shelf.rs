//! Keeps records in memory up to a limit, and the rest in a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use tautcloth_core::Record;
use tautcloth_simulation::Result;
use tautcloth_simulation::internal::file_error;

pub(super) struct Shelf {
    /// How many more bytes it may keep in memory.
    room: usize,
    /// The file has no name, so the system frees it however the process ends.
    file: Mutex<Option<File>>,
}

/// A record that was put on a shelf.
pub(super) enum Slot {
    InMemory(Box<[u8]>),
    OnDisk { start: u64, length: usize },
}

impl Shelf {
    pub fn new(room: usize) -> Self {
        Self { room, file: Mutex::default() }
    }

    pub fn put(&mut self, record: &impl Record) -> Result<Slot> {
        let bytes = record.to_record();
        if let Some(room) = self.room.checked_sub(bytes.len()) {
            self.room = room;
            return Ok(Slot::InMemory(bytes.into()));
        }
        self.with_file("write", |file| {
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(&bytes).map(|()| Slot::OnDisk { start, length: bytes.len() })
        })
    }

    pub fn get<T: Record>(&self, slot: &Slot) -> Result<T> {
        let record = match *slot {
            Slot::InMemory(ref bytes) => T::from_record(bytes),
            Slot::OnDisk { start, length } => self.with_file("read", |file| {
                let mut bytes = vec![0; length];
                file.seek(SeekFrom::Start(start))?;
                file.read_exact(&mut bytes).map(|()| T::from_record(&bytes))
            })?,
        };
        Ok(record.ok_or(io::Error::from(io::ErrorKind::InvalidData))?)
    }

    fn with_file<T>(
        &self,
        action: &'static str,
        task: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let opened = file.take().map_or_else(tempfile::tempfile, Ok);
        opened
            .and_then(|opened| task(file.insert(opened)))
            .map_err(file_error(action, &std::env::temp_dir()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_past_the_limit_go_to_disk_and_come_back_whole() -> Result<()> {
        let (mut shelf, records) =
            (Shelf::new(100), [vec![1.5; 10], vec![-2.0; 3], vec![0.25; 40]]);
        let slots = records.iter().map(|it| shelf.put(it)).collect::<Result<Vec<_>>>()?;
        assert!(matches!(slots[..], [Slot::InMemory(_), Slot::OnDisk { .. }, Slot::OnDisk { .. }]));
        for (slot, record) in slots.iter().zip(&records).rev() {
            assert_eq!(shelf.get::<Vec<f64>>(slot)?, *record);
        }
        Ok(())
    }
}
