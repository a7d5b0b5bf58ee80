//! Nodes, points, the traits of energy terms, automatic derivatives and the derivative checker.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. It promises no
//! stable API of its own.

mod basis;
mod batch;
mod check;
mod coordinates;
mod elastic;
mod elements;
mod energy;
mod error;
mod evaluation;
mod formula;
mod lanes;
mod load;
mod nodes;
mod output;
mod pose;
mod record;
mod roving;
mod sets;
mod slots;
mod term;

pub use basis::{Basis, Grip, Rigidity};
pub use batch::{Batch, Curvature, GroupPose, Plain, Stencils, Sums, View};
pub use check::{CheckReport, Fault, Mismatch, check_derivatives, check_terms};
pub use coordinates::{Axis, Coordinates, Mat3, Vec3, extent};
pub use elastic::{
    Automatic, Blocks, ByLaw, Elastic, Fields, Kernel, Law, Measure, Slack, Strain, Tautness,
};
pub use elements::{Element, ElementId, Elements};
pub use energy::{ByHand, Energy};
pub use error::{BadValue, Error};
pub use evaluation::{Evaluation, Triplet, evaluate, evaluate_sum};
pub use formula::{ByFormula, Formula, Real};
pub use lanes::{LANES, Number, Triple, differentiate};
pub use load::{ByLoad, Load};
pub use nodes::{MAX_NODES, NodeState, Nodes, Point};
pub use output::{Buffers, Output, Want};
pub use pose::{Corners, Pose};
pub use record::Record;
pub use roving::{Roving, Squeeze};
pub use sets::Sets;
pub use slots::Slots;
pub use term::{Convexity, MAX_ARITY, Refresh, Stage, Term, validate};
