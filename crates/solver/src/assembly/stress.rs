//! The carried stresses between steps, apart from any one plan of assembly.

use std::collections::HashMap;
use std::sync::Arc;

use super::Assembly;
use super::structure::Shape;

/// For each term, its shape and the stresses of its elements.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stresses(Vec<(Arc<Shape>, Vec<f64>)>);

impl Assembly {
    pub fn save_stress(&self) -> Stresses {
        let shapes = self.structure.terms.iter();
        let mut saved: Vec<_> = shapes.map(|shape| (Arc::clone(shape), Vec::new())).collect();
        for run in &self.runs {
            saved[run.term].1.extend(&run.carried);
        }
        Stresses(saved)
    }

    /// Gives each element the stress that it had, or zero if it is new. Terms are matched by
    /// name, in order, and elements by their points. A wrong match costs only iterations.
    pub fn load_stress(&mut self, saved: &Stresses) {
        let mut unclaimed: Vec<_> = saved.0.iter().collect();
        for runs in self.runs.chunk_by_mut(|a, b| a.term == b.term) {
            let shape = &self.structure.terms[runs[0].term];
            let kind = |shape: &Shape| (shape.name.clone(), shape.arity, shape.components);
            let found = unclaimed.iter().position(|(old, _)| kind(old) == kind(shape));
            let stress = found.map_or(Vec::new(), |at| {
                let (old, stress) = unclaimed.remove(at);
                if old == shape { stress.clone() } else { rearrange(old, stress, shape) }
            });
            let carried = runs.iter_mut().flat_map(|run| &mut run.carried);
            for (at, carried) in carried.enumerate() {
                *carried = stress.get(at).copied().unwrap_or(0.0);
            }
        }
    }
}

/// The stresses of the elements of `new`, from those of `old`.
fn rearrange(old: &Shape, stress: &[f64], new: &Shape) -> Vec<f64> {
    if stress.is_empty() {
        return Vec::new();
    }
    let stencils = old.points.chunks_exact(old.arity);
    let by_stencil: HashMap<_, _> = stencils.zip(stress.chunks_exact(old.components)).collect();
    let zero = vec![0.0; new.components];
    let stencils = new.points.chunks_exact(new.arity);
    stencils
        .flat_map(|stencil| by_stencil.get(stencil).copied().unwrap_or(&zero))
        .copied()
        .collect()
}
