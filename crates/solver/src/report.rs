//! What a step did, while it runs and afterwards.

use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tautcloth_core::{Safeguard, Safeguards};

use crate::Integrator;

/// Sees each Newton iteration, and cancels the step by returning `Break`.
pub type Observer<'a> = &'a mut dyn FnMut(&Iteration) -> ControlFlow<()>;

/// One finished Newton iteration. It prints as one line of a trace.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Iteration {
    /// The number of the iteration within the step, from 1.
    pub number: usize,
    /// The length of the part of the step being solved, in s: shorter after a halving, zero in statics.
    pub dt: f64,
    /// The largest unbalanced force on a free coordinate at its start, in N.
    pub residual: f64,
    /// The largest change of velocity that Newton asked for, in m/s.
    pub correction: f64,
    /// The multiple of the Newton move that the search took.
    pub step_size: f64,
    /// The safeguards that fired in it, or since the iteration before.
    pub safeguards: Safeguards,
}

impl fmt::Display for Iteration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, dt, residual, correction, step_size, safeguards } = self;
        write!(
            f,
            "{number}: dt {dt:.2e} s, residual {residual:.1e} N, correction {correction:.1e} m/s, step {step_size:.3}"
        )?;
        safeguards.iter().try_for_each(|safeguard| write!(f, ", {safeguard}"))
    }
}

/// Why the solver stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The tolerances were met.
    #[default]
    Converged,
    /// The forces balance as well as rounding allows, but the tolerances ask for more. The step
    /// is taken.
    RoundingLimit,
    /// The iterations ran out.
    IterationLimit,
    /// No move along the Newton direction lowered the objective.
    SearchFailed,
    /// The matrix could not be factorised, or gave a direction that is not finite.
    Singular,
    /// A term still asked to be refreshed when the rounds ran out.
    RoundLimit,
    /// An element's energy or derivatives were NaN or infinite.
    NotFinite,
    /// Friction, or forces with no potential, kept the iterations from getting any nearer.
    Circling,
    /// A rod, joint or body could not be held.
    Violated,
    /// A body turns too far in one step for the step to follow it.
    TooFast,
    /// A move that no search vets, such as an explicit one, passed a term's step limit.
    Blocked,
    /// The stiffness at a node is so great that its rounding outweighs the node's inertia and loads.
    TooStiff,
    /// The step was so long that it could have gone round an object that it should hit.
    Jumped,
}

impl Stop {
    pub(crate) fn is_solved(self) -> bool {
        matches!(self, Stop::Converged | Stop::RoundingLimit)
    }

    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Stop::SearchFailed => {
                "check the derivatives of your terms, and that the node has mass or support"
            }
            Stop::RoundLimit => {
                "look at the `refresh` of your terms, raise max_rounds, or take shorter steps"
            }
            Stop::Singular | Stop::NotFinite => "narrow the range of masses and stiffnesses",
            Stop::TooStiff => {
                "lower that stiffness, or hold what is to be rigid with a `Rod`, a `Body` or `fix`"
            }
            Stop::Circling => "take shorter steps; a scene that flutters has no stable equilibrium",
            Stop::TooFast | Stop::Blocked => "take shorter steps, or raise max_halvings",
            _ => {
                "check the derivatives of any terms of your own, make sure that the node has mass or support, \
                 raise max_iterations, or take shorter steps"
            }
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Stop::Converged => "converged",
            Stop::RoundingLimit => "stopped at rounding level, short of the tolerance",
            Stop::IterationLimit => "ran out of iterations",
            Stop::SearchFailed => "found no move that lowers the energy",
            Stop::Singular => "met a singular matrix",
            Stop::RoundLimit => "ran out of rounds before every term had settled",
            Stop::NotFinite => "met an energy that is not finite",
            Stop::Circling => {
                "went in circles under friction, wrinkles or forces that have no potential"
            }
            Stop::Violated => "could not hold a rigid element",
            Stop::TooFast => "could not follow a fast spin",
            Stop::TooStiff => "met a stiffness past what double precision can resolve",
            Stop::Blocked => "passed a term's step limit",
            Stop::Jumped => "could have gone round an object that it should hit",
        })
    }
}

/// The potential energy of one term.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TermEnergy {
    /// The term's name.
    pub name: String,
    /// Its energy, in J.
    pub energy: f64,
}

/// Wall-clock time by phase. The phases do not overlap, and sum to a little less than the total.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Timings {
    /// Planning the matrix and its factor, when the pattern is new.
    pub analysis: Duration,
    /// Evaluating derivatives and summing them into the gradient and the matrix.
    pub assembly: Duration,
    /// Cholesky factorisations.
    pub factorisation: Duration,
    /// Triangular solves, those of the search included.
    pub solve: Duration,
    /// Evaluating elements at trial points.
    pub search: Duration,
    /// Finding the pairs that may touch, and how far each move is clear.
    pub collision: Duration,
    /// The derivative check, when it is on.
    pub check: Duration,
    /// The whole step.
    pub total: Duration,
}

/// Runs `work`, and adds its time to `phase`.
pub(crate) fn timed<T>(phase: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *phase += start.elapsed();
    result
}

