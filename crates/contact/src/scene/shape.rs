//! The triangles, edges and points of one object.

use std::f64::consts::SQRT_2;
use std::sync::{Arc, Mutex};

use tautcloth_core::Vec3;

use super::Pair;
use crate::geometry::Nearest;

/// A triangle, an edge or a point.
///
/// Of the cells that share a vertex or an edge, one owns it. Testing only what a cell owns finds each pair
/// of features once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    /// The vertices of the cell. Spare corners repeat the last.
    pub corners: [u32; 3],
    pub count: u8,
    /// A bit for each corner, and for the edge from each to the next.
    owned_corners: u8,
    owned_edges: u8,
}

impl Cell {
    pub fn vertices(&self) -> &[u32] {
        &self.corners[..self.count.into()]
    }

    /// The same cell as the owner of all that it has.
    pub fn whole(self) -> Self {
        let owned_edges = [0, 0, 0b1, 0b111][usize::from(self.count)];
        Self { owned_corners: (1 << self.count) - 1, owned_edges, ..self }
    }

    #[inline]
    pub fn own_vertices(self) -> impl Iterator<Item = u32> {
        let owned = (0..3).filter(move |corner| self.owned_corners >> corner & 1 == 1);
        owned.map(move |corner| self.corners[corner])
    }

    /// The edges that the cell owns, each with its lower vertex first.
    #[inline]
    pub fn own_edges(self) -> impl Iterator<Item = [u32; 2]> {
        let owned = (0..3).filter(move |corner| self.owned_edges >> corner & 1 == 1);
        owned.map(move |corner| {
            let [a, b] = [self.corners[corner], self.corners[(corner + 1) % 3]];
            [a.min(b), a.max(b)]
        })
    }
}

/// The shape of an object, apart from where it is.
#[derive(Debug, Default)]
pub struct Shape {
    /// The vertices at rest, in m.
    pub(crate) rest: Vec<Vec3>,
    pub(crate) cells: Vec<Cell>,
    /// How far it reaches round each cell, in m.
    pub(crate) radius: f64,
    /// Whether the shape's one triangle stands for all that lies behind its plane.
    pub(crate) is_plane: bool,
    /// The median width of its cells in m, or zero for points. That of a triangle is the side of a square whose half is as narrow.
    pub(crate) spacing: f64,
    /// 1 if it is closed and faces outward, -1 if inward, and 0 if it is open.
    pub(crate) outward: f64,
    /// The thickness in m for which a proxy was last sought, and the result.
    pub(crate) proxy: Mutex<Option<(f64, Option<Arc<Shape>>)>>,
}

