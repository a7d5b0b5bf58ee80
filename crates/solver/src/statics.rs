//! Equilibrium, by taking on the load in increments.
//!
//! In each increment a tether ties every node to where it is, and carries the part of the load
//! that the scene has not yet taken. The tethers weaken as increments succeed and stiffen when one
//! fails. Unlike a factor on the loads, this needs nothing from the terms, also eases in changed
//! rest shapes, and gives a floating or slack scene a matrix that can be factorised.

use tautcloth_core::{Convexity, DofVector, Nodes, Stage, StageContext, extent, validate};

use crate::inertia::Inertia;
use crate::integrator::{Drive, History};
use crate::newton::Goal;
use crate::pieces::Piece;
use crate::stage::Problem;
use crate::sums::for_each_force;
use crate::work::{Setback, Work};
use crate::{Error, Stop};

const MOST_INCREMENTS: usize = 200;

/// At a hold of 1, an object's tethers carry its whole load once it has moved by its own size.
/// The least hold still keeps rounding from moving it along directions that nothing resists.
const LEAST_HOLD: f64 = 1e-5;

/// The factors on the hold after a success, by the share of its size that an object moved, and
/// after a failure. For a while after a failure, only the milder releases are made.
const RELEASE: [f64; 2] = [1e-3, 0.25];
const RETREAT: f64 = 16.0;

/// The share of inner forces that counts as load, so that an object without loads has some.
const INNER_SHARE: f64 = 1e-3;

/// Each node is tethered by its own load and by a share of the mean. That share fades with the hold,
/// so that in the end a light part of a heavy object is as free to move as the rest.
const EVEN_SHARE: [f64; 2] = [1e-6, 1.0];

/// An object has no equilibrium if it moves by this many times its size in one increment,
const ESCAPE: f64 = 1e4;
/// or if its weakest tethers carry the same load this many times over.
const MOST_STALLS: usize = 3;

/// How far an increment moved the piece that it moved most.
#[derive(Default)]
struct Travel {
    /// The longest move of a node, as a share of the piece's size.
    share: f64,
    node: usize,
    /// Whether it ran away, and did not just grow.
    escaped: bool,
    /// What its tethers carry, in N.
    force: f64,
}

impl Work<'_> {
    pub(crate) fn find_equilibrium(&mut self) -> Result<(), Error> {
        let (mut hold, mut last_share, mut stalls) = (1.0, f64::INFINITY, 0);
        let mut boldest = RELEASE[0];
        let still = DofVector::zeros(self.nodes);
        self.nodes.advance(&still, &still);
        for _ in 0..MOST_INCREMENTS {
            let may_retreat = self.log.halvings.len() < 4 * self.settings.max_halvings as usize;
            let may_retry = |&stop: &Stop| may_retreat && stop != Stop::Violated;
            let Some(travel) = self.attempt(0.0, |work| work.take_increment(hold), may_retry)?
            else {
                (hold, boldest) = (hold * RETREAT, RELEASE[1]);
                continue;
            };
            self.log.increments += 1;
            if hold == LEAST_HOLD {
                if hold * travel.share <= self.settings.static_tolerance {
                    return self.come_to_rest();
                }
                stalls = if travel.share > 0.99 * last_share { stalls + 1 } else { 0 };
                last_share = travel.share;
            }
            if travel.escaped || stalls == MOST_STALLS {
                return Err(Error::NoEquilibrium { node: travel.node, force: travel.force });
            }
            hold = (hold * travel.share.clamp(boldest, RELEASE[1])).max(LEAST_HOLD);
            boldest = (0.5 * boldest).max(RELEASE[0]);
        }
        Err(self.give_up(Stop::IterationLimit.into(), 0.0))
    }

    fn take_increment(&mut self, hold: f64) -> Result<Travel, Setback> {
        let mut stage = Stage::new(self.state.time, 0.0, 1.0);
        stage.provisional = true;
        let mut tethers = self.loads(&stage)?;
        let pieces = Piece::under(self.nodes, self.terms);
        let sizes = sizes(self.nodes, &pieces);
        for (piece, size) in pieces.iter().zip(&sizes) {
            let even = (hold * hold).clamp(EVEN_SHARE[0], EVEN_SHARE[1]) * piece.sum(&tethers)
                / piece.nodes.len() as f64;
            piece
                .nodes
                .iter()
                .for_each(|&node| tethers[node] = hold * (tethers[node] + even) / size);
        }
        let problem = Problem {
            stage,
            rigid_stage: stage,
            context: StageContext { differenced: true, ..StageContext::present(self.nodes) },
            inertia: Inertia::new(self.nodes, tethers.clone()),
            goal: Goal::of_statics(self.settings, hold == LEAST_HOLD),
        };
        let mut end = StageContext::present(self.nodes);
        if self.roves() && self.log.increments == 0 {
            end.lagged.axpby(0.0, -1.0, &Drive::new(self.nodes, self.departure, None, 0.0).moves);
        }
        self.solve_stage(problem, &[], &mut end.lagged)?;
        self.commit(stage, &end)?;

        let grown = self::sizes(self.nodes, &pieces);
        let travels = pieces.iter().zip(sizes).zip(grown).map(|((piece, size), grown)| {
            let distances = || piece.nodes.iter().map(|&node| (node, end.lagged[node].norm()));
            let (node, longest) =
                distances().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            let force = distances().map(|(node, distance)| tethers[node] * distance).sum();
            Travel {
                share: longest / size,
                node,
                escaped: longest > ESCAPE * size.max(grown),
                force,
            }
        });
        Ok(travels.max_by(|a, b| a.share.total_cmp(&b.share)).unwrap_or_default())
    }

    fn come_to_rest(&mut self) -> Result<(), Error> {
        let (stage, context) =
            (Stage::new(self.state.time, 0.0, 1.0), StageContext::present(self.nodes));
        self.state.history = Some(History::at_rest(self.nodes));
        self.commit(stage, &context).map_err(|setback| self.give_up(setback, 0.0))
    }

    /// The size of the load on each node, in N.
    fn loads(&mut self, stage: &Stage) -> Result<Vec<f64>, Error> {
        let (nodes, mut loads) = (&*self.nodes, vec![0.0; self.nodes.len()]);
        let context = StageContext::present(nodes);
        let pose = context.pose(nodes);
        for term in self.terms.iter_mut().filter(|term| !term.roves()) {
            term.begin(stage, &pose);
            validate(term.as_ref(), nodes)?;
            let is_load = term.convexity() == Convexity::Linear
                || (term.lags(&pose) && term.strain_components() == 0);
            let weight = if is_load { 1.0 } else { INNER_SHARE };
            for_each_force(term.as_ref(), &pose, |node, force| {
                loads[node] += weight * nodes.free_part(node, force).norm()
            })?;
        }
        Ok(loads)
    }
}

/// A lone point has no size. The answer does not depend on the one that it is given.
fn sizes(nodes: &Nodes, pieces: &[Piece]) -> Vec<f64> {
    let lone = extent(nodes.positions().iter().copied()).max(1.0);
    nodes.at_present(|pose| {
        pieces
            .iter()
            .map(|piece| Some(piece.size(pose)).filter(|&size| size > 0.0).unwrap_or(lone))
            .collect()
    })
}
