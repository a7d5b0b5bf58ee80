//! A step, or a part of one, that is about to be taken, and where its supports are on the way.

use std::sync::Arc;

use tautcloth_core::{DofVector, Nodes, Stage, StageContext};

use super::{History, combine};
use crate::State;

/// How far the supports have been moved since the last step, and the time that they take.
///
/// They go there steadily. If they jumped, a damper would resist a node that only keeps up with its support, and TR-BDF2 would
/// see them stand still in its second stage.
pub(crate) struct Drive {
    /// The move of each point, unless all are zero.
    pub moves: Option<DofVector>,
    dt: f64,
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
}

pub(crate) struct Step<'a> {
    pub(super) dt: f64,
    /// The velocities at the start.
    pub(super) velocity: DofVector,
    pub(super) last: Option<Arc<History>>,
    time: f64,
    /// The shares of the whole step at which this part starts and ends.
    span: [f64; 2],
    drive: &'a Drive,
}

impl<'a> Step<'a> {
    pub fn new(state: &State, drive: &'a Drive, span: [f64; 2]) -> Self {
        let (velocity, last) = (DofVector::velocities(&state.nodes), state.history.clone());
        Self { dt: (span[1] - span[0]) * drive.dt, velocity, last, time: state.time, span, drive }
    }

    /// The stage at a `fraction` of the step.
    pub(super) fn stage(&self, fraction: f64) -> Stage {
        let progress = self.span[0] + fraction * (self.span[1] - self.span[0]);
        Stage::new(self.time + fraction * self.dt, self.dt, progress)
    }

    /// The context at a `fraction` of the step, for free nodes with this displacement and velocity.
    pub(super) fn moved(
        &self,
        nodes: &Nodes,
        fraction: f64,
        [displacement, velocity]: [&DofVector; 2],
    ) -> StageContext {
        let mut context =
            StageContext::new(DofVector::positions(nodes), velocity.clone(), displacement.clone());
        if let Some(moves) = &self.drive.moves {
            context.start.axpby(1.0, self.stage(fraction).progress - 1.0, moves);
            context.velocity.axpby(1.0, self.drive.dt.recip(), moves);
        }
        context
    }

    /// Takes the supports in a `displacement` back by what they cover in a `fraction` of the step.
    pub(super) fn rewind_supports(&self, fraction: f64, displacement: &mut DofVector) {
        self.drive.moves.iter().for_each(|moves| {
            displacement.axpby(1.0, -fraction * (self.span[1] - self.span[0]), moves)
        });
    }
}
