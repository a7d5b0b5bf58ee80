//! A scene and its clock.

use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use tautcloth_contact::Contacts;
use tautcloth_core::{Stage, check_terms, evaluate, evaluate_sum, validate};
use tautcloth_solver::{Observer, State, Stepper, check_step, step_matrix, validate_step};

use crate::cloth::{Placed, Recipe};
use crate::contact::{Member, Roster, Source};
use crate::memory::{self, Footprint};
use crate::sparse::SymmetricMatrix;
use crate::terms::Terms;
use crate::timeline::Timeline;
use crate::{
    Body, BodyHandle, Build, CheckReport, Cloth, ClothHandle, Coordinates, Error, Evaluation,
    Handle, Integrator, Iteration, ModelError, Nodes, Result, Settings, StepReport, Term, Vec3,
    Want,
};

/// Nodes, the terms that act on them, and the solver that moves them.
///
/// A new simulation has no forces at all: add [`Gravity`](crate::Gravity) like any other term.
///
/// A clone goes on with the same bits as the original, and handles work in both. The two share each term until one has to change
/// it, which for a term of your own takes [`Term::duplicate`].
#[derive(Clone, Default)]
pub struct Simulation {
    pub(crate) state: State,
    pub(crate) terms: Terms,
    pub(crate) cloths: Vec<Arc<Placed>>,
    /// The description of each cloth, with its present parameters.
    pub(crate) recipes: Vec<Arc<dyn Recipe>>,
    pub(crate) bodies: Vec<BodyHandle>,
    pub(crate) roster: Roster,
    pub(crate) stepper: Stepper,
    /// The memory of its cloths.
    pub(crate) footprint: Footprint,
}

/// # Building a scene
impl Simulation {
    /// An empty scene in space.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty scene in the x-y plane, with two unknowns a node.
    pub fn planar() -> Self {
        let mut sim = Self::default();
        sim.state.nodes = Nodes::planar();
        sim
    }

    /// The nodes: their positions, velocities and masses.
    pub fn nodes(&self) -> &Nodes {
        &self.state.nodes
    }

    /// The nodes, to move, fix or release between steps.
    pub fn nodes_mut(&mut self) -> &mut Nodes {
        &mut self.state.nodes
    }

    /// Adds a node at rest at `position` (m) with `mass` (kg), and returns its number.
    pub fn add_node(&mut self, position: impl Coordinates, mass: f64) -> Result<usize> {
        Ok(self.state.nodes.add(position, mass)?)
    }

    /// Adds the nodes and terms of a cloth. Its vertices become the next nodes, in their order.
    #[inline(never)]
    pub fn add_cloth<B: Build>(&mut self, cloth: Cloth<B>) -> Result<ClothHandle<B>> {
        let footprint = self.footprint + cloth.footprint(self.state.nodes.dimension());
        memory::require(footprint.to_build(), None)?;
        let handle = self.state.nodes.all_or_none(|nodes| cloth.add_to(nodes, &mut self.terms))?;
        self.footprint = footprint;
        self.cloths.push(Arc::clone(&handle.placed));
        let source = Source::Cloth(Arc::clone(&handle.placed), cloth.translation);
        self.roster.members.push(Member::new(&cloth.name, cloth.skin.clone(), source));
        self.recipes.push(Arc::new(cloth));
        Ok(handle)
    }

    /// Adds a rigid body. It takes the next four nodes.
    pub fn add_body(&mut self, body: Body) -> Result<BodyHandle> {
        let handle = self.state.nodes.all_or_none(|nodes| body.add_to(nodes, &mut self.terms))?;
        self.bodies.push(handle.clone());
        let source = Source::Body(Arc::clone(&handle.placed));
        self.roster.members.push(Member::new(&body.name, body.skin, source));
        Ok(handle)
    }

    /// Checks a term and adds it.
    pub fn add<T: Term>(&mut self, term: T) -> Result<Handle<T>> {
        validate(&term, &self.state.nodes)?;
        Ok(self.terms.insert(term))
    }

    /// A term that was added.
    pub fn term<T: Term>(&self, handle: Handle<T>) -> Result<&T> {
        self.terms.get(handle)
    }

    /// Every term of type `T`, with its handle: those of cloths and of scene files too.
    pub fn terms<T: Term>(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        self.terms.of_type()
    }

    /// A term, to change between steps. The next step validates it again.
    pub fn term_mut<T: Term>(&mut self, handle: Handle<T>) -> Result<&mut T> {
        self.terms.get_mut(handle)
    }

