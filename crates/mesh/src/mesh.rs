//! Vertices and the polygons over them.

use crate::triangulate::triangulate;
use crate::{Error, Vec3};

/// The most vertices that a mesh may have.
pub const MAX_VERTICES: usize = 1 << 24;

/// The most corners that one face may have.
pub const MAX_FACE_CORNERS: usize = 1024;

/// A polygon mesh. Vertices keep the order they were given in, used by a face or not, and are
/// numbered from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    /// The vertices of all faces, end to end.
    pub(crate) corners: Vec<usize>,
    /// Where each face ends in `corners`.
    pub(crate) face_ends: Vec<usize>,
    pub(crate) uvs: Vec<[f64; 2]>,
    /// In step with `corners`.
    pub(crate) corner_uvs: Vec<Option<usize>>,
    pub(crate) threads: Vec<[usize; 2]>,
    pub(crate) skipped_lines: usize,
}

impl Mesh {
    /// The mesh with these vertices (m) and faces, each a list of three or more vertices.
    pub fn new(
        positions: impl IntoIterator<Item = impl Into<Vec3>>,
        faces: impl IntoIterator<Item = impl AsRef<[usize]>>,
    ) -> Result<Self, Error> {
        let positions: Vec<Vec3> =
            positions.into_iter().take(MAX_VERTICES + 1).map(Into::into).collect();
        check_positions(&positions)?;
        let count = positions.len();
        let mut mesh = Self { positions, ..Self::default() };
        for (index, face) in faces.into_iter().enumerate() {
            let face = face.as_ref();
            let invalid = |problem| Error::invalid(format_args!("face {index}"), problem);
            check_corner_count(face.len()).map_err(invalid)?;
            if let Some(vertex) = face.iter().find(|&&vertex| vertex >= count) {
                let problem = format!("vertex {vertex} does not exist; the {count} count from 0");
                return Err(invalid(problem));
            }
            mesh.push_face(face.iter().map(|&vertex| (vertex, None)));
        }
        Ok(mesh)
    }

    /// The position of each vertex, in m.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The vertices of each face.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        (0..self.face_ends.len()).map(|face| &self.corners[self.corner_range(face)])
    }

    /// Edges that are given on their own, as by the `l` lines of an OBJ file.
    pub fn threads(&self) -> &[[usize; 2]] {
        &self.threads
    }

    /// How many lines of its file had a keyword that the reader does not know.
    pub fn skipped_lines(&self) -> usize {
        self.skipped_lines
    }

    /// The faces cut into triangles of the same winding. A concave face is cut along its inside,
    /// and corners in a straight line make no slivers.
    pub fn triangles(&self) -> Vec<[usize; 3]> {
        self.faces().flat_map(|face| triangulate(face, &self.positions)).collect()
    }

    /// For each of [`triangles`](Self::triangles), a unit vector along its texture's u axis, one
    /// way or the other, if it has texture coordinates.
    pub fn texture_directions(&self) -> Vec<Option<Vec3>> {
        let of_face = |(face, vertices): (usize, &[usize])| -> Vec<Option<Vec3>> {
            let uvs = &self.corner_uvs[self.corner_range(face)];
            let v = |vertex| Some(self.uvs[uvs[vertices.iter().position(|&at| at == vertex)?]?][1]);
            let direction = |[a, b, c]: [usize; 3]| {
                let side = |to: usize| self.positions[to] - self.positions[a];
                ((v(c)? - v(a)?) * side(b) - (v(b)? - v(a)?) * side(c)).try_normalize(0.0)
            };
            triangulate(vertices, &self.positions).into_iter().map(direction).collect()
        };
        self.faces().enumerate().flat_map(of_face).collect()
    }

    /// The area of each face, in m².
    pub fn face_areas(&self) -> impl Iterator<Item = f64> {
        let area = |triangle: [usize; 3]| {
            let [a, b, c] = triangle.map(|vertex| self.positions[vertex]);
            0.5 * (b - a).cross(&(c - a)).norm()
        };
        self.faces().map(move |face| triangulate(face, &self.positions).into_iter().map(area).sum())
    }

    /// For each vertex, whether any face has it.
    pub fn in_faces(&self) -> Vec<bool> {
        let mut used = vec![false; self.positions.len()];
        self.corners.iter().for_each(|&vertex| used[vertex] = true);
        used
    }

    /// The same faces and texture coordinates over other positions (m).
    pub fn with_positions(&self, positions: &[Vec3]) -> Result<Self, Error> {
        let (given, count) = (positions.len(), self.positions.len());
        if given != count {
            let problem = format!("{given} positions were given; give one for each of {count}");
            return Err(Error::invalid("mesh", problem));
        }
        check_positions(positions)?;
        Ok(Self { positions: positions.to_vec(), ..self.clone() })
    }

    /// The mesh with `place` applied to each position: to scale, turn or move it.
    pub fn transformed(&self, place: impl FnMut(Vec3) -> Vec3) -> Result<Self, Error> {
        self.with_positions(&self.positions.iter().copied().map(place).collect::<Vec<_>>())
    }

    /// Some of its `faces`, with their texture coordinates, over the vertices that they have. Those keep
    /// their order.
    pub fn part(&self, faces: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        let (mut part, count) =
            (Self { uvs: self.uvs.clone(), ..Self::default() }, self.face_ends.len());
        for (index, face) in faces.into_iter().enumerate() {
            if face >= count || index >= count {
                let problem =
                    format!("name each of the {count} faces at most once; they count from 0");
                return Err(Error::invalid(format_args!("face {face}"), problem));
            }
            part.push_face(
                self.corner_range(face).map(|at| (self.corners[at], self.corner_uvs[at])),
            );
        }
        let mut used = part.corners.clone();
        used.sort_unstable();
        used.dedup();
        part.positions = used.iter().map(|&vertex| self.positions[vertex]).collect();
        part.corners.iter_mut().for_each(|corner| *corner = used.partition_point(|at| at < corner));
        Ok(part)
    }

    pub(crate) fn push_face(&mut self, corners: impl IntoIterator<Item = (usize, Option<usize>)>) {
        for (vertex, uv) in corners {
            self.corners.push(vertex);
            self.corner_uvs.push(uv);
        }
        self.face_ends.push(self.corners.len());
    }

    pub(crate) fn corner_range(&self, face: usize) -> std::ops::Range<usize> {
        face.checked_sub(1).map_or(0, |before| self.face_ends[before])..self.face_ends[face]
    }
}

pub(crate) fn check_corner_count(count: usize) -> Result<(), String> {
    if (3..=MAX_FACE_CORNERS).contains(&count) {
        return Ok(());
    }
    Err(format!("the face has {count} corners, but must have from 3 to {MAX_FACE_CORNERS}"))
}

fn check_positions(positions: &[Vec3]) -> Result<(), Error> {
    if positions.len() > MAX_VERTICES {
        return Err(Error::invalid("mesh", format!("use at most {MAX_VERTICES} vertices")));
    }
    match positions.iter().position(|position| !position.iter().all(|x| x.is_finite())) {
        Some(vertex) => Err(Error::invalid(
            format_args!("vertex {vertex}"),
            format!("its position is {:?}, but must be finite", positions[vertex].as_slice()),
        )),
        None => Ok(()),
    }
}
