//! The batch of a law on a strain.
//!
//! It keeps each element's strain, Jacobian and stiffness at the base, so the searches and products of
//! an iteration need no geometry but the strain at their trial poses. Strains and the chain rule run on
//! eight elements at once. A law is a few operations on an element's own fields, and runs on each.

use std::any::Any;
use std::array::from_fn;
use std::marker::PhantomData;

use nalgebra::{SMatrix, SVector};
use pulp::Arch;

use super::group::{Rate, Respond, Spread, Stiffen, Stiffness, scatter, set_jacobian};
use super::stencils::lower_triangle;
use super::{Batch, Curvature, GroupPose, Jacobian, Stencils, Sums, Vectors, View};
use crate::elastic::local::{is_straightened, local, material};
use crate::lanes::{LANES, Lanes, Triple, column, set_column};
use crate::{ByLaw, Elastic, Elements, Mat3, Pose, Strain, Vec3};

pub(crate) struct Lawful<E, const N: usize, const M: usize> {
    count: usize,
    /// One of each for every eight elements. Each pass reads only some, so they are stored apart.
    tangents: Vec<Tangent<N, M>>,
    states: Vec<State<M>>,
    element: PhantomData<fn(E)>,
}

#[derive(Clone)]
struct Tangent<const N: usize, const M: usize> {
    jacobian: Jacobian<N, M>,
    /// Its positive semidefinite part, and whether that is not the whole.
    stiffness: Stiffness<M>,
    softens: bool,
}

#[derive(Clone)]
struct State<const M: usize> {
    strain: [Lanes; M],
    stress: [Lanes; M],
    /// `J d`, and the strain at the last trial.
    rate: [Lanes; M],
    reached: [Lanes; M],
    predicted: [Lanes; M],
    carried: [Lanes; M],
}

impl<E: Elastic<N, M>, const N: usize, const M: usize> Lawful<E, N, M> {
    const ZERO: [Lanes; M] = [Lanes([0.0; LANES]); M];
    const NO_FORCES: Vectors<N> = [Triple([Lanes([0.0; LANES]); 3]); N];

    pub fn new(count: usize) -> Self {
        let zero = Self::ZERO;
        let tangent =
            Tangent { jacobian: [[Triple::default(); M]; N], stiffness: [zero; M], softens: false };
        let state = State {
            strain: zero,
            stress: zero,
            rate: zero,
            reached: zero,
            predicted: zero,
            carried: zero,
        };
        let groups = count.div_ceil(LANES);
        Self {
            count,
            tangents: vec![tangent; groups],
            states: vec![state; groups],
            element: PhantomData,
        }
    }

