//! Anderson's acceleration of a fixed-point iteration (Walker and Ni, 2011). On a linear map it is
//! GMRES, so it converges where the plain iteration spirals outward.

use tautcloth_core::DofVector;

/// A change of the residual with less than this share of itself new adds only noise.
const INDEPENDENT: f64 = 1e-8;

#[derive(Default)]
pub(super) struct Anderson {
    /// The last residual and image.
    last: Option<[DofVector; 2]>,
    /// Orthonormal changes of the residual, each with the change of the image that goes with it.
    changes: Vec<[DofVector; 2]>,
}

impl Anderson {
    /// The next point to try, after one that the map took to `image`, a move of `residual`: the
    /// mix of the images so far whose residual is least.
    pub fn next(&mut self, residual: DofVector, image: DofVector) -> DofVector {
        let mut now = [residual, image];
        if let Some(mut change) = self.last.replace(now.clone()) {
            change.iter_mut().zip(&now).for_each(|(old, new)| old.axpby(-1.0, 1.0, new));
            let whole = change[0].dot(&change[0]).sqrt();
            self.remove_known(&mut change);
            let new = change[0].dot(&change[0]).sqrt();
            if new > INDEPENDENT * whole {
                change
                    .iter_mut()
                    .flat_map(|part| part.iter_mut())
                    .for_each(|vector| *vector /= new);
                self.changes.push(change);
            }
        }
        self.remove_known(&mut now);
        let [_, image] = now;
        image
    }

    fn remove_known(&self, pair: &mut [DofVector; 2]) {
        for known in &self.changes {
            let share = known[0].dot(&pair[0]);
            pair.iter_mut().zip(known).for_each(|(own, known)| own.axpby(1.0, -share, known));
        }
    }
}
