//! Continuous collision detection, by conservative advancement (Li, Kaufman and Jiang 2021), for corners that move straight.
//!
//! It advances only over stretches for which it has a proof. There are two kinds. A fixed plane lies
//! between the features: any plane will do, so a poor nearest point costs time and never safety. Or their
//! own moving plane keeps them apart, which covers features that turn as they slide.

use std::array::from_fn;

use tautcloth_core::{ROUNDING, Vec3};

use super::{Corners, Kind, Nearest};

/// After this many advances, the fraction reached so far is the answer.
const MOST_ADVANCES: usize = 64;

/// The fraction of a move over which two features are known to stay more than `clearance` (m) apart. Short
/// of 1, they are then within `slack` of that, unless the advances ran out.
pub fn time_of_impact(kind: Kind, [from, to]: [&Corners; 2], clearance: f64, slack: f64) -> f64 {
    let arms: Corners = from_fn(|corner| from[corner] - from[0]);
    let moves: Corners = from_fn(|corner| to[corner] - to[0] - arms[corner]);
    let at = |fraction: f64| from_fn(|corner| arms[corner] + fraction * moves[corner]);
    let rounding = ROUNDING * arms.iter().chain(&moves).map(Vec3::amax).fold(0.0, f64::max);
    let clearance = clearance + rounding;

    let (mut fraction, mut longest) = (0.0, 1.0_f64);
    for _ in 0..MOST_ADVANCES {
        let now: Corners = at(fraction);
        let nearest = Nearest::of(kind, &now);
        let room = nearest.distance - clearance;
        if room.is_nan() || room <= slack + rounding {
            break;
        }
        let left = 1.0 - fraction;
        let mut step = match kind {
            Kind::PointPlane => 0.0,
            _ => time_to_cross(kind, nearest.normal, [&now, &moves], clearance),
        };
        let closing = -nearest.opening(&moves);
        let bold = longest.min(left).min((room - 0.5 * slack) / closing.max(0.0));
        if bold > step && nearest.slides().len() == 2 {
            let clear = least_height(kind, [&now, &at(fraction + bold)]) > clearance;
            (step, longest) = if clear { (bold, 2.0 * bold) } else { (step, 0.5 * bold) };
        }
        if step >= left {
            return 1.0;
        }
        fraction += step;
    }
    fraction
}

/// How far the first feature is beyond the second along `normal`. Their distance is no less.
#[inline(always)]
fn separation(kind: Kind, normal: Vec3, x: &Corners) -> f64 {
    let height = |corner: usize| normal.dot(&(x[0] - x[corner]));
    let (second, third, fourth) = (height(1), height(2), height(3));
    match kind {
        Kind::Edges => third.min(fourth) - second.max(0.0),
        _ => second.min(third).min(fourth),
    }
}

/// The least [`separation`] in a straight move between two `ends`.
#[inline(always)]
pub(crate) fn least_separation(kind: Kind, normal: Vec3, [from, to]: &[Corners; 2]) -> f64 {
    separation(kind, normal, from).min(separation(kind, normal, to))
}

/// How long the [`separation`] stays above `clearance`, as the corners make their `moves` in unit time.
fn time_to_cross(kind: Kind, normal: Vec3, [x, moves]: [&Corners; 2], clearance: f64) -> f64 {
    let ([first, second], mut time) = (kind.sides(), f64::INFINITY);
    for (a, b) in first.flat_map(|a| second.clone().map(move |b| (a, b))) {
        let room = normal.dot(&(x[a] - x[b])) - clearance;
        let closing = normal.dot(&(moves[b] - moves[a]));
        if room <= 0.0 {
            return 0.0;
        } else if closing > 0.0 {
            time = time.min(room / closing);
        }
    }
    time
}

/// A lower bound, if it is positive, on the distance of a point from the plane of a triangle throughout a
/// move, or on that between the lines of two edges.
///
/// That distance is `n · arm / |n|`, a cubic in time over the length of a quadratic. Each lies within the
/// hull of its Bernstein coefficients.
pub(crate) fn least_height(kind: Kind, ends: [&Corners; 2]) -> f64 {
    let [[a0, b0, arm0], [a1, b1, arm1]] = ends.map(|x| match kind {
        Kind::Edges => [x[1] - x[0], x[3] - x[2], x[0] - x[2]],
        _ => [x[2] - x[1], x[3] - x[1], x[0] - x[1]],
    });
    let n = [a0.cross(&b0), 0.5 * (a0.cross(&b1) + a1.cross(&b0)), a1.cross(&b1)];
    let cubic = [
        n[0].dot(&arm0),
        (n[0].dot(&arm1) + 2.0 * n[1].dot(&arm0)) / 3.0,
        (n[2].dot(&arm0) + 2.0 * n[1].dot(&arm1)) / 3.0,
        n[2].dot(&arm1),
    ];
    let side = if kind == Kind::PointPlane { 1.0 } else { cubic[0].signum() };
    let least = cubic.map(|volume| side * volume).into_iter().fold(f64::INFINITY, f64::min);
    let larger = |a: Vec3, b: Vec3| a.amax().max(b.amax());
    let rounding = ROUNDING * larger(a0, a1) * larger(b0, b1) * larger(arm0, arm1);
    (least - rounding) / n.iter().map(Vec3::norm_squared).fold(0.0, f64::max).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_stops_short_of_a_triangle_and_passes_beside_it() {
        for (x, expected) in [(0.2, 0.225), (2.0, 1.0)] {
            let [from, to] =
                [1.0, -3.0].map(|z| [Vec3::new(x, 0.2, z), Vec3::zeros(), Vec3::x(), Vec3::y()]);
            let time = time_of_impact(Kind::PointFace, [&from, &to], 0.1, 1e-3);
            assert!((expected - 1e-3..=expected).contains(&time), "{time}");
        }
    }
}