    /// The elements of each group, and the place of its first in the run.
    fn groups<'a>(view: &View<'a>) -> impl Iterator<Item = (usize, &'a [E])> + use<'a, E, N, M> {
        let term = (view.term as &dyn Any).downcast_ref::<Elements<E, ByLaw<N, M>>>();
        let elements = term.map_or(&[][..], |term| &term.iter().as_slice()[view.elements()]);
        (0..).step_by(LANES).zip(elements.chunks(LANES))
    }

    /// Writes the strains of a group, and its Jacobians if they are wanted.
    #[inline(always)]
    fn measure_group(
        view: &View,
        (first, elements): (usize, &[E]),
        strain: &mut [Lanes; M],
        mut jacobian: Option<&mut Jacobian<N, M>>,
    ) {
        if !E::RIGID {
            let at = GroupPose::new(&view.pose, view.stencils, first);
            return Strain::measure_group(&strains(elements), at, strain, jacobian);
        }
        // The integrator decides where these are measured.
        for (lane, element) in elements.iter().enumerate() {
            let local = local(element, &view.pose);
            set_column(strain, lane, &local.material.measured);
            jacobian.iter_mut().for_each(|rows| set_jacobian(rows, lane, &local.jacobian()));
        }
    }

    /// The stiffness of a group with nothing clamped.
    fn exact_stiffness(pose: &Pose, elements: &[E], strain: &[Lanes; M]) -> Stiffness<M> {
        let mut stiffness = [Self::ZERO; M];
        for (lane, element) in elements.iter().enumerate() {
            let material = material(element, pose, column(strain, lane));
            set_stiffness(&mut stiffness, lane, &material.stiffness(false));
        }
        stiffness
    }

    /// Adds the blocks `JᵀKJ + G` of a group.
    fn add_blocks(
        view: &View,
        (first, elements): (usize, &[E]),
        (tangent, state): (&Tangent<N, M>, &State<M>),
        curvature: Curvature,
        blocks: &mut [Mat3],
    ) {
        let (View { stencils, pose, .. }, clamped) = (view, curvature.is_clamped());
        let Tangent { jacobian, stiffness, softens } = tangent;
        let stiffness = if *softens && !clamped {
            &Self::exact_stiffness(pose, elements, &state.strain)
        } else {
            stiffness
        };
        // With no stiffness to magnify a false strain, the actual stress is the better guess.
        let stress = each(|m, lane| {
            let stiff = (0..M).any(|k| stiffness[k][k].0[lane] != 0.0);
            (if curvature.is_carried() && stiff { &state.carried } else { &state.stress })[m].0
                [lane]
        });
        let (at, curved) =
            (GroupPose::new(pose, stencils, first), !is_straightened(E::RIGID, pose));
        let tautness = if clamped && curved {
            Strain::tauten_group(&strains(elements), at, &stress)
        } else {
            None
        };
        let tautness = tautness.as_ref();
        Arch::new().dispatch(Stiffen { jacobian, stiffness, tautness, stencils, first, blocks });
        if tautness.is_some() || !curved {
            return;
        }
        for (lane, (element, at)) in elements.iter().zip(at.each()).enumerate() {
            let (strain, stress) = (element.strain(), column(&stress, lane));
            let geometric = if clamped {
                strain.convex_curvature(&at, &stress)
            } else {
                strain.curvature(&at, &stress)
            };
            for ((i, j), target) in lower_triangle(N).zip(stencils.targets_from(first + lane)) {
                target.add(blocks, |row, column| geometric[i][j][(row, column)]);
            }
        }
    }

    /// Adds `Jᵀ stress` and `more` of a group to `forces`.
    #[inline(always)]
    fn spread(
        (stencils, first): (&Stencils, usize),
        jacobian: &Jacobian<N, M>,
        stress: &[Lanes; M],
        more: &mut Vectors<N>,
        forces: &mut [Vec3],
    ) {
        Arch::new().dispatch(Spread { jacobian, stress, forces: more });
        scatter::<N>(stencils, first, |point, i, lane| forces[point] += more[i].get(lane));
    }

    fn stored(&self) -> impl Iterator<Item = (usize, (&Tangent<N, M>, &State<M>))> {
        (0..).step_by(LANES).zip(self.tangents.iter().zip(&self.states))
    }
}

impl<E: Elastic<N, M>, const N: usize, const M: usize> Batch for Lawful<E, N, M> {
    fn linearise(&mut self, view: View, curvature: Option<Curvature>, sums: &mut Sums) {
        let stored = self.tangents.iter_mut().zip(&mut self.states);
        for (group @ (first, elements), (tangent, state)) in Self::groups(&view).zip(stored) {
            Self::measure_group(&view, group, &mut state.strain, Some(&mut tangent.jacobian));
            tangent.softens = false;
            for (lane, element) in elements.iter().enumerate() {
                let material = material(element, &view.pose, column(&state.strain, lane));
                sums.values[first + lane] = material.energy();
                set_column(&mut state.stress, lane, &material.stress());
                let stiffness = material.stiffness(true);
                set_stiffness(&mut tangent.stiffness, lane, &stiffness);
                tangent.softens |= stiffness.data.0 != material.stiffness(false).data.0;
            }
            let (mut parts, stencils) = (Self::NO_FORCES, view.stencils);
            Self::spread(
                (stencils, first),
                &tangent.jacobian,
                &state.stress,
                &mut parts,
                &mut sums.gradient,
            );
            scatter::<N>(stencils, first, |point, i, lane| {
                sums.magnitudes[point] += parts[i].get(lane).abs().sum();
            });
            if let Some(curvature) = curvature {
                Self::add_blocks(&view, group, (tangent, state), curvature, &mut sums.blocks);
            }
        }
    }

    fn measure(&mut self, trial: View, values: &mut [f64]) {
        for (group @ (first, elements), state) in Self::groups(&trial).zip(&mut self.states) {
            Self::measure_group(&trial, group, &mut state.reached, None);
            for (lane, element) in elements.iter().enumerate() {
                values[first + lane] =
                    material(element, &trial.pose, column(&state.reached, lane)).energy();
            }
        }
    }

    fn gradient(&mut self, view: View, forces: &mut [Vec3]) {
        let (mut strain, mut stress) = (Self::ZERO, Self::ZERO);
        let mut jacobian = [[Triple::default(); M]; N];
        for group @ (first, elements) in Self::groups(&view) {
            Self::measure_group(&view, group, &mut strain, Some(&mut jacobian));
            for (lane, element) in elements.iter().enumerate() {
                set_column(
                    &mut stress,
                    lane,
                    &material(element, &view.pose, column(&strain, lane)).stress(),
                );
            }
            Self::spread(
                (view.stencils, first),
                &jacobian,
                &stress,
                &mut { Self::NO_FORCES },
                forces,
            );
        }
    }

