//! A gas in a closed surface, at constant temperature: `E = p_a (V - V₀) - p₀ V₀ ln(V / V₀)`, in J.
//!
//! `p_a` is the pressure outside and `p₀` that inside at the volume `V₀`, both absolute, so the force is that of Boyle's law. The
//! energy is infinite at no volume.

use std::ops::Range;

use tautcloth_core::{
    BadValue, ByLoad, Element, Error, Mutability, Nodes, Output, Point, Pose, RankOne, Stage, Term,
    Vec3,
};

use crate::Pressure;
use crate::rigid::closed::facing_outward;

/// A gas that is sealed in a bag, and follows Boyle's law.
///
/// Its stiffness ties every node to every other. Steps allow for that, and the Hessians that are read from it leave it out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gas {
    /// Its pressure over that outside when it is sealed, in Pa.
    pub pressure: f64,
    /// The absolute pressure outside, in Pa. The default is one atmosphere.
    pub ambient: f64,
    /// The time in s until which the bag is blown up at that constant pressure. The default is 0.
    pub sealing: f64,
    triangles: Vec<[usize; 3]>,
    /// The volume at which it is sealed in m³, and whether that is still to come.
    sealed_volume: f64,
    is_open: bool,
}

impl Gas {
    /// The gas within the `triangles` of a closed surface as the `nodes` are now, at this `pressure` (Pa) over one atmosphere.
    pub fn sealed(
        nodes: &Nodes,
        triangles: impl IntoIterator<Item = [usize; 3]>,
        pressure: f64,
    ) -> Result<Self, Error> {
        let triangles = Vec::from_iter(triangles);
        triangles.as_flattened().iter().try_for_each(|&node| nodes.position(node).map(drop))?;
        let triangles = facing_outward(nodes.positions(), triangles)?;
        let gas = Self {
            pressure,
            ambient: 101_325.0,
            sealing: 0.0,
            triangles,
            sealed_volume: 0.0,
            is_open: false,
        };
        Ok(Self { sealed_volume: gas.volume(nodes)?, ..gas })
    }

    /// Its present volume, in m³.
    pub fn volume(&self, nodes: &Nodes) -> Result<f64, Error> {
        self.triangles
            .as_flattened()
            .iter()
            .try_for_each(|&node| nodes.position(node).map(drop))?;
        Ok(nodes.at_present(|pose| self.volume_at(pose)))
    }

    /// Its present pressure over that outside, in Pa.
    pub fn present_pressure(&self, nodes: &Nodes) -> Result<f64, Error> {
        Ok(self.pressure_at(self.volume(nodes)?))
    }

    fn volume_at(&self, pose: &Pose) -> f64 {
        let apex = self.triangles.first().map_or(0, |corners| corners[0]);
        let cone = |&[a, b, c]: &[usize; 3]| {
            let at = pose.corners([apex, a, b, c].map(Point::Node));
            at.span(0, 1).cross(&at.span(0, 2)).dot(&at.span(0, 3)) / 6.0
        };
        self.triangles.iter().map(cone).sum()
    }

    /// Absolute pressure times volume, in J. It is zero while the bag is open.
    fn amount(&self) -> f64 {
        if self.is_open { 0.0 } else { (self.ambient + self.pressure) * self.sealed_volume }
    }

    fn pressure_at(&self, volume: f64) -> f64 {
        self.pressure
            + self.amount() * (self.sealed_volume - volume) / (self.sealed_volume * volume)
    }

    /// The energy between two volumes that is beyond that of the pressure at the first, in J.
    fn beyond(&self, from: f64, to: f64) -> f64 {
        let growth = (to - from) / from;
        match to {
            _ if self.is_open => 0.0,
            0.0.. => self.amount() * (growth - growth.ln_1p()),
            _ => f64::INFINITY,
        }
    }
}

impl Term for Gas {
    fn name(&self) -> &str {
        "gas"
    }

    fn arity(&self) -> usize {
        3
    }

    fn element_count(&self, _: &Nodes) -> usize {
        self.triangles.len()
    }

    fn stencil(&self, element: usize, points: &mut [Point]) {
        points.copy_from_slice(&self.triangles[element].map(Point::Node));
    }

    /// Each triangle is a [`Pressure`], with an equal share of the energy of the lagged configuration.
    fn evaluate(&self, pose: &Pose, elements: Range<usize>, mut output: Output) {
        let volume = self.volume_at(&pose.lagged());
        let energy =
            self.beyond(self.sealed_volume, volume) - self.pressure * (volume - self.sealed_volume);
        for (e, corners) in self.triangles[elements].iter().enumerate() {
            let load =
                Pressure { corners: corners.map(Point::Node), pressure: self.pressure_at(volume) };
            Element::<ByLoad<3>>::write_energy(&load, pose, e, &mut output);
            output
                .values
                .iter_mut()
                .for_each(|values| values[e] += energy / self.triangles.len() as f64);
        }
    }

    fn validate(&self, nodes: &Nodes) -> Result<(), Error> {
        let (pressure, allowed) = (self.pressure, "finite, and more than minus the ambient one");
        BadValue::in_space(nodes)
            .and(BadValue::non_negative("ambient (Pa)", self.ambient))
            .and(BadValue::require(
                pressure.is_finite() && pressure > -self.ambient,
                "pressure (Pa)",
                pressure,
                allowed,
            ))
            .and(BadValue::non_negative("sealing (s)", self.sealing))
            .map_err(|problem| problem.of("term \"gas\""))
    }

    fn rank_one(&self) -> Option<&dyn RankOne> {
        Some(self)
    }

    fn mutability(&self) -> Mutability {
        Mutability::Memory
    }

    fn reads_velocity(&self, _: &Pose) -> bool {
        false
    }

    fn has_barrier(&self) -> bool {
        true
    }

    fn begin(&mut self, stage: &Stage, _: &Pose) {
        self.is_open = self.sealing > 0.0 && stage.time <= self.sealing * (1.0 + 1e-9);
    }

    fn accept(&mut self, _: &Stage, pose: &Pose) {
        if self.is_open {
            self.sealed_volume = self.volume_at(pose);
        }
    }

    fn remembers_motion(&self) -> bool {
        self.is_open
    }

    fn save(&self) -> Vec<f64> {
        vec![self.sealed_volume, self.is_open.into()]
    }

    fn restore(&mut self, state: &[f64]) {
        if let &[volume, is_open] = state {
            (self.sealed_volume, self.is_open) = (volume, is_open != 0.0);
        }
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }
}

impl RankOne for Gas {
    fn linearise(&self, pose: &Pose, gradient: &mut [Vec3]) -> f64 {
        for corners in &self.triangles {
            let at = pose.corners(corners.map(Point::Node));
            corners
                .iter()
                .for_each(|&node| gradient[node] += at.span(0, 1).cross(&at.span(0, 2)) / 6.0);
        }
        self.amount() / self.volume_at(pose).powi(2)
    }

    fn remainder(&self, pose: &Pose) -> f64 {
        self.beyond(self.volume_at(&pose.lagged()), self.volume_at(pose))
    }
}
