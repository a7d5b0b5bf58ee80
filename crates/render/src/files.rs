//! PNG and GIF files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::painter::Painter;
use crate::palette::Palette;
use crate::{Drawing, Error, Frames, Picture, View};

/// GIF counts time in hundredths of a second, and players slow down any delay under two.
const TICKS_A_SECOND: f64 = 100.0;
const SHORTEST_DELAY: f64 = 2.0;

/// The last frame stays this many ticks, so that a loop has a visible end.
const FINAL_DELAY: u16 = 60;

/// How many frames, spread over the animation, choose its palette.
const PALETTE_FRAMES: usize = 6;

/// Threads paint and compress a frame each, as long as those have no more pixels than this in all.
const BATCH_PIXELS: usize = 1 << 21;

/// Frames under one camera and one scale of colour, which suit them all.
pub struct Reel<'a> {
    frames: &'a dyn Frames,
    painter: Painter,
    size: [usize; 2],
}

impl<'a> Reel<'a> {
    /// Looks at every one of `frames`.
    pub fn new(frames: &'a dyn Frames, view: &View) -> Result<Self, Error> {
        Ok(Self { frames, painter: Painter::new(frames, view)?, size: view.size })
    }

    /// The pixels of one frame.
    pub fn picture(&self, index: usize) -> Picture {
        self.painter.picture(&self.frames.frame(index), 3)
    }

    /// Writes one frame as a PNG.
    pub fn write_png(&self, index: usize, out: &mut dyn Write) -> io::Result<()> {
        write_png(out, self.size, &self.painter.paint(&self.frames.frame(index)))
    }

    /// Writes a looping GIF that plays in the time of the simulation, or at 50 frames a second if they are
    /// closer together than that.
    pub fn write_gif(&self, out: &mut dyn Write) -> io::Result<()> {
        self.encode_gif(out).map_err(io::Error::other)
    }

    fn encode_gif(&self, out: &mut dyn Write) -> Result<(), gif::EncodingError> {
        let Self { frames, painter, size } = self;
        let pictures = frames.sample(PALETTE_FRAMES).map(|drawing| painter.paint(&drawing));
        let palette = Palette::learn(&Vec::from_iter(pictures));
        let [width, height] = size.map(|pixels| pixels as u16);
        let mut encoder = gif::Encoder::new(out, width, height, palette.colours())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;

        // Rounding the times, and not the delays, keeps the errors from adding up.
        let tick = |drawing: &Drawing| (TICKS_A_SECOND * drawing.time).round();
        let batch = (BATCH_PIXELS / (size[0] * size[1])).clamp(1, rayon::current_num_threads());
        for first in (0..frames.count()).step_by(batch) {
            // One more than the batch gives the delay of its last frame.
            let drawings =
                Vec::from_iter((first..frames.count()).take(batch + 1).map(|at| frames.frame(at)));
            let compress = |(index, drawing): (usize, &Cow<Drawing>)| {
                let ticks = drawings.get(index + 1).map(|next| tick(next) - tick(drawing));
                let delay = ticks.map_or(FINAL_DELAY, |ticks| ticks.max(SHORTEST_DELAY) as u16);
                let buffer = palette.indices(&painter.paint(drawing)).into();
                let mut frame = gif::Frame { width, height, delay, buffer, ..Default::default() };
                frame.make_lzw_pre_encoded();
                frame
            };
            let compressed: Vec<_> =
                drawings.par_iter().take(batch).enumerate().map(compress).collect();
            compressed.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
        }
        encoder.into_inner().map(drop)
    }
}

pub(crate) fn write_png(
    out: &mut dyn Write,
    [width, height]: [usize; 2],
    pixels: &[u8],
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    Ok(writer.finish()?)
}

/// Makes the file of a picture.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let outcome = File::create(path).map(BufWriter::new).and_then(|mut file| {
        write(&mut file)?;
        file.flush()
    });
    outcome.map_err(|source| Error::File { path: path.into(), source })
}
