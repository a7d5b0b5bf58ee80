//! The edges of panels, measured by their length.

use std::f64::consts::PI;

use nalgebra::Rotation2;

use super::Vec2;

/// The chords that stand for a curve. Their length is within 1e-4 of that of a whole circle.
const CHORDS: usize = 128;

/// A path, as points with the length up to each, in m.
#[derive(Clone, Debug)]
pub(super) struct Curve(Vec<(f64, Vec2)>);

impl Curve {
    /// The Bézier curve of some control `points`, the ends included. Two make a straight line.
    pub fn bezier(points: &[Vec2]) -> Self {
        Self::sampled(if points.len() == 2 { 1 } else { CHORDS }, |share| {
            let mut points = points.to_vec();
            for left in (1..points.len()).rev() {
                (0..left).for_each(|at| points[at] = points[at].lerp(&points[at + 1], share));
            }
            points[0]
        })
    }

    /// An arc between two `ends`, as in SVG: a `radius` that is too short to span them gives a half circle.
    pub fn arc([from, to]: [Vec2; 2], radius: f64, is_large: bool, is_anticlockwise: bool) -> Self {
        let (chord, sense) = (to - from, if is_anticlockwise { 1.0 } else { -1.0 });
        let small = (0.5 * chord.norm() / radius).min(1.0).asin();
        let half = sense * if is_large { PI - small } else { small };
        // The chord to a point of the arc is turned from the whole one by half of the angle that is left.
        Self::sampled(CHORDS, |share| {
            let length = if small > 0.0 { (share * half).sin() / half.sin() } else { share };
            from + Rotation2::new((share - 1.0) * half) * (length * chord)
        })
    }

    fn sampled(chords: usize, point: impl Fn(f64) -> Vec2) -> Self {
        let mut path = vec![(0.0, point(0.0))];
        for next in (1..=chords).map(|at| point(at as f64 / chords as f64)) {
            let (length, last) = path[path.len() - 1];
            path.push((length + (next - last).norm(), next));
        }
        Self(path)
    }

    pub fn length(&self) -> f64 {
        self.0[self.0.len() - 1].0
    }

    /// The point at a `share` of its length.
    pub fn at(&self, share: f64) -> Vec2 {
        let length = share * self.length();
        let next = self.0.partition_point(|it| it.0 < length).clamp(1, self.0.len() - 1);
        let [(before, from), (after, to)] = [self.0[next - 1], self.0[next]];
        from.lerp(&to, if after > before { (length - before) / (after - before) } else { 0.0 })
    }
}
