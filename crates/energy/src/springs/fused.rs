//! The fused kernel of springs: the pull `(k (l - L) + c dl/dt) d / l` of a span `d` with the length `l`.

use tautcloth_core::Point;
use tautcloth_core::fused::{Eight, Findings, Fusion, Group, Job, Kernel, Quad, Viscous, dispatch};

use crate::Spring;

struct Springs<'a>(&'a [Spring]);

pub(crate) fn fusion(springs: &[Spring]) -> Option<Box<dyn Fusion + '_>> {
    let is_plain = |spring: &Spring| matches!(spring.ends, [Point::Node(_), Point::Node(_)]);
    springs.iter().all(is_plain).then(|| Box::new(Springs(springs)) as _)
}

impl Fusion for Springs<'_> {
    fn cost(&self) -> f64 {
        0.4
    }

    fn laplacian(&self, element: usize, rate: f64, weights: &mut [f64]) {
        let Spring { stiffness, damping, .. } = self.0[element];
        weights.copy_from_slice(
            &[1.0, -1.0, -1.0, 1.0].map(|sign| sign * (stiffness + rate * damping)),
        );
    }

    fn kernel(&self, elements: &[usize], corners: &[u32]) -> Box<dyn Kernel> {
        let parameters = |at: usize, weight: f64| {
            [weight * self.0[elements[at]].stiffness, self.0[elements[at]].rest_length]
        };
        let viscous = Viscous::all(elements.iter().map(|&element| self.0[element].damping));
        Box::new(Groups(Group::all(corners, parameters), viscous))
    }
}

struct Groups(Vec<Group<1, 2>>, Viscous<1>);

impl Kernel for Groups {
    fn set_bases(&mut self, bases: &[Quad]) {
        Group::set_bases(&mut self.0, bases);
    }

    fn set_step(&mut self, dt: f64) -> bool {
        self.1.set_step(dt)
    }

    fn add_forces(&mut self, shifts: &[Quad], forces: &mut [Quad]) -> Findings {
        dispatch(Pulling(self, shifts, forces));
        Findings::default()
    }
}

struct Pulling<'a>(&'a mut Groups, &'a [Quad], &'a mut [Quad]);

impl Job for Pulling<'_> {
    type Output = ();

    #[inline(always)]
    fn run<T: Eight>(self, zero: T) {
        let Self(Groups(groups, viscous), shifts, forces) = self;
        for (index, group) in groups.iter().enumerate() {
            let ([span], [stiffness, rest_length]) = (group.arms(zero, shifts), &group.parameters);
            // Ends that meet have no direction to push along.
            let length = span.square().max(zero.like(f32::MIN_POSITIVE.into())).sqrt();
            let mut pull = zero.load(stiffness) * ((zero.load(rest_length) - length) / length);
            if let Some([tension]) = viscous.respond(index, [length]) {
                pull = pull - tension / length;
            }
            group.add(zero, [span * pull], forces);
        }
    }
}
