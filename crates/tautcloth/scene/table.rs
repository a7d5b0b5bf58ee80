//! The keys of a table: those that it needs, may have, or may not have together.

use super::value::{Read, Value};
use crate::Result;

/// A value that is a table, and has only known keys.
#[derive(Clone, Copy)]
pub(super) struct Table<'a>(pub Value<'a>);

impl<'a> Table<'a> {
    pub fn value(self, key: &str) -> Option<Value<'a>> {
        self.0.entry(key)
    }

    pub fn get<T: Read<'a>>(self, key: &str) -> Result<Option<T>> {
        self.value(key).map(T::read).transpose()
    }

    pub fn or<T: Read<'a>>(self, key: &str, default: T) -> Result<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    pub fn need<T: Read<'a>>(self, key: &str) -> Result<T> {
        self.get(key)?
            .ok_or_else(|| self.0.error(format!("{} needs the key {key:?}; add it", self.0.key)))
    }

    /// Changes a `field`, if it has the `key`.
    pub fn set<T: Read<'a>>(self, key: &str, field: &mut T) -> Result<()> {
        self.get(key).map(|value| value.into_iter().for_each(|value| *field = value))
    }

    /// Calls a method of a `builder`, if it has the `key`.
    pub fn apply<B, T: Read<'a>>(
        self,
        key: &str,
        builder: B,
        method: impl FnOnce(B, T) -> B,
    ) -> Result<B> {
        Ok(match self.get(key)? {
            Some(value) => method(builder, value),
            None => builder,
        })
    }

    /// The items under a `key`: none, one or a list.
    pub fn list(self, key: &str) -> Vec<Value<'a>> {
        self.value(key).map_or_else(Vec::new, Value::items)
    }

    /// The value of whichever of `keys` it has, if any. It may not have two.
    pub fn either(self, keys: &str) -> Result<Option<Value<'a>>> {
        let mut present = keys.split(' ').filter_map(|key| self.value(key));
        match (present.next(), present.next()) {
            (Some(a), Some(b)) => {
                Err(b.error(format!("{:?} does not go with {:?}; keep one", b.key, a.key)))
            }
            (found, _) => Ok(found),
        }
    }

    /// The same, where it must have one.
    pub fn one_of(self, keys: &str) -> Result<Value<'a>> {
        let problem =
            || format!("{} needs one of the keys {}", self.0.key, keys.replace(' ', ", "));
        self.either(keys)?.ok_or_else(|| self.0.error(problem()))
    }

    /// Refuses `keys` that would have no effect, for a `reason`.
    pub fn refuse(self, keys: &str, reason: &str) -> Result<()> {
        let idle = keys.split(' ').find_map(|key| self.value(key));
        idle.map_or(
            Ok(()),
            |value| Err(value.error(format!("{:?} {reason}; remove it", value.key))),
        )
    }
}
