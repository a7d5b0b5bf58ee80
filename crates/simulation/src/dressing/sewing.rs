//! Sewing panels round a body.
//!
//! Cords draw the seams together in a workshop of their own, with no weight and no friction, so that the panels slide to where they
//! fit. Every garment is of one light and smooth fabric there, as a toile is, so the time does not depend on its material.

use std::ops::ControlFlow;

use super::clearing::clear;
use super::{DRAG, Dressing, DressingObserver, FRAME};
use crate::{
    Cloth, Contact, Drag, Error, Fabric, Mesh, Point, Result, Seam, Simulation, Spring, Springs,
    Stretch, Vec3, Welded,
};

/// The stiffness of the toile in stretch in N/m, and in bending in N m, and its weight in kg/m².
const TOILE: [f64; 3] = [300.0, 2e-4, 0.2];

/// How many times heavier the nodes of a seam are made, so that cords as stiff as the toile do not shorten its steps. The stitches
/// that follow are that much stiffer.
const WEIGHTING: f64 = 10.0;

/// The thickness of the toile, as a share of its edges, unless that of the scene is more. It leaves room to join the seams.
const THICKNESS: f64 = 0.2;

/// The speed at which the widest seam closes, in m/s, and the least and the most time that this takes, in s.
const SPEED: f64 = 1.0;
const CLOSING: [f64; 2] = [0.3, 5.0];

/// The speed at which the closing spreads downward, in m/s.
const ZIP: f64 = 2.0;

/// The time in s for which the cords go on pulling, and for which the stitches do.
const PULLING: [f64; 2] = [1.0, 0.1];

/// The gap of a seam, as a share of the edges, that is left to the stitches, and at which it counts as closed.
const CLOSED: f64 = 0.25;

/// # Dressing
impl Simulation {
    /// Sews some `panels` together along their threads, round the obstacles and over the cloth that it has now. It returns the
    /// garment with its seams joined, to be added with the panels as its [rest shape](Cloth::rest_shape).
    ///
    /// A panel that cuts through something is first moved out. The cloth beneath gives way, and stays as it is pushed.
    pub fn sew(&mut self, panels: &Mesh) -> Result<Welded> {
        self.sew_observed(panels, |_| ControlFlow::Continue(()))
    }

    /// The same with the `observer` of [`dress_observed`](Self::dress_observed).
    pub fn sew_observed(
        &mut self,
        panels: &Mesh,
        mut observer: impl FnMut(Dressing) -> ControlFlow<()>,
    ) -> Result<Welded> {
        let stitched = panels.stitched();
        let seams = panels
            .threads()
            .iter()
            .copied()
            .filter(|&[a, b]| stitched.vertices[a] == stitched.vertices[b]);
        let (seams, edge) = (Vec::from_iter(seams), edge_length(panels));
        let mut workshop = self.workshop(panels, edge)?;
        workshop.close(panels, &seams, edge, &mut observer)?;

        let (garment, mut beneath) =
            workshop.nodes().positions().split_at(panels.positions().len());
        for nodes in self.cloths.iter().filter(|it| !it.triangles.is_empty()).map(|it| it.nodes()) {
            let own = beneath.split_off(..nodes.len()).unwrap_or_default();
            nodes
                .zip(own)
                .try_for_each(|(node, &position)| self.state.nodes.set_position(node, position))?;
        }
        Ok(panels.with_positions(garment)?.stitched())
    }

    /// A simulation of the `panels`, then of its cloths, and of its obstacles as they stand.
    fn workshop(&self, panels: &Mesh, edge: f64) -> Result<Self> {
        let [stretch, bending, weight] = TOILE;
        let (mut workshop, toile) =
            (Self::new(), Fabric::new(weight, Stretch::isotropic(stretch, 0.0)?, bending));
        workshop.add_cloth(
            Cloth::from_mesh(panels.clone().with_threads([])?)
                .fabric(toile)
                .named(super::clearing::PANELS),
        )?;
        for (cloth, recipe) in
            self.cloths.iter().zip(&self.recipes).filter(|it| !it.0.triangles.is_empty())
        {
            let is_fixed =
                |vertex: &usize| self.nodes().free_axes()[cloth.first_node + vertex] == [false; 3];
            let worn =
                Cloth::from_mesh(cloth.mesh.with_positions(cloth.positions(self)?)?).fabric(toile);
            let worn = worn.rest_shape(cloth.rest.as_deref().unwrap_or(&cloth.mesh).clone());
            workshop.add_cloth(
                worn.fixed((0..cloth.nodes().len()).filter(is_fixed)).named(recipe.name()),
            )?;
        }
        for script in &self.roster.scripts {
            script
                .frozen()?
                .into_iter()
                .try_for_each(|obstacle| workshop.add_obstacle(obstacle).map(drop))?;
        }
        let [(.., thickness), ..] = self.roster.rules.parameters();
        workshop
            .set_contact(Contact::new().friction(0.0).thickness(thickness.max(THICKNESS * edge)))?;
        workshop.add(Drag::new(DRAG))?;
        Ok(workshop)
    }

