//! Kirchhoff bending of a sheet of triangles: each has the energy `A κᵀ D κ / 2`, with `D` a [`Flexure`] in N m.
//!
//! The curvature `κ` of a triangle is linear in the angles of the hinges around it, by the weights of a [`Patch`]. So it
//! shares their singular cases, and is exact under rigid motion. It reads six points on a regular mesh and twelve on
//! others, which would make the factor several times as dear. So the matrix of a time step has independent hinges in its
//! place. The gradient, and the products that confirm convergence, are those of the plate.

mod batch;
mod facet;
mod flexure;
mod fused;
mod patch;

use std::array::from_fn;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use nalgebra::Matrix1;
use tautcloth_core::fused::Fusion;
use tautcloth_core::{
    Batch, DofVector, Elastic, Error, Linear, Mat3, Mutability, Nodes, Output, Point, Pose,
    Pullback, Stage, Strain, Term, Vec3, pull_back_viscous, viscous,
};

use crate::{Hinge, Hinges};
use batch::PlateBatch;
use facet::{Facet, Link, POINTS, TiltLaw};
pub use flexure::Flexure;
use patch::HINGES;
pub use patch::{Border, Patch};

/// The term by which a fabric bends: each of its triangles resists curvature as a thin plate does.
#[derive(Clone, Debug)]
pub struct Plates {
    /// They measure and remember the angles. Each has unit stiffness, so its damping is the time in s.
    hinges: Hinges,
    /// Copies share the facets, since a step changes only the hinges.
    facets: Arc<Vec<Facet>>,
    damping: f64,
}

impl Plates {
    /// A term of this `name` with a `damping` time (s), at rest in its present shape. It is fastest if `patches` that are
    /// near in the list are near in the sheet.
    #[doc(hidden)]
    pub fn at_rest(
        name: String,
        nodes: &Nodes,
        patches: impl IntoIterator<Item = Result<Patch, Error>>,
        damping: f64,
    ) -> Result<Self, Error> {
        let mut plates =
            Self { hinges: Hinges::default().named(name), facets: Arc::default(), damping };
        let mut numbers = HashMap::new();
        for patch in patches {
            plates.add(nodes, &patch?, &mut numbers)?;
        }
        Ok(plates)
    }

    /// Makes it rest flat.
    pub fn flatten(&mut self) {
        self.set_rest_angles(|_| 0.0);
    }

    /// Has each hinge rest at the `angle` in rad that is given for it.
    #[doc(hidden)]
    pub fn set_rest_angles(&mut self, angle: impl Fn(&Hinge) -> f64) {
        self.hinges.iter_mut().for_each(|hinge| hinge.rest_angle = angle(hinge));
    }

    /// Takes `factor` times the stiffness of `original`, of which it is a copy.
    #[doc(hidden)]
    pub fn scale_from(&mut self, original: &Self, factor: f64) {
        for (facet, original) in Arc::make_mut(&mut self.facets).iter_mut().zip(&*original.facets) {
            (facet.stiffness, facet.lumped) =
                (factor * original.stiffness, factor * original.lumped);
        }
    }

    /// Its hinges, in the order of the angles that it [saves](Term::save).
    #[doc(hidden)]
    pub fn hinges(&self) -> &[Hinge] {
        self.hinges.iter().as_slice()
    }

    /// The corners of the triangle of an `element`.
    #[doc(hidden)]
    pub fn triangle(&self, element: usize) -> [Point; 3] {
        let Facet { points, corners, .. } = &self.facets[element];
        corners.map(|at| points[usize::from(at)])
    }

    /// Adds the facet of a `patch`, unless it has nothing to bend against. `numbers` has those of the hinges so far.
    fn add(
        &mut self,
        nodes: &Nodes,
        patch: &Patch,
        numbers: &mut HashMap<[Point; 4], u32>,
    ) -> Result<(), Error> {
        let (mut points, mut links, mut lumped) = (Vec::new(), Vec::new(), Vec3::zeros());
        for (index, hinge) in HINGES.into_iter().enumerate() {
            let [Some(a), Some(b), Some(inner), Some(outer)] = hinge.map(|at| patch.points[at])
            else {
                continue;
            };
            let ((stencil, sign), next) =
                (ordered(nodes, [a, b, inner, outer]), numbers.len() as u32);
            let hinge = *numbers.entry(stencil).or_insert(next);
            if hinge == next {
                let [a, b, left, right] = stencil;
                let hinge = Hinge::at_rest(nodes, [a, b], [left, right], 1.0)?;
                self.hinges.push(Hinge { damping: self.damping, ..hinge });
            }
            let corners = stencil.map(|point| {
                points.extend((!points.contains(&point)).then_some(point));
                points.iter().take_while(|&&other| other != point).count() as u8
            });
            if index < 3 {
                lumped[links.len()] = patch.lumped[index];
            }
            links.push(Link { hinge, corners, shares: sign * patch.shares.column(index) });
        }
        let own =
            |at: usize| points.iter().take_while(|&&it| Some(it) != patch.points[at]).count() as u8;
        Arc::make_mut(&mut self.facets).extend((!links.is_empty()).then_some(Facet {
            corners: from_fn(own),
            points,
            links,
            stiffness: patch.stiffness,
            lumped,
        }));
        Ok(())
    }

    fn hinge(&self, number: u32) -> &Hinge {
        &self.hinges()[number as usize]
    }

