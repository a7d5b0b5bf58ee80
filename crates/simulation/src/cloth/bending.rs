//! What joins the triangles of a fabric: plate bending, hinges where sheets meet, creases, and clamps.

use std::collections::{BTreeMap, HashSet};

use tautcloth_energy::{Border, Patch};
use tautcloth_mesh::Edge;

use super::faces::{Face, RestShapes, area, tile};
use super::{ClothWarning, Site};
use crate::{
    BadValue, Crease, Creases, Fabric, Hinge, Hinges, Mesh, ModelError, Plates, Point, Result,
};

#[derive(Clone, Debug, Default)]
pub(super) struct Bending {
    pub flat_at_rest: bool,
    /// The Poisson ratio in bending, if it is not the fabric's own.
    pub poisson: Option<f64>,
    pub clamped: HashSet<usize>,
    /// The edges of each fold line, and its stiffness per length.
    pub creases: Vec<(Vec<[usize; 2]>, f64)>,
}

pub(super) struct Folds {
    pub hinges: Hinges,
    pub plates: Plates,
    pub creases: Vec<Creases>,
    /// The anchor of each clamped edge, and the nodes of that edge.
    pub clamps: (Vec<Point>, Vec<[usize; 2]>),
}

/// A triangle, as a directed edge and a tip, with what it bends against across that edge.
struct Fold {
    edge: [usize; 2],
    tip: usize,
    beyond: Beyond,
}

#[derive(Clone, Copy)]
enum Beyond {
    Tip(usize),
    Anchor(Point),
}

impl Bending {
    pub fn validate(&self) -> Result<(), BadValue> {
        let poisson = self.poisson.unwrap_or(0.0);
        BadValue::require(poisson.abs() < 1.0, "the plate's poisson", poisson, "between -1 and 1")?;
        let unit = "crease stiffness (N m/rad per m)";
        self.creases.iter().try_for_each(|(edges, stiffness)| {
            let count = edges.len() + 1;
            BadValue::require(
                count >= 2,
                "the number of vertices of a crease",
                count as f64,
                "2 or more",
            )?;
            BadValue::non_negative(unit, *stiffness)
        })
    }

    /// The edges of all fold lines, each with its lower end first.
    pub fn creased(&self) -> HashSet<[usize; 2]> {
        self.creases.iter().flat_map(|(pairs, _)| pairs).map(|&pair| sorted(pair)).collect()
    }

    /// The terms for these `faces` of a `fabric`.
    pub fn build(
        &self,
        site: &mut Site,
        fabric: &Fabric,
        faces: Vec<Face>,
        rest: &RestShapes,
    ) -> Result<Folds> {
        let (vertices, stiffness) = (site.mesh.positions().iter().copied(), fabric.bending);
        let edges = Mesh::new(vertices, faces.iter().map(|face| face.corners))?.edges();
        let lines = self.creases.iter().enumerate();
        let creases =
            lines.map(|(line, (pairs, stiffness))| crease(site, &edges, line, pairs, *stiffness));
        let creases = creases.collect::<Result<_>>()?;

        // Triangles in a planar scene cannot bend out of it.
        let bends =
            faces.iter().any(|face| face.fabric.bending > 0.0) && site.nodes.dimension() == 3;
        let folds = if bends { self.folds(site, &edges)? } else { Vec::new() };
        let clamps = folds.iter().filter_map(|fold| match fold.beyond {
            Beyond::Anchor(anchor) => Some((anchor, fold.edge.map(|end| site.first + end))),
            Beyond::Tip(_) => None,
        });
        let clamps = clamps.unzip();
        let (plates, hinged) =
            self.plates(site, rest, if bends { faces } else { Vec::new() }, folds)?;
        let hinges = hinged.iter().map(|fold| {
            let mut hinge =
                fold.hinge(site, stiffness * fold.length(site).powi(2) / fold.area(site))?;
            hinge.rest_angle = self.rest_angle(rest, &hinge);
            Ok(hinge)
        });
        Ok(Folds { hinges: site.term("hinges", hinges)?, plates, creases, clamps })
    }

    fn rest_angle(&self, rest: &RestShapes, hinge: &Hinge) -> f64 {
        if self.flat_at_rest { 0.0 } else { rest.angle(hinge) }
    }

    /// Every fold that is no crease. A clamp is a fold against the mirror image of its triangle.
    fn folds(&self, site: &mut Site, edges: &[Edge]) -> Result<Vec<Fold>> {
        let creased = self.creased();
        let (mut folds, mut lone) = (Vec::new(), self.clamped.clone());
        for edge in edges.iter().filter(|edge| !creased.contains(&edge.ends)) {
            folds.extend(Fold::across(edge));
            if let [side] = edge.sides[..]
                && edge.ends.iter().all(|end| self.clamped.contains(end))
            {
                let tip = side.beyond[0];
                let [a, b, c] = [edge.ends[0], edge.ends[1], tip]
                    .map(|at| site.nodes.positions()[site.first + at]);
                let foot = a + (c - a).dot(&(b - a)) / (b - a).norm_squared() * (b - a);
                let beyond = Beyond::Anchor(site.nodes.add_anchor(2.0 * foot - c)?);
                folds.push(Fold { edge: edge.ends, tip, beyond });
                edge.ends.iter().for_each(|end| _ = lone.remove(end));
            }
        }
        site.warnings.extend((!lone.is_empty()).then_some(ClothWarning::LoneClamps(lone.len())));
        Ok(folds)
    }

