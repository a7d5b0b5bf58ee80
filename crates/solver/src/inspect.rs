//! Looks at the objective of a backward Euler step without taking it: its matrix and its derivatives.

use std::collections::HashMap;

use tautcloth_core::{CheckReport, Curvature, Nodes, Slots, Term, Want, check_terms, evaluate_sum};
use tautcloth_sparse::SymmetricMatrix;

use crate::assembly::{Assembly, Stresses};
use crate::integrator::{Drive, Implicit, Step};
use crate::objective::Objective;
use crate::stage::Problem;
use crate::stepper::validate_step;
use crate::sums::for_each_force;
use crate::{Error, Stepper};

/// How far two orders of summation may differ, relative to the sum of the magnitudes.
const SUMMATION: f64 = 1e-10;

impl Stepper {
    /// The positive semidefinite matrix of the first iteration of a step of `dt`, over the free
    /// coordinates.
    pub fn step_matrix(
        &self,
        nodes: &Nodes,
        terms: &[Box<dyn Term>],
        dt: f64,
    ) -> Result<SymmetricMatrix, Error> {
        self.with_objective(nodes, terms, dt, |objective, shift| {
            let curvature = self.settings.method.curvature();
            Ok(Assembled::new(objective, shift, curvature, &self.state.stress)?.matrix)
        })
    }

    /// Checks the derivatives of the objective of a step of `dt`.
    pub fn check_step(
        &self,
        nodes: &Nodes,
        terms: &[Box<dyn Term>],
        dt: f64,
    ) -> Result<CheckReport, Error> {
        self.with_objective(nodes, terms, dt, check_objective)
    }

    fn with_objective<T>(
        &self,
        nodes: &Nodes,
        terms: &[Box<dyn Term>],
        dt: f64,
        look: impl FnOnce(&Objective, &Slots) -> Result<T, Error>,
    ) -> Result<T, Error> {
        validate_step(dt)?;
        self.validate(nodes, terms)?;
        let (drive, still) = (Drive::new(nodes, None, dt), Slots::zeros(nodes));
        let step = Step::new(nodes, self.time(), &drive, [0.0, 1.0], None);
        let Problem { mut basis, inertia, .. } =
            Implicit::backward_euler(nodes, &step).problem(nodes, &self.settings, &step, 1.0);
        look(&Objective::new(nodes, &mut basis, &inertia, terms.iter().map(Box::as_ref)), &still)
    }
}

/// Differences every element, inertia included, and then compares the solver's own assembly with
/// a plain sum of their triplets, so that nothing can be missing from its pattern.
pub(crate) fn check_objective(objective: &Objective, shift: &Slots) -> Result<CheckReport, Error> {
    let pose = objective.pose(shift);
    let report = check_terms(&objective.terms, &pose)?;

    let assembled = Assembled::new(objective, shift, Curvature::Exact, &Stresses::default())?;
    let plain = evaluate_sum(&objective.terms, &pose, Want::GRADIENT | Want::HESSIAN)?;
    let dimension = objective.nodes.dimension();
    let compare = |quantity, row: usize, assembled: f64, expected: f64, scale: f64| {
        if (assembled - expected).abs() <= SUMMATION * scale {
            return Ok(());
        }
        Err(Error::WrongAssembly { quantity, node: row / dimension, assembled, expected })
    };

    let index = |&(node, axis): &(usize, usize)| dimension * node + axis;
    let rows: Vec<usize> = assembled.coordinates.iter().map(index).collect();
    let entries = assembled.matrix.triplets().map(|(i, j, value)| ((rows[i], rows[j]), value));
    let entries: HashMap<(usize, usize), f64> = entries.collect();
    let is_free = |row: usize| objective.nodes.free_axes()[row / dimension][row % dimension];
    let mut triplets = plain.hessian.unwrap_or_default();
    triplets.retain(|&(row, column, _)| row >= column && is_free(row) && is_free(column));
    triplets.sort_by_key(|&(row, column, _)| (row, column));
    let mut scales = vec![0.0; objective.nodes.len()];
    for &(row, column, value) in &triplets {
        [row, column].into_iter().for_each(|at| scales[at / dimension] += value.abs());
    }
    for parts in triplets.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (row, column, _) = parts[0];
        let expected = parts.iter().map(|part| part.2).sum();
        let scale = f64::min(scales[row / dimension], scales[column / dimension]);
        let entry = entries.get(&(row, column)).copied().unwrap_or(0.0);
        compare("Hessian", row, entry, expected, scale)?;
    }
    let mut scales = vec![0.0; objective.nodes.len()];
    for &term in &objective.terms {
        for_each_force(term, &pose, |node, force| scales[node] += force.amax())?;
    }
    let gradient = plain.gradient.unwrap_or_default();
    for coordinate @ &(node, axis) in &assembled.coordinates {
        let row = index(coordinate);
        compare("gradient", row, assembled.gradient[node][axis], gradient[row], scales[node])?;
    }
    Ok(report)
}

/// The gradient and the matrix as the solver would form them.
struct Assembled {
    gradient: Slots,
    matrix: SymmetricMatrix,
    /// The node and axis of each row of the matrix.
    coordinates: Vec<(usize, usize)>,
}

impl Assembled {
    fn new(
        objective: &Objective,
        shift: &Slots,
        curvature: Curvature,
        stress: &Stresses,
    ) -> Result<Self, Error> {
        let mut assembly = Assembly::new(objective);
        let mut gradient = Slots::zeros(objective.nodes);
        assembly.load_stress(stress);
        assembly.evaluate(objective, shift, Some(curvature), &mut gradient)?;
        let nothing = vec![0.0; objective.nodes.len()];
        let matrix = assembly.pattern().matrix(&assembly.blocks(&nothing));
        Ok(Self { gradient, matrix, coordinates: assembly.unknowns.coordinates().collect() })
    }
}