impl Shape {
    /// The shape of `cells`, each of one to three of the vertices at `rest`. A vertex that a cell repeats counts once.
    pub fn new(
        rest: Vec<Vec3>,
        cells: impl IntoIterator<Item = impl AsRef<[usize]>>,
        radius: f64,
    ) -> Self {
        let mut seen = vec![false; rest.len()];
        // The edges by their lower end: the other end, and how many cells have the edge.
        let mut sides = vec![Vec::<[u32; 2]>::new(); rest.len()];
        let mut claim = |vertices: &[usize]| {
            let is_first = |at: &usize| !vertices[..*at].contains(&vertices[*at]);
            let distinct: Vec<usize> = (0..vertices.len()).filter(is_first).collect();
            let corners = [0, 1, 2].map(|at| vertices[distinct[at.min(distinct.len() - 1)]] as u32);
            let count = distinct.len() as u8;
            let mut cell = Cell { corners, count, owned_corners: 0, owned_edges: 0 };
            for (corner, vertex) in cell.whole().own_vertices().enumerate() {
                let is_new = !std::mem::replace(&mut seen[vertex as usize], true);
                cell.owned_corners |= u8::from(is_new) << corner;
            }
            for (corner, [low, high]) in cell.whole().own_edges().enumerate() {
                let sides = &mut sides[low as usize];
                match sides.binary_search_by_key(&high, |side| side[0]) {
                    Ok(at) => sides[at][1] += 1,
                    Err(at) => {
                        sides.insert(at, [high, 1]);
                        cell.owned_edges |= 1 << corner;
                    }
                }
            }
            cell
        };
        let cells: Vec<Cell> = cells.into_iter().map(|cell| claim(cell.as_ref())).collect();
        let width = |cell: &Cell| {
            let [a, b, c] = cell.corners.map(|vertex| rest[vertex as usize]);
            let longest =
                [b - a, c - b, a - c].map(|side| side.norm()).into_iter().fold(0.0, f64::max);
            if cell.count == 3 {
                SQRT_2 * (b - a).cross(&(c - a)).norm() / longest
            } else {
                longest
            }
        };
        let mut widths = Vec::from_iter(cells.iter().map(width).filter(|&width| width > 0.0));
        widths.sort_unstable_by(f64::total_cmp);
        let spacing = widths.get(widths.len() / 2).copied().unwrap_or(0.0);

        let cone = |cell: &Cell| {
            let [a, b, c] = cell.corners.map(|vertex| rest[vertex as usize] - rest[0]);
            a.cross(&b).dot(&c)
        };
        let mut sides = sides.iter().flatten().peekable();
        let closed = sides.peek().is_some() && sides.all(|&[_, count]| count == 2);
        let outward = if closed { cells.iter().map(cone).sum::<f64>().signum() } else { 0.0 };
        Self { rest, cells, radius, is_plane: false, spacing, outward, proxy: Mutex::default() }
    }

    /// All that lies behind the plane through `point` with this unit `normal`.
    pub fn plane(point: Vec3, normal: Vec3) -> Self {
        let along = normal.cross(&Vec3::ith(normal.iamin(), 1.0)).normalize();
        let corners = vec![point, point + along, point + normal.cross(&along)];
        Self { is_plane: true, outward: 1.0, ..Self::new(corners, [[0, 1, 2]], 0.0) }
    }

    /// The vertices at rest, in m.
    pub fn rest(&self) -> &[Vec3] {
        &self.rest
    }

    /// The cells that a `point` lies beside when the shape has these `positions`: those up to twice as far as the nearest, and on
    /// the same side of it. Each has its vertices, the weights of its nearest point, and a share that fades with its distance. The
    /// shares sum to 1, and spare vertices repeat the last.
    pub fn cells_beside(&self, positions: &[Vec3], point: Vec3) -> Vec<([u32; 3], Vec3, f64)> {
        let (mut least, mut near) = (f64::INFINITY, Vec::new());
        for cell in &self.cells {
            let [a, b, c] = cell.corners.map(|at| positions[at as usize]);
            let beyond_box = (a.inf(&b).inf(&c) - point).sup(&(point - a.sup(&b).sup(&c))).max();
            if beyond_box < 2.0 * least {
                let nearest =
                    Nearest::of(Pair::vertex_and_cell([0; 2], 0, *cell).kind, &[point, a, b, c]);
                least = least.min(nearest.distance.abs());
                near.push((cell.corners, nearest));
            }
        }
        near.sort_by(|a, b| a.1.distance.abs().total_cmp(&b.1.distance.abs()));
        let mut cells = Vec::new();
        for (rank, &(corners, Nearest { distance, normal, weights: [_, u, v, w], .. })) in
            near.iter().enumerate()
        {
            let share = if rank == 0 {
                1.0
            } else {
                (2.0 - distance.abs() / least) * normal.dot(&near[0].1.normal).max(0.0)
            };
            cells.extend((share > 0.0).then_some((corners, -Vec3::new(u, v, w), share)));
        }
        let sum: f64 = cells.iter().map(|it| it.2).sum();
        cells.iter_mut().for_each(|it| it.2 /= sum);
        cells
    }
}
