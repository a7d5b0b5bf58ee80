//! A number that follows the clock.

use std::ops::Range;
use std::sync::Arc;

use tautcloth_core::{BadValue, Error};

/// A value at given times. It runs in straight lines between them, and is constant before the
/// first and after the last.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys {
    keys: Arc<[(f64, f64)]>,
    eased: bool,
}

impl Keys {
    /// From one or more pairs of a time (s) and a value, with the times increasing.
    pub fn new(keys: impl IntoIterator<Item = (f64, f64)>) -> Result<Self, Error> {
        let keys: Arc<[_]> = keys.into_iter().collect();
        BadValue::positive("the number of keys", keys.len() as f64)
            .map_err(|bad| bad.of("keys"))?;
        for (index, &(time, value)) in keys.iter().enumerate() {
            let later = index == 0 || time > keys[index - 1].0;
            BadValue::finite("time (s)", time)
                .and(BadValue::require(later, "time (s)", time, "after that of the key before"))
                .and(BadValue::finite("value", value))
                .map_err(|problem| problem.of(format_args!("key {index}")))?;
        }
        Ok(Self { keys, eased: false })
    }

    /// Makes it come to rest at each key, so that it shakes nothing.
    #[must_use]
    pub fn eased(self) -> Self {
        Self { eased: true, ..self }
    }

    /// The same with each value times `factor`.
    #[must_use]
    pub fn scaled(&self, factor: f64) -> Self {
        Self {
            keys: self.keys.iter().map(|&(time, value)| (time, factor * value)).collect(),
            ..*self
        }
    }

    /// The time of its first key, in s.
    pub fn start(&self) -> f64 {
        self.keys[0].0
    }

    /// The times of the keys that lie within a `span` and no further than a `gap` from another, all in s.
    #[doc(hidden)]
    pub fn times_within(&self, span: Range<f64>, gap: f64) -> impl Iterator<Item = f64> {
        let [first, end] =
            [span.start, span.end].map(|time| self.keys.partition_point(|key| key.0 < time));
        let is_near = move |a: usize, b: usize| {
            self.keys.get(a).zip(self.keys.get(b)).is_some_and(|(a, b)| b.0 - a.0 < gap)
        };
        (first..end)
            .filter(move |&key| is_near(key.wrapping_sub(1), key) || is_near(key, key + 1))
            .map(|key| self.keys[key].0)
    }

    /// The value at `time` (s).
    pub fn at(&self, time: f64) -> f64 {
        let next = self.keys.partition_point(|key| key.0 <= time);
        let (start, from) = self.keys[next.saturating_sub(1)];
        let Some(&(end, to)) = self.keys.get(next).filter(|_| next > 0) else { return from };
        let t = (time - start) / (end - start);
        from + (to - from) * if self.eased { t * t * (3.0 - 2.0 * t) } else { t }
    }
}
