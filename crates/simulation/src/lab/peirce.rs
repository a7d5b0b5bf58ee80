//! The cantilever test of Peirce (1930), in which a strip is slid over an edge until its tip has dropped to a slope.

use std::f64::consts::FRAC_PI_4;

use super::{hang, weight};
use crate::{BadValue, Cloth, Fabric, Result};

const NAME: &str = "Peirce's test";

/// The width of the strip in m, and the slope of the line from the edge to its tip.
const WIDTH: f64 = 0.025;
const SLOPE: f64 = 41.5_f64.to_radians();

/// The nodes along the overhang and across it.
const NODES: [usize; 2] = [33, 7];

/// The bending lengths that the test can find, in m.
const LENGTHS: std::ops::RangeInclusive<f64> = 1e-3..=1.0;

/// The overhang, or a stiffness, is corrected until that changes it by less than this share.
const SETTLED: f64 = 1e-3;
const MOST_TRIALS: usize = 20;

/// The result of Peirce's cantilever test on strips 25 mm wide.
///
/// A bending length is half the overhang at which the line to the tip slopes by 41.5°, as in ASTM D1388 and ISO 9073-7.
/// It is within 1% of `(bending / weight)^⅓`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Peirce {
    /// Of strips cut along the warp, along the weft and on the bias, in m.
    pub bending_lengths: [f64; 3],
}

impl Peirce {
    /// Simulates the test on a `fabric`. A direction whose bending length is under 1 mm or over 1 m is given the value of
    /// beam theory.
    pub fn test(fabric: &Fabric) -> Result<Self> {
        let (weight, mut bending_lengths) = (weight(fabric, NAME)?, fabric.bending_by_direction());
        for (length, cut) in bending_lengths.iter_mut().zip([0.0, 2.0 * FRAC_PI_4, FRAC_PI_4]) {
            *length = (*length / weight).cbrt();
            if LENGTHS.contains(length) {
                *length = slide(fabric, cut, *length)?;
            }
        }
        Ok(Self { bending_lengths })
    }

    /// The `fabric` with the bending that gives these bending lengths in m, from 1 mm to 1 m, along the `warp` and the
    /// `weft`, and on the `bias` if that was measured.
    pub fn fit(fabric: Fabric, warp: f64, weft: f64, bias: Option<f64>) -> Result<Fabric> {
        let (weight, wanted) = (weight(&fabric, NAME)?, [warp, weft, bias.unwrap_or(warp)]);
        for length in wanted {
            BadValue::require(
                LENGTHS.contains(&length),
                "the bending length (m)",
                length,
                "from 0.001 to 1",
            )
            .map_err(|problem| problem.of(NAME))?;
        }
        let with_bending = |[along, across, askew]: [f64; 3]| match bias {
            None if warp == weft => fabric.with_bending(along, along, along),
            None => fabric.with_bending(along, across, Fabric::usual_bias(along, across)),
            Some(_) => fabric.with_bending(along, across, askew),
        };
        let mut fitted = with_bending(wanted.map(|length| weight * length.powi(3)));
        for _ in 0..MOST_TRIALS {
            let (found, bending) =
                (Self::test(&fitted)?.bending_lengths, fitted.bending_by_direction());
            let better =
                with_bending([0, 1, 2].map(|at| bending[at] * (wanted[at] / found[at]).powi(3)));
            let mut changes = better.bending_by_direction().into_iter().zip(bending);
            fitted = better;
            if changes.all(|(after, before)| (after / before - 1.0).abs() < SETTLED) {
                break;
            }
        }
        Ok(fitted)
    }
}

/// The bending length of a strip that is `cut` at an angle to the warp, from a first guess of that `length`.
fn slide(fabric: &Fabric, cut: f64, mut length: f64) -> Result<f64> {
    for _ in 0..MOST_TRIALS {
        let correction = per_overhang(droop(fabric, cut, 2.0 * length)?) / per_overhang(SLOPE);
        length *= correction;
        if (correction - 1.0).abs() < SETTLED {
            break;
        }
    }
    Ok(length)
}

/// Peirce's formula for the bending length over the overhang, at any `slope`.
fn per_overhang(slope: f64) -> f64 {
    ((0.5 * slope).cos() / (8.0 * slope.tan())).cbrt()
}

/// The slope of the line from the edge to the middle of the tip.
fn droop(fabric: &Fabric, cut: f64, overhang: f64) -> Result<f64> {
    let [columns, rows] = NODES;
    let strip =
        Cloth::grid(NODES, [overhang, WIDTH]).fabric(*fabric).warp_along([cut.cos(), cut.sin()]);
    let (mut sim, _) = hang(strip.named("strip").clamped((0..rows).map(|row| row * columns)))?;
    sim.find_equilibrium()?;
    let tip = sim.nodes().positions()[(rows / 2 + 1) * columns - 1];
    Ok((-tip.z).atan2(tip.x))
}
