//! Keys that have no effect in their scene. Each is an error, since whoever wrote it expects an effect.
//!
//! The settings of `[time]` and `[solver]` may stay when the integrator changes, and so may a value of zero.

use tautcloth_simulation::Result;

use super::Builder;
use crate::document::Place;

impl Builder<'_> {
    /// Refuses each of `keys` that a `table` has, if it `is_idle` for a `reason`.
    pub fn refuse_idle(
        &mut self,
        is_idle: bool,
        table: Place,
        keys: &[&str],
        reason: &str,
    ) -> Result<()> {
        let written = keys.iter().filter(|_| is_idle).filter_map(|key| table.written(key));
        written.filter(|at| !at.is_zero()).try_for_each(|at| {
            self.idle(at, format!("{:?} has no effect {reason}; remove it", at.name))
        })
    }

    /// Refuses `keys` that need time to pass, if the scene is static.
    pub fn refuse_in_statics(&mut self, table: Place, keys: &[&str]) -> Result<()> {
        self.refuse_idle(self.scene.is_static(), table, keys, "in statics")
    }

    /// Refuses a value for this `problem`. A run that has begun goes on as it began, and gets a warning.
    pub fn idle(&mut self, at: Place, problem: String) -> Result<()> {
        if !self.has_begun {
            return Err(at.error(problem));
        }
        self.scene.warnings.push(format!("line {}: {problem} before the next run", at.line()));
        Ok(())
    }
}
