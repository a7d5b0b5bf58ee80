//! The warm start: the carried stresses between steps, apart from any one plan of assembly.

use std::collections::HashMap;
use std::sync::Arc;

use tautcloth_core::Record;

use super::{Assembly, Coupling, Shape};

/// For each term, its shape and the stresses of its elements.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stresses(Vec<(Arc<Shape>, Vec<f64>)>);

impl Stresses {
    pub fn of_term(&self, term: usize) -> &[f64] {
        &self.0[term].1
    }
}

impl Record for Stresses {
    fn write(&self, out: &mut Vec<u8>) {
        let each = self.0.iter().filter(|(_, stress)| !stress.is_empty());
        let each = each.map(|(it, stress)| {
            ((it.name.clone(), (it.arity, it.components)), (it.points.clone(), stress.clone()))
        });
        each.collect::<Vec<_>>().write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let each =
            Vec::read(input)?.into_iter().map(|((name, (arity, components)), (points, stress))| {
                (arity > 0 && components > 0)
                    .then(|| (Arc::new(Shape::stored(name, arity, components, points)), stress))
            });
        each.collect::<Option<_>>().map(Self)
    }
}

impl Assembly {
    pub fn save_stress(&self) -> Stresses {
        let mut saved =
            Vec::from_iter(self.shapes.iter().map(|shape| (Arc::clone(shape), Vec::new())));
        for chunk in self.chunks[..self.lasting]
            .iter()
            .filter(|it| self.shapes[it.term].coupling != Coupling::None)
        {
            chunk.batch.save_stress(&mut saved[chunk.term].1);
        }
        Stresses(saved)
    }

    /// Gives each element the stress that it had, or zero if it is new. Terms are matched by
    /// name, in order, and elements by their points. A wrong match costs only iterations.
    pub fn load_stress(&mut self, saved: &Stresses) {
        let mut unclaimed: HashMap<_, Vec<_>> = HashMap::new();
        for entry in saved.0.iter().rev().filter(|(_, stress)| !stress.is_empty()) {
            unclaimed.entry(kind(&entry.0)).or_default().push(entry);
        }
        for chunks in self.chunks[..self.lasting].chunk_by_mut(|a, b| a.term == b.term) {
            let shape = &self.shapes[chunks[0].term];
            if shape.coupling == Coupling::None {
                continue;
            }
            let found = unclaimed.get_mut(&kind(shape)).and_then(Vec::pop);
            let stress = match found {
                Some((old, stress)) if old.points != shape.points => &rearrange(old, stress, shape),
                Some((_, stress)) => stress,
                None => &Vec::new(),
            };
            for chunk in chunks {
                chunk
                    .batch
                    .load_stress(stress.get(chunk.first * shape.components..).unwrap_or_default());
            }
        }
    }
}

fn kind(shape: &Shape) -> (&str, usize, usize) {
    (&shape.name, shape.arity, shape.components)
}

/// The stresses of the elements of `new`, from those of `old`.
fn rearrange(old: &Shape, stress: &[f64], new: &Shape) -> Vec<f64> {
    let stencils = old.points.chunks_exact(old.arity);
    let by_stencil: HashMap<_, _> = stencils.zip(stress.chunks_exact(old.components)).collect();
    let zero = vec![0.0; new.components];
    let stencils = new.points.chunks_exact(new.arity);
    stencils
        .flat_map(|stencil| by_stencil.get(stencil).copied().unwrap_or(&zero))
        .copied()
        .collect()
}
