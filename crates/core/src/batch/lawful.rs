//! The batch of a law on a strain.
//!
//! It keeps each element's strain, Jacobian and stiffness at the base, so the searches and products of
//! an iteration need no geometry but the strain at their trial poses. Strains and the chain rule run on
//! eight elements at once. A law is a few operations on an element's own fields, and runs on each.

use std::any::Any;
use std::array::from_fn;
use std::marker::PhantomData;

use nalgebra::{SMatrix, SVector};

use super::caps::Cap;
use super::group::set_jacobian;
use super::stencils::lower_triangle;
use super::tangent::{Components, Stiffness, Tangent, respond};
use super::{Batch, Curvature, GroupPose, Jacobian, Sums, View};
use crate::elastic::local::{Material, added_law, is_straightened, local};
use crate::lanes::{LANES, Lanes, Triple, column, set_column};
use crate::{ByLaw, Elastic, Elements, Law, Linear, Mat3, Misfit, Point, Pose, Strain, Vec3};

pub(crate) struct Lawful<E, const N: usize, const M: usize> {
    count: usize,
    /// One of each for every eight elements. Each pass reads only some, so they are stored apart.
    tangents: Vec<Tangent<N, M>>,
    states: Vec<State<M>>,
    /// One for each element, if their law may have a cap, and the misfit of the last prediction.
    caps: Vec<Cap<M>>,
    misfit: Misfit,
    /// What the stage makes of each element's viscosity at the base, if any has one.
    viscous: Vec<Option<Linear<M>>>,
    element: PhantomData<fn(E)>,
}

#[derive(Clone)]
struct State<const M: usize> {
    strain: Components<M>,
    stress: Components<M>,
    /// `J d`, and the strain at the last trial.
    rate: Components<M>,
    reached: Components<M>,
    predicted: Components<M>,
    carried: Components<M>,
}

impl<const M: usize> State<M> {
    const NONE: Components<M> = [Lanes([0.0; LANES]); M];
    const AT_REST: Self = Self {
        strain: Self::NONE,
        stress: Self::NONE,
        rate: Self::NONE,
        reached: Self::NONE,
        predicted: Self::NONE,
        carried: Self::NONE,
    };
}

impl<E: Elastic<N, M>, const N: usize, const M: usize> Lawful<E, N, M> {
    pub fn new(count: usize) -> Self {
        Self {
            count,
            tangents: Vec::new(),
            states: Vec::new(),
            caps: Vec::new(),
            misfit: Misfit::default(),
            viscous: Vec::new(),
            element: PhantomData,
        }
    }

    /// Makes room for the base, which an explicit integrator never needs.
    fn allocate(&mut self) {
        if self.tangents.is_empty() {
            self.tangents = (0..self.count).step_by(LANES).map(Tangent::new).collect();
            self.states = vec![State::AT_REST; self.tangents.len()];
            self.caps =
                vec![Cap::carrying(SVector::zeros()); if E::HAS_CAP { self.count } else { 0 }];
        }
    }

    fn base(&self) -> Base<'_, M> {
        Base { caps: &self.caps, viscous: &self.viscous }
    }

    /// Adds the gradient under the laws of a `base`, and sets the energies in `values` unless that is empty.
    #[inline(never)]
    fn add_gradient(view: &View, base: Base<M>, values: &mut [f64], gradient: &mut [Vec3]) {
        let (mut tangent, mut strain, mut stress) = (Tangent::new(0), State::NONE, State::NONE);
        for group in Group::<E, N, M>::all(view, base) {
            tangent.first = group.first;
            group.measure(&mut strain, Some(&mut tangent.jacobian));
            for lane in 0..group.elements.len() {
                let (energy, own) = group.material(lane, &strain).energy_and_stress();
                values.get_mut(group.first + lane).into_iter().for_each(|value| *value = energy);
                set_column(&mut stress, lane, &own);
            }
            tangent.add_forces(view.stencils, &stress, gradient);
        }
    }
}

