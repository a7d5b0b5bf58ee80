//! A list of like elements as a term, with handles that outlive the removal of others.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;

use rayon::prelude::*;

use crate::fused::Fusion;
use crate::{
    Batch, ConstraintResidual, Convexity, Element, Error, Mutability, Nodes, Output, Point, Pose,
    Stage, Term,
};

/// The fewest elements that are worth another thread.
const FEWEST_PARALLEL: usize = 2048;

/// Names one element of a term for as long as it is there.
///
/// Elements are numbered from 0 in the order they were added, and a number is never reused. A
/// `usize` converts to the handle of that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ElementId(usize);

impl From<usize> for ElementId {
    fn from(number: usize) -> Self {
        Self(number)
    }
}

/// A term made of a list of elements of one type, such as springs.
#[derive(Debug)]
pub struct Elements<E, Kind> {
    name: Cow<'static, str>,
    elements: Vec<E>,
    /// Increasing, and in step with `elements`.
    ids: Vec<ElementId>,
    added: usize,
    kind: PhantomData<fn() -> Kind>,
}

impl<E: Element<Kind>, Kind> Elements<E, Kind> {
    /// A term of these elements.
    pub fn new(elements: impl IntoIterator<Item = E>) -> Self {
        let elements: Vec<E> = elements.into_iter().collect();
        Self {
            name: E::TERM_NAME.into(),
            ids: (0..elements.len()).map(ElementId).collect(),
            added: elements.len(),
            elements,
            kind: PhantomData,
        }
    }

    /// Gives the term its own name in reports and errors.
    #[must_use]
    pub fn named(self, name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// Adds an element.
    pub fn push(&mut self, element: E) -> ElementId {
        let id = ElementId(self.added);
        self.added += 1;
        self.ids.push(id);
        self.elements.push(element);
        id
    }

    /// One element.
    pub fn get(&self, id: impl Into<ElementId>) -> Result<&E, Error> {
        Ok(&self.elements[self.find(id.into())?])
    }

    /// One element, to change.
    pub fn get_mut(&mut self, id: impl Into<ElementId>) -> Result<&mut E, Error> {
        let index = self.find(id.into())?;
        Ok(&mut self.elements[index])
    }

    /// Takes one element out. To remove many, [`retain`](Self::retain) is faster.
    pub fn remove(&mut self, id: impl Into<ElementId>) -> Result<E, Error> {
        let index = self.find(id.into())?;
        self.ids.remove(index);
        Ok(self.elements.remove(index))
    }

    /// Removes the elements for which `keep` is false.
    pub fn retain(&mut self, mut keep: impl FnMut(&E) -> bool) {
        let pairs = self.ids.drain(..).zip(self.elements.drain(..));
        (self.ids, self.elements) = pairs.filter(|(_, element)| keep(element)).unzip();
    }

    /// The elements, in the order they were added.
    pub fn iter(&self) -> std::slice::Iter<'_, E> {
        self.elements.iter()
    }

    /// The elements, to change.
    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, E> {
        self.elements.iter_mut()
    }

    /// The handles of the elements, in the order of [`iter`](Self::iter).
    pub fn ids(&self) -> &[ElementId] {
        &self.ids
    }

    fn find(&self, id: ElementId) -> Result<usize, Error> {
        (self.ids.binary_search(&id))
            .map_err(|_| Error::NoSuchElement { term: self.name.to_string(), element: id.0 })
    }
}

impl<E: Clone, Kind> Clone for Elements<E, Kind> {
    fn clone(&self) -> Self {
        Self {
            name: self.name.clone(),
            elements: self.elements.clone(),
            ids: self.ids.clone(),
            ..*self
        }
    }
}

impl<E: Element<Kind>, Kind> Default for Elements<E, Kind> {
    fn default() -> Self {
        Self::new([])
    }
}

impl<E: Element<Kind>, Kind> FromIterator<E> for Elements<E, Kind> {
    fn from_iter<I: IntoIterator<Item = E>>(elements: I) -> Self {
        Self::new(elements)
    }
}