    /// Closes the `seams` of the `panels` in a workshop.
    fn close(
        &mut self,
        panels: &Mesh,
        seams: &[[usize; 2]],
        edge: f64,
        observer: DressingObserver,
    ) -> Result<()> {
        let cords = |sim: &mut Self, closing| {
            sim.add(Seam::between(sim.nodes(), seams.iter().copied(), TOILE[0], closing)?)
        };
        // Features that share a stitch do not collide, and so are in no panel's way.
        let marks = cords(self, [0.0; 2])?;
        clear(self, panels, edge)?;
        self.remove(marks)?;
        let closing = (self.widest(seams).0 / SPEED).clamp(CLOSING[0], CLOSING[1]);
        // Seams close from the top down, so a garment is on the shoulders or the waist before anything below can pull it off.
        let height = |ends: &[usize; 2]| {
            ends.map(|end| self.nodes().positions()[end].z).into_iter().fold(f64::MIN, f64::max)
        };
        let top = seams.iter().map(height).fold(f64::MIN, f64::max);
        let delays =
            Vec::from_iter(seams.iter().map(|ends| ((top - height(ends)) / ZIP).min(CLOSING[1])));
        let mut timed = Seam::between(self.nodes(), seams.iter().copied(), TOILE[0], [0.0; 2])?;
        timed
            .iter_mut()
            .zip(&delays)
            .for_each(|(cord, &delay)| cord.closing = [delay, delay + closing]);
        self.add(timed)?;
        let closing = closing + delays.into_iter().fold(0.0, f64::max);
        for node in std::collections::BTreeSet::from_iter(seams.as_flattened()) {
            self.state.nodes.set_mass(*node, WEIGHTING * self.nodes().masses()[*node])?;
        }

        let progress =
            |sim: &Self| Dressing::Sewing((sim.time() / (closing + PULLING[1])).min(1.0));
        while self.time() < closing
            || (self.widest(seams).0 > CLOSED * edge && self.time() < closing + PULLING[0])
        {
            self.pass_frame(progress(self), observer)?;
        }
        let stitch = |&[a, b]: &[usize; 2]| {
            Spring::new(Point::Node(a), Point::Node(b), WEIGHTING * TOILE[0], 0.0)
        };
        self.add(Springs::new(seams.iter().map(stitch)))?;
        for _ in 0..(PULLING[1] / FRAME).round() as usize {
            self.pass_frame(progress(self), observer)?;
        }
        match self.widest(seams) {
            (gap, ends) if gap > CLOSED * edge => {
                let group = |vertex: usize| {
                    panels.groups().into_iter().find(|it| panels.group(it).contains(&vertex))
                };
                let panels = ends.map(|end| {
                    group(end).map_or(format!("vertex {end}"), |name| format!("{name:?}"))
                });
                Err(Error::OpenSeam { panels, gap, position: self.nodes().positions()[ends[0]] })
            }
            _ => Ok(()),
        }
    }

    /// The widest gap of some `seams` in m, and its ends.
    fn widest(&self, seams: &[[usize; 2]]) -> (f64, [usize; 2]) {
        let gaps = seams.iter().map(|&[a, b]| {
            ((self.nodes().positions()[a] - self.nodes().positions()[b]).norm(), [a, b])
        });
        gaps.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }
}

/// The median length of the edges of a `mesh`, in m.
fn edge_length(mesh: &Mesh) -> f64 {
    let span = |side: &[usize]| -> Vec3 { mesh.positions()[side[1]] - mesh.positions()[side[0]] };
    let mut lengths = Vec::from_iter(mesh.faces().map(|face| span(face).norm()));
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len() / 2).copied().unwrap_or(0.0)
}
