//! Stiff cloth, paper and spring systems, simulated by minimising energy.
//!
//! A [`Simulation`] holds [`Nodes`] and terms, such as [`Springs`] and [`Gravity`]. Each
//! [`step`](Simulation::step) is by default a backward Euler step, solved by Newton's method until it
//! has converged. Units are SI. Up is z, or y in a planar scene.
//!
//! ```
//! use tautcloth::{Cloth, Gravity, Simulation};
//!
//! let mut sim = Simulation::new();
//! sim.add_cloth(Cloth::grid([16, 16], [1.0, 1.0]).stiffness(1e6).fixed([0, 15]))?;
//! sim.add(Gravity::earth())?;
//! for _ in 0..10 {
//!     let report = sim.step(1.0 / 30.0)?;
//!     assert!(report.converged());
//! }
//! // The far corner is still in free fall.
//! assert!((sim.nodes().positions()[255].z + 0.6).abs() < 0.01);
//! # Ok::<(), tautcloth::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Make cloth | [`Cloth`], [`Fabric`], [`Mesh`] |
//! | Test a fabric, or fit one to measurements | [`Peirce`], [`Cusick`] |
//! | Add forces | [`Spring`], [`Pin`], [`Gravity`], [`Force`], [`Wind`], [`Pressure`], [`Liquid`], [`Drag`] |
//! | Hold things exactly | [`Nodes::fix`], [`Rod`], [`Joint`], [`Slider`], [`Body`] |
//! | Make things collide | [`Contact`], [`Obstacle`], [`Collider`], [`Skin`] |
//! | Fold origami | [`CreasePattern`], [`Cloth::paper`] |
//! | Run a scene file, and save results | [`Scene`], [`Recorder`], [`Checkpoint`] |
//! | Write a term | [`Formula`], [`Energy`], [`Elastic`], [`Load`], [`Term`] |
//! | Choose how to move | [`Integrator`], [`Simulation::find_equilibrium`] |
//! | Read or check derivatives | [`evaluate`], [`check_derivatives`] |
//! | Control the solver | [`Settings`], [`StepReport`], [`with_threads`] |
//! | Read and set parameters by path | [`Simulation::set_parameter`] |
//! | Make pictures | [`Film`], [`View`], [`Plot`] |
//! | Solve sparse systems | [`sparse`] |

mod body;
mod checkpoint;
mod cloth;
mod contact;
mod drawing;
mod error;
mod files;
mod film;
mod lab;
mod memory;
mod parameters;
mod recorder;
mod scene;
mod simulation;
mod terms;
mod threads;

pub use body::{Body, BodyHandle};
pub use checkpoint::Checkpoint;
pub use cloth::{Build, Cloth, ClothHandle, ClothWarning, Shell, SpringNet};
pub use contact::{Collider, ContactWarning, Obstacle, ObstacleHandle, Overlaps};
pub use error::{Error, Result};
pub use film::Film;
pub use lab::{Cusick, Peirce};
pub use memory::memory_allowed;
pub use parameters::Parameter;
pub use recorder::{Existing, Format, Recorder};
pub use scene::{Example, Scene, SceneError, SceneObject};
pub use simulation::Simulation;
pub use terms::Handle;
pub use threads::with_threads;

pub use tautcloth_contact::{Contact, ContactForce, Overlap, OverlapPart, Skin};
pub use tautcloth_core::{
    Automatic, Axis, BadValue, Blocks, ByFormula, ByHand, ByLaw, ByLoad, CheckReport, Convexity,
    Coordinates, Corners, Elastic, Element, ElementId, Elements, Energy, Error as ModelError,
    Evaluation, Fault, Formula, Law, Load, MAX_ARITY, MAX_NODES, Mat3, Measure, Mismatch, Nodes,
    Output, Point, Pose, Real, Refresh, Safeguard, Safeguards, Stage, Strain, Term, Triplet, Vec3,
    Want, check_derivatives, evaluate,
};
pub use tautcloth_energy::{
    AngleSpring, AngleSprings, Attraction, BodyDrag, BodyDrags, Crease, Creases, Drag, Fabric,
    Floor, Floors, Force, Forces, Gravity, Hinge, Hinges, Hooke, Joint, Joints, Keys, Length,
    Liquid, Membrane, Membranes, Moment, Moments, NonlinearSpring, NonlinearSprings, Pin, Pins,
    Plates, Pressure, Pressures, Response, Rod, Rods, Seam, Seams, Slider, Sliders, Spring,
    Springs, Stretch, WetBodies, WetBody, WetEdge, WetEdges, WetFace, WetFaces, Wind, Winds, Woven,
};
pub use tautcloth_mesh::{
    Assignment, CreasePattern, Error as MeshError, MAX_FACE_CORNERS, MAX_VERTICES, Mesh,
    PatternEdge, Repaired, Repairs, Welded,
};
pub use tautcloth_render::{Colouring, Error as PictureError, Plot, View};
pub use tautcloth_solver::Error as StepError;
pub use tautcloth_solver::{
    Integrator, Iteration, Method, Settings, StepReport, Stop, TermEnergy, Timings,
};

pub use {nalgebra, nalgebra_sparse, sprs};

/// Symmetric sparse matrices and the Cholesky solver that the stepper uses.
///
/// ```
/// use tautcloth::sparse::{Cholesky, SymmetricMatrix};
///
/// let entries = [(0, 0, 2.0), (0, 1, -1.0), (1, 0, -1.0), (1, 1, 2.0)];
/// let matrix = SymmetricMatrix::from_triplets(2, entries)?;
/// let mut cholesky = Cholesky::analyse(&matrix)?;
/// cholesky.factorise(&matrix)?;
/// let mut x = [0.0, 3.0];
/// cholesky.solve(&mut x)?;
/// assert!((x[0] - 1.0).abs() < 1e-12 && (x[1] - 2.0).abs() < 1e-12);
/// # Ok::<(), tautcloth::Error>(())
/// ```
pub mod sparse {
    pub use tautcloth_sparse::{
        Backend, Cholesky, Error, MAX_ORDER, Options, SymmetricMatrix, load_vector, save_vector,
    };
}

/// Compiles and runs the snippets of the README and the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/bodies.md")]
#[doc = include_str!("../../docs/fabrics.md")]
#[doc = include_str!("../../docs/integrators.md")]
#[doc = include_str!("../../docs/origami.md")]
#[doc = include_str!("../../docs/pictures.md")]
#[doc = include_str!("../../docs/program.md")]
#[doc = include_str!("../../docs/scenes.md")]
#[doc = include_str!("../../docs/cloth.md")]
#[doc = include_str!("../../docs/contact.md")]
#[doc = include_str!("../../docs/derivatives.md")]
#[doc = include_str!("../../docs/solver.md")]
#[doc = include_str!("../../docs/sparse.md")]
#[doc = include_str!("../../docs/terms.md")]
#[doc = include_str!("../../docs/tutorial.md")]
struct Manual;
