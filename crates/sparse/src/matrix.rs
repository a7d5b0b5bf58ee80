//! A symmetric matrix, stored as its lower triangle in compressed columns.

use std::ops::Range;
use std::sync::Arc;

use crate::Error;

/// The most rows that a matrix may have.
pub const MAX_ORDER: usize = 1 << 26;

/// The asymmetry that rounding can explain, relative to the largest entry of the two rows.
const SYMMETRY: f64 = 1e-9;

/// Where the entries of a lower triangle are. Rows increase within each column.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Pattern {
    pub column_starts: Vec<usize>,
    pub rows: Vec<usize>,
}

impl Pattern {
    pub fn order(&self) -> usize {
        self.column_starts.len() - 1
    }

    /// Where the entries of `column` are stored.
    pub fn span(&self, column: usize) -> Range<usize> {
        self.column_starts[column]..self.column_starts[column + 1]
    }

    /// The row and column of each entry, in the order of storage.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        self.column_starts.windows(2).enumerate().flat_map(|(column, span)| {
            self.rows[span[0]..span[1]].iter().map(move |&row| (row, column))
        })
    }
}

/// A sparse symmetric matrix. Entries that were given as zero stay in its pattern.
#[derive(Clone, Debug, PartialEq)]
pub struct SymmetricMatrix {
    pub(crate) pattern: Arc<Pattern>,
    pub(crate) values: Vec<f64>,
}

impl SymmetricMatrix {
    /// The matrix of `order` rows with these entries of row, column and value, from both
    /// triangles and in any order. Entries at the same place add up.
    pub fn from_triplets(
        order: usize,
        triplets: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, Error> {
        if order > MAX_ORDER {
            return Err(Error::TooLarge { order });
        }
        // Each entry is filed below the diagonal, with its value on the side that it came from.
        let mut entries = Vec::new();
        let mut largest = vec![0.0_f64; order];
        for (row, column, value) in triplets {
            if row.max(column) >= order {
                return Err(Error::OutOfRange { row, column, order });
            }
            require_finite(row, column, value)?;
            largest[row] = largest[row].max(value.abs());
            let sides = [row >= column, row <= column].map(|here| if here { value } else { 0.0 });
            entries.push(((row.min(column), row.max(column)), sides));
        }
        entries.sort_by_key(|&(place, _)| place);

        let mut column_starts = vec![0; order + 1];
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
            let (column, row) = repeats[0].0;
            let [lower, upper] = [0, 1].map(|side| repeats.iter().map(|e| e.1[side]).sum::<f64>());
            require_finite(row, column, lower)?;
            if (lower - upper).abs() > SYMMETRY * largest[row].max(largest[column]) {
                return Err(Error::NotSymmetric { row, column, lower, upper });
            }
            column_starts[column + 1] += 1;
            rows.push(row);
            values.push(lower);
        }
        for column in 0..order {
            column_starts[column + 1] += column_starts[column];
        }
        Ok(Self { pattern: Arc::new(Pattern { column_starts, rows }), values })
    }

    /// The same from the entries on and below the diagonal alone.
    pub fn from_lower_triplets(
        order: usize,
        triplets: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, Error> {
        let lower = Vec::from_iter(triplets);
        match lower.iter().find(|(row, column, _)| row < column) {
            Some(&(row, column, _)) => Err(Error::AboveDiagonal { row, column }),
            None => Self::from_triplets(order, lower.into_iter().flat_map(with_mirror)),
        }
    }

    /// The entry on the diagonal in a `row`.
    pub(crate) fn diagonal(&self, row: usize) -> f64 {
        self.pattern
            .span(row)
            .next()
            .filter(|&first| self.pattern.rows[first] == row)
            .map_or(0.0, |first| self.values[first])
    }

    pub(crate) fn zeros(pattern: Pattern) -> Self {
        Self { values: vec![0.0; pattern.rows.len()], pattern: Arc::new(pattern) }
    }

    /// The number of rows, which is also the number of columns.
    pub fn order(&self) -> usize {
        self.pattern.order()
    }

    /// The number of entries on and below the diagonal.
    pub fn stored_entries(&self) -> usize {
        self.values.len()
    }

    /// Whether `other` has its entries in the same places, so that one analysis serves both.
    pub fn has_pattern_of(&self, other: &Self) -> bool {
        self.pattern == other.pattern
    }

    /// The entries on and below the diagonal, column by column.
    pub fn lower_triplets(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.pattern.entries().zip(&self.values).map(|((row, column), &value)| (row, column, value))
    }

    /// The entries of both triangles.
    pub fn triplets(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.lower_triplets().flat_map(with_mirror)
    }

    /// The product of the matrix and `vector`.
    pub fn multiply(&self, vector: &[f64]) -> Result<Vec<f64>, Error> {
        require_length(vector.len(), self.order())?;
        let mut product = vec![0.0; vector.len()];
        for (row, column, value) in self.triplets() {
            product[row] += value * vector[column];
        }
        Ok(product)
    }
}

fn with_mirror(
    (row, column, value): (usize, usize, f64),
) -> impl Iterator<Item = (usize, usize, f64)> {
    std::iter::once((row, column, value)).chain((row != column).then_some((column, row, value)))
}

pub(crate) fn require_length(length: usize, order: usize) -> Result<(), Error> {
    if length == order { Ok(()) } else { Err(Error::WrongLength { length, order }) }
}

fn require_finite(row: usize, column: usize, value: f64) -> Result<(), Error> {
    if value.is_finite() { Ok(()) } else { Err(Error::NotFinite { row, column, value }) }
}