    /// The plate triangles, and the folds that are left to hinges: those where sheets meet.
    fn plates(
        &self,
        site: &Site,
        rest: &RestShapes,
        mut faces: Vec<Face>,
        folds: Vec<Fold>,
    ) -> Result<(Plates, Vec<Fold>)> {
        let mut by_edge = BTreeMap::<[usize; 2], Vec<Fold>>::new();
        folds.into_iter().for_each(|fold| by_edge.entry(sorted(fold.edge)).or_default().push(fold));
        let first = site.first;
        let beyond = |side: [usize; 2], own: usize| match by_edge
            .get(&sorted(side.map(|node| node - first)))
            .map(Vec::as_slice)
        {
            Some(&[Fold { beyond: Beyond::Anchor(anchor), .. }]) => Border::Clamp(anchor),
            Some(&[Fold { tip, beyond: Beyond::Tip(other), .. }]) => {
                Border::Neighbour(first + if first + tip == own { other } else { tip })
            }
            _ => Border::Free,
        };
        tile(site.mesh, &mut faces);
        let patches = faces.iter().map(|face| {
            let (corners, flexure) =
                (face.corners.map(|at| first + at), face.fabric.flexure(self.poisson));
            Patch::new(
                |corners| rest.sides(site.nodes, corners),
                corners,
                beyond,
                flexure,
                face.warp,
            )
        });
        let mut plates = Plates::at_rest(
            format!("{} plates", site.name),
            site.nodes,
            patches,
            site.damping.bend,
        )?;
        plates.set_rest_angles(|hinge| self.rest_angle(rest, hinge));
        Ok((plates, by_edge.into_values().filter(|folds| folds.len() > 1).flatten().collect()))
    }
}

impl Fold {
    /// Each face against the next, with the first one's front as the side that angles are seen from.
    fn across(edge: &Edge) -> impl Iterator<Item = Self> {
        let [a, b] = edge.ends;
        // A doubled face would fold against itself.
        edge.sides.windows(2).filter(|pair| pair[0].beyond != pair[1].beyond).map(move |pair| {
            Self {
                edge: if pair[0].forward { [a, b] } else { [b, a] },
                tip: pair[0].beyond[0],
                beyond: Beyond::Tip(pair[1].beyond[0]),
            }
        })
    }

    fn length(&self, site: &Site) -> f64 {
        let [a, b] = self.edge.map(|at| site.mesh.positions()[at]);
        (b - a).norm()
    }

    /// The area that bends: a clamp has none, which doubles its hinge.
    fn area(&self, site: &Site) -> f64 {
        let of = |tip| area(site.mesh, [self.edge[0], self.edge[1], tip]);
        of(self.tip) + if let Beyond::Tip(tip) = self.beyond { of(tip) } else { 0.0 }
    }

    fn hinge(&self, site: &Site, stiffness: f64) -> Result<Hinge, ModelError> {
        let node = |vertex: usize| Point::Node(site.first + vertex);
        let beyond = match self.beyond {
            Beyond::Tip(tip) => node(tip),
            Beyond::Anchor(anchor) => anchor,
        };
        let mut hinge =
            Hinge::at_rest(site.nodes, self.edge.map(node), [node(self.tip), beyond], stiffness)?;
        hinge.damping = site.damping.bend * stiffness;
        Ok(hinge)
    }
}

fn crease(
    site: &Site,
    edges: &[Edge],
    line: usize,
    pairs: &[[usize; 2]],
    stiffness: f64,
) -> Result<Creases> {
    let creases = pairs.iter().map(|&pair| {
        let found = edges.binary_search_by_key(&sorted(pair), |edge| edge.ends);
        let edge = found.ok().map(|at| &edges[at]);
        let faces = edge.map_or(0, |edge| edge.sides.len());
        let fold = edge.filter(|_| faces == 2).and_then(|edge| Fold::across(edge).next());
        let Some(fold) = fold else {
            let allowed = "2 different ones: list neighbouring vertices inside the cloth";
            let problem = BadValue::new("the number of triangles along it", faces as f64, allowed);
            return Err(
                problem.of(format_args!("cloth \"{}\", crease {line}, edge {pair:?}", site.name))
            );
        };
        fold.hinge(site, stiffness * fold.length(site)).map(Crease::from)
    });
    site.term(&format!("crease {line}"), creases)
}

pub(super) fn sorted([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}
