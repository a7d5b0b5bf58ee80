//! The objects, groups, materials and smoothing groups of an OBJ file.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Mesh;

/// The statements that label the faces and threads after them: `o`, `g`, `usemtl` and `s`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Object,
    Group,
    Material,
    Smoothing,
}

/// What lies between one such statement and the next of its kind.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub kind: Kind,
    /// The rest of that line. For `g` it may be several names.
    pub label: String,
    pub corners: Range<usize>,
    pub threads: Range<usize>,
}

/// Consecutive faces, or threads, that have the same labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section<'a> {
    /// Their numbers.
    pub members: Range<usize>,
    /// The name of their object.
    pub object: Option<&'a str>,
    /// The name of their group.
    pub group: Option<&'a str>,
    /// The name of their material.
    pub material: Option<&'a str>,
    /// Their smoothing group, where `"off"` is flat shading.
    pub smoothing: Option<&'a str>,
}

impl Mesh {
    /// The names of the groups and objects that its OBJ file has faces or threads in, in order.
    pub fn groups(&self) -> Vec<&str> {
        let labels = self.named_groups().map(|group| &*group.label);
        labels
            .chain(self.marks.iter().map(|it| &*it.0))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// The vertices of the group or object of this `name`, in order. There are none if it has no such group.
    pub fn group(&self, name: &str) -> Vec<usize> {
        let vertices = self.called(name).flat_map(|group| {
            let threads = self.threads[group.threads.clone()].iter().flatten();
            self.corners[group.corners.clone()].iter().chain(threads).copied()
        });
        let marked = self.marks.iter().filter(|it| it.0 == name).flat_map(|it| &it.1);
        vertices.chain(marked.copied()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Its faces, likewise.
    pub fn group_faces(&self, name: &str) -> Vec<usize> {
        let faces = self.called(name).flat_map(|group| self.faces_of(group));
        faces.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The same mesh with a material of these `names` on each face, unless it has materials of its own.
    #[doc(hidden)]
    pub fn with_materials(mut self, names: &[&str]) -> Self {
        if self.groups.iter().all(|group| group.kind != Kind::Material) {
            let mut face = 0;
            for run in names[..names.len().min(self.face_ends.len())].chunk_by(PartialEq::eq) {
                let corners = self.corner_range(face).start..self.face_ends[face + run.len() - 1];
                self.label(Kind::Material, run[0], corners);
                face += run.len();
            }
        }
        self
    }

    /// Gives the faces of some `corners` a `label`, which is made fit for a line of an OBJ file.
    pub(crate) fn label(&mut self, kind: Kind, label: &str, corners: Range<usize>) {
        let label =
            label.replace(|letter: char| letter.is_control() || "#\\".contains(letter), "_");
        if !(corners.is_empty() || label.trim().is_empty()) {
            self.groups.push(Group { kind, label: label.trim().into(), corners, threads: 0..0 });
        }
    }

    /// All its faces, in order, cut where a label changes.
    #[doc(hidden)]
    pub fn face_sections(&self) -> Vec<Section<'_>> {
        self.sections(self.face_ends.len(), |group| self.faces_of(group))
    }

    pub(crate) fn thread_sections(&self) -> Vec<Section<'_>> {
        self.sections(self.threads.len(), |group| group.threads.clone())
    }

    fn sections(&self, count: usize, members: impl Fn(&Group) -> Range<usize>) -> Vec<Section<'_>> {
        let ends = self.groups.iter().map(&members).flat_map(|range| [range.start, range.end]);
        let ends = Vec::from_iter(ends.chain([0, count]).collect::<BTreeSet<_>>());
        let unlabelled =
            |&[start, end]: &[usize; 2]| Section { members: start..end, ..Section::default() };
        let mut sections: Vec<Section> = ends.array_windows().map(unlabelled).collect();
        for group in &self.groups {
            let Range { start, end } = members(group);
            let [first, last] = [start, end].map(|member| ends.partition_point(|&at| at < member));
            for section in &mut sections[first..last] {
                *match group.kind {
                    Kind::Object => &mut section.object,
                    Kind::Group => &mut section.group,
                    Kind::Material => &mut section.material,
                    Kind::Smoothing => &mut section.smoothing,
                } = Some(&group.label);
            }
        }
        sections
    }

    /// The groups of a `part` that is made of these sorted `faces`.
    pub(crate) fn groups_within(&self, faces: &[usize], part: &Self) -> Vec<Group> {
        let moved = |corner: usize| {
            let before = faces.partition_point(|&face| face < self.face_at(corner));
            before.checked_sub(1).map_or(0, |last| part.face_ends[last])
        };
        let groups = self.groups.iter().map(|it| Group {
            kind: it.kind,
            label: it.label.clone(),
            corners: moved(it.corners.start)..moved(it.corners.end),
            threads: 0..0,
        });
        groups.filter(|group| !group.corners.is_empty()).collect()
    }

    fn face_at(&self, corner: usize) -> usize {
        self.face_ends.partition_point(|&end| end <= corner)
    }

    fn faces_of(&self, group: &Group) -> Range<usize> {
        self.face_at(group.corners.start)..self.face_at(group.corners.end)
    }

    fn named_groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| matches!(group.kind, Kind::Object | Kind::Group))
    }

    fn called(&self, name: &str) -> impl Iterator<Item = &Group> {
        self.named_groups()
            .filter(move |it| it.label == name || it.label.split(' ').any(|own| own == name))
    }
}
