//! From the world to the picture: x to the right and y down in pixels, and z toward the viewer.

use nalgebra::Matrix3;

use crate::{Frames, Vec2, Vec3, View};

/// The share of the picture's shorter side that is left empty at each edge.
const MARGIN: f64 = 0.07;

/// How far below the scene its shadow lies, as a share of the scene's size.
const FLOOR_GAP: f64 = 0.06;

pub(crate) struct Camera {
    /// Its rows are the directions right, down and toward the viewer.
    turn: Matrix3<f64>,
    /// Pixels a metre.
    zoom: f64,
    /// The turned point that lands on `target`.
    centre: Vec3,
    target: Vec2,
    /// How far its plane is from that point, in m.
    standoff: f64,
    /// The height of the ground that takes the shadow, if it is in sight.
    floor: Option<f64>,
}

impl Camera {
    /// Has `centre` in the middle, and `span` metres across the shorter side, of a scene between `low` and `high`.
    pub fn on(centre: Vec3, span: f64, [low, high]: [Vec3; 2], view: &View, planar: bool) -> Self {
        let (azimuth, elevation) = if planar {
            (0.0, std::f64::consts::FRAC_PI_2)
        } else {
            (view.azimuth, view.elevation)
        };
        let right = Vec3::new(azimuth.cos(), azimuth.sin(), 0.0);
        let toward = elevation.cos() * right.cross(&Vec3::z()) + elevation.sin() * Vec3::z();
        let turn = Matrix3::from_columns(&[right, right.cross(&toward), toward]).transpose();

        let floor = (!planar && toward.z > 0.0).then(|| low.z - FLOOR_GAP * (high - low).norm());
        let picture = Vec2::from(view.size.map(|pixels| pixels as f64));
        Self {
            turn,
            zoom: picture.min() / span,
            centre: turn * centre,
            target: picture / 2.0,
            standoff: span,
            floor,
        }
    }

    /// Takes in all `frames`, which lie within `bounds`, and their shadows, clear of `footer` pixels at the bottom.
    pub fn framing(frames: &dyn Frames, bounds: [Vec3; 2], view: &View, footer: f64) -> Self {
        let Self { turn, floor, .. } =
            Self::on(Vec3::zeros(), 1.0, bounds, view, frames.frame(0).planar);
        let [low, high] = frames.bounds(|drawing| {
            let shadows =
                drawing.triangles().flatten().filter_map(|point| Some(point.xy().push(floor?)));
            drawing.points().chain(shadows).map(|point| turn * point).collect()
        });

        let picture = Vec2::new(view.size[0] as f64, view.size[1] as f64 - footer);
        let room = picture.add_scalar(-2.0 * MARGIN * picture.min());
        let zoom = room.component_div(&(high - low).xy()).min();
        let zoom = if zoom.is_finite() { zoom } else { 1.0 };
        Self {
            turn,
            zoom,
            centre: (low + high) / 2.0,
            target: picture / 2.0,
            standoff: (high - low).norm(),
            floor,
        }
    }

    pub fn project(&self, point: Vec3) -> Vec3 {
        self.zoom * (self.turn * point - self.centre) + self.target.push(0.0)
    }

    /// The distance in m from its plane of a point whose projection has this `z`.
    pub fn distance(&self, z: f64) -> f64 {
        self.standoff - z / self.zoom
    }

    pub fn unproject(&self, place: Vec3) -> Vec3 {
        self.turn.tr_mul(&((place - self.target.push(0.0)) / self.zoom + self.centre))
    }

    /// A direction of the world in the axes of the picture.
    pub fn turn(&self, direction: Vec3) -> Vec3 {
        self.turn * direction
    }

    /// Where the shadow of `point` falls, under a light straight above.
    pub fn project_shadow(&self, point: Vec3) -> Option<Vec2> {
        Some(self.project(point.xy().push(self.floor?)).xy())
    }
}
