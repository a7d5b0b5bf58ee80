//! Binary glTF, with a morph target for each frame. The description of all targets comes first in the file, so the
//! positions wait in another until the run ends, and are read twice: for their bounds, and to be copied.

mod buffer;
mod document;
mod geometry;
mod textures;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use nalgebra::Vector3;
use tautcloth_simulation::internal::file_error;
use tautcloth_simulation::{Result, Vec3};

use super::names::{GLB, POSITIONS};
use super::{Folder, Shot, singles};
use document::Document;
use geometry::Geometry;
use textures::Textures;

/// The most morph targets that common viewers take, and the most that are written.
const MOST_TARGETS_SHOWN: usize = 256;
const MOST_TARGETS: usize = 10_000;

/// The file counts its bytes in 32 bits. This leaves room for all but the targets.
const MOST_TARGET_BYTES: u64 = 3 << 30;

/// Each primitive lists every target. This is what an entry takes while the text is built.
const TARGET_ENTRY_BYTES: u64 = 1000;

type Single = Vector3<f32>;

/// Refuses a shot that glTF cannot hold, and warns of one that viewers may not play.
pub(super) fn vet(shot: &Shot) -> Result<Option<String>, String> {
    let geometries = shot.objects_and_looks().map(|(_, object, look)| Geometry::of(object, look));
    let (vertices, primitives) = geometries
        .fold((0, 0), |sums, it| (sums.0 + it.vertices.len(), sums.1 + it.primitives.len()));
    let (frames, remedy) = (shot.scene.frames(), "use usd, pc2 or mdd for a long shot");
    let bytes = (24 * vertices as u64 + TARGET_ENTRY_BYTES * primitives as u64) * frames as u64;
    if frames > MOST_TARGETS || bytes > MOST_TARGET_BYTES {
        return Err(format!(
            "{frames} frames of {vertices} vertices in {primitives} parts are too many for glTF; {remedy}"
        ));
    }
    let warning = || {
        format!(
            "glTF needs {frames} morph targets, and many viewers stop at {MOST_TARGETS_SHOWN}; {remedy}"
        )
    };
    Ok((frames > MOST_TARGETS_SHOWN).then(warning))
}

pub(super) fn keep_frame(folder: &mut Folder, shot: &Shot) -> Result<()> {
    let y_up = |at: Vec3| if shot.sim().is_planar() { at } else { Vec3::new(at.x, at.z, -at.y) };
    let mut positions = Vec::new();
    for (_, object) in shot.objects() {
        positions.extend(object.positions(shot.sim())?.into_iter().map(y_up));
    }
    folder.append(POSITIONS, &[], &singles(&positions, f32::to_le_bytes), "")
}

pub(super) fn write(folder: &mut Folder, shot: &Shot, count: usize) -> Result<()> {
    let (path, mut measured) = (folder.path(POSITIONS), io::sink());
    let mut positions = File::open(&path).map_err(file_error("read", &path))?;
    let textures = textures::load(shot);
    let (text, length) = lay_out(&mut positions, shot, &textures, count, &mut measured)
        .map_err(file_error("read", &path))?;
    let word = |number: usize| {
        u32::try_from(number)
            .map(u32::to_le_bytes)
            .map_err(|_| io::Error::from(io::ErrorKind::FileTooLarge))
    };
    folder.write(GLB, |out| {
        let binary = if length > 0 { [word(length)?, *b"BIN\0"].concat() } else { Vec::new() };
        out.write_all(
            [
                *b"glTF",
                word(2)?,
                word(20 + text.len() + binary.len() + length)?,
                word(text.len())?,
                *b"JSON",
            ]
            .as_flattened(),
        )?;
        out.write_all(&[text.as_bytes(), &binary].concat())?;
        lay_out(&mut positions, shot, &textures, count, out).map(drop)
    })
}

/// Writes the binary part to `out`, and returns the text that describes it and its length.
fn lay_out(
    positions: &mut File,
    shot: &Shot,
    textures: &Textures,
    count: usize,
    out: &mut dyn Write,
) -> io::Result<(String, usize)> {
    let sizes = || shot.objects().map(|(_, object)| 12 * object.start.positions().len());
    let (stride, mut start) = (sizes().sum::<usize>() as u64, 0);
    let mut document = Document::new(out, textures);
    for ((_, object, look), size) in shot.objects_and_looks().zip(sizes()) {
        let frames =
            (0..count as u64).map(|frame| read_vectors(positions, frame * stride + start, size));
        document.add_object(&Geometry::of(object, look), frames)?;
        start += size as u64;
    }
    document.finish(&(0..count).map(|frame| shot.time(frame) as f32).collect::<Vec<_>>())
}

fn read_vectors(file: &mut File, offset: u64, size: usize) -> io::Result<Vec<Single>> {
    let mut bytes = vec![0; size];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes
        .as_chunks::<4>()
        .0
        .as_chunks::<3>()
        .0
        .iter()
        .map(|xyz| xyz.map(f32::from_le_bytes).into())
        .collect())
}
