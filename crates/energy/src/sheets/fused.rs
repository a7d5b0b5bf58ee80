//! The fused kernel of membranes that wrinkle. It has the [law](super::stretch) of each triangle, written without branches. A viscous
//! stress is the time of the damping times the rate of the elastic one.
//!
//! Tensors are (mean, half difference, off-diagonal), as in [`wrinkling`](super::wrinkling).

use tautcloth_core::fused::{
    Eight, Findings, Fusion, Group, Job, Kernel, Octet, Quad, Viscous, dispatch, narrow, widen,
};
use tautcloth_core::{Kernel as _, Law, Point, Triple, Vec3};

use super::bowing::BOW;
use super::folding::{Folding, HIDDEN};
use super::green::Green;
use super::stretch::{CRUSHED, onset_of_limit};
use super::wrinkling::{MOST_ITERATIONS, Parts};
use crate::{Membrane, Stretch};

/// The groups that go through each phase together. One group alone would wait for its own square roots.
const BLOCK: usize = 8;

/// The square of a strain far under rounding, which keeps a divisor from being zero.
const TINY: f64 = 1e-30;

/// The minor strain under which the guard against collapse may act. The plumpness is at least half the lesser stretch.
const GUARDED: f64 = 2.0 * CRUSHED * CRUSHED - 0.5;

struct Membranes<'a> {
    all: &'a [Membrane],
    is_isotropic: bool,
}

pub(crate) fn fusion(all: &[Membrane]) -> Option<Box<dyn Fusion + '_>> {
    let is_plain = |it: &Membrane| {
        let is_on_nodes = it.corners.iter().all(|corner| matches!(corner, Point::Node(_)));
        is_on_nodes && it.rest.facing == 0.0 && parts(it).is_some()
    };
    let is_isotropic = all.iter().all(|it| it.material.is_isotropic());
    all.iter().all(is_plain).then(|| Box::new(Membranes { all, is_isotropic }) as _)
}

fn parts(membrane: &Membrane) -> Option<Parts> {
    membrane.wrinkling?.split(&membrane.material)
}

impl Fusion for Membranes<'_> {
    fn cost(&self) -> f64 {
        if self.is_isotropic { 1.0 } else { 3.0 }
    }

    /// The modulus is that of the fastest wave: along the warp, the weft or the bias.
    fn laplacian(&self, element: usize, rate: f64, weights: &mut [f64]) {
        let Membrane {
            material: Stretch { warp, weft, coupling, shear, .. },
            rest,
            area,
            damping,
            ..
        } = self.all[element];
        let modulus = warp.max(weft).max(0.25 * (warp + weft + 2.0 * coupling.abs()) + shear);
        weights.copy_from_slice(
            (area * modulus * (1.0 + rate * damping) * rest.shape * rest.shape.transpose())
                .as_slice(),
        );
    }

    fn kernel(&self, elements: &[usize], corners: &[u32]) -> Box<dyn Kernel> {
        if self.is_isotropic {
            self.triangles::<Isotropic, 10>(elements, corners)
        } else {
            self.triangles::<Woven, 14>(elements, corners)
        }
    }
}

impl Membranes<'_> {
    fn triangles<C: Cap, const P: usize>(
        &self,
        elements: &[usize],
        corners: &[u32],
    ) -> Box<dyn Kernel> {
        let parameters = |at: usize, weight: f64| {
            let (membrane, mut all) = (&self.all[elements[at]], [0.0; P]);
            let (shape, area) = (membrane.rest.shape, weight * membrane.area);
            all[..4].copy_from_slice(&[shape.m21, shape.m22, shape.m31, shape.m32]);
            // Only stiffnesses and stresses have the weight, so that a spare lane still has a law to solve.
            if let Some(parts) = parts(membrane) {
                all[4..6].copy_from_slice(&[area * parts.plain.x, area * parts.bowing]);
                C::write(&parts, area, &mut all[6..]);
            }
            all
        };
        let groups = Group::all(corners, parameters);
        let members = Vec::from_iter(elements.iter().map(|&at| self.all[at]));
        let onsets = members.iter().filter_map(|it| onset_of_limit(&it.material));
        let most_strain = onsets.fold(f64::INFINITY, f64::min);
        let folds = members.iter().any(|it| it.wrinkling.is_some_and(|it| it.folding > 0.0));
        let folding = members.chunks(8).filter(|_| folds).map(folding_parameters).collect();
        let viscous = Viscous::all(members.iter().map(|it| it.damping));
        Box::new(Triangles::<C, P> {
            viscous,
            groups,
            members,
            folding,
            most_strain,
            cap: std::marker::PhantomData,
        })
    }
}

