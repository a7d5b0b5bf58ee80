//! Point caches. PC2 is little-endian and counts frames; MDD is big-endian and has the time of each.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{Frames, MAX_FRAMES};
use crate::files::{file_error, open as open_file};
use crate::{Error, MAX_VERTICES, Vec3};

const SIGNATURE: &[u8] = b"POINTCACHE2\0";

pub(super) struct Cache {
    path: PathBuf,
    is_mdd: bool,
    frames: usize,
    points: usize,
}

/// The cache, how many frames lie between its samples, and their times from zero if it states them.
pub(super) fn open(path: &Path, is_mdd: bool) -> Result<(Cache, f64, Option<Vec<f64>>), Error> {
    let (invalid, length) =
        (|problem| Error::invalid(path.display(), problem), open_file(path, u64::MAX)?.1);
    let empty = Cache { path: path.into(), is_mdd, frames: 0, points: 0 };
    if length < empty.start_of(0) {
        return Err(invalid(format!("its {length} bytes end within the header; export it again")));
    }
    let head = empty.words(0, empty.start_of(0) as usize / 4)?;
    let (frames, points, sampling) = match head[..] {
        [frames, points] => (frames, points, 1.0),
        [a, b, c, 1, points, _, sampling, frames]
            if [a, b, c].map(u32::to_le_bytes).concat() == SIGNATURE =>
        {
            (frames, points, f32::from_bits(sampling))
        }
        _ => {
            return Err(invalid(
                "it does not start as PC2 of version 1 does; is it a point cache?".into(),
            ));
        }
    };
    let cache = Cache { frames: frames as usize, points: points as usize, ..empty };
    if !((1..=MAX_FRAMES).contains(&cache.frames) && (1..=MAX_VERTICES).contains(&cache.points)) {
        return Err(invalid(format!(
            "its header has {frames} frames of {points} vertices, and the limits are from 1 to {MAX_FRAMES} and {MAX_VERTICES}; is it a point cache?"
        )));
    } else if length < cache.start_of(cache.frames) {
        let frame = length.saturating_sub(cache.start_of(0)) / (12 * u64::from(points));
        return Err(invalid(format!("it ends within frame {frame} of {frames}; is it cut short?")));
    }
    let times = is_mdd.then(|| cache.words(8, cache.frames)).transpose()?.map(|words| {
        let time = |word: &u32| f64::from(f32::from_bits(*word));
        Vec::from_iter(words.iter().map(|word| time(word) - time(&words[0])))
    });
    // Some exporters leave the times, or the sampling, zero.
    let times =
        times.filter(|it| it.is_sorted_by(|a, b| a < b) && it.iter().all(|time| time.is_finite()));
    Ok((cache, if sampling > 0.0 && sampling.is_finite() { sampling.into() } else { 1.0 }, times))
}

impl Cache {
    /// The byte at which a `frame` starts.
    fn start_of(&self, frame: usize) -> u64 {
        let head = if self.is_mdd { 8 + 4 * self.frames as u64 } else { 32 };
        head + 12 * self.points as u64 * frame as u64
    }

    /// So many words of four bytes from a `start` on.
    fn words(&self, start: u64, count: usize) -> Result<Vec<u32>, Error> {
        let mut words = vec![[0; 4]; count];
        let read = |mut file: File| {
            file.seek(SeekFrom::Start(start))
                .and_then(|_| file.read_exact(words.as_flattened_mut()))
        };
        File::open(&self.path).and_then(read).map_err(file_error("read", &self.path))?;
        Ok(words
            .into_iter()
            .map(if self.is_mdd { u32::from_be_bytes } else { u32::from_le_bytes })
            .collect())
    }
}

impl Frames for Cache {
    fn count(&self) -> usize {
        self.frames
    }

    fn read(&self, frame: usize) -> Result<Vec<Vec3>, Error> {
        let words = self.words(self.start_of(frame), 3 * self.points)?;
        let positions =
            words.as_chunks().0.iter().map(|it: &[u32; 3]| it.map(|it| f32::from_bits(it).into()));
        let positions = Vec::from_iter(positions.map(Vec3::from));
        crate::mesh::check_positions(&positions).map_err(|error| {
            Error::invalid(self.path.display(), format!("frame {frame}: {error}"))
        })?;
        Ok(positions)
    }
}
