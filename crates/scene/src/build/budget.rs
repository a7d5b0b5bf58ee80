//! The memory of a scene, which is counted before each object is built.

use tautcloth_simulation::internal::{Footprint, Weave, require_memory};
use tautcloth_simulation::{MAX_NODES, MAX_VERTICES, Mesh, Result};

use super::Builder;
use crate::description::Cloth;
use crate::document::Place;

/// A mesh takes up to this many times the bytes of its file while it is read.
const READING: f64 = 3.0;

impl Builder<'_> {
    /// Counts the `footprint` of what is described `at` a place.
    pub fn reserve(&mut self, at: Place, footprint: Footprint) -> Result<()> {
        self.scene.footprint += footprint;
        let limit = self.scene.sim.settings().cholesky.memory_limit;
        at.check(require_memory(self.scene.estimated_bytes(), Some(limit)))
    }

    /// Counts the grids of all `cloths` at once, since a line of text can ask for millions of nodes.
    pub fn reserve_grids(&mut self, cloths: &[Cloth], at: Place) -> Result<()> {
        let (mut total, mut footprint, mut last) = (0, Footprint::default(), None);
        for (cloth, at) in at.each(cloths) {
            let Some(nodes @ [columns, rows]) = cloth.grid.as_ref().map(|grid| grid.nodes) else {
                continue;
            };
            let at = at.key("grid").key("nodes");
            total += Some(columns.saturating_mul(rows))
                .filter(|&count| count <= MAX_VERTICES)
                .unwrap_or(0);
            if total > MAX_NODES {
                return Err(at.error(format!(
                    "{total} nodes in all are more than the limit of {MAX_NODES}; use fewer"
                )));
            }
            footprint += Footprint::of_grid(nodes, weave(cloth), at.dimension());
            last = Some(at);
        }
        last.map_or(Ok(()), |at| self.reserve(at, footprint))
    }

    /// Counts the `mesh` of a sheet.
    pub fn reserve_sheet(&mut self, at: Place, mesh: &Mesh, weave: Weave) -> Result<()> {
        let sheet = Footprint::of_sheet(
            mesh.positions().len(),
            mesh.triangle_count(),
            weave,
            at.dimension(),
        );
        self.reserve(at, sheet + Footprint::of_network(mesh.threads().len()))
    }

    /// Refuses to read a file of so many `bytes` that the process has no room for.
    pub fn require_room_to_read(&self, bytes: u64) -> Result<()> {
        let needed = self.scene.footprint + Footprint::of_bytes(READING * bytes as f64);
        require_memory(needed.to_build(), None)
    }
}

pub(super) fn weave(cloth: &Cloth) -> Weave {
    if cloth.springs.is_some() { Weave::Springs } else { Weave::Fabric }
}
