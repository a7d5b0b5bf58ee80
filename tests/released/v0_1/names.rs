//! Every name at the top of the library. Most are re-exported from other crates, where cargo-semver-checks
//! would not miss them.

#![allow(unused_imports, reason = "only that they exist is tested")]

use tautcloth::sparse::{
    Backend, Cholesky, Error as SparseError, MAX_ORDER, Options, SymmetricMatrix, load_vector,
    save_vector,
};
use tautcloth::{
    AngleSpring, AngleSprings, Assignment, Attraction, Automatic, Axis, BadValue, Blocks, Body,
    BodyDrag, BodyDrags, BodyHandle, Build, ByFormula, ByHand, ByLaw, ByLoad, CheckReport,
    Checkpoint, Cloth, ClothHandle, ClothWarning, Collider, Colouring, Contact, ContactForce,
    ContactWarning, Convexity, Coordinates, Corners, Crease, CreasePattern, Creases, Drag, Elastic,
    Element, ElementId, Elements, Energy, Error, Evaluation, Example, Existing, Fabric, Fault,
    Film, Floor, Floors, Force, Forces, Format, Formula, Gravity, Handle, Hinge, Hinges, Hooke,
    Integrator, Iteration, Joint, Joints, Keys, Law, Length, Liquid, Load, MAX_ARITY,
    MAX_FACE_CORNERS, MAX_NODES, MAX_VERTICES, Mat3, Measure, Membrane, Membranes, Mesh, MeshError,
    Method, Mismatch, ModelError, Moment, Moments, Nodes, NonlinearSpring, NonlinearSprings,
    Obstacle, ObstacleHandle, Output, Overlap, OverlapPart, Overlaps, PatternEdge, PictureError,
    Pin, Pins, Plot, Point, Pose, Pressure, Pressures, Real, Recorder, Refresh, Repaired, Repairs,
    Response, Result, Rod, Rods, Scene, SceneError, SceneObject, Seam, Seams, Settings, Shell,
    Simulation, Skin, Slider, Sliders, Spring, SpringNet, Springs, Stage, StepError, StepReport,
    Stop, Strain, Stretch, Term, TermEnergy, Timings, Triplet, Vec3, View, Want, Welded, WetBodies,
    WetBody, WetEdge, WetEdges, WetFace, WetFaces, Wind, Winds, Woven, check_derivatives, evaluate,
    nalgebra, nalgebra_sparse, sprs, with_threads,
};
