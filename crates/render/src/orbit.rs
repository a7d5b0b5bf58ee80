//! A camera that a user moves, for pictures one at a time.

use std::f64::consts::FRAC_PI_2;
use std::path::Path;

use crate::camera::Camera;
use crate::drawing::bounds;
use crate::files::{write_file, write_png};
use crate::painter::Painter;
use crate::{Colouring, Drawing, Error, Vec2, Vec3, View, legend};

/// How much wider the picture is than the ball round all that it takes in.
const ROOM: f64 = 1.15;

/// How far it zooms from that, either way.
const MOST_ZOOM: f64 = 1e3;

/// Places in the picture are in pixels, with x to the right, y down, and z toward the viewer from the centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    view: View,
    planar: bool,
    /// The point in the middle of the picture, and the metres across its shorter side.
    centre: Vec3,
    span: f64,
    /// The corners of the box round all that it has taken in.
    bounds: [Vec3; 2],
    /// The top of the scale of strain.
    top_strain: f64,
}

impl Orbit {
    /// Frames a `drawing`, with the angles and colours of a `view`.
    pub fn around(drawing: &Drawing, view: &View) -> Self {
        let (bounds, planar) = (bounds(drawing.points()), drawing.planar);
        let mut orbit =
            Self { view: *view, planar, centre: bounds[0], span: 1.0, bounds, top_strain: 0.0 };
        orbit.take_in(drawing, true);
        orbit
    }

    /// Widens its floor and its scale of strain to hold a `drawing`, and if it `follows`, its frame.
    pub fn take_in(&mut self, drawing: &Drawing, follows: bool) {
        self.bounds = bounds(drawing.points().chain(self.bounds));
        if follows {
            (self.centre, self.span) = ((self.bounds[0] + self.bounds[1]) / 2.0, self.whole_span());
        }
        if self.view.colouring == Colouring::Strain {
            // The scale holds still until the strains outgrow it, or are lost in it.
            let top = legend::fitting_top(&std::slice::from_ref(drawing));
            self.top_strain = if (0.1 * self.top_strain..=self.top_strain).contains(&top) {
                self.top_strain
            } else {
                top
            };
        }
    }

    /// Its size, angles and colours.
    pub fn view(&self) -> View {
        self.view
    }

    /// The width and height of its pictures.
    pub fn size(&self) -> [usize; 2] {
        self.view.size
    }

    /// The metres across the shorter side.
    pub fn span(&self) -> f64 {
        self.span
    }

    /// Sets the width and height, as far as pictures can have them.
    pub fn resize(&mut self, size: [usize; 2]) {
        self.view.size = size.map(|pixels| pixels.clamp(16, 8192));
    }

    /// Whether colour shows strain.
    pub fn is_by_strain(&self) -> bool {
        self.view.colouring != Colouring::Sides
    }

    /// Chooses that.
    pub fn colour_by_strain(&mut self, by_strain: bool) {
        if by_strain != self.is_by_strain() {
            self.view.colouring = if by_strain { Colouring::Strain } else { Colouring::Sides };
        }
    }

    /// Turns the scene to the right and down by `angles`, in rad.
    pub fn turn(&mut self, angles: Vec2) {
        self.view.azimuth -= angles.x;
        self.view.elevation = (self.view.elevation + angles.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Moves the scene in the picture.
    pub fn pan(&mut self, shift: Vec2) {
        self.centre -= self.unproject(shift.push(0.0)) - self.unproject(Vec3::zeros());
    }

    /// Enlarges it by a `factor`, about a `place` in the picture.
    pub fn zoom(&mut self, factor: f64, place: Vec2) {
        if factor != 1.0 {
            let (kept, whole) = (self.unproject(place.push(0.0)), self.whole_span());
            self.span = (self.span / factor).clamp(whole / MOST_ZOOM, whole * MOST_ZOOM);
            self.centre += kept - self.unproject(place.push(0.0));
        }
    }

    /// From the world to the picture.
    pub fn project(&self, point: Vec3) -> Vec3 {
        self.camera().project(point)
    }

    /// And back.
    pub fn unproject(&self, place: Vec3) -> Vec3 {
        let world = self.camera().unproject(place);
        if self.planar { world.xy().push(0.0) } else { world }
    }

    /// The red, green and blue bytes of each pixel. Edges are jagged, which is faster, unless it is to be `fine`.
    pub fn paint(&self, drawing: &Drawing, fine: bool) -> Vec<u8> {
        let top_strain = match self.view.colouring {
            Colouring::Sides => None,
            Colouring::Strain => Some(self.top_strain.max(1e-12)),
            Colouring::StrainUpTo(top) => Some(top),
        };
        let painter = Painter::with_camera(self.camera(), self.view.size, self.bounds, top_strain);
        if fine { painter.paint(drawing) } else { painter.paint_with(drawing, 1) }
    }

    /// Writes a fine picture as a PNG.
    pub fn save_png(&self, drawing: &Drawing, path: &Path) -> Result<(), Error> {
        write_file(path, |out| write_png(out, self.view.size, &self.paint(drawing, true)))
    }

    fn whole_span(&self) -> f64 {
        Some(ROOM * (self.bounds[1] - self.bounds[0]).norm())
            .filter(|&span| span > 0.0)
            .unwrap_or(1.0)
    }

    fn camera(&self) -> Camera {
        Camera::on(self.centre, self.span, self.bounds, &self.view, self.planar)
    }
}
