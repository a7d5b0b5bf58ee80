//! The solver's safeguards by name, and the record of those that have fired.

use std::fmt;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

macro_rules! safeguards {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A departure from the plain Newton iteration, which the solver makes only where it is needed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Safeguard {
            $($(#[$doc])* $variant,)*
        }

        impl Safeguard {
            /// Every safeguard.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl fmt::Display for Safeguard {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $name,)*
                })
            }
        }
    };
}

safeguards! {
    /// A trial point was moved back onto the strains that the linear model predicted.
    SecondOrderCorrection = "second-order correction",
    /// The line search went past the full Newton step.
    Extrapolation = "extrapolation",
    /// A share of the last move was added to the direction.
    Momentum = "momentum",
    /// The matrix was given extra inertia after a short step.
    LevenbergMarquardt = "Levenberg-Marquardt damping",
    /// Conjugate gradients on the exact Hessian replaced the direction.
    KrylovRefinement = "Krylov refinement",
    /// The diagonal was raised after rounding had spoilt a pivot.
    DiagonalShift = "diagonal shift",
    /// A change of energy below rounding was integrated from the gradient by Simpson's rule.
    Quadrature = "quadrature of the energy change",
    /// A move was scaled up before it was judged, since rounding in the matrix had shortened it.
    ConditionScaling = "condition scaling",
    /// The inertial predictor was dropped for an object that it would have deformed too much.
    PredictorLimit = "predictor limit",
    /// A free object was translated to where its centre of mass must go.
    CoarseCorrection = "coarse correction",
    /// The lagged configuration of forces with no potential was led to its fixed point.
    AndersonAcceleration = "Anderson acceleration",
    /// Smoothing was given up, and the capped laws were minimised as they are.
    UnsmoothedLaw = "unsmoothed law",
    /// The penalty of the constraints was raised.
    PenaltyIncrease = "penalty increase",
    /// An unstable equilibrium was left along a direction of negative curvature.
    NegativeCurvature = "negative curvature",
    /// The direction was projected onto the gaps that it would have closed.
    DirectionProjection = "direction projection",
    /// Pairs in the way of a move joined the active set before they touched.
    PredictedContacts = "predicted contacts",
    /// A barrier was made stiffer, since its load had pressed it too far.
    BarrierStiffening = "barrier stiffening",
    /// A pair that was moved into its barrier between steps began anew with less thickness.
    BarrierRestart = "barrier restart",
    /// Forces that only cancel each other in a pinch were kept from stiffening their barriers.
    PinchLimit = "pinch limit",
    /// The friction of a wedge was capped, so that the wedge could not lock.
    FrictionCap = "friction cap",
    /// The limits of friction followed the normal forces more slowly, since they kept changing the objective.
    RelaxedFriction = "relaxed friction",
    /// Friction was frozen, since that was not enough.
    FrozenFriction = "frozen friction",
    /// Backward Euler took a step in which a second-order scheme would have made energy of an impact.
    ReboundFallback = "rebound fallback",
    /// Backward Euler took a step after which a second-order scheme would have created too much energy.
    EnergyFallback = "energy fallback",
}

/// A set of safeguards.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Safeguards(u32);

impl Safeguards {
    /// Whether `safeguard` is in the set.
    pub fn contains(self, safeguard: Safeguard) -> bool {
        self.0 >> safeguard as u32 & 1 == 1
    }

    /// The members of the set, in the order of [`Safeguard::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Safeguard> {
        Safeguard::ALL.iter().copied().filter(move |&safeguard| self.contains(safeguard))
    }
}

impl std::ops::BitOrAssign for Safeguards {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl fmt::Debug for Safeguards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// The safeguards that have fired since the last [`take`](Self::take). Threads may share the log, since a set has no order.
#[derive(Debug, Default)]
pub struct SafeguardLog(AtomicU32);

impl SafeguardLog {
    /// Records that a `safeguard` is needed, and returns whether to apply it.
    ///
    /// The answer is always yes, except in a debug build with the safeguard named in `TAUTCLOTH_WITHOUT`. That is how
    /// `.ci/ablate` shows that each safeguard has a test which fails without it.
    pub fn fire(&self, safeguard: Safeguard) -> bool {
        static WITHOUT: LazyLock<Option<String>> =
            LazyLock::new(|| std::env::var("TAUTCLOTH_WITHOUT").ok());
        if cfg!(debug_assertions)
            && WITHOUT.as_ref().is_some_and(|name| *name == format!("{safeguard:?}"))
        {
            return false;
        }
        self.0.fetch_or(1 << safeguard as u32, Relaxed);
        true
    }

    /// Empties the log, and returns what it had.
    pub fn take(&self) -> Safeguards {
        Safeguards(self.0.swap(0, Relaxed))
    }
}
