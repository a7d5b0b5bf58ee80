//! A cloth whose nodes exist and whose terms are being made.

use super::handle::Bends;
use super::{ClothWarning, Damping};
use crate::terms::Terms;
use crate::{
    Element, Elements, Handle, Membranes, Mesh, ModelError, Nodes, Result, Spring, Springs, Vec3,
};

pub struct Site<'a> {
    pub name: &'a str,
    pub mesh: &'a Mesh,
    pub nodes: &'a mut Nodes,
    /// The node of vertex 0.
    pub first: usize,
    /// The x axis of its shape, as it has been turned.
    pub own_x: Vec3,
    pub terms: &'a mut Terms,
    /// The springs that were added, those along the edges first.
    pub springs: Vec<Handle<Springs>>,
    pub membrane: Option<Handle<Membranes>>,
    pub bends: Option<Bends>,
    pub is_creased: bool,
    pub damping: Damping,
    pub warnings: Vec<ClothWarning>,
}

impl Site<'_> {
    /// A checked term of `elements`, named after the cloth and `part`.
    pub fn term<E: Element<Kind>, Kind: 'static>(
        &self,
        part: &str,
        elements: impl Iterator<Item = Result<E, ModelError>>,
    ) -> Result<Elements<E, Kind>> {
        let term = elements.collect::<Result<Elements<E, Kind>, _>>()?;
        let term = term.named(format!("{} {part}", self.name));
        tautcloth_core::validate(&term, self.nodes)?;
        Ok(term)
    }

    /// Springs at rest between `pairs` of vertices; none if they would have no stiffness.
    pub fn springs(
        &self,
        part: &str,
        pairs: &[[usize; 2]],
        stiffness: f64,
        damping_time: f64,
    ) -> Result<Springs> {
        let spring = |[a, b]: &[usize; 2]| {
            Spring::at_rest(self.nodes, self.first + a, self.first + b, stiffness)
                .map(|spring| spring.damped(damping_time * stiffness))
        };
        self.term(part, pairs.iter().filter(|_| stiffness > 0.0).map(spring))
    }
}
