//! The plans and vectors of Newton's method, kept from step to step so that an iteration
//! allocates nothing that grows with the mesh.

use tautcloth_core::DofVector;
use tautcloth_sparse::Options;

use super::refine::Conjugate;
use crate::StepReport;
use crate::assembly::{Assembly, Coupling, Structure};
use crate::linear::LinearSystem;
use crate::objective::Objective;
use crate::pieces::Piece;
use crate::report::timed;

pub(crate) struct Workspace {
    pub assembly: Assembly,
    /// The unknown: how far each point has moved since the start of the step.
    pub displacement: DofVector,
    /// The node that the last iteration found furthest from converging.
    pub worst_node: usize,
    pub(super) system: LinearSystem,
    pub(super) pieces: Vec<Piece>,
    /// For each node, the size of its piece in m.
    pub(super) sizes: Vec<f64>,
    /// For each node, the least stiffness in N/m that inertia and loads give its piece's motions.
    pub(super) softness: Vec<f64>,
    pub(super) gradient: DofVector,
    pub(super) direction: DofVector,
    /// The search's point in hand, the point that might replace it, and its best point so far.
    pub(super) trial: DofVector,
    pub(super) candidate: DofVector,
    pub(super) best: DofVector,
    pub(super) halfway: DofVector,
    pub(super) conjugate: Conjugate,
}

impl Workspace {
    /// A workspace for `objective`: `old` if the structure is unchanged, or else a new one that
    /// takes over its analysis if it can.
    pub fn fit(
        old: Option<Self>,
        objective: &Objective,
        coupling: Coupling,
        options: Options,
        log: &mut StepReport,
    ) -> Self {
        let mut space = match old {
            Some(old)
                if old.system.options == options
                    && old.assembly.structure == Structure::of(objective, coupling) =>
            {
                old
            }
            old => {
                timed(&mut log.timings.analysis, || Self::new(objective, coupling, options, old))
            }
        };
        timed(&mut log.timings.collision, || space.assembly.relist(objective));
        space
    }

    /// The stiffness of a `node` in N/m, and whether its rounding outweighs the node's inertia and loads.
    pub fn stiffness(&self, node: usize) -> (f64, bool) {
        let (Some(&stiffness), Some(&softness)) =
            (self.system.stiffness.get(node), self.softness.get(node))
        else {
            return (0.0, false);
        };
        (stiffness, softness > 0.0 && f64::EPSILON * stiffness > softness)
    }

    /// See [`LinearSystem::start_afresh`].
    pub fn start_afresh(&mut self) {
        self.system.start_afresh();
    }

    fn new(objective: &Objective, coupling: Coupling, options: Options, old: Option<Self>) -> Self {
        let old = old.map(|old| old.system);
        let (nodes, assembly) = (objective.nodes, Assembly::new(objective, coupling));
        let zeros = || DofVector::zeros(nodes);
        Self {
            displacement: zeros(),
            worst_node: 0,
            system: LinearSystem::new(&assembly, options, old),
            pieces: Piece::find(nodes, assembly.stencils()),
            sizes: vec![0.0; nodes.len()],
            softness: vec![0.0; nodes.len()],
            gradient: zeros(),
            direction: zeros(),
            trial: zeros(),
            candidate: zeros(),
            best: zeros(),
            halfway: zeros(),
            conjugate: Conjugate::new(nodes),
            assembly,
        }
    }

    /// Needs the assembly to have been evaluated. A tether drives no motion that could be lost, so
    /// in `statics` only loads count toward the softness.
    pub(super) fn measure_pieces(&mut self, objective: &Objective, statics: bool) {
        let (pose, loads) = (objective.pose(&self.displacement), &mut self.halfway);
        self.assembly.loads(objective, loads);
        for piece in &self.pieces {
            let size = piece.size(&pose);
            // A load holds its piece as gravity holds a pendulum: with its force over the length.
            let load: f64 = piece.nodes.iter().map(|&node| loads[node].norm()).sum();
            let inertia = if statics { 0.0 } else { piece.sum(&objective.inertia.stiffness) };
            let hold = inertia + if size > 0.0 { load / size } else { 0.0 };
            // With neither mass nor load, the piece has no soft motion to lose.
            let softness = if hold > 0.0 { hold / piece.nodes.len() as f64 } else { f64::INFINITY };
            for &node in &piece.nodes {
                (self.sizes[node], self.softness[node]) = (size, softness);
            }
        }
    }
}
