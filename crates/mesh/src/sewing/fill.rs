//! Fills the outline of a panel: a lattice of equilateral triangles, joined to the outline by a constrained Delaunay triangulation.

use spade::handles::{FixedFaceHandle, InnerTag};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::{Outline, Vec2};

type Delaunay = ConstrainedDelaunayTriangulation<Point2<f64>>;

/// How near a point of the lattice may be to the outline, in edge lengths.
const CLEARANCE: f64 = 0.5;

/// How often each inner point moves to the middle of its triangles, which evens out those along the outline.
const SMOOTHINGS: usize = 4;

/// The points of a panel, those of its `outline` first, and its triangles, which are wound as that is.
pub(super) fn fill(
    outline: &Outline,
    edge_length: f64,
) -> Result<(Vec<Vec2>, Vec<[usize; 3]>), String> {
    let mut inner = lattice(outline, edge_length);
    let mut triangles = triangulate(outline, &inner)?;
    // A chord between two seams would be sewn onto the like chord of the other panel.
    let (count, is_sewn) =
        (outline.points.len(), |at: usize| outline.is_sewn.get(at) == Some(&true));
    for [a, b] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        if a + 1 < b && b - a + 1 < count && is_sewn(a) && is_sewn(b) {
            inner.push(outline.points[a].lerp(&outline.points[b], 0.5));
        }
    }
    triangles = triangulate(outline, &inner)?;
    for _ in 0..SMOOTHINGS {
        let (points, mut sums) =
            ([&outline.points[..], &inner].concat(), vec![(Vec2::zeros(), 0.0); inner.len()]);
        for corners in &triangles {
            let [a, b, c] = corners.map(|at| points[at]);
            let area = (b - a).perp(&(c - a));
            for at in corners.iter().filter_map(|at| at.checked_sub(count)) {
                sums[at] = (sums[at].0 + area / 3.0 * (a + b + c), sums[at].1 + area);
            }
        }
        let smoothed = Vec::from_iter(sums.into_iter().map(|(sum, area)| sum / area));
        // The middle of a fan in a narrow corner may lie outside the panel.
        let Ok(better) = triangulate(outline, &smoothed) else { break };
        (inner, triangles) = (smoothed, better);
    }
    if outline.area() < 0.0 {
        triangles.iter_mut().for_each(|corners| corners.reverse());
    }
    Ok(([&outline.points[..], &inner].concat(), triangles))
}

/// The points of a lattice that lie well inside an `outline`.
fn lattice(outline: &Outline, edge_length: f64) -> Vec<Vec2> {
    let [low, high] = tautcloth_core::bounds(outline.points.iter().map(|at| at.push(0.0)));
    let (pitch, clearance, middle) =
        (0.75_f64.sqrt() * edge_length, CLEARANCE * edge_length, low.lerp(&high, 0.5));
    let (rows, mut points) = ((0.5 * (high.y - low.y) / pitch) as i64, Vec::new());
    for row in -rows..=rows {
        let (y, first) =
            (middle.y + row as f64 * pitch, middle.x + 0.5 * (row % 2) as f64 * edge_length);
        let near = outline
            .segments()
            .filter(|[a, b]| a.y.min(b.y) - clearance < y && y < a.y.max(b.y) + clearance);
        let near = Vec::from_iter(near);
        let crossing = near.iter().filter(|[a, b]| (a.y < y) != (b.y < y));
        let mut crossings =
            Vec::from_iter(crossing.map(|[a, b]| a.lerp(b, (y - a.y) / (b.y - a.y)).x));
        crossings.sort_by(f64::total_cmp);
        for span in crossings.as_chunks::<2>().0 {
            let [from, to] = span.map(|x| ((x - first) / edge_length).ceil() as i64);
            let inside = (from..to).map(|column| Vec2::new(first + column as f64 * edge_length, y));
            points.extend(
                inside.filter(|&point| near.iter().all(|&it| distance(point, it) >= clearance)),
            );
        }
    }
    points
}

fn distance(point: Vec2, [from, to]: [Vec2; 2]) -> f64 {
    let share = (point - from).dot(&(to - from)) / (to - from).norm_squared();
    (point - from.lerp(&to, share.clamp(0.0, 1.0))).norm()
}

/// The anticlockwise triangles within an `outline`, over its points and then some `inner` ones.
fn triangulate(outline: &Outline, inner: &[Vec2]) -> Result<Vec<[usize; 3]>, String> {
    let (mut delaunay, count) = (Delaunay::new(), outline.points.len());
    let crossed = |point: usize| {
        let edge = outline.edge_of(point.min(count - 1));
        format!(
            "edge {edge} crosses or touches another of its edges; correct their ends or their curvature"
        )
    };
    let mut handles = Vec::new();
    for (index, point) in outline.points.iter().chain(inner).enumerate() {
        let handle = delaunay.insert(spade::mitigate_underflow(Point2::new(point.x, point.y)));
        handles.push(handle.ok().filter(|it| it.index() == index).ok_or_else(|| crossed(index))?);
    }
    let (mut rim, is_anticlockwise) = (Vec::new(), outline.area() > 0.0);
    for (from, to) in (0..count).map(|at| (at, (at + 1) % count)) {
        let is_one_edge = delaunay.try_add_constraint(handles[from], handles[to]).len() == 1;
        is_one_edge.then_some(()).ok_or_else(|| crossed(from))?;
        rim.push(if is_anticlockwise { [from, to] } else { [to, from] });
    }
    let left_of = |[from, to]: [usize; 2]| {
        delaunay.get_edge_from_neighbors(handles[from], handles[to])?.face().fix().as_inner()
    };
    let mut open: Vec<FixedFaceHandle<InnerTag>> = rim.into_iter().filter_map(left_of).collect();
    let mut is_inside = vec![false; delaunay.num_all_faces()];
    while let Some(face) = open.pop() {
        if !std::mem::replace(&mut is_inside[face.index()], true) {
            let free = delaunay
                .face(face)
                .adjacent_edges()
                .into_iter()
                .filter(|it| !it.is_constraint_edge());
            open.extend(free.filter_map(|edge| edge.rev().face().fix().as_inner()));
        }
    }
    let inside = delaunay.inner_faces().filter(|face| is_inside[face.index()]);
    let triangles = Vec::from_iter(inside.map(|face| face.vertices().map(|it| it.index())));
    // Euler's formula for a disc.
    (triangles.len() + 2 == count + 2 * inner.len() && !triangles.is_empty())
        .then_some(triangles)
        .ok_or_else(|| "its edges enclose no area; correct its vertices".into())
}
