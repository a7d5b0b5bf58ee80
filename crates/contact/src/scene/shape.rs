//! The triangles, edges and points of one object.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;

use tautcloth_core::Vec3;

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
}

impl Shape {
    /// The shape of `cells`, each of one to three of the vertices at `rest`. A vertex that a cell repeats counts once.
    pub fn new(
        rest: Vec<Vec3>,
        cells: impl IntoIterator<Item = impl AsRef<[usize]>>,
        radius: f64,
    ) -> Self {
        let (mut seen, mut sides) = (vec![false; rest.len()], HashMap::new());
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
            for (corner, edge) in cell.whole().own_edges().enumerate() {
                if *sides.entry(edge).and_modify(|count| *count += 1).or_insert(1) == 1 {
                    cell.owned_edges |= 1 << corner;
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
        let closed = !sides.is_empty() && sides.values().all(|&count| count == 2);
        let outward = if closed { cells.iter().map(cone).sum::<f64>().signum() } else { 0.0 };
        Self { rest, cells, radius, is_plane: false, spacing, outward }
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
}
