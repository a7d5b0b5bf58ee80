//! The integrators, as users name them.

use std::fmt;

use crate::assembly::Coupling;
use crate::{Error, Model};

/// The rule that a time step follows.
///
/// The implicit ones take every term, and keep any vibration bounded at any step size. Those of
/// second order can still gain energy from an impact that the step does not resolve. The explicit
/// ones are for comparison: they need short steps, and refuse barriers and nodes without mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Integrator {
    /// Implicit, of first order. It damps all motion that the step does not resolve, and some that
    /// it does.
    #[default]
    BackwardEuler,
    /// Implicit, of second order, at the cost of backward Euler and with far less damping. It starts
    /// with a backward Euler step, and again after a node is changed or `dt` more than doubles.
    Bdf2,
    /// Implicit, of second order, with no damping of its own: what the step does not resolve rings on.
    ImplicitMidpoint,
    /// Implicit, of second order, in two solves a step. It damps only what the step does not resolve.
    TrBdf2,
    /// Backward Euler, with the forces of chosen terms taken from the start of the step.
    Imex,
    /// Explicit, of first order. It feeds energy into any vibration.
    ExplicitEuler,
    /// Explicit, of first order, with no drift of energy. It also takes rods, joints and bodies.
    SymplecticEuler,
    /// Velocity Verlet: explicit, of second order, with no drift of energy.
    Verlet,
    /// Explicit, of second order.
    ExplicitMidpoint,
    /// The classical Runge-Kutta method: explicit, of fourth order.
    Rk4,
    /// No fixed rule: a step is divided into as many of second order as its [accuracy](crate::Settings::accuracy) takes. They
    /// are implicit, or explicit where that is cheaper.
    Auto,
}

impl Integrator {
    /// Every integrator with a fixed rule, the implicit ones first. That is all but [`Auto`](Self::Auto).
    pub const ALL: &[Self] = &[
        Self::BackwardEuler,
        Self::Bdf2,
        Self::ImplicitMidpoint,
        Self::TrBdf2,
        Self::Imex,
        Self::ExplicitEuler,
        Self::SymplecticEuler,
        Self::Verlet,
        Self::ExplicitMidpoint,
        Self::Rk4,
    ];

    /// The name in scene files.
    pub fn name(self) -> &'static str {
        match self {
            Self::BackwardEuler => "backward-euler",
            Self::Bdf2 => "bdf2",
            Self::ImplicitMidpoint => "implicit-midpoint",
            Self::TrBdf2 => "tr-bdf2",
            Self::Imex => "imex",
            Self::ExplicitEuler => "explicit-euler",
            Self::SymplecticEuler => "symplectic-euler",
            Self::Verlet => "verlet",
            Self::ExplicitMidpoint => "explicit-midpoint",
            Self::Rk4 => "rk4",
            Self::Auto => "auto",
        }
    }

    /// The integrator of this `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().chain([Self::Auto]).find(|integrator| integrator.name() == name)
    }

    /// Whether the integrator takes every force from known positions.
    pub fn is_explicit(self) -> bool {
        !matches!(
            self,
            Self::BackwardEuler
                | Self::Bdf2
                | Self::ImplicitMidpoint
                | Self::TrBdf2
                | Self::Imex
                | Self::Auto
        )
    }

    /// How the matrix of a step couples each term of a `model`.
    pub(crate) fn couplings(self, model: &Model) -> Vec<Coupling> {
        let is_explicit = model.entries.iter().map(|entry| match self {
            Self::Imex => entry.is_explicit,
            Self::SymplecticEuler => !entry.term.is_rigid(),
            _ => self.is_explicit(),
        });
        is_explicit
            .map(|is_explicit| if is_explicit { Coupling::None } else { Coupling::Narrow })
            .collect()
    }

    /// Refuses an integrator that cannot keep the guarantee of contact.
    #[doc(hidden)]
    pub fn require_vetted_moves(self) -> Result<(), Error> {
        match self {
            Self::BackwardEuler | Self::Bdf2 | Self::TrBdf2 | Self::Auto => Ok(()),
            integrator => Err(Error::CannotCollide { integrator }),
        }
    }
}

impl fmt::Display for Integrator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::BackwardEuler => "backward Euler",
            Self::Bdf2 => "BDF2",
            Self::ImplicitMidpoint => "implicit midpoint",
            Self::TrBdf2 => "TR-BDF2",
            Self::Imex => "IMEX",
            Self::ExplicitEuler => "explicit Euler",
            Self::SymplecticEuler => "symplectic Euler",
            Self::Verlet => "Verlet",
            Self::ExplicitMidpoint => "explicit midpoint",
            Self::Rk4 => "RK4",
            Self::Auto => "auto",
        })
    }
}
