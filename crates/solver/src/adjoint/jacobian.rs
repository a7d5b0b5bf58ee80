//! The exact Jacobian of a solved stage, as products with its transpose. Newton's matrix only preconditions those.

use std::ops::Index;

use rayon::prelude::*;
use tautcloth_core::{
    Curvature, DofVector, Input, Nodes, Point, RankOne, Rounded, StrainRate, Term, Vec3, extent,
};

use super::differences::Differences;
use super::{Role, Snapshot, free, gmres};
use crate::assembly::{Assembly, Coupling, Stresses, Sum};
use crate::linear::{LinearSolver, SparseCholesky};
use crate::objective::Hessian;
use crate::plan::Plan;
use crate::pool::{self, GRAIN};
use crate::{Error, Settings};

/// The residual of a solve is no smaller a share of its load than this, which rounding would keep it from.
const FINEST: f64 = 1e-11;

/// A solve that leaves more than this share has failed.
const COARSEST: f64 = 1e-3;

/// A stage is no solution if Newton's method would go on by so many times its tolerances.
const UNSOLVED: f64 = 100.0;

pub(super) struct Jacobian<'a> {
    product: Product<'a>,
    cholesky: &'a mut SparseCholesky,
    tolerance: f64,
}

struct Product<'a> {
    stage: &'a Snapshot,
    assembly: &'a mut Assembly,
    /// The terms whose Hessians are exact, and the Jacobians of the others and of contact.
    symmetric: Vec<Option<&'a dyn Term>>,
    differences: Differences,
}

/// The derivative of `λ · R` by each input, on the nodes.
pub(super) struct Derivatives([DofVector; 4]);

impl Derivatives {
    /// Those of the holds that a `stage` leaves, times their `weights`.
    pub fn of_holds(stage: &Snapshot, weights: &[Vec3]) -> Self {
        let (Snapshot { nodes, context, contact, .. }, mut sums) =
            (stage, Self::zeros(&stage.nodes));
        if let Some(contact) = contact {
            let differences = Differences::of_holds(&**contact, weights, nodes, context);
            differences.pull_back(weights, true, &mut |input, point, part| {
                sums.add(nodes, input, point, part)
            });
        }
        sums
    }

    fn zeros(nodes: &Nodes) -> Self {
        Self([(); 4].map(|()| DofVector::zeros(nodes)))
    }

    fn add(&mut self, nodes: &Nodes, input: Input, point: Point, part: Vec3) {
        nodes
            .weights(point)
            .for_each(|(node, weight)| self.0[input as usize][node] += weight * part);
    }
}

impl Index<Input> for Derivatives {
    type Output = DofVector;

    fn index(&self, input: Input) -> &DofVector {
        &self.0[input as usize]
    }
}

impl<'a> Jacobian<'a> {
    /// That of a `stage`. It keeps a `plan` for the next.
    pub fn new(
        stage: &'a Snapshot,
        plan: &'a mut Option<Plan>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let Snapshot { model, nodes, context, .. } = stage;
        let is_static = stage.role == Role::Increment;
        let couplings =
            vec![if is_static { Coupling::Whole } else { Coupling::Narrow }; model.entries.len()];
        plan.take_if(|plan| !plan.fits(model, nodes, &couplings));
        let Plan { assembly, cholesky, .. } =
            plan.get_or_insert_with(|| Plan::new(model, nodes, &couplings, Default::default()));
        cholesky.options = settings.cholesky;
        let left = pool::run(assembly.is_parallel, || linearise(stage, assembly, cholesky))?;
        let (size, speed) = (
            extent(nodes.positions().iter().copied()),
            if is_static { 0.0 } else { settings.tolerance / context.rate },
        );
        if size > 0.0
            && left
                > UNSOLVED * (settings.size_tolerance.max(COARSEST / UNSOLVED) * size).max(speed)
        {
            return Err(Error::not_differentiable(format!(
                "the step that ends at {} s, whose forces do not balance, as where a fold turns by over half a turn at once; take \
                 shorter steps, or turn contact on",
                Rounded(stage.time)
            )));
        }

        let (pose, mut symmetric, mut differences) =
            (context.pose(nodes), stage.terms(), Differences::default());
        let lacks_potential = |term: &mut &dyn Term| {
            (term.lags(&pose) || term.reads_velocity(&pose))
                && (term.strain_components() == 0 || term.is_rigid())
        };
        for term in symmetric[..model.entries.len()]
            .iter_mut()
            .filter_map(|term| term.take_if(lacks_potential))
        {
            differences.add_term(term, nodes, context);
        }
        stage
            .contact
            .iter()
            .for_each(|contact| differences.add_contact(&**contact, nodes, context));
        // The adjoint is solved as closely as the run was, with a tolerance in m/s counted as a share of 10 m/s.
        let tolerance = if is_static {
            settings.static_tolerance
        } else {
            settings.size_tolerance.min(0.1 * settings.tolerance)
        };
        let product = Product { stage, assembly, symmetric, differences };
        Ok(Self { product, cholesky, tolerance: tolerance.clamp(FINEST, COARSEST) })
    }

