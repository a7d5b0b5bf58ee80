//! Checks one element at a time, by moving its points in a private copy of the pose.

use super::difference::{Ladder, RATIO, Sample, Verdict};
use super::{CheckReport, Fault, Mismatch};
use crate::{
    Axis, Buffers, Convexity, DofVector, Error, Mat3, Point, Pose, Term, Vec3, Want, extent,
};

/// How far points are displaced, as a fraction of the element's size.
const DISPLACEMENT: f64 = 0.1;
const DISPLACED_POSES: usize = 2;

/// The ladder of steps runs from about 1e-3 to 1e-12 of the element's size.
const FIRST_STEP: f64 = 1.0 / 1024.0;
const RUNGS: usize = 16;

/// The asymmetry that rounding can explain, relative to the largest entry.
const SYMMETRY: f64 = 1e-9;

pub(super) struct Inspector<'a> {
    term: &'a dyn Term,
    pose: &'a Pose<'a>,
    /// The size of the scene, for elements that have none of their own.
    scene_size: f64,
    /// Every point out of place. An element that minds its own stencil cannot tell.
    scrambled: DofVector,
    /// `scrambled`, but for the points of the element in hand.
    displacement: DofVector,
    element: usize,
    points: Vec<Point>,
    displaced: bool,
    /// The element's first fault in a Hessian. A wrong gradient can cause one, so it is reported
    /// only if the gradient turns out right.
    hessian_fault: Option<Error>,
    scratch: Buffers,
    report: CheckReport,
}

/// The element's value, then its gradient with `dimension` numbers for each point.
type Reading = Vec<f64>;

impl<'a> Inspector<'a> {
    pub fn new(term: &'a dyn Term, pose: &'a Pose<'a>) -> Self {
        let nodes = pose.nodes();
        let positions = || nodes.points().map(|point| pose.position(point));
        let farthest = positions().map(|position| position.amax()).fold(0.0, f64::max);
        let sizes = [extent(positions()), farthest];
        let scene_size = sizes.into_iter().find(|&size| size > 0.0).unwrap_or(1.0);
        let mut random = fastrand::Rng::with_seed(0);
        let mut scrambled = DofVector::zeros(nodes);
        for (displacement, point) in scrambled.iter_mut().zip(nodes.points()) {
            *displacement =
                pose.displacement(point) + scene_size * jolt(&mut random, nodes.dimension());
        }
        Self {
            term,
            pose,
            scene_size,
            displacement: scrambled.clone(),
            scrambled,
            element: 0,
            points: Vec::new(),
            displaced: false,
            hessian_fault: None,
            scratch: Buffers::default(),
            report: CheckReport::default(),
        }
    }

    pub fn check(&mut self, term: &'a dyn Term, element: usize) -> Result<CheckReport, Error> {
        self.report = CheckReport { elements: 1, idle: 1, ..CheckReport::default() };
        (self.term, self.element, self.points) = (term, element, term.points_of(element));
        let indices: Vec<usize> = self.points.iter().map(|&point| self.index(point)).collect();
        let size = self.element_size();

        self.displaced = false;
        for (&index, &point) in indices.iter().zip(&self.points) {
            self.displacement[index] = self.pose.displacement(point);
        }
        self.check_stencil()?;
        let claims = self.claims()?;
        self.check_claims(&claims, size)?;

        self.displaced = true;
        let mut random = fastrand::Rng::with_seed(element as u64);
        for _ in 0..DISPLACED_POSES {
            for (&index, &point) in indices.iter().zip(&self.points) {
                let jolt = jolt(&mut random, self.pose.nodes().dimension());
                self.displacement[index] = self.pose.displacement(point) + size * jolt;
            }
            // The displaced element may have left the region where its energy is defined.
            if self.read()[0].is_finite() {
                let claims = self.claims()?;
                self.check_claims(&claims, size)?;
            }
        }

        for &index in &indices {
            self.displacement[index] = self.scrambled[index];
        }
        self.hessian_fault.take().map_or(Ok(self.report), Err)
    }

    /// The shortest distance between two of the element's points that are apart.
    fn element_size(&self) -> f64 {
        let at = |corner: usize| self.pose.position(self.points[corner]);
        (0..self.points.len())
            .flat_map(|i| (0..i).map(move |j| (at(i) - at(j)).norm()))
            .filter(|&distance| distance > 0.0)
            .reduce(f64::min)
            .unwrap_or(self.scene_size)
    }