impl<E: Elastic<N, M>, const N: usize, const M: usize> Batch for Lawful<E, N, M> {
    fn linearise(&mut self, view: View, curvature: Option<Curvature>, sums: &mut Sums) {
        self.allocate();
        let elements = elements_of::<E, N, M>(&view);
        self.viscous.clear();
        if elements.iter().any(|element| element.viscosity().is_some()) {
            self.viscous.extend(elements.iter().map(|element| added_law(element, &view.pose)));
        }
        let stored = self.tangents.iter_mut().zip(&mut self.states);
        for (group, (tangent, state)) in Group::<E, N, M>::all(&view, Base::default()).zip(stored) {
            group.measure(&mut state.strain, Some(&mut tangent.jacobian));
            tangent.softens = false;
            for (lane, cap) in self.caps.iter_mut().skip(group.first).take(LANES).enumerate() {
                cap.linearise(
                    group.elements[lane].law(),
                    column(&state.strain, lane),
                    view.pose.context.smoothing,
                    least_inertia(group.elements[lane].points(), &view.pose),
                );
            }
            let group = Group { base: Base { caps: &self.caps, viscous: &self.viscous }, ..group };
            for lane in 0..group.elements.len() {
                let material = group.material(lane, &state.strain);
                let stiffness = material.stiffness(true);
                let (energy, stress) = material.energy_and_stress();
                sums.values[group.first + lane] = energy;
                set_column(&mut state.stress, lane, &stress);
                set_stiffness(&mut tangent.stiffness, lane, &stiffness);
                tangent.softens |=
                    !E::HAS_CAP && stiffness.data.0 != material.stiffness(false).data.0;
            }
            let mut parts = [Triple::default(); N];
            tangent.spread(&state.stress, &mut parts);
            tangent.scatter(view.stencils, &parts, |point, part| {
                sums.gradient[point] += part;
                sums.magnitudes[point] += part.abs().sum();
            });
            if let Some(curvature) = curvature {
                group.add_blocks(tangent, state, curvature, &mut sums.blocks);
            }
        }
    }

    fn measure(&mut self, trial: View, values: &mut [f64]) {
        let base = Base { caps: &self.caps, viscous: &self.viscous };
        for (group, state) in Group::<E, N, M>::all(&trial, base).zip(&mut self.states) {
            group.measure(&mut state.reached, None);
            for lane in 0..group.elements.len() {
                values[group.first + lane] = group.material(lane, &state.reached).energy();
            }
        }
    }

    fn evaluate(&mut self, view: View, values: &mut [f64], gradient: &mut [Vec3]) {
        Self::add_gradient(&view, Base::default(), values, gradient);
    }

    fn gradient(&mut self, view: View, forces: &mut [Vec3]) {
        Self::add_gradient(&view, self.base(), &mut [], forces);
    }

    /// Taking `J p` first keeps the rounding of a huge `K` out of the soft directions.
    fn multiply(&mut self, base: View, vector: &Pose, forces: &mut [Vec3]) {
        let stored = self.tangents.iter().zip(&self.states);
        for (group, (tangent, state)) in Group::<E, N, M>::all(&base, self.base()).zip(stored) {
            let mut parts = [Triple::default(); N];
            if group.is_curved() {
                let poses = [group.at(), GroupPose::new(vector, base.stencils, group.first)];
                Strain::bend_group(&strains(group.elements), poses, &state.predicted, &mut parts);
            }
            let stiffness =
                if tangent.softens { &group.stiffness(&state.strain) } else { &tangent.stiffness };
            tangent.spread(&respond(stiffness, &tangent.rate(base.stencils, vector)), &mut parts);
            tangent.scatter(base.stencils, &parts, |point, part| forces[point] += part);
        }
    }

    fn carried_gradient(&mut self, View { stencils, .. }: View, forces: &mut [Vec3]) {
        for (tangent, state) in self.tangents.iter().zip(&self.states) {
            tangent.add_forces(stencils, &state.carried, forces);
        }
    }

