//! Equilibrium, by taking on the load in increments.
//!
//! In each increment a tether ties every node to where it is, and carries the part of the load
//! that the scene has not yet taken. The tethers weaken as increments succeed and stiffen when one
//! fails. Unlike a factor on the loads, this needs nothing from the terms, also eases in changed
//! rest shapes, and gives a floating or slack scene a matrix that can be factorised.

use tautcloth_core::{Basis, Convexity, Nodes, Point, Pose, Slots, Stage, Vec3, extent};

use crate::inertia::Inertia;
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
/// after a failure.
const RELEASE: [f64; 2] = [1e-3, 0.25];
const RETREAT: f64 = 16.0;

/// The share of an object's inner forces that counts as load, so that one without loads has some.
const INNER_SHARE: f64 = 1e-3;

/// An object has no equilibrium if it moves by this many times its size in one increment,
const ESCAPE: f64 = 1e4;
/// or if its weakest tethers carry the same load this many times over.
const MOST_STALLS: usize = 3;

/// The tethers of one piece.
struct Tether {
    piece: Piece,
    /// In m and N.
    size: f64,
    load: f64,
}

/// How far the piece that moved most went in an increment.
#[derive(Default)]
struct Travel {
    /// The mean move of its nodes, as a share of its size.
    share: f64,
    /// Whether it ran away, and did not just grow.
    escaped: bool,
    node: usize,
    load: f64,
}

impl Work<'_> {
    pub(crate) fn find_equilibrium(&mut self) -> Result<(), Error> {
        let (mut hold, mut last_share, mut stalls) = (1.0, f64::INFINITY, 0);
        self.state.history = None;
        for _ in 0..MOST_INCREMENTS {
            let before = self.save();
            let travel = match self.take_increment(hold) {
                Ok(travel) => travel,
                Err(setback) => {
                    let may_retreat =
                        self.log.halvings.len() < 2 * self.settings.max_halvings as usize;
                    match setback
                        .worth_retrying()
                        .filter(|&stop| may_retreat && stop != Stop::Violated)
                    {
                        Some(stop) => self.log.halvings.push(stop),
                        None => return Err(self.give_up(setback, 0.0)),
                    }
                    self.restore(before);
                    hold *= RETREAT;
                    continue;
                }
            };
            self.log.increments += 1;
            if hold == LEAST_HOLD {
                if hold * travel.share <= self.settings.static_tolerance {
                    return Ok(());
                }
                stalls = if travel.share > 0.99 * last_share { stalls + 1 } else { 0 };
                last_share = travel.share;
            }
            if travel.escaped || stalls == MOST_STALLS {
                let force = hold * travel.share * travel.load;
                return Err(Error::NoEquilibrium { node: travel.node, force });
            }
            hold = (hold * travel.share.clamp(RELEASE[0], RELEASE[1])).max(LEAST_HOLD);
        }
        Err(self.give_up(Stop::IterationLimit.into(), 0.0))
    }

    fn take_increment(&mut self, hold: f64) -> Result<Travel, Setback> {
        let (stage, still) = (Stage::new(self.state.time, 0.0), Slots::zeros(self.nodes));
        self.nodes.advance(&still, &still);
        let tethers = self.tethers(&stage)?;
        let mut stiffness = vec![0.0; self.nodes.len()];
        for Tether { piece, size, load } in &tethers {
            let each = hold * load / (size * piece.nodes.len() as f64);
            piece.nodes.iter().for_each(|&node| stiffness[node] = each);
        }
        let problem = Problem {
            stage,
            basis: Basis { differenced: true, ..Basis::present(self.nodes) },
            inertia: Inertia::new(self.nodes, stiffness),
            goal: Goal::of_statics(self.settings, hold == LEAST_HOLD),
        };
        let mut shift = still.clone();
        self.solve_stage(problem, &[], &mut shift)?;
        self.commit(stage, &shift, &still)?;
        Ok(self.nodes.at_present(|end| {
            let travels = tethers.iter().map(|tether| tether.travel(&shift, end));
            travels.max_by(|a, b| a.share.total_cmp(&b.share)).unwrap_or_default()
        }))
    }

    fn tethers(&mut self, stage: &Stage) -> Result<Vec<Tether>, Error> {
        let (nodes, terms) = (&*self.nodes, &mut *self.terms);
        nodes.at_present(|pose| {
            let (mut loads, mut stencils) =
                (vec![0.0; nodes.len()], Vec::<(usize, Vec<Point>)>::new());
            for term in terms {
                term.begin(stage, pose);
                tautcloth_core::validate(term.as_ref(), nodes)?;
                let is_load = term.convexity() == Convexity::Linear
                    || (term.lags(pose) && term.stressed().is_none());
                let weight = if is_load { 1.0 } else { INNER_SHARE };
                for_each_force(term.as_ref(), pose, |node, force| {
                    loads[node] += weight * nodes.free_part(node, force).norm();
                })?;
                let mut points = Vec::new();
                term.stencils(nodes, &mut points);
                stencils.push((term.arity(), points));
            }
            let pieces = Piece::find(
                nodes,
                stencils.iter().flat_map(|(arity, points)| points.chunks_exact(*arity)),
            );
            let lone_size = lone_size(nodes);
            let tether = |piece: Piece| Tether {
                size: Some(piece.size(pose)).filter(|&size| size > 0.0).unwrap_or(lone_size),
                load: piece.sum(&loads),
                piece,
            };
            Ok(pieces.into_iter().map(tether).collect())
        })
    }
}

/// A lone point has no size. The answer does not depend on the one that it is given.
fn lone_size(nodes: &Nodes) -> f64 {
    extent(nodes.positions().iter().copied()).max(1.0)
}

impl Tether {
    fn travel(&self, shift: &[Vec3], end: &Pose) -> Travel {
        let distances = || self.piece.nodes.iter().map(|&node| (node, shift[node].norm()));
        let mean =
            distances().map(|(_, distance)| distance).sum::<f64>() / self.piece.nodes.len() as f64;
        let (node, _) = distances().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let escaped = mean > ESCAPE * self.size.max(self.piece.size(end));
        Travel { share: mean / self.size, escaped, node, load: self.load }
    }
}
