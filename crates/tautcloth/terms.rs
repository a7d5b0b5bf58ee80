//! The terms of a simulation, and typed handles to them.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Element, Elements, Error, Result, Term};

/// Names a term of type `T` in the simulation that it was added to.
pub struct Handle<T> {
    id: u64,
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

/// Terms in the order they were added.
#[derive(Default)]
pub struct Terms {
    pub list: Vec<Box<dyn Term>>,
    /// In step with `list`: whether IMEX treats the term explicitly.
    pub explicit: Vec<bool>,
    /// Increasing, and in step with `list`.
    ids: Vec<u64>,
}

impl Terms {
    pub fn insert<T: Term>(&mut self, term: T) -> Handle<T> {
        // One count for all simulations, so that each can tell another's handles from its own.
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.list.push(Box::new(term));
        self.explicit.push(false);
        self.ids.push(id);
        Handle { id, term: PhantomData }
    }

    pub fn get<T: Term>(&self, handle: Handle<T>) -> Result<&T> {
        let term: &dyn Any = self.list[self.find(handle)?].as_ref();
        term.downcast_ref().ok_or(STALE)
    }

    pub fn get_mut<T: Term>(&mut self, handle: Handle<T>) -> Result<&mut T> {
        let index = self.find(handle)?;
        let term: &mut dyn Any = self.list[index].as_mut();
        term.downcast_mut().ok_or(STALE)
    }

    pub fn remove<T: Term>(&mut self, handle: Handle<T>) -> Result<T> {
        let index = self.find(handle)?;
        self.ids.remove(index);
        self.explicit.remove(index);
        let term: Box<dyn Any> = self.list.remove(index);
        term.downcast().map(|term| *term).map_err(|_| STALE)
    }

    pub fn set_explicit<T>(&mut self, handle: Handle<T>, explicit: bool) -> Result<()> {
        let index = self.find(handle)?;
        self.explicit[index] = explicit;
        Ok(())
    }

    /// Every term of type `T`.
    pub fn of_type<T: Term>(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        self.ids.iter().zip(&self.list).filter_map(|(&id, term)| {
            let term: &dyn Any = term.as_ref();
            Some((Handle { id, term: PhantomData }, term.downcast_ref()?))
        })
    }

    /// The elements of every term of `E`s.
    pub fn elements<E: Element<Kind>, Kind: 'static>(&self) -> impl Iterator<Item = &E> {
        self.of_type::<Elements<E, Kind>>().flat_map(|(_, term)| term.iter())
    }

    fn find<T>(&self, handle: Handle<T>) -> Result<usize> {
        self.ids.binary_search(&handle.id).map_err(|_| STALE)
    }
}

const STALE: Error = Error::StaleHandle { what: "term" };
