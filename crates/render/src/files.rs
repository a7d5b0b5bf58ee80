//! PNG and GIF files.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use color_quant::NeuQuant;
use rayon::prelude::*;

use crate::colour::{INK, PAPER, PIN, encode};
use crate::painter::Painter;
use crate::{Drawing, Error, Frames, View};

/// GIF counts time in hundredths of a second, and players slow down any delay under two.
const TICKS_A_SECOND: f64 = 100.0;
const SHORTEST_DELAY: f64 = 2.0;

/// The last frame stays this many ticks, so that a loop has a visible end.
const FINAL_DELAY: u16 = 60;

/// How many frames, spread over the animation, choose its palette.
const PALETTE_FRAMES: usize = 6;

/// Writes each of `frames` as a PNG file at the `path` for its number, framed and coloured to suit them all.
pub fn save_png(
    frames: &dyn Frames,
    path: impl Fn(usize) -> PathBuf,
    view: &View,
) -> Result<(), Error> {
    let painter = Painter::new(frames, view)?;
    (0..frames.count()).try_for_each(|index| {
        write_png(&path(index), view.size, &painter.paint(&frames.frame(index)))
    })
}

pub(crate) fn write_png(
    path: &Path,
    [width, height]: [usize; 2],
    pixels: &[u8],
) -> Result<(), Error> {
    write_file(path, |file| {
        let mut encoder = png::Encoder::new(file, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        Ok(writer.finish()?)
    })
}

/// Writes `frames` as a looping GIF that plays in the time of the simulation, or at 50 frames a
/// second if they are closer together than that.
pub fn save_gif(frames: &dyn Frames, path: &Path, view: &View) -> Result<(), Error> {
    let painter = Painter::new(frames, view)?;
    let palette =
        Palette::learn(frames.sample(PALETTE_FRAMES).map(|drawing| painter.paint(&drawing)));
    let [width, height] = view.size.map(|pixels| pixels as u16);
    // Rounding the times, and not the delays, keeps the errors from adding up.
    let tick = |drawing: &Drawing| (TICKS_A_SECOND * drawing.time).round();
    let mut drawings = (0..frames.count()).map(|index| frames.frame(index)).peekable();

    write_file(path, |file| {
        let encode = || -> Result<(), gif::EncodingError> {
            let mut encoder = gif::Encoder::new(file, width, height, &palette.colours())?;
            encoder.set_repeat(gif::Repeat::Infinite)?;
            while let Some(drawing) = drawings.next() {
                let ticks = drawings.peek().map(|next| tick(next) - tick(&drawing));
                let delay = ticks.map_or(FINAL_DELAY, |ticks| ticks.max(SHORTEST_DELAY) as u16);
                let buffer = palette.indices(&painter.paint(&drawing)).into();
                encoder.write_frame(&gif::Frame {
                    width,
                    height,
                    delay,
                    buffer,
                    ..Default::default()
                })?;
            }
            encoder.into_inner().map(drop)
        };
        encode().map_err(io::Error::other)
    })
}

pub(crate) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let outcome = File::create(path).map(BufWriter::new).and_then(|mut file| {
        write(&mut file)?;
        file.flush()
    });
    outcome.map_err(|source| Error::Write { path: path.into(), source })
}

/// One palette for all frames, so that colours do not flicker.
struct Palette {
    /// The flat colours are kept exactly: they are too rare, or too common, to be learned well.
    exact: [[u8; 3]; 3],
    learned: NeuQuant,
}

impl Palette {
    fn learn(pictures: impl Iterator<Item = Vec<u8>>) -> Self {
        let exact = [PAPER, INK, PIN].map(encode);
        let mut samples: Vec<u8> = exact.iter().flat_map(|colour| opaque(colour)).collect();
        for picture in pictures {
            let stride = (picture.len() >> 20) | 1;
            let pixels = picture.chunks_exact(3).step_by(stride).filter(|&pixel| pixel != exact[0]);
            samples.extend(pixels.flat_map(opaque));
        }
        Self { exact, learned: NeuQuant::new(1, 256 - exact.len(), &samples) }
    }

    fn colours(&self) -> Vec<u8> {
        [self.exact.as_flattened(), &self.learned.color_map_rgb()].concat()
    }

    fn indices(&self, picture: &[u8]) -> Vec<u8> {
        let index = |pixel: &[u8]| {
            let exact = self.exact.iter().position(|colour| colour == pixel);
            exact.unwrap_or_else(|| self.exact.len() + self.learned.index_of(&opaque(pixel))) as u8
        };
        picture.par_chunks_exact(3).map(index).collect()
    }
}

fn opaque(pixel: &[u8]) -> [u8; 4] {
    [pixel[0], pixel[1], pixel[2], u8::MAX]
}
