//! A step, or a part of one, that is about to be taken, and where its supports are on the way.

use tautcloth_core::{DofVector, Nodes, Stage, StageContext};

use super::{History, combine};

/// How far fixed nodes and anchors were moved since the last step, and the time they take.
///
/// They travel there steadily. If they jumped, a damper would resist a node that only keeps up with
/// its support, and TR-BDF2 would see them stand still in its second stage.
pub(crate) struct Drive {
    pub moves: DofVector,
    dt: f64,
}

impl Drive {
    /// From the `departure` of the scene, or else from the `last` step. Nothing travels from there if a
    /// free node was moved too, since the scene has then been laid out anew.
    pub fn new(
        nodes: &Nodes,
        departure: Option<&DofVector>,
        last: Option<&History>,
        dt: f64,
    ) -> Self {
        let last = last.filter(|last| last.left_in_place(nodes));
        let before = |point| match departure {
            Some(departure) => Some(departure[DofVector::index_of(nodes, point)]),
            None => last?.position(point),
        };
        let moved = |point| Some(nodes.position(point).ok()? - before(point)?);
        let mut moves = DofVector::from_fn(nodes, |node| moved(node.into()).unwrap_or_default());
        for anchor in nodes.points().filter(|&point| nodes.is_anchor(point)) {
            moves[DofVector::index_of(nodes, anchor)] = moved(anchor).unwrap_or_default();
        }
        Self { moves, dt }
    }
}

pub(crate) struct Step<'a> {
    pub(super) dt: f64,
    /// The velocities at its start.
    pub(super) velocity: DofVector,
    /// The last step, if nothing free has been changed since.
    pub(super) last: Option<History>,
    time: f64,
    /// The shares of the whole step at which it starts and ends.
    span: [f64; 2],
    drive: &'a Drive,
}

impl<'a> Step<'a> {
    pub fn new(
        nodes: &Nodes,
        time: f64,
        drive: &'a Drive,
        span: [f64; 2],
        last: Option<History>,
    ) -> Self {
        let (velocity, last) =
            (DofVector::velocities(nodes), last.and_then(|last| last.if_unbroken(nodes)));
        Self { dt: (span[1] - span[0]) * drive.dt, velocity, last, time, span, drive }
    }

    /// The stage at `fraction` of it.
    pub(super) fn stage(&self, fraction: f64) -> Stage {
        let progress = self.span[0] + fraction * (self.span[1] - self.span[0]);
        Stage::new(self.time + fraction * self.dt, self.dt, progress)
    }

    /// The context at `fraction` of it, for free nodes that go at `velocity` at zero displacement.
    pub(super) fn context(
        &self,
        nodes: &Nodes,
        fraction: f64,
        velocity: &DofVector,
    ) -> StageContext {
        let (mut context, Drive { moves, dt }) = (StageContext::present(nodes), self.drive);
        context.start.axpby(1.0, self.stage(fraction).progress - 1.0, moves);
        StageContext { velocity: combine([(1.0, velocity), (1.0 / dt, moves)]), ..context }
    }

    /// Takes the supports in `displacement` back by what they travel in this `fraction` of it.
    pub(super) fn hold_back(&self, fraction: f64, displacement: &mut DofVector) {
        displacement.axpby(1.0, -fraction * (self.span[1] - self.span[0]), &self.drive.moves);
    }

    /// The same outside any stage, held at `displacement`.
    pub(super) fn moved(
        &self,
        nodes: &Nodes,
        fraction: f64,
        [displacement, velocity]: [&DofVector; 2],
    ) -> StageContext {
        StageContext { lagged: displacement.clone(), ..self.context(nodes, fraction, velocity) }
    }
}
