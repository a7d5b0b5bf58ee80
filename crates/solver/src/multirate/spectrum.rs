//! The highest frequency of the fused terms, and the few elements that are kept from setting it.

use tautcloth_core::Nodes;

use super::region::Fused;

/// The work of one step of a node, and of one whose inertia is scaled, where that of a triangle is 1.
const NODE_COST: [f64; 2] = [0.2, 2.0];

/// The most nodes whose inertia is scaled, as a share of all. More would slow the short waves of the sheet itself.
const MOST_SCALED: f64 = 0.1;

pub(super) struct Spectrum {
    /// A bound on the angular frequency at the rest size, in 1/s.
    pub frequency: f64,
    /// Whether each node would pass that on its own. The elements round such a node have [their inertia scaled](super::inertia).
    pub is_too_fast: Vec<bool>,
    /// The work of one step, where that of a triangle is 1.
    pub cost: f64,
}

impl Spectrum {
    /// Bounds each node's frequency by Gershgorin's theorem, and chooses the limit at which a second takes the least work.
    pub fn of(nodes: &Nodes, terms: &[Fused]) -> Self {
        let (mut squares, mut cost) = (vec![0.0; nodes.len()], NODE_COST[0] * nodes.len() as f64);
        for term in terms {
            cost += term.cost();
            let mut weights = vec![0.0; term.arity * term.arity];
            for (element, corners) in term.elements() {
                term.fusion.laplacian(element, &mut weights);
                let rows = corners.iter().zip(weights.chunks_exact(corners.len()));
                for (&node, row) in
                    rows.filter(|&(&node, _)| nodes.free_axes()[node].contains(&true))
                {
                    squares[node] +=
                        row.iter().map(|weight| weight.abs()).sum::<f64>() / nodes.masses()[node];
                }
            }
        }
        let mut sorted = squares.clone();
        sorted.sort_by(|a, b| b.total_cmp(a));
        // Each fast node brings its neighbours with it, of which a few are its own.
        let work = |scaled: usize| cost + 4.0 * NODE_COST[1] * scaled as f64;
        let options = sorted
            .iter()
            .copied()
            .enumerate()
            .take(1 + (MOST_SCALED * nodes.len() as f64) as usize);
        let (scaled, limit) = options
            .min_by(|a, b| (work(a.0) * a.1.sqrt()).total_cmp(&(work(b.0) * b.1.sqrt())))
            .unwrap_or_default();
        Self {
            frequency: limit.sqrt(),
            is_too_fast: squares.iter().map(|&square| square > limit).collect(),
            cost: work(scaled),
        }
    }
}
