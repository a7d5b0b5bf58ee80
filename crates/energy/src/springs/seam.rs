//! A stitch that is drawn tight over time: a cord whose length falls to zero.
//!
//! It never pushes. Once it has no length it is the smooth spring `k l² / 2`.

use tautcloth_core::{BadValue, ByLaw, Elastic, Elements, Error, Law, Nodes, Point, Stage, Strain};

use crate::hooke::OneSided;
use crate::{Hooke, Length};

/// A term of stitches.
pub type Seams = Elements<Seam, ByLaw<2, 1>>;

/// One stitch of a seam: it pulls two points together at a steady pace, and then holds them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seam {
    /// The points that it joins.
    pub ends: [Point; 2],
    /// Tension per extension in N/m, zero or more.
    pub stiffness: f64,
    /// When it starts to close and when it has closed, in s on the simulation's clock.
    pub closing: [f64; 2],
    /// Its length before it closes, and now.
    gap: f64,
    length: [f64; 1],
}

impl Seam {
    /// A term with a stitch of `stiffness` (N/m) between each of `pairs`. They close from their
    /// present gaps between the two times of `closing` (s).
    pub fn between<P: Into<Point>>(
        nodes: &Nodes,
        pairs: impl IntoIterator<Item = [P; 2]>,
        stiffness: f64,
        closing: [f64; 2],
    ) -> Result<Seams, Error> {
        let stitch = |pair: [P; 2]| {
            let ends = pair.map(Into::into);
            let gap = nodes.distance(ends[0], ends[1])?;
            Ok(Self { ends, stiffness, closing, gap, length: [gap] })
        };
        pairs.into_iter().map(stitch).collect()
    }
}

impl Elastic<2, 1> for Seam {
    const NAME: &'static str = "seam";

    fn points(&self) -> [Point; 2] {
        self.ends
    }

    fn strain(&self) -> impl Strain<2, 1> {
        if self.length[0] > 0.0 { Length::Beyond(self.length[0]) } else { Length::HalfSquare }
    }

    fn law(&self) -> impl Law<1> {
        let closed = Hooke::new(0.0).with_prestress([self.stiffness]);
        OneSided(if self.length[0] > 0.0 { Hooke::new(self.stiffness) } else { closed })
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        let [start, end] = self.closing;
        BadValue::non_negative("stiffness (N/m)", self.stiffness)?;
        BadValue::finite("the start of closing (s)", start)?;
        BadValue::require(
            end.is_finite() && end >= start,
            "the end of closing (s)",
            end,
            "finite and not before its start",
        )
    }

    fn begin(&mut self, stage: &Stage) {
        let [start, end] = self.closing;
        let left =
            if stage.time < end { ((end - stage.time) / (end - start)).min(1.0) } else { 0.0 };
        self.length = [left * self.gap];
    }

    fn memory(&self) -> &[f64] {
        &self.length
    }

    fn remembers_motion(&self) -> bool {
        false
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.length
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
