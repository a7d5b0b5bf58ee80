//! The model: the terms of a scene, with their topology and parameters. Every edit takes a new version, so that validation and
//! planning are repeated only for what has changed.

use std::any::Any;
use std::sync::Arc;

use tautcloth_core::{Error, Mutability, Nodes, Term, Version, validate};

/// The terms in the order they were added. A clone shares each term until one of the two has to change it.
#[derive(Clone, Default)]
pub struct Model {
    pub(crate) entries: Vec<Entry>,
    version: Version,
}

#[derive(Clone)]
pub(crate) struct Entry {
    id: Version,
    pub term: Arc<dyn Term>,
    duplicate: fn(&dyn Any) -> Option<Arc<dyn Term>>,
    /// Whether IMEX takes the term's forces from the start of a step.
    pub is_explicit: bool,
    /// Sets the term to its value at a time, if it follows the clock.
    pub schedule: Option<Schedule>,
    pub version: Version,
    /// The version of the nodes against which the term was validated since its last edit.
    validated: Option<Version>,
}

/// Sets a term to its value at a time in s, which it must be a function of alone.
pub type Schedule = Arc<dyn Fn(&mut dyn Term, f64) + Send + Sync>;

/// All that the forces of a model depend on besides the positions and velocities.
pub(crate) type Fingerprint = ([Version; 2], Vec<Vec<f64>>);

impl Entry {
    fn unshare(&mut self) -> Result<&mut dyn Term, Error> {
        if Arc::get_mut(&mut self.term).is_none() {
            self.term = (self.duplicate)(&*self.term)
                .ok_or_else(|| Error::shared_term(self.term.name()))?;
        }
        Ok(Arc::get_mut(&mut self.term).expect("a fresh copy is not shared"))
    }
}

impl Model {
    /// Adds a term, and returns an identifier that no other term of any model has.
    pub fn insert<T: Term>(&mut self, term: T) -> Version {
        let duplicate =
            |term: &dyn Any| Some(Arc::new(term.downcast_ref::<T>()?.duplicate()?) as _);
        self.version = Version::next();
        let (id, term) = (self.version, Arc::new(term));
        self.entries.push(Entry {
            id,
            term,
            duplicate,
            is_explicit: false,
            schedule: None,
            version: id,
            validated: None,
        });
        id
    }

    /// The index of the term with this `id`.
    pub fn find(&self, id: Version) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok()
    }

    /// The term at an `index`.
    pub fn get(&self, index: usize) -> &dyn Term {
        &*self.entries[index].term
    }

    /// Each term with its identifier.
    pub fn terms(&self) -> impl Iterator<Item = (Version, &dyn Term)> {
        self.entries.iter().map(|entry| (entry.id, &*entry.term))
    }

    /// The term at an `index`, to edit.
    pub fn edit(&mut self, index: usize) -> Result<&mut dyn Term, Error> {
        self.version = Version::next();
        let entry = &mut self.entries[index];
        (entry.version, entry.validated) = (self.version, None);
        entry.unshare()
    }

    /// Puts a `term` of the same type in the place of the one at an `index`, which need not be able to copy itself.
    pub fn replace(&mut self, index: usize, term: impl Term) -> Result<(), Error> {
        self.entries[index].term = Arc::new(term);
        self.edit(index).map(drop)
    }

    /// Takes out the term at an `index`. Nothing shares the result.
    pub fn remove(&mut self, index: usize) -> Result<Arc<dyn Term>, Error> {
        self.edit(index)?;
        Ok(self.entries.remove(index).term)
    }

    /// Chooses whether IMEX treats the term at an `index` explicitly.
    pub fn set_explicit(&mut self, index: usize, is_explicit: bool) {
        self.entries[index].is_explicit = is_explicit;
    }

    /// Makes the term at an `index` follow the clock.
    pub fn schedule(&mut self, index: usize, schedule: Schedule) {
        self.entries[index].schedule = Some(schedule);
    }

    /// Sets each term that follows the clock to its value at a `time`, in s.
    pub fn set_time(&mut self, time: f64) -> Result<(), Error> {
        for index in 0..self.entries.len() {
            if let Some(schedule) = self.entries[index].schedule.clone() {
                schedule(self.edit(index)?, time);
            }
        }
        Ok(())
    }

    /// The version of the last edit.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Validates the terms that may have become invalid.
    pub(crate) fn validate(&mut self, nodes: &Nodes) -> Result<(), Error> {
        for Entry { term, validated, .. } in &mut self.entries {
            if *validated != Some(nodes.version()) || term.mutability() == Mutability::Anything {
                validate(&**term, nodes)?;
                *validated = Some(nodes.version());
            }
        }
        Ok(())
    }

    /// Copies each term with state that is shared, so that [`stateful`](Self::stateful) reaches them all.
    pub fn unshare_state(&mut self) -> Result<(), Error> {
        let mut entries =
            self.entries.iter_mut().filter(|entry| entry.term.mutability() != Mutability::Nothing);
        entries.try_for_each(|entry| entry.unshare().map(drop))
    }

    /// The terms whose hooks do anything, each with its index.
    pub(crate) fn stateful(&mut self) -> impl Iterator<Item = (usize, &mut dyn Term)> {
        let entries = self.entries.iter_mut().enumerate();
        let entries = entries.filter(|(_, entry)| entry.term.mutability() != Mutability::Nothing);
        entries.filter_map(|(index, entry)| Some((index, Arc::get_mut(&mut entry.term)?)))
    }

    /// The state of each term.
    pub fn save(&self) -> Vec<Vec<f64>> {
        self.terms().map(|(_, term)| term.save()).collect()
    }

    /// Returns the terms to a state that was `saved`. Their state must be [unshared](Self::unshare_state).
    pub fn restore(&mut self, saved: &[Vec<f64>]) {
        self.stateful().for_each(|(index, term)| {
            saved.get(index).into_iter().for_each(|state| term.restore(state))
        });
    }

    /// The fingerprint under these `nodes`, unless some term may depend on more.
    pub(crate) fn fingerprint(&self, nodes: &Nodes) -> Option<Fingerprint> {
        let is_known = self.terms().all(|(_, term)| term.mutability() != Mutability::Anything);
        let remembering = self.terms().filter(|(_, term)| term.mutability() == Mutability::Memory);
        is_known.then(|| {
            ([self.version, nodes.version()], remembering.map(|(_, term)| term.save()).collect())
        })
    }
}
