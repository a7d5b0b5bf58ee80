//! The formats of a recording, and which module writes each.

use std::fmt;

use tautcloth_core::Record;
use tautcloth_simulation::Result;

use super::{Folder, Shot, caches, gltf, pictures, usd, vtk};

/// A kind of file that a [`Recorder`](crate::Recorder) writes. `NAME` is that of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `NAME_0000.obj`, `NAME_0001.obj` and so on, with digits that read back to the same bits.
    Obj,
    /// `shot.usda`, with up to three layers for each object.
    Usd,
    /// `NAME.pc2`, a point cache for the mesh `NAME_0000.obj`.
    Pc2,
    /// `NAME.mdd`, likewise.
    Mdd,
    /// `NAME_0000.vtu` and so on with strain, stress and velocity, and `shot.pvd`, which lists them.
    Vtu,
    /// `shot.glb`, binary glTF with a morph target for each frame, for short clips.
    Glb,
    /// `shot_0000.png` and so on.
    Png,
    /// `shot.gif`.
    Gif,
    /// `steps.csv` and `timings.csv`, the report of each frame. They are always written.
    Csv,
}

impl Format {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::Obj,
        Self::Usd,
        Self::Pc2,
        Self::Mdd,
        Self::Vtu,
        Self::Glb,
        Self::Png,
        Self::Gif,
        Self::Csv,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["obj", "usd", "pc2", "mdd", "vtu", "glb", "png", "gif", "csv"][self as usize]
    }

    /// The one of this `name`, in either case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Record for Format {
    fn write(&self, out: &mut Vec<u8>) {
        self.to_string().write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Self::named(&String::read(input)?)
    }
}

/// Adds the present frame of a `shot` to the files of `formats`.
pub(super) fn write_frame(formats: &[Format], folder: &mut Folder, shot: &Shot) -> Result<()> {
    let (has, frame) = (|format| formats.contains(&format), shot.scene.frame());
    let is_cached = has(Format::Pc2) || has(Format::Mdd);
    if has(Format::Obj) || (is_cached && frame == 0) {
        for (stem, object, look) in shot.objects_and_looks() {
            let mesh = object.start.with_positions(&object.written_positions(shot.sim())?)?;
            folder.write(&format!("{stem}_{frame:04}.obj"), |file| {
                mesh.write_obj_with(file, &look.libraries, Some(&look.shading))
            })?;
        }
    }
    if has(Format::Png) || has(Format::Gif) {
        pictures::keep_frame(folder, shot)?;
    }
    formats.iter().try_for_each(|format| match format {
        Format::Usd => usd::write_frame(folder, shot),
        Format::Pc2 => caches::write_pc2(folder, shot),
        Format::Mdd => caches::write_mdd(folder, shot),
        Format::Vtu => vtk::write_frame(folder, shot),
        Format::Glb => gltf::keep_frame(folder, shot),
        _ => Ok(()),
    })
}

/// Completes the files of a `format` for the `count` frames that there are, the start included.
pub(super) fn close(format: Format, folder: &mut Folder, shot: &Shot, count: usize) -> Result<()> {
    match format {
        Format::Mdd => caches::close_mdd(folder, shot, count),
        Format::Glb => gltf::write(folder, shot, count),
        Format::Png => pictures::write_png(folder, shot, count),
        Format::Gif => pictures::write_gif(folder, shot, count),
        _ => Ok(()),
    }
}
