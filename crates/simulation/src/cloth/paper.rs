//! Origami: cloth that is made of a crease pattern, and folds by it.

use std::collections::{BTreeSet, HashSet};

use super::bending::sorted;
use super::{Cloth, ClothHandle, Shell};
use crate::{Assignment, BadValue, Crease, CreasePattern, Fabric, Keys, Result, Simulation};

/// The number of a mountain or a valley in its pattern, and its full angle in rad.
pub(super) type PaperFold = (usize, f64);

/// # Origami
impl Cloth<Shell> {
    /// A sheet of `fabric` in the shape of `pattern`, slit along its cuts. Its mountains and valleys are creases
    /// of this `stiffness` per length (N m/rad per m), and its unassigned edges turn freely.
    ///
    /// The faces stay nearly flat if the stiffness is well below the fabric's bending over their width.
    pub fn paper(pattern: &CreasePattern, fabric: Fabric, stiffness: f64) -> Self {
        let (pattern, mut seen) = (pattern.slit(), HashSet::new());
        let mut paper = Cloth::from_mesh(pattern.mesh().clone()).fabric(fabric).named("paper");
        let (mut creased, mut free) = (Vec::new(), Vec::new());
        for (index, edge) in
            pattern.edges().iter().enumerate().filter(|(_, it)| seen.insert(sorted(it.ends)))
        {
            match edge.assignment {
                Assignment::Mountain | Assignment::Valley => {
                    creased.push(edge.ends);
                    paper.build.folds.push((index, edge.angle));
                }
                Assignment::Unassigned => free.push(edge.ends),
                _ => {}
            }
        }
        let lines = [(creased, stiffness), (free, 0.0)];
        paper.build.bending.creases.extend(lines.into_iter().filter(|line| !line.0.is_empty()));
        paper
    }
}

/// # Origami
impl ClothHandle<Shell> {
    /// Sets each mountain and valley of [paper](Cloth::paper) to a `fraction` of its full angle. They ease
    /// there over the next `seconds`, or if that is zero, as for statics, at once.
    pub fn fold(&self, sim: &mut Simulation, fraction: f64, seconds: f64) -> Result<()> {
        let checks =
            BadValue::finite("fraction", fraction).and(BadValue::non_negative("seconds", seconds));
        checks.map_err(|problem| problem.of("fold"))?;
        let (start, end) = (sim.time(), sim.time() + seconds);
        for (crease, (_, angle)) in self.folds_mut(sim)? {
            if end > start {
                crease.key_rest_angle(
                    Keys::new([(start, crease.rest_angle()), (end, fraction * angle)])?.eased(),
                );
            } else {
                crease.set_rest_angle(fraction * angle);
            }
        }
        Ok(())
    }

    /// Has some mountains and valleys follow `keys`, as fractions of their full angles. `edges` are their
    /// numbers in the pattern.
    pub fn fold_by_keys(
        &self,
        sim: &mut Simulation,
        edges: impl IntoIterator<Item = usize>,
        keys: &Keys,
    ) -> Result<()> {
        let edges: BTreeSet<usize> = edges.into_iter().take(crate::MAX_NODES).collect();
        for &edge in &edges {
            let is_fold = self.terms.folds.binary_search_by_key(&edge, |fold| fold.0).is_ok();
            BadValue::require(
                is_fold,
                "the number of an edge",
                edge as f64,
                "that of a mountain or a valley",
            )
            .map_err(|problem| problem.of("fold"))?;
        }
        let chosen = self.folds_mut(sim)?.filter(|(_, (edge, _))| edges.contains(edge));
        chosen.for_each(|(crease, (_, angle))| crease.key_rest_angle(keys.scaled(angle)));
        Ok(())
    }

    /// The number in the pattern of each mountain and valley, with its present angle in rad.
    pub fn fold_angles(&self, sim: &Simulation) -> Result<Vec<(usize, f64)>> {
        let term = self.creases().first().map(|&creases| sim.term(creases)).transpose()?;
        let creases = term.into_iter().flat_map(|term| term.iter()).zip(&self.terms.folds);
        creases.map(|(crease, &(edge, _))| Ok((edge, crease.angle(sim.nodes())?))).collect()
    }

    /// Of each mountain and valley, in rad.
    #[doc(hidden)]
    pub fn full_angles(&self) -> Vec<f64> {
        self.terms.folds.iter().map(|&(_, angle)| angle).collect()
    }

    fn folds_mut<'a>(
        &'a self,
        sim: &'a mut Simulation,
    ) -> Result<impl Iterator<Item = (&'a mut Crease, PaperFold)>> {
        let term = self.creases().first().map(|&creases| sim.term_mut(creases)).transpose()?;
        Ok(term.into_iter().flat_map(|term| term.iter_mut()).zip(self.terms.folds.iter().copied()))
    }
}