/// The modulus of [`Folding`] times the area, its coupling and its shear, for the `members` of a group.
fn folding_parameters(members: &[Membrane]) -> [Octet; 3] {
    let mut parameters = [Octet::default(); 3];
    for (lane, Membrane { material, area, wrinkling, .. }) in members.iter().enumerate() {
        let Folding { modulus, coupling, shear } =
            Folding::of(material, wrinkling.map_or(0.0, |it| it.folding));
        for (parameter, value) in parameters.iter_mut().zip([area * modulus, coupling, shear]) {
            parameter.0[lane] = value as f32;
        }
    }
    parameters
}

/// The stress of [`Folding`] times the area, at a strain.
#[inline(always)]
fn folding_stress<T: Eight>(parameters: &[Octet; 3], [mean, half, off]: [T; 3]) -> [T; 3] {
    let (zero, one) = (mean.like(0.0), mean.like(1.0));
    let (modulus, coupling, shear) = (
        zero.load(&parameters[0]).times(0.5),
        zero.load(&parameters[1]),
        zero.load(&parameters[2]),
    );
    let (mean, half, off) =
        ((one + coupling) * mean + zero.like(HIDDEN), (one - coupling) * half, shear * off);
    let radius = (half * half + off * off + zero.like(TINY)).sqrt();
    let (major, minor) = (modulus * (mean + radius).min(zero), modulus * (mean - radius).min(zero));
    let deviator = (major - minor) / radius;
    [(one + coupling) * (major + minor), (one - coupling) * deviator * half, shear * deviator * off]
}

/// The capped part of a law, with parameters of its own.
trait Cap: Send + Sync + 'static {
    /// Writes the `parameters` of a triangle with these `parts` and this `area`.
    fn write(parts: &Parts, area: f64, parameters: &mut [f64]);

    /// The stress times the area, at a `strain` whose deviator has this `radius`.
    fn stress<T: Eight>(parameters: &[Octet], strain: [T; 3], radius: T, over_radius: T) -> [T; 3];
}

struct Isotropic;

impl Cap for Isotropic {
    fn write(Parts { capped, .. }: &Parts, area: f64, parameters: &mut [f64]) {
        let (bulk, shear) = (capped.moduli[0] + capped.moduli[2], 2.0 * capped.moduli[3]);
        parameters.copy_from_slice(&[
            area * bulk,
            area * shear,
            area * capped.cap,
            shear / (bulk + shear),
        ]);
    }

    /// The tension of a wrinkled triangle lies between the mean and the deviator of the trial, so two comparisons choose the case.
    #[inline(always)]
    fn stress<T: Eight>(
        parameters: &[Octet],
        [mean, half, off]: [T; 3],
        radius: T,
        over_radius: T,
    ) -> [T; 3] {
        let zero = mean.like(0.0);
        let (bulk, shear, cap, share) = (
            zero.load(&parameters[0]),
            zero.load(&parameters[1]),
            zero.load(&parameters[2]),
            zero.load(&parameters[3]),
        );
        let (taut, spread) = (bulk * mean, shear * radius);
        let tension = (spread + share * (taut + cap - spread)).max(zero);
        let deviator = spread.min(tension) * over_radius;
        [taut.max(tension - cap), deviator * half, deviator * off]
    }
}

struct Woven;

impl Cap for Woven {
    fn write(Parts { capped, plain, .. }: &Parts, area: f64, parameters: &mut [f64]) {
        let [warp, weft, coupling, shear] = capped.moduli;
        let (ratio, mean) = ((warp / weft).sqrt().sqrt(), (warp * weft).sqrt());
        let bulk = mean + coupling;
        // The last is what the plain part lacks of isotropy.
        let across = [(mean - coupling) / bulk, 2.0 * shear / bulk];
        parameters.copy_from_slice(&[
            ratio,
            ratio.recip(),
            area * bulk,
            capped.cap / bulk,
            across[0],
            across[1],
            area * capped.cap,
            area * (2.0 * plain.z - plain.x),
        ]);
    }

