//! What the kinds of element have in common, so that one list can make a term of any of them.

use crate::fused::Fusion;
use crate::{
    BadValue, Batch, ConstraintResidual, Convexity, Nodes, Output, Plain, Point, Pose, Pullback,
    Stage,
};

/// One element of an [`Elements`](crate::Elements) term.
///
/// Do not implement this: every [`Formula`](crate::Formula), [`Energy`](crate::Energy),
/// [`Elastic`](crate::Elastic) and [`Load`](crate::Load) has it. `Kind` tells them apart, and is
/// inferred.
pub trait Element<Kind>: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    const TERM_NAME: &'static str;
    #[doc(hidden)]
    const ARITY: usize;
    #[doc(hidden)]
    const TERM_CONVEXITY: Convexity;
    #[doc(hidden)]
    const TERM_IS_RIGID: bool = false;
    #[doc(hidden)]
    const STRAIN_COMPONENTS: usize = 0;
    #[doc(hidden)]
    fn write_stencil(&self, points: &mut [Point]);
    #[doc(hidden)]
    fn check_parameters(&self, nodes: &Nodes) -> Result<(), BadValue>;
    #[doc(hidden)]
    fn duplicate_element(&self) -> Option<Self>;
    #[doc(hidden)]
    fn write_energy(&self, pose: &Pose, e: usize, output: &mut Output);
    #[doc(hidden)]
    fn reads_lagged(&self, _pose: &Pose) -> bool {
        false
    }
    #[doc(hidden)]
    fn is_limited(&self) -> bool {
        false
    }
    #[doc(hidden)]
    fn safe_fraction(&self, _from: &Pose, _to: &Pose) -> f64 {
        1.0
    }
    #[doc(hidden)]
    fn step_bound(&self, _nodes: &Nodes) -> f64 {
        f64::INFINITY
    }
    #[doc(hidden)]
    fn begin_stage(&mut self, _stage: &Stage) {}
    #[doc(hidden)]
    fn reset_multiplier(&mut self) {}
    #[doc(hidden)]
    fn update_all_multipliers(
        _elements: &mut [Self],
        _pose: &Pose,
        _stress: &[f64],
    ) -> ConstraintResidual {
        ConstraintResidual::default()
    }
    #[doc(hidden)]
    fn accept_pose(&mut self, _stage: &Stage, _pose: &Pose) {}
    #[doc(hidden)]
    fn pull_back_element(&self, _poses: [&Pose; 2], _add: Pullback) {}
    #[doc(hidden)]
    fn is_hysteretic(&self) -> bool {
        false
    }
    #[doc(hidden)]
    fn state(&self) -> &[f64] {
        &[]
    }
    #[doc(hidden)]
    fn state_mut(&mut self) -> &mut [f64] {
        &mut []
    }
    #[doc(hidden)]
    fn fusion_of(_elements: &[Self]) -> Option<Box<dyn Fusion + '_>> {
        None
    }
    #[doc(hidden)]
    fn new_batch(_count: usize) -> Box<dyn Batch> {
        Box::new(Plain::default())
    }
}