    /// Fails if the element can tell that points outside its stencil are scrambled.
    fn check_stencil(&mut self) -> Result<(), Error> {
        let truth = self.read_at(*self.pose);
        let differs = |reading: &Reading| !same_bits(reading, &truth);
        if !differs(&self.read()) {
            return Ok(());
        }
        // Put coordinates back until the element is content; the last one matters to it. This is
        // linear in the scene, and happens once.
        let mut before = self.read();
        for point in self.pose.nodes().points() {
            for axis in 0..self.dimension() {
                let (index, home) = (self.index(point), self.pose.displacement(point)[axis]);
                let moved = std::mem::replace(&mut self.displacement[index][axis], home) - home;
                let after = self.read();
                if !differs(&after) {
                    let entry = (0..truth.len()).find(|&at| before[at] != truth[at]).unwrap_or(0);
                    let slope = (before[entry] - truth[entry]) / moved;
                    let values = [0.0, slope];
                    return Err(self.mismatch(Fault::MissingPoint, point, axis, entry, values));
                }
                before = after;
            }
        }
        Ok(())
    }

    /// Everything that the term says about the element, if it is finite.
    fn claims(&mut self) -> Result<Buffers, Error> {
        let mut claims = Buffers::default();
        let chunk = self.element..self.element + 1;
        claims.evaluate(
            self.term,
            &self.pose.with_displacement(&self.displacement),
            chunk,
            Want::ALL,
        );
        self.report.evaluations += 1;
        claims.require_finite(self.term, self.element).map(|()| claims)
    }

    fn check_claims(&mut self, claims: &Buffers, size: f64) -> Result<(), Error> {
        if largest_hessian_entry(claims) > 0.0
            || claims.gradients.iter().any(|part| part.amax() > 0.0)
        {
            self.report.idle = 0;
        }
        self.hessian_fault = self
            .hessian_fault
            .take()
            .or_else(|| self.find_asymmetry(claims))
            .or_else(|| self.find_curvature(claims));
        let centre = self.read();
        (0..self.points.len() * self.dimension())
            .try_for_each(|coordinate| self.check_column(claims, &centre, coordinate, size))
    }