// A generic function that is never inlined is compiled once, and not again in each crate that makes such a term.
impl<E: Element<Kind>, Kind: 'static> Term for Elements<E, Kind> {
    fn name(&self) -> &str {
        &self.name
    }

    fn arity(&self) -> usize {
        E::ARITY
    }

    fn element_count(&self, _: &Nodes) -> usize {
        self.len()
    }

    fn stencil(&self, element: usize, points: &mut [Point]) {
        self.elements[element].write_stencil(points);
    }

    #[inline(never)]
    fn evaluate(&self, pose: &Pose, elements: Range<usize>, mut output: Output) {
        for (e, element) in self.elements[elements].iter().enumerate() {
            element.write_energy(pose, e, &mut output);
        }
    }

    #[inline(never)]
    fn validate(&self, nodes: &Nodes) -> Result<(), Error> {
        self.iter().enumerate().try_for_each(|(index, element)| {
            let checked = element.check_parameters(nodes);
            checked.map_err(|problem| problem.of((self as &dyn Term).describe(index)))
        })
    }

    fn element_number(&self, element: usize) -> usize {
        self.ids[element].0
    }

    fn convexity(&self) -> Convexity {
        E::TERM_CONVEXITY
    }

    fn strain_components(&self) -> usize {
        E::STRAIN_COMPONENTS
    }

    #[inline(never)]
    fn batch(&self, _: &Nodes, elements: Range<usize>) -> Box<dyn Batch> {
        E::new_batch(elements.len())
    }

    fn fusion(&self) -> Option<Box<dyn Fusion + '_>> {
        E::fusion_of(&self.elements)
    }

    fn is_rigid(&self) -> bool {
        E::TERM_IS_RIGID && !self.is_empty()
    }

    fn reset_multipliers(&mut self) {
        self.iter_mut().for_each(E::reset_multiplier);
    }

    #[inline(never)]
    fn update_multipliers(&mut self, pose: &Pose, stress: &[f64]) -> ConstraintResidual {
        E::update_all_multipliers(&mut self.elements, pose, stress)
    }

    fn has_barrier(&self) -> bool {
        self.iter().any(E::is_limited)
    }

    fn lags(&self, pose: &Pose) -> bool {
        self.iter().any(|element| element.reads_lagged(pose))
    }

    fn reads_velocity(&self, pose: &Pose) -> bool {
        self.lags(pose)
    }

    #[inline(never)]
    fn pull_back(&self, poses: [&Pose; 2], elements: Range<usize>, add: crate::Pullback) {
        self.elements[elements].iter().for_each(|element| element.pull_back_element(poses, add));
    }

    fn remembers_motion(&self) -> bool {
        self.iter().any(E::is_hysteretic)
    }

    fn mutability(&self) -> Mutability {
        if self.iter().all(|element| element.state().is_empty()) {
            Mutability::Nothing
        } else {
            Mutability::Memory
        }
    }

    fn duplicate(&self) -> Option<Self> {
        let elements = self.iter().map(E::duplicate_element).collect::<Option<_>>()?;
        Some(Self { name: self.name.clone(), elements, ids: self.ids.clone(), ..*self })
    }

    fn longest_step(&self, nodes: &Nodes) -> f64 {
        self.iter().map(|element| element.step_bound(nodes)).fold(f64::INFINITY, f64::min)
    }

    fn step_limit(&self, from: &Pose, to: &Pose) -> f64 {
        // `max` turns a NaN into zero: no move is known to be safe.
        let limits = self.iter().map(|element| element.safe_fraction(from, to).max(0.0));
        limits.filter(|&limit| limit < 1.0).fold(1.0, f64::min)
    }

    fn begin(&mut self, stage: &Stage, _: &Pose) {
        self.iter_mut().for_each(|element| element.begin_stage(stage));
    }

    #[inline(never)]
    fn accept(&mut self, stage: &Stage, pose: &Pose) {
        let elements = self.elements.par_iter_mut().with_min_len(FEWEST_PARALLEL);
        elements.for_each(|element| element.accept_pose(stage, pose));
    }

    fn save(&self) -> Vec<f64> {
        let mut state = Vec::with_capacity(
            self.len() * self.iter().next().map_or(0, |first| first.state().len()),
        );
        self.iter().for_each(|element| state.extend_from_slice(element.state()));
        state
    }

    fn restore(&mut self, state: &[f64]) {
        self.iter_mut().flat_map(E::state_mut).zip(state).for_each(|(now, saved)| *now = *saved);
    }
}