    fn predict_stress(&mut self, direction: View) {
        for (tangent, state) in self.tangents.iter().zip(&mut self.states) {
            state.rate = tangent.rate(direction.stencils, &direction.pose);
            let change = respond(&tangent.stiffness, &state.rate);
            state.predicted = combine([(1.0, &state.stress), (1.0, &change)]);
        }
        self.misfit = Misfit::default();
        for (group, state) in Group::<E, N, M>::all(&direction, Base::default())
            .zip(&self.states)
            .filter(|_| E::HAS_CAP)
        {
            for (lane, (element, cap)) in
                group.elements.iter().zip(&mut self.caps[group.first..]).enumerate()
            {
                self.misfit =
                    self.misfit.and(cap.predict(element.law(), column(&state.rate, lane)));
            }
        }
    }

    fn cap_misfit(&self) -> Option<Misfit> {
        self.caps.iter().any(|cap| cap.line.is_some()).then_some(self.misfit)
    }

    fn linearisation_error(&mut self, View { stencils, .. }: View, size: f64, forces: &mut [Vec3]) {
        for (tangent, state) in self.tangents.iter().zip(&self.states) {
            let unforeseen =
                combine([(1.0, &state.reached), (-1.0, &state.strain), (-size, &state.rate)]);
            tangent.add_forces(stencils, &respond(&tangent.stiffness, &unforeseen), forces);
        }
    }

    fn carry_stress(&mut self, fraction: f64) {
        for State { carried, predicted, .. } in &mut self.states {
            *carried = combine([(1.0 - fraction, carried), (fraction, predicted)]);
        }
        self.caps.iter_mut().for_each(|cap| cap.carry(fraction));
    }

    fn save_stress(&self, stress: &mut Vec<f64>) {
        for e in 0..self.count {
            let whole = column(&self.states[e / LANES].carried, e % LANES);
            stress.extend(&whole);
            if let Some(cap) = self.caps.get(e) {
                stress.extend(if cap.line.is_some() { &cap.carried } else { &whole });
            }
        }
    }

    fn load_stress(&mut self, stress: &[f64]) {
        self.allocate();
        let mut stresses = stress.as_chunks::<M>().0.iter();
        let mut next = || stresses.next().map_or(SVector::zeros(), |&stress| stress.into());
        for e in 0..self.count {
            set_column(&mut self.states[e / LANES].carried, e % LANES, &next());
            self.caps.get_mut(e).into_iter().for_each(|cap| *cap = Cap::carrying(next()));
        }
    }
}

fn elements_of<'a, E: Elastic<N, M>, const N: usize, const M: usize>(view: &View<'a>) -> &'a [E] {
    let term = (view.term as &dyn Any).downcast_ref::<Elements<E, ByLaw<N, M>>>();
    term.map_or(&[], |term| &term.iter().as_slice()[view.elements()])
}

/// The stiffness in N/m that inertia gives the lightest of some `points` in the stage of a `pose`.
#[inline(always)]
fn least_inertia<const N: usize>(points: [Point; N], pose: &Pose) -> f64 {
    let mass =
        |point| if let Point::Node(node) = point { pose.nodes().masses()[node] } else { 0.0 };
    points.into_iter().map(mass).fold(f64::INFINITY, f64::min) * pose.rate().powi(2)
}

/// Up to eight elements at a pose, from the `first` of their chunk on.
struct Group<'a, E, const N: usize, const M: usize> {
    view: &'a View<'a>,
    first: usize,
    elements: &'a [E],
    base: Base<'a, M>,
}

/// The linear laws that the elements of a whole chunk keep from the base. With none, each has its own law.
#[derive(Clone, Copy, Default)]
struct Base<'a, const M: usize> {
    caps: &'a [Cap<M>],
    viscous: &'a [Option<Linear<M>>],
}

impl<'a, E: Elastic<N, M>, const N: usize, const M: usize> Group<'a, E, N, M> {
    fn all(view: &'a View<'a>, base: Base<'a, M>) -> impl Iterator<Item = Self> {
        let groups = (0..).step_by(LANES).zip(elements_of::<E, N, M>(view).chunks(LANES));
        groups.map(move |(first, elements)| Self { view, first, elements, base })
    }

