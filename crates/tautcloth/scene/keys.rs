//! Keyframes, and what follows them.

use super::builder::Builder;
use super::table::Table;
use super::value::Value;
use crate::contact::{Motion, Motions};
use crate::{Keys, Result, Simulation, Term, Vec3};

/// The keys of a table that is keyed.
pub(super) const KEYS: &str = "keys eased";

pub(super) fn keys(table: Table) -> Result<Option<Keys>> {
    let Some(value) = table.value("keys") else {
        return table.refuse("eased", "needs keys").map(|()| None);
    };
    let keys = Keys::new(value.read::<Vec<[f64; 2]>>()?.into_iter().map(Into::into))
        .map_err(|error| value.blame(error))?;
    Ok(Some(if table.or("eased", false)? { keys.eased() } else { keys }))
}

/// The value of each key of a `table`.
pub(super) fn values(table: Table<'_>) -> impl Iterator<Item = Value<'_>> {
    table.list("keys").into_iter().filter_map(|key| key.items().get(1).copied())
}

impl Builder<'_> {
    /// Warns of the first of `values` that is larger than is `usual` for `what` they are.
    pub fn doubt<'a>(
        &mut self,
        values: impl IntoIterator<Item = Value<'a>>,
        usual: f64,
        what: &str,
    ) {
        let mut numbers = values.into_iter().filter_map(|value| Some((value, value.number()?)));
        if let Some((value, number)) = numbers.find(|(_, number)| number.abs() > usual) {
            self.scene
                .warnings
                .push(format!("line {}: {number} is a lot for {what}", value.line()));
        }
    }

    /// The keys that a `table` must have, but for statics, where they are 1 unless it has.
    pub fn needed_keys(&self, table: Table) -> Result<Keys> {
        if !self.scene.is_static() {
            table.need::<Value>("keys")?;
        }
        keys(table)?.map_or_else(|| Ok(Keys::new([(0.0, 1.0)])?), Ok)
    }

    /// The slides and turns among the `items` of a list.
    pub fn motions(&self, items: Vec<Value>) -> Result<Motions> {
        let motion = |item: Value| {
            let table = item.table(&["slide turn pivot", KEYS])?;
            let way = table.one_of("slide turn")?;
            let motion = if way.key == "slide" {
                table.refuse("pivot", "is only for a turn")?;
                Motion::Slide(way.read()?)
            } else {
                Motion::Turn { pivot: table.or("pivot", Vec3::zeros())?, axis: way.read()? }
            };
            motion
                .validate(self.scene.sim.state.nodes.dimension())
                .map_err(|bad| way.blame(bad.of("motion")))?;
            Ok((motion, self.needed_keys(table)?))
        };
        items.into_iter().map(motion).collect::<Result<_>>().map(Motions)
    }

    pub fn drive(
        &mut self,
        driver: impl Fn(&mut Simulation, f64) -> Result<()> + Send + Sync + 'static,
    ) {
        self.scene.drivers.push(Box::new(driver));
    }

    /// Adds a `term`. If its `table` has keys, `scale` sets it to their value times its full strength.
    pub fn add_keyed<T: Term>(
        &mut self,
        table: Table,
        term: T,
        scale: impl Fn(&mut T, f64) + Send + Sync + 'static,
    ) -> Result<()> {
        let handle = self.add(term)?;
        if let Some(keys) = keys(table)? {
            self.drive(move |sim, time| {
                sim.term_mut(handle).map(|term| scale(term, keys.at(time)))
            });
        }
        Ok(())
    }
}
