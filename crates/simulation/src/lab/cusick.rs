//! The drape test of Cusick (1968), in which a disc of fabric falls into folds around a smaller one that holds it.

use super::disc::disc;
use super::{hang, weight};
use crate::{BadValue, Cloth, Fabric, Film, Mesh, Result, Vec3};

const NAME: &str = "Cusick's test";

/// The radii of the specimen and of its support, in m and in rings of the mesh.
const RADII: [f64; 2] = [0.15, 0.09];
const RINGS: [usize; 2] = [20, 12];

/// A fold is a peak of the rim's radius that stands out by this much, in m.
const PROMINENCE: f64 = 3e-3;

/// The pixels along a side of the grid on which the shadow is counted.
const PIXELS: usize = 512;

/// The drape coefficients that can be fitted, and how nearly.
const COEFFICIENTS: std::ops::RangeInclusive<f64> = 0.1..=0.98;
const NEAR_ENOUGH: f64 = 0.005;
const MOST_TRIALS: usize = 10;

/// The result of Cusick's drape test on a disc 0.30 m across, which is held between two of 0.18 m.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cusick {
    /// The area of the shadow of the hanging ring, over the area of that ring. It is 0 for a fabric that hangs straight
    /// down, and 1 for one that stays flat.
    pub drape_coefficient: f64,
    /// The peaks of the rim's distance from the axis that stand out by 3 mm.
    pub folds: usize,
    /// The specimen as it hangs, in m.
    pub shape: Mesh,
    /// The same as one frame, for [`Film::save_png`].
    pub picture: Film,
}

impl Cusick {
    /// Simulates the test on a `fabric`, with an irregular mesh of 1,300 nodes.
    pub fn test(fabric: &Fabric) -> Result<Self> {
        weight(fabric, NAME)?;
        let (flat, rings) = disc(RADII[0], RINGS[0])?;
        let specimen = Cloth::from_mesh(flat).fabric(*fabric).named("specimen");
        let (mut sim, cloth) = hang(specimen.fixed(0..rings[RINGS[1]].end))?;
        sim.find_equilibrium()?;

        // A picture marks each fixed node.
        cloth.nodes().try_for_each(|node| sim.nodes_mut().release(node))?;
        let (shape, mut picture) = (cloth.mesh(&sim)?, Film::new());
        picture.record(&sim)?;
        let rim = Vec::from_iter(
            shape.positions()[rings[RINGS[0]].clone()].iter().map(|at| at.xy().norm()),
        );
        let [whole, support] =
            [shadow(&disc(RADII[0], RINGS[0])?.0), shadow(&disc(RADII[1], RINGS[1])?.0)];
        let drape_coefficient = (shadow(&shape) - support) / (whole - support);
        Ok(Self { drape_coefficient, folds: peaks(&rim), shape, picture })
    }

    /// The `fabric` with its bending scaled to give a `drape_coefficient` from 0.1 to 0.98, and the test of that.
    ///
    /// The coefficient jumps a little wherever the number of folds changes, so this is the nearest of up to ten trials.
    pub fn fit(fabric: Fabric, drape_coefficient: f64) -> Result<(Fabric, Self)> {
        let weight = weight(&fabric, NAME)?;
        let is_sound = COEFFICIENTS.contains(&drape_coefficient);
        BadValue::require(
            is_sound,
            "the drape coefficient",
            drape_coefficient,
            "a fraction from 0.1 to 0.98",
        )
        .map_err(|problem| problem.of(NAME))?;
        let trial = |log_bending: f64| {
            let mut fabric = fabric;
            fabric.bending = log_bending.exp();
            Self::test(&fabric).map(|test| (fabric, test))
        };
        let miss = |(_, test): &(Fabric, Self)| test.drape_coefficient - drape_coefficient;
        // The odds `c / (1 - c)` grow about in proportion to the bending, and are even at a bending length of 16 mm.
        let log_odds =
            |coefficient: f64| (coefficient.clamp(0.01, 0.995).recip() - 1.0).recip().ln();
        let mut guess = (weight * 0.016_f64.powi(3)).ln() + log_odds(drape_coefficient);
        let (mut best, mut bracket) = (trial(guess)?, [f64::NEG_INFINITY, f64::INFINITY]);
        let mut found = best.1.drape_coefficient;
        for _ in 1..MOST_TRIALS {
            if miss(&best).abs() <= NEAR_ENOUGH {
                break;
            }
            bracket[usize::from(found > drape_coefficient)] = guess;
            guess += log_odds(drape_coefficient) - log_odds(found);
            if !(bracket[0] < guess && guess < bracket[1]) {
                guess = 0.5 * (bracket[0] + bracket[1]);
            }
            let next = trial(guess)?;
            found = next.1.drape_coefficient;
            best = if miss(&next).abs() < miss(&best).abs() { next } else { best };
        }
        Ok(best)
    }
}

/// The area in m² that a `mesh` covers when it is seen from above.
fn shadow(mesh: &Mesh) -> f64 {
    let (pixel, mut covered) = (2.2 * RADII[0] / PIXELS as f64, vec![false; PIXELS * PIXELS]);
    for corners in mesh.triangles() {
        let [a, b, c] =
            corners.map(|at| (mesh.positions()[at].xy() / pixel).add_scalar(0.5 * PIXELS as f64));
        let (low, high) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c));
        let span = |axis: usize| low[axis].ceil() as usize..PIXELS.min(high[axis] as usize + 1);
        for (x, y) in span(1).flat_map(|y| span(0).map(move |x| (x, y))) {
            let at = Vec3::new(x as f64, y as f64, 0.0).xy();
            let sides = [[a, b], [b, c], [c, a]].map(|[from, to]| (to - from).perp(&(at - from)));
            covered[y * PIXELS + x] |=
                sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
        }
    }
    covered.into_iter().filter(|&covered| covered).count() as f64 * pixel * pixel
}

/// How many of the values round a `ring` rise above the dips on both sides by the prominence.
fn peaks(ring: &[f64]) -> usize {
    let lowest = (0..ring.len()).min_by(|&a, &b| ring[a].total_cmp(&ring[b])).unwrap_or(0);
    let (mut count, mut extreme, mut sense) = (0, ring[lowest], 1.0);
    // Looking for a rise, `extreme` is the last dip, and looking for a fall, the last peak.
    for &value in ring[lowest..].iter().chain(&ring[..=lowest]) {
        if sense * (value - extreme) >= PROMINENCE {
            (count, extreme, sense) = (count + usize::from(sense < 0.0), value, -sense);
        } else if sense * (value - extreme) < 0.0 {
            extreme = value;
        }
    }
    count
}
