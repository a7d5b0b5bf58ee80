//! Cuts a polygon into triangles by clipping its best-shaped ear, again and again.
//!
//! A fan folds over on a concave polygon, and plain ear clipping leaves slivers at corners that
//! lie in a straight line; every corner here is a node, so none may be dropped.

use crate::Vec3;

/// Relative sizes that count as zero when a corner is compared with the sides of an ear.
const ON_THE_LINE: f64 = 1e-12;

/// The `face.len() - 2` triangles of `face`, wound as it is.
pub(crate) fn triangulate(face: &[usize], positions: &[Vec3]) -> Vec<[usize; 3]> {
    if let &[a, b, c] = face {
        return vec![[a, b, c]];
    }
    let mut polygon = Polygon::new(face, positions);
    if let &[a, b, c, d] = face {
        // The first diagonal stays unless it is clearly worse, so that a grid is cut one way.
        let worst = |corners: [usize; 2]| polygon.ear(corners[0]).min(polygon.ear(corners[1]));
        let first = worst([1, 3]) >= 0.5 * worst([0, 2]).max(0.0);
        return if first { vec![[a, b, c], [a, c, d]] } else { vec![[a, b, d], [b, c, d]] };
    }

    let mut ears: Vec<f64> = (0..face.len()).map(|corner| polygon.ear(corner)).collect();
    let mut triangles = Vec::with_capacity(face.len() - 2);
    for _ in 2..face.len() {
        let best = (0..ears.len()).max_by(|&a, &b| ears[a].total_cmp(&ears[b])).unwrap_or(0);
        triangles.push(polygon.around(best));
        polygon.ring.remove(best);
        ears.remove(best);
        for neighbour in [best + ears.len() - 1, best].map(|corner| corner % ears.len()) {
            ears[neighbour] = polygon.ear(neighbour);
        }
    }
    triangles
}

/// Whether a `face` has more area than rounding gives one that has collapsed.
pub(crate) fn has_area(face: &[usize], positions: &[Vec3]) -> bool {
    let is_open = |triangle: [usize; 3]| {
        let [a, b, c] = triangle.map(|vertex| positions[vertex]);
        0.5 * (b - a).cross(&(c - a)).norm()
            > ON_THE_LINE * (b - a).norm_squared().max((c - b).norm_squared())
    };
    face.len() >= 3 && triangulate(face, positions).into_iter().any(is_open)
}

pub(crate) fn is_concave(face: &[usize], positions: &[Vec3]) -> bool {
    let polygon = Polygon::new(face, positions);
    (0..face.len()).any(|corner| {
        let [a, b, c] = polygon.around(corner).map(|vertex| positions[vertex]);
        (b - a).cross(&(c - b)).dot(&polygon.normal)
            < -ON_THE_LINE * (b - a).norm() * (c - b).norm()
    })
}

struct Polygon<'a> {
    ring: Vec<usize>,
    positions: &'a [Vec3],
    /// The unit normal, or zero if the polygon has no area.
    normal: Vec3,
}

impl<'a> Polygon<'a> {
    fn new(face: &[usize], positions: &'a [Vec3]) -> Self {
        let from_first = |vertex: usize| positions[vertex] - positions[face[0]];
        let area: Vec3 = face.windows(2).map(|e| from_first(e[0]).cross(&from_first(e[1]))).sum();
        Self { ring: face.to_vec(), positions, normal: area.try_normalize(0.0).unwrap_or_default() }
    }

    fn around(&self, corner: usize) -> [usize; 3] {
        let count = self.ring.len();
        [count - 1, 0, 1].map(|offset| self.ring[(corner + offset) % count])
    }

    /// The shape of the triangle at `corner`, as area over squared sides; negative if cutting it
    /// off would leave the polygon or touch another corner.
    fn ear(&self, corner: usize) -> f64 {
        let ear = self.around(corner).map(|vertex| self.positions[vertex]);
        let sides = [0, 1, 2].map(|k| ear[(k + 1) % 3] - ear[k]);
        let squares: f64 = sides.iter().map(Vec3::norm_squared).sum();
        let shape = sides[0].cross(&sides[1]).dot(&self.normal) / squares;
        let covers = |point: Vec3| {
            let inward = |k: usize| sides[k].cross(&(point - ear[k])).dot(&self.normal);
            !ear.contains(&point) && (0..3).all(|k| inward(k) >= -ON_THE_LINE * squares)
        };
        let sound = shape > 0.0 && !self.ring.iter().any(|&vertex| covers(self.positions[vertex]));
        if sound { shape } else { -1.0 }
    }
}
