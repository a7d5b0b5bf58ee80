//! What one frame shows, in the coordinates of the world (m).

use std::borrow::Cow;
use std::sync::Arc;

use crate::Vec3;

/// The shapes of one frame.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    /// When it was taken, in s.
    pub time: f64,
    /// Whether the scene lies in the x-y plane, to be seen square on with y up.
    pub planar: bool,
    /// Cloth and bodies.
    pub surfaces: Vec<Surface>,
    /// Springs and threads.
    pub lines: Vec<Line>,
    /// Point masses.
    pub dots: Vec<Vec3>,
    /// Held points, marked in yellow on top of everything.
    pub pins: Vec<Vec3>,
    /// The paths of traced points so far.
    pub traces: Vec<Vec<Vec3>>,
    /// Liquid and floors.
    pub levels: Vec<Level>,
    /// The direction of gravity, shown by an arrow in a corner.
    pub down: Option<Vec3>,
}

/// The frames of a film. Each is asked for several times, so they need not all be in memory.
pub trait Frames {
    /// How many there are.
    fn count(&self) -> usize;

    /// One of them.
    fn frame(&self, index: usize) -> Cow<'_, Drawing>;
}

impl Frames for &[Drawing] {
    fn count(&self) -> usize {
        self.len()
    }

    fn frame(&self, index: usize) -> Cow<'_, Drawing> {
        Cow::Borrowed(&self[index])
    }
}

impl dyn Frames + '_ {
    /// At `most` so many of them, evenly spread.
    pub(crate) fn sample(&self, most: usize) -> impl Iterator<Item = Cow<'_, Drawing>> {
        (0..self.count()).step_by(self.count().div_ceil(most).max(1)).map(|index| self.frame(index))
    }

    /// The corners of the box round the points that are `of` any frame.
    pub(crate) fn bounds(&self, of: impl Fn(&Drawing) -> Vec<Vec3>) -> [Vec3; 2] {
        bounds((0..self.count()).flat_map(|index| of(&self.frame(index))))
    }
}

/// The corners of the box round some `points`.
pub(crate) fn bounds(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    let boxes = points.map(|point| [point; 2]);
    boxes.reduce(|[low, high], [at, _]| [low.inf(&at), high.sup(&at)]).unwrap_or_default()
}

/// A sheet of triangles, seen from both sides.
#[derive(Clone, Debug)]
pub struct Surface {
    /// The position of each vertex.
    pub positions: Vec<Vec3>,
    /// The size of the strain at each vertex.
    pub strains: Vec<f64>,
    /// The vertices of each triangle.
    pub triangles: Arc<[[usize; 3]]>,
    /// Whether its edges stay sharp unless they are slight.
    pub faceted: bool,
    /// Whether it is the outside of a solid, and not cloth.
    pub solid: bool,
}

impl Surface {
    /// The outside of a body or an obstacle.
    pub fn solid(positions: Vec<Vec3>, triangles: Arc<[[usize; 3]]>) -> Self {
        Self {
            strains: vec![0.0; positions.len()],
            positions,
            triangles,
            faceted: true,
            solid: true,
        }
    }
}

/// A level plane, drawn so that what is beyond it shows through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// Its z, or its y in a planar scene.
    pub height: f64,
    /// Whether it is the surface of a liquid, and not a floor.
    pub liquid: bool,
}

/// A straight stroke.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// Its ends.
    pub ends: [Vec3; 2],
    /// The size of its strain.
    pub strain: f64,
}

impl Drawing {
    /// Every point that is drawn. Vertices in no triangle are not.
    pub(crate) fn points(&self) -> impl Iterator<Item = Vec3> + '_ {
        let corners = self.triangles().flatten();
        let ends = self.lines.iter().flat_map(|line| line.ends);
        corners
            .chain(ends)
            .chain(self.dots.iter().chain(&self.pins).chain(self.traces.iter().flatten()).copied())
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        self.surfaces.iter().flat_map(|surface| {
            surface.triangles.iter().map(|triangle| triangle.map(|at| surface.positions[at]))
        })
    }

    pub(crate) fn strains(&self) -> impl Iterator<Item = f64> + '_ {
        let of_surfaces = self.surfaces.iter().flat_map(|surface| &surface.strains).copied();
        of_surfaces.chain(self.lines.iter().map(|line| line.strain))
    }
}