    /// Chooses whether [`Integrator::Imex`](crate::Integrator::Imex) takes the forces of a term
    /// from the start of each step. Other integrators ignore the choice.
    pub fn set_explicit<T: Term>(&mut self, handle: Handle<T>, explicit: bool) -> Result<()> {
        self.terms.set_explicit(handle, explicit)
    }

    /// Takes a term out.
    pub fn remove<T: Term>(&mut self, handle: Handle<T>) -> Result<T> {
        self.terms.remove(handle)
    }
}

/// # Running it
impl Simulation {
    /// The solver's settings.
    pub fn settings(&self) -> &Settings {
        &self.stepper.settings
    }

    /// The solver's settings, to change.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.stepper.settings
    }

    /// The sum of the steps taken, in s.
    pub fn time(&self) -> f64 {
        self.state.time
    }

    /// Takes a step of `dt` seconds, by the integrator of the settings.
    ///
    /// A step that does not converge is taken in halves, and its report says so. If that fails
    /// too the result is an error, and after any error the simulation is as it was.
    pub fn step(&mut self, dt: f64) -> Result<StepReport> {
        self.step_observed(dt, |_| ControlFlow::Continue(()))
    }

    /// Like [`step`](Self::step), showing each Newton iteration to `observer`. If that returns
    /// `Break`, the step ends with [`StepError::Cancelled`](crate::StepError::Cancelled).
    pub fn step_observed(
        &mut self,
        dt: f64,
        mut observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<StepReport> {
        match self.settings().integrator {
            Integrator::Auto => self.advance_observed(dt, observer),
            named => self.step_by(named, dt, &mut observer),
        }
    }

    /// Lets so many `seconds` pass, with the true motion to the [accuracy](Settings::accuracy) of the settings.
    ///
    /// It chooses the method and the steps itself, whatever the integrator of the settings, so `seconds` is only the time until
    /// you next look. Its steps end on the keys of obstacles and creases. After an error the simulation is as it was.
    pub fn advance(&mut self, seconds: f64) -> Result<StepReport> {
        self.advance_observed(seconds, |_| ControlFlow::Continue(()))
    }

    /// Like [`advance`](Self::advance), with the `observer` of [`step_observed`](Self::step_observed). Explicit steps have no
    /// iterations, so it is shown an empty one now and then.
    pub fn advance_observed(
        &mut self,
        seconds: f64,
        mut observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<StepReport> {
        self.follow(&Timeline::default(), Integrator::Auto, seconds, &mut observer, |_, _| Ok(()))
    }

    pub(crate) fn step_by(
        &mut self,
        integrator: Integrator,
        dt: f64,
        observer: Observer,
    ) -> Result<StepReport> {
        validate_step(dt)?;
        self.transact((Some(integrator), dt), |stepper, scene| {
            stepper.step(scene, integrator, dt, observer)
        })
    }

    /// Moves the nodes to a stable equilibrium, and leaves them at rest. The clock stands still.
    ///
    /// The load is taken on in increments of automatic size, and an unstable equilibrium is left
    /// for a stable one. If there is none the result is an error, and the simulation is as it was.
    pub fn find_equilibrium(&mut self) -> Result<StepReport> {
        self.find_equilibrium_observed(|_| ControlFlow::Continue(()))
    }

    /// Like [`find_equilibrium`](Self::find_equilibrium), with the `observer` of
    /// [`step_observed`](Self::step_observed).
    pub fn find_equilibrium_observed(
        &mut self,
        mut observer: impl FnMut(&Iteration) -> ControlFlow<()>,
    ) -> Result<StepReport> {
        self.transact((None, 0.0), |stepper, scene| stepper.find_equilibrium(scene, &mut observer))
    }

    /// The force in N that held the fixed axes of `node` in the last step or static solve. It is zero along free
    /// axes, and before the node's first step. For the force of a pin or any other term, see
    /// [`forces_of`](Self::forces_of).
    pub fn reaction(&self, node: usize) -> Result<Vec3> {
        if node >= self.state.nodes.len() {
            return Err(
                ModelError::no_such_node("reaction".into(), node, self.state.nodes.len()).into()
            );
        }
        Ok(self.state.reactions.get(node).copied().unwrap_or_default())
    }

    /// The force of a term on each node in N, at the present positions and velocities. That of a rigid element is
    /// the one of the last step.
    pub fn forces_of<T: Term>(&self, handle: Handle<T>) -> Result<Vec<Vec3>> {
        let gradient = evaluate(self.term(handle)?, &self.state.nodes, Want::GRADIENT)?
            .gradient
            .unwrap_or_default();
        let force =
            |part: &[f64]| Vec3::from_fn(|axis, _| part.get(axis).map_or(0.0, |slope| -slope));
        Ok(gradient.as_slice().chunks(self.state.nodes.dimension()).map(force).collect())
    }
}

/// # Looking at derivatives
impl Simulation {
    /// The wanted parts of the total potential energy. For one term, see
    /// [`evaluate`].
    pub fn evaluate(&self, want: Want) -> Result<Evaluation> {
        self.with_terms(|terms| self.state.nodes.at_present(|pose| evaluate_sum(terms, pose, want)))
    }

    /// The name of each term, once and in order.
    pub fn term_names(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let contact = self.roster.is_on.then_some("contact");
        self.terms
            .iter()
            .map(|term| term.name())
            .chain(contact)
            .filter(|&name| seen.insert(name))
            .map(Into::into)
            .collect()
    }

    /// The wanted parts of the sum of the terms of this `name`.
    pub fn evaluate_term(&self, name: &str, want: Want) -> Result<Evaluation> {
        let names = self.term_names();
        if !names.iter().any(|own| own == name) {
            return Err(Error::NoSuchObject { name: name.into(), names });
        }
        self.with_terms(|terms| {
            let own = Vec::from_iter(terms.iter().copied().filter(|term| term.name() == name));
            self.state.nodes.at_present(|pose| evaluate_sum(&own, pose, want))
        })
    }

    /// The exact Hessian of the potential energy in N/m, numbered as in [`Evaluation`].
    pub fn hessian(&self) -> Result<SymmetricMatrix> {
        let Evaluation { size, hessian, .. } = self.evaluate(Want::HESSIAN)?;
        Ok(SymmetricMatrix::from_triplets(size, hessian.unwrap_or_default())?)
    }

    /// The matrix that a backward Euler step of `dt` seconds would factorise first, in N/m: mass over `dt²` plus
    /// a positive semidefinite part of the Hessian. Its rows are the free coordinates, in order.
    pub fn step_matrix(&self, dt: f64) -> Result<SymmetricMatrix> {
        Ok(step_matrix(
            (&self.terms.model, &self.state, self.validated_contact()?.as_mut().map(|it| it as _)),
            self.settings(),
            dt,
        )?)
    }

    /// Checks the derivatives of every term, as [`check_derivatives`](crate::check_derivatives)
    /// does for one.
    pub fn check_derivatives(&self) -> Result<CheckReport> {
        self.with_terms(|terms| self.state.nodes.at_present(|pose| check_terms(terms, pose)))
    }

    /// Checks the objective of a step of `dt` seconds: every term, the inertia, and the gradient
    /// and matrix that the solver assembles from them.
    pub fn check_step(&self, dt: f64) -> Result<CheckReport> {
        Ok(check_step(
            (&self.terms.model, &self.state, self.validated_contact()?.as_mut().map(|it| it as _)),
            self.settings(),
            dt,
        )?)
    }

    /// Shows `look` the terms, once they are validated, with contact as it is at the present positions.
    fn with_terms<T, E: Into<Error>>(
        &self,
        look: impl FnOnce(&[&dyn Term]) -> Result<T, E>,
    ) -> Result<T> {
        let contacts = self.validated_contact()?;
        look(&Vec::from_iter(self.terms.iter().chain(contacts.iter().map(|it| it as _))))
            .map_err(Into::into)
    }

    /// Validates the terms, and returns contact with its active set at the present positions, if it is on.
    fn validated_contact(&self) -> Result<Option<Contacts>> {
        self.terms.iter().try_for_each(|term| validate(term, self.nodes()))?;
        let mut contacts = self.present_contacts().map(Cow::into_owned);
        if let Some(contacts) = &mut contacts {
            self.nodes()
                .at_present(|pose| contacts.begin(&Stage::new(self.time(), 0.0, 1.0), pose));
        }
        Ok(contacts)
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms: Vec<&str> = self.terms.iter().map(|term| term.name()).collect();
        f.debug_struct("Simulation")
            .field("time", &self.time())
            .field("nodes", &self.state.nodes.len())
            .field("terms", &terms)
            .finish_non_exhaustive()
    }
}
