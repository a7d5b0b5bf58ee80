//! What holds the nodes besides finite stiffness: the penalties of rigid laws, and fixed axes.

use tautcloth_core::{Penalty, Vec3};

use super::{Newton, Workspace};
use crate::Error;

/// How many times stiffer a penalty is than the inertia and loads of its whole object, and than
/// the stiffest node of it. Each round gains about as many digits; more would cost the factor's.
const OVER_SOFT: f64 = 1e5;
const OVER_STIFF: f64 = 1e3;

/// A penalty that gives way makes a neutral turn slightly unstable. In statics only the weakest
/// tether resists that, so the penalty must be stiffer.
const OVER_STATIC_LOADS: f64 = 1e8;

impl Newton<'_> {
    /// Chooses the grip of rigid laws on each node, if there are any.
    pub fn grip(&mut self) -> Result<(), Error> {
        if !self.objective.terms().any(|term| term.is_rigid()) {
            return Ok(());
        }
        self.linearise(self.settings.method.curvature())?;
        let Workspace { system, pieces, sizes, softness, .. } = &*self.space;
        let mut penalties = vec![Penalty::default(); sizes.len()];
        for piece in pieces {
            let soft = Some(piece.sum(softness)).filter(|soft| soft.is_finite()).unwrap_or(0.0);
            let soft = soft.max(piece.sum(&self.objective.inertia.stiffness));
            let over_soft = if self.goal.stable { OVER_STATIC_LOADS } else { OVER_SOFT };
            let diagonal = piece.nodes.iter().map(|&node| system.stiffness[node]);
            let stiffness = over_soft * soft + OVER_STIFF * diagonal.fold(0.0, f64::max);
            // With nothing to work against, any penalty is exact.
            let stiffness = if stiffness > 0.0 { stiffness } else { 1.0 };
            piece
                .nodes
                .iter()
                .for_each(|&node| penalties[node] = Penalty { stiffness, size: sizes[node] });
        }
        self.objective.context.penalties = penalties;
        Ok(())
    }

    /// The force that holds each node along its fixed axes. It also brings the residual up to date.
    pub fn reactions(&mut self) -> Result<Vec<Vec3>, Error> {
        self.evaluate(None)?;
        Ok(self.space.assembly.reactions(&self.objective, &self.space.displacement))
    }
}
