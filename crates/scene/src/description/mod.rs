//! A scene as plain data: one struct for each table of a scene file, and one field for each key.
//!
//! A field that is `None` or an empty [`List`] is a key that is left out, and has the default that the manual of scene files
//! gives. Later releases may add fields, so end each struct with `..Default::default()`.

#[macro_use]
mod macros;
#[macro_use]
mod selection;

mod garments;
mod links;
mod loads;
mod material;
mod objects;
mod settings;
mod supports;
mod values;

use std::path::Path;

use tautcloth_simulation::Result;
use tautcloth_simulation::internal::replace;

use crate::document::Source;
pub use garments::*;
pub use links::*;
pub use loads::*;
pub use material::*;
pub use objects::*;
pub use selection::*;
pub use settings::*;
pub use supports::*;
pub use values::*;

table! {
    /// All that a scene file says. [`Scene::from_description`](crate::Scene::from_description) makes the scene.
    Description {
        /// The version of the format, which is 1.
        version: Option<usize>,
        /// The acceleration of gravity, in m/s².
        gravity: Option<Vector>,
        /// Whether the scene lies in the x-y plane, with y up.
        planar: Option<bool>,
        /// The frames, and how each is stepped.
        time: Option<Time>,
        /// How steps are solved.
        solver: Option<Solver>,
        /// How pictures are taken.
        view: Option<View>,
        /// The rules of contact. Everything collides unless this is `false`.
        contact: Option<Collisions>,
        /// Sheets of fabric or of springs.
        cloth: List<Cloth>,
        /// Sheets that fold along a crease pattern.
        paper: List<Paper>,
        /// Point masses with springs and rods.
        network: List<Network>,
        /// Rigid bodies.
        body: List<Body>,
        /// Shapes that stand still or follow keys.
        obstacle: List<Obstacle>,
        /// Supports that hold nodes exactly.
        fix: List<Fix>,
        /// Supports that hold points by a stiffness.
        pin: List<Pin>,
        /// Springs between points.
        spring: List<Spring>,
        /// Rods between points.
        rod: List<Rod>,
        /// Ball joints between points.
        joint: List<Joint>,
        /// Points that slide along rails.
        slider: List<Slider>,
        /// Stitches that close over time.
        seam: List<Seam>,
        /// Creases of a single edge.
        hinge: List<Hinge>,
        /// Springs on the angles along paths of nodes.
        angle_spring: List<AngleSpring>,
        /// Forces on points.
        force: List<Force>,
        /// Moments about edges.
        moment: List<Moment>,
        /// Winds on sheets.
        wind: List<Wind>,
        /// Pressures on sheets.
        pressure: List<Pressure>,
        /// Liquids that objects float in.
        liquid: List<Liquid>,
        /// Springy floors.
        floor: List<Floor>,
        /// Pulls toward a target.
        attraction: List<Attraction>,
        /// Drag on everything, or on one body.
        drag: List<Drag>,
    }
}

impl Description {
    /// Reads a scene file of up to 32 MiB, but none of the files that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Source::load(path.as_ref())?.parse()?.description()
    }

    /// Reads the `text` of a scene file. It checks the keys and their types, and leaves the values for the scene to check.
    pub fn parse(text: &str) -> Result<Self> {
        Source::new("scene text", text.as_bytes())?.parse()?.description()
    }

    /// The text of its scene file, with digits that read back to the same bits. Comments and layout are not kept.
    pub fn to_toml(&self) -> Result<String> {
        Ok(toml::to_string(self).map_err(std::io::Error::other)?)
    }

    /// Writes its scene file. If that fails or is cut off, an earlier file of that name is still whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), self.to_toml()?.as_bytes())
    }
}
