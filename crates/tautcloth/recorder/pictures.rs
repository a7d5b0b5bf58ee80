//! PNG and GIF. One camera frames the whole motion, so the drawings wait in a file until the run ends.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use tautcloth_core::{Record, record};
use tautcloth_render::{Drawing, Frames, Level, Line, Surface, save_gif, save_png};

use super::names::{DRAWINGS, GIF};
use super::{Folder, Shot};
use crate::drawing::draw;
use crate::files::{PARTIAL, file_error};
use crate::{PictureError, Result, Vec3};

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

pub(super) fn keep_frame(folder: &mut Folder, shot: &Shot) -> Result<()> {
    let first =
        if shot.scene.frame() == 0 { Drawing::default() } else { Spool::open(folder, 1)?.first };
    let drawing = Drawing { time: shot.time(shot.scene.frame()), ..draw(shot.sim())? };
    folder.append(DRAWINGS, &[], &Kept::new(drawing, &first).to_record().to_record(), "")
}

pub(super) fn write_png(folder: &Folder, shot: &Shot, count: usize) -> Result<()> {
    let name = |frame| format!("shot_{frame:04}.png");
    play(folder, count, (0..count).map(name), |frames| {
        save_png(frames, |frame| folder.path(&(name(frame) + PARTIAL)), &shot.scene.view())
    })
}

pub(super) fn write_gif(folder: &Folder, shot: &Shot, count: usize) -> Result<()> {
    play(folder, count, [GIF.into()], |frames| {
        save_gif(frames, &folder.path(&format!("{GIF}{PARTIAL}")), &shot.scene.view())
    })
}

/// Has `save` write partial files in the order of their `names`, and gives those to the ones that it completes.
fn play(
    folder: &Folder,
    count: usize,
    names: impl IntoIterator<Item = String>,
    save: impl FnOnce(&Spool) -> Result<(), PictureError>,
) -> Result<()> {
    let spool = Spool::open(folder, count)?;
    let saved = save(&spool);
    if let Some(error) = spool.error.into_inner() {
        return Err(file_error("read", &folder.path(DRAWINGS))(error));
    }
    for name in names {
        let (partial, path) = (folder.path(&format!("{name}{PARTIAL}")), folder.path(&name));
        if matches!(&saved, Err(PictureError::Write { path, .. }) if *path == partial) {
            drop(fs::remove_file(partial));
            break;
        }
        fs::rename(partial, &path).map_err(file_error("write", &path))?;
    }
    Ok(saved?)
}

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

/// The file of the drawings, each of which follows its length.
struct Spool {
    file: File,
    /// The start and the length of each.
    spans: Vec<(u64, u64)>,
    first: Drawing,
    /// The first failure to read one.
    error: OnceCell<io::Error>,
}

impl Spool {
    fn open(folder: &Folder, count: usize) -> Result<Self> {
        let path = folder.path(DRAWINGS);
        File::open(&path)
            .and_then(|file| Self::index(file, count))
            .map_err(file_error("read", &path))
    }

    fn index(mut file: File, count: usize) -> io::Result<Self> {
        let mut spans = Vec::new();
        for _ in 0..count {
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            spans.push((file.stream_position()?, u64::from_le_bytes(length)));
            file.seek_relative(i64::from_le_bytes(length))?;
        }
        let spool = Self { file, spans, first: Drawing::default(), error: OnceCell::new() };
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
            self.error.get_or_init(|| error);
            Cow::Borrowed(&self.first)
        })
    }
}
