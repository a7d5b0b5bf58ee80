//! Turns drawings into pixels, all under one camera and one colour scale.

use rayon::prelude::*;

use crate::camera::Camera;
use crate::canvas::{Canvas, ON_TOP};
use crate::colour::{BACK, Colour, INK, PAPER, PIN, SERIES, strain_colour, veiled};
use crate::surface::Projected;
use crate::{Colouring, Drawing, Error, Frames, Level, Vec2, Vec3, View, legend, shadow};

/// The rows that one thread paints at a time. Their samples fit in its cache.
pub(crate) const BAND: usize = 8;

/// The share of the light that full shadow takes away.
const SHADOW: f64 = 0.22;

/// How far liquid and floors reach beyond the scene, as a share of its size.
const MARGIN: f64 = 0.2;

/// Pixels, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// The width and the height.
    pub size: [usize; 2],
    /// The red, green and blue bytes of each pixel.
    pub colours: Vec<u8>,
    /// How far the surface in the middle of each pixel lies from the plane of the camera, in m. It is infinite where there is none.
    /// Floors, lines and dots have no depth.
    pub depths: Vec<f32>,
}

pub(crate) struct Painter {
    size: [usize; 2],
    camera: Camera,
    top_strain: Option<f64>,
    /// The corners of a box a little wider than all that is drawn.
    bounds: [Vec3; 2],
    /// The radius of a line, in pixels. Other marks are multiples of it.
    pen: f64,
}

impl Painter {
    pub fn new(frames: &dyn Frames, view: &View) -> Result<Self, Error> {
        view.validate()?;
        if frames.count() == 0 {
            return Err(Error::NoFrames);
        }
        let top_strain = match view.colouring {
            Colouring::Sides => None,
            Colouring::Strain => Some(legend::fitting_top(frames)),
            Colouring::StrainUpTo(top) => Some(top),
        };
        let footer = top_strain.map_or(0.0, |_| legend::HEIGHT * view.size[1] as f64);
        let bounds = frames.bounds(|drawing| drawing.points().collect());
        let camera = match view.framing {
            Some((centre, span)) => Camera::on(centre, span, bounds, view, frames.frame(0).planar),
            None => Camera::framing(frames, bounds, view, footer),
        };
        Ok(Self::with_camera(camera, view.size, bounds, top_strain))
    }

    pub fn with_camera(
        camera: Camera,
        size: [usize; 2],
        [low, high]: [Vec3; 2],
        top_strain: Option<f64>,
    ) -> Self {
        let (margin, pen) =
            (Vec3::repeat(MARGIN * (high - low).norm()), size[0].min(size[1]) as f64 / 400.0);
        Self { bounds: [low - margin, high + margin], size, camera, top_strain, pen: pen.max(0.5) }
    }

    /// The red, green and blue bytes of each pixel, row by row from the top.
    pub fn paint(&self, drawing: &Drawing) -> Vec<u8> {
        self.paint_with(drawing, 3)
    }

    /// The same, with so many `samples` along each side of a pixel.
    pub fn paint_with(&self, drawing: &Drawing, samples: usize) -> Vec<u8> {
        self.picture(drawing, samples).colours
    }

    pub fn picture(&self, drawing: &Drawing, samples: usize) -> Picture {
        let [width, height] = self.size;
        let shade = shadow::cast(drawing, &self.camera, self.size);
        let project = |surface| Projected::new(surface, &self.camera, height.div_ceil(BAND));
        let surfaces: Vec<Projected> = drawing.surfaces.iter().map(project).collect();
        let (mut colours, mut depths) = (vec![0; 3 * width * height], vec![0.0; width * height]);
        let bands =
            colours.par_chunks_mut(3 * width * BAND).zip(depths.par_chunks_mut(width * BAND));
        bands.enumerate().for_each(|(band, (pixels, depths))| {
            let top = band * BAND;
            let mut canvas = Canvas::new(width, top..height.min(top + BAND), samples);
            surfaces.iter().for_each(|surface| surface.paint(band, &mut canvas, self.top_strain));
            for (depth, nearness) in depths.iter_mut().zip(canvas.nearness()) {
                *depth =
                    nearness.map_or(f32::INFINITY, |it| self.camera.distance(it.into()) as f32);
            }
            self.paint_marks(drawing, &mut canvas);
            let ground = |pixel| (1.0 - SHADOW * f64::from(shade[top * width + pixel])) * PAPER;
            canvas.resolve(ground, pixels);
        });
        Picture { size: self.size, colours, depths }
    }

    fn paint_marks(&self, drawing: &Drawing, canvas: &mut Canvas) {
        let project = |point| self.camera.project(point);
        for line in &drawing.lines {
            let colour: Colour =
                self.top_strain.map_or(BACK, |top| strain_colour(line.strain / top));
            canvas.stroke(line.ends.map(project), self.pen, colour);
        }
        for &dot in &drawing.dots {
            canvas.stroke([project(dot); 2], 2.2 * self.pen, INK);
        }
        for (trace, &colour) in drawing.traces.iter().zip(SERIES.iter().cycle().skip(1)) {
            let colour = Colour::from(colour.map(|byte| (f64::from(byte) / 255.0).powf(2.2)));
            for pair in trace.windows(2) {
                canvas.stroke([project(pair[0]), project(pair[1])], 0.6 * self.pen, colour);
            }
        }
        drawing.levels.iter().for_each(|&level| self.paint_level(level, drawing.planar, canvas));
        for (radius, colour) in [(5.0, INK), (3.9, PIN)] {
            for &pin in &drawing.pins {
                canvas.stroke([project(pin).xy().push(ON_TOP); 2], radius * self.pen, colour);
            }
        }
        if let Some(down) =
            drawing.down.and_then(|down| self.camera.turn(down).xy().try_normalize(0.0))
        {
            self.paint_arrow(down, canvas);
        }
        if let Some(top) = self.top_strain {
            legend::paint(canvas, Vec2::new(self.size[0] as f64, self.size[1] as f64), top);
        }
    }

    /// In a planar scene it is all that lies below the level, seen from the front.
    fn paint_level(&self, Level { height, liquid }: Level, planar: bool, canvas: &mut Canvas) {
        let [low, high] = self.bounds;
        let far = 100.0 * (high - low).norm();
        let quad =
            [(false, false), (true, false), (true, true), (false, true)].map(|(right, top)| {
                let pick = |upper: bool, axis: usize| if upper { high[axis] } else { low[axis] };
                if planar {
                    Vec3::new(
                        low.x + if right { far } else { -far },
                        if top { height } else { low.y - far },
                        high.z,
                    )
                } else {
                    Vec3::new(pick(right, 0), pick(top, 1), height)
                }
            });
        let tint = |behind: Colour| veiled(behind, liquid);
        canvas.veil(quad.map(|corner| self.camera.project(corner)), tint, PAPER);
    }

    /// An arrow along the unit `direction`, in the top left corner.
    fn paint_arrow(&self, direction: Vec2, canvas: &mut Canvas) {
        let across = Vec2::new(-direction.y, direction.x);
        let at = |along: f64, side: f64| -> Vec3 {
            (self.pen * (Vec2::repeat(30.0) + along * direction + side * across)).push(ON_TOP)
        };
        for tail in [at(-20.0, 0.0), at(11.0, 6.0), at(11.0, -6.0)] {
            canvas.stroke([tail, at(20.0, 0.0)], self.pen, INK);
        }
    }
}
