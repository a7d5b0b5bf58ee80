//! The few candidates that matter to the moves of one iteration, or to all the moves near a solution.
//!
//! The first move of a stage is long, and its list serves the rest. Each later move is tested several times, so it pays to sift that
//! list once, with a tighter margin.

use rayon::prelude::*;
use tautcloth_core::Vec3;

use super::Move;
use super::bvh::GRAIN;
use crate::force::REACH;
use crate::geometry::{Kind, Nearest, least_separation};
use crate::scene::{Pair, World};

/// Its margins as a share of those of the whole list.
const TIGHTER: f64 = 0.125;

#[derive(Clone, Debug)]
pub(super) struct Shortlist {
    /// For each object, in m.
    margins: Vec<f64>,
    /// The move that the candidates were sifted for.
    listed: Option<Move>,
    /// Each with the direction that parted its features best at the start of that move.
    candidates: Vec<(Pair, Vec3)>,
}

impl Shortlist {
    pub fn new(margins: &[f64]) -> Self {
        let margins = margins.iter().map(|margin| TIGHTER * margin).collect();
        Self { margins, listed: None, candidates: Vec::new() }
    }

    /// Forgets the candidates, since the whole list has changed.
    pub fn forget(&mut self) {
        self.listed = None;
    }

    /// Makes the candidates cover a move that the `whole` list covers. Only the pairs of strays are sifted again.
    pub fn cover(&mut self, world: &World, along: &Move, whole: (&[Pair], &[Vec3])) {
        if self.listed.as_ref().is_some_and(|listed| listed.covers(along, &self.margins)) {
            return;
        }
        let strays = self.listed.as_mut().map(|listed| {
            let moments = listed.moments(along);
            let strays = listed.strays(along, moments, &self.margins);
            listed.mend(along, moments, &strays, 1.0);
            strays
        });
        let is_stale = |pair: &Pair| strays.as_ref().is_none_or(|strays| strays.meet(pair));
        self.candidates.retain(|(pair, _)| !is_stale(pair));
        let listed = &*self.listed.get_or_insert_with(|| along.clone());
        let all = whole.0.par_iter().zip(whole.1).with_min_len(GRAIN);
        let near = all.filter(|(pair, _)| is_stale(pair)).filter_map(|(&pair, &normal)| {
            let (full, ends) = (world.spacing_of(pair.objects), listed.corners(world, &pair));
            let margin: f64 = pair.objects.iter().map(|&at| self.margins[at as usize]).sum();
            let within = full.radii + REACH * full.thickness + margin;
            (least_separation(pair.kind, normal, &ends) <= within).then_some(())?;
            // A list that has just been made has the best directions already.
            if strays.is_none() || pair.kind == Kind::PointPlane {
                return Some((pair, normal));
            }
            let normal = Nearest::of(pair.kind, &ends[0]).normal;
            (least_separation(pair.kind, normal, &ends) <= within).then_some((pair, normal))
        });
        self.candidates.par_extend(near);
    }

    /// The candidates, but for those that their direction keeps beyond the reach of a barrier throughout a move.
    pub fn within_reach(
        &self,
        world: &World,
        along: &Move,
    ) -> impl ParallelIterator<Item = (Pair, f64)> {
        self.candidates.par_iter().with_min_len(GRAIN).filter_map(move |&(pair, normal)| {
            let (full, ends) = (world.spacing_of(pair.objects), along.corners(world, &pair));
            let reach = full.radii + REACH * full.thickness;
            let separation = least_separation(pair.kind, normal, &ends);
            (separation <= reach).then_some((pair, separation))
        })
    }
}
