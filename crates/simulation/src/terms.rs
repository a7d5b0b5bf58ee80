//! The terms of a simulation, and typed handles to them.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use tautcloth_core::Version;
use tautcloth_solver::Model;

use crate::{Element, Elements, Error, Result, Term};

/// Names a term of type `T` in the simulation that it was added to, and in clones of that.
pub struct Handle<T> {
    id: Version,
    term: PhantomData<fn() -> T>,
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.id).finish()
    }
}

/// The solver's model, behind typed handles.
#[derive(Clone, Default)]
pub struct Terms {
    pub model: Model,
}

impl Terms {
    pub fn insert<T: Term>(&mut self, term: T) -> Handle<T> {
        Handle { id: self.model.insert(term), term: PhantomData }
    }

    pub fn get<T: Term>(&self, handle: Handle<T>) -> Result<&T> {
        (self.model.get(self.find(handle)?) as &dyn Any).downcast_ref().ok_or(STALE)
    }

    pub fn get_mut<T: Term>(&mut self, handle: Handle<T>) -> Result<&mut T> {
        (self.model.edit(self.find(handle)?)? as &mut dyn Any).downcast_mut().ok_or(STALE)
    }

    pub fn remove<T: Term>(&mut self, handle: Handle<T>) -> Result<T> {
        let term: Arc<dyn Any + Send + Sync> = self.model.remove(self.find(handle)?)?;
        term.downcast().ok().and_then(Arc::into_inner).ok_or(STALE)
    }

    pub fn replace<T: Term>(&mut self, handle: Handle<T>, term: T) -> Result<usize> {
        let index = self.find(handle)?;
        Ok(self.model.replace(index, term).map(|()| index)?)
    }

    pub fn set_explicit<T>(&mut self, handle: Handle<T>, explicit: bool) -> Result<()> {
        self.model.set_explicit(self.find(handle)?, explicit);
        Ok(())
    }

    /// Has `set` give a term its value at each time that a step asks for.
    pub fn schedule<T: Term>(
        &mut self,
        handle: Handle<T>,
        set: impl Fn(&mut T, f64) + Send + Sync + 'static,
    ) -> Result<()> {
        let set = move |term: &mut dyn Term, time| {
            (term as &mut dyn Any).downcast_mut().into_iter().for_each(|term| set(term, time))
        };
        self.model.schedule(self.find(handle)?, Arc::new(set));
        Ok(())
    }

    /// Every term, in the order they were added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Term> {
        self.model.terms().map(|(_, term)| term)
    }

    /// Every term of type `T`.
    pub fn of_type<T: Term>(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        self.model.terms().filter_map(|(id, term)| {
            Some((Handle { id, term: PhantomData }, (term as &dyn Any).downcast_ref()?))
        })
    }

    /// The elements of every term of `E`s.
    pub fn elements<E: Element<Kind>, Kind: 'static>(&self) -> impl Iterator<Item = &E> {
        self.of_type::<Elements<E, Kind>>().flat_map(|(_, term)| term.iter())
    }

    fn find<T>(&self, handle: Handle<T>) -> Result<usize> {
        self.model.find(handle.id).ok_or(STALE)
    }
}

const STALE: Error = Error::StaleHandle { what: "term" };
