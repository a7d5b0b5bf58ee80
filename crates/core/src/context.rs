//! What the poses of one stage have in common. The integrator fills it in, so that no term has to
//! know which integrator runs.

use crate::{DofVector, Nodes, Pose};

/// The start of a stage, and how velocities and rigid laws follow from a displacement.
#[derive(Clone, Debug)]
pub struct StageContext {
    /// Where every point is at zero displacement, in m. Supports that move are where the stage has them.
    pub start: DofVector,
    /// The displacement at which whatever lags is held, in m.
    pub lagged: DofVector,
    /// The velocity is `velocity + rate · displacement`, in m/s.
    pub velocity: DofVector,
    /// In 1/s.
    pub rate: f64,
    /// Whether a strain's rate is its change since the start times `rate`. That has a potential
    /// and spares rotation at any step size, but is of first order. Otherwise it is `J v`.
    pub differenced: bool,
    /// Where rigid laws hold.
    pub rigidity: Rigidity,
    /// For each node, how firmly rigid laws hold it. Without any, they act by their last stress.
    pub penalties: Vec<Penalty>,
    /// While Newton's method linearises capped laws at their carried stress, how far it smooths their kinks, as a strain.
    pub slack: Option<f64>,
}

/// Where a rigid law holds, and along which Jacobian its force acts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rigidity {
    /// Both at the stage.
    AtStage,
    /// It holds at twice the stage's displacement, and acts along the Jacobian of the stage.
    AtDouble,
    /// It holds at the stage, and acts along the Jacobian of the start.
    FromStart,
}

/// The penalty that stands in for a rigid law within one minimisation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Penalty {
    /// In N/m.
    pub stiffness: f64,
    /// The size of the node's object, in m.
    pub size: f64,
}

impl StageContext {
    /// The present positions and velocities, outside any step.
    pub fn present(nodes: &Nodes) -> Self {
        Self {
            start: DofVector::positions(nodes),
            velocity: DofVector::velocities(nodes),
            lagged: DofVector::zeros(nodes),
            rate: 0.0,
            differenced: false,
            rigidity: Rigidity::AtStage,
            penalties: Vec::new(),
            slack: None,
        }
    }

    /// The pose at the lagged displacement.
    pub fn pose<'a>(&'a self, nodes: &'a Nodes) -> Pose<'a> {
        Pose::new(nodes, self, &self.lagged)
    }
}

impl Nodes {
    /// Shows `look` the present pose.
    #[doc(hidden)]
    pub fn at_present<T>(&self, look: impl FnOnce(&Pose) -> T) -> T {
        look(&StageContext::present(self).pose(self))
    }
}
