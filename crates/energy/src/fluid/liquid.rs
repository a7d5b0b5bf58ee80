//! Still liquid with a level surface, and the terms that give its buoyancy.
//!
//! The energy is the work of lifting the displaced liquid to the surface: `ρ g ∫ d dV` over the
//! submerged volume, where `d` is the depth. The volume is clipped exactly.

use tautcloth_core::{BadValue, Error, Nodes};

use crate::rigid::closed::facing_outward;
use crate::{Gravity, WetEdge, WetEdges, WetFace, WetFaces};

/// A liquid at rest that fills everything below a level. It gives buoyancy, and no drag.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Liquid {
    /// In kg/m³, zero or more.
    pub density: f64,
    /// The height of its surface in m: z, or y in a planar scene.
    pub level: f64,
    /// The strength of the gravity that it is under in m/s², zero or more.
    pub gravity: f64,
}

impl Liquid {
    /// A liquid of `density` (kg/m³) up to `level` (m), under the gravity of Earth.
    pub fn new(density: f64, level: f64) -> Self {
        Self { density, level, gravity: Gravity::EARTH }
    }

    /// Water, of 1000 kg/m³, up to `level` (m).
    pub fn water(level: f64) -> Self {
        Self::new(1000.0, level)
    }

    /// The buoyancy of what a closed surface encloses. Its `triangles` must all face the same way.
    pub fn around_surface(
        self,
        nodes: &Nodes,
        triangles: impl IntoIterator<Item = [usize; 3]>,
    ) -> Result<WetFaces, Error> {
        let triangles: Vec<[usize; 3]> = triangles.into_iter().collect();
        triangles.iter().flatten().try_for_each(|&node| nodes.position(node).map(drop))?;
        let face = |corners: [usize; 3]| WetFace { corners: corners.map(Into::into), liquid: self };
        Ok(facing_outward(nodes.positions(), triangles)?.into_iter().map(face).collect())
    }

    /// In a planar scene, the buoyancy of the polygon through the nodes of `outline`, as the section
    /// of a prism of `thickness` (m).
    pub fn around_outline(
        self,
        nodes: &Nodes,
        outline: &[usize],
        thickness: f64,
    ) -> Result<WetEdges, Error> {
        let mut sides: Vec<[usize; 2]> =
            (0..outline.len()).map(|at| [outline[at], outline[(at + 1) % outline.len()]]).collect();
        let mut area = 0.0;
        for &[a, b] in &sides {
            let origin = nodes.position(outline[0])?;
            area += 0.5 * (nodes.position(a)? - origin).cross(&(nodes.position(b)? - origin)).z;
        }
        BadValue::positive("its area in the x-y plane (m²)", area.abs())
            .map_err(|bad| bad.of("outline"))?;
        if area < 0.0 {
            sides.iter_mut().for_each(|side| side.reverse());
        }
        let edge =
            |ends: [usize; 2]| WetEdge { ends: ends.map(Into::into), thickness, liquid: self };
        Ok(sides.into_iter().map(edge).collect())
    }

    /// The pressure per depth, in Pa/m.
    pub(super) fn weight(&self) -> f64 {
        self.density * self.gravity
    }

    pub(super) fn validate(&self) -> Result<(), BadValue> {
        BadValue::non_negative("density (kg/m³)", self.density)?;
        BadValue::finite("level (m)", self.level)?;
        BadValue::non_negative("gravity (m/s²)", self.gravity)
    }
}
