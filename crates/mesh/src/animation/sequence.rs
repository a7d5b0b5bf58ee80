//! A mesh file for each frame.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Frames, MAX_FRAMES};
use crate::files::file_error;
use crate::{Error, Mesh, Vec3};

pub(super) struct Sequence {
    files: Vec<PathBuf>,
    points: usize,
    /// The last even frame that was read and the last odd one, since each step needs the two round it.
    recent: Mutex<[Option<Frame>; 2]>,
}

/// The number of a frame, and its positions.
type Frame = (usize, Vec<Vec3>);

/// The files that a `pattern` with one `*` in its name matches, in the order of the numbers that stand there.
pub(super) fn files(pattern: &Path) -> Result<Vec<PathBuf>, Error> {
    let invalid = |problem| Error::invalid(pattern.display(), problem);
    let folder = pattern.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let (before, after) = name.split_once('*').unwrap_or((&name, ""));
    let mut found = Vec::new();
    for entry in folder.read_dir().map_err(file_error("read", folder))?.take(MAX_FRAMES) {
        let entry = entry.map_err(file_error("read", folder))?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // As in a shell, the star matches no hidden file.
        let middle = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        if let Some(middle) = middle.filter(|_| !(before.is_empty() && name.starts_with('.'))) {
            let (stem, number) = split(middle).ok_or_else(|| {
                invalid(format!("it matches {name:?}, which has no frame number; narrow the name"))
            })?;
            found.push((number, stem, entry.path()));
        }
    }
    found.sort();
    let clash = found.array_windows().find(|[a, b]| a.0 == b.0 || a.1 != b.1);
    if let Some([(.., one), (.., other)]) = clash {
        return Err(invalid(format!(
            "{one:?} and {other:?} are not frames of one sequence; narrow the name"
        )));
    }
    let step = found.array_windows().map(|[a, b]| b.0 - a.0).min().unwrap_or(1);
    match found.array_windows().find(|[a, b]| b.0 - a.0 > step) {
        _ if found.is_empty() => Err(invalid("no file matches it; correct the name".into())),
        Some([(number, _, file), _]) => {
            Err(invalid(format!("frame {} is missing after {file:?}; export it", number + step)))
        }
        None => Ok(found.into_iter().map(|(.., path)| path).collect()),
    }
}

/// A `name` without its last number, and that number.
fn split(name: &str) -> Option<(String, u64)> {
    let through = name.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let stem = through.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((format!("{stem}*{}", &name[through.len()..]), through[stem.len()..].parse().ok()?))
}

impl Sequence {
    /// The sequence of some `files`, of which there is at least one.
    pub fn new(files: &[PathBuf]) -> Result<Self, Error> {
        let points = Mesh::load(&files[0])?.positions.len();
        Ok(Self { files: files.into(), points, recent: Mutex::default() })
    }
}

impl Frames for Sequence {
    fn count(&self) -> usize {
        self.files.len()
    }

    fn read(&self, frame: usize) -> Result<Vec<Vec3>, Error> {
        let recent = &mut self.recent.lock().unwrap_or_else(PoisonError::into_inner)[frame % 2];
        if let Some((_, positions)) = recent.as_ref().filter(|it| it.0 == frame) {
            return Ok(positions.clone());
        }
        let (file, points) = (&self.files[frame], self.points);
        let positions = Mesh::load(file)?.positions;
        if positions.len() != points {
            let problem = format!(
                "frame {frame} has {} vertices, and frame 0 has {points}; export the same mesh in each",
                positions.len()
            );
            return Err(Error::invalid(file.display(), problem));
        }
        Ok(recent.insert((frame, positions)).1.clone())
    }
}
