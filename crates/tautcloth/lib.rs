//! Stiff cloth, paper and spring systems, simulated by minimising energy.
//!
//! A [`Simulation`] holds [`Nodes`] and terms, such as [`Springs`] and [`Gravity`].
//! [`advance`](Simulation::advance) lets time pass, in as many steps as the true motion needs. [`step`](Simulation::step) takes
//! one step, by default of backward Euler, solved by Newton's method until it has converged. Units are SI. Up is z, or y in a planar scene.
//!
//! ```
//! use tautcloth::{Cloth, Gravity, Simulation};
//!
//! let mut sim = Simulation::new();
//! sim.add_cloth(Cloth::grid([16, 16], [1.0, 1.0]).stiffness(1e6).fixed([0, 15]))?;
//! sim.add(Gravity::earth())?;
//! for _ in 0..10 {
//!     let report = sim.advance(1.0 / 30.0)?;
//!     assert!(report.converged());
//! }
//! // The far corner is still in free fall.
//! assert!((sim.nodes().positions()[255].z + 0.545).abs() < 0.01);
//! # Ok::<(), tautcloth::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Make cloth | [`Cloth`], [`Fabric`], [`Mesh`] |
//! | Test a fabric, or fit one to measurements | [`Peirce`], [`Cusick`] |
//! | Add forces | [`Spring`], [`Pin`], [`Gravity`], [`Force`], [`Wind`], [`Pressure`], [`Gas`], [`Liquid`], [`Drag`] |
//! | Hold things exactly | [`Nodes::fix`], [`Rod`], [`Joint`], [`Slider`], [`Body`] |
//! | Make things collide | [`Contact`], [`Obstacle`], [`Collider`], [`Skin`] |
//! | Dress a moving character | [`SewingPattern`], [`Animation`], [`Simulation::sew`], [`Simulation::dress`] |
//! | Fold origami | [`CreasePattern`], [`Cloth::paper`] |
//! | Run a scene file, and save results | [`Scene`], [`SceneFile`], [`Recorder`], [`Checkpoint`] |
//! | Build or edit a scene file in code | [`description`] |
//! | Write a term | [`Formula`], [`Energy`], [`Elastic`], [`Load`], [`Term`] |
//! | Choose how to move | [`Integrator`], [`Simulation::find_equilibrium`] |
//! | Read or check derivatives | [`evaluate`], [`check_derivatives`] |
//! | Differentiate a run, or fit a scene to what was seen | [`Scene::record`], [`Tape`], [`Fit`] |
//! | Control the solver | [`Settings`], [`StepReport`], [`with_threads`] |
//! | Read and set parameters by path | [`Simulation::set_parameter`] |
//! | Make pictures | [`Film`], [`View`], [`Plot`] |
//! | Solve sparse systems | [`sparse`] |

pub use tautcloth_scene::{
    Derivative, Example, Existing, Fit, Fitted, FittedParameter, Format, Gradient, GradientCheck,
    NamedFile, Observations, Recorder, Scene, SceneFile, SceneObject, Slopes, Tape, Trial,
    Variable, description,
};
pub use tautcloth_simulation::{
    AngleSpring, AngleSprings, Animation, Assignment, Attraction, Automatic, Axis, BadValue,
    Blocks, Body, BodyDrag, BodyDrags, BodyHandle, Build, ByFormula, ByHand, ByLaw, ByLoad,
    CheckReport, Checkpoint, Cloth, ClothHandle, ClothWarning, Collider, Colouring, Contact,
    ContactForce, ContactWarning, Convexity, Coordinates, Corners, Crease, CreasePattern, Creases,
    Cusick, Drag, Dressing, Elastic, Element, ElementId, Elements, Energy, Error, Evaluation,
    Fabric, Fault, Film, Floor, Floors, Force, Forces, Formula, Gas, Gravity, Handle, Hinge,
    Hinges, Hooke, Integrator, Iteration, Joint, Joints, Keys, Law, Length, Liquid, Load,
    MAX_ARITY, MAX_FACE_CORNERS, MAX_NODES, MAX_VERTICES, Mat3, Measure, Membrane, Membranes, Mesh,
    MeshError, Method, Mismatch, ModelError, Moment, Moments, Nodes, NonlinearSpring,
    NonlinearSprings, Obstacle, ObstacleHandle, Output, Overlap, OverlapPart, Overlaps, Paint,
    Parameter, PatternEdge, Peirce, Picture, PictureError, Pin, Pinch, Pins, Plates, Plot, Point,
    Pose, Pressure, Pressures, Real, Refresh, Repaired, Repairs, Response, Result, Rod, Rods,
    Safeguard, Safeguards, SceneError, Seam, Seams, Settings, SewingPattern, Shell, Simulation,
    Skin, Slider, Sliders, Spring, SpringNet, Springs, Stage, StepError, StepReport, Stop, Strain,
    Stretch, Term, TermEnergy, Timings, Triplet, Vec3, View, Want, Welded, WetBodies, WetBody,
    WetEdge, WetEdges, WetFace, WetFaces, Wind, Winds, Woven, check_derivatives, evaluate,
    memory_allowed, with_threads,
};

#[doc(hidden)]
pub use tautcloth_simulation::Mutability;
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
    pub use tautcloth_simulation::sparse::*;
}

/// Compiles and runs the snippets of the README and the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/bodies.md")]
#[doc = include_str!("../../docs/fabrics.md")]
#[doc = include_str!("../../docs/garments.md")]
#[doc = include_str!("../../docs/gradients.md")]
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
