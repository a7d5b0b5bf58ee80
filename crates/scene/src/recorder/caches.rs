//! Point caches: the positions of each frame in single precision, little-endian in PC2 and big-endian in MDD.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use tautcloth_simulation::Result;
use tautcloth_simulation::internal::file_error;

use super::{Folder, Shot, singles};

/// The bytes of an MDD file that never change: its count of points, and the time of the start.
const MDD_STEADY: Range<u64> = 4..12;

pub(super) fn write_pc2(folder: &mut Folder, shot: &Shot) -> Result<()> {
    for (stem, object) in shot.objects() {
        let positions = object.written_positions(shot.sim())?;
        let [version, points, samples] =
            [1, positions.len(), shot.scene.frame() + 1].map(|count| (count as u32).to_le_bytes());
        let [start, sampling] = [0.0, 1.0].map(f32::to_le_bytes);
        let head = [&b"POINTCACHE2\0"[..], &version, &points, &start, &sampling, &samples].concat();
        folder.append(&format!("{stem}.pc2"), &head, &singles(&positions, f32::to_le_bytes), "")?;
    }
    Ok(())
}

/// The head of MDD grows with the frames, so it is made for all that are planned, and cut down at an early stop.
pub(super) fn write_mdd(folder: &mut Folder, shot: &Shot) -> Result<()> {
    let frame = shot.scene.frame();
    // Past the plan, doubling keeps the copying linear.
    let planned = if frame <= shot.scene.frames() {
        shot.scene.frames() + 1
    } else {
        (frame + 1).next_power_of_two()
    };
    for (stem, object) in shot.objects() {
        let (name, positions) = (format!("{stem}.mdd"), object.written_positions(shot.sim())?);
        let layout = Mdd { frames: planned, points: positions.len() };
        layout.impose(folder, &name, shot, frame)?;
        folder.edit(&name, MDD_STEADY, |file| {
            file.seek(SeekFrom::Start(layout.offset(frame)))?;
            file.write_all(&singles(&positions, f32::to_be_bytes))
        })?;
    }
    Ok(())
}

/// Refuses to go on with an MDD file that has fewer than `count` frames.
pub(super) fn require_whole_mdd(folder: &Folder, shot: &Shot, count: usize) -> Result<()> {
    shot.objects().try_for_each(|(stem, object)| {
        Mdd::open(folder, &format!("{stem}.mdd"), object.start.positions().len(), count).map(drop)
    })
}

pub(super) fn close_mdd(folder: &mut Folder, shot: &Shot, count: usize) -> Result<()> {
    let each = shot.objects().map(|(stem, object)| {
        Mdd { frames: count, points: object.start.positions().len() }.impose(
            folder,
            &format!("{stem}.mdd"),
            shot,
            count,
        )
    });
    each.fold(Ok(()), Result::and)
}

#[derive(Clone, Copy)]
struct Mdd {
    frames: usize,
    points: usize,
}

impl Mdd {
    /// A file that must have so many frames `kept`, and its layout.
    fn open(folder: &Folder, name: &str, points: usize, kept: usize) -> Result<(File, Self)> {
        let (path, mut count) = (folder.path(name), [0; 4]);
        let mut file = File::open(&path).map_err(file_error("read", &path))?;
        let about = file.read_exact(&mut count).and_then(|()| file.metadata());
        let length = about.map_err(file_error("read", &path))?.len();
        let layout = Self { frames: u32::from_be_bytes(count) as usize, points };
        if layout.frames < kept || length < layout.offset(kept) {
            return Err(folder.lost_frames(name));
        }
        Ok((file, layout))
    }

    /// Where the positions of a `frame` begin.
    fn offset(self, frame: usize) -> u64 {
        8 + 4 * self.frames as u64 + 12 * self.points as u64 * frame as u64
    }

    fn write_head(self, out: &mut impl Write, shot: &Shot) -> io::Result<()> {
        out.write_all(
            [self.frames, self.points].map(|count| (count as u32).to_be_bytes()).as_flattened(),
        )?;
        (0..self.frames)
            .try_for_each(|frame| out.write_all(&(shot.time(frame) as f32).to_be_bytes()))
    }

    /// Gives a file this layout, with the first frames that it has `kept`.
    fn impose(self, folder: &mut Folder, name: &str, shot: &Shot, kept: usize) -> Result<()> {
        if kept == 0 {
            return folder.write(name, |out| self.write_head(out, shot));
        }
        let (mut file, old) = Self::open(folder, name, self.points, kept)?;
        if old.frames == self.frames {
            return folder.edit(name, MDD_STEADY, |file| file.set_len(self.offset(kept)));
        }
        let copied = folder.write(name, |out| {
            self.write_head(out, shot)?;
            file.seek(SeekFrom::Start(old.offset(0)))?;
            io::copy(&mut file.take(old.offset(kept) - old.offset(0)), out).map(drop)
        });
        match copied {
            Err(_) if self.frames < old.frames => {
                folder.edit(name, MDD_STEADY, |file| self.close_up(file, old, shot, kept))
            }
            outcome => outcome,
        }
    }

    /// Moves the frames up to a shorter head, for a disk with no room for a copy. Meanwhile it claims to have none.
    fn close_up(self, file: &mut File, old: Self, shot: &Shot, kept: usize) -> io::Result<()> {
        file.write_all(&[0; 4])?;
        let mut positions = vec![0; 12 * self.points];
        for frame in 0..kept {
            file.seek(SeekFrom::Start(old.offset(frame)))?;
            file.read_exact(&mut positions)?;
            file.seek(SeekFrom::Start(self.offset(frame)))?;
            file.write_all(&positions)?;
        }
        file.set_len(self.offset(kept))?;
        file.rewind()?;
        self.write_head(file, shot)
    }
}
