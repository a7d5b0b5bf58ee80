//! The highest frequency of the fused terms, and the few elements that are kept from setting it.

use tautcloth_core::Nodes;

use super::STABLE;
use super::region::Fused;

/// The work of one step of a node, and of one whose inertia is scaled, where that of a triangle is 1.
const NODE_COST: [f64; 2] = [0.2, 2.0];

/// The most nodes whose inertia is scaled, as a share of all. More would slow the short waves of the sheet itself.
const MOST_SCALED: f64 = 0.1;

pub(super) struct Spectrum {
    /// A bound on the angular frequency at the rest size, in 1/s. Viscosity counts as the frequency that needs as short a step.
    pub frequency: f64,
    /// Whether each node would pass that on its own. The elements round such a node have [their inertia scaled](super::inertia).
    pub is_too_fast: Vec<bool>,
    /// The work of one step, where that of a triangle is 1.
    pub cost: f64,
}

impl Spectrum {
    /// Bounds each node's frequency by Gershgorin's theorem, and chooses the limit at which a second takes the least work.
    pub fn of(nodes: &Nodes, terms: &[Fused]) -> Self {
        let cost =
            terms.iter().fold(NODE_COST[0] * nodes.len() as f64, |sum, term| sum + term.cost());
        let [elastic, whole] = [0.0, 1.0].map(|rate| rows_over_masses(nodes, terms, rate));
        // With the rate of decay `γ`, a step is stable while `ω² dt² + 2 γ dt` is, as `ω² dt²` is with none.
        let squares = Vec::from_iter(elastic.into_iter().zip(whole).map(|(square, whole)| {
            let decay = (whole - square) / STABLE;
            square + 2.0 * decay * (decay + (decay * decay + square).sqrt())
        }));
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

    /// The rate in 1/s at which a viscosity limits the step as a stiffness does.
    pub fn viscous_rate(&self) -> f64 {
        2.0 * self.frequency / STABLE
    }
}

/// For each node, the sum of the sizes in its row of the Laplacians at a `rate`, over its mass, in 1/s².
fn rows_over_masses(nodes: &Nodes, terms: &[Fused], rate: f64) -> Vec<f64> {
    let mut sums = vec![0.0; nodes.len()];
    for term in terms {
        let mut weights = vec![0.0; term.arity * term.arity];
        for (element, corners) in term.elements() {
            term.fusion.laplacian(element, rate, &mut weights);
            let rows = corners.iter().zip(weights.chunks_exact(corners.len()));
            for (&node, row) in rows.filter(|&(&node, _)| nodes.free_axes()[node].contains(&true)) {
                sums[node] +=
                    row.iter().map(|weight| weight.abs()).sum::<f64>() / nodes.masses()[node];
            }
        }
    }
    sums
}