    /// See `nearest_woven_tension`, whose iteration all lanes take together. Stresses are over the bulk modulus until the end.
    #[inline(always)]
    fn stress<T: Eight>(parameters: &[Octet], [mean, half, off]: [T; 3], _: T, _: T) -> [T; 3] {
        let (zero, one, tiny) = (mean.like(0.0), mean.like(1.0), mean.like(TINY));
        let (ratio, inverse, bulk, cap) = (
            zero.load(&parameters[0]),
            zero.load(&parameters[1]),
            zero.load(&parameters[2]),
            zero.load(&parameters[3]),
        );
        let (first, second) = (zero.load(&parameters[4]), zero.load(&parameters[5]));
        let (warp, weft, cap) = (ratio * (mean + half), inverse * (mean - half), cap.times(0.5));
        let along = (warp + weft).times(0.5) + cap * (inverse + ratio);
        let trial = [first * (warp - weft).times(0.5) + cap * (inverse - ratio), second * off];
        let trial_length = (trial[0] * trial[0] + trial[1] * trial[1]).sqrt();
        let mut tension = [along, trial[0], trial[1]];
        if along.any_less(trial_length) {
            let strain = [trial[0] / first, trial[1] / second];
            let squares = [strain[0] * strain[0], strain[1] * strain[1]];
            let spread = (squares[0] + squares[1] + tiny).sqrt();
            // Lanes that are taut or slack stay at zero, where the step is made to vanish.
            let is_wrinkled =
                along.if_less(trial_length, (along + spread).if_positive(one, zero), zero);
            let intercept = (squares[0] / first + squares[1] / second) / (spread * spread);
            let mut l = is_wrinkled
                .if_positive(((spread - along * intercept) / (spread + along)).max(zero), zero);
            for _ in 0..MOST_ITERATIONS {
                let (a, b) = (one + l * first, one + l * second);
                let over = one / (a * b);
                let (a, b) = (b * over, a * over);
                let squares = [trial[0] * a * (trial[0] * a), trial[1] * b * (trial[1] * b)];
                let square = squares[0] + squares[1] + tiny;
                let (length, growth) =
                    (square.sqrt(), squares[0] * first * a + squares[1] * second * b);
                let step = is_wrinkled.if_positive(
                    (along + (l - one) * length) * square / (along * growth + length * square),
                    zero,
                );
                l = l - step;
                // The error that is left is of the order of the square of the step.
                if !(one + l).times(1e-3).any_less(step.max(-step)) {
                    break;
                }
            }
            let parts = [
                is_wrinkled * trial[0] / (one + l * first),
                is_wrinkled * trial[1] / (one + l * second),
            ];
            let wrinkled = [(parts[0] * parts[0] + parts[1] * parts[1]).sqrt(), parts[0], parts[1]];
            for at in 0..3 {
                tension[at] = along.if_less(trial_length, wrinkled[at], tension[at]);
            }
        }
        let (warp, weft) =
            (bulk * ratio * (tension[0] + tension[1]), bulk * inverse * (tension[0] - tension[1]));
        [
            (warp + weft).times(0.5) - zero.load(&parameters[6]),
            (warp - weft).times(0.5),
            bulk * tension[2] + zero.load(&parameters[7]) * off,
        ]
    }
}

/// The parameters of a group are the gradients of two shape functions, the plain and the bowing modulus times the area, and
/// then those of the cap.
struct Triangles<C, const P: usize> {
    groups: Vec<Group<2, P>>,
    members: Vec<Membrane>,
    /// The parameters of each group's [`folding_stress`], unless no triangle has any.
    folding: Vec<[Octet; 3]>,
    viscous: Viscous<3>,
    /// The principal Green strain up to which no limit acts.
    most_strain: f64,
    cap: std::marker::PhantomData<C>,
}

impl<C: Cap, const P: usize> Kernel for Triangles<C, P> {
    fn set_bases(&mut self, bases: &[Quad]) {
        Group::set_bases(&mut self.groups, bases);
    }

    fn set_step(&mut self, dt: f64) -> bool {
        self.viscous.set_step(dt)
    }

    fn add_forces(&mut self, shifts: &[Quad], forces: &mut [Quad]) -> Findings {
        let strain = dispatch(Pulling(self, shifts, forces));
        // A stretch `λ` makes St Venant-Kirchhoff's law `(3 λ² - 1) / 2` times as stiff.
        let (stiffening, is_at_limit) = (3.0 * strain, strain > self.most_strain);
        let findings = Findings { stiffening, is_at_limit, ..Findings::default() };
        if self.viscous.is_any() { findings.with_viscosity() } else { findings }
    }
}

