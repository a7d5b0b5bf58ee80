//! Judges one claimed derivative against central differences on a ladder of step sizes.
//!
//! No single step suits every energy, so each rung is a quarter of the last. A claim is confirmed
//! by any rung that agrees with it. It is refuted only when none does, and the most trustworthy
//! rung is further from it than that rung's own error can explain.

/// Agreement, relative to the largest derivative of the same order in the element.
const TOLERANCE: f64 = 1e-6;

/// How many times its estimated error a difference must be off by to refute a claim.
const MARGIN: f64 = 10.0;

/// Each step over the next.
pub(super) const RATIO: f64 = 4.0;

/// A function at `-step`, `0` and `step`.
pub(super) struct Sample {
    pub values: [f64; 3],
    pub step: f64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Confirmed,
    Undecided,
    Refuted { expected: f64 },
}

/// The mean of the two one-sided slopes, and half their difference.
#[derive(Clone, Copy)]
struct Slopes {
    central: f64,
    bend: f64,
}

#[derive(Clone, Copy)]
struct Estimate {
    slope: f64,
    error: f64,
    step: f64,
    /// A step that changes nothing may be too long or too short to see the function.
    flat: bool,
}

pub(super) struct Ladder {
    claim: f64,
    confirmed: bool,
    last_rung: Option<Slopes>,
    last_extrapolation: Option<f64>,
    estimates: Vec<Estimate>,
}

impl Ladder {
    pub fn new(claim: f64) -> Self {
        Self {
            claim,
            confirmed: false,
            last_rung: None,
            last_extrapolation: None,
            estimates: Vec::new(),
        }
    }

    pub fn is_confirmed(&self) -> bool {
        self.confirmed
    }

    /// Takes the next rung. `scale` is the size of the element's derivatives of this order, and
    /// `reach` that of its coordinates, whose rounding the function passes on.
    pub fn descend(&mut self, sample: Sample, scale: f64, reach: f64) {
        let Sample { values: [before, centre, after], step } = sample;
        let rung = Slopes {
            central: (after - before) / (2.0 * step),
            bend: ((after - centre) - (centre - before)) / (2.0 * step),
        };
        if !rung.bend.is_finite() {
            (self.last_rung, self.last_extrapolation) = (None, None);
            return;
        }
        let Some(coarse) = self.last_rung.replace(rung) else { return };

        // Richardson: on a smooth function `central` errs as step², and `bend` vanishes as step.
        // What is left of the bend is a kink, where any slope between the two sides is right.
        let slope = rung.central + (rung.central - coarse.central) / (RATIO * RATIO - 1.0);
        let kink = (rung.bend + (rung.bend - coarse.bend) / (RATIO - 1.0)).abs();
        self.confirmed |= (slope - self.claim).abs() <= TOLERANCE * scale;
        let Some(previous) = self.last_extrapolation.replace(slope) else { return };

        let rounding = f64::EPSILON * (centre.abs() + scale * reach) / step;
        let error = (slope - previous).abs() + kink + rounding;
        let flat = before == centre && centre == after;
        if !self.confirmed {
            self.estimates.push(Estimate { slope, error, step, flat });
        }
    }

    /// Whether no step changed the function at all.
    pub fn is_flat(&self) -> bool {
        self.estimates.iter().all(|estimate| estimate.flat)
    }

    /// The rung with the least error. Cancellation inside a formula makes noise that no bound
    /// foresees and that one rung can miss by chance, so each is also charged with the scatter of
    /// the function that any finer rung shows.
    fn best(&self) -> Option<Estimate> {
        let mut scatter = 0.0_f64;
        let charged = self.estimates.iter().rev().map(|&estimate| {
            scatter = scatter.max(estimate.error * estimate.step);
            Estimate { error: scatter / estimate.step, ..estimate }
        });
        charged.min_by(|a, b| a.flat.cmp(&b.flat).then(a.error.total_cmp(&b.error)))
    }

    pub fn verdict(&self, scale: f64) -> Verdict {
        match self.best() {
            _ if self.confirmed => Verdict::Confirmed,
            Some(Estimate { slope, error, .. })
                if (slope - self.claim).abs() > TOLERANCE * scale + MARGIN * error =>
            {
                Verdict::Refuted { expected: slope }
            }
            _ => Verdict::Undecided,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(function: impl Fn(f64) -> f64, claim: f64) -> Verdict {
        let mut ladder = Ladder::new(claim);
        for step in (3..20).map(|rung| RATIO.powi(-rung)) {
            ladder.descend(Sample { values: [-step, 0.0, step].map(&function), step }, 1.0, 1.0);
        }
        ladder.verdict(1.0)
    }

    #[test]
    fn a_feature_far_narrower_than_the_first_step_is_resolved() {
        let ripple = |x: f64| 1e-6 * (1e6 * x).sin();
        assert_eq!(judge(ripple, 1.0), Verdict::Confirmed);
        assert!(matches!(judge(ripple, 1.1), Verdict::Refuted { .. }));
    }

    #[test]
    fn either_side_of_a_kink_is_no_mistake() {
        assert_eq!(judge(|x| x.max(0.0), 0.0), Verdict::Undecided);
        assert_eq!(judge(|x| x.max(0.0), 1.0), Verdict::Undecided);
    }

    #[test]
    fn a_change_hidden_by_rounding_is_no_mistake() {
        assert_eq!(judge(|x| 1e18 + x, 1.0), Verdict::Undecided);
    }
}
