//! Nodes, points, the traits of energy terms, automatic derivatives and the derivative checker.
//!
//! This crate is internal to `tautcloth`, which re-exports what users need. The rest is hidden, and may
//! change.

mod batch;
mod check;
mod contact_set;
mod context;
mod coordinates;
mod dofs;
mod elastic;
mod element;
mod elements;
mod energy;
mod error;
mod evaluation;
mod formula;
#[doc(hidden)]
pub mod fused;
mod lanes;
mod load;
mod nodes;
mod output;
mod pose;
mod record;
mod rounded;
mod safeguard;
mod sets;
mod term;
mod version;

pub use check::{CheckReport, Fault, Mismatch, check_derivatives};
pub use coordinates::{Axis, Coordinates, Mat3, Vec3};
pub use elastic::{Automatic, Blocks, ByLaw, Elastic, Law, Measure, Strain};
pub use element::Element;
pub use elements::{ElementId, Elements};
pub use energy::{ByHand, Energy};
pub use error::{BadValue, Error};
pub use evaluation::{Evaluation, Triplet, evaluate};
pub use formula::{ByFormula, Formula, Real};
pub use load::{ByLoad, Load};
pub use nodes::{MAX_NODES, Nodes, Point};
pub use output::{Output, Want};
pub use pose::{Corners, Pose};
pub use safeguard::{Safeguard, Safeguards};
pub use term::{Convexity, MAX_ARITY, Refresh, Stage, Term};

#[doc(hidden)]
pub use {
    batch::{Batch, Curvature, Gauges, GroupPose, Plain, Stencils, Sums, View},
    check::check_terms,
    contact_set::{ContactSet, Impulses, Settled, Solve, Squeeze},
    context::{Penalty, Rigidity, StageContext, StrainRate},
    coordinates::{bounds, extent},
    dofs::DofVector,
    elastic::{
        ConstraintResidual, Fields, GeometricStiffness, Input, Kernel, Linear, Misfit, Pullback,
        pull_back_viscous, viscous,
    },
    evaluation::{evaluate_sum, for_each_force},
    lanes::{LANES, Number, Triple, differentiate},
    nodes::NodeState,
    output::Buffers,
    record::Record,
    rounded::Rounded,
    safeguard::SafeguardLog,
    sets::Sets,
    term::{Mutability, RankOne, validate},
    version::Version,
};

/// A share of a quantity that is too small to change any decision of a solver.
pub const NEGLIGIBLE: f64 = 1e-2;

/// The relative error that a short chain of roundings can leave.
pub const ROUNDING: f64 = 64.0 * f64::EPSILON;
