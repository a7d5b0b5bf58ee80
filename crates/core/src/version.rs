//! Stamps by which caches notice that their inputs have changed.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number that no other state of any value has had. A copy of a value keeps it, and a change takes a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u64);

impl Version {
    /// A version later than all others.
    pub fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Default for Version {
    fn default() -> Self {
        Self::next()
    }
}
