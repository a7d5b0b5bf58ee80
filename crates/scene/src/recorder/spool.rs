//! The file in which drawings wait. Each follows its length, and leaves out what it shares with the first.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use tautcloth_core::{Record, record};
use tautcloth_render::{Drawing, Frames, Level, Line, Surface};
use tautcloth_simulation::internal::file_error;
use tautcloth_simulation::{Result, Vec3};

use super::Folder;
use super::names::DRAWINGS;

/// A drawing, less what it shares with the first.
struct Kept {
    time: f64,
    down: Option<Vec3>,
    surfaces: Vec<KeptSurface>,
    lines: Vec<((Vec3, Vec3), f64)>,
    dots: Vec<Vec3>,
    pins: Vec<Vec3>,
    levels: Vec<(f64, bool)>,
}

struct KeptSurface {
    shape: Option<(Vec<Vec3>, Vec<f64>)>,
    triangles: Option<Vec<[usize; 3]>>,
    faceted: bool,
    solid: bool,
}

record!(Kept { time, down, surfaces, lines, dots, pins, levels });
record!(KeptSurface { shape, triangles, faceted, solid });

impl Kept {
    fn new(drawing: Drawing, first: &Drawing) -> Self {
        let surfaces = drawing.surfaces.into_iter().enumerate().map(
            |(index, Surface { positions, strains, triangles, faceted, solid })| {
                let first = first.surfaces.get(index);
                let is_still = first
                    .is_some_and(|first| first.positions == positions && first.strains == strains);
                let is_alike = first.is_some_and(|first| first.triangles == triangles);
                KeptSurface {
                    shape: (!is_still).then_some((positions, strains)),
                    triangles: (!is_alike).then(|| triangles.to_vec()),
                    faceted,
                    solid,
                }
            },
        );
        Self {
            time: drawing.time,
            down: drawing.down,
            surfaces: surfaces.collect(),
            lines: drawing.lines.iter().map(|line| (line.ends.into(), line.strain)).collect(),
            dots: drawing.dots,
            pins: drawing.pins,
            levels: drawing.levels.iter().map(|level| (level.height, level.liquid)).collect(),
        }
    }

    /// Unless it is damaged.
    fn drawing(self, first: &Drawing) -> Option<Drawing> {
        let surfaces = self.surfaces.into_iter().enumerate().map(
            |(index, KeptSurface { shape, triangles, faceted, solid })| {
                let first = first.surfaces.get(index);
                let (positions, strains) = shape.or_else(|| {
                    first.map(|first| (first.positions.clone(), first.strains.clone()))
                })?;
                let triangles: Arc<[_]> = triangles
                    .map(Arc::from)
                    .or_else(|| first.map(|first| Arc::clone(&first.triangles)))?;
                let fits = strains.len() == positions.len()
                    && triangles.as_flattened().iter().all(|&corner| corner < positions.len());
                fits.then_some(Surface { positions, strains, triangles, faceted, solid })
            },
        );
        Some(Drawing {
            time: self.time,
            planar: self.down.is_some(),
            down: self.down,
            surfaces: surfaces.collect::<Option<_>>()?,
            lines: self
                .lines
                .into_iter()
                .map(|(ends, strain)| Line { ends: ends.into(), strain })
                .collect(),
            dots: self.dots,
            pins: self.pins,
            levels: self
                .levels
                .into_iter()
                .map(|(height, liquid)| Level { height, liquid })
                .collect(),
            traces: Vec::new(),
        })
    }
}

pub(super) struct Spool {
    path: PathBuf,
    file: File,
    /// The start and the length of each.
    spans: Vec<(u64, u64)>,
    first: Drawing,
    /// The last failure to read one.
    error: Cell<Option<io::Error>>,
}

impl Spool {
    /// Adds the `drawing` of a `frame` to the file.
    pub fn append(folder: &mut Folder, frame: usize, drawing: Drawing) -> Result<()> {
        let first = if frame == 0 { Drawing::default() } else { Self::open(folder, 1)?.first };
        folder.append(DRAWINGS, &[], &Kept::new(drawing, &first).to_record().to_record(), "")
    }

    /// The first `count` drawings, one or more.
    pub fn open(folder: &Folder, count: usize) -> Result<Self> {
        let path = folder.path(DRAWINGS);
        Self::index(path.clone(), count).map_err(file_error("read", &path))
    }

    /// Fails if it has given the first drawing in place of one that it could not read.
    pub fn require_sound(&self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err).map_err(file_error("read", &self.path))
    }

    fn index(path: PathBuf, count: usize) -> io::Result<Self> {
        let (mut file, mut spans) = (File::open(&path)?, Vec::new());
        for _ in 0..count {
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            spans.push((file.stream_position()?, u64::from_le_bytes(length)));
            file.seek_relative(i64::from_le_bytes(length))?;
        }
        let spool = Self { path, file, spans, first: Drawing::default(), error: Cell::new(None) };
        Ok(Self { first: spool.read(0)?, ..spool })
    }

    fn read(&self, frame: usize) -> io::Result<Drawing> {
        let ((start, length), mut file, mut bytes) = (self.spans[frame], &self.file, Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.take(length).read_to_end(&mut bytes)?;
        let damaged =
            || io::Error::new(io::ErrorKind::InvalidData, format!("frame {frame} is damaged"));
        Kept::from_record(&bytes).and_then(|kept| kept.drawing(&self.first)).ok_or_else(damaged)
    }
}

impl Frames for Spool {
    fn count(&self) -> usize {
        self.spans.len()
    }

    fn frame(&self, index: usize) -> Cow<'_, Drawing> {
        self.read(index).map(Cow::Owned).unwrap_or_else(|error| {
            self.error.set(Some(error));
            Cow::Borrowed(&self.first)
        })
    }
}
