//! Fused kernels for explicit steps: each goes from the positions to the forces in one pass, eight elements at a time.
//!
//! They work in single precision, and the state stays in double. A position is a base and a small shift from that, each in single
//! precision, and the two are differenced apart. So a strain is good to about 1e-7, wherever the element is.

mod eight;
mod group;
mod indices;
mod viscous;

pub use eight::{Eight, Job, Octet, Quad, dispatch};
pub use group::Group;
pub use viscous::Viscous;

use crate::Vec3;

/// A term whose forces a [`Kernel`] can give.
pub trait Fusion: Sync {
    /// The work of an element, where that of an isotropic triangle is 1.
    fn cost(&self) -> f64;

    /// Whether it is usually so soft beside stretch that it may act far less often. It then needs no Laplacian.
    fn is_soft(&self) -> bool {
        false
    }

    /// Writes the `weights` of a graph Laplacian that is at least as stiff as an `element` at its rest size, however that is
    /// turned. They are in N/m, with a row for each of its points. Its viscosity counts times a `rate` in 1/s.
    fn laplacian(&self, _element: usize, _rate: f64, _weights: &mut [f64]) {}

    /// The kernel of some `elements`. `corners` has the points of each in turn, as indices into the kernel's vectors.
    fn kernel(&self, elements: &[usize], corners: &[u32]) -> Box<dyn Kernel>;
}

/// The forces of some elements.
pub trait Kernel: Send + Sync {
    /// Takes the `bases` from which the points are shifted, in m.
    fn set_bases(&mut self, bases: &[Quad]);

    /// Takes what its term has [saved](crate::Term::save).
    fn recall(&mut self, _memory: &[f64]) {}

    /// Takes the time in s from each call of [`add_forces`](Self::add_forces) to the next, and returns whether it is viscous. It
    /// then takes its rates from the difference between two calls, so the forces of the first are of no use.
    fn set_step(&mut self, _dt: f64) -> bool {
        false
    }

    /// Adds the `forces` in N at these `shifts` in m.
    fn add_forces(&mut self, shifts: &[Quad], forces: &mut [Quad]) -> Findings;
}

/// What a kernel has noticed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Findings {
    /// By what share stretch has made any element stiffer than its Laplacian.
    pub stiffening: f64,
    /// Whether its term must accept this pose, and be recalled, before the points move on.
    pub is_memory_stale: bool,
    /// Whether an element has reached the barrier of its limit, which the kernel leaves out.
    pub is_at_limit: bool,
}

impl Findings {
    /// The same of viscous elements. Stiffening shortens their stable step by itself, and not by its root.
    pub fn with_viscosity(self) -> Self {
        Self { stiffening: self.stiffening * (2.0 + self.stiffening), ..self }
    }

    /// Those of both.
    pub fn and(self, other: Self) -> Self {
        Self {
            stiffening: self.stiffening.max(other.stiffening),
            is_memory_stale: self.is_memory_stale || other.is_memory_stale,
            is_at_limit: self.is_at_limit || other.is_at_limit,
        }
    }
}

/// A `vector` in single precision.
#[inline(always)]
pub fn narrow(vector: Vec3) -> Quad {
    [vector.x as f32, vector.y as f32, vector.z as f32, 0.0]
}

/// A vector in double precision.
#[inline(always)]
pub fn widen([x, y, z, _]: Quad) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}
