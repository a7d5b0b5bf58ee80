//! A band of the picture, multisampled: depth and coverage are found at several samples of each pixel, and a triangle
//! is shaded once for the pixel.

use std::ops::Range;

use crate::colour::{Colour, encode};
use crate::lattice::{Lattice, Span};
use crate::{Vec2, Vec3};

/// The depth of marks that nothing hides.
pub(crate) const ON_TOP: f64 = 1e30;

/// The shade of a sample that nothing covers.
const BARE: u32 = 0;

pub(crate) struct Canvas {
    lattice: Lattice,
    /// For each sample, the depth of the nearest thing, and the number of its colour among the `colours`.
    depths: Vec<f32>,
    shades: Vec<u32>,
    colours: Vec<Colour>,
    /// For each column of pixels, the shade that was last made in it.
    latest: Vec<u32>,
}

/// The barycentric weights and the depth over the plane of a triangle.
struct Plane {
    corner: Vec2,
    /// The change of the weights for a pixel along x, and along y.
    slopes: [Vec3; 2],
    depths: Vec3,
}

impl Canvas {
    pub fn new(width: usize, rows: Range<usize>, per_pixel: usize) -> Self {
        let count = width * rows.len() * per_pixel * per_pixel;
        Self {
            lattice: Lattice::new(width, rows, per_pixel),
            depths: vec![f32::MIN; count],
            shades: vec![BARE; count],
            colours: vec![Colour::zeros()],
            latest: vec![BARE; width],
        }
    }

    /// Fills a triangle, with a colour for each set of barycentric weights.
    pub fn triangle(&mut self, corners: [Vec3; 3], colour: impl Fn(Vec3) -> Colour) {
        let Some(plane) = Plane::through(corners) else { return };
        let Self { lattice, depths, shades, colours, latest } = self;
        // Shades from `fresh` on are this triangle's, in this row of pixels.
        let (per_pixel, mut pixel_row, mut fresh) = (lattice.per_pixel, usize::MAX, 0);
        for span in lattice.covered_by(corners.map(|corner| corner.xy())) {
            if pixel_row != span.row / per_pixel {
                (pixel_row, fresh) = (span.row / per_pixel, colours.len() as u32);
            }
            let samples = lattice.indices(&span).zip(span.columns.clone());
            for ((index, column), depth) in samples.zip(plane.depths(lattice, &span)) {
                if depth >= depths[index] {
                    let pixel = (column as u32 / per_pixel as u32) as usize;
                    if latest[pixel] < fresh {
                        let centre = Vec2::new(pixel as f64, pixel_row as f64).add_scalar(0.5);
                        let weights = plane.weights(centre).sup(&Vec3::zeros());
                        latest[pixel] = colours.len() as u32;
                        colours.push(colour(weights / weights.sum()));
                    }
                    (depths[index], shades[index]) = (depth, latest[pixel]);
                }
            }
        }
    }

    /// Tints whatever lies behind a flat, convex quad, and the `background` where nothing does.
    pub fn veil(&mut self, quad: [Vec3; 4], tint: impl Fn(Colour) -> Colour, background: Colour) {
        let Some(plane) = Plane::through([quad[0], quad[1], quad[2]]) else { return };
        let Self { lattice, depths, shades, colours, .. } = self;
        colours[BARE as usize] = background;
        let mut tinted = vec![BARE; colours.len()];
        for span in lattice.covered_by(quad.map(|corner| corner.xy())) {
            let samples =
                depths[lattice.indices(&span)].iter_mut().zip(&mut shades[lattice.indices(&span)]);
            for ((behind, shade), depth) in samples.zip(plane.depths(lattice, &span)) {
                if *behind < depth {
                    let own = &mut tinted[*shade as usize];
                    if *own == BARE {
                        *own = colours.len() as u32;
                        colours.push(tint(colours[*shade as usize]));
                    }
                    (*behind, *shade) = (depth, *own);
                }
            }
        }
    }