    #[inline(always)]
    fn at(&self) -> GroupPose<'a, N> {
        GroupPose::new(&self.view.pose, self.view.stencils, self.first)
    }

    fn is_curved(&self) -> bool {
        !is_straightened(E::RIGID, &self.view.pose)
    }

    #[inline(always)]
    fn material(&self, lane: usize, strain: &Components<M>) -> Material<impl Law<M>, M> {
        let (element, strain, at) = (&self.elements[lane], column(strain, lane), self.first + lane);
        let added = match self.base.viscous.get(at) {
            Some(&viscous) => viscous,
            None => added_law(element, &self.view.pose),
        };
        let material = Material::new(element.law(), strain, added);
        match self.base.caps.get(at).filter(|_| E::HAS_CAP).and_then(|cap| cap.line.as_ref()) {
            Some(line) => material.along(line),
            None => material,
        }
    }

    /// Writes the strains, and the Jacobians if they are wanted.
    #[inline(always)]
    fn measure(&self, strain: &mut Components<M>, mut jacobian: Option<&mut Jacobian<N, M>>) {
        if !E::RIGID {
            return Strain::measure_group(&strains(self.elements), self.at(), strain, jacobian);
        }
        // The integrator decides where these are measured.
        for (lane, element) in self.elements.iter().enumerate() {
            let local = local(element, &self.view.pose);
            set_column(strain, lane, &local.material.measured);
            jacobian.iter_mut().for_each(|rows| set_jacobian(rows, lane, &local.jacobian()));
        }
    }

    /// The stiffness of each law, with nothing clamped.
    fn stiffness(&self, strain: &Components<M>) -> Stiffness<M> {
        let mut stiffness = [State::NONE; M];
        for lane in 0..self.elements.len() {
            set_stiffness(&mut stiffness, lane, &self.material(lane, strain).stiffness(false));
        }
        stiffness
    }

    /// Adds `JᵀKJ + G` to the chunk's `blocks`.
    fn add_blocks(
        &self,
        tangent: &Tangent<N, M>,
        state: &State<M>,
        curvature: Curvature,
        blocks: &mut [Mat3],
    ) {
        let (stencils, clamped) = (self.view.stencils, curvature.is_clamped());
        let stiffness = if tangent.softens && !clamped {
            &self.stiffness(&state.strain)
        } else {
            &tangent.stiffness
        };
        if !self.is_curved() {
            return tangent.add_blocks(stencils, stiffness, None, blocks);
        }

        let mut stress = state.stress;
        // With no stiffness to magnify a false strain, the actual stress is the better guess.
        let is_stiff = |&lane: &usize| (0..M).any(|m| stiffness[m][m].0[lane] != 0.0);
        for lane in (0..LANES).filter(|_| curvature.is_carried()).filter(is_stiff) {
            set_column(&mut stress, lane, &column(&state.carried, lane));
        }
        let strains = strains(self.elements);
        let geometric_stiffness = clamped
            .then(|| Strain::geometric_stiffness_group(&strains, self.at(), &stress))
            .flatten();
        tangent.add_blocks(stencils, stiffness, geometric_stiffness.as_ref(), blocks);
        for (lane, at) in self.at().each().enumerate().take_while(|_| geometric_stiffness.is_none())
        {
            let (strain, stress) = (&strains[lane], column(&stress, lane));
            let geometric = if clamped {
                strain.convex_curvature(&at, &stress)
            } else {
                strain.curvature(&at, &stress)
            };
            for ((i, j), target) in lower_triangle(N).zip(stencils.targets_from(self.first + lane))
            {
                target.add(blocks, |row, column| geometric[i][j][(row, column)]);
            }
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

/// The sum of `parts`, each times its weight.
#[inline(always)]
fn combine<const M: usize, const K: usize>(parts: [(f64, &Components<M>); K]) -> Components<M> {
    let mut sums = State::NONE;
    for (weight, part) in parts {
        for (Lanes(sums), Lanes(part)) in sums.iter_mut().zip(part) {
            sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += weight * part);
        }
    }
    sums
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
