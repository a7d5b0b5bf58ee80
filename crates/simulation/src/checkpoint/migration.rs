//! Checkpoints of format 1, in which a fabric bent by a hinge on each edge, or by two terms of plates, and in which anchors
//! carried the obstacles that move.
//!
//! Those plates had 6 or 12 points each, with a place of their own for each point that was missing, and remembered nine
//! angles. All that such terms knew beyond the positions is which hinges had turned past ±π.

use std::any::Any;
use std::f64::consts::{PI, TAU};
use std::ops::Range;

use super::state::{HEAD_PARTS, PLACES_PART, State};
use crate::contact::FormerAnchors;
use crate::{Hinge, Hinges, Nodes, Plates, Simulation, Term};

/// How near two angles must be, in rad, to be those of one hinge.
const SAME_ANGLE: f64 = 1e-9;

impl Simulation {
    /// Turns an `old` state into one like the `present`. One of another scene is left for the fingerprints to refuse.
    pub(super) fn upgrade_from_1(&self, old: &mut State, present: &State) -> Option<()> {
        let (mut angles, mut paddings, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
        for (index, term) in self.terms.iter().enumerate() {
            let part = HEAD_PARTS + index;
            if let Some(places) = self.places_before_plates(term) {
                let wide = term
                    .name()
                    .strip_suffix("plates")
                    .map(|cloth| format!("{:?}", format!("{cloth}wide plates")))?;
                if index + 2 <= old.terms.len() && old.fingerprint.get(part + 1)?.0.ends_with(&wide)
                {
                    old.fingerprint.drain(part..part + 2);
                    angles.extend(old.terms.drain(index..index + 2).flatten());
                    paddings.push(places);
                }
                (index <= old.terms.len() && part <= old.fingerprint.len()).then_some(())?;
                old.fingerprint.insert(part, present.fingerprint[part].clone());
                old.terms.insert(index, Vec::new());
                replaced.push((index, term));
            } else if self.is_hinges_of_fabric(term) {
                *old.fingerprint.get_mut(part)? = present.fingerprint[part].clone();
                angles.append(old.terms.get_mut(index)?);
                replaced.push((index, term));
            }
        }
        if !(replaced.is_empty() && self.roster.former_anchors.is_empty()) {
            // The checksums of the terms cover the numbers of places, and the diagonals along fixed rims.
            let parts = old.fingerprint.iter_mut().zip(&present.fingerprint).skip(HEAD_PARTS);
            parts.for_each(|(old, present)| old.1 = present.1);
        }
        self.drop_former_places(old, present, &paddings)?;

        let mut nodes = self.state.nodes.clone();
        nodes.set_state(old.nodes.clone())?;
        angles.retain(|angle| angle.abs() > PI);
        angles.sort_by(|a, b| wrapped(*a).abs().total_cmp(&wrapped(*b).abs()));
        for (index, term) in replaced {
            let any = term as &dyn Any;
            let hinges = any
                .downcast_ref()
                .map(Plates::hinges)
                .or(any.downcast_ref().map(|it: &Hinges| it.iter().as_slice()))?;
            old.terms[index] = hinges
                .iter()
                .map(|hinge| last_angle(hinge, &nodes, &angles))
                .collect::<Option<_>>()?;
        }
        Some(())
    }

    /// Removes the places that format 1 had, in the order in which they were made: the anchors of obstacles, and the `paddings` of
    /// plates. Paddings were blends, so they show as a longer row of those. The last cloth has all that are left over.
    fn drop_former_places(
        &self,
        old: &mut State,
        present: &State,
        paddings: &[(usize, usize)],
    ) -> Option<()> {
        let (mut paddings, mut anchors) = (paddings, &self.roster.former_anchors[..]);
        loop {
            match (paddings, anchors) {
                ([(cloth, start), later @ ..], _)
                    if anchors.first().is_none_or(|next| *cloth < next.cloths) =>
                {
                    let count = if later.is_empty() {
                        old.nodes.place_count().checked_sub(
                            present.nodes.place_count()
                                + anchors.iter().map(|it| it.count).sum::<usize>(),
                        )?
                    } else {
                        old.nodes
                            .blends_from(*start)
                            .checked_sub(present.nodes.blends_from(*start))?
                    };
                    drop_places(old, present, *start..start + count)?;
                    paddings = later;
                }
                (_, [next @ FormerAnchors { places, count, .. }, later @ ..]) => {
                    self.place_by_anchors(
                        &mut old.contact,
                        next,
                        old.nodes.anchors(*places..places + count)?,
                    );
                    drop_places(old, present, *places..places + count)?;
                    anchors = later;
                }
                _ => return Some(()),
            }
        }
    }

    /// If `term` is the plates of a fabric, the index of that cloth, and how many places the scene had when they were made.
    fn places_before_plates(&self, term: &dyn Term) -> Option<(usize, usize)> {
        let mut bends =
            self.cloths.iter().enumerate().filter_map(|(index, cloth)| Some((index, cloth.bends?)));
        bends
            .find(|(_, bends)| self.term(bends.plates).is_ok_and(|it| std::ptr::addr_eq(it, term)))
            .map(|(index, bends)| (index, bends.places))
    }

    fn is_hinges_of_fabric(&self, term: &dyn Term) -> bool {
        let mut bends = self.cloths.iter().filter_map(|cloth| cloth.bends);
        bends.any(|bends| self.term(bends.hinges).is_ok_and(|it| std::ptr::addr_eq(it, term)))
    }
}

/// Removes some `places` from an `old` state.
fn drop_places(old: &mut State, present: &State, places: Range<usize>) -> Option<()> {
    old.nodes.drop_places(places.clone())?;
    old.contact.drop_places(places.clone());
    old.stepper = tautcloth_solver::State::without_places(&old.stepper, places)?;
    if old.nodes.place_count() == present.nodes.place_count() {
        *old.fingerprint.get_mut(PLACES_PART)? = present.fingerprint[PLACES_PART].clone();
    }
    Some(())
}

/// The angle of a `hinge` with its whole turns. `wound` has the saved angles past ±π, seen from either side, sorted by the
/// size of what they wrap to.
fn last_angle(hinge: &Hinge, nodes: &Nodes, wound: &[f64]) -> Option<f64> {
    let angle = wrapped(hinge.angle(nodes).ok()?);
    let nearest =
        wound.get(wound.partition_point(|saved| wrapped(*saved).abs() < angle.abs() - SAME_ANGLE));
    let mut both_sides = nearest.into_iter().flat_map(|&saved| [saved, -saved]);
    Some(both_sides.find(|&saved| (wrapped(saved) - angle).abs() <= SAME_ANGLE).unwrap_or(angle))
}

fn wrapped(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}