    /// A `load` without its part on the nodes that have no mass and no stiffness, which no step moves.
    pub fn borne(&self, mut load: DofVector) -> DofVector {
        let nodes = load.iter_mut().zip(&self.product.assembly.matrix().diagonal);
        nodes
            .filter(|(_, diagonal)| diagonal.stiffness == 0.0)
            .for_each(|(load, _)| load.fill(0.0));
        load
    }

    /// The multipliers whose derivative by the displacement is a `load`.
    pub fn solve_transposed(&mut self, load: &DofVector) -> Result<DofVector, Error> {
        let (Snapshot { nodes, time, .. }, Self { product, cholesky, tolerance }) =
            (self.product.stage, self);
        let (multipliers, left) = pool::run(product.assembly.is_parallel, || {
            // Forces are on the nodes alone, and not on the blends that follow those.
            let on_nodes = |vector: &DofVector| {
                let mut forces = free(nodes, vector);
                forces[nodes.len()..].fill(Vec3::zeros());
                forces
            };
            let multiply = |vector: &DofVector| {
                on_nodes(&product.pull_back(vector, false)[Input::Displacement])
            };
            gmres::solve(&on_nodes(load), *tolerance, multiply, &mut |vector| {
                cholesky.solve(vector)
            })
        });
        (left <= COARSEST).then(|| free(nodes, &multipliers)).ok_or_else(|| singular(*time))
    }

    pub fn pull_back(&mut self, multipliers: &DofVector) -> Derivatives {
        self.product.pull_back(multipliers, true)
    }
}

fn singular(time: f64) -> Error {
    Error::not_differentiable(format!(
        "the step that ends at {} s, whose Jacobian is singular, as where something snaps through or the derivatives have \
         overflowed; take the loss at an earlier frame",
        Rounded(time)
    ))
}

/// Makes the solution of a `stage` the base of an `assembly`, and factorises Newton's matrix there. It returns the
/// longest move in m by which Newton's method would go on.
fn linearise(
    stage: &Snapshot,
    assembly: &mut Assembly,
    cholesky: &mut SparseCholesky,
) -> Result<f64, Error> {
    let (Snapshot { nodes, context, inertia, .. }, terms) = (stage, stage.terms());
    let sum = Sum {
        terms: &terms,
        contact: stage.contact.as_deref().map(|it| it as _),
        pose: context.pose(nodes),
    };
    assembly.plan_matrix(nodes, &inertia.stiffness);
    assembly.set_contact(nodes, sum.contact);
    assembly.load_stress(&Stresses::default());
    assembly.matrix_mut().pattern.is_growing = false;
    let rank_one = |part: &dyn RankOne| {
        let mut slope = DofVector::zeros(nodes);
        (part.linearise(&sum.pose, &mut slope), slope)
    };
    assembly.rank_ones =
        terms.iter().flatten().filter_map(|term| term.rank_one()).map(rank_one).collect();
    let mut direction = DofVector::zeros(nodes);
    assembly.linearise(sum, |_| true, Some(Curvature::Convex), &mut direction)?;
    if stage.role == Role::Start {
        direction.fill(Vec3::zeros());
    } else {
        assembly.measure_diagonal();
        assembly.matrix_mut().diagonal.iter_mut().for_each(|diagonal| diagonal.regularise());
        cholesky
            .factorise(assembly, Hessian::Projected, 0.0)?
            .then_some(())
            .ok_or_else(|| singular(stage.time))?;
        cholesky.solve(&mut direction);
    }
    // What Newton's method has left is a slight strain but, in a stiff element, a large stress. One more direction predicts the true one.
    assembly.predict_stress(Sum { pose: sum.pose.with_displacement(&direction), ..sum });
    Ok(direction.iter().map(Vec3::amax).fold(0.0, f64::max))
}

impl Product<'_> {
    /// The derivatives for some `multipliers`. Unless `all` are wanted, only that by the displacement is right.
    fn pull_back(&mut self, multipliers: &DofVector, all: bool) -> Derivatives {
        let Snapshot { nodes, context, .. } = self.stage;
        let (pose, mut sums) = (context.pose(nodes), Derivatives::zeros(nodes));
        let [by_displacement, by_start, ..] = &mut sums.0;
        self.assembly.multiply(
            Sum { terms: &self.symmetric, contact: None, pose },
            multipliers,
            by_displacement,
        );
        by_start.clone_from(by_displacement);
        let mut add = |input, point, part| sums.add(nodes, input, point, part);
        self.differences.pull_back(multipliers, all, &mut add);

        let (poses, is_wanted) = (
            [&pose, &pose.with_displacement(multipliers)],
            all || matches!(context.strain_rate, StrainRate::Lagged),
        );
        for term in
            self.symmetric.iter().flatten().filter(|term| is_wanted && term.strain_components() > 0)
        {
            let count = term.element_count(nodes);
            let chunks = (0..count).into_par_iter().step_by(GRAIN).map(|first| {
                let mut parts = Vec::new();
                term.pull_back(
                    poses,
                    first..count.min(first + GRAIN),
                    &mut |input, point, part| parts.push((input, point, part)),
                );
                parts
            });
            chunks
                .collect::<Vec<_>>()
                .into_iter()
                .flatten()
                .for_each(|(input, point, part)| add(input, point, part));
        }
        sums
    }
}
