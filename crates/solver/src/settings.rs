//! How closely a step is solved, and how much work it may take.

use std::sync::Arc;

use tautcloth_core::{BadValue, Curvature, Error, SafeguardLog};
use tautcloth_sparse::Options;

use crate::Integrator;
use crate::newton::{self, Backtracking, Extrapolating};

/// The variant of Newton's method. Both solve the same equations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Carries each element's stress between iterations and searches along a curve. Its work
    /// hardly grows with stiffness.
    #[default]
    CarriedStress,
    /// Projected Newton with a straight backtracking search, as a baseline. It slows as the scene
    /// stiffens, and trusts any short move, so it can stop early where compression cancels tension.
    Textbook,
}

impl Method {
    /// The minimiser that the method names.
    pub(crate) fn options(self, safeguards: &Arc<SafeguardLog>) -> newton::Options {
        newton::Options {
            line_search: match self {
                Self::CarriedStress => &Extrapolating,
                Self::Textbook => &Backtracking,
            },
            is_safeguarded: self != Self::Textbook,
            tries_exact_hessian: false,
            is_parallel: false,
            safeguards: Arc::clone(safeguards),
        }
    }

    /// The projected Hessian of the method.
    pub(crate) fn curvature(self) -> Curvature {
        if self == Self::Textbook { Curvature::Convex } else { Curvature::Carried }
    }
}

/// The solver's settings. They are checked at the start of each step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The rule that a time step follows.
    pub integrator: Integrator,
    /// How far one step of [`Integrator::Auto`] may misplace an object, as the root mean square over its mass, in m. By default
    /// each object has its own: 1e-5 of its size, times the square root of its number of nodes up to 4096.
    pub accuracy: Option<f64>,
    /// Whether [`Integrator::Auto`] may take explicit steps. It is on by default.
    pub explicit_steps: bool,
    /// The variant of Newton's method.
    pub method: Method,
    /// A step has converged when Newton would change no node's velocity by more than this, in
    /// m/s. The default is 1e-3.
    pub tolerance: f64,
    /// Nor may Newton move a node by more than this fraction of the size of its own object,
    /// which is what decides for long steps and small scenes. The default is 1e-4.
    pub size_tolerance: f64,
    /// Statics stops when no more than this fraction of any node's load is unbalanced. The default
    /// is 1e-8.
    pub static_tolerance: f64,
    /// The most Newton iterations of one minimisation. The default is 500.
    pub max_iterations: usize,
    /// The most minimisations in a stage, for constraints and terms that ask to be refreshed.
    /// The default is 50.
    pub max_rounds: usize,
    /// How many times over a step that fails may be halved, at most 20. The default is 6, so the
    /// shortest part is a 64th of the step. Halvings for a deep impact are not failures, and allow as many more.
    pub max_halvings: u32,
    /// Whether to check every derivative of the objective before each step. It is off by default.
    pub check_derivatives: bool,
    /// The backend of the sparse Cholesky solver, and its memory limit.
    pub cholesky: Options,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            integrator: Integrator::default(),
            accuracy: None,
            explicit_steps: true,
            static_tolerance: 1e-8,
            method: Method::default(),
            tolerance: 1e-3,
            size_tolerance: 1e-4,
            max_iterations: 500,
            max_rounds: 50,
            max_halvings: 6,
            check_derivatives: false,
            cholesky: Options::default(),
        }
    }
}

impl Settings {
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), Error> {
        let Self { max_iterations, max_rounds, max_halvings, .. } = *self;
        BadValue::positive("tolerance (m/s)", self.tolerance)
            .and(self.accuracy.map_or(Ok(()), |length| BadValue::positive("accuracy (m)", length)))
            .and(BadValue::positive("size_tolerance", self.size_tolerance))
            .and(BadValue::positive("static_tolerance", self.static_tolerance))
            .and(BadValue::positive("max_iterations", max_iterations as f64))
            .and(BadValue::positive("max_rounds", max_rounds as f64))
            .and(BadValue::require(
                max_halvings <= 20,
                "max_halvings",
                max_halvings.into(),
                "at most 20",
            ))
            .map_err(|problem| problem.of("settings"))
    }
}
