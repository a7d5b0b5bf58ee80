//! PNG and GIF files.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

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
        let palette =
            Palette::learn(frames.sample(PALETTE_FRAMES).map(|drawing| painter.paint(&drawing)));
        let [width, height] = size.map(|pixels| pixels as u16);
        let mut encoder = gif::Encoder::new(out, width, height, &palette.colours())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;

        // Rounding the times, and not the delays, keeps the errors from adding up.
        let tick = |drawing: &Drawing| (TICKS_A_SECOND * drawing.time).round();
        let mut drawings = (0..frames.count()).map(|index| frames.frame(index)).peekable();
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
