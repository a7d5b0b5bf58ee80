//! Joins the borders of panels that lie side by side.

use std::collections::{BTreeMap, HashMap};

use crate::{Error, Mesh, Vec3};

/// The most border vertices that may be near one. More means that the distance is far too long.
const MOST_NEIGHBOURS: usize = 1024;

/// A mesh whose borders have been joined, and the way back to the one that it was made of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Welded {
    /// The same faces in the same order, over fewer vertices.
    pub mesh: Mesh,
    /// For each vertex of the original, the one that it has become.
    pub vertices: Vec<usize>,
}

impl Mesh {
    /// Joins border vertices that are within `distance` (m) of each other, where the first of them is.
    ///
    /// The nearest are joined first, and never two of one face or thread, so nothing collapses.
    pub fn welded(&self, distance: f64) -> Result<Welded, Error> {
        if !(distance.is_finite() && distance >= 0.0) {
            let problem =
                format!("the distance is {distance} m, but must be finite, and zero or more");
            return Err(Error::invalid("weld", problem));
        }
        Ok(self.merged(&self.join(self.near_on_borders(distance)?)))
    }

    /// Joins the ends of each thread, midway between them, and drops the threads. It never joins two vertices of one face.
    pub fn stitched(&self) -> Welded {
        let panels = self.without_threads();
        let mut welded = panels.merged(&panels.join(self.threads.clone()));
        let mut sums = vec![(Vec3::zeros(), 0.0); welded.mesh.positions.len()];
        for (&vertex, position) in welded.vertices.iter().zip(&self.positions) {
            sums[vertex] = (sums[vertex].0 + position, sums[vertex].1 + 1.0);
        }
        welded.mesh.positions = sums.into_iter().map(|(sum, count)| sum / count).collect();
        welded
    }

    /// Makes each vertex the one that `firsts` has for it, which is itself or an earlier one.
    pub(crate) fn merged(&self, firsts: &[usize]) -> Welded {
        let kept: Vec<usize> =
            (0..firsts.len()).filter(|&vertex| firsts[vertex] == vertex).collect();
        let vertices: Vec<usize> =
            firsts.iter().map(|first| kept.partition_point(|at| at < first)).collect();
        let mut mesh = Self {
            positions: kept.iter().map(|&vertex| self.positions[vertex]).collect(),
            corners: self.corners.iter().map(|&corner| vertices[corner]).collect(),
            threads: self.threads.iter().map(|ends| ends.map(|end| vertices[end])).collect(),
            ..self.clone()
        };
        mesh.take_vertex_data(self, &kept, |vertex| Some(vertices[vertex]));
        Welded { mesh, vertices }
    }

    /// The pairs of border vertices within `distance`, the nearest first.
    fn near_on_borders(&self, distance: f64) -> Result<Vec<[usize; 2]>, Error> {
        let size = self.positions.iter().map(Vec3::amax).fold(f64::MIN_POSITIVE, f64::max);
        let width = distance.max(1e-12 * size);

        let (mut cells, mut pairs) = (HashMap::<[i64; 3], Vec<usize>>::new(), Vec::new());
        for vertex in self.border() {
            let position = self.positions[vertex];
            let cell @ [x, y, z] = position.map(|part| (part / width).floor() as i64).into();
            let around = (0..27).map(|at| [x + at % 3 - 1, y + at / 3 % 3 - 1, z + at / 9 - 1]);
            let others: Vec<usize> =
                around.filter_map(|at| cells.get(&at)).flatten().copied().collect();
            if others.len() > MOST_NEIGHBOURS {
                let problem = format!(
                    "over {MOST_NEIGHBOURS} border vertices are about {distance} m from it; \
                     weld over a shorter distance"
                );
                return Err(Error::invalid(format_args!("vertex {vertex}"), problem));
            }
            let apart =
                others.iter().map(|&at| ((self.positions[at] - position).norm(), [at, vertex]));
            pairs.extend(apart.filter(|&(apart, _)| apart <= distance));
            cells.entry(cell).or_default().push(vertex);
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        Ok(pairs.into_iter().map(|(_, pair)| pair).collect())
    }

    /// For each vertex, the first of those that the `pairs` join it to.
    fn join(&self, pairs: Vec<[usize; 2]>) -> Vec<usize> {
        // For the first of each group: its members, and the faces and threads that they are in.
        let alone = |&vertex: &usize| (vertex, (vec![vertex], Vec::new()));
        let mut groups: BTreeMap<usize, _> = pairs.iter().flatten().map(alone).collect();
        for (number, cell) in self.faces().chain(self.threads.iter().map(|it| &it[..])).enumerate()
        {
            for vertex in cell {
                groups.entry(*vertex).and_modify(|(_, cells)| cells.push(number));
            }
        }
        let mut firsts: Vec<usize> = (0..self.positions.len()).collect();
        for [a, b] in pairs {
            let (first, second) = (firsts[a].min(firsts[b]), firsts[a].max(firsts[b]));
            let is_shared = |cell| groups[&first].1.binary_search(cell).is_ok();
            if first == second || groups[&second].1.iter().any(is_shared) {
                continue;
            }
            let (members, cells) = groups.remove(&second).unwrap_or_default();
            members.iter().for_each(|&member| firsts[member] = first);
            groups.entry(first).and_modify(|group| {
                group.0.extend(members);
                group.1.extend(cells);
                group.1.sort_unstable();
            });
        }
        firsts
    }
}
