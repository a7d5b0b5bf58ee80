//! The solver's model of a chunk of a plate. Up to ten facets read one hinge, so the geometry is worked out for each hinge,
//! and a facet only weighs angles and adds to torques.

use std::any::Any;
use std::ops::Range;

use tautcloth_core::{Batch, Curvature, Gauges, Linear, Mat3, Nodes, Pose, Sums, Vec3, View};

use super::Plates;
use super::facet::{Facet, POINTS, TiltLaw};
use crate::bending::dihedral::Dihedral;

/// A facet is a sliver if its lumped stiffnesses differ by this factor, as when it is about 15 times as long as wide. Its two long
/// hinges then nearly cancel as it bends lengthwise, so independent ones are far too stiff.
const SLIVER: f64 = 200.0;

pub(super) struct PlateBatch {
    /// Whether most of its facets are slivers, and so need their true blocks.
    has_slivers: bool,
    /// The numbers in the plate of the hinges that the chunk reads, and a gauge on each.
    hinges: Vec<u32>,
    gauges: Gauges<4>,
    /// The turn of each from rest at the base, once a minimisation has one. The next is taken within half a turn of it, since the
    /// energy of a facet would jump where an angle wrapped, and stop the search.
    base_turns: Vec<f64>,
    facets: Vec<State>,
    /// The law that damping adds to each facet, and to each hinge, unless the plate is undamped.
    viscous: Vec<Linear<3>>,
    viscous_hinges: Vec<Linear<1>>,
    /// See [`Plates::stiffening`].
    stiffening: f64,
    /// Room for a number for each gauge.
    angles: Vec<f64>,
    torques: Vec<f64>,
}

#[derive(Default)]
struct State {
    /// The gauge of each link.
    gauges: [u16; 9],
    /// The tilts at the base, `J d`, and the tilts at the last trial.
    tilts: Vec3,
    rate: Vec3,
    reached: Vec3,
    /// The moments at the base, as last predicted, and as carried.
    moments: Vec3,
    predicted: Vec3,
    carried: Vec3,
}

impl State {
    #[inline(always)]
    fn gauges(&self) -> impl Iterator<Item = usize> + Clone {
        self.gauges.iter().map(|&gauge| gauge.into())
    }

    #[inline(always)]
    fn read(&self, facet: &Facet, angles: &[f64]) -> Vec3 {
        facet.tilts(self.gauges().map(|gauge| angles[gauge]))
    }
}

/// The plate of a `view`, and the facets of its chunk.
fn plate<'a>(view: &View<'a>) -> (&'a Plates, &'a [Facet]) {
    let plates: &Plates =
        (view.term as &dyn Any).downcast_ref().expect("a batch is given the term that made it");
    (plates, &plates.facets[view.elements()])
}

impl PlateBatch {
    pub fn new(plates: &Plates, nodes: &Nodes, elements: Range<usize>) -> Self {
        let facets = &plates.facets[elements];
        let mut hinges =
            Vec::from_iter(facets.iter().flat_map(|facet| &facet.links).map(|link| link.hinge));
        hinges.sort_unstable();
        hinges.dedup();
        let state = |facet: &Facet| {
            let mut state = State::default();
            for (gauge, link) in state.gauges.iter_mut().zip(&facet.links) {
                *gauge = hinges.partition_point(|&hinge| hinge < link.hinge) as u16;
            }
            state
        };
        let stencils = Vec::from_iter(hinges.iter().map(|&hinge| plates.hinge(hinge).points));
        let is_sliver = |Facet { lumped, .. }: &&Facet| {
            lumped.iter().any(|&side| side > 0.0 && SLIVER * side < lumped.max())
        };
        Self {
            has_slivers: 2 * facets.iter().filter(is_sliver).count() > facets.len(),
            gauges: Gauges::new(nodes, &stencils),
            facets: facets.iter().map(state).collect(),
            base_turns: Vec::with_capacity(hinges.len()),
            viscous: Vec::new(),
            viscous_hinges: Vec::new(),
            stiffening: 1.0,
            angles: vec![0.0; hinges.len()],
            torques: vec![0.0; hinges.len()],
            hinges,
        }
    }

