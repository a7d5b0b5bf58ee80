//! Internal to `tautcloth`: the [`Simulation`], and the cloth, bodies and obstacles that are added to it.

mod body;
mod checkpoint;
mod cloth;
mod contact;
mod drawing;
mod dressing;
mod error;
mod files;
mod film;
pub mod internal;
mod lab;
mod memory;
mod parameters;
mod scene_error;
mod simulation;
mod terms;
mod threads;
mod timeline;

pub use body::{Body, BodyHandle};
pub use checkpoint::Checkpoint;
pub use cloth::{Build, Cloth, ClothHandle, ClothWarning, Paint, Shell, SpringNet};
pub use contact::{Collider, ContactWarning, Obstacle, ObstacleHandle, Overlaps};
pub use dressing::Dressing;
pub use error::{Error, Result};
pub use film::Film;
pub use lab::{Cusick, Peirce};
pub use memory::memory_allowed;
pub use parameters::Parameter;
pub use scene_error::SceneError;
pub use simulation::Simulation;
pub use terms::Handle;
pub use threads::with_threads;

pub use tautcloth_contact::{Contact, ContactForce, Overlap, OverlapPart, Pinch, Skin};
pub use tautcloth_core::{
    Automatic, Axis, BadValue, Blocks, ByFormula, ByHand, ByLaw, ByLoad, CheckReport, Convexity,
    Coordinates, Corners, Elastic, Element, ElementId, Elements, Energy, Error as ModelError,
    Evaluation, Fault, Formula, Law, Load, MAX_ARITY, MAX_NODES, Mat3, Measure, Mismatch, Nodes,
    Output, Point, Pose, Real, Refresh, Safeguard, Safeguards, Stage, Strain, Term, Triplet, Vec3,
    Want, check_derivatives, evaluate,
};
pub use tautcloth_energy::{
    AngleSpring, AngleSprings, Attraction, BodyDrag, BodyDrags, Crease, Creases, Drag, Fabric,
    Floor, Floors, Force, Forces, Gas, Gravity, Hinge, Hinges, Hooke, Joint, Joints, Keys, Length,
    Liquid, Membrane, Membranes, Moment, Moments, NonlinearSpring, NonlinearSprings, Pin, Pins,
    Plates, Pressure, Pressures, Response, Rod, Rods, Seam, Seams, Slider, Sliders, Spring,
    Springs, Stretch, WetBodies, WetBody, WetEdge, WetEdges, WetFace, WetFaces, Wind, Winds, Woven,
};
pub use tautcloth_mesh::{
    Animation, Assignment, CreasePattern, Error as MeshError, MAX_FACE_CORNERS, MAX_VERTICES, Mesh,
    PatternEdge, Repaired, Repairs, SewingPattern, Welded,
};
pub use tautcloth_render::{Colouring, Error as PictureError, Plot, View};
pub use tautcloth_solver::Error as StepError;
pub use tautcloth_solver::{
    Integrator, Iteration, Method, Settings, StepReport, Stop, TermEnergy, Timings,
};

/// Symmetric sparse matrices and the Cholesky solver that the stepper uses.
pub mod sparse {
    pub use tautcloth_sparse::{
        Backend, Cholesky, Error, MAX_ORDER, Options, SymmetricMatrix, load_vector, save_vector,
    };
}
#[doc(hidden)]
pub use tautcloth_core::Mutability;
pub use tautcloth_render::Picture;
