//! Viscosity in a fused kernel, which sees no velocities: a rate is the change since the last step, over its length.

use std::array::from_fn;

use super::{Eight, Octet};

/// The dampers of a kernel's elements, each on `M` quantities.
pub struct Viscous<const M: usize> {
    /// For each group, the coefficients and the quantities of the last step. It is empty if no element is damped.
    groups: Vec<(Octet, [Octet; M])>,
    /// One over the step, in 1/s.
    rate: f64,
}

impl<const M: usize> Viscous<M> {
    /// The dampers with the `coefficients` of each element in turn.
    pub fn all(coefficients: impl Iterator<Item = f64>) -> Self {
        let all = Vec::from_iter(coefficients.map(|coefficient| coefficient as f32));
        let is_any = all.iter().any(|&coefficient| coefficient > 0.0);
        let groups = all.chunks(8).filter(|_| is_any).map(|own| {
            (Octet(from_fn(|lane| own.get(lane).copied().unwrap_or(0.0))), [Octet::default(); M])
        });
        Self { groups: groups.collect(), rate: 0.0 }
    }

    /// Whether any element is damped.
    pub fn is_any(&self) -> bool {
        !self.groups.is_empty()
    }

    /// See [`Kernel::set_step`](super::Kernel::set_step).
    pub fn set_step(&mut self, dt: f64) -> bool {
        self.rate = dt.recip();
        self.is_any()
    }

    /// The coefficients of the group at an `index` times the rates of its `quantities`, if any element is damped.
    #[inline(always)]
    pub fn respond<T: Eight>(&mut self, index: usize, mut quantities: [T; M]) -> Option<[T; M]> {
        let (coefficients, before) = self.groups.get_mut(index)?;
        for (now, before) in quantities.iter_mut().zip(before) {
            let change = *now - now.load(before);
            (*before, *now) = (now.octet(), now.load(coefficients).times(self.rate) * change);
        }
        Some(quantities)
    }
}
