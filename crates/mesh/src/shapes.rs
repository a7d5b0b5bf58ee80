//! Meshes of simple shapes.

use std::collections::HashMap;

use crate::{Error, MAX_VERTICES, Mesh, Vec3};

/// Past this a sphere has millions of vertices.
const MOST_SUBDIVISIONS: usize = 8;

impl Mesh {
    /// A rectangle of quads in the x-y plane with `nodes` vertices along x and y, from the origin
    /// to `size` (m). Vertex `j * nodes[0] + i` is in column `i` and row `j`.
    pub fn grid(nodes: [usize; 2], size: [f64; 2]) -> Result<Self, Error> {
        let [columns, rows] = nodes;
        if columns.min(rows) < 2 || columns.saturating_mul(rows) > MAX_VERTICES {
            let problem = format!(
                "{columns} by {rows} nodes; use at least 2 each way and {MAX_VERTICES} in all at most"
            );
            return Err(Error::invalid("grid", problem));
        }
        require_size("grid", &size)?;
        let along =
            |index: usize, axis: usize| size[axis] * index as f64 / (nodes[axis] - 1) as f64;
        let positions =
            (0..columns * rows).map(|a| [along(a % columns, 0), along(a / columns, 1), 0.0]);
        let cells = (0..columns * (rows - 1)).filter(|a| a % columns != columns - 1);
        Self::new(positions, cells.map(|a| [a, a + 1, a + columns + 1, a + columns]))
    }

    /// The six outward quads of a box about the origin, with these `sides` (m) along x, y and z.
    pub fn cuboid(sides: [f64; 3]) -> Result<Self, Error> {
        require_size("cuboid", &sides)?;
        let corner =
            |bits: usize| Vec3::from_fn(|axis, _| ((bits >> axis & 1) as f64 - 0.5) * sides[axis]);
        let faces =
            [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        Self::new((0..8).map(corner), faces)
    }

    /// The outward triangles of a sphere of `radius` (m) about the origin: an icosahedron whose
    /// faces are cut in four, `subdivisions` times over.
    pub fn sphere(radius: f64, subdivisions: usize) -> Result<Self, Error> {
        require_size("sphere", &[radius])?;
        if subdivisions > MOST_SUBDIVISIONS {
            let problem = format!("{subdivisions} subdivisions; use at most {MOST_SUBDIVISIONS}");
            return Err(Error::invalid("sphere", problem));
        }
        // Two rings of five, a tenth of a turn apart, between the poles.
        let ring = (0..10).map(|at| {
            let (sin, cos) = (f64::from(at) * std::f64::consts::TAU / 10.0).sin_cos();
            Vec3::new(cos, sin, if at % 2 == 0 { 0.5 } else { -0.5 }).normalize()
        });
        let mut points: Vec<Vec3> = ring.chain([Vec3::z(), -Vec3::z()]).collect();
        let sectors = (0..10).step_by(2).map(|at| [0, 1, 2, 3].map(|ahead| (at + ahead) % 10));
        let mut faces: Vec<[usize; 3]> = sectors
            .flat_map(|[a, b, c, d]| [[10, a, c], [a, b, c], [b, d, c], [11, d, b]])
            .collect();
        for _ in 0..subdivisions {
            let mut middles = HashMap::new();
            let mut middle = |[a, b]: [usize; 2]| {
                *middles.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                    points.push((points[a] + points[b]).normalize());
                    points.len() - 1
                })
            };
            let quarters = faces.iter().flat_map(|&[a, b, c]| {
                let [ab, bc, ca] = [[a, b], [b, c], [c, a]].map(&mut middle);
                [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
            });
            faces = quarters.collect();
        }
        Self::new(points.into_iter().map(|point| radius * point), faces)
    }
}

fn require_size(shape: &str, size: &[f64]) -> Result<(), Error> {
    if size.iter().all(|side| side.is_finite() && *side > 0.0) {
        return Ok(());
    }
    Err(Error::invalid(
        shape,
        format!("its size is {size:?} m, but must be finite and more than zero"),
    ))
}
