//! Lays panels out side by side, as on a bolt of fabric.

use super::Vec2;

/// The points of some `islands` in their order, moved so that they lie a `gap` apart in rows that make about a square.
pub(super) fn side_by_side(mut islands: Vec<Vec<Vec2>>, gap: f64) -> Vec<[f64; 2]> {
    let measure = |points: &Vec<Vec2>| {
        let [low, high] = tautcloth_core::bounds(points.iter().map(|at| at.push(0.0)));
        (low.xy(), (high - low).xy().add_scalar(gap))
    };
    let boxes = Vec::from_iter(islands.iter().map(measure));
    let width = boxes.iter().map(|(_, size)| size.product()).sum::<f64>().sqrt();
    let mut order = Vec::from_iter(0..islands.len());
    order.sort_by(|&a, &b| boxes[b].1.y.total_cmp(&boxes[a].1.y));
    let (mut corner, mut top) = (Vec2::zeros(), 0.0_f64);
    for island in order {
        let (low, size) = boxes[island];
        if corner.x > 0.0 && corner.x + 0.5 * size.x > width {
            corner = Vec2::new(0.0, top);
        }
        islands[island].iter_mut().for_each(|point| *point += corner - low);
        (corner.x, top) = (corner.x + size.x, top.max(corner.y + size.y));
    }
    islands.into_iter().flatten().map(Into::into).collect()
}
