//! How much memory a scene will take, from its counts alone, so that one which cannot fit is refused and never built.
//!
//! The figures are fitted to the peak resident memory of square sheets from 32² to 512² nodes.

mod limit;

use std::ops::{Add, AddAssign};

use crate::sparse::Backend;
use crate::{Error, Result, Settings};
use limit::Limit;
pub use limit::memory_allowed;

/// The program and its buffers, in bytes.
const PROCESS: f64 = 12e6;

/// Bytes for each node of fabric: its meshes and terms; Newton's vectors and Jacobians; the factor, for each
/// level of nested dissection; and the trees and pairs of contact.
const MODEL: f64 = 3600.0;
const WORKSPACE: f64 = 5600.0;
const FACTOR_LEVEL: f64 = 600.0;
const CONTACT: f64 = 14000.0;

/// What statics adds to the solver's memory for fabric, whose whole bending it factorises. That is less on a regular mesh.
const STATICS: f64 = 0.8;

/// Bytes for each triangle of a body or an obstacle, and for each node or link of a network.
const SOLID_TRIANGLE: f64 = 600.0;
const LINK: f64 = 2000.0;

/// What a sheet is made of, which decides how far each node's stiffness reaches.
#[derive(Clone, Copy, Debug)]
pub enum Weave {
    /// A net of springs.
    Springs,
    /// A membrane that bends as a plate.
    Fabric,
}

/// The memory of some objects, in bytes, by what it is needed for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Footprint {
    model: f64,
    solver: f64,
    statics: f64,
    contact: f64,
}

impl Footprint {
    /// The memory of a sheet of any shape.
    pub fn of_sheet(vertices: usize, triangles: usize, weave: Weave, dimension: usize) -> Self {
        let nodes = triangles as f64 / 2.0;
        // By Euler's formula a disc has 2 V - T - 2 border vertices, and a long border makes a narrow sheet. With
        // more vertices than that allows, the triangles are still to be welded.
        let border = if vertices <= triangles + 2 { 2.0 * (vertices as f64 - nodes) } else { 0.0 };
        let width = nodes.sqrt().min(4.0 * nodes / border.max(1.0)).max(1.0);
        let reach = match weave {
            _ if dimension == 2 => 0.4,
            Weave::Springs => 0.8,
            Weave::Fabric => 1.25,
        };
        let solver = reach * nodes * (WORKSPACE + FACTOR_LEVEL * 2.0 * width.log2());
        let statics =
            if matches!(weave, Weave::Fabric) && dimension == 3 { STATICS * solver } else { 0.0 };
        Self { model: MODEL * nodes, solver, statics, contact: CONTACT * nodes }
    }

    /// The memory of a rectangular sheet.
    pub fn of_grid([columns, rows]: [usize; 2], weave: Weave, dimension: usize) -> Self {
        let cells = columns.saturating_sub(1).saturating_mul(rows.saturating_sub(1));
        // A grid past the limit on vertices is refused for that.
        match columns.checked_mul(rows).filter(|&vertices| vertices <= crate::MAX_VERTICES) {
            Some(vertices) => Self::of_sheet(vertices, 2 * cells, weave, dimension),
            None => Self::default(),
        }
    }

    /// The memory of a body or an obstacle.
    pub fn of_solid(triangles: usize) -> Self {
        Self::of_bytes(SOLID_TRIANGLE * triangles as f64)
    }

    /// The memory of point masses and their links.
    pub fn of_network(nodes_and_links: usize) -> Self {
        Self::of_bytes(LINK * nodes_and_links as f64)
    }

    /// So many bytes, which the solver does not add to.
    pub fn of_bytes(model: f64) -> Self {
        Self { model, ..Self::default() }
    }

    /// The same objects, if their equilibrium is to be found.
    pub fn in_statics(self) -> Self {
        Self { solver: self.solver + self.statics, statics: 0.0, ..self }
    }

    /// The peak of a process that builds the objects, and never steps them.
    pub fn to_build(self) -> u64 {
        (PROCESS + self.model) as u64
    }

    /// The peak of a process that steps them.
    pub fn to_run(self, settings: &Settings, collides: bool) -> u64 {
        let solver = match settings.cholesky.backend {
            _ if settings.integrator.is_explicit() => 0.0,
            Backend::Faer => 1.4 * self.solver,
            _ => self.solver,
        };
        self.to_build() + (solver + if collides { self.contact } else { 0.0 }) as u64
    }
}

impl Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            model: self.model + other.model,
            solver: self.solver + other.solver,
            statics: self.statics + other.statics,
            contact: self.contact + other.contact,
        }
    }
}

impl AddAssign for Footprint {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Refuses a peak of `needed` bytes that the process may not have, or that passes the `memory_limit` of a scene.
pub fn require(needed: u64, memory_limit: Option<u64>) -> Result<()> {
    let own =
        memory_limit.map(|allowed| Limit::on_resident("memory_limit under [solver]", allowed));
    match limit::of_process().into_iter().chain(own).min_by_key(|limit| limit.room()) {
        Some(limit) if needed > limit.room() => Err(Error::TooLarge {
            needed: limit.count(needed),
            allowed: limit.allowed,
            limit: limit.name,
        }),
        _ => Ok(()),
    }
}

/// A number of bytes to three digits, such as `3.07 GB`.
pub(crate) fn in_words(bytes: u64) -> String {
    let rounded: f64 = format!("{:.2e}", bytes as f64).parse().unwrap_or_default();
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let (size, unit) =
        units.into_iter().find(|&(size, _)| rounded >= size).unwrap_or((1.0, "bytes"));
    format!("{} {unit}", rounded / size)
}
