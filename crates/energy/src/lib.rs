//! The built-in terms: strains, the laws applied to them, loads, and what is rigid.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. The rest is hidden, and may
//! change. It knows nothing of time stepping.

mod ease;
mod hooke;
mod keys;

mod bending {
    pub mod angle;
    pub mod crease;
    pub mod dihedral;
    pub mod hinge;
    pub mod plate;
}

mod fluid {
    pub mod afloat;
    pub mod drag;
    pub mod gas;
    pub mod liquid;
    pub mod pressure;
    pub mod wet;
    pub mod wind;
}

mod loads {
    pub mod attraction;
    pub mod floor;
    pub mod force;
    pub mod gravity;
    pub mod moment;
}

mod rigid {
    pub mod closed;
    pub mod frame;
    pub mod joint;
    pub mod rod;
    pub mod slider;
    pub mod solid;
}

mod sheets {
    pub mod bowing;
    pub mod fabric;
    pub mod folding;
    pub mod fused;
    pub mod green;
    pub mod membrane;
    pub mod presets;
    pub mod stretch;
    pub mod wrinkling;
}

mod springs {
    pub mod fused;
    pub mod length;
    pub mod nonlinear;
    pub mod pin;
    pub mod seam;
    pub mod spring;
}

pub use bending::angle::{AngleSpring, AngleSprings};
pub use bending::crease::{Crease, Creases};
pub use bending::hinge::{Hinge, Hinges};
pub use bending::plate::Plates;
pub use fluid::afloat::{WetBodies, WetBody};
pub use fluid::drag::{BodyDrag, BodyDrags, Drag};
pub use fluid::gas::Gas;
pub use fluid::liquid::Liquid;
pub use fluid::pressure::{Pressure, Pressures};
pub use fluid::wet::{WetEdge, WetEdges, WetFace, WetFaces};
pub use fluid::wind::{Wind, Winds};
pub use hooke::Hooke;
pub use keys::Keys;
pub use loads::attraction::Attraction;
pub use loads::floor::{Floor, Floors};
pub use loads::force::{Force, Forces};
pub use loads::gravity::Gravity;
pub use loads::moment::{Moment, Moments};
pub use rigid::joint::{Joint, Joints};
pub use rigid::rod::{Rod, Rods};
pub use rigid::slider::{Slider, Sliders};
pub use sheets::fabric::Fabric;
pub use sheets::membrane::{Membrane, Membranes};
pub use sheets::presets::Woven;
pub use sheets::stretch::Stretch;
pub use springs::length::Length;
pub use springs::nonlinear::{NonlinearSpring, NonlinearSprings, Response};
pub use springs::pin::{Pin, Pins};
pub use springs::seam::{Seam, Seams};
pub use springs::spring::{Spring, Springs};

#[doc(hidden)]
pub use {
    bending::plate::{Border, Flexure, Patch},
    rigid::frame::{Frame, Rigid, Rigids},
    rigid::solid::Solid,
};