    /// Makes the pose of `view` the base, and sets the energy of each facet and the torque of each hinge.
    fn set_base(&mut self, view: &View, values: &mut [f64]) {
        let (plates, facets) = plate(view);
        self.stiffening = plates.stiffening(&view.pose);
        self.viscous.clear();
        if plates.damping > 0.0 {
            self.viscous_hinges.clear();
            self.viscous_hinges
                .extend(self.hinges.iter().map(|&hinge| plates.viscous(hinge, &view.pose)));
            let each = facets.iter().zip(&self.facets);
            self.viscous.extend(each.map(|(facet, state)| {
                facet.viscous(state.gauges().map(|gauge| self.viscous_hinges[gauge]))
            }));
        }
        self.gauges.linearise(
            dihedrals(plates, &self.hinges, &self.base_turns),
            &view.pose,
            &mut self.angles,
        );
        self.base_turns.clone_from(&self.angles);
        self.torques.fill(0.0);
        for (e, (state, value)) in self.facets.iter_mut().zip(values).enumerate() {
            let law = law(facets, &self.viscous, e);
            state.tilts = state.read(&facets[e], &self.angles);
            (*value, state.moments) = (law.energy(&state.tilts), law.moments(&state.tilts));
            for (gauge, link) in state.gauges().zip(&facets[e].links) {
                self.torques[gauge] += link.shares.dot(&state.moments);
            }
        }
    }

    /// Sets the torques to those of the `moments` of each facet, which are given its number and the batch.
    #[inline(always)]
    fn load(&mut self, facets: &[Facet], moments: impl Fn(usize, &Self) -> Vec3) {
        self.torques.fill(0.0);
        for (e, facet) in facets.iter().enumerate() {
            let moments = moments(e, self);
            for (gauge, link) in self.facets[e].gauges().zip(&facet.links) {
                self.torques[gauge] += link.shares.dot(&moments);
            }
        }
    }

    /// Adds the gradient at the base under those `moments` to `forces`.
    #[inline(always)]
    fn add_forces(
        &mut self,
        facets: &[Facet],
        forces: &mut [Vec3],
        moments: impl Fn(usize, &Self) -> Vec3,
    ) {
        self.load(facets, moments);
        self.gauges.spread(&self.torques, |point, part| forces[point] += part);
    }

    /// Adds the `blocks` of the independent hinges that stand in for the facets.
    fn add_narrow_blocks(&mut self, facets: &[Facet], blocks: &mut [Mat3]) {
        self.torques.fill(0.0);
        for (facet, state) in facets.iter().zip(&self.facets) {
            state
                .gauges()
                .zip(&facet.lumped)
                .for_each(|(gauge, lumped)| self.torques[gauge] += self.stiffening * lumped);
        }
        self.gauges.add_blocks(&self.torques, blocks);
    }

    /// Adds `JᵀKJ` to the chunk's `blocks`, and unless the `curvature` is clamped, the geometric part.
    fn add_blocks(&self, view: &View, curvature: Curvature, blocks: &mut [Mat3]) {
        let (plates, facets) = plate(view);
        for (e, (facet, state)) in facets.iter().zip(&self.facets).enumerate() {
            let slopes = state.gauges().map(|gauge| self.gauges.slopes(gauge));
            let (jacobian, element) = (facet.jacobian(slopes), (e, facet.points.len()));
            let weighted: [Mat3; POINTS] =
                jacobian.map(|slopes| slopes * (self.stiffening * facet.stiffness));
            view.stencils.add_blocks(element, blocks, |i, j| weighted[i] * jacobian[j].transpose());
            if !curvature.is_clamped() {
                let moments = if curvature.is_carried() { &state.carried } else { &state.moments };
                let geometric = plates.curvature(facet, &view.pose, moments);
                view.stencils.add_blocks(element, blocks, |i, j| geometric[i][j]);
            }
        }
    }
}

#[inline(always)]
fn dihedrals<'a>(
    plates: &'a Plates,
    hinges: &'a [u32],
    base_turns: &'a [f64],
) -> impl Fn(usize) -> Dihedral + 'a {
    |gauge| {
        let own = plates.hinge(hinges[gauge]).dihedral();
        Dihedral { near: base_turns.get(gauge).map_or(own.near, |turn| own.rest + turn), ..own }
    }
}

#[inline(always)]
fn law<'a>(facets: &'a [Facet], viscous: &'a [Linear<3>], e: usize) -> TiltLaw<'a> {
    TiltLaw { stiffness: &facets[e].stiffness, viscous: viscous.get(e) }
}

