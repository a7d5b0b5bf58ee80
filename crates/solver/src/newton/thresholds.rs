//! Every tuned number of the minimiser.

pub(crate) struct Thresholds {
    /// Armijo's test: the share of the decrease promised by the slope that a step must deliver. This is the usual value.
    pub sufficient_decrease: f64,
    /// A trial that delivers this share needs no more second-order corrections. A quadratic delivers one half.
    pub ample_decrease: f64,
    /// A step size that is within this factor of the full one does not repay its evaluation.
    pub least_extrapolation: f64,
    /// A step size under this shows that the quadratic model covers little of the direction.
    pub short_step: f64,
    /// The factor by which an estimate may be off before that matters. Damping falls by it after a full step, and a refined
    /// direction may be that many tolerances long, since compression alone makes it a few times the factor's.
    pub margin: f64,
    /// The most solves of an inner iteration. Together they cost about as much as a factorisation.
    pub inner_solves: usize,
    /// An iteration makes progress if its error is under this share of the least so far.
    pub progress: f64,
    /// The iterations before momentum is tried. Most minimisations are over by then.
    pub before_momentum: usize,
    /// The iterations without progress that make a stall.
    pub patience: usize,
    /// After a move of fewer tolerances than this, the matrix has hardly changed, and the last factor is tried.
    pub reuse_distance: f64,
    /// The most that the true curvature may exceed a reused factor's. At 2, a full step would gain nothing.
    pub reuse_curvature: f64,
}

pub(crate) const THRESHOLDS: Thresholds = Thresholds {
    sufficient_decrease: 1e-4,
    ample_decrease: 0.4,
    least_extrapolation: 1.4,
    short_step: 0.1,
    margin: 4.0,
    inner_solves: 8,
    progress: 0.9,
    before_momentum: 4,
    patience: 10,
    reuse_distance: 40.0,
    reuse_curvature: 1.6,
};
