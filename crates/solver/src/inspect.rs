//! Looks at the objective of a backward Euler step without taking it: its matrix and its derivatives.

use std::collections::HashMap;

use tautcloth_core::{
    CheckReport, ContactSet, Curvature, DofVector, Want, check_terms, evaluate_sum, for_each_force,
};
use tautcloth_sparse::SymmetricMatrix;

use crate::assembly::{Assembly, Coupling, Stresses, Sum};
use crate::integrator::{Drive, Implicit, Step};
use crate::plan::Plan;
use crate::stage::StageObjective;
use crate::{Error, Model, Settings, State, validate_step};

/// The parts of a valid scene. Contact must have begun at the present positions.
pub type Scene<'a> = (&'a Model, &'a State, Option<&'a mut dyn ContactSet>);

/// The positive semidefinite matrix of the first iteration of a step of `dt`, over the free coordinates.
pub fn step_matrix(scene: Scene, settings: &Settings, dt: f64) -> Result<SymmetricMatrix, Error> {
    with_objective(scene, settings, dt, |objective, x| {
        Ok(assemble(objective.assembly, objective.energy.at(x), settings.method.curvature())?.1)
    })
}

/// Checks the derivatives of the objective of a step of `dt`.
pub fn check_step(scene: Scene, settings: &Settings, dt: f64) -> Result<CheckReport, Error> {
    with_objective(scene, settings, dt, |objective, x| check_objective(objective.energy.at(x)))
}

fn with_objective<T>(
    (model, state, contact): Scene,
    settings: &Settings,
    dt: f64,
    look: impl FnOnce(StageObjective, &DofVector) -> Result<T, Error>,
) -> Result<T, Error> {
    validate_step(dt)?;
    settings.validate()?;
    let (nodes, drive) = (&state.nodes, Drive::new(&state.nodes, None, None, dt));
    let step = Step::new(state, &drive, [0.0, 1.0]);
    let mut problem = Implicit::backward_euler(nodes, &step).problem(nodes, settings, &step, 1.0);
    let Plan { mut assembly, components, .. } =
        Plan::new(model, nodes, &vec![Coupling::Narrow; model.entries.len()], Default::default());
    let objective = StageObjective::new(
        (model, state),
        contact,
        (&mut assembly, &components),
        &mut problem,
        settings.method,
    );
    look(objective, &DofVector::zeros(nodes))
}

/// The gradient and the matrix, as the solver forms them.
fn assemble(
    assembly: &mut Assembly,
    sum: Sum,
    curvature: Curvature,
) -> Result<(DofVector, SymmetricMatrix), Error> {
    let (mut gradient, matrix) = (DofVector::zeros(sum.pose.nodes()), assembly.matrix_mut());
    matrix.pattern.grow();
    matrix.arrange(Some(&Vec::from_iter(0..matrix.pattern.blocks.blocks().count() as u32)));
    assembly.linearise(sum, |_| true, Some(curvature), &mut gradient)?;
    Ok((gradient, assembly.matrix().pattern.blocks.matrix(&assembly.blocks(0.0))))
}

/// Differences every element, inertia included, and then compares the solver's own assembly with a plain sum of their triplets,
/// so that nothing can be missing from its pattern.
pub(crate) fn check_objective(sum: Sum) -> Result<CheckReport, Error> {
    let (pose, nodes) = (sum.pose, sum.pose.nodes());
    let terms = Vec::from_iter(sum.terms.iter().copied().chain([sum.contact]).flatten());
    let report = check_terms(&terms, &pose)?;

    let lasting = Vec::from_iter(sum.terms.iter().flatten().map(|&term| (term, Coupling::Whole)));
    let (mut assembly, listed) =
        (Assembly::new(nodes, &lasting), Vec::from_iter(lasting.iter().map(|it| Some(it.0))));
    let sum = Sum { terms: &listed, ..sum };
    assembly.plan_matrix(nodes, &[]);
    assembly.set_contact(nodes, sum.contact);
    assembly.load_stress(&Stresses::default());
    let ((assembled, matrix), unknowns) =
        (assemble(&mut assembly, sum, Curvature::Exact)?, assembly.matrix().unknowns.clone());

    // The Hessian times some vector, as the elements multiply it and as the matrix does.
    let (mut vector, mut product) = (DofVector::zeros(nodes), DofVector::zeros(nodes));
    let mut entries = Vec::from_iter((1..=matrix.order()).map(|row| (row as f64).sin()));
    let expected = matrix.multiply(&entries)?;
    assembly.predict_stress(Sum { pose: pose.with_displacement(&vector), ..sum });
    unknowns.unpack(&entries, &mut vector);
    assembly.sum_forces(sum, &mut product, |batch, view, forces| {
        batch.multiply(view, &pose.with_displacement(&vector), forces)
    });
    unknowns.pack(&product, &mut entries);
    let products = entries.into_iter().zip(expected).map(<[f64; 2]>::from);

    let plain = evaluate_sum(&terms, &pose, Want::GRADIENT | Want::HESSIAN)?;
    let dimension = nodes.dimension();
    let compare = |quantity, row: usize, assembled: f64, expected: f64, scale: f64| {
        // Two orders of summation differ by far less than this share of the sum of the magnitudes.
        if (assembled - expected).abs() <= 1e-10 * scale {
            return Ok(());
        }
        Err(Error::WrongAssembly { quantity, node: row / dimension, assembled, expected })
    };

    let index = |(node, axis): (usize, usize)| dimension * node + axis;
    let rows: Vec<usize> = unknowns.coordinates().map(index).collect();
    let entries = matrix.triplets().map(|(i, j, value)| ((rows[i], rows[j]), value));
    let entries: HashMap<(usize, usize), f64> = entries.collect();
    let is_free = |row: usize| nodes.free_axes()[row / dimension][row % dimension];
    let mut triplets = plain.hessian.unwrap_or_default();
    let mut scales = vec![0.0; nodes.len()];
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
    for (&row, [product, expected]) in rows.iter().zip(products) {
        compare("Hessian times a vector", row, product, expected, scales[row / dimension])?;
    }

    scales.fill(0.0);
    for &term in &terms {
        for_each_force(term, &pose, |node, force| scales[node] += force.amax())?;
    }
    let gradient = plain.gradient.unwrap_or_default();
    for (&row, (node, axis)) in rows.iter().zip(unknowns.coordinates()) {
        compare("gradient", row, assembled[node][axis], gradient[row], scales[node])?;
    }
    Ok(report)
}
