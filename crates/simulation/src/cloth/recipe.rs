//! The description that a cloth was made from, kept so that its terms can be made again with another parameter.

use std::sync::Arc;

use super::{Build, Cloth, Placed};
use crate::parameters::Entry;
use crate::terms::Terms;
use crate::{Handle, Nodes, Result, Simulation, Term};

/// A [`Cloth`] of any kind.
pub(crate) trait Recipe: Send + Sync {
    fn name(&self) -> &str;

    fn parameters(&self) -> Vec<Entry>;

    /// The recipe with another `value` for the parameter of this `key`.
    fn with(&self, key: &str, value: f64) -> Result<Arc<dyn Recipe>>;

    fn make(&self, nodes: &mut Nodes, terms: &mut Terms) -> Result<Arc<Placed>>;
}

impl<B: Build> Recipe for Cloth<B> {
    fn name(&self) -> &str {
        &self.name
    }

    fn parameters(&self) -> Vec<Entry> {
        let damping = [
            ("stretch_damping", "s", self.damping.stretch),
            ("bend_damping", "s", self.damping.bend),
        ];
        self.build.parameters(self.area_density).into_iter().chain(damping).collect()
    }

    fn with(&self, key: &str, value: f64) -> Result<Arc<dyn Recipe>> {
        let mut cloth = self.clone();
        match key {
            "stretch_damping" => cloth.damping.stretch = value,
            "bend_damping" => cloth.damping.bend = value,
            _ => cloth.build.set(key, value)?,
        }
        Ok(Arc::new(if is_density(key) { cloth.area_density(value) } else { cloth }))
    }

    fn make(&self, nodes: &mut Nodes, terms: &mut Terms) -> Result<Arc<Placed>> {
        Ok(self.add_to(nodes, terms)?.placed)
    }
}

fn is_density(key: &str) -> bool {
    key.ends_with("area_density")
}

impl Simulation {
    /// Makes the terms of the cloth at an `index` again, with another `value` for the parameter of this `key`.
    pub(crate) fn remake_cloth(&mut self, index: usize, key: &str, value: f64) -> Result<()> {
        let (recipe, old) =
            (self.recipes[index].with(key, value)?, Arc::clone(&self.cloths[index]));
        // Stand-ins for the earlier points give the new terms the numbers that the old ones have.
        let (mut nodes, mut terms) =
            (if self.is_planar() { Nodes::planar() } else { Nodes::new() }, Terms::default());
        (0..old.first_node).try_for_each(|_| nodes.add([0.0; 3], 0.0).map(drop))?;
        (0..old.first_place).try_for_each(|_| nodes.add_anchor([0.0; 3]).map(drop))?;
        let new = recipe.make(&mut nodes, &mut terms)?;

        old.springs
            .iter()
            .zip(&new.springs)
            .try_for_each(|(&own, &new)| self.take_over(own, terms.remove(new)?))?;
        old.membrane
            .zip(new.membrane)
            .map_or(Ok(()), |(own, new)| self.take_over(own, terms.remove(new)?))?;
        if let Some((own, new)) = old.bends.zip(new.bends) {
            self.take_over(own.hinges, terms.remove(new.hinges)?)?;
            self.take_over(own.plates, terms.remove(new.plates)?)?;
        }
        for node in old.nodes().filter(|_| is_density(key)) {
            self.state.nodes.set_mass(node, nodes.masses()[node])?;
        }
        self.recipes[index] = recipe;
        Ok(())
    }

    /// Puts a `new` term in the place of an `own` one, with what that remembers. One that was removed stays removed.
    fn take_over<T: Term>(&mut self, own: Handle<T>, mut new: T) -> Result<()> {
        let Ok(remembered) = self.term(own).map(Term::save) else { return Ok(()) };
        if remembered.len() == new.save().len() {
            new.restore(&remembered);
        }
        self.term_mut(own).map(|own| *own = new)
    }

    /// The shear and bend springs of every spring cloth.
    #[doc(hidden)]
    pub fn shear_and_bend_springs(&self) -> Vec<Handle<crate::Springs>> {
        self.cloths.iter().flat_map(|cloth| cloth.springs.iter().skip(1)).copied().collect()
    }
}
