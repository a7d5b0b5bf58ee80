//! A symmetric matrix as dense blocks between nodes: runs of one to three rows, such as the free
//! coordinates of a point.
//!
//! Analysis works on the nodes, whose graph is nine times smaller than that of the rows. The values
//! are never stored: the factorisation asks for each block as it reaches the block's place.

use std::ops::Range;

use crate::matrix::Pattern;
use crate::{Lists, SymmetricMatrix};

/// The most rows of a node.
const WIDEST: usize = 3;

/// The entries of a block, column by column. Those past the widths of its nodes, and those above the
/// diagonal of the matrix, may be anything.
pub type Block = [[f64; WIDEST]; WIDEST];

/// Writes as many blocks as there is room for, from the given place on.
pub type Blocks<'a> = &'a (dyn Fn(usize, &mut [Block]) + Sync);

/// Where the blocks of a lower triangle are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockPattern {
    /// The first row of each node, and the order at the end.
    first_rows: Vec<usize>,
    /// For each node, the nodes of the blocks in its columns: itself, then later ones in increasing
    /// order. A block's number is its place among all these.
    columns: Lists<u32>,
}

impl BlockPattern {
    /// The pattern of nodes that start at `first_rows`, which ends with the order. The list of each
    /// in `columns` increases, and starts with itself.
    pub fn new(first_rows: Vec<usize>, columns: Lists<u32>) -> Self {
        Self { first_rows, columns }
    }

    /// The pattern of a matrix, whose nodes are runs of rows with the same neighbours. Its blocks are
    /// full but for missing diagonal entries.
    pub(crate) fn of(pattern: &Pattern) -> Self {
        let order = pattern.order();
        let off_diagonal = pattern.entries().filter(|(row, column)| row != column);
        let to_left = Lists::grouped(order, off_diagonal.map(|(row, column)| (row, column as u32)));
        let below = |column: usize| {
            let rows = &pattern.rows[pattern.span(column)];
            rows.strip_prefix(&[column]).unwrap_or(rows)
        };
        let follows = |row: usize| {
            below(row - 1).strip_prefix(&[row]) == Some(below(row))
                && to_left[row].strip_suffix(&[row as u32 - 1]) == Some(&to_left[row - 1])
        };
        let (mut first_rows, mut nodes) = (Vec::new(), Vec::with_capacity(order));
        for row in 0..order {
            if !first_rows.last().is_some_and(|first| row - first < WIDEST && follows(row)) {
                first_rows.push(row);
            }
            nodes.push(first_rows.len() as u32 - 1);
        }
        let columns = first_rows.iter().map(|&first| {
            let leaders = below(first).iter().filter(|&&row| nodes[row] != nodes[row - 1]);
            [nodes[first]].into_iter().chain(leaders.map(|&row| nodes[row]))
        });
        let columns = columns.collect();
        first_rows.push(order);
        Self { first_rows, columns }
    }

    /// The number of rows of the matrix.
    pub fn order(&self) -> usize {
        self.first_rows[self.nodes()]
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.columns.owners()
    }

    /// The rows of `node`.
    #[inline]
    pub fn rows(&self, node: usize) -> Range<usize> {
        self.first_rows[node]..self.first_rows[node + 1]
    }

    /// The numbers of the blocks in the columns of `node`. The first is on the diagonal.
    pub fn column(&self, node: usize) -> Range<usize> {
        self.columns.span(node)
    }

    /// The number of the block at a row and a column of nodes, if it is there.
    #[inline]
    pub fn find(&self, [row, column]: [u32; 2]) -> Option<usize> {
        let column = column as usize;
        Some(self.column(column).start + self.columns[column].binary_search(&row).ok()?)
    }

