//! A list of overlaps, to read or to look at.

use std::fmt;
use std::ops::Deref;

use crate::{Mesh, Overlap, Result};

/// How many are named in a message.
const MOST_NAMED: usize = 5;

/// The places where things pass through or meet each other. It is used as a slice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlaps(pub(super) Vec<Overlap>);

impl Overlaps {
    /// The triangles that overlap, to be saved and opened beside the scene. An edge or a point is a triangle
    /// with no area.
    pub fn mesh(&self) -> Result<Mesh> {
        let parts =
            || self.iter().flat_map(|overlap| &overlap.parts).filter(|it| !it.corners.is_empty());
        let corners =
            parts().flat_map(|it| [0, 1, 2].map(|at| it.corners[at.min(it.corners.len() - 1)]));
        Ok(Mesh::new(corners, (0..parts().count()).map(|face| [0, 1, 2].map(|at| 3 * face + at)))?)
    }

    /// The names of their objects, in order.
    pub(super) fn objects(&self) -> Vec<String> {
        let parts = self.iter().flat_map(|overlap| &overlap.parts);
        let names: std::collections::BTreeSet<&str> = parts.map(|part| &*part.object).collect();
        names.into_iter().map(Into::into).collect()
    }
}

impl Deref for Overlaps {
    type Target = [Overlap];

    fn deref(&self) -> &[Overlap] {
        &self.0
    }
}

/// How many there are, and the deepest few.
impl fmt::Display for Overlaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut deepest: Vec<&Overlap> = self.iter().collect();
        deepest.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        write!(f, "overlapping pairs: {}", self.len())?;
        deepest.iter().take(MOST_NAMED).try_for_each(|overlap| write!(f, "\n  {overlap}"))?;
        match self.len().saturating_sub(MOST_NAMED) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
