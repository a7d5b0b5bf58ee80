//! The elimination tree of an order, and the size of each column of its factor. Both take time that is
//! nearly linear in the entries of the matrix, however large the factor is.

use super::tree::Size;
use crate::BlockPattern;
use crate::ordering::Graph;

pub(super) struct Elimination {
    pub sequence: Vec<u32>,
    /// For each place in the sequence, its parent and the size of its columns.
    pub parents: Vec<Option<usize>>,
    pub sizes: Vec<Size>,
}

impl Elimination {
    pub fn new(pattern: &BlockPattern, graph: &Graph, sequence: Vec<u32>) -> Self {
        let mut places = vec![0; sequence.len()];
        sequence.iter().enumerate().for_each(|(place, &node)| places[node as usize] = place);
        let neighbours =
            |place: usize| graph[sequence[place] as usize].iter().map(|&at| places[at as usize]);
        let width = |place: usize| pattern.rows(sequence[place] as usize).len();

        // Liu: a row becomes the parent of the roots of the trees that it touches so far.
        let (mut parents, mut forest) = (vec![None; places.len()], Forest::new(places.len()));
        for row in 0..places.len() {
            for column in neighbours(row).filter(|&column| column < row) {
                let root = forest.root(column);
                if root != row {
                    (parents[root], forest.0[root]) = (Some(row), row);
                }
            }
        }

        // Gilbert, Ng and Peyton: a row has an entry at each column on the ways up to it from its entries
        // in the matrix. It is counted in where a way starts, and out where one joins another or ends.
        let (mut changes, mut last) = (vec![0; places.len()], vec![None; places.len()]);
        let mut forest = Forest::new(places.len());
        for column in postorder(&parents) {
            for row in neighbours(column).filter(|&row| row > column) {
                let end = last[row].replace(column).map_or(row, |earlier| forest.root(earlier));
                changes[column] += width(row) as isize;
                changes[end] -= width(row) as isize;
            }
            forest.0[column] = parents[column].unwrap_or(column);
        }
        let sizes = parents.iter().enumerate().map(|(column, parent)| {
            parent.iter().for_each(|&parent| changes[parent] += changes[column]);
            Size { own: width(column), below: changes[column].unsigned_abs() }
        });
        Self { sizes: sizes.collect(), sequence, parents }
    }

    /// The additions and multiplications of a factorisation with no padding.
    pub fn flops(&self) -> f64 {
        self.sizes.iter().fold(0.0, |sum, size| sum + size.flops())
    }
}

/// Each place with its subtree just before it. Parents are later than their children.
fn postorder(parents: &[Option<usize>]) -> Vec<usize> {
    let mut counts = vec![1; parents.len()];
    for (place, parent) in parents.iter().enumerate() {
        parent.iter().for_each(|&parent| counts[parent] += counts[place]);
    }
    // Where the room that is left for each one's children ends, and that for the roots.
    let (mut order, mut ends, mut roots_end) =
        (vec![0; parents.len()], vec![0; parents.len()], parents.len());
    for (place, parent) in parents.iter().enumerate().rev() {
        let end = parent.map_or(&mut roots_end, |parent| &mut ends[parent]);
        let at = *end - 1;
        *end -= counts[place];
        (order[at], ends[place]) = (place, at);
    }
    order
}

/// For each place, an ancestor; itself if it is a root.
struct Forest(Vec<usize>);

impl Forest {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// Ancestors are later places, so the walk ends.
    fn root(&mut self, mut place: usize) -> usize {
        while self.0[place] != place {
            self.0[place] = self.0[self.0[place]];
            place = self.0[place];
        }
        place
    }
}
