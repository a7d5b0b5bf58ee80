//! Vertices and the polygons over them.

use nalgebra::Vector3;

use crate::files::{MaterialLibrary, Skipped};
use crate::groups::Group;
use crate::triangulate::triangulate;
use crate::{Error, Vec3};

/// The most vertices that a mesh may have.
pub const MAX_VERTICES: usize = 1 << 24;

/// The most corners that one face may have.
pub const MAX_FACE_CORNERS: usize = 1024;

/// A polygon mesh. Vertices keep the order they were given in, used by a face or not, and are
/// numbered from 0.
///
/// Two are equal if their vertices, faces, threads and texture coordinates are.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    /// The vertices of all faces, end to end.
    pub(crate) corners: Vec<usize>,
    /// Where each face ends in `corners`.
    pub(crate) face_ends: Vec<usize>,
    pub(crate) uvs: Vec<[f64; 2]>,
    /// In step with `corners`.
    pub(crate) corner_uvs: Vec<Option<usize>>,
    /// The normals of its file, in step with `corners` and zero where there is none, or else empty. They do not
    /// follow the positions, and serve only to tell smooth edges from sharp ones.
    pub(crate) corner_normals: Vec<Vector3<f32>>,
    pub(crate) threads: Vec<[usize; 2]>,
    pub(crate) groups: Vec<Group>,
    /// Groups of vertices that no faces make up, such as the labelled edges of a sewing pattern.
    pub(crate) marks: Vec<(String, Vec<usize>)>,
    /// In step with the vertices, or else empty.
    pub(crate) colours: Vec<[f32; 4]>,
    pub(crate) libraries: Vec<MaterialLibrary>,
    /// The unit that its file states, in m.
    pub(crate) unit: Option<f64>,
    pub(crate) skipped: Skipped,
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.positions == other.positions
            && (&self.corners, &self.face_ends) == (&other.corners, &other.face_ends)
            && (&self.uvs, &self.corner_uvs) == (&other.uvs, &other.corner_uvs)
            && self.threads == other.threads
    }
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

    /// The same with these `threads` in place of its own.
    pub fn with_threads(
        self,
        threads: impl IntoIterator<Item = [usize; 2]>,
    ) -> Result<Self, Error> {
        let (threads, count): (Vec<_>, _) = (threads.into_iter().collect(), self.positions.len());
        match threads.iter().position(|ends| ends.iter().any(|&end| end >= count)) {
            Some(at) => Err(Error::invalid(
                format_args!("thread {at}"),
                format!("it joins {:?}, but the {count} vertices count from 0", threads[at]),
            )),
            None => Ok(Self { threads, ..self.without_threads() }),
        }
    }

    pub(crate) fn without_threads(&self) -> Self {
        let mut mesh = Self { threads: Vec::new(), ..self.clone() };
        mesh.groups.retain(|group| !group.corners.is_empty());
        mesh.groups.iter_mut().for_each(|group| group.threads = 0..0);
        mesh
    }

    /// The texture coordinates at each corner of each face in turn, if it has any there.
    pub fn corner_uvs(&self) -> impl ExactSizeIterator<Item = Option<[f64; 2]>> {
        self.corner_uvs.iter().map(|uv| uv.map(|at| self.uvs[at]))
    }

    /// The red, green, blue and alpha of each vertex, from 0 to 1, if its file has them.
    pub fn colours(&self) -> Option<&[[f32; 4]]> {
        (!self.colours.is_empty()).then_some(&self.colours)
    }

    /// What the reader left out of its file.
    #[doc(hidden)]
    pub fn skipped(&self) -> Skipped {
        self.skipped
    }

    /// The unit that its file states, in m. The positions have been converted from it.
    #[doc(hidden)]
    pub fn unit(&self) -> Option<f64> {
        self.unit
    }

    /// The files in which its materials are defined.
    #[doc(hidden)]
    pub fn material_libraries(&self) -> &[MaterialLibrary] {
        &self.libraries
    }

    /// The faces cut into triangles of the same winding. A concave face is cut along its inside,
    /// and corners in a straight line make no slivers.
    pub fn triangles(&self) -> Vec<[usize; 3]> {
        self.faces().flat_map(|face| triangulate(face, &self.positions)).collect()
    }

    /// How many [`triangles`](Self::triangles) it has.
    #[doc(hidden)]
    pub fn triangle_count(&self) -> usize {
        self.corners.len() - 2 * self.face_ends.len()
    }

    /// Each of [`triangles`](Self::triangles), with the texture coordinates at its corners.
    #[doc(hidden)]
    pub fn textured_triangles(&self) -> impl Iterator<Item = ([usize; 3], [Option<[f64; 2]>; 3])> {
        self.faces().enumerate().flat_map(move |(face, vertices)| {
            let uvs = &self.corner_uvs[self.corner_range(face)];
            let uv =
                move |vertex| Some(self.uvs[uvs[vertices.iter().position(|&at| at == vertex)?]?]);
            triangulate(vertices, &self.positions)
                .into_iter()
                .map(move |corners| (corners, corners.map(uv)))
        })
    }

    /// The lowest and the highest corner of the box round its vertices, in m.
    pub fn bounds(&self) -> [Vec3; 2] {
        tautcloth_core::bounds(self.positions.iter().copied())
    }

    /// If it is over 10 across and its file states no unit: `"cm"` or `"mm"`, with the length of that in m.
    #[doc(hidden)]
    pub fn likely_unit(&self) -> Option<(&'static str, f64)> {
        let [low, high] = self.bounds();
        let units = [(400.0, ("mm", 0.001)), (10.0, ("cm", 0.01))];
        let likely = units.into_iter().find(|&(size, _)| (high - low).max() > size);
        likely.filter(|_| self.unit.is_none()).map(|(_, unit)| unit)
    }

    /// The vertices that are in no face and no thread.
    pub fn lone_vertices(&self) -> Vec<usize> {
        let mut used = self.in_faces();
        self.threads.as_flattened().iter().for_each(|&vertex| used[vertex] = true);
        (0..used.len()).filter(|&vertex| !used[vertex]).collect()
    }

    /// How many pieces its faces make, joined through shared vertices.
    pub fn pieces(&self) -> usize {
        let (mut sets, used) = (tautcloth_core::Sets::new(self.positions.len()), self.in_faces());
        self.faces().flat_map(|face| face.windows(2)).for_each(|side| sets.join(side[0], side[1]));
        (0..used.len()).filter(|&vertex| used[vertex] && sets.first(vertex) == vertex).count()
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
    #[doc(hidden)]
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
    /// Threads between them stay. If the faces are in order too, they keep their groups, materials and smoothing.
    pub fn part(&self, faces: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        let (uvs, libraries, count) =
            (self.uvs.clone(), self.libraries.clone(), self.face_ends.len());
        let mut part =
            Self { uvs, libraries, unit: self.unit, skipped: self.skipped, ..Self::default() };
        let faces: Vec<usize> = faces.into_iter().take(count + 1).collect();
        for (index, &face) in faces.iter().enumerate() {
            if face >= count || index >= count {
                let problem =
                    format!("name each of the {count} faces at most once; they count from 0");
                return Err(Error::invalid(format_args!("face {face}"), problem));
            }
            part.push_face(self.corners_of(face));
            part.corner_normals
                .extend(self.corner_normals.get(self.corner_range(face)).unwrap_or_default());
        }
        let mut used = part.corners.clone();
        used.sort_unstable();
        used.dedup();
        part.positions = used.iter().map(|&vertex| self.positions[vertex]).collect();
        part.corners.iter_mut().for_each(|corner| *corner = used.partition_point(|at| at < corner));
        let renumber = |ends: &[usize; 2]| {
            Some([used.binary_search(&ends[0]).ok()?, used.binary_search(&ends[1]).ok()?])
        };
        part.threads = self.threads.iter().filter_map(renumber).collect();
        part.take_vertex_data(self, &used, |vertex| used.binary_search(&vertex).ok());
        if faces.is_sorted() {
            part.groups = self.groups_within(&faces, &part);
        }
        Ok(part)
    }

    /// Takes the colours and the marks of a `whole`, of whose vertices it has those that are `kept`, under these `numbers`.
    pub(crate) fn take_vertex_data(
        &mut self,
        whole: &Self,
        kept: &[usize],
        numbers: impl Fn(usize) -> Option<usize>,
    ) {
        self.colours = kept.iter().filter_map(|&at| whole.colours.get(at).copied()).collect();
        let renumber = |(name, vertices): &(String, Vec<usize>)| {
            (name.clone(), vertices.iter().filter_map(|&at| numbers(at)).collect())
        };
        self.marks = whole.marks.iter().map(renumber).collect();
    }

    pub(crate) fn push_face(&mut self, corners: impl IntoIterator<Item = (usize, Option<usize>)>) {
        for (vertex, uv) in corners {
            self.corners.push(vertex);
            self.corner_uvs.push(uv);
        }
        self.face_ends.push(self.corners.len());
    }

    /// The vertex and the texture coordinate at each corner of a face.
    pub(crate) fn corners_of(
        &self,
        face: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, Option<usize>)> {
        self.corner_range(face).map(|at| (self.corners[at], self.corner_uvs[at]))
    }

    /// Where a `face` lies among the corners of all faces.
    #[doc(hidden)]
    pub fn corner_range(&self, face: usize) -> std::ops::Range<usize> {
        face.checked_sub(1).map_or(0, |before| self.face_ends[before])..self.face_ends[face]
    }
}

pub(crate) fn check_corner_count(count: usize) -> Result<(), String> {
    if (3..=MAX_FACE_CORNERS).contains(&count) {
        return Ok(());
    }
    Err(format!("the face has {count} corners, but must have from 3 to {MAX_FACE_CORNERS}"))
}

pub(crate) fn check_positions(positions: &[Vec3]) -> Result<(), Error> {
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