    /// The law that damping adds to a hinge in the stage of `pose`.
    fn viscous(&self, number: u32, pose: &Pose) -> Linear<1> {
        viscous(self.hinge(number), pose, Matrix1::new(self.damping))
    }

    /// The stiffness in the stage of `pose`, over the elastic one.
    fn stiffening(&self, pose: &Pose) -> f64 {
        1.0 + pose.rate_of_strain() * self.damping
    }

    /// `Σ τ ∇²θ` of a `facet` under `moments`.
    fn curvature(&self, facet: &Facet, pose: &Pose, moments: &Vec3) -> [[Mat3; POINTS]; POINTS] {
        facet.curvature(moments, |link, torque| {
            let hinge = self.hinge(link.hinge);
            hinge.dihedral().curvature(&pose.corners(hinge.points), &torque)
        })
    }
}

/// The one stencil that all facets have for a hinge, and the sign of its angle against that of the `given` one.
fn ordered(nodes: &Nodes, given: [Point; 4]) -> ([Point; 4], f64) {
    let (mut stencil, mut sign) = (given, 1.0);
    for pair in stencil.as_chunks_mut::<2>().0 {
        if DofVector::index_of(nodes, pair[0]) > DofVector::index_of(nodes, pair[1]) {
            pair.reverse();
            sign = -sign;
        }
    }
    (stencil, sign)
}

impl Term for Plates {
    fn name(&self) -> &str {
        self.hinges.name()
    }

    fn arity(&self) -> usize {
        POINTS
    }

    fn is_padded(&self) -> bool {
        true
    }

    fn element_count(&self, _: &Nodes) -> usize {
        self.facets.len()
    }

    fn stencil(&self, element: usize, points: &mut [Point]) {
        let own = &self.facets[element].points;
        points[..own.len()].copy_from_slice(own);
        points[own.len()..].fill(own[own.len() - 1]);
    }

    fn evaluate(&self, pose: &Pose, elements: Range<usize>, mut output: Output) {
        for (e, facet) in self.facets[elements].iter().enumerate() {
            let hinges = || {
                let hinges = facet.links.iter().map(|link| self.hinge(link.hinge));
                hinges.map(|hinge| (hinge.strain(), pose.corners(hinge.points)))
            };
            let viscous = (self.damping > 0.0).then(|| {
                facet.viscous(facet.links.iter().map(|link| self.viscous(link.hinge, pose)))
            });
            let law = TiltLaw { stiffness: &facet.stiffness, viscous: viscous.as_ref() };
            let tilts = facet.tilts(hinges().map(|(angle, at)| angle.measure(&at).x));
            let jacobian = || {
                facet.jacobian(
                    hinges().map(|(angle, at)| angle.jacobian(&at).map(|row| row.transpose())),
                )
            };
            let moments = law.moments(&tilts);
            let hessian = || {
                let (slopes, curvature) = (jacobian(), self.curvature(facet, pose, &moments));
                let stiffness = self.stiffening(pose) * facet.stiffness;
                from_fn(|i| {
                    from_fn(|j| slopes[i] * stiffness * slopes[j].transpose() + curvature[i][j])
                })
            };
            output.write(
                e,
                || law.energy(&tilts),
                || jacobian().map(|slopes| slopes * moments),
                hessian,
            );
        }
    }

    fn strain_components(&self) -> usize {
        3
    }

    fn batch(&self, nodes: &Nodes, elements: Range<usize>) -> Box<dyn Batch> {
        Box::new(PlateBatch::new(self, nodes, elements))
    }

    fn fusion(&self) -> Option<Box<dyn Fusion + '_>> {
        fused::fusion(self)
    }

    fn lags(&self, pose: &Pose) -> bool {
        self.damping > 0.0 && self.hinges.lags(pose)
    }

    fn accept(&mut self, _: &Stage, pose: &Pose) {
        self.hinges.iter_mut().for_each(|hinge| hinge.count_turns(pose));
    }

    fn remembers_motion(&self) -> bool {
        false
    }

    fn pull_back(&self, [pose, multipliers]: [&Pose; 2], elements: Range<usize>, add: Pullback) {
        let turn = |link: &Link| {
            let hinge = self.hinge(link.hinge);
            let slopes = hinge.strain().jacobian(&pose.corners(hinge.points));
            (0..4).map(|at| (slopes[at] * multipliers.displacement(hinge.points[at])).x).sum()
        };
        let mut torques = BTreeMap::<u32, f64>::new();
        for facet in self.facets[elements].iter().filter(|_| self.damping > 0.0) {
            let moments = facet.stiffness * facet.tilts(facet.links.iter().map(turn));
            for link in &facet.links {
                *torques.entry(link.hinge).or_default() += link.shares.dot(&moments);
            }
        }
        for (hinge, torque) in torques {
            pull_back_viscous(
                self.hinge(hinge),
                pose,
                Matrix1::new(self.damping),
                Matrix1::new(torque),
                add,
            );
        }
    }

    fn save(&self) -> Vec<f64> {
        self.hinges().iter().map(|hinge| hinge.last_angle[0]).collect()
    }

    fn restore(&mut self, state: &[f64]) {
        self.hinges.restore(state);
    }

    fn mutability(&self) -> Mutability {
        Mutability::Turns
    }

    fn reads_velocity(&self, pose: &Pose) -> bool {
        self.lags(pose)
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }
}
