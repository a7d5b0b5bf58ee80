//! The named groups and objects of an OBJ file.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Mesh;

/// What lies between one `g` or `o` line and the next of its kind.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// The rest of that line: one name, or several.
    pub label: String,
    pub corners: Range<usize>,
    pub threads: Range<usize>,
}

impl Mesh {
    /// The names of the groups and objects that its OBJ file has faces or threads in, in order.
    pub fn groups(&self) -> Vec<&str> {
        let labels: BTreeSet<&str> = self.groups.iter().map(|group| &*group.label).collect();
        labels.into_iter().collect()
    }

    /// The vertices of the group or object of this `name`, in order. There are none if it has no such group.
    pub fn group(&self, name: &str) -> Vec<usize> {
        let vertices = self.called(name).flat_map(|group| {
            let threads = self.threads[group.threads.clone()].iter().flatten();
            self.corners[group.corners.clone()].iter().chain(threads).copied()
        });
        vertices.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Its faces, likewise.
    pub fn group_faces(&self, name: &str) -> Vec<usize> {
        let faces = self
            .called(name)
            .flat_map(|group| self.face_at(group.corners.start)..self.face_at(group.corners.end));
        faces.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The groups of a `part` that is made of these sorted `faces`.
    pub(crate) fn groups_within(&self, faces: &[usize], part: &Self) -> Vec<Group> {
        let moved = |corner: usize| {
            let before = faces.partition_point(|&face| face < self.face_at(corner));
            before.checked_sub(1).map_or(0, |last| part.face_ends[last])
        };
        let groups = self.groups.iter().map(|it| Group {
            label: it.label.clone(),
            corners: moved(it.corners.start)..moved(it.corners.end),
            threads: 0..0,
        });
        groups.filter(|group| !group.corners.is_empty()).collect()
    }

    fn face_at(&self, corner: usize) -> usize {
        self.face_ends.partition_point(|&end| end <= corner)
    }

    fn called(&self, name: &str) -> impl Iterator<Item = &Group> {
        self.groups
            .iter()
            .filter(move |it| it.label == name || it.label.split(' ').any(|own| own == name))
    }
}
