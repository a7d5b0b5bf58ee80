//! Sewing patterns: flat panels with curved edges, placed round a body, and the seams between them.

mod curve;
mod fill;
mod layout;
mod outline;
mod specification;

use std::collections::BTreeMap;
use std::path::Path;

use nalgebra::{Isometry3, Vector2};

use crate::files::read_all;
use crate::files::text::quote;
use crate::groups::Kind;
use crate::{Error, Mesh};
use curve::Curve;
use outline::Outline;

type Vec2 = Vector2<f64>;

const MAX_BYTES: u64 = 1 << 24;

/// The most vertices that the panels of a pattern may be given.
const MAX_VERTICES: f64 = 1e6;

/// The range of the default length of the edges in m, and the vertices that it aims for within that.
const EDGE_LENGTHS: [f64; 2] = [0.015, 0.02];
const VERTICES: f64 = 3000.0;

/// The panels and the seams of a garment, as GarmentCode (Korosteleva and Sorkine-Hornung 2023) specifies them.
#[derive(Clone, Debug)]
pub struct SewingPattern {
    /// The name of its file, for errors.
    file: String,
    panels: Vec<Panel>,
    seams: Vec<Seam>,
}

#[derive(Clone, Debug)]
struct Panel {
    name: String,
    label: String,
    /// From its own plane to the space of the body, in m.
    placement: Isometry3<f64>,
    /// Each starts where the last ends.
    edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
struct Edge {
    curve: Curve,
    label: String,
}

#[derive(Clone, Copy, Debug)]
struct Seam {
    /// The numbers of each side's panel and edge.
    sides: [[usize; 2]; 2],
    /// Whether the two edges run the same way, which joins the right side of one panel to the wrong side of the other.
    is_parallel: bool,
}

impl SewingPattern {
    /// Reads a specification file of up to 16 MiB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        specification::read(&read_all(path.as_ref(), MAX_BYTES)?, path.as_ref())
    }

    /// Reads the `text` of one.
    pub fn parse(text: &str) -> Result<Self, Error> {
        specification::read(text.as_bytes(), Path::new("pattern text"))
    }

    /// The names of its panels, in the order of their faces.
    pub fn panel_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.panels.iter().map(|panel| &*panel.name)
    }

    /// How many pairs of edges are sewn together.
    pub fn seam_count(&self) -> usize {
        self.seams.len()
    }

    /// The length of the edges that suits it, in m. That is 15 mm, or up to 20 mm where it would have over about 3,000 vertices.
    pub fn edge_length(&self) -> f64 {
        let [shortest, longest] = EDGE_LENGTHS;
        if self.check_size(longest).is_err() {
            return longest;
        }
        let area: f64 = outline::outlines(self, longest).iter().map(|it| it.area().abs()).sum();
        let fitting = (area / (0.75_f64.sqrt() * VERTICES)).sqrt();
        ((1e3 * fitting).round() / 1e3).max(shortest).min(longest)
    }

    /// Its panels in their places, in m with y up, as triangles with sides of about this `edge_length` (m).
    ///
    /// The two sides of a seam get as many vertices, so the longer is gathered, and a thread joins each pair. The texture
    /// coordinates are the flat pattern in m. Each panel is a group, and so is each label of panels or of edges.
    pub fn panels(&self, edge_length: f64) -> Result<Mesh, Error> {
        self.check_size(edge_length)?;
        let (outlines, mut mesh) = (outline::outlines(self, edge_length), Mesh::default());
        let (mut firsts, mut islands, mut marks) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (panel, outline) in self.panels.iter().zip(&outlines) {
            let (points, triangles) = fill::fill(outline, edge_length).map_err(|problem| {
                Error::invalid(format_args!("{}, panel {}", self.file, quote(&panel.name)), problem)
            })?;
            let (first, first_corner) = (mesh.positions.len(), mesh.corners.len());
            let placed = points
                .iter()
                .map(|at| (panel.placement * nalgebra::Point3::from(at.push(0.0))).coords);
            mesh.positions.extend(placed);
            triangles
                .iter()
                .for_each(|it| mesh.push_face(it.map(|at| (first + at, Some(first + at)))));
            let names =
                [&panel.name, &panel.label].map(|name| name.replace(char::is_whitespace, "_"));
            mesh.label(Kind::Group, &names.join(" "), first_corner..mesh.corners.len());
            for (index, edge) in panel.edges.iter().enumerate().filter(|it| !it.1.label.is_empty())
            {
                let marked: &mut Vec<usize> = marks.entry(edge.label.clone()).or_default();
                marked.extend(outline.along(index).map(|at| first + at));
            }
            // A panel whose edges run clockwise shows its other side, so its texture would be mirrored.
            let side = outline.area().signum();
            islands.push(points.iter().map(|at| Vec2::new(side * at.x, at.y)).collect());
            firsts.push(first);
        }
        for &Seam { sides, is_parallel } in &self.seams {
            let [one, mut other] = sides.map(|[panel, edge]| {
                Vec::from_iter(outlines[panel].along(edge).map(|at| firsts[panel] + at))
            });
            if !is_parallel {
                other.reverse();
            }
            mesh.threads
                .extend(one.into_iter().zip(other).filter(|(a, b)| a != b).map(<[_; 2]>::from));
        }
        (mesh.uvs, mesh.marks) =
            (layout::side_by_side(islands, edge_length), marks.into_iter().collect());
        crate::mesh::check_positions(&mesh.positions).map(|()| mesh)
    }

    fn check_size(&self, edge_length: f64) -> Result<(), Error> {
        // No outline holds more than the square of a quarter of its length, times 4/π.
        let perimeter = |panel: &Panel| panel.edges.iter().map(|it| it.curve.length()).sum::<f64>();
        let steps = self.panels.iter().map(|panel| perimeter(panel) / edge_length);
        let count: f64 = steps.map(|steps| steps + 0.1 * steps * steps).sum();
        let problem = match edge_length {
            _ if !(edge_length > 0.0 && edge_length.is_finite()) => "must be more than zero".into(),
            _ if count <= MAX_VERTICES => return Ok(()),
            _ => format!(
                "that could give {count:.1e} vertices, and the limit is {MAX_VERTICES}; raise it, or check units_in_meter"
            ),
        };
        Err(Error::invalid(
            &self.file,
            format!("the edge length is {edge_length} m, but {problem}"),
        ))
    }
}
