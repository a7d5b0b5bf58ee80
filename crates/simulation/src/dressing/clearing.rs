//! Moves panels out of the body, the layers beneath and each other, before they are sewn.

use std::collections::BTreeSet;

use tautcloth_core::{Sets, bounds};

use crate::{Mesh, Result, Simulation, Vec3};

/// The name of the panels in their workshop.
pub(super) const PANELS: &str = "the panels";

/// How often a panel may be moved by the length of an edge.
const MOST_MOVES: usize = 64;

/// A panel has a side to move to if its shadow has at least this share of its area.
const FLAT: f64 = 0.5;

/// Moves each flat one of the `panels`, which are the first nodes of a `workshop`, away from their middle until it is clear. Of two
/// that overlap each other, the later moves.
pub(super) fn clear(workshop: &mut Simulation, panels: &Mesh, edge: f64) -> Result<()> {
    let (positions, mut sets) = (panels.positions(), Sets::new(panels.positions().len()));
    panels.faces().flat_map(|face| face.windows(2)).for_each(|side| sets.join(side[0], side[1]));
    let panel_of = Vec::from_iter((0..positions.len()).map(|vertex| sets.first(vertex)));

    // For each panel: the sums of its area vectors, of its areas, and of its centres times those.
    let mut sums = vec![(Vec3::zeros(), 0.0, Vec3::zeros()); positions.len()];
    for corners in panels.triangles() {
        let ([a, b, c], (normal, area, moment)) =
            (corners.map(|at| positions[at]), &mut sums[panel_of[corners[0]]]);
        let own = (b - a).cross(&(c - a));
        (*normal, *area, *moment) =
            (*normal + own, *area + own.norm(), *moment + own.norm() / 3.0 * (a + b + c));
    }
    let [low, high] = bounds(positions.iter().copied());
    let way = |&(normal, area, moment): &(Vec3, f64, Vec3)| {
        let side = normal.dot(&(moment / area - low.lerp(&high, 0.5))).signum();
        normal.try_normalize(FLAT * area).map(|normal| side * edge * normal)
    };
    let ways = Vec::from_iter(sums.iter().map(way));

    workshop.update_contact();
    for _ in 0..MOST_MOVES {
        let mover = |overlap: &crate::Overlap| {
            let own = overlap.parts.iter().filter(|part| &*part.object == PANELS);
            match Vec::from_iter(own.map(|part| panel_of[part.vertices[0]]))[..] {
                [one, other] if one == other => None,
                ref own => own.iter().copied().filter(|&panel| ways[panel].is_some()).max(),
            }
        };
        let movers = BTreeSet::from_iter(workshop.overlaps().iter().filter_map(mover));
        if movers.is_empty() {
            break;
        }
        for (node, panel) in panel_of.iter().enumerate().filter(|(_, panel)| movers.contains(panel))
        {
            let moved = workshop.nodes().positions()[node] + ways[*panel].unwrap_or_default();
            workshop.nodes_mut().set_position(node, moved)?;
        }
    }
    Ok(())
}
