//! A band of the picture, with several samples to a pixel and a depth for each.

use std::ops::Range;

use crate::colour::{Colour, encode};
use crate::{Vec2, Vec3};

/// The depth of marks that nothing hides.
pub(crate) const ON_TOP: f64 = 1e30;

/// Sample points on a square lattice over some rows of the picture.
pub(crate) struct Lattice {
    per_pixel: usize,
    columns: usize,
    rows: Range<usize>,
}

impl Lattice {
    pub fn new(width: usize, rows: Range<usize>, per_pixel: usize) -> Self {
        let rows = rows.start * per_pixel..rows.end * per_pixel;
        Self { per_pixel, columns: width * per_pixel, rows }
    }

    /// The index and position of each sample in a box.
    pub fn within(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = (usize, Vec2)> + use<> {
        let (scale, width, top) = (self.per_pixel as f64, self.columns, self.rows.start);
        let span = |axis: usize, limits: Range<usize>| {
            let first = (low[axis] * scale - 0.5).ceil() as usize;
            let end = (high[axis] * scale + 0.5).floor() as usize;
            first.max(limits.start)..end.min(limits.end)
        };
        let columns = span(0, 0..width);
        span(1, self.rows.clone()).flat_map(move |row| {
            columns.clone().map(move |column| {
                let position = Vec2::new(column as f64 + 0.5, row as f64 + 0.5) / scale;
                ((row - top) * width + column, position)
            })
        })
    }

    /// The index and barycentric weights of each sample in a triangle.
    pub fn covered_by(&self, [a, b, c]: [Vec2; 3]) -> impl Iterator<Item = (usize, Vec3)> + use<> {
        let area = (b - a).perp(&(c - a));
        self.within(a.inf(&b).inf(&c), a.sup(&b).sup(&c)).filter_map(move |(index, at)| {
            let [a, b, c] = [a - at, b - at, c - at];
            let weights = Vec3::new(b.perp(&c), c.perp(&a), a.perp(&b)) / area;
            (area != 0.0 && weights.min() >= 0.0).then_some((index, weights))
        })
    }
}

pub(crate) struct Canvas {
    lattice: Lattice,
    /// The depth and colour of the nearest thing at each sample.
    samples: Vec<Option<(f64, Colour)>>,
}

impl Canvas {
    pub fn new(width: usize, rows: Range<usize>, per_pixel: usize) -> Self {
        let samples = vec![None; width * rows.len() * per_pixel * per_pixel];
        Self { lattice: Lattice::new(width, rows, per_pixel), samples }
    }

    /// Fills a triangle, with a colour for each set of barycentric weights.
    pub fn triangle(&mut self, corners: [Vec3; 3], colour: impl Fn(Vec3) -> Colour) {
        let depths = Vec3::from(corners.map(|corner| corner.z));
        for (index, weights) in self.lattice.covered_by(corners.map(|corner| corner.xy())) {
            self.paint(index, depths.dot(&weights), || colour(weights));
        }
    }

    /// Tints whatever lies behind a convex quad, and the `background` where nothing does.
    pub fn veil(
        &mut self,
        [a, b, c, d]: [Vec3; 4],
        tint: impl Fn(Colour) -> Colour,
        background: Colour,
    ) {
        for corners in [[a, b, c], [a, c, d]] {
            let depths = Vec3::from(corners.map(|corner| corner.z));
            for (index, weights) in self.lattice.covered_by(corners.map(|corner| corner.xy())) {
                let (depth, (behind, colour)) =
                    (depths.dot(&weights), self.samples[index].unwrap_or((f64::MIN, background)));
                // Samples on the diagonal are met twice, at the same depth but for rounding.
                if behind + 1e-6 < depth {
                    self.samples[index] = Some((depth, tint(colour)));
                }
            }
        }
    }

    /// Draws a line with round ends; from a point to itself, a disc. Its depth is that of a rod,
    /// so it shows on a surface that it lies in.
    pub fn stroke(&mut self, [from, to]: [Vec3; 2], radius: f64, colour: Colour) {
        let (low, high) = (from.inf(&to).xy(), from.sup(&to).xy());
        let span = (to - from).xy();
        for (index, at) in self.lattice.within(low.add_scalar(-radius), high.add_scalar(radius)) {
            let along = (at - from.xy()).dot(&span) / span.norm_squared().max(f64::MIN_POSITIVE);
            let nearest = from.lerp(&to, along.clamp(0.0, 1.0));
            if (nearest.xy() - at).norm_squared() <= radius * radius {
                self.paint(index, (nearest.z + radius).min(ON_TOP), || colour);
            }
        }
    }

    /// Averages the samples into RGB `pixels`, over the `background` of each pixel of the band.
    pub fn resolve(&self, background: impl Fn(usize) -> Colour, pixels: &mut [u8]) {
        let Lattice { columns, per_pixel, .. } = self.lattice;
        // Encoding is slow, and most pixels have the colour of the one before.
        let (width, mut last) = (columns / per_pixel, (Colour::zeros(), [0; 3]));
        for (index, pixel) in pixels.chunks_exact_mut(3).enumerate() {
            let (first, behind) =
                ((index / width * columns + index % width) * per_pixel, background(index));
            let samples =
                (0..per_pixel).flat_map(|row| &self.samples[first + row * columns..][..per_pixel]);
            let sum: Colour =
                samples.map(|sample| sample.map_or(behind, |(_, colour)| colour)).sum();
            if sum != last.0 {
                last = (sum, encode(sum / (per_pixel * per_pixel) as f64));
            }
            pixel.copy_from_slice(&last.1);
        }
    }

    fn paint(&mut self, index: usize, depth: f64, colour: impl FnOnce() -> Colour) {
        let sample = &mut self.samples[index];
        if sample.is_none_or(|(nearest, _)| depth >= nearest) {
            *sample = Some((depth, colour()));
        }
    }
}
