//! Keyframes, and what follows them.

use tautcloth_simulation::internal::{Internals, Motion, Motions};
use tautcloth_simulation::{Keys, Result, Simulation, Term, Vec3};

use super::Builder;
use super::shapes::Placement;
use crate::description::{self, Key, List, Morph, ObjectKeys, Part, Vector};
use crate::document::Place;

/// The keys of the table `at` a place, if it has any.
pub(super) fn keys(
    keys: &Option<Vec<Key>>,
    eased: Option<bool>,
    at: Place,
) -> Result<Option<Keys>> {
    let Some(keys) = keys else { return at.refuse(&["eased"], "needs keys").map(|()| None) };
    let keys = at.key("keys").check(Keys::new(keys.iter().map(|&key| key.into())))?;
    Ok(Some(if eased == Some(true) { keys.eased() } else { keys }))
}

/// The value of each key of the table `at` a place, with its own place.
pub(super) fn values<'a>(
    keys: &'a Option<Vec<Key>>,
    at: Place<'a>,
) -> impl Iterator<Item = (f64, Place<'a>)> {
    at.key("keys").each(keys.as_deref().unwrap_or_default()).map(|(key, at)| (key[1], at.item(1)))
}

impl Builder<'_> {
    /// Warns of the first of `values` that is larger than is `usual` for `what` they are.
    pub fn doubt<'a>(
        &mut self,
        values: impl IntoIterator<Item = (f64, Place<'a>)>,
        usual: f64,
        what: &str,
    ) {
        if let Some((number, at)) = values.into_iter().find(|(number, _)| number.abs() > usual) {
            self.scene.warnings.push(format!("line {}: {number} is a lot for {what}", at.line()));
        }
    }

    /// The keys that a table must have, but for statics, where the value is 1 unless it has.
    pub fn needed_keys(
        &self,
        given: &Option<Vec<Key>>,
        eased: Option<bool>,
        at: Place,
    ) -> Result<Keys> {
        if !self.scene.is_static() {
            at.need("keys", given.as_ref())?;
        }
        keys(given, eased, at)?.map_or_else(|| Ok(Keys::new([(0.0, 1.0)])?), Ok)
    }

    /// Some slides and turns, each with its place.
    pub fn motions<'a>(
        &self,
        tables: impl Iterator<Item = (&'a description::Motion, Place<'a>)>,
    ) -> Result<Motions> {
        let motion = |(table, at): (&description::Motion, Place)| {
            at.refuse(&["morph"], "is only for an obstacle, a fix or a pin")?;
            let (motion, way) = match (table.slide, table.turn) {
                (Some(slide), None) => {
                    at.refuse(&["pivot"], "is only for a turn")?;
                    (Motion::Slide(slide.get()), at.key("slide"))
                }
                (None, Some(axis)) => {
                    let pivot = table.pivot.map_or(Vec3::zeros(), Vector::get);
                    (Motion::Turn { pivot, axis: axis.get() }, at.key("turn"))
                }
                _ => return Err(at.not_one_of(&["slide", "turn"])),
            };
            way.check(motion.validate(at.dimension()).map_err(|bad| bad.of("motion")))?;
            Ok((motion, self.needed_keys(&table.keys, table.eased, at)?))
        };
        tables.map(motion).collect::<Result<_>>().map(Motions)
    }

    /// The positions in the world and the keys of the morphs among some motions of the object with these `keys` and `parts`.
    pub fn morphs<'a>(
        &mut self,
        tables: impl Iterator<Item = (&'a description::Motion, Place<'a>)>,
        keys: &ObjectKeys,
        parts: &List<Part>,
        object: Place,
    ) -> Result<Vec<(Vec<Vec3>, Keys)>> {
        let (placement, mut morphs) = (Placement::of(keys, object)?, Vec::new());
        for (motion, own) in tables {
            let positions = match &motion.morph {
                None => continue,
                Some(Morph::File(path)) => self
                    .mesh((&path.as_str().into(), own.key("morph")), keys, parts, object)?
                    .positions()
                    .to_vec(),
                Some(Morph::Positions(positions)) => {
                    positions.iter().map(|position| position.get()).collect()
                }
            };
            own.refuse(
                &["slide", "turn", "pivot"],
                "needs an item of its own, apart from the morph",
            )?;
            let positions = positions.into_iter().map(|at| placement.placed(at)).collect();
            morphs.push((positions, self.needed_keys(&motion.keys, motion.eased, own)?));
        }
        Ok(morphs)
    }

    pub fn drive(
        &mut self,
        driver: impl Fn(&mut Simulation, f64) -> Result<()> + Send + Sync + 'static,
    ) {
        self.scene.drivers.push(std::sync::Arc::new(driver));
    }

    /// Adds a `term`. If it has `keys`, `scale` sets it to their value times its full strength.
    pub fn add_keyed<T: Term>(
        &mut self,
        keys: Option<Keys>,
        term: T,
        scale: impl Fn(&mut T, f64) + Send + Sync + 'static,
    ) -> Result<()> {
        let handle = self.add(term)?;
        let Some(keys) = keys else { return Ok(()) };
        self.scene.timeline.add_keys(&keys);
        self.sim().schedule(handle, move |term, time| scale(term, keys.at(time)))
    }

    /// Ends a step at this `time` in s, if that is finite.
    pub fn stop_at(&mut self, time: f64) {
        Keys::new([(time, 0.0), (f64::MAX, 0.0)])
            .iter()
            .for_each(|keys| self.scene.timeline.add_keys(keys));
    }
}
