//! Divides a time into parts within which everything that follows keys moves steadily.

use std::collections::BTreeSet;

use tautcloth_core::{ROUNDING, bounds};
use tautcloth_solver::{Observer, validate_step};

use crate::contact::{Motion, Motions};
use crate::{Animation, Crease, Integrator, Keys, Result, Simulation, StepReport, Vec3};

/// How far a point on a curved path may be from its chord, as a share of how far it moves along that.
const SAG: f64 = 5e-3;

/// The most parts into which a curve divides the time between two keys.
const MOST_PARTS: f64 = 1024.0;

/// A frame of an animation that is nearer than this share of a step to its end lies on that. Files round their times.
const SAME_FRAME: f64 = 1e-3;

/// The longest time in s for which the vertices of a skinned mesh go straight.
const LONGEST_CHORD: f64 = 1.0 / 24.0;

/// The keys and the keyed motions of a scene.
#[derive(Clone, Default)]
pub struct Timeline {
    keys: Vec<Keys>,
    /// Each list of motions, with the bounds of the points that it carries.
    paths: Vec<(Motions, [Vec3; 2])>,
    animations: Vec<Animation>,
}

impl Timeline {
    /// Adds some `keys`.
    pub fn add_keys(&mut self, keys: &Keys) {
        if self.keys.last() != Some(keys) {
            self.keys.push(keys.clone());
        }
    }

    /// Adds some `motions` that carry these `points`.
    pub fn add_path(&mut self, motions: &Motions, points: impl IntoIterator<Item = Vec3>) {
        motions.0.iter().for_each(|(_, keys)| self.add_keys(keys));
        self.paths.extend((!motions.0.is_empty()).then(|| (motions.clone(), bounds(points))));
    }

    /// The times that divide the `seconds` after a `start`, in order. A named `integrator` is only kept from stepping over a
    /// whole pulse, so it stops at the keys that are nearer than a step to another.
    fn stops(&self, integrator: Integrator, start: f64, seconds: f64) -> Vec<f64> {
        // The clock is a sum of steps, so it may miss a key that is meant to end a frame.
        let margin = ROUNDING.sqrt() * seconds + ROUNDING * start;
        let (within, is_auto) =
            (start + margin..start + seconds - margin, integrator == Integrator::Auto);
        let gap = if is_auto { f64::INFINITY } else { seconds - margin };
        let times = self.keys.iter().flat_map(|keys| keys.times_within(within.clone(), gap));
        let inner = start + SAME_FRAME * seconds..start + (1.0 - SAME_FRAME) * seconds;
        let frames = self
            .animations
            .iter()
            .filter(|_| is_auto)
            .flat_map(|it| it.times_within(inner.clone()));
        let times = times.chain(frames.copied());
        let mut keys = Vec::from_iter(
            BTreeSet::from_iter(times.map(f64::to_bits)).into_iter().map(f64::from_bits),
        );
        keys.dedup_by(|later, earlier| *later - *earlier < margin);

        let (mut stops, mut from) = (Vec::new(), start);
        for to in keys.into_iter().chain([start + seconds]) {
            let parts = if is_auto { self.parts_between(from, to) } else { 1 };
            stops.extend((1..=parts).map(|part| from + (to - from) * part as f64 / parts as f64));
            from = to;
        }
        stops.pop();
        stops
    }

    /// Into how many equal parts the time between two keys must be cut, for chords to stand for the paths.
    fn parts_between(&self, from: f64, to: f64) -> usize {
        let sag = |(motions, [low, high]): &(Motions, [Vec3; 2])| {
            let corners = (0..8).map(|bits| {
                Vec3::from_fn(|axis, _| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] })
            });
            let (mut sag, mut way) = (0.0_f64, 0.0_f64);
            for corner in corners {
                let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0]
                    .map(|third| motions.carry(corner, from + third * (to - from) / 3.0));
                let [b, c, d] = [b, c, d].map(|later| later - a);
                // While a motion pauses it has no way, beside which rounding would pass for a sharp curve.
                let rounding = ROUNDING * a.amax();
                sag = sag.max((b - d / 3.0).norm().max((c - d / 1.5).norm()) - rounding);
                way = way.max(b.norm() + (c - b).norm() + (d - c).norm());
            }
            // A motion that starts from rest is all curve, however short its way, so the size of what moves counts too.
            let bent = (sag / (SAG * way.max(SAG.sqrt() * (high - low).norm()))).sqrt();
            bent.max(motions.turning([from, to]) / (8.0 * SAG).sqrt())
        };
        let is_curved =
            self.animations.iter().any(|it| it.is_curved() && (0.0..it.duration()).contains(&from));
        let chords = if is_curved { (to - from) / LONGEST_CHORD - SAME_FRAME } else { 0.0 };
        self.paths.iter().map(sag).fold(chords.max(1.0), f64::max).min(MOST_PARTS).ceil() as usize
    }
}

impl Simulation {
    /// Lets `seconds` pass under an `integrator`, in the parts that its own keys and those of a `timeline` need. Before each part,
    /// `drive` is given the time at which that ends. After an error the simulation is as it was, if there were several parts.
    pub(crate) fn follow(
        &mut self,
        timeline: &Timeline,
        integrator: Integrator,
        seconds: f64,
        observer: Observer,
        mut drive: impl FnMut(&mut Self, f64) -> Result<()>,
    ) -> Result<StepReport> {
        validate_step(seconds)?;
        let (start, mut whole) = (self.time(), StepReport::default());
        let stops = self.with_own_keys(timeline.clone()).stops(integrator, start, seconds);
        let before = (!stops.is_empty()).then(|| self.checkpoint());
        // BDF2 would carry the slope of one part across the key into the next.
        let is_restarted = integrator == Integrator::Bdf2 && !stops.is_empty();
        let integrator = if is_restarted { Integrator::TrBdf2 } else { integrator };
        let ends = stops.iter().copied().map(Some).chain([None]);
        let outcome = ends.into_iter().try_for_each(|end| {
            let length = end.map_or(seconds - (self.time() - start), |end| end - self.time());
            drive(self, self.time() + length)?;
            self.step_by(integrator, length, observer).map(|report| whole.append(report))
        });
        if let (Err(_), Some(before)) = (&outcome, before) {
            self.restore(&before)?;
        }
        outcome.map(|()| whole)
    }

    fn with_own_keys(&self, mut timeline: Timeline) -> Timeline {
        self.terms
            .elements::<Crease, _>()
            .filter_map(Crease::keys)
            .for_each(|keys| timeline.add_keys(keys));
        timeline
            .animations
            .extend(self.roster.scripts.iter().filter_map(|script| script.animation()).cloned());
        for (motions, morphs, rest) in self.roster.scripts.iter().map(|script| script.keyed()) {
            timeline.add_path(motions, rest.iter().copied());
            for (goals, keys) in morphs {
                let ways = goals.iter().zip(rest).map(|(goal, rest)| goal - rest);
                let longest = ways
                    .max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))
                    .unwrap_or_default();
                timeline.add_path(
                    &Motions(vec![(Motion::Slide(longest), keys.clone())]),
                    rest.iter().copied(),
                );
            }
        }
        timeline
    }
}
