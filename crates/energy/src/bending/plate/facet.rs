//! One triangle of a plate: the chain rule from the angles of its hinges to its energy.

use nalgebra::Vector1;
use tautcloth_core::{Blocks, Linear, Mat3, Point, Vec3};

/// The most points that a facet has.
pub(super) const POINTS: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Facet {
    /// Its different points.
    pub points: Vec<Point>,
    /// Those of its own triangle, among them.
    pub corners: [u8; 3],
    /// The hinges that it reads, those on its own sides first.
    pub links: Vec<Link>,
    /// The energy is `φᵀ stiffness φ / 2`, in N m.
    pub stiffness: Mat3,
    /// What stands in for that in the matrix of a time step: a stiffness of each of its first three links, in N m.
    pub lumped: Vec3,
}

/// A hinge as one facet sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// Its number in the plate.
    pub hinge: u32,
    /// Its points, among those of the facet.
    pub corners: [u8; 4],
    /// How much of its angle is in each of the three tilts `φ`.
    pub shares: Vec3,
}

/// `φᵀ K φ / 2`, and what the stage makes of the damping.
#[derive(Clone, Copy)]
pub(super) struct TiltLaw<'a> {
    pub stiffness: &'a Mat3,
    pub viscous: Option<&'a Linear<3>>,
}

impl Facet {
    /// `φ`, from the `angle` of each link.
    #[inline(always)]
    pub fn tilts(&self, angles: impl IntoIterator<Item = f64>) -> Vec3 {
        let mut tilts = Vec3::zeros();
        for (link, angle) in self.links.iter().zip(angles) {
            tilts += angle * link.shares;
        }
        tilts
    }

    /// The law that damping adds, from that of each link at unit stiffness.
    pub fn viscous(&self, hinges: impl Iterator<Item = Linear<1>> + Clone) -> Linear<3> {
        let rate = hinges.clone().next().map_or(0.0, |hinge| hinge.stiffness.x);
        Linear {
            origin: self.tilts(hinges.clone().map(|hinge| hinge.origin.x)),
            stress: self.stiffness * self.tilts(hinges.map(|hinge| hinge.stress.x)),
            stiffness: rate * self.stiffness,
        }
    }

    /// For each point, the gradient of each tilt in a column, from the `slopes` of each link.
    pub fn jacobian(&self, slopes: impl Iterator<Item = [Vec3; 4]>) -> [Mat3; POINTS] {
        let mut jacobian = [Mat3::zeros(); POINTS];
        for (link, slopes) in self.links.iter().zip(slopes) {
            for (corner, slope) in link.corners.into_iter().zip(slopes) {
                jacobian[usize::from(corner)] += slope * link.shares.transpose();
            }
        }
        jacobian
    }

    /// `Σ τ ∇²θ` over the links, whose torques `τ` follow from the `moments`. `curvature` gives that of one hinge.
    pub fn curvature(
        &self,
        moments: &Vec3,
        curvature: impl Fn(&Link, Vector1<f64>) -> Blocks<4>,
    ) -> Blocks<POINTS> {
        let mut blocks = [[Mat3::zeros(); POINTS]; POINTS];
        for link in &self.links {
            let corners = link.corners.map(usize::from);
            for (i, row) in corners.into_iter().zip(curvature(link, link.shares.tr_mul(moments))) {
                corners.into_iter().zip(row).for_each(|(j, block)| blocks[i][j] += block);
            }
        }
        blocks
    }
}

impl TiltLaw<'_> {
    #[inline(always)]
    pub fn energy(self, tilts: &Vec3) -> f64 {
        0.5 * tilts.dot(&(self.stiffness * tilts))
            + self.viscous.map_or(0.0, |it| it.energy_at(tilts))
    }

    #[inline(always)]
    pub fn moments(self, tilts: &Vec3) -> Vec3 {
        let elastic = self.stiffness * tilts;
        self.viscous.map_or(elastic, |it| elastic + it.stress_at(tilts))
    }
}
