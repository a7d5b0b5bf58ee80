//! A coarse stand-in for a still obstacle that is far finer than the cloth on it.
//!
//! The proxy has some of the obstacle's vertices, and a radius within which the whole true surface lies. So what keeps clear of the
//! proxy keeps clear of the obstacle.

mod cover;
mod decimate;

use std::sync::Arc;

use crate::scene::{Cell, Mount, Object, Shape};

/// How far a proxy is to be from its obstacle, as a share of the thickness of the thinnest cloth.
const TOLERANCE: f64 = 0.3;

/// The fewest triangles that are worth a proxy.
const FEWEST_TRIANGLES: usize = 2000;

/// The proxy of an `obstacle` for sheets of this least `thickness` and `spacing` in m, if that has half the triangles or fewer.
pub(crate) fn proxy_of(obstacle: &Object, thickness: f64, spacing: f64) -> Option<Arc<Shape>> {
    let shape = &obstacle.shape;
    let is_fine = shape.cells.len() >= FEWEST_TRIANGLES && shape.spacing < spacing;
    (obstacle.mount == Mount::Still && is_fine && shape.radius == 0.0).then_some(())?;
    let mut known = shape.proxy.lock().ok()?;
    known.take_if(|(made_for, _)| *made_for != thickness);
    known.get_or_insert_with(|| (thickness, coarsen(shape, TOLERANCE * thickness))).1.clone()
}

/// Decimation only estimates its error, so a result that proves twice as far off is tried again with more care.
fn coarsen(shape: &Shape, tolerance: f64) -> Option<Arc<Shape>> {
    let (faces, others): (Vec<&Cell>, Vec<_>) =
        shape.cells.iter().partition(|cell| cell.count == 3);
    let faces = Vec::from_iter(faces.iter().map(|cell| cell.corners));
    for care in [1.0, 0.5] {
        let coarse = decimate::decimate(&shape.rest, &faces, care * tolerance);
        (2 * coarse.len() <= faces.len()).then_some(())?;
        let cells = coarse.into_iter().chain(others.iter().map(|cell| cell.corners));
        let proxy = Shape::new(shape.rest.clone(), cells.map(|it| it.map(|at| at as usize)), 0.0);
        let radius = cover::radius(&proxy, &faces, tolerance);
        if radius <= 2.0 * tolerance {
            return Some(Shape { radius, outward: shape.outward, ..proxy }.into());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use tautcloth_core::Vec3;

    use super::*;
    use crate::geometry::{Kind, Nearest};

    #[test]
    fn every_point_of_a_bumpy_surface_lies_within_its_proxy() {
        let height =
            |x: f64, y: f64| 0.02 * (9.0 * x).sin() * (7.0 * y).cos() + 0.1 * (x - 0.2).abs();
        let place = |at: usize| [at % 81, at / 81].map(|index| index as f64 / 200.0);
        let rest =
            Vec::from_iter((0..81 * 81).map(place).map(|[x, y]| Vec3::new(x, y, height(x, y))));
        let cells = (0..80 * 81).filter(|at| at % 81 < 80);
        let cells = cells.flat_map(|at| [[at, at + 1, at + 82], [at, at + 82, at + 81]]);
        let shape = Shape::new(rest, cells, 0.0);
        let proxy = coarsen(&shape, 3e-4).unwrap();
        assert!(proxy.cells.len() < shape.cells.len() / 4, "{}", proxy.cells.len());
        for cell in shape.cells.iter().step_by(7) {
            let [a, b, c] = cell.corners.map(|at| shape.rest[at as usize]);
            for point in [a, a.lerp(&c, 0.4), (a + b + c) / 3.0] {
                let is_near = |corners: [u32; 3]| {
                    let [p, q, r] = corners.map(|at| shape.rest[at as usize]);
                    Nearest::of(Kind::PointFace, &[point, p, q, r]).distance <= proxy.radius
                };
                assert!(proxy.cells.iter().any(|cell| is_near(cell.corners)));
            }
        }
    }
}