    /// This pattern with `more` blocks, which it must lack.
    #[must_use]
    pub fn with(&self, mut more: Vec<[u32; 2]>) -> Self {
        more.sort_unstable_by_key(|&[row, column]| (column, row));
        more.dedup();
        let (mut columns, mut rows) = (Lists::default(), Vec::new());
        let mut more = more.into_iter().peekable();
        for column in 0..self.nodes() {
            self.columns[column].clone_into(&mut rows);
            while let Some([row, _]) = more.next_if(|block| block[1] as usize == column) {
                rows.push(row);
            }
            rows.sort_unstable();
            columns.push(rows.iter().copied());
        }
        Self::new(self.first_rows.clone(), columns)
    }

    /// The nodes of the rows and of the columns of each block, by number.
    pub fn blocks(&self) -> impl Iterator<Item = [usize; 2]> + Clone {
        self.columns.pairs().map(|(column, &row)| [row as usize, column])
    }

    /// The matrix of `blocks`, which are in the order of their numbers, entry by entry.
    pub fn matrix(&self, blocks: Blocks) -> SymmetricMatrix {
        let (mut column_starts, mut rows) = (vec![0], Vec::new());
        for node in 0..self.nodes() {
            for column in self.rows(node) {
                let all = self.columns[node].iter().flat_map(|&node| self.rows(node as usize));
                rows.extend(all.filter(|&row| row >= column));
                column_starts.push(rows.len());
            }
        }
        let mut matrix = SymmetricMatrix::zeros(Pattern { column_starts, rows });
        self.fill(&mut matrix, blocks);
        matrix
    }

    /// Gives new values to a result of [`matrix`](Self::matrix).
    pub(crate) fn fill(&self, matrix: &mut SymmetricMatrix, blocks: Blocks) {
        let mut values = Vec::new();
        for node in 0..self.nodes() {
            let mut next = [0; WIDEST];
            for (next, column) in next.iter_mut().zip(self.rows(node)) {
                *next = matrix.pattern.column_starts[column];
            }
            values.resize(self.column(node).len(), Block::default());
            blocks(self.column(node).start, &mut values);
            for (block, &other) in values.iter().zip(&self.columns[node]) {
                let height = self.rows(other as usize).len();
                for j in 0..self.rows(node).len() {
                    let entries = &block[j][if other as usize == node { j } else { 0 }..height];
                    matrix.values[next[j]..][..entries.len()].copy_from_slice(entries);
                    next[j] += entries.len();
                }
            }
        }
    }
}

/// Reads the blocks of matrices of one pattern from their entries.
pub(crate) struct Reader(Vec<[Stretch; WIDEST]>);

/// The stored entries of one column of a block, and the first row that they fill.
#[derive(Clone, Copy, Default)]
struct Stretch {
    start: u32,
    length: u8,
    row: u8,
}

impl Reader {
    pub fn new(pattern: &Pattern, blocks: &BlockPattern) -> Self {
        let mut next = pattern.column_starts.clone();
        let stretches = blocks.blocks().map(|nodes| {
            let [rows, columns] = nodes.map(|node| blocks.rows(node));
            let mut stretches = [Stretch::default(); WIDEST];
            for (stretch, column) in stretches.iter_mut().zip(columns) {
                let unread = &pattern.rows[next[column]..pattern.column_starts[column + 1]];
                let length = unread.iter().take_while(|row| rows.contains(row)).count();
                let (start, row) = (next[column] as u32, (rows.len() - length) as u8);
                *stretch = Stretch { start, length: length as u8, row };
                next[column] += length;
            }
            stretches
        });
        Self(stretches.collect())
    }

    /// The same for blocks in another `order`.
    pub fn arranged(&self, order: &[u32]) -> Self {
        Self(order.iter().map(|&number| self.0[number as usize]).collect())
    }

    pub fn read(&self, values: &[f64], first: usize, blocks: &mut [Block]) {
        let columns = blocks.as_flattened_mut().iter_mut().zip(self.0[first..].as_flattened());
        for (column, &Stretch { start, length, row }) in columns {
            let values = &values[start as usize..];
            if let Some(&whole) = values.first_chunk().filter(|_| row == 0 && length > 0) {
                *column = whole;
            } else {
                *column = [0.0; WIDEST];
                column[row.into()..][..length.into()].copy_from_slice(&values[..length.into()]);
            }
        }
    }
}