impl<C, const P: usize> Triangles<C, P> {
    /// Adds the forces of the guard against collapse to those of the group at an `index`, which has these `minor` strains.
    #[cold]
    fn add_guards(&self, index: usize, minor: Octet, shifts: &[Quad], forces: &mut [Quad]) {
        let group = &self.groups[index];
        let [left, right] = group.arms(Octet::default(), shifts);
        let members = self.members[8 * index..].iter().take(8).enumerate();
        for (lane, membrane) in members.filter(|&(lane, _)| f64::from(minor.0[lane]) < GUARDED) {
            let arms = [left.zero(), left, right]
                .map(|arm| Triple(arm.0.map(|part| f64::from(part.0[lane]))));
            let strain = Green::value(&membrane.rest, &arms);
            if strain[3] < CRUSHED {
                let stress = membrane.stretch_law().stress(&strain.into()).w;
                let corners = [0, 1, 2].map(|corner| group.point(lane, corner));
                for (at, slopes) in corners.into_iter().zip(Green::slopes(&membrane.rest, &arms)) {
                    forces[at] = narrow(widen(forces[at]) - Vec3::from(slopes[3] * stress));
                }
            }
        }
    }
}

struct Pulling<'a, C, const P: usize>(&'a mut Triangles<C, P>, &'a [Quad], &'a mut [Quad]);

impl<C: Cap, const P: usize> Job for Pulling<'_, C, P> {
    /// The largest principal strain.
    type Output = f64;

    #[inline(always)]
    fn run<T: Eight>(self, zero: T) -> f64 {
        let (Self(triangles, shifts, forces), one) = (self, zero.like(1.0));
        let (mut tangents, mut tensors, mut most) =
            ([[Triple([zero; 3]); 2]; BLOCK], [[zero; 4]; BLOCK], zero);
        for (first, block) in (0..).step_by(BLOCK).zip(triangles.groups.chunks(BLOCK)) {
            for ((group, tangents), strain) in block.iter().zip(&mut tangents).zip(&mut tensors) {
                let ([a, b, c, d], [first, second]) =
                    (shape(zero, group), group.arms(zero, shifts));
                let (u, v) = (first * a + second * c, first * b + second * d);
                let (along, across) = (u.square().times(0.25), v.square().times(0.25));
                let (half, off) = (along - across, u.dot(v).times(0.5));
                let radius = (half * half + off * off + zero.like(TINY)).sqrt();
                (*tangents, *strain) =
                    ([u, v], [along + across - zero.like(0.5), half, off, radius]);
            }
            for (index, (group, tensor)) in (first..).zip(block.iter().zip(&mut tensors)) {
                let [mean, half, off, radius] = *tensor;
                let (major, minor) = (mean + radius, mean - radius);
                most = major.max(most);
                let (first, second) =
                    (major.min(zero).times(BOW.recip()), minor.min(zero).times(BOW.recip()));
                let (first, second) =
                    ((one + first * first).sqrt(), (one + second * second).sqrt());
                // One division serves for three.
                let over = one / (first * second * radius);
                let (bowed, over_radius) = (
                    zero.load(&group.parameters[5]).times(0.5) * radius * over,
                    first * second * over,
                );
                let (major, minor, plain) = (
                    bowed * major * second,
                    bowed * minor * first,
                    zero.load(&group.parameters[4]),
                );
                let (deviator, capped) = (
                    plain + (major - minor) * over_radius,
                    C::stress(&group.parameters[6..], [mean, half, off], radius, over_radius),
                );
                *tensor = [
                    plain * mean + major + minor + capped[0],
                    deviator * half + capped[1],
                    deviator * off + capped[2],
                    mean - radius,
                ];
                if let Some(parameters) = triangles.folding.get(index) {
                    let [a, b, c] = folding_stress(parameters, [mean, half, off]);
                    *tensor = [tensor[0] + a, tensor[1] + b, tensor[2] + c, tensor[3]];
                }
                if let Some([a, b, c]) =
                    triangles.viscous.respond(index, [tensor[0], tensor[1], tensor[2]])
                {
                    *tensor = [tensor[0] + a, tensor[1] + b, tensor[2] + c, tensor[3]];
                }
            }
            for (index, ((group, &[u, v]), &[mean, half, off, minor])) in
                (first..).zip(block.iter().zip(&tangents).zip(&tensors))
            {
                let ([a, b, c, d], warp, weft) =
                    (shape(zero, group), zero - mean - half, half - mean);
                let pulls = [
                    u * (a * warp - b * off) + v * (b * weft - a * off),
                    u * (c * warp - d * off) + v * (d * weft - c * off),
                ];
                group.add(zero, pulls, forces);
                if minor.any_less(zero.like(GUARDED)) {
                    triangles.add_guards(index, minor.octet(), shifts, forces);
                }
            }
        }
        most.largest()
    }
}

#[inline(always)]
fn shape<T: Eight, const P: usize>(zero: T, Group { parameters, .. }: &Group<2, P>) -> [T; 4] {
    [
        zero.load(&parameters[0]),
        zero.load(&parameters[1]),
        zero.load(&parameters[2]),
        zero.load(&parameters[3]),
    ]
}
