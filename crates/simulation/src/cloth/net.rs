//! Cloth made of three families of springs.

use super::{Build, Cloth, ClothHandle, Site, Weave, sealed};
use crate::parameters::Entry;
use crate::{BadValue, Handle, Mesh, Result, Springs};

/// The kind of [`Cloth`] that is made of springs, whose behaviour depends on its mesh.
///
/// | Family | Joins | Default |
/// |---|---|---|
/// | structural | the ends of each edge of a face, and of each thread | 1e4 N/m |
/// | shear | both diagonals of a quad, and those that cut up a larger polygon | 100 N/m |
/// | bend | vertices on the two sides of an edge: two cells apart in a grid | 0.1 N/m |
#[derive(Clone, Copy, Debug)]
pub struct SpringNet {
    stiffness: f64,
    shear_stiffness: f64,
    bend_stiffness: f64,
}

impl SpringNet {
    pub(super) const DEFAULT: Self =
        Self { stiffness: 1e4, shear_stiffness: 100.0, bend_stiffness: 0.1 };
}

/// # Spring cloth
impl Cloth<SpringNet> {
    /// Sets the stiffness of each structural spring, in N/m.
    pub fn stiffness(self, stiffness: f64) -> Self {
        Self { build: SpringNet { stiffness, ..self.build }, ..self }
    }

    /// Sets the stiffness of each shear spring, in N/m. With zero there are none.
    pub fn shear_stiffness(self, shear_stiffness: f64) -> Self {
        Self { build: SpringNet { shear_stiffness, ..self.build }, ..self }
    }

    /// Sets the stiffness of each bend spring, in N/m. With zero there are none.
    pub fn bend_stiffness(self, bend_stiffness: f64) -> Self {
        Self { build: SpringNet { bend_stiffness, ..self.build }, ..self }
    }
}

/// # Spring cloth
impl ClothHandle<SpringNet> {
    /// Its structural springs.
    pub fn structural(&self) -> Handle<Springs> {
        self.terms[0]
    }

    /// Its shear springs.
    pub fn shear(&self) -> Handle<Springs> {
        self.terms[1]
    }

    /// Its bend springs.
    pub fn bend(&self) -> Handle<Springs> {
        self.terms[2]
    }
}

impl Build for SpringNet {}

impl sealed::Build for SpringNet {
    type Terms = [Handle<Springs>; 3];

    fn validate(&self) -> Result<(), BadValue> {
        BadValue::non_negative("stiffness (N/m)", self.stiffness)?;
        BadValue::non_negative("shear_stiffness (N/m)", self.shear_stiffness)?;
        BadValue::non_negative("bend_stiffness (N/m)", self.bend_stiffness)
    }

    fn weave(&self) -> Weave {
        Weave::Springs
    }

    fn parameters(&self, area_density: f64) -> Vec<Entry> {
        vec![
            ("springs.area_density", "kg/m²", area_density),
            ("springs.stiffness", "N/m", self.stiffness),
            ("springs.shear_stiffness", "N/m", self.shear_stiffness),
            ("springs.bend_stiffness", "N/m", self.bend_stiffness),
        ]
    }

    fn set(&mut self, key: &str, value: f64) -> Result<()> {
        match key {
            "springs.stiffness" => self.stiffness = value,
            "springs.shear_stiffness" => self.shear_stiffness = value,
            "springs.bend_stiffness" => self.bend_stiffness = value,
            _ => {}
        }
        Ok(())
    }

    fn heavy_faces(&self, mesh: &Mesh, area_density: f64) -> Result<Vec<(Vec<usize>, f64)>> {
        Ok(mesh
            .faces()
            .zip(mesh.face_areas())
            .map(|(face, area)| (face.into(), area_density * area))
            .collect())
    }

    fn add_terms(&self, site: &mut Site) -> Result<Self::Terms> {
        let [structural, shear, bend] = families(site.mesh);
        let springs = [
            site.springs("structural", &structural, self.stiffness, site.damping.stretch)?,
            site.springs("shear", &shear, self.shear_stiffness, site.damping.stretch)?,
            site.springs("bend", &bend, self.bend_stiffness, site.damping.bend)?,
        ];
        let handles = springs.map(|springs| site.terms.insert(springs));
        site.springs = handles.to_vec();
        Ok(handles)
    }
}

/// The structural, shear and bend pairs of vertices. None is in two families, or twice in one.
fn families(mesh: &Mesh) -> [Vec<[usize; 2]>; 3] {
    let edges = mesh.edges();
    let sides = edges.iter().map(|edge| edge.ends);
    let structural = distinct(sides.chain(mesh.threads().iter().copied()), &[]);

    let cuts = mesh.triangles().into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    let quads = mesh.faces().filter(|face| face.len() == 4);
    let diagonals = quads.flat_map(|quad| [[quad[0], quad[2]], [quad[1], quad[3]]]);
    let shear = distinct(cuts.chain(diagonals), &[&structural]);

    // Through each end of an edge, from its neighbour in one face to its neighbour in the
    // next. Between two triangles both are the same spring, from tip to tip.
    let folds = edges.iter().flat_map(|edge| edge.sides.windows(2));
    let spans = folds.flat_map(|pair| [0, 1].map(|end| [pair[0].beyond[end], pair[1].beyond[end]]));
    let bend = distinct(spans, &[&structural, &shear]);
    [structural, shear, bend]
}

/// The sorted pairs of different vertices that are in none of the sorted lists `taken`.
pub(super) fn distinct(
    pairs: impl Iterator<Item = [usize; 2]>,
    taken: &[&[[usize; 2]]],
) -> Vec<[usize; 2]> {
    let mut pairs: Vec<[usize; 2]> = pairs
        .map(|[a, b]| [a.min(b), a.max(b)])
        .filter(|pair| {
            pair[0] != pair[1] && taken.iter().all(|list| list.binary_search(pair).is_err())
        })
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
