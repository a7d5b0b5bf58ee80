//! The fused kernel of undamped springs: the pull `k (1 - L / l) d` of a span `d` with the length `l`.

use tautcloth_core::Point;
use tautcloth_core::fused::{Eight, Findings, Fusion, Group, Job, Kernel, Quad, dispatch};

use crate::Spring;

struct Springs<'a>(&'a [Spring]);

pub(crate) fn fusion(springs: &[Spring]) -> Option<Box<dyn Fusion + '_>> {
    let is_plain = |spring: &Spring| {
        spring.damping == 0.0 && matches!(spring.ends, [Point::Node(_), Point::Node(_)])
    };
    springs.iter().all(is_plain).then(|| Box::new(Springs(springs)) as _)
}

impl Fusion for Springs<'_> {
    fn cost(&self) -> f64 {
        0.4
    }

    fn laplacian(&self, element: usize, weights: &mut [f64]) {
        weights
            .copy_from_slice(&[1.0, -1.0, -1.0, 1.0].map(|sign| sign * self.0[element].stiffness));
    }

    fn kernel(&self, elements: &[usize], corners: &[u32]) -> Box<dyn Kernel> {
        let parameters = |at: usize, weight: f64| {
            [weight * self.0[elements[at]].stiffness, self.0[elements[at]].rest_length]
        };
        Box::new(Groups(Group::all(corners, parameters)))
    }
}

struct Groups(Vec<Group<1, 2>>);

impl Kernel for Groups {
    fn set_bases(&mut self, bases: &[Quad]) {
        Group::set_bases(&mut self.0, bases);
    }

    fn add_forces(&mut self, shifts: &[Quad], forces: &mut [Quad]) -> Findings {
        dispatch(Pulling(&self.0, shifts, forces));
        Findings::default()
    }
}

struct Pulling<'a>(&'a [Group<1, 2>], &'a [Quad], &'a mut [Quad]);

impl Job for Pulling<'_> {
    type Output = ();

    #[inline(always)]
    fn run<T: Eight>(self, zero: T) {
        let Self(groups, shifts, forces) = self;
        for group in groups {
            let ([span], [stiffness, rest_length]) = (group.arms(zero, shifts), &group.parameters);
            // Ends that meet have no direction to push along.
            let length = span.square().max(zero.like(f32::MIN_POSITIVE.into())).sqrt();
            let pull = zero.load(stiffness) * ((zero.load(rest_length) - length) / length);
            group.add(zero, [span * pull], forces);
        }
    }
}