impl Batch for PlateBatch {
    fn narrow_pairs(&self) -> Option<&[[u16; 2]]> {
        (!self.has_slivers).then(|| self.gauges.pairs())
    }

    fn linearise(&mut self, view: View, curvature: Option<Curvature>, sums: &mut Sums) {
        let facets = plate(&view).1;
        self.set_base(&view, &mut sums.values);
        self.gauges.spread(&self.torques, |point, part| {
            sums.gradient[point] += part;
            sums.magnitudes[point] += part.abs().sum();
        });
        match curvature {
            Some(curvature) if view.stencils.is_coupled() => {
                self.add_blocks(&view, curvature, &mut sums.blocks)
            }
            Some(_) => self.add_narrow_blocks(facets, &mut sums.blocks),
            None => {}
        }
    }

    fn measure(&mut self, trial: View, values: &mut [f64]) {
        let (plates, facets) = plate(&trial);
        self.gauges.measure(
            dihedrals(plates, &self.hinges, &self.base_turns),
            &trial.pose,
            &mut self.angles,
        );
        for (e, state) in self.facets.iter_mut().enumerate() {
            state.reached = state.read(&facets[e], &self.angles);
            values[e] = law(facets, &self.viscous, e).energy(&state.reached);
        }
    }

    fn evaluate(&mut self, view: View, values: &mut [f64], gradient: &mut [Vec3]) {
        self.base_turns.clear();
        self.set_base(&view, values);
        self.gauges.spread(&self.torques, |point, part| gradient[point] += part);
    }

    fn gradient(&mut self, view: View, forces: &mut [Vec3]) {
        let (plates, facets) = plate(&view);
        self.gauges.measure(
            dihedrals(plates, &self.hinges, &self.base_turns),
            &view.pose,
            &mut self.angles,
        );
        self.load(facets, |e, Self { facets: states, viscous, angles, .. }| {
            law(facets, viscous, e).moments(&states[e].read(&facets[e], angles))
        });
        self.gauges.spread_at(
            dihedrals(plates, &self.hinges, &self.base_turns),
            &view.pose,
            &self.torques,
            forces,
        );
    }

    fn multiply(&mut self, base: View, vector: &Pose, forces: &mut [Vec3]) {
        let (plates, facets) = plate(&base);
        self.gauges.rates(vector, &mut self.angles);
        self.add_forces(facets, forces, |e, Self { facets: states, stiffening, angles, .. }| {
            *stiffening * (facets[e].stiffness * states[e].read(&facets[e], angles))
        });
        self.load(facets, |e, batch| batch.facets[e].predicted);
        self.gauges.bend(
            dihedrals(plates, &self.hinges, &self.base_turns),
            [&base.pose, vector],
            &self.torques,
            forces,
        );
    }

    fn carried_gradient(&mut self, base: View, forces: &mut [Vec3]) {
        self.add_forces(plate(&base).1, forces, |e, batch| batch.facets[e].carried);
    }

    fn predict_stress(&mut self, direction: View) {
        self.gauges.rates(&direction.pose, &mut self.angles);
        for (facet, state) in plate(&direction).1.iter().zip(&mut self.facets) {
            state.rate = state.read(facet, &self.angles);
            state.predicted = state.moments + self.stiffening * (facet.stiffness * state.rate);
        }
    }

    fn linearisation_error(&mut self, base: View, size: f64, forces: &mut [Vec3]) {
        let facets = plate(&base).1;
        self.add_forces(facets, forces, |e, batch| {
            let State { tilts, rate, reached, .. } = &batch.facets[e];
            batch.stiffening * (facets[e].stiffness * (reached - tilts - size * rate))
        });
    }

    fn carry_stress(&mut self, fraction: f64) {
        self.facets
            .iter_mut()
            .for_each(|state| state.carried = state.carried.lerp(&state.predicted, fraction));
    }

    fn save_stress(&self, stress: &mut Vec<f64>) {
        stress.extend(self.facets.iter().flat_map(|state| &state.carried));
    }

    fn load_stress(&mut self, stress: &[f64]) {
        self.base_turns.clear();
        let stress = stress.as_chunks().0.iter().chain(std::iter::repeat(&[0.0; 3]));
        self.facets
            .iter_mut()
            .zip(stress)
            .for_each(|(state, &moments)| state.carried = moments.into());
    }
}
