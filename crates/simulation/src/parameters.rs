//! The physical parameters of a simulation, read and set by their paths.

use crate::{Contact, Drag, Error, Gravity, Result, Simulation};

/// A number of a simulation that can be read and set by its path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The path, such as `cloth.sheet.material.bending`. Its words are the keys of a scene file.
    pub path: String,
    /// The present value, in the `unit`.
    pub value: f64,
    /// The SI unit, which is empty for a ratio.
    pub unit: &'static str,
}

/// The path of a parameter within its owner, its unit and its value.
pub(crate) type Entry = (&'static str, &'static str, f64);

/// What a parameter belongs to.
#[derive(Clone, Copy)]
enum Owner {
    Cloth(usize),
    Contact,
    Gravity(crate::Handle<Gravity>, usize),
    Drag(crate::Handle<Drag>),
}

/// # Parameters
impl Simulation {
    /// Every parameter: those of each cloth, of contact, and of gravity and drag.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.owned_parameters().into_iter().map(|(parameter, ..)| parameter).collect()
    }

    /// The value of the parameter at a `path`, in its SI unit.
    pub fn parameter(&self, path: &str) -> Result<f64> {
        Ok(self.find_parameter(path)?.0.value)
    }

    /// Sets the parameter at a `path`, from the next step on. Positions, velocities and what the terms remember stay as they are,
    /// and after an error nothing has changed.
    ///
    /// A cloth's springs, membrane and bending are made again as if it had been added with the new value. That replaces any edits
    /// of those terms.
    pub fn set_parameter(&mut self, path: &str, value: f64) -> Result<()> {
        let (_, owner, key) = self.find_parameter(path)?;
        match owner {
            Owner::Cloth(index) => self.remake_cloth(index, key, value),
            Owner::Contact => {
                let (rules, was_on) = (self.roster.rules.clone(), self.roster.is_on);
                let set = match key {
                    "thickness" => Contact::thickness,
                    "friction" => Contact::friction,
                    "restitution" => Contact::restitution,
                    _ => Contact::creep,
                };
                self.set_contact(set(rules, value)).map(|()| self.roster.is_on = was_on)
            }
            Owner::Gravity(handle, axis) => {
                let mut gravity = *self.term(handle)?;
                gravity.acceleration[axis] = value;
                self.replace_term(handle, gravity)
            }
            Owner::Drag(handle) => self.replace_term(handle, Drag::new(value)),
        }
    }

    fn replace_term<T: crate::Term>(&mut self, handle: crate::Handle<T>, term: T) -> Result<()> {
        term.validate(self.nodes())?;
        self.term_mut(handle).map(|own| *own = term)
    }

    fn owned_parameters(&self) -> Vec<(Parameter, Owner, &'static str)> {
        let mut all = Vec::new();
        let mut add = |prefix: &str, owner: Owner, (key, unit, value): Entry| {
            all.push((Parameter { path: format!("{prefix}.{key}"), value, unit }, owner, key));
        };
        for (index, recipe) in self.recipes.iter().enumerate() {
            let prefix = format!("cloth.{}", recipe.name());
            recipe
                .parameters()
                .into_iter()
                .for_each(|entry| add(&prefix, Owner::Cloth(index), entry));
        }
        self.roster
            .rules
            .parameters()
            .into_iter()
            .for_each(|entry| add("contact", Owner::Contact, entry));
        for (handle, gravity) in self.terms::<Gravity>() {
            for (axis, key) in
                ["x", "y", "z"].into_iter().enumerate().take(self.nodes().dimension())
            {
                add(
                    "gravity",
                    Owner::Gravity(handle, axis),
                    (key, "m/s²", gravity.acceleration[axis]),
                );
            }
        }
        self.terms::<Drag>().for_each(|(handle, drag)| {
            add("drag", Owner::Drag(handle), ("rate", "1/s", drag.rate))
        });
        all
    }

    fn find_parameter(&self, path: &str) -> Result<(Parameter, Owner, &'static str)> {
        let (mut found, others): (Vec<_>, Vec<_>) =
            self.owned_parameters().into_iter().partition(|it| it.0.path == path);
        let problem = match (found.pop(), found.len()) {
            (Some(only), 0) => return Ok(only),
            (Some(_), more) => format!(
                "{} have that path; give each cloth its own name, and reach other terms by their handles",
                more + 1
            ),
            (None, _) => {
                let start = String::from_iter(path.chars().take(1000));
                let nearest = others
                    .iter()
                    .map(|it| &it.0.path)
                    .min_by_key(|other| strsim::levenshtein(other, &start));
                format!(
                    "there is none, and the nearest is {:?}; `parameters` lists them all",
                    nearest.map_or("", |it| it)
                )
            }
        };
        Err(Error::Parameter { path: path.into(), problem })
    }
}
