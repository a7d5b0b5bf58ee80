//! A step, or a part of one, that is about to be taken, and where its supports are on the way.

use std::sync::Arc;

use tautcloth_core::{DofVector, Nodes, Stage, StageContext, StrainRate};

use super::{History, combine};
use crate::{ROUNDING, State};

/// How far the supports have been moved since the last step, and the time that they take.
///
/// They go there steadily. If they jumped, a damper would resist a node that only keeps up with its support, and TR-BDF2 would
/// see them stand still in its second stage.
pub(crate) struct Drive {
    /// The move of each point, unless all are zero.
    pub moves: Option<DofVector>,
    pub dt: f64,
}

impl Drive {
    /// The moves from the `departure` of the scene, or else from the `last` step. There are none from that if a free node was
    /// moved too, since the scene has then been laid out anew.
    pub fn new(
        nodes: &Nodes,
        departure: Option<&DofVector>,
        last: Option<&History>,
        dt: f64,
    ) -> Self {
        let now = DofVector::positions(nodes);
        let before = departure.cloned().or_else(|| last?.departure(nodes, &now));
        let mut moves = before
            .filter(|before| *before != now)
            .map(|before| combine([(1.0, &now), (-1.0, &before)]));
        moves.iter_mut().for_each(|moves| moves.follow_nodes(nodes));
        Self { moves, dt }
    }

    /// The shares of the drive at which a step of at most this `length` starts and ends, once one has been `reached`. The steps
    /// that are left are equal, so that none is a sliver.
    pub fn next_span(&self, reached: f64, length: f64) -> [f64; 2] {
        match ((1.0 - reached) * self.dt / length * (1.0 - ROUNDING)).ceil() {
            ..=1.0 => [reached, 1.0],
            steps => [reached, (reached + (1.0 - reached) / steps).max(reached.next_up())],
        }
    }
}

pub(crate) struct Step<'a> {
    pub dt: f64,
    /// Whether a shorter step will be tried if this one has a setback.
    pub may_be_shortened: bool,
    /// The velocities at the start.
    pub velocity: DofVector,
    pub last: Option<Arc<History>>,
    pub time: f64,
    /// The shares of the whole step at which this part starts and ends.
    pub span: [f64; 2],
    pub drive: &'a Drive,
}

impl<'a> Step<'a> {
    pub fn new(state: &State, drive: &'a Drive, span: [f64; 2]) -> Self {
        let (velocity, last) = (DofVector::velocities(&state.nodes), state.history.clone());
        Self {
            dt: (span[1] - span[0]) * drive.dt,
            may_be_shortened: true,
            velocity,
            last,
            time: state.time,
            span,
            drive,
        }
    }

    /// The stage at a `fraction` of the step.
    pub fn stage(&self, fraction: f64) -> Stage {
        let progress = self.span[0] + fraction * (self.span[1] - self.span[0]);
        Stage::new(self.time + fraction * self.dt, self.dt, progress)
    }

    /// The positions of the `nodes`, with the supports where they are at a `fraction` of the step.
    pub fn positions_at(&self, nodes: &Nodes, fraction: f64) -> DofVector {
        let mut positions = DofVector::positions(nodes);
        self.drive
            .moves
            .iter()
            .for_each(|moves| positions.axpby(1.0, self.stage(fraction).progress - 1.0, moves));
        positions
    }

    /// The context at a `fraction` of the step, for free nodes with this displacement and velocity.
    pub fn moved(
        &self,
        nodes: &Nodes,
        fraction: f64,
        [displacement, velocity]: [&DofVector; 2],
    ) -> StageContext {
        let mut context = StageContext::new(
            self.positions_at(nodes, fraction),
            velocity.clone(),
            displacement.clone(),
        );
        if let Some(moves) = &self.drive.moves {
            context.velocity.axpby(1.0, self.drive.dt.recip(), moves);
        }
        context
    }

    /// The contexts at the start and at the end, for free nodes that make a straight move by a `displacement`.
    pub fn ends(&self, nodes: &Nodes, displacement: &DofVector) -> [StageContext; 2] {
        [(0.0, &DofVector::zeros(nodes)), (1.0, displacement)]
            .map(|(fraction, way)| self.moved(nodes, fraction, [way, &self.velocity]))
    }

    /// The rate of a strain at a `fraction` of the step, from its values at some `earlier` fractions. Each has the displacement
    /// of the free nodes and of any supports that have not moved steadily since.
    pub(super) fn differences(&self, fraction: f64, earlier: Vec<(f64, DofVector)>) -> StrainRate {
        let ages = Vec::from_iter(earlier.iter().map(|(then, _)| (fraction - then) * self.dt));
        let rate: f64 = ages.iter().map(|age| age.recip()).sum();
        // The slopes of Lagrange's polynomials at the newest point.
        let weight = |own: f64| {
            ages.iter().filter(|&&age| age != own).map(|age| age / (age - own)).product::<f64>()
                / (own * rate)
        };
        let weigh = |((then, mut displacement), &age): ((f64, DofVector), &f64)| {
            self.rewind_supports(fraction - then.max(0.0), &mut displacement);
            (weight(age), displacement)
        };
        StrainRate::Differenced {
            rate,
            earlier: earlier.into_iter().zip(&ages).map(weigh).collect(),
        }
    }

    /// Takes the supports in a `displacement` back by what they cover in a `fraction` of the step.
    pub(super) fn rewind_supports(&self, fraction: f64, displacement: &mut DofVector) {
        self.drive.moves.iter().for_each(|moves| {
            displacement.axpby(1.0, -fraction * (self.span[1] - self.span[0]), moves)
        });
    }
}
