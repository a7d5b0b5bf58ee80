//! PNG and GIF. One camera frames the whole motion, so the drawings wait in a file until the run ends.

use tautcloth_render::{Drawing, Reel};
use tautcloth_simulation::Result;

use super::names::{GIF, png};
use super::spool::Spool;
use super::{Folder, Shot};

pub(super) fn keep_frame(folder: &mut Folder, shot: &Shot) -> Result<()> {
    let frame = shot.scene.frame();
    Spool::append(folder, frame, Drawing { time: shot.time(frame), ..shot.sim().drawing()? })
}

pub(super) fn write_png(folder: &mut Folder, shot: &Shot, count: usize) -> Result<()> {
    play(&Spool::open(folder, count)?, shot, |reel| {
        (0..count).try_for_each(|frame| folder.write(&png(frame), |out| reel.write_png(frame, out)))
    })
}

pub(super) fn write_gif(folder: &mut Folder, shot: &Shot, count: usize) -> Result<()> {
    play(&Spool::open(folder, count)?, shot, |reel| folder.write(GIF, |out| reel.write_gif(out)))
}

/// Framing reads every drawing, so damage shows before anything is saved.
fn play(spool: &Spool, shot: &Shot, save: impl FnOnce(&Reel) -> Result<()>) -> Result<()> {
    let reel = Reel::new(spool, &shot.scene.view())?;
    spool.require_sound()?;
    save(&reel).and(spool.require_sound())
}
