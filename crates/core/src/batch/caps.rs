//! The capped parts of a chunk's laws, each linearised at a stress that it carries.
//!
//! A capped law is stiff on one side of its kink and soft on the other, so its tangent at the actual strain says little
//! about the solution. The stress that the last linear model predicted says much more.

use nalgebra::SVector;

use crate::{Law, Linear, Misfit};

#[derive(Clone)]
pub(super) struct Cap<const M: usize> {
    /// What stands in for the capped part during an iteration.
    pub line: Option<Linear<M>>,
    pub carried: SVector<f64, M>,
    predicted: SVector<f64, M>,
    /// The stiffness that inertia gives the element's lightest corner, in N/m.
    inertia: f64,
}

impl<const M: usize> Cap<M> {
    pub fn carrying(stress: SVector<f64, M>) -> Self {
        Self { line: None, carried: stress, predicted: stress, inertia: 0.0 }
    }

    /// With no `slack`, the `law` stands for itself.
    #[inline(always)]
    pub fn linearise(
        &mut self,
        law: impl Law<M>,
        strain: SVector<f64, M>,
        slack: Option<f64>,
        inertia: f64,
    ) {
        self.inertia = inertia;
        self.line =
            slack.and_then(|slack| law.linearise_cap(&strain, &self.carried, slack, inertia));
    }

    /// Predicts the stress after a `change` of strain, and returns how far that is from the `law`.
    #[inline(always)]
    pub fn predict(&mut self, law: impl Law<M>, change: SVector<f64, M>) -> Misfit {
        let Some(line) = &self.line else { return Misfit::default() };
        self.predicted = line.stress + line.stiffness * change;
        law.cap_misfit(&(line.origin + change), &self.predicted, self.inertia)
    }

    pub fn carry(&mut self, fraction: f64) {
        self.carried += fraction * (self.predicted - self.carried);
    }
}
