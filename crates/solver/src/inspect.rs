//! Looks at the objective of a backward Euler step without taking it: its matrix and its derivatives.

use std::collections::HashMap;

use tautcloth_core::{
    CheckReport, Curvature, DofVector, Nodes, Term, Want, check_terms, evaluate_sum,
};
use tautcloth_sparse::SymmetricMatrix;

use crate::assembly::{Assembly, Coupling, Stresses};
use crate::integrator::{Drive, Implicit, Step};
use crate::objective::{Member, Objective};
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
        terms: &[&dyn Term],
        dt: f64,
    ) -> Result<SymmetricMatrix, Error> {
        self.with_objective(nodes, terms, dt, |objective, displacement| {
            let curvature = self.settings.method.curvature();
            Ok(Assembled::new(objective, displacement, curvature, &self.state.stress)?.matrix)
        })
    }

    /// Checks the derivatives of the objective of a step of `dt`.
    pub fn check_step(
        &self,
        nodes: &Nodes,
        terms: &[&dyn Term],
        dt: f64,
    ) -> Result<CheckReport, Error> {
        self.with_objective(nodes, terms, dt, check_objective)
    }

    fn with_objective<T>(
        &self,
        nodes: &Nodes,
        terms: &[&dyn Term],
        dt: f64,
        look: impl FnOnce(&Objective, &DofVector) -> Result<T, Error>,
    ) -> Result<T, Error> {
        validate_step(dt)?;
        self.validate(nodes, terms.iter().copied())?;
        let (drive, still) = (Drive::new(nodes, None, None, dt), DofVector::zeros(nodes));
        let step = Step::new(nodes, self.time(), &drive, [0.0, 1.0], None);
        let Problem { mut context, inertia, .. } =
            Implicit::backward_euler(nodes, &step).problem(nodes, &self.settings, &step, 1.0);
        let members = terms.iter().map(|&term| Member::Lasting(term));
        look(&Objective::new(nodes, &mut context, &inertia, members), &still)
    }
}

/// Differences every element, inertia included, and then compares the solver's own assembly with
/// a plain sum of their triplets, so that nothing can be missing from its pattern.
pub(crate) fn check_objective(
    objective: &Objective,
    displacement: &DofVector,
) -> Result<CheckReport, Error> {
    let (pose, terms) = (objective.pose(displacement), Vec::from_iter(objective.terms()));
    let report = check_terms(&terms, &pose)?;

    let mut assembled =
        Assembled::new(objective, displacement, Curvature::Exact, &Stresses::default())?;
    let plain = evaluate_sum(&terms, &pose, Want::GRADIENT | Want::HESSIAN)?;
    let dimension = objective.nodes.dimension();
    let compare = |quantity, row: usize, assembled: f64, expected: f64, scale: f64| {
        if (assembled - expected).abs() <= SUMMATION * scale {
            return Ok(());
        }
        Err(Error::WrongAssembly { quantity, node: row / dimension, assembled, expected })
    };

    let index = |(node, axis): (usize, usize)| dimension * node + axis;
    let rows: Vec<usize> = assembled.assembly.unknowns.coordinates().map(index).collect();
    let entries = assembled.matrix.triplets().map(|(i, j, value)| ((rows[i], rows[j]), value));
    let entries: HashMap<(usize, usize), f64> = entries.collect();
    let is_free = |row: usize| objective.nodes.free_axes()[row / dimension][row % dimension];
    let mut triplets = plain.hessian.unwrap_or_default();
    let mut scales = vec![0.0; objective.nodes.len()];
    triplets.iter().for_each(|&(row, _, value)| scales[row / dimension] += value.abs());
    triplets.retain(|&(row, column, _)| row >= column && is_free(row) && is_free(column));
    triplets.sort_by_key(|&(row, column, _)| (row, column));
    for parts in triplets.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (row, column, _) = parts[0];
        let expected = parts.iter().map(|part| part.2).sum();
        let scale = f64::min(scales[row / dimension], scales[column / dimension]);
        let entry = entries.get(&(row, column)).copied().unwrap_or(0.0);
        compare("Hessian", row, entry, expected, scale)?;
    }
    for (&row, [product, expected]) in rows.iter().zip(assembled.products(objective, displacement)?)
    {
        compare("Hessian times a vector", row, product, expected, scales[row / dimension])?;
    }

    scales.fill(0.0);
    for &term in &terms {
        for_each_force(term, &pose, |node, force| scales[node] += force.amax())?;
    }
    let gradient = plain.gradient.unwrap_or_default();
    for (&row, (node, axis)) in rows.iter().zip(assembled.assembly.unknowns.coordinates()) {
        compare("gradient", row, assembled.gradient[node][axis], gradient[row], scales[node])?;
    }
    Ok(report)
}

/// The gradient and the matrix as the solver would form them.
struct Assembled {
    gradient: DofVector,
    matrix: SymmetricMatrix,
    assembly: Assembly,
}

impl Assembled {
    fn new(
        objective: &Objective,
        displacement: &DofVector,
        curvature: Curvature,
        stress: &Stresses,
    ) -> Result<Self, Error> {
        let coupling = if curvature.is_clamped() { Coupling::Narrow } else { Coupling::Whole };
        let mut assembly = Assembly::new(objective, coupling);
        let mut gradient = DofVector::zeros(objective.nodes);
        assembly.relist(objective);
        assembly.grow(true);
        let order: Vec<u32> = (0..assembly.pattern().blocks().count() as u32).collect();
        assembly.arrange(Some(&order));
        assembly.load_stress(stress);
        assembly.evaluate(objective, displacement, Some(curvature), &mut gradient)?;
        let nothing = vec![0.0; objective.nodes.len()];
        let matrix = assembly.pattern().matrix(&assembly.blocks(&nothing));
        Ok(Self { gradient, matrix, assembly })
    }

    /// For each row, the Hessian times some vector: as the elements multiply it, and as the matrix does.
    fn products(
        &mut self,
        objective: &Objective,
        displacement: &DofVector,
    ) -> Result<Vec<[f64; 2]>, Error> {
        let Self { assembly, matrix, .. } = self;
        let (mut vector, mut product) =
            (DofVector::zeros(objective.nodes), DofVector::zeros(objective.nodes));
        assembly.predict_stress(objective, &vector);
        let mut entries: Vec<f64> = (1..=matrix.order()).map(|row| (row as f64).sin()).collect();
        let expected = matrix.multiply(&entries)?;
        assembly.unknowns.unpack(&entries, &mut vector);
        vector.follow_nodes(objective.nodes);
        assembly.multiply(objective, [displacement, &vector], &mut product);
        assembly.unknowns.pack(&product, &mut entries);
        Ok(entries.into_iter().zip(expected).map(Into::into).collect())
    }
}
