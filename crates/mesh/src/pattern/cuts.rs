//! Opens the slits of a pattern.

use std::collections::{BTreeMap, HashMap, HashSet};

use tautcloth_core::Sets;

use super::{Assignment, CreasePattern, PatternEdge};

impl CreasePattern {
    /// The same with the two sides of each cut apart. The vertices that this adds come last.
    pub fn slit(&self) -> Self {
        let cuts = self.edges.iter().filter(|edge| edge.assignment == Assignment::Cut);
        let cuts: HashSet<[usize; 2]> = cuts.map(PatternEdge::sorted).collect();
        let on_cuts: HashSet<usize> = cuts.iter().flatten().copied().collect();

        // Corners stay one vertex if their faces meet along an edge that is not cut.
        let Self { mut mesh, mut edges } = self.clone();
        let (mut sets, mut corners_at) = (Sets::new(mesh.corners.len()), HashMap::new());
        for face in (0..mesh.face_ends.len()).map(|face| mesh.corner_range(face)) {
            for (a, b) in face.clone().zip(face.cycle().skip(1)) {
                let own = if mesh.corners[a] < mesh.corners[b] { [a, b] } else { [b, a] };
                let ends = own.map(|corner| mesh.corners[corner]);
                let first = *corners_at.entry(ends).or_insert(own);
                if !cuts.contains(&ends) {
                    (0..2).for_each(|end| sets.join(first[end], own[end]));
                }
            }
        }
        let (mut vertices, mut taken) = (BTreeMap::new(), HashSet::new());
        for (corner, vertex) in
            mesh.corners.iter_mut().enumerate().filter(|(_, it)| on_cuts.contains(it))
        {
            *vertex = *vertices.entry(sets.first(corner)).or_insert_with(|| {
                if taken.insert(*vertex) {
                    return *vertex;
                }
                mesh.positions.push(mesh.positions[*vertex]);
                mesh.positions.len() - 1
            });
        }
        for edge in &mut edges {
            edge.ends = corners_at
                .get(&edge.sorted())
                .map_or(edge.ends, |own| own.map(|at| mesh.corners[at]));
        }
        Self { mesh, edges }
    }
}