/// The account of one step, or of a static solve. Work counts include attempts that failed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StepReport {
    /// Why the solver stopped: of the parts of a halved step, the worst.
    pub stop: Stop,
    /// The integrator that was asked for.
    pub integrator: Integrator,
    /// The steps that were taken, and how many of those were explicit.
    pub steps: usize,
    /// See [`steps`](Self::steps).
    pub explicit_steps: usize,
    /// The steps of [`Integrator::Auto`] that were tried, and found too long for the accuracy.
    pub rejections: usize,
    /// The estimated errors of its steps, summed for each object, of the object that has the most, in m. It does not count how
    /// the motion itself then spreads them.
    pub estimated_error: f64,
    /// For each time that the step or a part of it was halved, or an increment of load cut, why.
    pub halvings: Vec<Stop>,
    /// The parts that another integrator took: TR-BDF2 where implicit midpoint would have passed a limit, and
    /// backward Euler where BDF2 or TR-BDF2 would have made energy.
    pub fallbacks: usize,
    /// The stages in which friction would not settle, and so has the normals and limits of an earlier
    /// iteration. Between any two objects, the sum of those limits is still within a quarter of the true one.
    pub lagged: usize,
    /// The increments in which statics took on the load; none in a time step.
    pub increments: usize,
    /// Minimisations: one a stage, and more for constraints and for terms that ask to be refreshed.
    pub rounds: usize,
    /// Newton iterations.
    pub iterations: usize,
    /// Analyses that ordered the matrix: none while the pattern stays the same.
    pub analyses: usize,
    /// Cholesky factorisations.
    pub factorisations: usize,
    /// Solves with a factor.
    pub solves: usize,
    /// The largest unbalanced force on a free coordinate at the end, in N.
    pub residual: f64,
    /// The largest change of velocity that the last Newton iteration asked for, in m/s.
    pub correction: f64,
    /// The kinetic energy at the end, in J.
    pub kinetic_energy: f64,
    /// The energy of each term at the end, in the order the terms were added.
    pub energies: Vec<TermEnergy>,
    /// Every Newton iteration, with the safeguards that fired. Those that fired after the last count as its own, and a step
    /// with no iteration has a line numbered 0 for them.
    pub trace: Vec<Iteration>,
    /// Where the time went.
    pub timings: Timings,
}

impl StepReport {
    /// Whether every part of the step met the tolerances.
    pub fn converged(&self) -> bool {
        self.stop == Stop::Converged
    }

    /// The name of the method that ran. That of [`Integrator::Auto`] is `"explicit"`, `"implicit"` or `"mixed"`.
    pub fn method(&self) -> &'static str {
        match (self.integrator, self.explicit_steps) {
            _ if self.increments > 0 => "static",
            (Integrator::Auto, 0) => "implicit",
            (Integrator::Auto, explicit) if explicit == self.steps => "explicit",
            (Integrator::Auto, _) => "mixed",
            (named, _) => named.name(),
        }
    }

    /// Kinetic plus potential energy at the end, in J.
    pub fn total_energy(&self) -> f64 {
        self.kinetic_energy + self.energies.iter().map(|term| term.energy).sum::<f64>()
    }

    /// Whether a `safeguard` fired in any iteration.
    pub fn fired(&self, safeguard: Safeguard) -> bool {
        self.trace.iter().any(|iteration| iteration.safeguards.contains(safeguard))
    }

    /// Makes this the account of the `next` step too, as if both were parts of one.
    #[doc(hidden)]
    pub fn append(&mut self, mut next: Self) {
        std::mem::swap(self, &mut next);
        self.add_work(&next);
        self.steps += next.steps;
        self.explicit_steps += next.explicit_steps;
        self.rejections += next.rejections;
        self.estimated_error += next.estimated_error;
        self.stop = if next.converged() { self.stop } else { next.stop };
        next.halvings.append(&mut self.halvings);
        next.trace.append(&mut self.trace);
        (self.halvings, self.trace) = (next.halvings, next.trace);
    }

    /// Adds the counts and times of `other`.
    pub(crate) fn add_work(&mut self, other: &Self) {
        self.fallbacks += other.fallbacks;
        self.lagged += other.lagged;
        self.rounds += other.rounds;
        self.iterations += other.iterations;
        self.analyses += other.analyses;
        self.factorisations += other.factorisations;
        self.solves += other.solves;
        let (own, other) = (&mut self.timings, other.timings);
        own.analysis += other.analysis;
        own.assembly += other.assembly;
        own.factorisation += other.factorisation;
        own.solve += other.solve;
        own.search += other.search;
        own.collision += other.collision;
        own.check += other.check;
        own.total += other.total;
    }

    /// Adds the `safeguards` that fired after the last iteration.
    pub(crate) fn end_trace(&mut self, safeguards: Safeguards) {
        match self.trace.last_mut() {
            Some(last) => last.safeguards |= safeguards,
            None => self.trace.extend(
                safeguards.iter().next().map(|_| Iteration { safeguards, ..Iteration::default() }),
            ),
        }
    }
}

impl fmt::Display for StepReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stop, iterations, factorisations, residual, .. } = self;
        let milliseconds = 1e3 * self.timings.total.as_secs_f64();
        write!(
            f,
            "{stop}: {iterations} iterations, {factorisations} factorisations, \
             residual {residual:.1e} N, {milliseconds:.0} ms"
        )?;
        if self.integrator == Integrator::Auto && self.increments == 0 {
            let (steps, method, error) = (self.steps, self.method(), self.estimated_error);
            return write!(f, "; {steps} {method} steps with an error of {error:.1e} m");
        }
        if self.lagged > 0 {
            write!(f, "; with lagged friction")?;
        }
        match self.halvings.first() {
            _ if self.increments > 0 => write!(f, "; in {} increments", self.increments),
            Some(reason) => {
                write!(f, "; in {} parts, as the whole {reason}", self.halvings.len() + 1)
            }
            None => Ok(()),
        }
    }
}