    fn find_asymmetry(&self, claims: &Buffers) -> Option<Error> {
        let coordinates = self.points.len() * self.dimension();
        let limit = SYMMETRY * largest_hessian_entry(claims);
        for (row, column) in (0..coordinates).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let sides = [self.entry(claims, row, column), self.entry(claims, column, row)];
            let values = sides.map(|(value, _)| value);
            // A block left empty is better reported as missing, with its true value.
            let filled = sides.iter().all(|&(_, empty)| !empty);
            if filled && (values[0] - values[1]).abs() > limit {
                let (point, axis) = self.locate(column);
                return Some(self.mismatch(Fault::Asymmetry, point, axis, row + 1, values));
            }
        }
        None
    }

    /// The solver never reads the Hessian of a term that says it is linear.
    fn find_curvature(&self, claims: &Buffers) -> Option<Error> {
        let count = self.points.len() * self.dimension();
        let linear = self.term.convexity() == Convexity::Linear;
        let mut entries = (0..count * count).map(|at| (at / count, at % count));
        let (row, column) = entries.find(|&(i, j)| linear && self.entry(claims, i, j).0 != 0.0)?;
        let ((point, axis), values) =
            (self.locate(column), [self.entry(claims, row, column).0, 0.0]);
        Some(self.mismatch(Fault::NotLinear, point, axis, row + 1, values))
    }

    /// Moves one coordinate, which tests one entry of the gradient and a column of the Hessian.
    fn check_column(
        &mut self,
        claims: &Buffers,
        centre: &Reading,
        column: usize,
        size: f64,
    ) -> Result<(), Error> {
        let (point, axis) = self.locate(column);
        let own_gradient = claims.gradients[column / self.dimension()][axis];
        let hessian = (0..centre.len() - 1).map(|row| self.entry(claims, row, column).0);
        let given: Vec<f64> = std::iter::once(own_gradient).chain(hessian).collect();
        let mut ladders: Vec<Ladder> = given.iter().map(|&claim| Ladder::new(claim)).collect();

        // A power of two is added to a coordinate without rounding.
        let mut step = (FIRST_STEP * size).log2().floor().exp2();
        // Either order can vanish while the other does not, so each lends the other a floor.
        let force = claims.gradients.iter().map(Vec3::amax).fold(0.0, f64::max);
        let stiffness = largest_hessian_entry(claims);
        let scales = [force.max(stiffness * step), stiffness.max(FIRST_STEP * force / size)];
        let scale = |entry: usize| scales[entry.min(1)];
        let reach = self.points.iter().map(|&point| self.pose.position(point).amax());
        let reach = reach.fold(size, f64::max);

        for _ in 0..RUNGS {
            let [before, after] = [-step, step].map(|by| self.read_moved(point, axis, by));
            for (entry, ladder) in ladders.iter_mut().enumerate() {
                let values = [before[entry], centre[entry], after[entry]];
                ladder.descend(Sample { values, step }, scale(entry), reach);
            }
            if ladders.iter().all(Ladder::is_confirmed) {
                break;
            }
            step /= RATIO;
        }

        for (entry, ladder) in ladders.iter().enumerate() {
            match ladder.verdict(scale(entry)) {
                Verdict::Confirmed => self.report.confirmed += 1,
                Verdict::Undecided => self.report.undecided += 1,
                // A function that never changed may be constant, or rounded too coarsely to tell.
                Verdict::Refuted { .. }
                    if ladder.is_flat() && self.varies_further_off(column, size, entry, centre) =>
                {
                    self.report.undecided += 1;
                }
                Verdict::Refuted { expected } => {
                    let fault = match entry.checked_sub(1) {
                        None => Fault::Gradient,
                        Some(row) if self.entry(claims, row, column).1 => Fault::MissingBlock,
                        Some(_) => Fault::Hessian,
                    };
                    let error = self.mismatch(fault, point, axis, entry, [given[entry], expected]);
                    if fault == Fault::Gradient {
                        return Err(error);
                    }
                    self.hessian_fault.get_or_insert(error);
                }
            }
        }
        Ok(())
    }

    /// Whether `entry` of the reading changes once `column` moves by the element's size or more.
    fn varies_further_off(
        &mut self,
        column: usize,
        size: f64,
        entry: usize,
        centre: &Reading,
    ) -> bool {
        let (point, axis) = self.locate(column);
        let mut moves = [1.0, 1e3, 1e6].into_iter().map(|times| times * size);
        moves.any(|by| self.read_moved(point, axis, by)[entry] != centre[entry])
    }

    fn read_moved(&mut self, point: Point, axis: usize, by: f64) -> Reading {
        let index = self.index(point);
        let home = self.displacement[index];
        self.displacement[index][axis] += by;
        let reading = self.read();
        self.displacement[index] = home;
        reading
    }

    fn read(&mut self) -> Reading {
        let displacement = std::mem::take(&mut self.displacement);
        let reading = self.read_at(self.pose.with_displacement(&displacement));
        self.displacement = displacement;
        reading
    }

    /// Asks for the value and the gradient apart, as the line search does.
    fn read_at(&mut self, pose: Pose) -> Reading {
        for want in [Want::VALUE, Want::GRADIENT] {
            self.scratch.evaluate(self.term, &pose, self.element..self.element + 1, want);
            self.report.evaluations += 1;
        }
        let dimension = self.dimension();
        let parts = self.scratch.gradients[..self.points.len()].iter();
        let gradient = parts.flat_map(|part| &part.as_slice()[..dimension]);
        self.scratch.values.iter().chain(gradient).copied().collect()
    }

    /// An entry of the claimed Hessian, and whether its whole block is zero.
    fn entry(&self, claims: &Buffers, row: usize, column: usize) -> (f64, bool) {
        let dimension = self.dimension();
        let block = &claims.hessians[row / dimension * self.term.arity() + column / dimension];
        (block[(row % dimension, column % dimension)], *block == Mat3::zeros())
    }

    /// The point and axis of one of the element's coordinates.
    fn locate(&self, coordinate: usize) -> (Point, usize) {
        (self.points[coordinate / self.dimension()], coordinate % self.dimension())
    }

    /// A wrong derivative of `entry` of a [`Reading`], by one coordinate of `point`.
    fn mismatch(
        &self,
        fault: Fault,
        point: Point,
        axis: usize,
        entry: usize,
        [given, expected]: [f64; 2],
    ) -> Error {
        let row = entry.checked_sub(1).map(|row| self.locate(row));
        Error::WrongDerivative(Box::new(Mismatch {
            fault,
            term: self.term.name().into(),
            element: self.term.element_number(self.element),
            point,
            axis: Axis::ALL[axis],
            row: row.map(|(point, axis)| (point, Axis::ALL[axis])),
            given,
            expected,
            displaced: self.displaced,
        }))
    }

    fn index(&self, point: Point) -> usize {
        DofVector::index_of(self.pose.nodes(), point)
    }

    fn dimension(&self) -> usize {
        self.pose.nodes().dimension()
    }
}

/// A random displacement for an element of unit size.
fn jolt(random: &mut fastrand::Rng, dimension: usize) -> Vec3 {
    let mut draw = || DISPLACEMENT * (2.0 * random.f64() - 1.0);
    Vec3::from_fn(|axis, _| if axis < dimension { draw() } else { 0.0 })
}

fn largest_hessian_entry(claims: &Buffers) -> f64 {
    claims.hessians.iter().map(Mat3::amax).fold(0.0, f64::max)
}

fn same_bits(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits())
}