    /// Draws a line with round ends; from a point to itself, a disc. Its depth is that of a rod,
    /// so it shows on a surface that it lies in.
    pub fn stroke(&mut self, [from, to]: [Vec3; 2], radius: f64, colour: Colour) {
        let Self { lattice, depths, shades, colours, .. } = self;
        let (low, high, line) = (from.inf(&to).xy(), from.sup(&to).xy(), (to - from).xy());
        let shade = colours.len() as u32;
        for span in lattice.within(low.add_scalar(-radius), high.add_scalar(radius)) {
            colours.resize(shade as usize + 1, colour);
            for (index, column) in lattice.indices(&span).zip(span.columns) {
                let at = Vec2::new(lattice.place(column), lattice.place(span.row));
                let along =
                    (at - from.xy()).dot(&line) / line.norm_squared().max(f64::MIN_POSITIVE);
                let nearest = from.lerp(&to, along.clamp(0.0, 1.0));
                let depth = (nearest.z + radius).min(ON_TOP) as f32;
                if (nearest.xy() - at).norm_squared() <= radius * radius && depth >= depths[index] {
                    (depths[index], shades[index]) = (depth, shade);
                }
            }
        }
    }

    /// The depth in the middle of each pixel, where anything is.
    pub fn nearness(&self) -> impl Iterator<Item = Option<f32>> {
        let Lattice { columns, per_pixel, .. } = self.lattice;
        let rows = self.depths.chunks_exact(columns).skip(per_pixel / 2).step_by(per_pixel);
        rows.flat_map(move |row| row[per_pixel / 2..].iter().step_by(per_pixel))
            .map(|&it| (it > f32::MIN).then_some(it))
    }

    /// Averages the samples into RGB `pixels`, over the `background` of each pixel of the band.
    pub fn resolve(&self, background: impl Fn(usize) -> Colour, pixels: &mut [u8]) {
        let Lattice { columns, per_pixel, .. } = self.lattice;
        let (width, rows) = (columns / per_pixel, self.shades.chunks_exact(columns * per_pixel));
        let mut differences = vec![0; columns];
        for (y, (samples, pixels)) in rows.zip(pixels.chunks_exact_mut(3 * width)).enumerate() {
            // Most pixels have one shade, which these show without a look at each sample.
            differences.fill(0);
            for row in samples.chunks_exact(columns).skip(1) {
                differences
                    .iter_mut()
                    .zip(row.iter().zip(samples))
                    .for_each(|(sum, (a, b))| *sum |= a ^ b);
            }
            for (x, pixel) in pixels.chunks_exact_mut(3).enumerate() {
                let colour = |&shade: &u32| match shade {
                    BARE => background(y * width + x),
                    _ => self.colours[shade as usize],
                };
                let own = x * per_pixel..(x + 1) * per_pixel;
                let first = &samples[own.start];
                let mean = if own
                    .clone()
                    .all(|column| differences[column] == 0 && samples[column] == *first)
                {
                    colour(first)
                } else {
                    let all = samples.chunks_exact(columns).flat_map(|row| &row[own.clone()]);
                    all.map(colour).sum::<Colour>() / (per_pixel * per_pixel) as f64
                };
                pixel.copy_from_slice(&encode(mean));
            }
        }
    }
}

impl Plane {
    /// Unless the triangle is seen edge on.
    fn through([a, b, c]: [Vec3; 3]) -> Option<Self> {
        let area = (b - a).xy().perp(&(c - a).xy());
        let slopes = [
            Vec3::new(b.y - c.y, c.y - a.y, a.y - b.y),
            Vec3::new(c.x - b.x, a.x - c.x, b.x - a.x),
        ];
        let depths = Vec3::new(a.z, b.z, c.z);
        (area != 0.0).then(|| Self {
            corner: a.xy(),
            slopes: slopes.map(|slope| slope / area),
            depths,
        })
    }

    fn weights(&self, at: Vec2) -> Vec3 {
        Vec3::x()
            + (at.x - self.corner.x) * self.slopes[0]
            + (at.y - self.corner.y) * self.slopes[1]
    }

    /// The depth at each sample of a `span`.
    fn depths(&self, lattice: &Lattice, span: &Span) -> impl Iterator<Item = f32> + use<> {
        let start = Vec2::new(lattice.place(span.columns.start), lattice.place(span.row));
        let rises = self.depths.add_scalar(-self.depths.x);
        let first = (self.depths.x + rises.dot(&self.weights(start))) as f32;
        let step = (rises.dot(&self.slopes[0]) / lattice.per_pixel as f64) as f32;
        (0..span.columns.len() as i32).map(move |column| first + step * column as f32)
    }
}