    /// Taking `J p` first keeps the rounding of a huge `K` out of the soft directions.
    fn multiply(&self, base: View, vector: &Pose, forces: &mut [Vec3]) {
        for ((first, elements), (_, (Tangent { jacobian, stiffness, softens }, state))) in
            Self::groups(&base).zip(self.stored())
        {
            let poses @ [_, direction] =
                [&base.pose, vector].map(|pose| GroupPose::new(pose, base.stencils, first));
            let mut geometric = Self::NO_FORCES;
            if !is_straightened(E::RIGID, &base.pose) {
                Strain::bend_group(&strains(elements), poses, &state.predicted, &mut geometric);
            }
            let strain = &Arch::new().dispatch(Rate { jacobian, direction });
            let stiffness = if *softens {
                &Self::exact_stiffness(&base.pose, elements, &state.strain)
            } else {
                stiffness
            };
            let stress = Arch::new().dispatch(Respond { stiffness, strain });
            Self::spread((base.stencils, first), jacobian, &stress, &mut geometric, forces);
        }
    }

    fn carried_gradient(&self, stencils: &Stencils, forces: &mut [Vec3]) {
        for (first, (tangent, state)) in self.stored() {
            Self::spread(
                (stencils, first),
                &tangent.jacobian,
                &state.carried,
                &mut { Self::NO_FORCES },
                forces,
            );
        }
    }

    fn predict_stress(&mut self, View { stencils, pose, .. }: View) {
        let stored = (0..).step_by(LANES).zip(self.tangents.iter().zip(&mut self.states));
        for (first, (Tangent { jacobian, stiffness, .. }, state)) in stored {
            state.rate = Arch::new()
                .dispatch(Rate { jacobian, direction: GroupPose::new(&pose, stencils, first) });
            let change = Arch::new().dispatch(Respond { stiffness, strain: &state.rate });
            state.predicted = each(|m, lane| state.stress[m].0[lane] + change[m].0[lane]);
        }
    }

    fn overshoot(&self, stencils: &Stencils, size: f64, forces: &mut [Vec3]) {
        for (first, (Tangent { jacobian, stiffness, .. }, State { strain, rate, reached, .. })) in
            self.stored()
        {
            let strain =
                &each(|m, lane| reached[m].0[lane] - strain[m].0[lane] - size * rate[m].0[lane]);
            let stress = Arch::new().dispatch(Respond { stiffness, strain });
            Self::spread((stencils, first), jacobian, &stress, &mut { Self::NO_FORCES }, forces);
        }
    }

    fn carry_stress(&mut self, fraction: f64) {
        for State { carried, predicted, .. } in &mut self.states {
            *carried = each(|m, lane| {
                (1.0 - fraction) * carried[m].0[lane] + fraction * predicted[m].0[lane]
            });
        }
    }

    fn save_stress(&self, stress: &mut Vec<f64>) {
        for e in 0..self.count {
            stress.extend(&column(&self.states[e / LANES].carried, e % LANES));
        }
    }

    fn load_stress(&mut self, stress: &[f64]) {
        let stress = stress.as_chunks::<M>().0.iter().chain(std::iter::repeat(&[0.0; M]));
        for (e, &stress) in (0..self.count).zip(stress) {
            set_column(&mut self.states[e / LANES].carried, e % LANES, &SVector::from(stress));
        }
    }
}

/// Spare lanes repeat the last element.
#[inline(always)]
fn strains<E: Elastic<N, M>, const N: usize, const M: usize>(
    elements: &[E],
) -> [impl Strain<N, M>; LANES] {
    from_fn(|lane| elements[lane.min(elements.len() - 1)].strain())
}

#[inline(always)]
fn each<const M: usize>(entry: impl Fn(usize, usize) -> f64) -> [Lanes; M] {
    let mut rows = [Lanes::default(); M];
    for (m, Lanes(row)) in rows.iter_mut().enumerate() {
        row.iter_mut().enumerate().for_each(|(lane, out)| *out = entry(m, lane));
    }
    rows
}

#[inline(always)]
fn set_stiffness<const M: usize>(
    rows: &mut Stiffness<M>,
    lane: usize,
    stiffness: &SMatrix<f64, M, M>,
) {
    for (m, row) in rows.iter_mut().enumerate() {
        set_column(row, lane, &stiffness.row(m).transpose());
    }
}
