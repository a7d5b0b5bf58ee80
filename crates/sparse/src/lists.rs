//! Many short lists, stored end to end.

use std::ops::{Index, Range};

/// A list of items for each of some numbered owners.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lists<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// Files each of `pairs` of an owner and an item, in order. They are read twice: to count and
    /// to fill.
    pub fn grouped(owners: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self
    where
        T: Copy + Default,
    {
        let mut starts = vec![0; owners + 1];
        pairs.clone().for_each(|(owner, _)| starts[owner + 1] += 1);
        (0..owners).for_each(|owner| starts[owner + 1] += starts[owner]);
        let (mut items, mut next) = (vec![T::default(); starts[owners]], starts.clone());
        pairs.for_each(|(owner, item)| {
            items[next[owner]] = item;
            next[owner] += 1;
        });
        Self { starts, items }
    }

    /// Adds the list of the next owner.
    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        items.into_iter().for_each(|item| self.items.push(item));
        self.starts.push(self.items.len());
    }

    /// The number of lists.
    pub fn owners(&self) -> usize {
        self.starts.len() - 1
    }

    /// All the lists, end to end.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where the list of `owner` is among the [`items`](Self::items).
    #[inline]
    pub fn span(&self, owner: usize) -> Range<usize> {
        self.starts[owner]..self.starts[owner + 1]
    }

    /// Every item with its owner, in the order of [`items`](Self::items).
    pub fn pairs(&self) -> impl Iterator<Item = (usize, &T)> + Clone {
        (0..self.owners()).flat_map(|owner| self[owner].iter().map(move |item| (owner, item)))
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, owner: usize) -> &[T] {
        &self.items[self.span(owner)]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = Self::default();
        lists.into_iter().for_each(|list| all.push(list));
        all
    }
}
