//! What all the poses of one stage share. The integrator fills the context in, so that no term depends on the integrator.

use std::sync::Arc;

use crate::{DofVector, Nodes, Pose, SafeguardLog};

/// The start of a stage, and how velocities and constraints follow from a displacement.
#[derive(Clone, Debug)]
pub struct StageContext {
    /// Every point's position at zero displacement, in m. A moving support is where the stage puts it.
    pub start: DofVector,
    /// The displacement of the lagged configuration, at which forces with no potential are taken, in m.
    pub lagged: DofVector,
    /// Every point's velocity at zero displacement, in m/s. In general it is `velocity + rate · displacement`.
    pub velocity: DofVector,
    /// The derivative of a velocity by its displacement, in 1/s.
    pub rate: f64,
    /// How the rate of a strain is found.
    pub strain_rate: StrainRate,
    /// Where constraints are enforced.
    pub rigidity: Rigidity,
    /// The penalty of the constraints on each node. With none, a constraint acts by its multiplier alone.
    pub penalties: Vec<Penalty>,
    /// While Newton's method linearises capped laws at their carried stress, the strain over which it smooths their kinks.
    pub smoothing: Option<f64>,
    /// Where the safeguards of the stage are recorded.
    pub safeguards: Arc<SafeguardLog>,
}

/// How a stage finds the rate of a strain `c`, which viscosity resists.
#[derive(Clone, Debug)]
pub enum StrainRate {
    /// It is `J v` at the lagged configuration. In a long step that is not zero for a rigid turn, so a stiff damper makes strain.
    Lagged,
    /// It is the change of `c` since the start, times the stage's rate. That spares rigid turns, and is of first order.
    SinceStart,
    /// It is the slope of the polynomial through `c` and its earlier values: `rate · (c - Σ weight · c(earlier))`.
    Differenced {
        /// The slope by `c`, in 1/s.
        rate: f64,
        /// Each weight, and the displacement of its configuration.
        earlier: Vec<(f64, DofVector)>,
    },
}

/// Where a constraint is enforced, and along which Jacobian its force acts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rigidity {
    /// Both are those of the stage.
    AtStage,
    /// The constraint is enforced at twice the stage's displacement, along the Jacobian of the stage.
    AtDouble,
    /// The constraint is enforced at the stage, along the Jacobian of the start, as in SHAKE.
    FromStart,
}

/// The quadratic penalty of the augmented Lagrangian at one node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Penalty {
    /// The penalty's stiffness, in N/m.
    pub stiffness: f64,
    /// The size of the node's connected component, in m.
    pub size: f64,
    /// Whether that component is in contact. Friction leaves its forces undetermined, so its multipliers need not settle.
    pub is_in_contact: bool,
}

crate::record!(Penalty { stiffness, size, is_in_contact });

impl StageContext {
    /// The present positions and velocities, outside any step.
    pub fn present(nodes: &Nodes) -> Self {
        Self::new(
            DofVector::positions(nodes),
            DofVector::velocities(nodes),
            DofVector::zeros(nodes),
        )
    }

    /// A context in which nothing is being solved, so that the velocities are given.
    pub fn new(start: DofVector, velocity: DofVector, lagged: DofVector) -> Self {
        Self {
            start,
            velocity,
            lagged,
            rate: 0.0,
            strain_rate: StrainRate::Lagged,
            rigidity: Rigidity::AtStage,
            penalties: Vec::new(),
            smoothing: None,
            safeguards: Arc::default(),
        }
    }

    /// The pose of the lagged configuration.
    pub fn pose<'a>(&'a self, nodes: &'a Nodes) -> Pose<'a> {
        Pose::new(nodes, self, &self.lagged)
    }
}

impl Nodes {
    /// Calls `look` with the present pose.
    #[doc(hidden)]
    pub fn at_present<T>(&self, look: impl FnOnce(&Pose) -> T) -> T {
        look(&StageContext::present(self).pose(self))
    }
}
